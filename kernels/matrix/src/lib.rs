//! Small matrices for kernels, generic over `Real`. A vector is a plain array, and a general matrix
//! an array of its rows.
//!
//! Sizes are constants, so that loops unroll and elements stay in registers.
#![forbid(unsafe_code)]

mod inverse;
mod symmetric;
mod vectors;

pub use inverse::{Inverse, MAX_SIZE, by_cholesky, by_cofactors, by_gauss_jordan};
pub use symmetric::{Symmetric, Symmetric2, Symmetric3, Symmetric5, Symmetric6, Symmetric8};
pub use vectors::{
    add_cross3, add_dot, add_scaled, cross, cross3, dot, mapped, normalised, reciprocals, scaled,
    times, transposed, vector,
};
