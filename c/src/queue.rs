//! Queues, and the caller's memory and stream.

use std::ffi::{c_char, c_void};

use vicugna::{AnyBackend, AnyDevice, Backend, BackendKind, Buffer, Element, Error, ReadOnly};
use vicugna_arrays::ArrayError;

use crate::boundary::{Outcome, destroy, given, guarded, handle, put, text};

/// A sequence of work on one device. Use one for each of your streams.
pub enum Queue {
    Native(vicugna::Queue<AnyBackend<true>>),
    Traced(vicugna::Queue<AnyBackend<false>>),
}

/// Evaluates an expression with a name bound to the typed queue in a [`Queue`].
macro_rules! with_queue {
    ($any:expr, $queue:ident => $body:expr) => {
        match $any {
            $crate::queue::Queue::Native($queue) => $body,
            $crate::queue::Queue::Traced($queue) => $body,
        }
    };
}
pub(crate) use with_queue;

/// Makes a queue on a device of a backend: "serial", "rayon", "cuda" or "hip".
///
/// # Safety
/// In all functions, a pointer is null or points to what its documentation says, and a stream is on the queue's device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_queue_create(
    backend: *const c_char,
    device: usize,
    queue: *mut *mut Queue,
) -> Outcome {
    let create = || {
        // SAFETY: the caller vouches for the string.
        let kind: BackendKind = unsafe { text("backend", backend) }?.parse()?;
        Ok(handle(match kind.device(device)? {
            AnyDevice::Native(device) => Queue::Native(vicugna::Queue::new(&device)?),
            AnyDevice::Traced(device) => Queue::Traced(vicugna::Queue::new(&device)?),
        }))
    };
    // SAFETY: the caller vouches for the place.
    guarded(|| unsafe { put("queue", queue, create) })
}

/// Waits for the queue's work, and reports its first failure. Call it before you trust results from a GPU.
/// If your stream is already done, it returns at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_queue_wait(queue: *const Queue) -> Outcome {
    // SAFETY: the caller vouches for the queue.
    guarded(|| Ok(with_queue!(unsafe { given("queue", queue) }?, queue => queue.wait())?))
}

/// Waits for the queue's work, and frees the queue. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vicugna_queue_destroy(queue: *mut Queue) {
    // SAFETY: the caller vouches for the queue.
    unsafe { destroy(queue) }
}

/// Runs `work` on the queue, in the order of the caller's stream. A CPU has finished it on return.
///
/// # Safety
/// The stream is null, or is alive and on the queue's device.
pub unsafe fn in_stream<B: Backend, R>(
    queue: &vicugna::Queue<B>,
    stream: *mut c_void,
    work: impl FnOnce() -> Result<R, ArrayError>,
) -> Result<R, ArrayError> {
    // SAFETY: the caller vouches for the stream.
    unsafe { queue.start_after(stream) }?;
    let outcome = work();
    // Even work that has failed half way uses the caller's memory.
    // SAFETY: the caller vouches for the stream.
    unsafe { queue.finish_before(stream) }?;
    if queue.device().info().shares_host_memory {
        queue.wait()?;
    }
    outcome
}

fn named(name: &str, error: Error) -> ArrayError {
    match error {
        Error::ForeignMemory(reason) => {
            ArrayError::Argument(format!("`{name}` cannot be used: {reason}"))
        }
        other => other.into(),
    }
}

/// Makes buffers of a caller's arrays.
pub struct Lender<'a, B: Backend>(&'a vicugna::Queue<B>);

impl<'a, B: Backend> Lender<'a, B> {
    /// # Safety
    /// Every array that it is given has the rows that are stated, and is used by others only in the order of the stream.
    pub unsafe fn new(queue: &'a vicugna::Queue<B>) -> Self {
        Self(queue)
    }

    /// An array of rows `T`, to be read.
    pub fn read<T: Element, N>(
        &self,
        name: &str,
        numbers: *const N,
        rows: usize,
    ) -> Result<ReadOnly<Buffer<T, B>>, ArrayError> {
        // SAFETY: the maker of the lender has vouched for the array.
        unsafe { Buffer::from_raw_const(self.0.device(), numbers.cast(), rows, ()) }
            .map_err(|error| named(name, error))
    }

    /// An array of rows `T`, to be written.
    pub fn write<T: Element, N>(
        &self,
        name: &str,
        numbers: *mut N,
        rows: usize,
    ) -> Result<Buffer<T, B>, ArrayError> {
        // SAFETY: the maker of the lender has vouched for the array.
        unsafe { Buffer::from_raw(self.0.device(), numbers.cast(), rows, ()) }
            .map_err(|error| named(name, error))
    }
}
