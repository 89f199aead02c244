//! Small matrices for kernels, generic over `Real`. A vector is a plain array.
//!
//! Sizes are constants, so every loop unrolls and every element stays in a register.
#![forbid(unsafe_code)]

mod symmetric;
mod vectors;

pub use symmetric::{Symmetric, Symmetric2, Symmetric3, Symmetric5, Symmetric6};
pub use vectors::{add_dot, cross, dot, vector};
