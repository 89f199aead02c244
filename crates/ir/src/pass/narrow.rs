//! Uses the ranges of integers: to settle tests, and to compare, divide and count in 32 bits.
//!
//! Sums stay wide. A device's compiler turns those of addresses into steps of a pointer, which it
//! could not do if they might wrap.

use std::collections::HashMap;

use super::Assumptions;
use super::builder::Builder;
use super::ranges::{Facts, Interval, Ranges};
use crate::{BinaryOp, Expr, Module, Operand, ParamId, Scalar, Stmt, ValueId};

/// What [`narrow`] may change.
pub struct Narrowing<'a> {
    /// Whether variables may get a narrower type.
    pub changes_variables: bool,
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
    if narrowing.changes_variables {
        for (variable, interval) in module.variables.iter_mut().zip(&ranges.variables) {
            if variable.ty == Scalar::U64 {
                variable.ty = narrow_type(&[*interval]).unwrap_or(Scalar::U64);
            }
        }
    }
    let mut pass = Pass { ranges, narrowing, params: HashMap::new() };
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

struct Pass<'a> {
    ranges: Ranges,
    narrowing: &'a Narrowing<'a>,
    /// The values that are parameters.
    params: HashMap<Operand, ParamId>,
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
            Stmt::Let(id, ref expr) if !(self.narrowing.keeps)(id) => {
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
            (Div | Rem, Scalar::U32) => {
                let [a, b] = halves();
                let Some(quotient) = self.quotient(builder, a, operands[1]) else {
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

    /// The quotient of a `u32` by a parameter that has a reciprocal.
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
        let high_half = builder.with_number(BinaryOp::Shr, product, 32);
        let sum = builder.binary(BinaryOp::Add, high_half, dividend);
        let quotient = builder.binary(BinaryOp::Shr, sum, shift);
        Some(builder.cast(quotient, Scalar::U32))
    }
}
