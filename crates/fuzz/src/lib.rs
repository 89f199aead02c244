//! A differential fuzzer: random programs must give the same result when traced as under rustc.
//!
//! The build script writes a batch of programs, which `cargo test -p vicugna-fuzz` compares.
//!
//! | Variable | Default | Meaning |
//! |---|---|---|
//! | `VICUGNA_FUZZ_SEED` | 0 | The seed of the first program. The others follow it |
//! | `VICUGNA_FUZZ_COUNT` | 10 | The number of programs. `ci/test --full` takes 100 |
//! | `VICUGNA_FUZZ_SIZE` | 60 | Roughly, the expressions in a program |
//!
//! A program and its inputs depend only on its seed and the size, so a count of 1 repeats it.
#![forbid(unsafe_code)]

mod compare;
mod native;
pub mod support;

pub use compare::compare;
use support::{Buffers, Views};
use vicugna::{AnyBackend, Buffer, Error, Task, ValidModule};

/// Any backend that traces kernels.
pub type Traced = AnyBackend<false>;

/// What a program takes.
pub type Input = [u64; 4];
/// What a program returns.
pub type Output = [u64; 2];

/// A generated function.
pub struct Program {
    /// What it was generated from.
    pub seed: u64,
    /// The function as rustc compiled it.
    pub native: fn(Input, Views<'_>) -> Output,
    /// Its text, with that of its helpers.
    pub source: &'static str,
}

/// Prepares a kernel to run the program with this index on each input.
pub type Launch = for<'a> fn(
    usize,
    &'a Buffers,
    &'a Buffer<Input, Traced>,
    &'a mut Buffer<Output, Traced>,
) -> Task<'a, Traced>;

/// A kernel that holds several programs.
pub struct Kernel {
    /// The programs.
    pub programs: &'static [Program],
    /// Its IR.
    pub trace: fn() -> Result<ValidModule, Error>,
    /// Its task.
    pub launch: Launch,
}
