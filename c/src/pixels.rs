//! Pixel tracking.

use std::ffi::{c_char, c_void};
use std::path::Path;

use vicugna_arrays::ArrayError;
use vicugna_pixel::arrays::{self, Data};
use vicugna_pixel::columns::Found;

use crate::boundary::{Outcome, destroy, given, guarded, handle, optional_text, put};
use crate::queue::{Lender, Queue, in_stream, with_queue};

/// A pixel detector with its cuts. Any number of threads can use it at once.
pub struct Tracker(arrays::Tracker);

/// The host memory of a result, until `vicugna_storage_destroy`.
pub struct Storage {
    _values: Box<dyn Send>,
}

impl Storage {
    pub(crate) fn of(values: impl Send + 'static) -> *mut Self {
        handle(Self { _values: Box::new(values) })
    }
}

/// The pixels of an event.
#[repr(C)]
pub struct Pixels {
    pub count: usize,
    /// For each pixel, its module, row, column and ADC count.
    pub pixels: *const i32,
    pub storage: *mut Storage,
}

/// The tracks and vertices of an event, in columns in host memory. Lengths are in cm, from the beam spot.
#[repr(C)]
pub struct Reconstruction {
    pub tracks: usize,
    pub q: *const f32,
    pub pt: *const f32,
    pub eta: *const f32,
    pub phi: *const f32,
    pub tip: *const f32,
    pub zip: *const f32,
    /// For each degree of freedom.
    pub chi2: *const f32,
    /// Each track's vertex, or -1.
    pub vertex: *const i32,
    /// Where each track's hits start, and where the last one's end.
    pub hit_offsets: *const i64,
    /// For each hit, from the inside out, the index of its highest pixel.
    pub hit_pixel: *const i64,
    /// Their number. The first has the largest sum of pT squared.
    pub vertices: usize,
    pub vertex_z: *const f32,
    pub vertex_sigma_z: *const f32,
    pub vertex_chi2: *const f32,
    pub vertex_sum_pt2: *const f32,
    pub vertex_tracks: *const i32,
    pub storage: *mut Storage,
}

impl From<Found<7>> for Reconstruction {
    fn from(found: Found<7>) -> Self {
        let [q, pt, eta, phi, tip, zip, chi2] = found.tracks.each_ref().map(Vec::as_ptr);
        let [vertex_z, vertex_sigma_z, vertex_chi2, vertex_sum_pt2] =
            found.vertices.each_ref().map(Vec::as_ptr);
        Self {
            tracks: found.track_vertex.len(),
            q,
            pt,
            eta,
            phi,
            tip,
            zip,
            chi2,
            vertex: found.track_vertex.as_ptr(),
            hit_offsets: found.hit_offsets.as_ptr(),
            hit_pixel: found.hit_rows.as_ptr(),
            vertices: found.vertex_tracks.len(),
            vertex_z,
            vertex_sigma_z,
            vertex_chi2,
            vertex_sum_pt2,
            vertex_tracks: found.vertex_tracks.as_ptr(),
            storage: Storage::of(found),
        }
    }
}

/// Makes a tracker for the detector in a folder that `pixeltrack --data` reads, or for the simulated one if `data` is null.
/// `cuts` is null, or a JSON text with those that differ from the detector's own. `triplets` keeps tracks of three hits too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_tracker_create(
    data: *const c_char,
    cuts: *const c_char,
    triplets: bool,
    tracker: *mut *mut Tracker,
) -> Outcome {
    // SAFETY: the caller vouches for the strings and the place.
    guarded(|| unsafe {
        let folder = optional_text("data", data)?.map(Path::new);
        let data = folder.map_or(Data::Simulation { pileup: 50.0, seed: 1 }, Data::Folder);
        let cuts = optional_text("cuts", cuts)?;
        put("tracker", tracker, || Ok(handle(Tracker(arrays::Tracker::new(data, cuts, triplets)?))))
    })
}

/// Frees a tracker. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_tracker_destroy(tracker: *mut Tracker) {
    // SAFETY: the caller vouches for the tracker.
    unsafe { destroy(tracker) }
}

/// Simulates or reads the event with this index, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_tracker_event(
    tracker: *const Tracker,
    index: usize,
    event: *mut Pixels,
) -> Outcome {
    let read = || {
        // SAFETY: the caller vouches for the tracker.
        let pixels = unsafe { given("tracker", tracker) }?.0.pixels_of_event(index)?;
        Ok(Pixels {
            count: pixels.len(),
            pixels: pixels.as_ptr().cast(),
            storage: Storage::of(pixels),
        })
    };
    // SAFETY: the caller vouches for the place.
    guarded(|| unsafe { put("event", event, read) })
}

/// Finds the tracks and vertices of one event, after the work so far on `stream`, and waits for them.
/// `pixels` is on the queue's device, and has the module, row, column and ADC count of `count` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_tracker_reconstruct(
    tracker: *const Tracker,
    queue: *const Queue,
    stream: *mut c_void,
    pixels: *const i32,
    count: usize,
    found: *mut Reconstruction,
) -> Outcome {
    // SAFETY: the caller vouches for the tracker, the queue, the stream and the pixels.
    let reconstruct = || unsafe {
        let Tracker(tracker) = given("tracker", tracker)?;
        with_queue!(given("queue", queue)?, queue => in_stream(queue, stream, || {
            let pixels = Lender::new(queue).read("pixels", pixels, count)?;
            tracker.reconstruct(queue, pixels, None, || Ok::<(), ArrayError>(())).map(Reconstruction::from)
        }))
    };
    // SAFETY: the caller vouches for the place.
    guarded(|| unsafe { put("found", found, reconstruct) })
}

/// Frees the memory of a result. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_storage_destroy(storage: *mut Storage) {
    // SAFETY: the caller vouches for the storage.
    unsafe { destroy(storage) }
}
