//! Parallel algorithms. `queue.iter(…)` starts a [`Chain`], whose steps fuse into the kernels of
//! the algorithm that ends it. [`block`] has the parts for use inside kernels.
#![deny(unsafe_code)]

// The macros' output names `::vicugna`.
extern crate self as vicugna;

pub mod block;
mod chain;
mod closure;
mod operations;
mod parts;
mod plan;
mod steps;
mod terminals;

pub use chain::{Chain, Chains, IntoChain};
pub use closure::{
    Apply, ApplyToLanes, Arity, Capture, Closure, For, Nothing, One, Operation, State,
};
pub use operations::{MAX, MIN, Max, Min, PRODUCT, Product, SUM, Sum};
pub use steps::jagged::Rows;
pub use steps::{Dense, Items, LaneItems};
pub use terminals::{Association, FromChain, Key, Target};

#[doc(hidden)]
pub mod __private {
    pub use vicugna_kernel::__private::*;
    pub use vicugna_memory::Argument;
    pub use vicugna_runtime::{Backend, Error, Task, trace};
}
