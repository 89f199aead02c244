//! BabelStream in Vicugna, and by hand in OpenMP and in CUDA.

use std::collections::BTreeMap;

use anyhow::Result;
use vicugna::{Backend, Float, Queue};
use vicugna_app::{Clock, Times};

use super::{NVCC, OPENMP, run_program};

/// The CUDA program needs a multiple of this many elements.
pub const GRAIN: usize = 4096;

/// Where a program runs.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// On so many threads.
    Cpu(usize),
    /// On the GPU of this number.
    Cuda(usize),
}

/// The times of each function, by its name.
pub type Functions = BTreeMap<String, Times>;

/// The runs that `clock` asks for, and a first one that compiles.
fn all_runs(clock: Clock) -> u32 {
    1 + clock.warmups + clock.runs
}

/// The runs that `clock` counts, out of [`all_runs`].
fn counted(clock: Clock, seconds: &[f64]) -> Times {
    Times(seconds.iter().copied().skip(1 + clock.warmups as usize).collect())
}

/// Vicugna's times on arrays of `len`.
pub fn ours<F: Float, B: Backend>(queue: &Queue<B>, len: usize, clock: Clock) -> Result<Functions> {
    let mut functions = Functions::new();
    for timing in vicugna_stream::measure::<F, B>(queue, len, all_runs(clock))? {
        functions.insert(format!("{:?}", timing.function), counted(clock, &timing.seconds));
    }
    Ok(functions)
}

/// Those of the hand-written program, with the best tuning for each function.
pub fn by_hand<F: Float>(place: Place, len: usize, clock: Clock) -> Result<Functions> {
    let times = all_runs(clock);
    let (compiler, source, name, number) = match place {
        Place::Cpu(threads) => (OPENMP, include_str!("../../native/stream.c"), "THREADS", threads),
        Place::Cuda(index) => (NVCC, include_str!("../../native/stream.cu"), "DEVICE", index),
    };
    let real = if size_of::<F>() == 4 { "float" } else { "double" };
    let macros = format!("#define {name} {number}\n#define LEN {len}ul\n#define TIMES {times}");
    let mut functions = Functions::new();
    for (name, seconds) in run_program(compiler, &format!("typedef {real} T;\n{macros}\n{source}"))?
    {
        let tunings = seconds.chunks(times as usize).map(|seconds| counted(clock, seconds));
        let best = tunings.min_by(|a, b| a.mean().total_cmp(&b.mean()));
        functions.extend(best.map(|best| (name, best)));
    }
    Ok(functions)
}
