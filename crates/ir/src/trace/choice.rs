//! Choices that are made at run time.
//!
//! Numbers are chosen by a select. But what a reference, a view or a closure refers to must be known
//! while tracing, so a choice between two is kept as a pair, and each use of it becomes a branch.

use super::place::Place;
use super::value::{Kind, Repr};
use super::{Traced, Tracer, Value};
use crate::{Expr, Operand};

impl Tracer {
    /// `if condition { a } else { b }`, scalar by scalar and without a branch.
    pub fn select(&mut self, condition: Operand, a: &Value, b: &Value) -> Traced<Value> {
        if let Some(known) = condition.known() {
            return Ok(if known == 0 { b.clone() } else { a.clone() });
        }
        let a = self.expanded(a)?;
        let b = self.expanded(b)?;
        match (&a.0, &b.0) {
            (Repr::Absent, _) => Ok(b),
            (_, Repr::Absent) => Ok(a),
            (Repr::Scalar(x), Repr::Scalar(y)) if x == y => Ok(a),
            (Repr::Scalar(x), Repr::Scalar(y)) => {
                Ok(Value::scalar(self.define(self.type_of(*x), Expr::Select(condition, *x, *y))))
            }
            (Repr::Node(kind, xs), Repr::Node(other, ys))
                if kind == other && xs.len() == ys.len() && !matches!(kind, Kind::Either(_)) =>
            {
                let pairs = xs.iter().zip(ys.iter());
                let children = pairs.map(|(x, y)| self.select(condition, x, y));
                Ok(Value::node(kind.clone(), children.collect::<Traced<Vec<_>>>()?))
            }
            (Repr::Node(kind, _), Repr::Node(other, _)) if !kind.is_data() && !other.is_data() => {
                Ok(Value::node(Kind::Either(kind.is_reference()), [Value::scalar(condition), a, b]))
            }
            _ => self.unexpected("two values of one type"),
        }
    }

    /// Runs `action` on `value`, or in a branch on each of its sides if it is a choice.
    pub(super) fn with_chosen(
        &mut self,
        value: &Value,
        action: &mut dyn FnMut(&mut Self, &Value) -> Traced<Value>,
    ) -> Traced<Value> {
        match value.sides() {
            Some((condition, a, b)) => self.branch(condition, |tracer, is_first| {
                tracer.with_chosen(if is_first { a } else { b }, action)
            }),
            None => action(self, value),
        }
    }

    /// The same for a place. Only the side that is chosen can be touched, as the other's indices
    /// mean nothing.
    pub(super) fn with_chosen_place(
        &mut self,
        place: &Place,
        action: &mut dyn FnMut(&mut Self, &Place) -> Traced<Value>,
    ) -> Traced<Value> {
        match place {
            Place::Either(condition, sides) => self.branch(*condition, |tracer, is_first| {
                tracer.with_chosen_place(&sides[usize::from(!is_first)], action)
            }),
            place => action(self, place),
        }
    }
}
