//! The stepper and the Kalman fitter.

use std::ffi::{c_char, c_void};
use std::path::Path;

use vicugna::{Backend, Float};
use vicugna_arrays::ArrayError;
use vicugna_tracking::arrays::{propagation, telescope};
use vicugna_tracking::{Beam, Stepper};

use crate::boundary::{Outcome, destroy, given, guarded, handle, put, text};
use crate::queue::{Lender, Queue, in_stream, with_queue};

/// A map of a field that is symmetric around the z axis.
pub struct FieldMap {
    single: vicugna_tracking::FieldMap<f32>,
    double: vicugna_tracking::FieldMap<f64>,
}

/// Reads a table with the columns r_cm,z_cm,br_tesla,bz_tesla.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_field_map_read(
    path: *const c_char,
    map: *mut *mut FieldMap,
) -> Outcome {
    let read = || {
        // SAFETY: the caller vouches for the string.
        let path = Path::new(unsafe { text("path", path) }?);
        let double = vicugna_tracking::FieldMap::read(path)
            .map_err(|error| ArrayError::Argument(format!("`path`: {error}")))?;
        Ok(handle(FieldMap { single: double.rounded(), double }))
    };
    // SAFETY: the caller vouches for the place.
    guarded(|| unsafe { put("map", map, read) })
}

/// Frees a map. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_field_map_destroy(map: *mut FieldMap) {
    // SAFETY: the caller vouches for the map.
    unsafe { destroy(map) }
}

/// Where tracks stop.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "C makes the values")]
pub enum Destination {
    /// After a path, which is negative to go backward.
    Path,
    /// At the cylinder of a radius about the z axis.
    Radius,
    /// At the plane of a z.
    Z,
}

/// How tracks step, in mm, GeV and tesla. Start from `vicugna_default_course`.
#[repr(C)]
pub struct Course {
    pub destination: Destination,
    /// That path, radius or z.
    pub distance: f64,
    /// The uniform field, unless there is a map.
    pub field: [f64; 3],
    /// It may be null.
    pub map: *const FieldMap,
    /// The particles' mass.
    pub mass: f64,
    /// The error that is allowed in each step.
    pub tolerance: f64,
    /// The longest step.
    pub max_step: f64,
    /// The most steps of a track.
    pub max_steps: u32,
}

/// Muons that go nowhere in no field, with the stepper's usual settings.
#[unsafe(no_mangle)]
pub extern "C" fn vicugna_default_course() -> Course {
    let Stepper { tolerance, max_step, mass, max_steps } = Stepper::default();
    let map = std::ptr::null();
    Course {
        destination: Destination::Path,
        distance: 0.0,
        field: [0.0; 3],
        map,
        mass,
        tolerance,
        max_step,
        max_steps,
    }
}

/// The arguments of a propagation, in mm, GeV, tesla and ns.
#[repr(C)]
pub struct Propagation<F> {
    pub course: Course,
    /// The rows of each array.
    pub tracks: usize,
    /// For each track, 1 or -1.
    pub charge: *const F,
    /// For each track, 3 numbers.
    pub position: *const F,
    /// For each track, 3 numbers.
    pub momentum: *const F,
    /// Null, or for each track 36 numbers: the lower triangle for x, y, z, the time, the direction and q/p.
    pub covariance: *const F,
    /// Gets 3 numbers for each track.
    pub out_position: *mut F,
    /// Gets 3 numbers for each track.
    pub out_momentum: *mut F,
    /// Gets each track's time of flight.
    pub out_time: *mut F,
    /// Gets the length of each track's way.
    pub out_path: *mut F,
    /// Gets each track's status: 0 is ok, 1 the step limit, 2 left the field and 3 diverged.
    pub out_status: *mut u32,
    /// Gets 36 numbers for each track, if there is a `covariance`.
    pub out_covariance: *mut F,
}

impl<F: Float> Propagation<F> {
    /// # Safety
    /// Its arrays are as their documentation says, and are used by others only in the order of the stream.
    unsafe fn enqueue<B: Backend>(
        &self,
        queue: &vicugna::Queue<B>,
        map: Option<&vicugna_tracking::FieldMap<F>>,
    ) -> Result<(), ArrayError> {
        let Course { destination, distance, field, mass, tolerance, max_step, max_steps, .. } =
            self.course;
        let destination = match destination {
            Destination::Path => propagation::Destination::Path(distance),
            Destination::Radius => propagation::Destination::Radius(distance),
            Destination::Z => propagation::Destination::Z(distance),
        };
        let stepper = Stepper { tolerance, max_step, mass, max_steps };

        // SAFETY: the caller vouches for the arrays.
        let lender = unsafe { Lender::new(queue) };
        let covariances = if self.covariance.is_null() { 0 } else { self.tracks };
        let covariance = lender.read("covariance", self.covariance, covariances)?;
        let input = propagation::Input::<F, B> {
            charge: &*lender.read("charge", self.charge, self.tracks)?,
            position: &*lender.read("position", self.position, self.tracks)?,
            momentum: &*lender.read("momentum", self.momentum, self.tracks)?,
            covariance: (covariances > 0).then_some(&*covariance),
        };
        let output = propagation::Output {
            position: &mut lender.write("out_position", self.out_position, self.tracks)?,
            momentum: &mut lender.write("out_momentum", self.out_momentum, self.tracks)?,
            time: &mut lender.write("out_time", self.out_time, self.tracks)?,
            path: &mut lender.write("out_path", self.out_path, self.tracks)?,
            status: &mut lender.write("out_status", self.out_status, self.tracks)?,
            covariance: &mut lender.write("out_covariance", self.out_covariance, covariances)?,
        };
        propagation::propagate(
            queue,
            &propagation::Settings { destination, stepper, field, map },
            input,
            output,
        )
    }
}

/// # Safety
/// The pointers are null, or are as the header says.
unsafe fn propagate<F: Float>(
    queue: *const Queue,
    stream: *mut c_void,
    arguments: *const Propagation<F>,
    in_precision: fn(&FieldMap) -> &vicugna_tracking::FieldMap<F>,
) -> Outcome {
    // SAFETY: the caller vouches for the queue, the stream, the map and the arrays.
    guarded(|| unsafe {
        let arguments = given("arguments", arguments)?;
        let map = arguments.course.map.as_ref().map(in_precision);
        with_queue!(given("queue", queue)?, queue => in_stream(queue, stream, || arguments.enqueue(queue, map)))
    })
}

/// Steps tracks through a field, in the order of `stream`. The host does not wait for a GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_propagate_f32(
    queue: *const Queue,
    stream: *mut c_void,
    arguments: *const Propagation<f32>,
) -> Outcome {
    // SAFETY: the caller vouches for the pointers.
    unsafe { propagate(queue, stream, arguments, |map| &map.single) }
}

/// `vicugna_propagate_f32` in double precision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_propagate_f64(
    queue: *const Queue,
    stream: *mut c_void,
    arguments: *const Propagation<f64>,
) -> Outcome {
    // SAFETY: the caller vouches for the pointers.
    unsafe { propagate(queue, stream, arguments, |map| &map.double) }
}

/// Planes of constant x, and the particles that cross them, in mm, GeV and tesla. Start from `vicugna_default_telescope`.
#[repr(C)]
pub struct Telescope {
    /// The uniform field.
    pub field: [f64; 3],
    /// The particles' momentum, which sets their scattering.
    pub momentum: f64,
    /// Its relative spread.
    pub momentum_spread: f64,
    /// 1, -1, or 0 to take it from the way in which each track bends.
    pub charge: f64,
    /// The particles' mass.
    pub mass: f64,
    /// That of each plane.
    pub thickness: f64,
    /// That of the planes' material.
    pub radiation_length: f64,
}

/// The defaults of the program kalman-fit.
#[unsafe(no_mangle)]
pub extern "C" fn vicugna_default_telescope() -> Telescope {
    let telescope::Settings { field, beam, mass, thickness, radiation_length } = Default::default();
    let Beam { momentum, spread, charge } = beam;
    Telescope {
        field,
        momentum,
        momentum_spread: spread,
        charge,
        mass,
        thickness,
        radiation_length,
    }
}

/// The arguments of a fit through a telescope. The numbers of a track that fails become NaN.
#[repr(C)]
pub struct KalmanFit {
    pub telescope: Telescope,
    /// The rows of the arrays of tracks.
    pub tracks: usize,
    /// The rows of the arrays of hits.
    pub hits: usize,
    /// Where each track's hits start, and where the last one's end.
    pub offsets: *const i64,
    /// For each hit, x, y and z. Along a track, x must rise.
    pub hit_position: *const f64,
    /// For each hit, those of y and z. One that is not measured is infinite, so a hole has two such.
    pub hit_variance: *const f64,
    /// Gets 5 numbers for each hit: y, z, phi, theta and q/p.
    pub out_state: *mut f64,
    /// Gets 15 numbers for each hit: the lower triangle, row by row.
    pub out_covariance: *mut f64,
    /// Gets each track's chi2.
    pub out_chi2: *mut f64,
    /// Gets its degrees of freedom.
    pub out_ndf: *mut u32,
    /// Gets its status: 0 is ok, 1 the step limit, 3 diverged and 4 too few hits.
    pub out_status: *mut u32,
}

impl KalmanFit {
    /// # Safety
    /// Its arrays are as their documentation says, and are used by others only in the order of the stream.
    unsafe fn enqueue<B: Backend>(&self, queue: &vicugna::Queue<B>) -> Result<(), ArrayError> {
        let Telescope {
            field,
            momentum,
            momentum_spread,
            charge,
            mass,
            thickness,
            radiation_length,
        } = self.telescope;
        let beam = Beam { momentum, spread: momentum_spread, charge };
        let settings = telescope::Settings { field, beam, mass, thickness, radiation_length };

        // SAFETY: the caller vouches for the arrays.
        let lender = unsafe { Lender::new(queue) };
        let input = telescope::Input {
            offsets: &*lender.read("offsets", self.offsets, self.tracks.saturating_add(1))?,
            hit_position: &*lender.read("hit_position", self.hit_position, self.hits)?,
            hit_variance: &*lender.read("hit_variance", self.hit_variance, self.hits)?,
        };
        let output = telescope::Output {
            state: &mut lender.write("out_state", self.out_state, self.hits)?,
            covariance: &mut lender.write("out_covariance", self.out_covariance, self.hits)?,
            chi2: &mut lender.write("out_chi2", self.out_chi2, self.tracks)?,
            ndf: &mut lender.write("out_ndf", self.out_ndf, self.tracks)?,
            status: &mut lender.write("out_status", self.out_status, self.tracks)?,
        };
        telescope::fit(queue, &settings, input, output)
    }
}

/// Fits and smooths tracks through a telescope, in the order of `stream`. The host waits until it can read `offsets`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_kalman_fit(
    queue: *const Queue,
    stream: *mut c_void,
    arguments: *const KalmanFit,
) -> Outcome {
    // SAFETY: the caller vouches for the queue, the stream and the arrays.
    guarded(|| unsafe {
        let arguments = given("arguments", arguments)?;
        with_queue!(given("queue", queue)?, queue => in_stream(queue, stream, || arguments.enqueue(queue)))
    })
}
