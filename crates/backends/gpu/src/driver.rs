//! The calls that differ between vendors.

use vicugna_runtime::backend::{Pitched, Timing};
use vicugna_runtime::{Error, Space};
use vicugna_workdiv::{Grid, Limits};

/// The driver's name for a stream, an event or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub usize);

/// What the driver says about a device.
#[derive(Clone, Debug)]
pub struct Properties {
    /// Its name.
    pub name: String,
    /// The size of its memory in bytes.
    pub memory: usize,
    /// The number of multiprocessors.
    pub multiprocessors: usize,
    /// The threads in a warp.
    pub warp_size: usize,
    /// The largest grid.
    pub limits: Limits,
}

/// One device's context. Every method may be called from any thread.
///
/// The unsafe methods need handles and addresses that this context made and that are still alive.
///
/// # Safety
/// Each method does what CUDA's driver call of the same meaning does, with unified addressing.
#[expect(missing_docs, clippy::missing_safety_doc, reason = "stated once, above")]
pub unsafe trait Driver: Sized + Send + Sync + 'static {
    fn open(index: usize) -> Result<Self, Error>;
    fn properties(&self) -> Result<Properties, Error>;
    fn make_current(&self) -> Result<(), Error>;
    fn free_memory(&self) -> Result<usize, Error>;

    /// Host memory is pinned, and mapped at the same address on every device.
    fn allocate(&self, space: Space, bytes: usize) -> Result<u64, Error>;
    unsafe fn free(&self, space: Space, address: u64);
    unsafe fn copy(&self, stream: Handle, from: u64, to: u64, bytes: usize) -> Result<(), Error>;
    /// From the first of `sides` to the second. The pitches are below 2³¹.
    unsafe fn copy_rows(
        &self,
        stream: Handle,
        sides: [Pitched; 2],
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error>;
    unsafe fn zero(&self, stream: Handle, to: u64, bytes: usize) -> Result<(), Error>;

    /// The stream does not synchronise with any other by itself.
    fn create_stream(&self) -> Result<Handle, Error>;
    unsafe fn destroy_stream(&self, stream: Handle);
    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Result<(), Error>;

    fn create_event(&self, timing: Timing) -> Result<Handle, Error>;
    unsafe fn destroy_event(&self, event: Handle);
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<(), Error>;
    unsafe fn synchronize_event(&self, event: Handle) -> Result<(), Error>;
    unsafe fn is_event_pending(&self, event: Handle) -> bool;
    unsafe fn milliseconds(&self, start: Handle, end: Handle) -> Result<f32, Error>;

    /// Compiles and loads `source`. Returns the function `entry`, which lives as long as the
    /// process, and the most dynamic shared memory that a block of it can have.
    fn build(&self, source: &str, entry: &str) -> Result<(Handle, usize), Error>;

    /// Each parameter is at the low end of one of `words`. The grid is within the limits.
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        grid: &Grid,
        words: &[u64],
    ) -> Result<(), Error>;
}
