//! Enums with fields. One is a tag, and the fields of each variant that it can be.

use super::place::Place;
use super::value::Kind;
use super::{Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Operand, Scalar, UnaryOp};

/// A variant of an enum.
#[derive(Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// Whether it has any fields.
    pub has_fields: bool,
}

fn tag(variants: &[Variant], index: usize) -> Constant {
    let ty = if variants.len() == 2 { Scalar::Bool } else { Scalar::U32 };
    Constant::integer(ty, index as i128)
}

impl Value {
    /// The variants of `Option`.
    pub const OPTION: &[Variant] =
        &[Variant { name: "None", has_fields: false }, Variant { name: "Some", has_fields: true }];
    pub(super) const SOME: usize = 1;

    /// The variant at `index`, whose `fields` are a struct.
    pub fn variant(variants: &'static [Variant], index: usize, fields: Self) -> Self {
        let payloads = variants.iter().enumerate().map(|(other, variant)| match variant {
            _ if other == index => fields.clone(),
            Variant { has_fields: true, .. } => Self::ABSENT,
            Variant { has_fields: false, .. } => Self::unit(),
        });
        let tag = Self::scalar(tag(variants, index));
        Self::node(Kind::Enum(variants), [tag].into_iter().chain(payloads))
    }

    /// An `Option`.
    pub fn option(value: Option<Self>) -> Self {
        Self::variant(Self::OPTION, value.is_some().into(), Self::tuple(value))
    }
}

impl Place {
    /// The fields of one variant of the enum that is here.
    pub fn payload(&self, variant: usize) -> Self {
        self.child(1 + variant)
    }
}

impl Tracer {
    /// Whether the enum at `place` is the variant at `index`.
    pub(super) fn is_variant(&mut self, place: &Place, index: usize) -> Traced<Operand> {
        let Some(Kind::Enum(variants)) = self.kind(place) else {
            return if self.is_absent(place) {
                Ok(false.into())
            } else {
                self.unexpected("an enum")
            };
        };
        if self.is_absent(&place.payload(index)) {
            return Ok(false.into());
        }
        let found = self.load_operand(&place.child(0))?;
        Ok(match (variants.len(), index) {
            (2, 0) => self.unary(UnaryOp::Not, found, Scalar::Bool),
            (2, _) => found,
            _ => self.unchecked(BinaryOp::Eq, found, tag(variants, index).into()),
        })
    }

    /// The index of the variant with this name.
    pub(super) fn variant_index(&self, variants: &[Variant], name: &str) -> Traced<usize> {
        match variants.iter().position(|variant| variant.name == name) {
            Some(index) => Ok(index),
            None => {
                self.error("this variant is imported; write it after its enum, as `Enum::Variant`")
            }
        }
    }
}
