//! The IR's operations on scalars and vectors alike. None gives poison, whatever an inactive lane holds.

use vicugna_ir::{AtomicOp, BinaryOp, Constant, Scalar, UnaryOp};

use super::text::{Register, Text};

impl Text {
    pub fn unary(&mut self, op: UnaryOp, a: &Register, to: Scalar) -> Register {
        let half = a.ty.spelled_with("half");
        match op {
            UnaryOp::Neg if to.is_float() => self.emit(a.ty, format_args!("fneg {a}")),
            UnaryOp::Neg => self.op("sub", &Register::zero(a.ty), a),
            UnaryOp::Not => self.not(a),
            UnaryOp::ReverseBits => self.intrinsic("bitreverse", &[a]),
            UnaryOp::CountOnes => {
                let count = self.intrinsic("ctpop", &[a]);
                self.cast(&count, to)
            }
            UnaryOp::LeadingZeros => {
                let count = self.intrinsic("ctlz", &[a, &Register::constant(false.into())]);
                self.cast(&count, to)
            }
            UnaryOp::Bitcast => self.convert("bitcast", a, to),
            UnaryOp::FromF16 => {
                let number = self.named(format_args!("bitcast {a} to {half}"));
                self.emit(a.ty.of(to), format_args!("fpext {half} {number} to {}", a.ty.of(to)))
            }
            UnaryOp::ToF16 => {
                let number = self.named(format_args!("fptrunc {a} to {half}"));
                self.emit(a.ty.of(to), format_args!("bitcast {half} {number} to {}", a.ty.of(to)))
            }
        }
    }

    /// No lane of an integer division may divide by zero or overflow.
    pub fn binary(&mut self, op: BinaryOp, a: &Register, b: &Register) -> Register {
        let scalar = a.ty.scalar;
        if scalar.is_float() {
            return self.float_binary(op, a, b);
        }
        let signed = |name: &str| format!("{}{name}", if scalar.is_signed() { 's' } else { 'u' });
        match op {
            BinaryOp::Add => self.op("add", a, b),
            BinaryOp::Sub => self.op("sub", a, b),
            BinaryOp::Mul => self.op("mul", a, b),
            BinaryOp::Div => self.op(&signed("div"), a, b),
            BinaryOp::Rem => self.op(&signed("rem"), a, b),
            BinaryOp::And => self.op("and", a, b),
            BinaryOp::Or => self.op("or", a, b),
            BinaryOp::Xor => self.op("xor", a, b),
            BinaryOp::Shl | BinaryOp::Shr => {
                let count = self.cast(b, scalar);
                let count = self.op_number("and", &count, (scalar.bits() - 1).into());
                let right = if scalar.is_signed() { "ashr" } else { "lshr" };
                self.op(if op == BinaryOp::Shl { "shl" } else { right }, a, &count)
            }
            BinaryOp::Min => self.intrinsic(&signed("min"), &[a, b]),
            BinaryOp::Max => self.intrinsic(&signed("max"), &[a, b]),
            BinaryOp::Eq => self.compare("eq", a, b),
            BinaryOp::Ne => self.compare("ne", a, b),
            BinaryOp::Lt => self.compare(&signed("lt"), a, b),
            BinaryOp::Le => self.compare(&signed("le"), a, b),
            BinaryOp::Gt => self.compare(&signed("gt"), a, b),
            BinaryOp::Ge => self.compare(&signed("ge"), a, b),
            BinaryOp::AddOverflows => self.overflows(&signed("add"), a, b),
            BinaryOp::SubOverflows => self.overflows(&signed("sub"), a, b),
            BinaryOp::MulOverflows => self.overflows(&signed("mul"), a, b),
        }
    }

    fn overflows(&mut self, operation: &str, a: &Register, b: &Register) -> Register {
        let flag = a.ty.of(Scalar::Bool);
        let pair = format!("{{{}, {flag}}}", a.ty);
        let function = format!("llvm.{operation}.with.overflow.{}", a.ty.suffix());
        let call =
            self.call(&pair, &function, &[a, b].map(|it| (it.ty.to_string(), it.name.as_str())));
        let both = self.named(call);
        self.emit(flag, format_args!("extractvalue {pair} {both}, 1"))
    }

    /// A division of integers of up to 32 bits. No CPU has one for vectors, but `f64` gives it exactly.
    pub fn divide_as_floats(&mut self, op: BinaryOp, a: &Register, b: &Register) -> Register {
        let [dividend, divisor] = [a, b].map(|number| self.cast(number, Scalar::F64));
        let quotient = self.op("fdiv", &dividend, &divisor);
        let quotient = self.convert(
            if a.ty.scalar.is_signed() { "fptosi" } else { "fptoui" },
            &quotient,
            a.ty.scalar,
        );
        if op == BinaryOp::Div {
            return quotient;
        }
        let multiple = self.op("mul", &quotient, b);
        self.op("sub", a, &multiple)
    }

    fn float_binary(&mut self, op: BinaryOp, a: &Register, b: &Register) -> Register {
        match op {
            BinaryOp::Add => self.op("fadd", a, b),
            BinaryOp::Sub => self.op("fsub", a, b),
            BinaryOp::Mul => self.op("fmul", a, b),
            BinaryOp::Div => self.op("fdiv", a, b),
            BinaryOp::Rem => self.op("frem", a, b),
            BinaryOp::Eq => self.compare("oeq", a, b),
            BinaryOp::Ne => self.compare("une", a, b),
            BinaryOp::Lt => self.compare("olt", a, b),
            BinaryOp::Le => self.compare("ole", a, b),
            BinaryOp::Gt => self.compare("ogt", a, b),
            BinaryOp::Ge => self.compare("oge", a, b),
            // LLVM's own minimum has changed its meaning between versions.
            BinaryOp::Min | BinaryOp::Max => {
                let second_wins =
                    self.compare(if op == BinaryOp::Min { "olt" } else { "ogt" }, b, a);
                let winner = self.select(&second_wins, b, a);
                let first_is_nan = self.compare("uno", a, a);
                self.select(&first_is_nan, b, &winner)
            }
            _ => unreachable!("floats lack this operator"),
        }
    }

    /// `a as to`.
    pub fn cast(&mut self, a: &Register, to: Scalar) -> Register {
        let from = a.ty.scalar;
        let instruction = match (from.is_float(), to.is_float()) {
            (true, false) => return self.saturate(a, to),
            (false, true) => {
                if from.is_signed() {
                    "sitofp"
                } else {
                    "uitofp"
                }
            }
            _ if from.bits() == to.bits() => return a.read_as(to),
            (true, true) => {
                if to == Scalar::F64 {
                    "fpext"
                } else {
                    "fptrunc"
                }
            }
            _ if from.bits() > to.bits() => "trunc",
            _ => {
                if from.is_signed() {
                    "sext"
                } else {
                    "zext"
                }
            }
        };
        self.convert(instruction, a, to)
    }

    /// Rust's cast from a float to an integer. LLVM's own is compiled lane by lane.
    fn saturate(&mut self, a: &Register, to: Scalar) -> Register {
        let (least, most) = to.range();
        let mut result = self.convert(if to.is_signed() { "fptosi" } else { "fptoui" }, a, to);
        // Both limits are powers of two or zero, and so are exact as floats.
        for (predicate, limit, value) in
            [("oge", most + 1, most), ("ole", least, least), ("uno", 0, 0)]
        {
            let limit =
                self.splat(&Register::constant(Constant::integer(a.ty.scalar, limit)), a.ty);
            let applies = self.compare(predicate, a, &limit);
            let value = self.number(result.ty, value);
            result = self.select(&applies, &value, &result);
        }
        result
    }

    /// What an atomic operation leaves in memory that held `old`.
    pub fn updated(&mut self, op: AtomicOp, old: &Register, operands: &[Register]) -> Register {
        let mut with = |op| self.binary(op, old, &operands[0]);
        match op {
            AtomicOp::Load => old.clone(),
            AtomicOp::Store | AtomicOp::Swap => operands[0].clone(),
            AtomicOp::Add => with(BinaryOp::Add),
            AtomicOp::Sub => with(BinaryOp::Sub),
            AtomicOp::Min => with(BinaryOp::Min),
            AtomicOp::Max => with(BinaryOp::Max),
            AtomicOp::And => with(BinaryOp::And),
            AtomicOp::Or => with(BinaryOp::Or),
            AtomicOp::Xor => with(BinaryOp::Xor),
            AtomicOp::Increment => {
                let wraps = with(BinaryOp::Ge);
                let next = self.op_number("add", old, 1);
                self.select(&wraps, &Register::zero(old.ty), &next)
            }
            AtomicOp::Decrement => {
                let is_above = with(BinaryOp::Gt);
                let is_zero = self.compare("eq", old, &Register::zero(old.ty));
                let wraps = self.op("or", &is_above, &is_zero);
                let next = self.op_number("sub", old, 1);
                self.select(&wraps, &operands[0], &next)
            }
            AtomicOp::CompareAndSwap => {
                let [found, expected] = [old, &operands[0]]
                    .map(|it| self.convert("bitcast", it, old.ty.scalar.unsigned()));
                let matches = self.compare("eq", &found, &expected);
                self.select(&matches, &operands[1], old)
            }
        }
    }
}
