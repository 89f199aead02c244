//! The calls that differ between vendors.

use std::ptr;

use vicugna_codegen::Variant;
use vicugna_ir::ValidModule;
use vicugna_runtime::backend::{NativeJob, Pitched, Timing};
use vicugna_runtime::{Error, Feature, Space};
use vicugna_workdiv::{Grid, Limits};

use crate::{Graphs, Interop, Node};

/// A C driver's name for a stream, an event or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub usize);

impl Handle {
    /// The handle that is this pointer.
    pub fn of<T>(raw: *mut T) -> Self {
        Self(raw.expose_provenance())
    }

    /// The pointer.
    pub fn raw<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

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
    /// The most threads along one axis of a whole grid.
    pub max_threads_along_axis: usize,
    /// As in [`DeviceInfo`](vicugna_runtime::DeviceInfo).
    pub max_view_bytes: usize,
    /// Likewise.
    pub is_emulated: bool,
    /// Likewise.
    pub lacks: Vec<Feature>,
}

/// One run of a compiled kernel. The writers of `vicugna-codegen` describe the addresses.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The kernel's name.
    pub name: &'static str,
    /// It is within the limits, and not empty.
    pub grid: Grid,
    /// A word for each parameter of the module.
    pub arguments: &'a [u64],
    /// A number that grows with each run on the stream.
    pub ticket: u64,
    /// Two words of device memory that belong to the stream.
    pub claim: u64,
    /// A zeroed record in host memory, at a multiple of 256 bytes from its allocation's start.
    pub failure: u64,
    /// The zeroed log in host memory, if the kernel prints.
    pub printed: u64,
}

impl Run<'_> {
    /// The parameters of a kernel in C++.
    pub(crate) fn words(&self) -> Vec<u64> {
        let Self { grid, arguments, ticket, claim, failure, printed, .. } = *self;
        let rest =
            [grid.elements as u64, grid.shared_bytes as u64, ticket, claim, failure, printed];
        [arguments, &rest].concat()
    }

    /// Calls `launch` with this run of a kernel in C++.
    pub fn in_c<F, R>(&self, function: &F, launch: impl FnOnce(&Node<'_, F>) -> R) -> R {
        let words = self.words();
        Node::with(function, &self.grid, &words, words.len(), launch)
    }
}

/// One device's context. Every method may be called from any thread, and leaves that thread's current
/// context as it was.
///
/// The unsafe methods need handles and addresses that this context made and that are still alive.
///
/// # Safety
/// Each method does what CUDA's driver call of the same meaning does, with unified addressing.
#[expect(missing_docs, clippy::missing_safety_doc, reason = "stated once, above")]
pub unsafe trait Driver: Sized + Send + Sync + 'static {
    type Stream: Copy + Send;
    type Event: Send + Sync;
    type Function: Send + Sync;

    /// Whether the code fixes the room for dynamic shared memory.
    const DECLARES_SHARED_BYTES: bool = false;
    /// Whether a kernel reaches memory through bindings of allocations, and not through pointers.
    const BINDS_ALLOCATIONS: bool = false;

    fn open(index: usize) -> Result<Self, Error>;
    fn properties(&self) -> Result<Properties, Error>;
    fn free_memory(&self) -> Result<usize, Error>;

    /// Host memory is pinned, and kernels reach it by the address that the host uses.
    fn allocate(&self, space: Space, bytes: usize) -> Result<u64, Error>;
    unsafe fn free(&self, space: Space, address: u64);
    unsafe fn copy(
        &self,
        stream: Self::Stream,
        from: u64,
        to: u64,
        bytes: usize,
    ) -> Result<(), Error>;
    /// From the first of `sides` to the second. The pitches are below 2³¹.
    unsafe fn copy_rows(
        &self,
        stream: Self::Stream,
        sides: [Pitched; 2],
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error>;
    unsafe fn zero(&self, stream: Self::Stream, to: u64, bytes: usize) -> Result<(), Error>;

    /// The stream need not wait for any other by itself.
    fn create_stream(&self) -> Result<Self::Stream, Error>;
    unsafe fn destroy_stream(&self, stream: Self::Stream);
    unsafe fn wait_for_event(&self, stream: Self::Stream, event: &Self::Event)
    -> Result<(), Error>;
    /// Runs `job` with the context current, and gives it the stream as a vendor's library takes it.
    fn call(&self, stream: Self::Stream, job: NativeJob) -> Result<(), Error>;

    fn create_event(&self, timing: Timing) -> Result<Self::Event, Error>;
    unsafe fn destroy_event(&self, event: &Self::Event);
    unsafe fn record_event(
        &self,
        event: &mut Self::Event,
        stream: Self::Stream,
    ) -> Result<(), Error>;
    unsafe fn synchronize_event(&self, event: &Self::Event) -> Result<(), Error>;
    unsafe fn is_event_pending(&self, event: &Self::Event) -> bool;
    unsafe fn milliseconds(&self, start: &Self::Event, end: &Self::Event) -> Result<f32, Error>;

    /// Compiles and loads a kernel for the rest of the process. Also gives the most dynamic shared
    /// memory that a block of it can have.
    fn build(
        &self,
        module: &ValidModule,
        variant: Variant,
    ) -> Result<(Self::Function, usize), Error>;
    unsafe fn launch(
        &self,
        stream: Self::Stream,
        function: &Self::Function,
        run: &Run,
    ) -> Result<(), Error>;

    /// Lets this device access the memory of another. It is called at most once for each.
    fn enable_peer(&self, _index: usize) -> Result<(), Error> {
        Err(Error::Driver { call: "enable_peer", message: "the driver has no peer access".into() })
    }

    /// Its calls for other libraries' memory and streams. Without them it shares neither.
    fn interop(&self) -> Option<&dyn Interop<Self::Stream>> {
        None
    }

    /// Its calls for graphs. Without them, gathered work is submitted in a row.
    fn graphs(&self) -> Option<&dyn Graphs<Self::Stream, Self::Function>> {
        None
    }
}
