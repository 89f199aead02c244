//! BabelStream by hand, in OpenMP and in CUDA.

use std::collections::HashMap;

use anyhow::Result;
use vicugna::Float;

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

/// The seconds of each function, by its name: `times` runs of each tuning in turn.
pub fn measure<F: Float>(
    place: Place,
    len: usize,
    times: u32,
) -> Result<HashMap<String, Vec<f64>>> {
    let (compiler, source, name, number) = match place {
        Place::Cpu(threads) => (OPENMP, include_str!("../../native/stream.c"), "THREADS", threads),
        Place::Cuda(index) => (NVCC, include_str!("../../native/stream.cu"), "DEVICE", index),
    };
    let real = if size_of::<F>() == 4 { "float" } else { "double" };
    let macros = format!("#define {name} {number}\n#define LEN {len}ul\n#define TIMES {times}");
    run_program(compiler, &format!("typedef {real} T;\n{macros}\n{source}"))
}
