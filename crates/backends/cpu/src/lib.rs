//! What the CPU backends share: host memory, streams, and panics as errors. They differ only in
//! their [`Executor`] and their [`HostProgram`].

mod device;
mod fault;
mod memory;
mod stream;

use std::ops::Range;

pub use device::CpuDevice;
pub use memory::free_host_memory;
use vicugna_kernel::launch::{Blocks, NativeKernel};
use vicugna_runtime::backend::Program;
use vicugna_runtime::{Accelerator, Error};
use vicugna_simd::Supported;
use vicugna_workdiv::Grid;

/// Runs some of a launch's blocks.
pub type RunBlocks<'a> = dyn Fn(Range<usize>) -> Result<(), Error> + Sync + 'a;

/// How a backend runs a launch on the host.
///
/// # Safety
/// [`Self::execute`] runs only blocks below `count` and none twice. It returns or unwinds only when
/// all that it started are done.
pub unsafe trait Executor: Send + Sync + 'static {
    /// Whether a blocking queue may call [`Self::execute`] on the user's thread.
    const RUNS_INLINE: bool;

    /// The number of threads.
    fn threads(&self) -> usize;

    /// Runs the blocks `0..count`, or stops early at an error.
    fn execute(&self, count: usize, run: &RunBlocks<'_>) -> Result<(), Error>;
}

/// A form of kernel that the host can run.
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

    /// Runs some blocks on this thread.
    ///
    /// # Safety
    /// As for `NativeKernel::run`.
    unsafe fn run(
        kernel: &Self::Prepared,
        simd: Supported,
        blocks: Blocks<'_>,
    ) -> Result<(), Error>;
}

impl HostProgram for NativeKernel {
    type Prepared = (&'static str, Self);

    fn prepare(name: &'static str, program: Program) -> Result<Self::Prepared, Error> {
        Ok((name, program.native()?))
    }

    unsafe fn run(
        (name, kernel): &Self::Prepared,
        simd: Supported,
        blocks: Blocks<'_>,
    ) -> Result<(), Error> {
        // SAFETY: the caller's.
        fault::catch(name, || unsafe { NativeKernel::run(*kernel, simd, blocks) })
    }
}
