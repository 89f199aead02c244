//! Turns device functions into IR, by partial evaluation.
//!
//! `#[device]` describes a function as a [`syntax`] tree, and as a table of [`Hook`]s that hold
//! what only rustc knows: the value of each constant, and the callee of each call and operator.
//! The tracer walks the tree. What it can work out, it does, so that calls inline, short loops
//! unroll, and structs and references dissolve into scalars. The rest it emits.

mod arithmetic;
mod call;
mod choice;
mod closure;
mod collective;
mod eval;
mod flow;
mod function;
mod iterate;
mod known;
mod memory;
mod pattern;
mod place;
mod progress;
mod report;
mod slice;
mod storage;
pub mod syntax;
mod tables;
mod tags;
mod tracer;
mod unroll;
mod value;
mod variant;

pub use function::{Body, Builtin, Function, Hook, Receiver, Survey};
pub use iterate::Steps;
pub use memory::Layout;
pub use tags::{InvalidValue, Tag};
pub use tracer::{Entry, Overflow, Stop, TraceError, Traced, Tracer, trace};
pub use value::Value;
pub use variant::Variant;
