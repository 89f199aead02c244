//! Your own kernel, as functions of C. `alignment.h` declares them.

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use vicugna::prelude::*;
use vicugna::{BackendKind, Buffer, Platform, Queue, with_backend};

#[kernel]
fn shift<A: Acc>(acc: &A, by: [f32; 3], mut positions: ViewMut<[f32; 3]>) {
    for i in acc.elements(positions.len()) {
        let [x, y, z] = positions[i];
        positions[i] = [x + by[0], y + by[1], z + by[2]];
    }
}

/// A queue of any backend.
trait AnyQueue {
    /// # Safety
    /// The stream and the `count` positions are on the queue's device, and others use those only in the stream's order.
    unsafe fn shift(
        &self,
        stream: *mut c_void,
        by: [f32; 3],
        positions: *mut f32,
        count: usize,
    ) -> Result<(), vicugna::Error>;

    fn wait(&self) -> Result<(), vicugna::Error>;
}

impl<B: Backend> AnyQueue for Queue<B> {
    unsafe fn shift(
        &self,
        stream: *mut c_void,
        by: [f32; 3],
        positions: *mut f32,
        count: usize,
    ) -> Result<(), vicugna::Error> {
        // SAFETY: the caller vouches for the stream and the positions.
        unsafe {
            let mut positions = Buffer::from_raw(self.device(), positions.cast(), count, ())?;
            self.start_after(stream)?;
            self.enqueue(WorkDiv::covering(count), shift::task(by, &mut positions))?;
            self.finish_before(stream)
        }
    }

    fn wait(&self) -> Result<(), vicugna::Error> {
        Queue::wait(self)
    }
}

/// What C holds.
pub struct Alignment(Box<dyn AnyQueue>);

/// Runs a function's body, so that no panic reaches C. An error is printed.
fn guarded<R>(body: impl FnOnce() -> Result<R, Box<dyn Error>>) -> Option<R> {
    let report = || body().inspect_err(|error| eprintln!("alignment: {error}")).ok();
    catch_unwind(AssertUnwindSafe(report)).ok()?
}

/// Gives null if the device cannot be opened.
///
/// # Safety
/// `backend` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn alignment_create(
    backend: *const c_char,
    device: usize,
) -> Option<Box<Alignment>> {
    guarded(|| {
        // SAFETY: the caller vouches for the string.
        let kind: BackendKind = unsafe { CStr::from_ptr(backend) }.to_str()?.parse()?;
        let queue: Box<dyn AnyQueue> =
            with_backend!(kind, B => Box::new(Queue::new(&Platform::<B>::device(device)?)?));
        Ok(Box::new(Alignment(queue)))
    })
}

/// Moves each position, in the order of `stream`.
///
/// # Safety
/// The stream and the `count` positions are on the device, and others use those only in the stream's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn alignment_shift(
    alignment: &Alignment,
    stream: *mut c_void,
    by: &[f32; 3],
    positions: *mut f32,
    count: usize,
) -> bool {
    // SAFETY: the two functions have one contract.
    guarded(|| Ok(unsafe { alignment.0.shift(stream, *by, positions, count) }?)).is_some()
}

/// Waits for the work so far, and tells whether it has succeeded.
#[unsafe(no_mangle)]
pub extern "C" fn alignment_wait(alignment: &Alignment) -> bool {
    guarded(|| Ok(alignment.0.wait()?)).is_some()
}

/// Waits for the work so far, and frees the queue.
#[unsafe(no_mangle)]
pub extern "C" fn alignment_destroy(alignment: Option<Box<Alignment>>) {
    drop(alignment);
}
