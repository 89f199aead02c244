//! What the tracer calls.

use std::any::TypeId;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::syntax::Source;
use super::{Traced, Tracer, Value, Variant};
use crate::{Formatter, Scalar};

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
    /// A function that is no method.
    pub fn free(body: Body) -> Self {
        Self { receiver: Receiver::Value, self_depth: 0, body }
    }

    /// A builtin that takes its receiver by value.
    pub fn builtin(builtin: Builtin) -> Self {
        Self::free(Body::Builtin(builtin))
    }
}

/// What a function, or one that it may call, has in its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// The number of lanes, which is 1 in a twin and more on a CPU.
    pub counts_lanes: bool,
    /// An array in block-shared memory.
    pub declares_shared: bool,
}

impl Survey {
    /// Follows the calls from `function`, which takes far less time than tracing it.
    pub fn of(function: Function) -> Self {
        let mut survey = Self::default();
        let mut visited = HashSet::new();
        let mut pending = vec![function];
        while let Some(function) = pending.pop() {
            let Body::Source(source, hooks, instance) = function.body else { continue };
            if !visited.insert(instance) {
                continue;
            }
            survey.counts_lanes |= source.counts_lanes;
            for hook in hooks.iter() {
                match hook {
                    Hook::Call(callee) => pending.push(callee()),
                    Hook::Constant(value) => pending.extend(value.as_function()),
                    Hook::Shared(..) => survey.declares_shared = true,
                    _ => {}
                }
            }
        }
        survey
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
    /// Rust source, the hooks that it refers to, and a type that is unique to the instantiation.
    Source(&'static Source, Rc<[Hook]>, TypeId),
    /// The constructor of a tuple struct, or of one of these variants.
    Constructor(Option<(&'static [Variant], usize)>),
    /// A function that cannot be traced, and why.
    Refused(&'static str),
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
    /// What the tracer does itself: indexing a slice by a number, or making a struct.
    Native,
    /// The variants of an enum, and the name of one.
    Variant(&'static [Variant], &'static str),
    /// The target of a cast.
    Type(Scalar),
    /// The length of an array, the number of `&` at the start of a type, or 0 or 1 for a `bool`.
    Count(usize),
    /// An integer literal in a pattern, which takes the type of what it is matched with.
    Integer(i128),
    /// A float literal in a pattern, in each type that it can take.
    Float(f32, f64),
    /// The text of a `panic!` or a `print!` that has no values.
    Text(&'static str),
    /// What writes the text of one that has.
    Format(Arc<dyn Formatter>),
    /// A type that is unique to a shared array, and the array's size in bytes.
    Shared(TypeId, usize),
}
