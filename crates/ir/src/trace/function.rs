//! What the tracer calls.

use std::rc::Rc;

use super::syntax::Source;
use super::{Traced, Tracer, Value};
use crate::{Message, Scalar};

/// A function that emits its IR itself.
pub type Builtin = fn(&mut Tracer, &[Value]) -> Traced<Value>;

/// One instantiation of a device function.
#[derive(Clone, Debug)]
pub struct Function {
    /// How it takes `self`.
    pub receiver: Receiver,
    /// How many `&` stand at the start of its `Self` type.
    pub self_depth: usize,
    /// What it does.
    pub body: Body,
}

impl Function {
    /// A builtin that takes its receiver by value.
    pub fn builtin(builtin: Builtin) -> Self {
        Self { receiver: Receiver::Value, self_depth: 0, body: Body::Builtin(builtin) }
    }
}

/// How a method takes `self`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// `self`, or no receiver.
    Value,
    /// `&self`.
    Shared,
    /// `&mut self`.
    Exclusive,
}

/// The definition of a [`Function`].
#[derive(Clone, Debug)]
pub enum Body {
    /// Rust source, and the hooks that it refers to.
    Source(&'static Source, Rc<[Hook]>),
    /// Code that drives the tracer.
    Builtin(Builtin),
}

/// A fact about one place in a function that depends on types.
#[derive(Clone, Debug)]
pub enum Hook {
    /// The value of a constant.
    Constant(Value),
    /// The callee of a call or an operator.
    Call(fn() -> Function),
    /// Indexing, or a `for` loop, on a type that the tracer knows itself: an array or a range.
    Native,
    /// The target of a cast.
    Type(Scalar),
    /// The length of an array, the number of `&` at the start of a type, or 0 or 1 for a `bool`.
    Count(usize),
    /// The inclusive bounds of a pattern.
    Range(i128, i128),
    /// The text of a `panic!` or a `print!`.
    Message(Message),
    /// The name of a shared array's type, and its size in bytes.
    Shared(&'static str, usize),
}
