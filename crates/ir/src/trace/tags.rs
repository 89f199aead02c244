//! `bool`s and enums without fields, between their form in memory and their form in the tracer.

use std::sync::Arc;

use super::value::Repr;
use super::{Layout, Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Message, Operand, ParamKind, Scalar};

/// An integer in memory of which only some values are valid: a `bool`, or an enum without fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// The name of the Rust type.
    pub name: &'static str,
    /// The integer in memory. An enum with one variant may take no memory.
    pub stored: Option<Scalar>,
    /// The valid values, as the tracer holds them. There is at least one.
    pub values: Vec<Constant>,
}

/// The bits that were found in place of a `bool` or an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("memory holds {bits:#x}, which is not a valid `{name}`; write a value there first")]
pub struct InvalidValue {
    /// The name of the Rust type.
    pub name: &'static str,
    /// What memory holds.
    pub bits: u64,
}

impl Tag {
    fn traced(&self) -> Scalar {
        self.values[0].ty()
    }

    /// The first and last value of each run of consecutive valid values.
    fn runs(&self) -> Vec<(i128, i128)> {
        let mut values: Vec<_> = self.values.iter().map(|value| value.as_integer()).collect();
        values.sort_unstable();
        values.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
    }
}

impl Tracer {
    /// The value that the integer `stored` stands for. The kernel fails if there is none.
    pub(super) fn checked_tag(&mut self, tag: &Tag, stored: Operand) -> Traced<Value> {
        let name = tag.name;
        let text = move |shown: &[crate::Shown<'_>]| {
            InvalidValue { name, bits: shown[0].bits() }.to_string()
        };
        let is_invalid = self.is_invalid(tag, stored);
        let bits = self.cast(stored, self.type_of(stored).unsigned());
        self.fail_if(
            is_invalid,
            &Message::Formatted(Arc::new(text), vec![crate::Template::Sent(0)]),
            &[bits],
        )?;
        Ok(self.decoded(tag, stored))
    }

    /// Declares the parameter that holds a tag. The host passes only valid values.
    pub fn tag_param(&mut self, name: &str, tag: &Tag) -> Value {
        match tag.stored {
            None => Value::scalar(tag.values[0]),
            Some(_) if tag.traced() == Scalar::Bool => {
                self.param(name, ParamKind::Scalar(Scalar::Bool))
            }
            Some(ty) => {
                let Repr::Scalar(stored) = self.param(name, ParamKind::Scalar(ty)).0 else {
                    unreachable!("a scalar parameter is a scalar")
                };
                self.decoded(tag, stored)
            }
        }
    }

    /// The `value` of another lane. A lane that has ended may give any bits, so a tag that is not
    /// valid is replaced by one that is.
    pub fn shuffle_tags(&mut self, layout: &Layout, value: &Value, lane: &Value) -> Traced<Value> {
        match layout {
            Layout::Scalar(_) => self.shuffle(value, lane),
            Layout::Tag(tag) => {
                let Some(ty) = tag.stored else { return Ok(value.clone()) };
                let own = self.operand(value)?;
                let own = self.cast(own, ty);
                let other = self.shuffle(&Value::scalar(own), lane)?;
                let other = self.operand(&other)?;
                let is_invalid = self.is_invalid(tag, other);
                let other = self.decoded(tag, other);
                self.select(is_invalid, &Value::scalar(tag.values[0]), &other)
            }
            Layout::Struct(fields) => {
                let fields = fields.iter().map(|(name, _, part)| {
                    let field = self.field(value, name)?;
                    Ok((*name, self.shuffle_tags(part, &field, lane)?))
                });
                fields.collect::<Traced<Vec<_>>>().map(Value::structure)
            }
            Layout::Array { element, .. } => {
                let array = self.expanded(value)?;
                let items = array.children().iter();
                let items = items.map(|item| self.shuffle_tags(element, item, lane));
                items.collect::<Traced<Vec<_>>>().map(Value::array)
            }
        }
    }

    fn decoded(&mut self, tag: &Tag, stored: Operand) -> Value {
        Value::scalar(match tag.traced() {
            Scalar::Bool => {
                let zero = Constant::integer(self.type_of(stored), 0);
                self.unchecked(BinaryOp::Ne, stored, zero.into())
            }
            ty => self.cast(stored, ty),
        })
    }

    fn is_invalid(&mut self, tag: &Tag, stored: Operand) -> Operand {
        let ty = self.type_of(stored).unsigned();
        let constant = |value| Operand::from(Constant::integer(ty, value));
        let bits = self.cast(stored, ty);
        tag.runs().into_iter().fold(true.into(), |outside_all, (first, last)| {
            let distance = self.unchecked(BinaryOp::Sub, bits, constant(first));
            let outside = self.unchecked(BinaryOp::Gt, distance, constant(last - first));
            self.unchecked(BinaryOp::And, outside_all, outside)
        })
    }
}
