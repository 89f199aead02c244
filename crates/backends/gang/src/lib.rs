//! The second form of a kernel on a CPU: its IR, compiled by an LLVM that is found at run time.
//!
//! A *gang* is a group of threads, or of one thread's elements, that run in the lanes of vector
//! registers. A mask tells which lanes are active, so branches and loops need not agree. A value that is
//! the same in all lanes, or rises by a constant from lane to lane, stays one scalar.
//!
//! [`Source`] holds a kernel's IR, and writes LLVM's text for a [`Variant`]. [`Gang`] compiles that and
//! runs it. It gives the bits that the function compiled by rustc gives: it fuses no products, adds floats
//! in the order of the elements, and takes its math from the formulas of `vicugna-simd`.

mod call;
mod llvm;
mod plan;
mod run;
mod source;
mod write;

pub use llvm::{Llvm, LlvmError};
pub use run::{Failure, Gang};
pub use source::{Code, Launch, Source, Unsuited, Variant};
