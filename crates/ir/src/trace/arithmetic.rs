//! Operations on scalars: folded where the operands are known, and checked where Rust checks.

use super::value::Repr;
use super::{Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Expr, MathFn, Operand, Scalar, UnaryOp, fold};

impl Tracer {
    /// The scalar that `value` is, or refers to.
    pub fn operand(&mut self, value: &Value) -> Traced<Operand> {
        match self.referent(value)?.0 {
            Repr::Scalar(operand) => Ok(operand),
            _ => self.unexpected("a number"),
        }
    }

    /// The type of an operand.
    pub fn type_of(&self, operand: Operand) -> Scalar {
        self.module.type_of(operand)
    }

    /// `op a`, which has the type `ty`.
    pub fn unary(&mut self, op: UnaryOp, a: Operand, ty: Scalar) -> Operand {
        match a {
            Operand::Constant(a) => fold::unary(op, a, ty).into(),
            Operand::Value(_) => self.define(ty, Expr::Unary(op, a)),
        }
    }

    /// `-a`, with Rust's checks.
    pub fn negate(&mut self, a: Operand) -> Traced<Operand> {
        let ty = self.type_of(a);
        if self.checks_overflow && ty.is_integer() {
            let wraps = self.unchecked(BinaryOp::SubOverflows, Constant::integer(ty, 0).into(), a);
            self.panic_if(wraps, "attempt to negate with overflow")?;
        }
        Ok(self.unary(UnaryOp::Neg, a, ty))
    }

    /// `a op b`, with Rust's checks.
    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Traced<Operand> {
        if self.type_of(a).is_integer() {
            match op {
                BinaryOp::Div | BinaryOp::Rem => self.check_division(op, a, b)?,
                _ if self.checks_overflow => self.check_overflow(op, a, b)?,
                _ => {}
            }
        }
        Ok(self.unchecked(op, a, b))
    }

    /// `a op b`, which wraps, and is no integer division that could fail.
    pub fn unchecked(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let ty = self.type_of(a);
        fold::shortcut(op, ty, a, b).unwrap_or_else(|| {
            self.define(if op.is_comparison() { Scalar::Bool } else { ty }, Expr::Binary(op, a, b))
        })
    }

    /// `a as ty`.
    pub fn cast(&mut self, a: Operand, ty: Scalar) -> Operand {
        match a {
            _ if self.type_of(a) == ty => a,
            Operand::Constant(a) => fold::cast(a, ty).into(),
            Operand::Value(_) => self.define(ty, Expr::Cast(a)),
        }
    }

    /// The bits of a number, as an integer of its size.
    pub(super) fn bits(&mut self, a: Operand) -> Operand {
        let ty = self.type_of(a);
        if ty.is_float() { self.unary(UnaryOp::Bitcast, a, ty.unsigned()) } else { a }
    }

    /// Whether two values of one type have the same bits, scalar by scalar.
    pub fn same_bits(&mut self, a: &Value, b: &Value) -> Traced<Value> {
        let a = self.expanded(a)?;
        let b = self.expanded(b)?;
        if let (Repr::Scalar(a), Repr::Scalar(b)) = (&a.0, &b.0) {
            let [a, b] = [*a, *b].map(|number| self.bits(number));
            return Ok(Value::scalar(self.unchecked(BinaryOp::Eq, a, b)));
        }
        let mut all = Constant::integer(Scalar::Bool, 1).into();
        for (a, b) in a.children().iter().zip(b.children()) {
            let same = self.same_bits(a, b)?;
            let same = self.operand(&same)?;
            all = self.unchecked(BinaryOp::And, all, same);
        }
        Ok(Value::scalar(all))
    }

    /// A floating-point function of `arguments`.
    pub fn math(&mut self, function: MathFn, arguments: &[Value]) -> Traced<Value> {
        let operands: Vec<_> = arguments.iter().map(|a| self.operand(a)).collect::<Traced<_>>()?;
        let ty = self.type_of(operands[0]);
        Ok(Value::scalar(self.define(ty, Expr::Math(function, operands))))
    }

    fn check_overflow(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Traced<()> {
        let (test, message) = match op {
            BinaryOp::Add => (BinaryOp::AddOverflows, "attempt to add with overflow"),
            BinaryOp::Sub => (BinaryOp::SubOverflows, "attempt to subtract with overflow"),
            BinaryOp::Mul => (BinaryOp::MulOverflows, "attempt to multiply with overflow"),
            BinaryOp::Shl => (BinaryOp::Ge, "attempt to shift left with overflow"),
            BinaryOp::Shr => (BinaryOp::Ge, "attempt to shift right with overflow"),
            _ => return Ok(()),
        };
        let (a, b) = match test {
            BinaryOp::Ge => (self.cast(b, Scalar::U64), (self.type_of(a).bits() as usize).into()),
            _ => (a, b),
        };
        let wraps = self.unchecked(test, a, b);
        self.panic_if(wraps, message)
    }

    fn check_division(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Traced<()> {
        let [by_zero, overflow] = match op {
            BinaryOp::Div => ["attempt to divide by zero", "attempt to divide with overflow"],
            _ => [
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ],
        };
        let ty = self.type_of(a);
        let constant = |value| Operand::from(Constant::integer(ty, value));
        let is_zero = self.unchecked(BinaryOp::Eq, b, constant(0));
        self.panic_if(is_zero, by_zero)?;
        if ty.is_signed() {
            let is_min = self.unchecked(BinaryOp::Eq, a, constant(ty.range().0));
            let is_minus_one = self.unchecked(BinaryOp::Eq, b, constant(-1));
            let both = self.unchecked(BinaryOp::And, is_min, is_minus_one);
            self.panic_if(both, overflow)?;
        }
        Ok(())
    }
}
