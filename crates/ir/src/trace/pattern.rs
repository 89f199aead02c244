//! Patterns. Testing one has no effects, and binding one is harmless even if it does not match.

use super::call::Frame;
use super::place::Place;
use super::syntax::{Arm, Pat};
use super::{Hook, Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Operand, Scalar, UnaryOp};

impl Tracer {
    /// Whether `place` matches. If that is possible, the pattern's variables are bound.
    pub(super) fn matches(
        &mut self,
        frame: &mut Frame,
        pat: &Pat,
        place: Place,
    ) -> Traced<Operand> {
        let matched = self.test(frame, pat, place.clone())?;
        if matched.known() != Some(0) {
            self.bind(frame, pat, place, false)?;
        }
        Ok(matched)
    }

    pub(super) fn arms(&mut self, frame: &mut Frame, arms: &[Arm], place: &Place) -> Traced<Value> {
        let Some((Arm(pat, guard, body), rest)) = arms.split_first() else {
            return Err(super::Stop::Diverged);
        };
        let mut taken = self.matches(frame, pat, place.clone())?;
        if let Some(guard) = guard {
            let passed = self.branch(taken, |tracer, matched| {
                if matched { tracer.eval(frame, guard) } else { Ok(Value::scalar(false)) }
            })?;
            taken = self.operand(&passed)?;
        } else if rest.is_empty() && taken.known().is_none() {
            // Rust has checked that the arms are exhaustive.
            taken = true.into();
        }
        self.branch(taken, |tracer, taken| {
            if taken { tracer.eval(frame, body) } else { tracer.arms(frame, rest, place) }
        })
    }

    /// The parts of `place` that the sub-patterns of `pat` apply to.
    fn parts<'p>(&mut self, pat: &'p Pat, place: Place) -> Traced<Vec<(&'p Pat, Place)>> {
        match pat {
            Pat::Fields(fields) => fields
                .iter()
                .map(|(name, pat)| Ok((pat, self.field_place(place.clone(), name)?)))
                .collect(),
            Pat::Array(elements) => {
                if self.len(&place) != Some(elements.len()) {
                    return self.error("this pattern needs an array of its own length");
                }
                let element =
                    |(i, pat): (usize, _)| Ok((pat, self.index_place(place.clone(), i.into())?));
                elements.iter().enumerate().map(element).collect()
            }
            Pat::Option(Some(payload)) => Ok(vec![(payload, place.child(1))]),
            Pat::Both(a, b) => Ok(vec![(a, place.clone()), (b, place)]),
            Pat::Deref(pat) => Ok(vec![(pat, place)]),
            _ => Ok(Vec::new()),
        }
    }

    fn test(&mut self, frame: &Frame, pat: &Pat, place: Place) -> Traced<Operand> {
        let place = self.peel(place)?;
        let mut matched = match pat {
            Pat::Option(payload) => {
                if self.is_absent(&place.child(1)) {
                    return Ok(payload.is_none().into());
                }
                let is_some = self.load_operand(&place.child(0))?;
                if payload.is_some() {
                    is_some
                } else {
                    self.unary(UnaryOp::Not, is_some, Scalar::Bool)
                }
            }
            Pat::Compare(comparisons) => {
                let value = self.load_operand(&place)?;
                let mut all_hold = true.into();
                for &(op, bound) in *comparisons {
                    let bound = self.bound(&frame.hooks[bound], self.type_of(value))?;
                    let holds = self.unchecked(op, value, bound);
                    all_hold = self.unchecked(BinaryOp::And, all_hold, holds);
                }
                all_hold
            }
            Pat::Or(cases) => cases.iter().try_fold(false.into(), |any, case| {
                let this = self.test(frame, case, place.clone())?;
                Ok(self.unchecked(BinaryOp::Or, any, this))
            })?,
            _ => true.into(),
        };
        for (pat, part) in self.parts(pat, place)? {
            let this = self.test(frame, pat, part)?;
            matched = self.unchecked(BinaryOp::And, matched, this);
        }
        Ok(matched)
    }

    /// A literal or a constant in a pattern that matches values of the type `ty`.
    fn bound(&mut self, hook: &Hook, ty: Scalar) -> Traced<Operand> {
        match *hook {
            Hook::Constant(ref value) => self.operand(value),
            Hook::Integer(value) => Ok(Constant::integer(ty, value).into()),
            Hook::Float(single, _) if ty == Scalar::F32 => Ok(Constant::from(single).into()),
            Hook::Float(_, double) => Ok(Constant::from(double).into()),
            _ => unreachable!("the hook of a pattern"),
        }
    }

    /// Binds the variables of `pat`, by reference once the match has passed through one.
    pub(super) fn bind(
        &mut self,
        frame: &mut Frame,
        pat: &Pat,
        place: Place,
        by_reference: bool,
    ) -> Traced<()> {
        match pat {
            Pat::Bind(slot, name) => {
                let value = if by_reference { self.borrow(place)? } else { self.load(&place)? };
                self.name(&value, name);
                frame.locals[*slot] = Place::Frozen(value);
            }
            Pat::BindMut(slot, name) => {
                let value = self.load(&place)?;
                frame.locals[*slot] = self.variable(name, &value)?;
            }
            Pat::Both(a, b) => {
                self.bind(frame, a, place.clone(), by_reference)?;
                self.bind(frame, b, place, by_reference)?;
            }
            _ => {
                let is_reference = self.kind(&place).is_some_and(|kind| kind.is_reference());
                let by_reference = (by_reference || is_reference) && !matches!(pat, Pat::Deref(_));
                let place = self.peel(place)?;
                for (pat, part) in self.parts(pat, place)? {
                    self.bind(frame, pat, part, by_reference)?;
                }
            }
        }
        Ok(())
    }
}
