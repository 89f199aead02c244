//! What the CPU backends share: host memory, streams, and panics as errors. They differ only in
//! their [`Executor`].

mod device;
mod fault;
mod memory;
mod stream;

use std::ops::Range;

pub use device::CpuDevice;
pub use memory::free_host_memory;
use vicugna_runtime::Error;

/// The stack of a thread that runs kernels. Lanes make their frames large.
pub const STACK_BYTES: usize = 16 << 20;

/// Runs some of a launch's blocks.
pub type RunBlocks<'a> = dyn Fn(Range<usize>) -> Result<(), Error> + Sync + 'a;

/// Spreads the blocks of a launch over threads.
///
/// # Safety
/// [`Self::execute`] runs no block twice, and returns only when all that it started are done.
pub unsafe trait Executor: Send + Sync + 'static {
    /// Whether a blocking queue may call [`Self::execute`] on the user's thread.
    const RUNS_INLINE: bool;

    /// The number of threads.
    fn threads(&self) -> usize;

    /// Runs the blocks `0..count`, or stops early at an error.
    fn execute(&self, count: usize, run: &RunBlocks<'_>) -> Result<(), Error>;
}
