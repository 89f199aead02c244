//! Runs the hand-written code of `native/`, and checks its results.

mod cuda;
pub(crate) mod fit;
#[cfg(target_arch = "x86_64")]
#[path = "../../native/fit.rs"]
mod intrinsics;
mod program;
#[cfg(target_arch = "x86_64")]
#[path = "../../native/registers.rs"]
mod registers;
pub mod rkn;
#[path = "../../native/rkn.rs"]
mod scalar;
pub mod stream;

use rayon::prelude::*;
use vicugna::{BATCH, DeviceInfo, Float};

pub use cuda::Native;
pub use program::{NVCC, OPENMP, run_program};
pub(crate) use program::{PINNED, Program};

/// A baseline's result fails its check.
#[derive(Debug, thiserror::Error)]
#[error("the hand-written version is wrong, or disagrees")]
pub struct Disagreement;

/// Whole batches of rows of equal length, with each batch stored column by column.
fn batched<F: Float>(rows: usize, row: impl Fn(usize) -> Vec<F> + Sync) -> Vec<F> {
    let width = row(0).len();
    let mut all = vec![F::default(); rows * width];
    all.par_chunks_mut(BATCH * width).enumerate().for_each(|(batch, columns)| {
        for lane in 0..BATCH {
            let slots = columns[lane..].iter_mut().step_by(BATCH);
            slots.zip(row(batch * BATCH + lane)).for_each(|(slot, value)| *slot = value);
        }
    });
    all
}

/// Where an element of batched rows is.
fn position(width: usize, row: usize, column: usize) -> usize {
    (row / BATCH * width + column) * BATCH + row % BATCH
}

/// As many threads as a CPU device has.
fn pool(cpu: &DeviceInfo) -> anyhow::Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(cpu.accelerator.units).build()?)
}
