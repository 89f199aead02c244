//! Rust values while tracing: a fixed shape, with operands at the leaves.

use std::rc::Rc;

use super::syntax::{Closure, Source};
use super::{Adaptor, Hook, Layout};
use crate::{Buffer, Operand};

/// A Rust value while tracing.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(pub(super) Repr);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Repr {
    /// The payload of a `None`, or a variable before its first assignment.
    Absent,
    Scalar(Operand),
    Node(Kind, Rc<[Value]>),
}

/// The part of a value that must be known while tracing. Values of one kind can meet in a
/// variable, since whatever may differ at run time is in their children.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// A struct or a tuple, with fields sorted by name.
    Struct(Rc<[&'static str]>),
    Array,
    /// Children: whether it is `Some`, and the payload.
    Option,
    /// A reference to what cannot change. The child is a copy of that.
    Frozen,
    /// A reference into a cell. The children are the indices that its path needs.
    Local(usize, Vec<Step>),
    /// A reference into a buffer, with a fixed offset. The child is the computed one.
    Memory(Buffer, usize, Layout),
    Buffer(Buffer),
    /// A long array, as a snapshot in this cell rather than a child for each element.
    Stored(usize),
    /// An iterator. The children are what it adapts, and its argument.
    Adaptor(Adaptor),
    /// The children are the captures.
    Closure(Code),
    /// A capture by value, which is the child.
    Owned,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Child(usize),
    Index,
}

/// A closure, and the instantiation of the function that it stands in.
#[derive(Clone, Debug)]
pub(super) struct Code {
    pub closure: &'static Closure,
    pub source: &'static Source,
    pub hooks: Rc<[Hook]>,
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.closure, other.closure)
    }
}

impl Kind {
    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Frozen | Self::Local(..) | Self::Memory(..))
    }
}

impl Value {
    pub(super) const ABSENT: Self = Self(Repr::Absent);

    pub(super) fn node(kind: Kind, children: impl IntoIterator<Item = Self>) -> Self {
        Self(Repr::Node(kind, children.into_iter().collect()))
    }

    /// `()`.
    pub fn unit() -> Self {
        Self::structure([])
    }

    /// A number or a `bool`.
    pub fn scalar(operand: impl Into<Operand>) -> Self {
        Self(Repr::Scalar(operand.into()))
    }

    /// A struct, or a tuple with the fields `"0"`, `"1"` and so on.
    pub fn structure(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.sort_by_key(|field| field.0);
        let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        Self::node(Kind::Struct(names.into()), values)
    }

    /// An array.
    pub fn array(elements: impl IntoIterator<Item = Self>) -> Self {
        Self::node(Kind::Array, elements)
    }

    /// An `Option`.
    pub fn option(payload: Option<Self>) -> Self {
        Self::node(Kind::Option, [Self::scalar(payload.is_some()), payload.unwrap_or(Self::ABSENT)])
    }

    /// A shared reference to this value.
    pub fn reference(self) -> Self {
        Self::node(Kind::Frozen, [self])
    }

    pub(super) fn children(&self) -> &[Self] {
        match &self.0 {
            Repr::Node(_, children) => children,
            _ => &[],
        }
    }
}
