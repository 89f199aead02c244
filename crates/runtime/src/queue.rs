//! Queues.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vicugna_workdiv::WorkDiv;

use crate::{
    Backend, Completion, Device, Error, Event, Gathering, NativeCall, RawQueue, Task, panic_message,
};

/// Whether a queue's calls wait for their work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueKind {
    /// Each call returns when its work is done, with that work's error.
    Blocking,
    /// Each call returns at once. Errors come at the next wait.
    NonBlocking,
}

/// A handle on a sequence of work, which a device runs in order.
///
/// Work waits by itself for other queues' work on the same buffers, and keeps its buffers alive.
/// Dropping the last handle waits for the work, unless a host task drops it.
pub struct Queue<B: Backend> {
    raw: RawQueue,
    backend: PhantomData<fn() -> B>,
}

impl<B: Backend> Queue<B> {
    /// A queue of the backend's usual kind: blocking for `serial_sync`, and otherwise not.
    pub fn new(device: &Device<B>) -> Result<Self, Error> {
        Self::with_kind(device, device.raw().backend().queue)
    }

    /// A queue of either kind.
    pub fn with_kind(device: &Device<B>, kind: QueueKind) -> Result<Self, Error> {
        Ok(Self { raw: RawQueue::new(device.raw(), kind)?, backend: PhantomData })
    }

    /// The same handle without its backend's type.
    #[doc(hidden)]
    pub fn raw(&self) -> &RawQueue {
        &self.raw
    }

    /// The device that runs the work.
    pub fn device(&self) -> &Device<B> {
        Device::from_raw(self.raw.device())
    }

    /// Launches a kernel. The first launch on a GPU compiles it.
    pub fn enqueue(&self, work_div: WorkDiv, task: Task<'_, B>) -> Result<(), Error> {
        self.raw.enqueue(work_div, task.raw)
    }

    /// Has a GPU's queue hold its work back until something waits for it or the result is dropped, and then
    /// submit it as one. That makes many small kernels much cheaper, if the same ones come again. It changes
    /// no result and no failure, and does nothing on a CPU.
    pub fn gather(&self) -> Gathering {
        Gathering::start(&self.raw)
    }

    /// Runs `task` on the queue's own thread, after the work so far and before any later work.
    ///
    /// It may use Vicugna, but not wait for itself. Its panic is an [`Error::HostTask`].
    pub fn enqueue_host(&self, task: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        self.raw.enqueue_host(Box::new(task))
    }

    /// Lets a vendor library work on the buffers of `call`, in the queue's order.
    ///
    /// On a GPU, `submit` gets the driver's stream, with the device's context current. On a CPU it
    /// gets 0, and does the work itself. Its error poisons the buffers that it could write.
    ///
    /// # Safety
    /// `submit` uses those buffers only as `call` says, and only in the order of that stream. It
    /// leaves the lengths and starts in a jagged collection as they are, and does not call Vicugna.
    pub unsafe fn enqueue_native(
        &self,
        call: NativeCall<'_, B>,
        submit: impl FnOnce(usize) -> Result<(), String> + Send + 'static,
    ) -> Result<(), Error> {
        let job = move |stream| {
            let outcome = catch_unwind(AssertUnwindSafe(|| submit(stream)));
            outcome.unwrap_or_else(|payload| Err(panic_message(&*payload))).map_err(Error::Native)
        };
        self.raw.enqueue_native(call.regions, Box::new(job))
    }

    /// Holds later work back until the work so far on another library's stream is done. The host does not wait.
    ///
    /// `stream` is a `cudaStream_t` or a `hipStream_t`, and null is the default stream. Other
    /// backends take only null, which stands for the calling thread.
    ///
    /// # Safety
    /// The stream is alive, and is on the queue's device.
    pub unsafe fn start_after(&self, stream: *mut c_void) -> Result<(), Error> {
        // SAFETY: the two functions have one contract.
        unsafe { self.raw.start_after(stream.expose_provenance()) }
    }

    /// Holds later work on another library's stream back until the queue's work so far is done.
    /// A failure of that work is left for the next [`Self::wait`].
    ///
    /// `stream` is as for [`Self::start_after`]. The host waits only for the queue's host tasks, or if it stands for the stream.
    ///
    /// # Safety
    /// The stream is alive, and is on the queue's device.
    pub unsafe fn finish_before(&self, stream: *mut c_void) -> Result<(), Error> {
        // SAFETY: the two functions have one contract.
        unsafe { self.raw.finish_before(stream.expose_provenance()) }
    }

    /// The queue's own CUDA or HIP stream, for a library that makes it wait, as a producer of DLPack does.
    /// Earlier work may not have reached it yet, so submit work there only through [`Self::enqueue_native`].
    pub fn native_stream(&self) -> Result<Option<*mut c_void>, Error> {
        Ok(self.raw.native_stream()?.map(std::ptr::with_exposed_provenance_mut))
    }

    /// Blocks until all work so far is done, and reports its first failure.
    pub fn wait(&self) -> Result<(), Error> {
        self.raw.wait()
    }

    /// [`Self::wait`] as a future.
    pub fn completion(&self) -> Completion<B> {
        Completion::new(Some(self.raw.end()))
    }

    /// Whether all work so far is done. Its failure is left for the next wait.
    pub fn is_idle(&self) -> Result<bool, Error> {
        self.raw.end().is_done()
    }

    /// A future that ends when [`Self::is_idle`] would hold. It too leaves a failure for the next wait.
    pub fn idle(&self) -> Completion<B> {
        self.completion().leaving_failure()
    }

    /// Makes `event` stand for the work so far.
    pub fn record(&self, event: &Event<B>) -> Result<(), Error> {
        self.raw.record(&event.recording)
    }

    /// Holds later work back until the work that `event` stands for now is done.
    pub fn wait_for(&self, event: &Event<B>) -> Result<(), Error> {
        self.raw.wait_for(&event.recording)
    }
}

impl<B: Backend> Clone for Queue<B> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), backend: PhantomData }
    }
}

impl<B: Backend> fmt::Debug for Queue<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
