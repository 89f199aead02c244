//! p2z and p2r.

use std::ffi::c_void;

use vicugna::{Backend, Float};
use vicugna_arrays::ArrayError;
use vicugna_fit::arrays::{self, Input, Output};

use crate::boundary::{Outcome, given, guarded};
use crate::queue::{Lender, Queue, in_stream, with_queue};

/// The surfaces on which hits lie.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "C makes the values")]
pub enum Surfaces {
    /// Each lies on a disk at its own z, as in p2z.
    Disks,
    /// Each lies on a cylinder of its own radius, as in p2r.
    Cylinders,
}

/// The arguments of a fit, in cm, GeV, tesla and radians. Covariances are lower triangles, row by row.
#[repr(C)]
pub struct Fit<F> {
    pub surfaces: Surfaces,
    /// The uniform field along z.
    pub field: f64,
    /// The rows of the arrays of tracks.
    pub tracks: usize,
    /// The rows of the arrays of hits.
    pub hits: usize,
    /// For each track, 1 or -1.
    pub charge: *const F,
    /// For each track, 6 numbers: the seed's x, y, z, 1/pT, phi and theta.
    pub state: *const F,
    /// For each track, 21 numbers.
    pub covariance: *const F,
    /// Where each track's hits start, and where the last one's end.
    pub offsets: *const i64,
    /// For each hit, 3 numbers.
    pub hit_position: *const F,
    /// For each hit, 6 numbers.
    pub hit_covariance: *const F,
    /// Gets 6 numbers for each track: its state at the last hit that it used.
    pub out_state: *mut F,
    /// Gets 21 numbers for each track.
    pub out_covariance: *mut F,
    /// Gets each track's chi2, which has two degrees of freedom for each hit.
    pub out_chi2: *mut F,
    /// Gets the number of hits that each track used.
    pub out_hits: *mut u32,
    /// Gets each track's status: 0 is ok, 1 unreachable and 2 diverged.
    pub out_status: *mut u32,
}

impl<F: Float> Fit<F> {
    /// # Safety
    /// Its arrays are as their documentation says, and are used by others only in the order of the stream.
    unsafe fn enqueue<B: Backend>(&self, queue: &vicugna::Queue<B>) -> Result<(), ArrayError> {
        // SAFETY: the caller vouches for the arrays.
        let lender = unsafe { Lender::new(queue) };
        let input = Input::<F, B> {
            charge: &*lender.read("charge", self.charge, self.tracks)?,
            state: &*lender.read("state", self.state, self.tracks)?,
            covariance: &*lender.read("covariance", self.covariance, self.tracks)?,
            offsets: &*lender.read("offsets", self.offsets, self.tracks.saturating_add(1))?,
            hit_position: &*lender.read("hit_position", self.hit_position, self.hits)?,
            hit_covariance: &*lender.read("hit_covariance", self.hit_covariance, self.hits)?,
        };
        let output = Output {
            state: &mut lender.write("out_state", self.out_state, self.tracks)?,
            covariance: &mut lender.write("out_covariance", self.out_covariance, self.tracks)?,
            chi2: &mut lender.write("out_chi2", self.out_chi2, self.tracks)?,
            hits: &mut lender.write("out_hits", self.out_hits, self.tracks)?,
            status: &mut lender.write("out_status", self.out_status, self.tracks)?,
        };
        let surfaces = match self.surfaces {
            Surfaces::Disks => arrays::Surfaces::Disks,
            Surfaces::Cylinders => arrays::Surfaces::Cylinders,
        };
        arrays::fit(queue, surfaces, self.field, input, output)
    }
}

/// # Safety
/// The pointers are null, or are as the header says.
unsafe fn fit<F: Float>(queue: *const Queue, stream: *mut c_void, fit: *const Fit<F>) -> Outcome {
    // SAFETY: the caller vouches for the queue, the stream and the arrays.
    guarded(|| unsafe {
        let fit = given("arguments", fit)?;
        with_queue!(given("queue", queue)?, queue => in_stream(queue, stream, || fit.enqueue(queue)))
    })
}

/// Fits tracks through their hits, in the order of `stream`. The host does not wait for a GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_fit_f32(
    queue: *const Queue,
    stream: *mut c_void,
    arguments: *const Fit<f32>,
) -> Outcome {
    // SAFETY: the caller vouches for the pointers.
    unsafe { fit(queue, stream, arguments) }
}

/// `vicugna_fit_f32` in double precision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_fit_f64(
    queue: *const Queue,
    stream: *mut c_void,
    arguments: *const Fit<f64>,
) -> Outcome {
    // SAFETY: the caller vouches for the pointers.
    unsafe { fit(queue, stream, arguments) }
}
