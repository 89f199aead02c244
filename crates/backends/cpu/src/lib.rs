//! What the CPU backends share: host memory, streams, the two forms of a kernel, and panics as errors.
//! They differ only in their [`Executor`] and their [`HostProgram`].

mod device;
mod fault;
mod memory;
mod native;
mod stream;

use std::ops::Range;

pub use device::CpuDevice;
pub use memory::free_host_memory;
pub use native::Native;
use vicugna_kernel::launch::{Blocks, RawArguments};
use vicugna_runtime::backend::Program;
use vicugna_runtime::{Accelerator, Error, Form};
use vicugna_simd::Supported;
use vicugna_workdiv::Grid;

/// Runs some of a launch's blocks.
pub type RunBlocks<'a> = dyn Fn(Range<usize>) -> Result<(), Error> + Sync + 'a;

/// How a backend runs a launch on the host.
///
/// # Safety
/// [`Self::execute`] runs only blocks below `count` and none twice, and with one thread only one at a
/// time. It returns or unwinds only when all that it started are done.
pub unsafe trait Executor: Send + Sync + 'static {
    /// The number of threads.
    fn threads(&self) -> usize;

    /// Runs the blocks `0..count`, or stops early at an error. If the launch `is_short`, few calls of
    /// `run` matter more than an even load.
    fn execute(&self, count: usize, is_short: bool, run: &RunBlocks<'_>) -> Result<(), Error>;
}

/// One launch on a CPU.
#[derive(Clone, Copy)]
pub struct HostLaunch<'a> {
    grid: &'a Grid,
    arguments: &'a RawArguments,
    executor: &'a dyn Executor,
    simd: Supported,
    warp_size: usize,
    /// The form in which it must run, if the user has chosen one.
    form: Option<Form>,
    /// Whether the backend chose the grid.
    is_covering: bool,
    has_large_buffer: bool,
}

impl<'a> HostLaunch<'a> {
    /// The number of blocks in the grid.
    pub fn block_count(&self) -> usize {
        self.grid.blocks.count().unwrap_or(0)
    }

    /// Those with these flat indices.
    pub fn blocks(&self, range: Range<usize>) -> Blocks<'a> {
        Blocks { grid: self.grid, range, warp_size: self.warp_size, arguments: self.arguments }
    }
}

/// A way for the host to run kernels.
pub trait HostProgram: Send + Sync + 'static {
    /// What [`Self::prepare`] gives.
    type Prepared: Send + Sync + 'static;

    /// Completes the description of a device that runs such kernels.
    fn describe(accelerator: Accelerator) -> Accelerator {
        accelerator
    }

    /// The grid for `WorkDiv::covering`, given the one that suits native code.
    fn cover(_len: usize, native: Grid) -> Grid {
        native
    }

    /// Makes the kernel ready, on the thread that launches it.
    fn prepare(name: &'static str, program: Program) -> Result<Self::Prepared, Error>;

    /// Whether the kernel declares an array in shared memory.
    fn declares_shared(_: &Self::Prepared) -> bool {
        false
    }

    /// Whether a launch with this grid is likely to take less time than handing it to another thread.
    fn is_short(_: &Self::Prepared, _: &Grid) -> bool {
        false
    }

    /// Runs all blocks.
    ///
    /// # Safety
    /// The grid has passed `Grid::check`. The arguments describe live host memory that nothing else
    /// writes, nor reads where the kernel may write.
    unsafe fn run(kernel: &Self::Prepared, launch: &HostLaunch<'_>) -> Result<(), Error>;
}
