//! A differential fuzzer: random programs must give the same result when traced as under rustc.
//!
//! The build script writes a batch of programs, which `cargo test -p vicugna-fuzz` compares.
//!
//! | Variable | Default | Meaning |
//! |---|---|---|
//! | `VICUGNA_FUZZ_SEED` | 0 | The seed of the first program. The others follow it |
//! | `VICUGNA_FUZZ_COUNT` | 100 | The number of programs |
//! | `VICUGNA_FUZZ_SIZE` | 60 | Roughly, the expressions in a program |
//!
//! A program and its inputs depend only on its seed and the size, so a count of 1 repeats it.
#![forbid(unsafe_code)]

mod compare;
mod native;
pub mod support;

pub use compare::compare;
use vicugna::{Buffer, Error, Task, ValidModule, checked_sync, cuda_async, hip_async, wgpu_async};

/// What a program takes.
pub type Input = [u64; 4];
/// What a program returns.
pub type Output = [u64; 2];

/// A generated function.
pub struct Program {
    /// What it was generated from.
    pub seed: u64,
    /// The function as rustc compiled it.
    pub native: fn(Input) -> Output,
    /// Its text, with that of its helpers.
    pub source: &'static str,
}

/// Prepares a kernel to run the program with this index on each input.
pub type Launch<B> =
    for<'a> fn(usize, &'a Buffer<Input, B>, &'a mut Buffer<Output, B>) -> Task<'a, B>;

/// A kernel that holds several programs.
pub struct Kernel {
    /// The programs.
    pub programs: &'static [Program],
    /// Its IR.
    pub trace: fn() -> Result<ValidModule, Error>,
    /// Its task for the interpreter.
    pub checked: Launch<checked_sync::Backend>,
    /// Its task for an NVIDIA GPU.
    pub cuda: Launch<cuda_async::Backend>,
    /// For an AMD GPU.
    pub hip: Launch<hip_async::Backend>,
    /// For wgpu.
    pub wgpu: Launch<wgpu_async::Backend>,
}
