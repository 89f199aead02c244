//! The kernel IR: plain data that writers turn into device code.
//!
//! # Evaluation rules
//!
//! - A [`Module`] is one kernel with every call inlined. Each thread runs its body once.
//! - Statements run in order. A value is defined once, by [`Stmt::Let`], and is visible to the end
//!   of the enclosing list of statements. Variables are mutable, and visible everywhere.
//! - Control flow is structured: [`Stmt::Break`] leaves an enclosing [`Stmt::Block`], and is the
//!   only way out of a [`Stmt::Loop`] except [`Stmt::Fail`].
//! - Operations mean what Rust's do in a release build; [`fold`] is their reference. Integers wrap,
//!   shift counts are masked, and casts from floats saturate. A float product may be contracted
//!   with the sum that uses it.
//! - Nothing is checked implicitly. The tracer puts a conditional [`Stmt::Fail`] before each access
//!   and each integer division that could go wrong.
//! - Memory is addressed in bytes from the start of a [`Buffer`]. `usize` is [`Scalar::U64`].
#![forbid(unsafe_code)]

mod constants;
pub mod fold;
mod message;
mod module;
mod ops;
mod overwrite;
pub mod pass;
mod scalar;
mod shape;
pub mod trace;
mod validate;

pub use constants::LaunchConstants;
pub use message::{
    ElementWord, Formatter, Location, MAX_MESSAGE_VALUES, MAX_SENT_WORDS, Message, Shown, Site,
    Template,
};
pub use module::*;
pub use ops::{AtomicOp, BinaryOp, Collective, Fence, MathFn, UnaryOp};
pub use overwrite::Overwrite;
pub use scalar::{Constant, Scalar};
pub use shape::{KnownParam, Shape, ShapeId};
pub use validate::{InvalidModule, ValidModule};
