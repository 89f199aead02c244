//! Track finding in a whole detector.

use std::ffi::{c_char, c_void};
use std::path::Path;

use vicugna_arrays::ArrayError;
use vicugna_finding::arrays::{Field, Found, Input, TrackFinder};
use vicugna_pixel::arrays::Data;

use crate::boundary::{Outcome, destroy, given, guarded, handle, optional_text, put};
use crate::pixels::Storage;
use crate::queue::{Lender, Queue, in_stream, with_queue};

/// A whole detector with its field and its cuts. Any number of threads can use it at once.
pub struct Finder(TrackFinder);

/// The hits of an event. Lengths are in mm.
#[repr(C)]
pub struct Measurements {
    pub count: usize,
    /// Each one's sensor, counted from 0 among the rows of `detectors.csv` that are sensors.
    pub sensor: *const i32,
    /// For each, its two coordinates on that sensor.
    pub local: *const f32,
    /// For each, their two variances. That of a coordinate which is not measured is 0.
    pub variance: *const f32,
    /// Only `vicugna_finder_event` sets it, and nothing reads it.
    pub storage: *mut Storage,
}

/// The tracks and vertices of an event, in columns in host memory. Parameters are at the perigee, and lengths in mm.
#[repr(C)]
pub struct Tracks {
    pub tracks: usize,
    pub q: *const f32,
    pub pt: *const f32,
    pub eta: *const f32,
    pub phi: *const f32,
    pub d0: *const f32,
    pub z0: *const f32,
    /// In all, for `ndf` degrees of freedom.
    pub chi2: *const f32,
    pub sigma_d0: *const f32,
    pub sigma_z0: *const f32,
    pub sigma_phi: *const f32,
    pub sigma_theta: *const f32,
    pub sigma_qop: *const f32,
    pub ndf: *const i32,
    pub holes: *const i32,
    /// Each track's vertex, or -1.
    pub vertex: *const i32,
    /// Where each track's hits start, and where the last one's end.
    pub hit_offsets: *const i64,
    /// For each hit, from the inside out, the index of its measurement.
    pub hit_row: *const i64,
    /// Their number. The first has the largest sum of pT squared.
    pub vertices: usize,
    pub vertex_z: *const f32,
    pub vertex_sigma_z: *const f32,
    pub vertex_chi2: *const f32,
    pub vertex_sum_pt2: *const f32,
    pub vertex_tracks: *const i32,
    pub storage: *mut Storage,
}

impl From<Found> for Tracks {
    fn from(found: Found) -> Self {
        let columns = &found.columns;
        let [q, pt, eta, phi, d0, z0, chi2, errors @ ..] =
            columns.tracks.each_ref().map(Vec::as_ptr);
        let [sigma_d0, sigma_z0, sigma_phi, sigma_theta, sigma_qop] = errors;
        let [vertex_z, vertex_sigma_z, vertex_chi2, vertex_sum_pt2] =
            columns.vertices.each_ref().map(Vec::as_ptr);
        Self {
            tracks: found.ndf.len(),
            q,
            pt,
            eta,
            phi,
            d0,
            z0,
            chi2,
            sigma_d0,
            sigma_z0,
            sigma_phi,
            sigma_theta,
            sigma_qop,
            ndf: found.ndf.as_ptr(),
            holes: found.holes.as_ptr(),
            vertex: columns.track_vertex.as_ptr(),
            hit_offsets: columns.hit_offsets.as_ptr(),
            hit_row: columns.hit_rows.as_ptr(),
            vertices: columns.vertex_tracks.len(),
            vertex_z,
            vertex_sigma_z,
            vertex_chi2,
            vertex_sum_pt2,
            vertex_tracks: columns.vertex_tracks.as_ptr(),
            storage: Storage::of(found),
        }
    }
}

/// Makes a finder for the detector in a folder that `trackfind --data` reads, or for the simulated one if `data` is null.
/// The field is the map in the file `field_map`. If that is null it is `tesla` along z, and if that is 0 it is the one that `trackfind` takes.
/// `cuts` is null, or a JSON text with those that differ from the usual ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_finder_create(
    data: *const c_char,
    field_map: *const c_char,
    tesla: f64,
    cuts: *const c_char,
    finder: *mut *mut Finder,
) -> Outcome {
    // SAFETY: the caller vouches for the strings and the place.
    guarded(|| unsafe {
        let folder = optional_text("data", data)?.map(Path::new);
        let data = folder.map_or(Data::Simulation { pileup: 50.0, seed: 1 }, Data::Folder);
        let field = match optional_text("field_map", field_map)? {
            Some(path) => Field::Map(Path::new(path)),
            None if tesla == 0.0 => Field::Usual,
            None => Field::Uniform(tesla),
        };
        let cuts = optional_text("cuts", cuts)?;
        put("finder", finder, || Ok(handle(Finder(TrackFinder::new(data, field, cuts)?))))
    })
}

/// Frees a finder. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_finder_destroy(finder: *mut Finder) {
    // SAFETY: the caller vouches for the finder.
    unsafe { destroy(finder) }
}

/// Simulates or reads the event with this index, from 0, into host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_finder_event(
    finder: *const Finder,
    index: usize,
    event: *mut Measurements,
) -> Outcome {
    let read = || {
        // SAFETY: the caller vouches for the finder.
        let event = unsafe { given("finder", finder) }?.0.event(index)?;
        Ok(Measurements {
            count: event.sensor.len(),
            sensor: event.sensor.as_ptr(),
            local: event.local.as_ptr().cast(),
            variance: event.variance.as_ptr().cast(),
            storage: Storage::of(event),
        })
    };
    // SAFETY: the caller vouches for the place.
    guarded(|| unsafe { put("event", event, read) })
}

/// Finds the tracks and vertices of one event, after the work so far on `stream`, and waits for them.
/// The arrays of `event` are on the queue's device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_finder_reconstruct(
    finder: *const Finder,
    queue: *const Queue,
    stream: *mut c_void,
    event: *const Measurements,
    found: *mut Tracks,
) -> Outcome {
    // SAFETY: the caller vouches for the finder, the queue, the stream and the event's arrays.
    let reconstruct = || unsafe {
        let Finder(finder) = given("finder", finder)?;
        let event = given("event", event)?;
        with_queue!(given("queue", queue)?, queue => in_stream(queue, stream, || {
            let lender = Lender::new(queue);
            let input = Input {
                sensor: &*lender.read("sensor", event.sensor, event.count)?,
                local: &*lender.read("local", event.local, event.count)?,
                variance: &*lender.read("variance", event.variance, event.count)?,
                offsets: None,
            };
            finder.reconstruct(queue, input, || Ok::<(), ArrayError>(())).map(Tracks::from)
        }))
    };
    // SAFETY: the caller vouches for the place.
    guarded(|| unsafe { put("found", found, reconstruct) })
}
