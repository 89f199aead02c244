//! Math functions: instructions for the exact ones, and the formulas of `vicugna-simd` for the others.

use std::mem::offset_of;

use vicugna_ir::{Constant, MathFn, Scalar};
use vicugna_simd::{Formula, Function, Operation};

use super::Writer;
use super::text::{Register, Text, Type};
use super::values::Cell;
use crate::call::Call;

enum Implementation {
    Intrinsic(&'static str),
    Formula(Function),
    InverseRoot,
}

fn implementation(function: MathFn) -> Implementation {
    macro_rules! table {
        ($($exact:ident = $intrinsic:literal),*; $($rounded:ident),*) => {
            match function {
                $(MathFn::$exact => Implementation::Intrinsic($intrinsic),)*
                $(MathFn::$rounded => Implementation::Formula(Function::$rounded),)*
                MathFn::Rsqrt => Implementation::InverseRoot,
            }
        };
    }
    table! {
        Abs = "fabs", Copysign = "copysign", MulAdd = "fma", Sqrt = "sqrt", Floor = "floor", Ceil = "ceil",
        Round = "round", RoundTiesEven = "roundeven", Trunc = "trunc";
        Acos, Acosh, Asin, Asinh, Atan, Atan2, Atanh, Cbrt, Cos, Cosh, Erf, Exp, Exp2, ExpM1, Hypot, Ln, Ln1p,
        Log10, Log2, Powf, Sin, Sinh, Tan, Tanh
    }
}

impl Writer<'_> {
    pub(super) fn math(&mut self, function: MathFn, operands: &[Register]) -> Register {
        match implementation(function) {
            Implementation::Intrinsic(name) => {
                self.text.intrinsic(name, &operands.iter().collect::<Vec<_>>())
            }
            Implementation::InverseRoot => {
                let root = self.text.intrinsic("sqrt", &[&operands[0]]);
                let one = self.text.number(root.ty, 1);
                self.text.op("fdiv", &one, &root)
            }
            Implementation::Formula(function) => {
                self.formula(function, [operands[0].clone(), operands[operands.len() - 1].clone()])
            }
        }
    }

    fn formula(&mut self, function: Function, arguments: [Register; 2]) -> Register {
        let ty = arguments[0].ty;
        let formula = if ty.scalar == Scalar::F32 {
            Formula::of::<f32>(function)
        } else {
            Formula::of::<f64>(function)
        };
        let mut steps: Vec<Register> = Vec::new();
        for step in &formula.steps {
            let inputs: Vec<_> = step.inputs.iter().map(|input| &steps[*input]).collect();
            steps.push(match step.operation {
                Operation::Argument(index) => arguments[index].clone(),
                operation => self.text.step(operation, &inputs, ty),
            });
        }
        let usual = &steps[formula.result];
        let Some(outside) = formula.outside.map(|step| &steps[step]) else { return usual.clone() };

        let result = Cell::local(&mut self.text, ty);
        result.set(&mut self.text, usual);
        let [done] = self.text.labels();
        let mended = if ty.lanes.is_some() {
            let outside = self.active(outside);
            let is_served = self.text.none(&outside);
            self.text.jump_usually(&is_served, &done);
            self.lane_by_lane(&outside, &arguments, usual, |writer, own| {
                writer.rare_math(function, &own)
            })
        } else {
            let is_served = self.text.not(outside);
            self.text.jump_usually(&is_served, &done);
            self.rare_math(function, &arguments)
        };
        result.set(&mut self.text, &mended);
        self.text.start(&done);
        result.get(&mut self.text)
    }

    /// Calls the host for one pair of scalars.
    fn rare_math(&mut self, function: Function, arguments: &[Register]) -> Register {
        let scalar = arguments[0].ty.scalar;
        let [first, second] = [0, 1].map(|index| self.text.cast(&arguments[index], Scalar::F64));
        let place = self.text.offset_by("%call", offset_of!(Call, rare_math));
        let callee = self.text.named(format_args!("load ptr, ptr {place}"));
        let which = format!("i32 {}, i32 {}", function as u32, scalar.bits());
        // It touches no memory that the kernel sees.
        let call = format!(
            "call double {callee}({which}, {first}, {second}) cold nounwind willreturn memory(none)"
        );
        let result = self.text.emit(Scalar::F64.into(), call);
        self.text.cast(&result, scalar)
    }
}

impl Text {
    /// One step of a formula on numbers of the type `ty`.
    fn step(&mut self, operation: Operation, inputs: &[&Register], ty: Type) -> Register {
        match operation {
            Operation::Argument(_) => unreachable!("the caller has the arguments"),
            Operation::Number(value) => {
                self.splat(&Register::constant(Constant::float(ty.scalar, value)), ty)
            }
            Operation::Truth(value) => self.splat(&Register::constant(value.into()), ty),
            Operation::Add => self.op("fadd", inputs[0], inputs[1]),
            Operation::Sub => self.op("fsub", inputs[0], inputs[1]),
            Operation::Mul => self.op("fmul", inputs[0], inputs[1]),
            Operation::Div => self.op("fdiv", inputs[0], inputs[1]),
            Operation::MulAdd => self.intrinsic("fma", inputs),
            Operation::Sqrt => self.intrinsic("sqrt", inputs),
            Operation::Floor => self.intrinsic("floor", inputs),
            Operation::Ceil => self.intrinsic("ceil", inputs),
            Operation::RoundTiesEven => self.intrinsic("roundeven", inputs),
            Operation::And => self.on_bits("and", inputs[0], inputs[1]),
            Operation::Or => self.on_bits("or", inputs[0], inputs[1]),
            Operation::Xor => self.on_bits("xor", inputs[0], inputs[1]),
            Operation::ShiftLeft(count) => self.shift_bits("shl", inputs[0], count),
            Operation::ShiftRight(count) => self.shift_bits("lshr", inputs[0], count),
            Operation::Equals => self.compare("oeq", inputs[0], inputs[1]),
            Operation::LessThan => self.compare("olt", inputs[0], inputs[1]),
            Operation::AtMost => self.compare("ole", inputs[0], inputs[1]),
            Operation::Select => self.select(inputs[0], inputs[1], inputs[2]),
        }
    }

    /// An instruction for integers on the bits of two floats, or on two conditions.
    fn on_bits(&mut self, instruction: &str, a: &Register, b: &Register) -> Register {
        let scalar = a.ty.scalar;
        let integer = if scalar.is_float() { scalar.unsigned() } else { scalar };
        let [a, b] = [a, b].map(|operand| self.convert("bitcast", operand, integer));
        let bits = self.op(instruction, &a, &b);
        self.convert("bitcast", &bits, scalar)
    }

    fn shift_bits(&mut self, instruction: &str, a: &Register, count: u32) -> Register {
        let count = self.number(a.ty.of(a.ty.scalar.unsigned()), count.into());
        self.on_bits(instruction, a, &count)
    }
}
