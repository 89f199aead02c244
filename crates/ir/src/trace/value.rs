//! Rust values while tracing: a fixed shape, with operands at the leaves.

use std::any::TypeId;
use std::rc::Rc;

use super::syntax::{Closure, Source};
use super::{Function, Hook, Layout, Variant};
use crate::{Buffer, Operand};

/// A reference to a constant with more scalars than this does not hold a copy of it.
const SMALL_CONSTANT: usize = 8;
/// The names of a tuple's fields.
const POSITIONS: [&str; 12] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"];

/// A Rust value while tracing.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(pub(super) Repr);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Repr {
    /// The fields of a variant that an enum cannot be, or a variable before its first assignment.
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
    /// Children: the tag, and a struct of fields for each variant.
    Enum(&'static [Variant]),
    /// Values that the tracer carries together.
    Group,
    /// A reference to what cannot change. The child is a copy of that.
    Frozen(Referent),
    /// A reference to a large constant, which is thus never copied into a variable.
    Constant(Rc<Value>),
    /// A reference to a slice. The children are its base, start and length.
    Slice(Option<usize>),
    /// A reference into a cell. The children are the indices that its path needs.
    Local(usize, Vec<Step>),
    /// A reference into a buffer, with a fixed offset. The child is the computed one.
    Memory(Buffer, usize, Layout),
    Buffer(Buffer),
    /// A long array, as a snapshot in this cell rather than a child for each element.
    Stored(usize),
    /// A function as a value.
    Function(Named),
    /// The body of one of the open `for` loops, which is called as a closure is.
    LoopBody(usize),
    /// A choice between two values of other kinds, and whether they are references. The children
    /// are the condition and the two.
    Either(bool),
    /// The children are the captures.
    Closure(Code),
    /// A capture by value, which is the child.
    Owned,
}

/// What tells apart the things that can be coerced to one type of reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Referent {
    Array(usize),
    Reference,
    Other,
}

/// A function, and the type of its item.
#[derive(Clone, Debug)]
pub(super) struct Named(pub Function, TypeId);

impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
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
    pub instance: TypeId,
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.closure, other.closure) && self.instance == other.instance
    }
}

impl Kind {
    pub fn is_reference(&self) -> bool {
        matches!(
            self,
            Self::Frozen(_)
                | Self::Constant(_)
                | Self::Slice(_)
                | Self::Local(..)
                | Self::Memory(..)
                | Self::Either(true)
        )
    }

    /// Whether all values of its Rust type have this kind.
    pub fn is_data(&self) -> bool {
        matches!(
            self,
            Self::Struct(_)
                | Self::Array
                | Self::Stored(_)
                | Self::Enum(_)
                | Self::Group
                | Self::Owned
        )
    }
}

impl Value {
    pub(super) const ABSENT: Self = Self(Repr::Absent);

    pub(super) fn node(kind: Kind, children: impl IntoIterator<Item = Self>) -> Self {
        Self(Repr::Node(kind, children.into_iter().collect()))
    }

    /// The fields of a text.
    pub const TEXT_FIELDS: [&str; 2] = ["text bytes", "text number"];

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

    /// A tuple of at most 12 values.
    pub fn tuple(values: impl IntoIterator<Item = Self>) -> Self {
        Self::structure(POSITIONS.into_iter().zip(values))
    }

    /// A function as a value. `item` is the type of its item.
    pub fn function(function: Function, item: TypeId) -> Self {
        Self::node(Kind::Function(Named(function, item)), [])
    }

    /// The function that this value is, if it is one.
    pub(super) fn as_function(&self) -> Option<Function> {
        match &self.0 {
            Repr::Node(Kind::Function(Named(function, _)), _) => Some(function.clone()),
            _ => None,
        }
    }

    /// A shared reference to this value.
    pub fn reference(self) -> Self {
        let referent = match &self.0 {
            Repr::Node(Kind::Stored(cell), _) => {
                return Self::node(Kind::Local(*cell, Vec::new()), []);
            }
            _ if self.constants().is_some_and(|count| count > SMALL_CONSTANT) => {
                return Self::node(Kind::Constant(self.into()), []);
            }
            Repr::Node(Kind::Array, elements) => Referent::Array(elements.len()),
            Repr::Node(kind, _) if kind.is_reference() => Referent::Reference,
            _ => Referent::Other,
        };
        Self::node(Kind::Frozen(referent), [self])
    }

    /// The number of its scalars, if it is made of constants alone.
    fn constants(&self) -> Option<usize> {
        match &self.0 {
            Repr::Absent => Some(0),
            Repr::Scalar(operand) => matches!(operand, Operand::Constant(_)).then_some(1),
            Repr::Node(Kind::Struct(_) | Kind::Array | Kind::Enum(_), children) => {
                children.iter().map(Self::constants).sum()
            }
            Repr::Node(..) => None,
        }
    }

    /// The condition and the two values, if this is a choice.
    pub(super) fn sides(&self) -> Option<(Operand, &Self, &Self)> {
        match (&self.0, self.children()) {
            (Repr::Node(Kind::Either(_), _), [Self(Repr::Scalar(condition)), a, b]) => {
                Some((*condition, a, b))
            }
            _ => None,
        }
    }

    pub(super) fn children(&self) -> &[Self] {
        match &self.0 {
            Repr::Node(_, children) => children,
            _ => &[],
        }
    }
}
