//! Expressions. Each has exactly its type, and binds as tightly as a call.
//!
//! A narrow integer lives in a `u32` or an `i32` that has its value.

use vicugna_ir::{
    BinaryOp, Collective, Constant, Expr, MathFn, Operand, Position, Scalar, UnaryOp,
};

use super::Writer;
use crate::names;
use crate::source::bare;

/// `u64::MAX`, hidden from the compiler. NVIDIA's recognises sums and differences that saturate, in
/// any spelling, and gets those of 64 bits wrong. Hiding this, and each difference and its subtrahend, leaves it none.
const ALL_ONES: &str = "(~launch.zero)";

/// A zero that stays hidden even where a test has shown the compiler that `launch.zero` is one.
const ANOTHER_ZERO: &str = "launch.shared_bytes >> 31u";

/// Whether a mask is 1, or could combine with another to that. NVIDIA's compiler gets `(x & 1) * y`
/// wrong, unless the mask and the result are hidden.
fn can_leave_lowest_bit(mask: i128) -> bool {
    mask == 1 || mask & 1 == 1 && mask & (mask + 1) != 0
}

/// Whether an integer has all the bits of its WGSL type set. NVIDIA's compiler recognises a choice
/// of -1, 0 or 1 by comparisons, and then fails. Hiding these and each subtrahend leaves it no -1.
fn is_minus_one(value: Constant) -> bool {
    match value.ty() {
        Scalar::U32 => value.bits() == u32::MAX.into(),
        ty => ty.is_integer() && value.as_integer() == -1,
    }
}

/// An integer whose value the compiler cannot know.
fn hidden(ty: Scalar, value: &str) -> String {
    format!("({value} | {}(launch.zero))", type_name(ty))
}

pub fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::U8 | Scalar::U16 | Scalar::U32 => "u32",
        Scalar::I8 | Scalar::I16 | Scalar::I32 => "i32",
        Scalar::U64 => "u64",
        Scalar::I64 => "i64",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
    }
}

/// The type of a parameter's field in `Launch`.
pub fn field_type(ty: Scalar) -> &'static str {
    if ty.bytes() < 4 { "u32" } else { type_name(ty) }
}

/// A constant's bits, as an unsigned literal.
pub fn bits(constant: Constant) -> String {
    format!("{:#x}{}u", constant.bits(), if constant.ty().bytes() == 8 { "l" } else { "" })
}

pub fn constant(constant: Constant) -> String {
    let (ty, integer) = (constant.ty(), constant.as_integer());
    // There is no literal for an infinity or a NaN, and others may not survive the compiler.
    let is_plain = |is_normal: bool| is_normal || constant.bits() == 0;
    let text = match ty {
        Scalar::Bool => (integer != 0).to_string(),
        Scalar::F32 if is_plain((constant.as_float() as f32).is_normal()) => {
            format!("{:?}f", constant.as_float() as f32)
        }
        Scalar::F64 if is_plain(constant.as_float().is_normal()) => {
            format!("{:?}lf", constant.as_float())
        }
        Scalar::F32 | Scalar::F64 => format!("from_bits_{}({})", type_name(ty), bits(constant)),
        Scalar::I32 | Scalar::I64 if integer == ty.range().0 => {
            format!("{}({} - 1)", type_name(ty), integer + 1)
        }
        Scalar::U64 => format!("{integer}lu"),
        Scalar::I64 => format!("{integer}li"),
        _ => format!("{integer}{}", if ty.is_signed() { "i" } else { "u" }),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// A result of 32 bits, wrapped to the type `ty`.
fn wrapped(ty: Scalar, value: String) -> String {
    match ty {
        Scalar::U8 | Scalar::U16 => format!("({value} & {:#x}u)", ty.range().1),
        Scalar::I8 | Scalar::I16 => format!("extractBits({}, 0u, {}u)", bare(&value), ty.bits()),
        _ => value,
    }
}

/// `a as to`.
pub fn cast(from: Scalar, to: Scalar, a: &str) -> String {
    let (old, new) = (type_name(from), type_name(to));
    if from.is_float() && !to.is_float() {
        let wide = format!("{old}_to_{new}({})", bare(a));
        let [least, most] =
            <[_; 2]>::from(to.range()).map(|end| constant(Constant::integer(to, end)));
        return if to.bytes() < 4 { format!("clamp({wide}, {least}, {most})") } else { wide };
    }
    let converted = match (old, new) {
        _ if old == new => a.to_owned(),
        // In one step, naga would extend by the sign of the new type.
        ("u32", "i64") => format!("i64(u64({}))", bare(a)),
        ("i32", "u64") => format!("u64(i64({}))", bare(a)),
        _ => format!("{new}({})", bare(a)),
    };
    let fits = to.is_float() || to.range().0 <= from.range().0 && from.range().1 <= to.range().1;
    if fits { converted } else { wrapped(to, converted) }
}

/// The number whose bits an unsigned number of its size holds.
pub fn from_bits(ty: Scalar, bits: &str) -> String {
    match ty {
        Scalar::Bool => format!("({bits} != 0u)"),
        Scalar::F32 | Scalar::F64 => format!("bitcast<{}>({})", type_name(ty), bare(bits)),
        _ => cast(ty.unsigned(), ty, bits),
    }
}

/// The unsigned number with the bits of `value`.
pub fn to_bits(ty: Scalar, value: &str) -> String {
    if ty.is_float() {
        format!("bitcast<{}>({})", type_name(ty.unsigned()), bare(value))
    } else {
        cast(ty, ty.unsigned(), value)
    }
}

fn unary(op: UnaryOp, from: Scalar, to: Scalar, a: &str) -> String {
    let (bits, unused) = (to_bits(from, a), 32u32.saturating_sub(from.bits()));
    let on_bits = |name: &str, built_in: &str| match from.bytes() {
        8 => format!("{name}_u64({bits})"),
        _ => format!("{built_in}({})", bare(&bits)),
    };
    let adjusted =
        |text: String, op| if unused == 0 { text } else { format!("({text} {op} {unused}u)") };
    match op {
        UnaryOp::Neg if to.is_float() => format!("(-{a})"),
        UnaryOp::Neg => integer_binary(BinaryOp::Sub, to, &constant(Constant::integer(to, 0)), a),
        UnaryOp::Not if to == Scalar::Bool => format!("(!{a})"),
        UnaryOp::Not if to == Scalar::U64 => format!("({a} ^ {ALL_ONES})"),
        UnaryOp::Not => wrapped(to, format!("(~{a})")),
        UnaryOp::ReverseBits => {
            from_bits(to, &adjusted(on_bits("reverse_bits", "reverseBits"), ">>"))
        }
        UnaryOp::CountOnes => on_bits("count_ones", "countOneBits"),
        UnaryOp::LeadingZeros => adjusted(on_bits("leading_zeros", "countLeadingZeros"), "-"),
        UnaryOp::Bitcast => from_bits(to, &bits),
        UnaryOp::FromF16 => format!("from_f16({})", bare(a)),
        UnaryOp::ToF16 => format!("to_f16({})", bare(a)),
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add | BinaryOp::AddOverflows => "+",
        BinaryOp::Sub | BinaryOp::SubOverflows => "-",
        BinaryOp::Mul | BinaryOp::MulOverflows => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::Min => "min",
        BinaryOp::Max => "max",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
    }
}

fn integer_binary(op: BinaryOp, ty: Scalar, a: &str, b: &str) -> String {
    let (name, infix) = (type_name(ty), format!("({a} {} {b})", symbol(op)));
    let call = |function: &str| format!("{function}({}, {})", bare(a), bare(b));
    match op {
        // See `ALL_ONES` and `is_minus_one`.
        BinaryOp::Sub if ty.bytes() == 8 => {
            // A second `|` would do nothing to a subtrahend that is already hidden.
            hidden(ty, &format!("({a} - ({b} ^ {name}(launch.zero)))"))
        }
        BinaryOp::Sub => wrapped(ty, format!("({a} - {})", hidden(ty, b))),
        BinaryOp::Add | BinaryOp::Mul | BinaryOp::Shl => wrapped(ty, infix),
        BinaryOp::Min | BinaryOp::Max => call(symbol(op)),
        BinaryOp::AddOverflows | BinaryOp::SubOverflows | BinaryOp::MulOverflows
            if ty.bytes() < 4 =>
        {
            format!("({} != {infix})", wrapped(ty, infix.clone()))
        }
        BinaryOp::AddOverflows => call(&format!("add_overflows_{name}")),
        BinaryOp::SubOverflows => call(&format!("sub_overflows_{name}")),
        BinaryOp::MulOverflows => call(&format!("mul_overflows_{name}")),
        _ => infix,
    }
}

/// The name of a function in the library, and WGSL's own if fast math can use that.
fn math_names(function: MathFn) -> (&'static str, Option<&'static str>) {
    match function {
        MathFn::Abs => ("abs", None),
        MathFn::Floor => ("floor", None),
        MathFn::Ceil => ("ceil", None),
        MathFn::Trunc => ("trunc", None),
        MathFn::RoundTiesEven => ("round", None),
        MathFn::Round => ("round_away", None),
        MathFn::Copysign => ("copysign", None),
        MathFn::MulAdd => ("fused", Some("fma")),
        MathFn::Sqrt => ("sqrt", Some("sqrt")),
        MathFn::Rsqrt => ("rsqrt", Some("inverseSqrt")),
        MathFn::Cbrt => ("cbrt", None),
        MathFn::Hypot => ("hypot", None),
        MathFn::Exp => ("exp", Some("exp")),
        MathFn::Exp2 => ("exp2", Some("exp2")),
        MathFn::ExpM1 => ("exp_m1", None),
        MathFn::Ln => ("ln", Some("log")),
        MathFn::Log2 => ("log2", Some("log2")),
        MathFn::Log10 => ("log10", None),
        MathFn::Ln1p => ("ln_1p", None),
        MathFn::Powf => ("powf", None),
        MathFn::Sin => ("sin", Some("sin")),
        MathFn::Cos => ("cos", Some("cos")),
        MathFn::Tan => ("tan", Some("tan")),
        MathFn::Asin => ("asin", None),
        MathFn::Acos => ("acos", None),
        MathFn::Atan => ("atan", None),
        MathFn::Atan2 => ("atan2", None),
        MathFn::Sinh => ("sinh", None),
        MathFn::Cosh => ("cosh", None),
        MathFn::Tanh => ("tanh", None),
        MathFn::Asinh => ("asinh", None),
        MathFn::Acosh => ("acosh", None),
        MathFn::Atanh => ("atanh", None),
        MathFn::Erf => ("erf", None),
    }
}

impl Writer<'_> {
    pub(super) fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Constant(value) if value == usize::MAX.into() => ALL_ONES.to_owned(),
            Operand::Constant(value) if is_minus_one(value) => {
                format!("(~{}({ANOTHER_ZERO}))", type_name(value.ty()))
            }
            Operand::Constant(value) => self.kept(value.ty(), constant(value)),
            Operand::Value(id) => self.source.values[&id].clone(),
        }
    }

    pub(super) fn list(&self, operands: &[Operand]) -> String {
        let texts: Vec<_> = operands.iter().map(|operand| self.operand(*operand)).collect();
        // Bare, two comparisons could be read as a list of template arguments.
        let texts = texts.iter().map(|text| if text.contains('<') { text } else { bare(text) });
        texts.collect::<Vec<_>>().join(", ")
    }

    fn is_fast(&self, ty: Scalar) -> bool {
        self.module.fast_math && ty == Scalar::F32
    }

    /// A float that a compiler which is not strict cannot see through.
    fn kept(&self, ty: Scalar, value: String) -> String {
        if self.target.is_strict || !ty.is_float() || self.is_fast(ty) {
            return value;
        }
        format!("keep_{}({})", type_name(ty), bare(&value))
    }

    pub(super) fn binary(&self, op: BinaryOp, ty: Scalar, a: &str, b: &str) -> String {
        match (ty, op) {
            (Scalar::Bool, BinaryOp::Xor) => format!("({a} != {b})"),
            (Scalar::Bool, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge) => {
                format!("(u32({a}) {} u32({b}))", symbol(op))
            }
            (Scalar::Bool, BinaryOp::Min) => format!("({a} & {b})"),
            (Scalar::Bool, BinaryOp::Max) => format!("({a} | {b})"),
            (Scalar::F32 | Scalar::F64, _) => self.float_binary(op, ty, a, b),
            _ => integer_binary(op, ty, a, b),
        }
    }

    fn float_binary(&self, op: BinaryOp, ty: Scalar, a: &str, b: &str) -> String {
        let (name, infix) = (type_name(ty), format!("({a} {} {b})", symbol(op)));
        let call = |function: &str| format!("{function}_{name}({}, {})", bare(a), bare(b));
        match op {
            BinaryOp::Div if !self.target.arithmetic(ty).divides && !self.is_fast(ty) => {
                call("divide")
            }
            BinaryOp::Rem => call("remainder"),
            BinaryOp::Min | BinaryOp::Max => call(symbol(op)),
            // WGSL's `!=` may be false for a NaN.
            BinaryOp::Ne => format!("(!{})", self.float_binary(BinaryOp::Eq, ty, a, b)),
            BinaryOp::Eq if a == b => format!("(!is_nan_{name}({}))", bare(a)),
            _ if !op.is_comparison() => self.kept(ty, infix),
            _ if self.target.is_strict => infix,
            _ => format!("keep_bool{infix}"),
        }
    }

    fn math(&self, function: MathFn, ty: Scalar, operands: &[Operand]) -> String {
        let (arithmetic, (name, own)) = (self.target.arithmetic(ty), math_names(function));
        let own = match function {
            MathFn::Abs => Some(name),
            MathFn::Floor | MathFn::Ceil | MathFn::Trunc | MathFn::RoundTiesEven => {
                self.target.rounds(ty).then_some(name)
            }
            MathFn::MulAdd if arithmetic.fuses => own,
            MathFn::Sqrt if arithmetic.roots => own,
            MathFn::Rsqrt if ty == Scalar::F32 => own,
            _ => own.filter(|_| self.is_fast(ty)),
        };
        let function = own.map_or_else(|| format!("{name}_{}", type_name(ty)), str::to_owned);
        self.kept(ty, format!("{function}({})", self.list(operands)))
    }

    fn position(&self, position: Position) -> String {
        const AXES: [&str; 3] = ["z", "y", "x"];
        let (threads, count) = (self.variant.threads, self.variant.thread_count());
        match position {
            Position::Blocks(axis) => format!("u64(launch.blocks_{})", AXES[axis]),
            Position::Block(axis) => format!("u64(block.{})", AXES[axis]),
            Position::Thread(axis) if threads[axis] == count => "u64(thread)".to_owned(),
            Position::Thread(axis) => {
                let below: usize = threads[axis + 1..].iter().product();
                format!("u64(thread / {below}u % {}u)", threads[axis])
            }
            Position::Elements => "launch.elements".to_owned(),
            Position::DynamicSharedBytes => "u64(launch.shared_bytes)".to_owned(),
            Position::Threads(_) | Position::WarpSize => unreachable!("the module is specialised"),
        }
    }

    fn warp_operation(&self, op: Collective, ty: Scalar, operands: &[Operand]) -> String {
        let first = self.operand(operands[0]);
        match (op, self.target.warp_size) {
            (Collective::Ballot, 1) => format!("u64({first})"),
            (Collective::Ballot, _) => format!("warp_ballot({})", bare(&first)),
            (_, 1) => first,
            _ => {
                let (bits, lane) = (type_name(ty.unsigned()), self.operand(operands[1]));
                from_bits(ty, &format!("warp_shuffle_{bits}({}, {lane})", to_bits(ty, &first)))
            }
        }
    }

    pub(super) fn expr(&self, expr: &Expr, ty: Scalar) -> String {
        match expr {
            Expr::Param(id) => {
                let field = format!("launch.{}", names::param(self.module, *id));
                if ty.bytes() < 4 { from_bits(ty, &field) } else { field }
            }
            Expr::Position(position) => self.position(*position),
            Expr::Element(_) => unreachable!("the module is specialised"),
            Expr::Unary(op, a) => unary(*op, self.module.type_of(*a), ty, &self.operand(*a)),
            Expr::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr), a, count) => {
                // NVIDIA's compiler gets the swap of two bytes wrong, if it can see one.
                let may_swap = *op == BinaryOp::Shr && count.known() == Some(8) && ty.bytes() <= 4;
                let mask = ty.bits() - 1;
                let count = match count.known() {
                    Some(count) => format!("{}u", count as u32 & mask),
                    None => format!("(u32({}) & {mask}u)", bare(&self.operand(*count))),
                };
                let shifted = self.binary(*op, ty, &self.operand(*a), &count);
                if may_swap { hidden(ty, &shifted) } else { shifted }
            }
            Expr::Binary(BinaryOp::And, a, mask) | Expr::Binary(BinaryOp::And, mask, a)
                if ty.is_integer() && mask.known().is_some_and(can_leave_lowest_bit) =>
            {
                hidden(
                    ty,
                    &format!("({} & {})", self.operand(*a), hidden(ty, &self.operand(*mask))),
                )
            }
            Expr::Binary(BinaryOp::Rem, a, two) if ty.is_integer() && two.known() == Some(2) => {
                let (op, by) = if ty.is_signed() { ("%", "2") } else { ("&", "1") };
                hidden(ty, &format!("({} {op} {})", self.operand(*a), hidden(ty, by)))
            }
            // In a loop that counts to a quotient, NVIDIA's compiler forgets that it was rounded.
            Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b)
                if ty.is_integer() && b.known().is_none_or(|b| b.count_ones() != 1) =>
            {
                hidden(ty, &self.binary(*op, ty, &self.operand(*a), &self.operand(*b)))
            }
            // lavapipe takes a quotient with a zero that it can see for one of its operands.
            Expr::Binary(BinaryOp::Div, a, b) if ty.is_float() && self.target.is_software => {
                let [a, b] = [a, b].map(|side| match side {
                    Operand::Constant(value) if value.as_float() != 0.0 => self.operand(*side),
                    _ => from_bits(ty, &hidden(ty.unsigned(), &to_bits(ty, &self.operand(*side)))),
                });
                self.binary(BinaryOp::Div, ty, &a, &b)
            }
            Expr::Binary(op, a, b) => {
                let of = self.module.type_of(*a);
                // It also merges a comparison of `i64` wrongly with another of the same number.
                let [a, b] = [a, b].map(|side| match of == Scalar::I64 && op.is_comparison() {
                    true => hidden(of, &self.operand(*side)),
                    false => self.operand(*side),
                });
                self.binary(*op, of, &a, &b)
            }
            Expr::Math(function, operands) => self.math(*function, ty, operands),
            // It also gets a mask of 64 bits wrong that is the negative of a comparison.
            Expr::Cast(a) if self.module.type_of(*a) == Scalar::Bool && ty.is_integer() => {
                let [zero, one] = [0, 1].map(|value| constant(Constant::integer(ty, value)));
                format!("select({zero}, {}, {})", hidden(ty, &one), self.operand(*a))
            }
            Expr::Cast(a) => self.kept(ty, cast(self.module.type_of(*a), ty, &self.operand(*a))),
            Expr::Select(condition, a, b) => {
                format!("select({})", self.list(&[*b, *a, *condition]))
            }
            Expr::Table(id, index) => {
                from_bits(ty, &format!("table{id}[u32({})]", bare(&self.operand(*index))))
            }
            Expr::Load(variable, index) => self.load_element(*variable, *index),
            Expr::Read(address) => self.read(*address, ty),
            Expr::Collective(op, operands, _) => self.warp_operation(*op, ty, operands),
            Expr::Atomic(..) => unreachable!("it may need statements"),
        }
    }
}
