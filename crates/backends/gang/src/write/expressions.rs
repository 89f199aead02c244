//! The definitions of values.

use std::mem::offset_of;

use vicugna_ir::{BinaryOp, Constant, Expr, Operand, ParamId, Position, Scalar, UnaryOp, ValueId};

use super::Writer;
use super::text::Register;
use super::values::Value;
use crate::call::Call;
use crate::plan::Shape;

impl Writer<'_> {
    pub(super) fn define(&mut self, id: ValueId, expr: &Expr) {
        let ty = self.module.values[id.0].ty;
        let shape = self.shapes.of(Operand::Value(id));
        let register = match (self.plan.loops.roles.get(&id), expr) {
            (Some(role), _) => self.in_role(*role, expr),
            (_, Expr::Param(param)) => self.param(*param, ty),
            (_, Expr::Position(position)) => self.position(*position, shape),
            (_, Expr::Element(_)) => unreachable!("its loop defines it"),
            (_, Expr::Table(table, index)) => self.table_entry(*table, *index, ty),
            (_, Expr::Load(variable, index)) => self.load(*variable, *index),
            (_, Expr::Read(address)) => self.read(address, ty),
            (_, Expr::Atomic(op, address, operands)) => self.atomic(id, *op, address, operands),
            (_, Expr::Collective(op, operands, _)) => self.collective(*op, operands, ty),
            _ if matches!(shape, Shape::Linear(_)) => {
                let operands: Vec<_> =
                    expr.operands().into_iter().map(|operand| self.scalar(operand)).collect();
                self.compute(expr, &operands, ty)
            }
            _ => {
                let value = self.in_lanes(expr, ty, shape);
                return self.hold(id, value);
            }
        };
        self.hold(id, Value::new(register, shape));
    }

    fn compute(&mut self, expr: &Expr, operands: &[Register], ty: Scalar) -> Register {
        match *expr {
            Expr::Unary(op, _) => self.text.unary(op, &operands[0], ty),
            Expr::Binary(op, ..) => self.text.binary(op, &operands[0], &operands[1]),
            Expr::Math(function, _) => self.math(function, operands),
            Expr::Cast(_) => self.text.cast(&operands[0], ty),
            Expr::Select(..) => self.text.select(&operands[0], &operands[1], &operands[2]),
            _ => unreachable!("the others are no arithmetic"),
        }
    }

    /// Arithmetic whose result is a vector. LLVM drops whichever of its forms nothing uses.
    fn in_lanes(&mut self, expr: &Expr, ty: Scalar, shape: Shape) -> Value {
        let inputs: Vec<_> =
            expr.operands().into_iter().map(|operand| self.value(operand)).collect();
        let vectors: Vec<_> = inputs.iter().map(|input| self.spread(input)).collect();
        let is_wide = |scalar: Scalar| scalar.is_integer() && scalar.bytes() == 8;
        let register = match *expr {
            Expr::Cast(a) if is_wide(self.module.type_of(a)) && ty.is_integer() && !is_wide(ty) => {
                let low_halves = self.low_halves(&inputs[0]);
                self.text.cast(&low_halves, ty)
            }
            Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), ..)
                if ty.is_integer() && !expr.is_harmless(ty) =>
            {
                // An inactive lane may hold a zero.
                let mask = self.mask();
                let ones = self.text.number(vectors[1].ty, 1);
                let divisor = self.text.select(&mask, &vectors[1], &ones);
                match is_wide(ty) {
                    true => self.text.binary(op, &vectors[0], &divisor),
                    false => self.text.divide_as_floats(op, &vectors[0], &divisor),
                }
            }
            _ => self.compute(expr, &vectors, ty),
        };
        let mut value = Value::new(register, shape);
        match *expr {
            _ if ty == Scalar::Bool => {
                value.is_surely = [false, true].map(|outcome| self.surely(expr, &inputs, outcome))
            }
            _ if !is_wide(ty) => {}
            Expr::Cast(a) if self.module.type_of(a).is_integer() => {
                value.low_halves = Some(match is_wide(self.module.type_of(a)) {
                    true => self.low_halves(&inputs[0]),
                    false => self.text.cast(&vectors[0], Scalar::U32),
                });
            }
            Expr::Binary(
                op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::And),
                ..,
            ) => {
                let [a, b] = [0, 1].map(|index| self.low_halves(&inputs[index]));
                value.low_halves = Some(self.text.binary(op, &a, &b));
            }
            Expr::Select(..) => {
                let [a, b] = [1, 2].map(|index| self.low_halves(&inputs[index]));
                value.low_halves = Some(self.text.select(&vectors[0], &a, &b));
            }
            _ => {}
        }
        value
    }

    /// A scalar that holds only if every lane of a `bool` is `outcome`.
    pub(super) fn is_surely(&mut self, value: &Value, outcome: bool) -> Option<Register> {
        match value.shape {
            Shape::UNIFORM if outcome => Some(value.register.clone()),
            Shape::UNIFORM => Some(self.text.not(&value.register)),
            _ => value.is_surely[usize::from(outcome)].clone(),
        }
    }

    /// The same for the result of `expr`, whose operands are `inputs`.
    fn surely(&mut self, expr: &Expr, inputs: &[Value], outcome: bool) -> Option<Register> {
        use BinaryOp::*;
        match *expr {
            Expr::Unary(UnaryOp::Not, _) => self.is_surely(&inputs[0], !outcome),
            Expr::Binary(op @ (And | Or), ..) => {
                let needs_both = (op == And) == outcome;
                match [0, 1].map(|index| self.is_surely(&inputs[index], outcome)) {
                    [Some(a), Some(b)] => {
                        Some(self.text.op(if needs_both { "and" } else { "or" }, &a, &b))
                    }
                    [a, b] => a.or(b).filter(|_| !needs_both),
                }
            }
            // Two linear values that do not wrap are in order everywhere if they are so at both ends.
            Expr::Binary(op @ (Lt | Le | Gt | Ge), ..)
                if inputs.iter().all(|input| input.stride().is_some()) =>
            {
                let last_lane = Register::integer(Scalar::U64, self.plan.width - 1);
                let lasts = [0, 1].map(|index| self.lane(&inputs[index], &last_lane));
                let mut all = Register::constant(true.into());
                for [a, b] in [[&inputs[0].register, &inputs[1].register], [&lasts[0], &lasts[1]]] {
                    let holds = self.text.binary(op, a, b);
                    let agrees = if outcome { holds } else { self.text.not(&holds) };
                    all = self.text.op("and", &all, &agrees);
                }
                for (input, last) in
                    inputs.iter().zip(&lasts).filter(|pair| pair.0.shape != Shape::UNIFORM)
                {
                    let is_straight = self.text.binary(
                        if input.stride() > Some(0) { Le } else { Ge },
                        &input.register,
                        last,
                    );
                    all = self.text.op("and", &all, &is_straight);
                }
                Some(all)
            }
            _ => None,
        }
    }

    fn param(&mut self, param: ParamId, ty: Scalar) -> Register {
        let pointer = self.text.offset_by("%arguments", 8 * param.0);
        let word = self.text.load(Scalar::U64.into(), &pointer);
        let bits = self.text.cast(&word, if ty == Scalar::Bool { ty } else { ty.unsigned() });
        self.text.convert("bitcast", &bits, ty)
    }

    pub(super) fn position(&mut self, position: Position, shape: Shape) -> Register {
        let offset = match position {
            Position::Thread(axis) if shape == Shape::Regular => {
                return self.coordinate_of_lanes(axis);
            }
            Position::Thread(axis) => offset_of!(Call, thread) + 8 * axis,
            Position::Block(axis) => offset_of!(Call, block) + 8 * axis,
            Position::Blocks(axis) => offset_of!(Call, blocks) + 8 * axis,
            Position::Elements => offset_of!(Call, elements),
            Position::DynamicSharedBytes => offset_of!(Call, dynamic_shared_bytes),
            Position::Threads(_) | Position::WarpSize => unreachable!("the module is specialised"),
        };
        self.call_word(offset)
    }

    /// The place of each thread along an axis, in a gang that spans rows.
    fn coordinate_of_lanes(&mut self, axis: usize) -> Register {
        let threads = self.plan.variant.threads;
        let first = self.call_word(offset_of!(Call, thread) + 16);
        let flat = self.low_halves(&Value::new(first, Shape::Linear(1)));
        let outer = self.text.op_number(
            "udiv",
            &flat,
            threads[axis + 1..].iter().product::<usize>() as i128,
        );
        let coordinate = self.text.op_number("urem", &outer, threads[axis] as i128);
        self.text.cast(&coordinate, Scalar::U64)
    }

    /// The constant arrays, each as integers.
    pub(super) fn tables(&self) -> String {
        let table = |(index, entries): (usize, &Vec<Constant>)| {
            let bits = entries.first().map_or(8, |entry| 8 * entry.ty().bytes());
            let entries: Vec<_> =
                entries.iter().map(|entry| format!("i{bits} {}", entry.bits())).collect();
            format!(
                "@table{index} = private constant [{} x i{bits}] [{}], align 64\n",
                entries.len(),
                entries.join(", ")
            )
        };
        self.module.tables.iter().enumerate().map(table).collect()
    }
}
