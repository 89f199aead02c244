//! Uses the ranges of integers: to settle tests, and to compare, divide and count in 32 bits.
//!
//! Other sums stay wide. A device's compiler turns those of addresses into steps of a pointer, which it
//! could not do if they might wrap.

use std::collections::{HashMap, HashSet};

use super::Assumptions;
use super::builder::Builder;
use super::ranges::{Facts, Interval, Ranges};
use crate::{BinaryOp, Expr, Module, Operand, ParamId, Scalar, Stmt, ValueId, walk};

/// What [`narrow`] may change.
pub struct Narrowing<'a> {
    /// Whether variables, and sums that are compared with a bound, may be computed in 32 bits.
    pub changes_indices: bool,
    /// The values whose definitions stay as they are.
    pub keeps: &'a dyn Fn(ValueId) -> bool,
}

/// Replaces each test whose outcome is known by that outcome.
pub fn settle(module: &mut Module, assumptions: &Assumptions) {
    let ranges = Ranges::find(module, assumptions);
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| match outcome(builder.module, &ranges, &stmt) {
            Some((id, holds)) => builder.alias(id, holds.into()),
            None => builder.out.push(stmt),
        })
    });
}

/// The value that `stmt` defines and its outcome, if it is a test that always has the same.
fn outcome(module: &Module, ranges: &Ranges, stmt: &Stmt) -> Option<(ValueId, bool)> {
    let Stmt::Let(id, Expr::Binary(..)) = *stmt else { return None };
    let interval = ranges.values[&id].result;
    (module.values[id.0].ty == Scalar::Bool && interval.width() == 0)
        .then_some((id, interval.least == 1))
}

/// Settles tests, and does in 32 bits what fits them. A quotient by a parameter becomes a product.
pub fn narrow(module: &mut Module, assumptions: &Assumptions, narrowing: &Narrowing<'_>) {
    let ranges = Ranges::find(module, assumptions);
    if narrowing.changes_indices {
        for (variable, interval) in module.variables.iter_mut().zip(&ranges.variables) {
            if variable.ty == Scalar::U64 {
                variable.ty = narrow_type(&[*interval]).unwrap_or(Scalar::U64);
            }
        }
    }
    let mut cold = HashSet::new();
    let mut compared = HashSet::new();
    walk(&module.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Binary(BinaryOp::Lt | BinaryOp::Ge, index, _)) = stmt {
            compared.insert(*index);
        }
        let failure = stmt.as_check().map_or(&[][..], |check| check.failure);
        cold.extend(
            failure
                .iter()
                .filter_map(|stmt| if let Stmt::Let(id, _) = stmt { Some(*id) } else { None }),
        );
    });
    let mut pass = Pass { ranges, narrowing, params: HashMap::new(), compared, cold };
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| pass.stmt(builder, stmt))
    });
}

/// A type of 32 bits that holds all of these.
fn narrow_type(intervals: &[Interval]) -> Option<Scalar> {
    [Scalar::U32, Scalar::I32]
        .into_iter()
        .find(|ty| intervals.iter().all(|interval| interval.fits(*ty)))
}

/// Whether a dividend is below twice its divisor.
fn wraps_at_most_once(facts: Facts) -> bool {
    let [dividend, divisor] = facts.operands;
    let both_fit = dividend.fits(Scalar::U32) && divisor.fits(Scalar::U32);
    both_fit && dividend.most < 2 * divisor.least
}

struct Pass<'a> {
    ranges: Ranges,
    narrowing: &'a Narrowing<'a>,
    /// The values that are parameters.
    params: HashMap<Operand, ParamId>,
    /// The values that are compared with a bound.
    compared: HashSet<Operand>,
    /// The values that only a failure needs. If they stay wide, they share nothing with the usual path,
    /// which then need not keep anything for them.
    cold: HashSet<ValueId>,
}

impl Pass<'_> {
    fn stmt(&mut self, builder: &mut Builder<'_>, stmt: Stmt) {
        if let Some((id, holds)) = outcome(builder.module, &self.ranges, &stmt) {
            return builder.alias(id, holds.into());
        }
        match stmt {
            Stmt::Store(variable, index, value) => {
                let value = builder.cast(value, builder.module.variables[variable.0].ty);
                builder.out.push(Stmt::Store(variable, index, value));
            }
            Stmt::Let(id, ref expr) if !(self.narrowing.keeps)(id) && !self.cold.contains(&id) => {
                match self.narrowed(builder, id, expr) {
                    Some(narrow) => {
                        let value = builder.cast(narrow, builder.module.values[id.0].ty);
                        builder.alias(id, value);
                    }
                    None => builder.out.push(stmt),
                }
            }
            other => builder.out.push(other),
        }
    }

    /// A cheaper way to the value, which may give it in a narrower type.
    fn narrowed(&mut self, builder: &mut Builder<'_>, id: ValueId, expr: &Expr) -> Option<Operand> {
        let ty = builder.module.values[id.0].ty;
        let facts = self.ranges.values[&id];
        match *expr {
            Expr::Param(param) => {
                self.params.insert(Operand::Value(id), param);
                None
            }
            Expr::Load(variable, index) if builder.module.variables[variable.0].ty != ty => {
                Some(builder.load_element(variable, index))
            }
            Expr::Cast(a) if ty.is_float() && builder.type_of(a) == Scalar::U64 => {
                let fits = facts.operands[0].is_within(Interval::new(0, i32::MAX.into()));
                fits.then(|| builder.cast(a, Scalar::I32))
            }
            // The check needs the low half anyway, and a GPU scales that and adds it to a pointer in one instruction.
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b)
                if ty == Scalar::U64
                    && self.narrowing.changes_indices
                    && self.compared.contains(&Operand::Value(id)) =>
            {
                let narrow_type = narrow_type(&[facts.result])?;
                let [a, b] = [a, b].map(|operand| builder.cast(operand, Scalar::U32));
                let low_half = builder.binary(op, a, b);
                Some(builder.cast(low_half, narrow_type))
            }
            Expr::Binary(op, a, b) if matches!(builder.type_of(a), Scalar::U32 | Scalar::U64) => {
                self.binary(builder, op, [a, b], facts)
            }
            _ => None,
        }
    }

    fn binary(
        &self,
        builder: &mut Builder<'_>,
        op: BinaryOp,
        operands: [Operand; 2],
        facts: Facts,
    ) -> Option<Operand> {
        use BinaryOp::*;
        let is_wide = builder.type_of(operands[0]) == Scalar::U64;
        let narrow_type = if is_wide { narrow_type(&facts.operands)? } else { Scalar::U32 };
        let mut halves = || operands.map(|operand| builder.cast(operand, Scalar::U32));
        match (op, narrow_type) {
            // Extending the sign keeps the order of unsigned numbers, so `I32` serves too.
            (Eq | Ne | Lt | Le | Gt | Ge, _) | (Min | Max, Scalar::U32) if is_wide => {
                let [a, b] = halves();
                Some(builder.binary(op, a, b))
            }
            (Mul, Scalar::U32)
                if is_wide && operands.iter().all(|operand| operand.known().is_none()) =>
            {
                let [a, b] = halves().map(|half| builder.cast(half, Scalar::U64));
                Some(builder.binary(Mul, a, b))
            }
            // An index that wraps round at most once. If it does not, the difference is the larger.
            (Rem, Scalar::U32) if wraps_at_most_once(facts) => {
                let [a, b] = halves();
                let difference = builder.binary(Sub, a, b);
                Some(builder.binary(Min, a, difference))
            }
            (Div | Rem, Scalar::U32) => {
                let [a, b] = halves();
                let has_31_bits = facts.operands[0].is_within(Interval::new(0, i32::MAX.into()));
                let Some(quotient) =
                    has_31_bits.then(|| self.quotient(builder, a, operands[1])).flatten()
                else {
                    return is_wide.then(|| builder.binary(op, a, b));
                };
                if op == Div {
                    return Some(quotient);
                }
                let multiple = builder.binary(Mul, quotient, b);
                Some(builder.binary(Sub, a, multiple))
            }
            _ => None,
        }
    }

    /// The quotient of a `u32` below 2³¹ by a parameter that has a reciprocal.
    fn quotient(
        &self,
        builder: &mut Builder<'_>,
        dividend: Operand,
        divisor: Operand,
    ) -> Option<Operand> {
        let divisor = self.params.get(&divisor)?;
        let &(_, reciprocal) = builder.module.reciprocals.iter().find(|pair| pair.0 == *divisor)?;
        let word = builder.define(Scalar::U64, Expr::Param(reciprocal));
        let factor = builder.with_number(BinaryOp::And, word, u32::MAX.into());
        let shift = builder.with_number(BinaryOp::Shr, word, 32);
        let dividend = builder.cast(dividend, Scalar::U64);
        let product = builder.binary(BinaryOp::Mul, dividend, factor);
        let quotient = builder.binary(BinaryOp::Shr, product, shift);
        Some(builder.cast(quotient, Scalar::U32))
    }
}
