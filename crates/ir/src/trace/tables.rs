//! Immutable arrays under an index that is not known while tracing.

use super::place::Place;
use super::value::{Kind, Repr};
use super::{Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Expr, Operand};

/// The kind that all of `values` have, and their number of children.
fn common_kind(values: &[Value]) -> Option<(&Kind, usize)> {
    let shape = |value: &'_ Value| match &value.0 {
        Repr::Node(Kind::Stored(_) | Kind::Either(_), _) | Repr::Absent | Repr::Scalar(_) => None,
        Repr::Node(kind, children) => Some((kind.clone(), children.len())),
    };
    let (Repr::Node(kind, children), Some(first)) = (&values[0].0, shape(&values[0])) else {
        return None;
    };
    values
        .iter()
        .all(|value| shape(value).as_ref() == Some(&first))
        .then_some((kind, children.len()))
}

impl Tracer {
    /// The place `all[index]`. Structs and arrays wait, so that only the part that is used is chosen.
    pub(super) fn one_of(&mut self, all: Vec<Value>, index: Operand) -> Traced<Place> {
        fn is_plain(value: &Value) -> bool {
            match &value.0 {
                Repr::Node(Kind::Struct(_) | Kind::Array, children) => {
                    children.iter().all(is_plain)
                }
                other => matches!(other, Repr::Scalar(_)),
            }
        }
        if common_kind(&all).is_some() && all.iter().all(is_plain) {
            return Ok(Place::OneOf(all, index));
        }
        self.gather(&all, index).map(Place::Frozen)
    }

    /// The value `all[index]`.
    pub(super) fn gather(&mut self, all: &[Value], index: Operand) -> Traced<Value> {
        let Some(present) = all.iter().find(|one| **one != Value::ABSENT) else {
            return Ok(Value::ABSENT);
        };
        if all.contains(&Value::ABSENT) {
            let filled = all.iter().map(|one| if *one == Value::ABSENT { present } else { one });
            return self.gather(&filled.cloned().collect::<Vec<_>>(), index);
        }
        if let Some((kind, len)) = common_kind(all) {
            let column = |child: usize| {
                all.iter().map(|one| one.children()[child].clone()).collect::<Vec<_>>()
            };
            let children = (0..len).map(|child| self.gather(&column(child), index));
            return Ok(Value::node(kind.clone(), children.collect::<Traced<Vec<_>>>()?));
        }
        let constant = |one: &Value| match one.0 {
            Repr::Scalar(Operand::Constant(constant)) => Some(constant),
            _ => None,
        };
        if let Some(table) = all.iter().map(constant).collect::<Option<Vec<Constant>>>() {
            let (ty, tables) = (table[0].ty(), &mut self.module.tables);
            let id = tables.iter().position(|known| *known == table).unwrap_or_else(|| {
                tables.push(table);
                tables.len() - 1
            });
            return Ok(Value::scalar(self.define(ty, Expr::Table(id, index))));
        }
        // Selects keep the array in registers, where an indexed variable would go to memory.
        let mut chosen = all[0].clone();
        for (i, one) in all.iter().enumerate().skip(1) {
            let is_this = self.unchecked(BinaryOp::Eq, index, i.into());
            chosen = self.select(is_this, one, &chosen)?;
        }
        Ok(chosen)
    }
}
