//! Random kernels that are made as IR, and so need no rustc.
//!
//! A seed gives a [`Case`]: a module, a launch and its arguments. The interpreter runs the module as it
//! is. It must give the same after the passes for GPUs, and so must the gangs of each instruction set.
//! Where threads fail, the failure that is reported must be the first of one of them.
//!
//! The kernels keep the tracer's promises: each access and division is checked, and no result depends
//! on the order of the threads. They use no inexact math, and never show the bits of a NaN or the sign
//! of a minimum that is zero.

mod batch;
mod case;
mod compare;
mod generate;
mod listing;
mod memory;
mod random;

pub use batch::{Batch, Counts, serve_if_worker};
pub use case::{Argument, Case};
pub use compare::{Summary, compare};
pub use generate::generate;
