//! Expressions. Each has exactly its IR type, and binds as tightly as a cast.

use vicugna_ir::{
    Address, BinaryOp, Buffer, Collective, Constant, Expr, MathFn, Operand, ParamKind, Position,
    Scalar, UnaryOp, VariableId,
};

use super::{Dialect, Writer};
use crate::names;

pub fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::U8 => "u8",
        Scalar::U16 => "u16",
        Scalar::U32 => "u32",
        Scalar::U64 => "u64",
        Scalar::I8 => "i8",
        Scalar::I16 => "i16",
        Scalar::I32 => "i32",
        Scalar::I64 => "i64",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
    }
}

/// The unsigned type of the same size.
pub fn bits_type(ty: Scalar) -> &'static str {
    type_name(ty.unsigned())
}

/// A constant as a literal of its [`bits_type`].
pub fn bits(constant: Constant) -> String {
    format!("{:#x}", constant.bits())
}

pub fn from_bits(ty: Scalar, bits: &str) -> String {
    match ty {
        Scalar::F32 => format!("__uint_as_float({bits})"),
        Scalar::F64 => format!("__longlong_as_double({bits})"),
        _ => format!("({}){bits}", type_name(ty)),
    }
}

pub fn to_bits(ty: Scalar, value: &str) -> String {
    match ty {
        Scalar::F32 => format!("__float_as_uint({value})"),
        Scalar::F64 => format!("(u64)__double_as_longlong({value})"),
        _ => format!("({}){value}", bits_type(ty)),
    }
}

fn unary(op: UnaryOp, from: Scalar, to: Scalar, a: &str) -> String {
    let (suffix, unused) = if from.bytes() == 8 { ("ll", 0) } else { ("", 32 - from.bits()) };
    let bits = to_bits(from, a);
    match op {
        UnaryOp::Neg if to.is_float() => format!("(-{a})"),
        UnaryOp::Neg => wrapping(to, "0", "-", a),
        UnaryOp::Not if to == Scalar::Bool => format!("!{a}"),
        UnaryOp::Not => format!("({})~{a}", type_name(to)),
        UnaryOp::ReverseBits => format!("({})(__brev{suffix}({bits}) >> {unused})", type_name(to)),
        UnaryOp::CountOnes => format!("(u32)__popc{suffix}({bits})"),
        UnaryOp::LeadingZeros => format!("(u32)(__clz{suffix}({bits}) - {unused})"),
        UnaryOp::Bitcast => from_bits(to, &bits),
        UnaryOp::FromF16 => format!("from_f16({a})"),
        UnaryOp::ToF16 => format!("to_f16({a})"),
    }
}

pub fn function_name(name: &str, ty: Scalar) -> String {
    format!("{name}{}", if ty == Scalar::F32 { "f" } else { "" })
}

fn constant(constant: Constant) -> String {
    let text = match constant.ty() {
        Scalar::Bool => (constant.bits() != 0).to_string(),
        Scalar::F32 if constant.as_float().is_finite() => {
            format!("{:?}f", constant.as_float() as f32)
        }
        Scalar::F64 if constant.as_float().is_finite() => format!("{:?}", constant.as_float()),
        Scalar::U32 => format!("{}u", constant.bits()),
        Scalar::U64 => format!("{}ull", constant.bits()),
        Scalar::I32 if constant.as_integer() != i32::MIN.into() => {
            constant.as_integer().to_string()
        }
        ty => from_bits(ty, &bits(constant)),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// `a op b` with wrapping. In C++ signed overflow is undefined, and narrow types become `int`.
fn wrapping(ty: Scalar, a: &str, op: &str, b: &str) -> String {
    if matches!(ty, Scalar::U32 | Scalar::U64) || ty.is_float() {
        return format!("({a} {op} {b})");
    }
    let wide = if ty.bytes() == 8 { "u64" } else { "u32" };
    narrowed(ty, &format!("(({wide}){a} {op} ({wide}){b})"))
}

/// A wider integer as the type `ty`; see `in_32_bits` in cuda.cuh.
fn narrowed(ty: Scalar, value: &str) -> String {
    match ty {
        Scalar::I16 | Scalar::U16 => format!("({})in_32_bits({value})", type_name(ty)),
        _ => format!("({}){value}", type_name(ty)),
    }
}

fn binary(op: BinaryOp, ty: Scalar, a: &str, b: &str) -> String {
    let infix = |op: &str, b: &str| match ty {
        Scalar::Bool if !matches!(op, "&" | "|" | "^") => format!("({a} {op} {b})"),
        _ if ty.bytes() < 4 => format!("({})({a} {op} {b})", type_name(ty)),
        _ => format!("({a} {op} {b})"),
    };
    let call = |name| format!("{}({a}, {b})", function_name(name, ty));
    let count = || format!("((u32){b} & {})", ty.bits() - 1);
    match op {
        BinaryOp::Add => wrapping(ty, a, "+", b),
        BinaryOp::Sub => wrapping(ty, a, "-", b),
        BinaryOp::Mul => wrapping(ty, a, "*", b),
        BinaryOp::Shl => wrapping(ty, a, "<<", &count()),
        BinaryOp::Shr => infix(">>", &count()),
        BinaryOp::Rem if ty.is_float() => call("fmod"),
        BinaryOp::Min if ty.is_float() => call("fmin"),
        BinaryOp::Max if ty.is_float() => call("fmax"),
        BinaryOp::Min => call("lesser"),
        BinaryOp::Max => call("greater"),
        BinaryOp::AddOverflows => call("add_overflows"),
        BinaryOp::SubOverflows => call("sub_overflows"),
        BinaryOp::MulOverflows => call("mul_overflows"),
        BinaryOp::Div => infix("/", b),
        BinaryOp::Rem => infix("%", b),
        BinaryOp::And => infix("&", b),
        BinaryOp::Or => infix("|", b),
        BinaryOp::Xor => infix("^", b),
        BinaryOp::Eq => infix("==", b),
        BinaryOp::Ne => infix("!=", b),
        BinaryOp::Lt => infix("<", b),
        BinaryOp::Le => infix("<=", b),
        BinaryOp::Gt => infix(">", b),
        BinaryOp::Ge => infix(">=", b),
    }
}

fn math_name(function: MathFn) -> &'static str {
    match function {
        MathFn::Abs => "fabs",
        MathFn::Copysign => "copysign",
        MathFn::MulAdd => "fma",
        MathFn::Sqrt => "sqrt",
        MathFn::Floor => "floor",
        MathFn::Ceil => "ceil",
        MathFn::RoundTiesEven => "rint",
        MathFn::Round => "round",
        MathFn::Trunc => "trunc",
        MathFn::Rsqrt => "rsqrt",
        MathFn::Cbrt => "cbrt",
        MathFn::Hypot => "hypot",
        MathFn::Exp => "exp",
        MathFn::Exp2 => "exp2",
        MathFn::ExpM1 => "expm1",
        MathFn::Ln => "log",
        MathFn::Log2 => "log2",
        MathFn::Log10 => "log10",
        MathFn::Ln1p => "log1p",
        MathFn::Powf => "pow",
        MathFn::Asin => "asin",
        MathFn::Acos => "acos",
        MathFn::Atan2 => "atan2",
        MathFn::Sinh => "sinh",
        MathFn::Cosh => "cosh",
        MathFn::Tanh => "tanh",
        MathFn::Asinh => "asinh",
        MathFn::Acosh => "acosh",
        MathFn::Atanh => "atanh",
        MathFn::Erf => "erf",
        MathFn::Sin => "sin",
        MathFn::Cos => "cos",
        MathFn::Tan => "tan",
        MathFn::Atan => "atan",
    }
}

fn position(position: Position) -> String {
    let built_in = |name, axis: usize| format!("(u64){name}.{}", ["z", "y", "x"][axis]);
    match position {
        Position::Blocks(axis) => built_in("gridDim", axis),
        Position::Block(axis) => built_in("blockIdx", axis),
        Position::Thread(axis) => built_in("threadIdx", axis),
        Position::Elements => "elements".to_owned(),
        Position::DynamicSharedBytes => "shared_bytes".to_owned(),
        Position::Threads(_) | Position::WarpSize => unreachable!("the module is specialised"),
    }
}

impl Writer<'_> {
    pub(super) fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Constant(value) => constant(value),
            Operand::Value(id) => self.source.values[&id].clone(),
        }
    }

    /// An operand of `op`. One that could clamp a narrow signed integer at zero is hidden from
    /// NVIDIA's compiler; see `hidden` in cuda.cuh.
    fn operand_of(&self, op: BinaryOp, operand: Operand) -> String {
        let ty = self.module.type_of(operand);
        let orders =
            matches!(op, BinaryOp::Max | BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge);
        let is_at_risk = matches!(ty, Scalar::I8 | Scalar::I16 | Scalar::I32);
        match operand.known() {
            Some(value @ -1..=1) if orders && is_at_risk && self.dialect == Dialect::Cuda => {
                format!("({})hidden[{}]", type_name(ty), value + 1)
            }
            _ => self.operand(operand),
        }
    }

    /// The value of the type `ty` at an address, to read or to assign.
    pub(super) fn place(&self, ty: &str, address: Address) -> String {
        if self.mixed.contains(&address.buffer) {
            format!("({})->value", self.pointer(&format!("Aliased<{ty}>"), address))
        } else {
            format!("*{}", self.pointer(ty, address))
        }
    }

    pub(super) fn list(&self, operands: &[Operand]) -> String {
        operands.iter().map(|operand| self.operand(*operand)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn element(&self, variable: VariableId, index: Operand) -> String {
        let name = names::variable(self.module, variable);
        match (self.module.variables[variable.0].len, index.known()) {
            (1, _) => name,
            (_, Some(index)) => format!("{name}[{index}]"),
            (_, None) => format!("{name}[{}]", self.operand(index)),
        }
    }

    pub(super) fn pointer(&self, pointee: &str, address: Address) -> String {
        let buffer = match address.buffer {
            Buffer::Param(id) => names::param(self.module, id),
            Buffer::Shared(id) => format!("shared{id}"),
            Buffer::DynamicShared => "dynamic_shared".to_owned(),
        };
        let base = self.operand(address.base);
        match address.offset {
            0 => format!("({pointee}*)({buffer} + {base})"),
            offset => format!("({pointee}*)({buffer} + {base} + {offset})"),
        }
    }

    pub(super) fn expr(&self, expr: &Expr, ty: Scalar) -> String {
        let name = type_name(ty);
        match expr {
            Expr::Param(id) => names::param(self.module, *id),
            Expr::Position(which) => position(*which),
            Expr::Element(_) => unreachable!("the module is specialised"),
            Expr::Unary(op, a) => unary(*op, self.module.type_of(*a), ty, &self.operand(*a)),
            // NVRTC takes a constant 0 / 0 to be equal to itself.
            Expr::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b)
                if a == b && self.module.type_of(*a).is_float() =>
            {
                let not = if *op == BinaryOp::Eq { "!" } else { "" };
                format!("({not}isnan({}))", self.operand(*a))
            }
            Expr::Binary(op, a, b) => {
                binary(*op, ty, &self.operand_of(*op, *a), &self.operand_of(*op, *b))
            }
            Expr::Math(function, operands) => {
                format!("{}({})", function_name(math_name(*function), ty), self.list(operands))
            }
            Expr::Cast(a) if self.module.type_of(*a).is_float() && !ty.is_float() => {
                let [least, most] =
                    <[_; 2]>::from(ty.range()).map(|end| Constant::integer(ty, end).into());
                format!("saturate({})", self.list(&[*a, least, most]))
            }
            Expr::Cast(a) if self.module.type_of(*a).bytes() > ty.bytes() => {
                narrowed(ty, &self.operand(*a))
            }
            Expr::Cast(a) => format!("({name}){}", self.operand(*a)),
            Expr::Select(condition, a, b) => {
                format!(
                    "({} ? {} : {})",
                    self.operand(*condition),
                    self.operand(*a),
                    self.operand(*b)
                )
            }
            Expr::Table(id, index) => {
                from_bits(ty, &format!("table{id}[{}]", self.operand(*index)))
            }
            Expr::Load(variable, index) => self.element(*variable, *index),
            Expr::Read(address) => {
                let ty = format!("const {name}");
                match address.buffer {
                    Buffer::Param(id)
                        if self.module.params[id.0].kind == ParamKind::ReadOnly
                            && self.dialect == Dialect::Cuda =>
                    {
                        format!("__ldg({})", self.pointer(&ty, *address))
                    }
                    _ => self.place(&ty, *address),
                }
            }
            Expr::Atomic(op, address, operands) => self.atomic(*op, ty, *address, operands),
            Expr::Collective(op, operands, _) => collective(*op, &self.list(operands)),
        }
    }
}

fn collective(op: Collective, operands: &str) -> String {
    let function = match op {
        Collective::Barrier => "__syncthreads",
        Collective::BarrierCount => "barrier_count",
        Collective::WarpBarrier => "sync_warp",
        Collective::Ballot => "warp_ballot",
        Collective::Shuffle => "warp_shuffle",
    };
    format!("{function}({operands})")
}
