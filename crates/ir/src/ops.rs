//! The operations on scalars.
#![expect(missing_docs, reason = "variants are named after Rust's operators and methods")]

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

/// An operator with two operands, of one type except in a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    /// Whether the result is a `bool`, whatever the operands.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

/// A function whose operands and result are floats of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MathFn {
    Abs,
    Copysign,
    MulAdd,
    Sqrt,
    Floor,
    Ceil,
    RoundTiesEven,
    Sin,
    Cos,
    Tan,
    Atan,
}

impl MathFn {
    /// The number of operands.
    pub fn arity(self) -> usize {
        match self {
            Self::MulAdd => 3,
            Self::Copysign => 2,
            _ => 1,
        }
    }
}

/// A relaxed atomic access to a scalar of 32 or 64 bits. It yields the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Load,
    /// Yields its operand, so that it need not read.
    Store,
    Add,
}

impl AtomicOp {
    /// The number of operands beside the address.
    pub fn arity(self) -> usize {
        match self {
            Self::Load => 0,
            Self::Store | Self::Add => 1,
        }
    }
}
