//! Expressions. Each has exactly its IR type, and binds as tightly as a cast.

use vicugna_ir::{
    Address, AtomicOp, BinaryOp, Constant, Expr, MathFn, Operand, ParamKind, Position, Scalar,
    UnaryOp, VariableId,
};

use super::{Grids, Writer};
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
    ["u8", "u16", "u32", "u64"][ty.bytes().ilog2() as usize]
}

/// A constant as a literal of its [`bits_type`].
pub fn bits(constant: Constant) -> String {
    format!("{:#x}", constant.bits())
}

fn from_bits(ty: Scalar, bits: &str) -> String {
    match ty {
        Scalar::F32 => format!("__uint_as_float({bits})"),
        Scalar::F64 => format!("__longlong_as_double({bits})"),
        _ => format!("({}){bits}", type_name(ty)),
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
    format!("({})(({wide}){a} {op} ({wide}){b})", type_name(ty))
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
        MathFn::Sin => "sin",
        MathFn::Cos => "cos",
        MathFn::Tan => "tan",
        MathFn::Atan => "atan",
    }
}

fn position(position: Position, grids: Grids) -> String {
    let (name, axis) = match position {
        Position::Block(0 | 1) | Position::Thread(0 | 1) if grids.flat => {
            return "0ull".to_owned();
        }
        Position::Blocks(0 | 1) | Position::Threads(0 | 1) | Position::Elements if grids.flat => {
            return "1ull".to_owned();
        }
        Position::Elements => return "elements".to_owned(),
        Position::Blocks(axis) => ("gridDim", axis),
        Position::Block(axis) => ("blockIdx", axis),
        Position::Threads(axis) => ("blockDim", axis),
        Position::Thread(axis) => ("threadIdx", axis),
    };
    format!("(u64){name}.{}", ["z", "y", "x"][axis])
}

impl Writer<'_> {
    pub(super) fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Constant(value) => constant(value),
            Operand::Value(id) => self.values[&id].clone(),
        }
    }

    fn list(&self, operands: &[Operand]) -> String {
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
        let (buffer, base) =
            (names::param(self.module, address.buffer), self.operand(address.base));
        match address.offset {
            0 => format!("({pointee}*)({buffer} + {base})"),
            offset => format!("({pointee}*)({buffer} + {base} + {offset})"),
        }
    }

    pub(super) fn expr(&self, expr: &Expr, ty: Scalar) -> String {
        let name = type_name(ty);
        match expr {
            Expr::Param(id) => names::param(self.module, *id),
            Expr::Position(which) => position(*which, self.grids),
            Expr::Unary(op, a) => match (op, self.operand(*a)) {
                (UnaryOp::Neg, a) if ty.is_float() => format!("(-{a})"),
                (UnaryOp::Neg, a) => wrapping(ty, "0", "-", &a),
                (UnaryOp::Not, a) if ty == Scalar::Bool => format!("!{a}"),
                (UnaryOp::Not, a) => format!("({name})~{a}"),
            },
            Expr::Binary(op, a, b) => binary(*op, ty, &self.operand(*a), &self.operand(*b)),
            Expr::Math(function, operands) => {
                format!("{}({})", function_name(math_name(*function), ty), self.list(operands))
            }
            Expr::Cast(a) if self.module.type_of(*a).is_float() && !ty.is_float() => {
                let [least, most] =
                    <[_; 2]>::from(ty.range()).map(|end| Constant::integer(ty, end).into());
                format!("saturate({})", self.list(&[*a, least, most]))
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
                let pointer = self.pointer(&format!("const {name}"), *address);
                match self.module.params[address.buffer.0].kind {
                    ParamKind::ReadOnly => format!("__ldg({pointer})"),
                    _ => format!("*{pointer}"),
                }
            }
            Expr::Atomic(op, address, operands) => self.atomic(*op, ty, *address, operands),
        }
    }

    fn atomic(&self, op: AtomicOp, ty: Scalar, address: Address, operands: &[Operand]) -> String {
        let (name, operands) = (type_name(ty), self.list(operands));
        match op {
            AtomicOp::Load => format!("*{}", self.pointer(&format!("volatile {name}"), address)),
            AtomicOp::Store => format!("atomic_store({}, {operands})", self.pointer(name, address)),
            AtomicOp::Add => {
                let raw = if ty.is_float() { name } else { bits_type(ty) };
                format!("({name})atomicAdd({}, ({raw}){operands})", self.pointer(raw, address))
            }
        }
    }
}
