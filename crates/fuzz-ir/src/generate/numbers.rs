//! Expressions of every type.

use vicugna_ir::{BinaryOp, Constant, Expr, MathFn, Operand, Scalar, UnaryOp};

use super::builder::integer;
use super::{Generator, Local, Usage};

pub const COMPARISONS: [BinaryOp; 6] = {
    use BinaryOp::*;
    [Eq, Ne, Lt, Le, Gt, Ge]
};

impl Generator {
    pub(super) fn integer_type(&mut self) -> Scalar {
        use Scalar::*;
        self.random.pick(&[U8, U16, U32, U32, U32, U64, U64, U64, I8, I16, I32, I32, I64])
    }

    pub(super) fn float_type(&mut self) -> Scalar {
        if self.has_doubles && self.random.one_in(2) { Scalar::F64 } else { Scalar::F32 }
    }

    pub(super) fn number_type(&mut self) -> Scalar {
        if self.random.one_in(3) { self.float_type() } else { self.integer_type() }
    }

    /// A value that exists, converted if need be, or else a constant or a parameter.
    pub(super) fn existing(&mut self, ty: Scalar) -> Operand {
        let mut values = self.scope.values.clone();
        if self.random.one_in(3) {
            values = self.scope.indices.iter().map(|index| index.operand).collect();
        } else if self.random.one_in(2) && values.iter().any(|value| self.type_of(*value) == ty) {
            values.retain(|value| self.type_of(*value) == ty);
        }
        match self.random.recent(&values).filter(|_| !self.random.one_in(6)) {
            Some(value) if ty == Scalar::Bool && self.type_of(value) != ty => {
                self.comparison_of(value)
            }
            Some(value) => self.cast(value, ty),
            None => self.given_number(ty),
        }
    }

    fn given_number(&mut self, ty: Scalar) -> Operand {
        let constant = self.random.constant(ty);
        self.given(constant)
    }

    /// A new value, whose expression has at most `depth` levels.
    pub(super) fn number(&mut self, ty: Scalar, depth: usize) -> Operand {
        let value = match self.random.below(10) {
            _ if depth == 0 => return self.existing(ty),
            0 => return self.existing(ty),
            1 => {
                let condition = self.number(Scalar::Bool, depth - 1);
                let [a, b] = self.numbers(ty, depth - 1);
                self.select(condition, a, b)
            }
            2 if let Some(value) = self.load_local(ty) => value,
            _ if ty == Scalar::Bool => self.logic(depth - 1),
            3 => {
                let from = self.number_type();
                let value = self.number(from, depth - 1);
                self.cast(value, ty)
            }
            4 => {
                let value = self.read();
                self.cast(value, ty)
            }
            _ if ty.is_float() => self.float_arithmetic(ty, depth - 1),
            _ => self.integer_arithmetic(ty, depth - 1),
        };
        self.scope.values.push(value);
        value
    }

    fn numbers(&mut self, ty: Scalar, depth: usize) -> [Operand; 2] {
        let first = self.number(ty, depth);
        let second = if self.random.one_in(3) { self.given_number(ty) } else { self.existing(ty) };
        if self.random.one_in(4) { [second, first] } else { [first, second] }
    }

    pub(super) fn condition(&mut self) -> Operand {
        let depth = self.random.below(2);
        if self.random.one_in(4) { self.number(Scalar::Bool, depth) } else { self.logic(depth) }
    }

    fn comparison_of(&mut self, value: Operand) -> Operand {
        let op = self.random.pick(&COMPARISONS);
        let other = self.existing(self.type_of(value));
        self.binary(op, value, other)
    }

    fn logic(&mut self, depth: usize) -> Operand {
        use BinaryOp::*;
        match self.random.below(12) {
            0..4 => {
                let index = self.index(depth);
                self.test_of(index)
            }
            4 => {
                let value = self.number(Scalar::U32, depth);
                let bits = self.random.pick(&[1, 2, 3, 8]);
                let bits = self.with_number(And, value, bits);
                self.with_number(Eq, bits, 0)
            }
            5 => {
                let op = self.random.pick(&[And, And, Or, Or, Xor, Eq, Ne, Lt, Ge]);
                let [a, b] = self.numbers(Scalar::Bool, depth);
                self.binary(op, a, b)
            }
            6 => {
                let value = self.number(Scalar::Bool, depth);
                self.define(Scalar::Bool, Expr::Unary(UnaryOp::Not, value))
            }
            7 => self.short_circuit(depth),
            9 if self.random.one_in(2) => self.late_condition(),
            8 => {
                let op = self.random.pick(&[AddOverflows, SubOverflows, MulOverflows]);
                let ty = self.integer_type();
                let [a, b] = self.numbers(ty, depth);
                self.binary(op, a, b)
            }
            _ => {
                let ty = self.number_type();
                let value = self.number(ty, depth);
                self.comparison_of(value)
            }
        }
    }

    /// `a && b` or `a || b`.
    fn short_circuit(&mut self, depth: usize) -> Operand {
        let first = self.logic(depth);
        let is_and = self.random.one_in(2);
        self.choice(first, Scalar::Bool, |this, holds| {
            if holds == is_and { this.logic(depth) } else { holds.into() }
        })
    }

    fn integer_arithmetic(&mut self, ty: Scalar, depth: usize) -> Operand {
        use BinaryOp::*;
        let [a, b] = self.numbers(ty, depth);
        match self.random.below(14) {
            0 => {
                let op = self.random.pick(&[UnaryOp::Neg, UnaryOp::Not, UnaryOp::ReverseBits]);
                self.define(ty, Expr::Unary(op, a))
            }
            1 => {
                let op = self.random.pick(&[UnaryOp::CountOnes, UnaryOp::LeadingZeros]);
                let count = self.define(Scalar::U32, Expr::Unary(op, a));
                self.cast(count, ty)
            }
            2 | 3 => {
                let op = self.random.pick(&[Shl, Shr]);
                let count_type = self.integer_type();
                let count = match self.random.below(3) {
                    0 => self.existing(count_type),
                    _ => integer(count_type, self.random.pick(&[0, 1, 2, 3, 7, 16, 31, 32, 63])),
                };
                self.binary(op, a, count)
            }
            4 | 5 => {
                let op = self.random.pick(&[Div, Rem]);
                let divisor = self.divisor(b);
                self.divide(op, a, divisor)
            }
            6 => {
                let float_type = self.float_type();
                let float = self.number(float_type, depth);
                let bits = self.bits(float);
                self.cast(bits, ty)
            }
            _ => {
                let op = self.random.pick(&[Add, Add, Sub, Sub, Mul, Mul, And, Or, Xor, Min, Max]);
                self.binary(op, a, b)
            }
        }
    }

    /// A number like `any` by which a division is unlikely to fail.
    fn divisor(&mut self, any: Operand) -> Operand {
        let ty = self.type_of(any);
        let constant = self.random.constant(ty);
        match self.random.below(4) {
            _ if any.known().is_none() && self.takes_risk() => any,
            0 => self.with_number(BinaryOp::Max, any, 1),
            1 if !ty.is_signed() => self.with_number(BinaryOp::Or, any, 1),
            _ if matches!(constant.as_integer(), -1 | 0) => self.given(Constant::integer(ty, 7)),
            _ => self.given(constant),
        }
    }

    fn float_arithmetic(&mut self, ty: Scalar, depth: usize) -> Operand {
        use BinaryOp::*;
        use MathFn::*;
        let [a, b] = self.numbers(ty, depth);
        match self.random.below(16) {
            0 => self.define(ty, Expr::Unary(UnaryOp::Neg, a)),
            1..4 => {
                let all = [Abs, Sqrt, Floor, Ceil, Round, RoundTiesEven, Trunc];
                let function = self.random.pick(&all);
                self.define(ty, Expr::Math(function, vec![a]))
            }
            4 => {
                let sign = self.without_nan(b);
                self.define(ty, Expr::Math(Copysign, vec![a, sign]))
            }
            5 => {
                let addend = self.existing(ty);
                self.define(ty, Expr::Math(MulAdd, vec![a, b, addend]))
            }
            6 => {
                let op = self.random.pick(&[Min, Max]);
                let extreme = self.binary(op, a, b);
                self.without_negative_zero(extreme)
            }
            7 => {
                let single = self.cast(a, Scalar::F32);
                let half = self.define(Scalar::U16, Expr::Unary(UnaryOp::ToF16, single));
                let single = self.define(Scalar::F32, Expr::Unary(UnaryOp::FromF16, half));
                self.cast(single, ty)
            }
            8 => {
                let bits = self.existing(ty.unsigned());
                let float = self.define(ty, Expr::Unary(UnaryOp::Bitcast, bits));
                self.without_nan(float)
            }
            _ => {
                let op = self.random.pick(&[Add, Add, Add, Sub, Sub, Mul, Mul, Mul, Div, Div, Rem]);
                self.binary(op, a, b)
            }
        }
    }

    fn without_nan(&mut self, float: Operand) -> Operand {
        let is_nan = self.binary(BinaryOp::Ne, float, float);
        self.select(is_nan, integer(self.type_of(float), 77), float)
    }

    pub(super) fn without_negative_zero(&mut self, float: Operand) -> Operand {
        self.with_number(BinaryOp::Add, float, 0)
    }

    /// An integer that tells values apart, except for NaNs.
    pub(super) fn bits(&mut self, value: Operand) -> Operand {
        let ty = self.type_of(value);
        if !ty.is_float() {
            return value;
        }
        let float = self.without_nan(value);
        self.define(ty.unsigned(), Expr::Unary(UnaryOp::Bitcast, float))
    }

    /// An element of a variable, as a `ty`.
    fn load_local(&mut self, ty: Scalar) -> Option<Operand> {
        let local = self.local(|local| {
            !matches!(local.usage, Usage::Total(_)) && (ty != Scalar::Bool || local.ty == ty)
        })?;
        let index = self.checked_index(local.len);
        let value = self.define(local.ty, Expr::Load(local.variable, index));
        Some(self.cast(value, ty))
    }

    pub(super) fn local(&mut self, suits: impl Fn(&Local) -> bool) -> Option<Local> {
        let locals: Vec<_> = self.scope.locals.iter().copied().filter(suits).collect();
        self.random.recent(&locals)
    }

    /// An entry of a new table.
    pub(super) fn table_entry(&mut self) -> Operand {
        let ty = if self.random.one_in(8) { Scalar::Bool } else { self.number_type() };
        let len = self.random.pick(&[2, 3, 8, 16, 17, 40]);
        let table = self.module.tables.len();
        self.module.tables.push((0..len).map(|_| self.random.constant(ty)).collect());
        let index = self.checked_index(len);
        self.define(ty, Expr::Table(table, index))
    }
}
