//! The operations on scalars.
#![expect(missing_docs, reason = "variants are named after Rust's operators and methods")]

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
    ReverseBits,
    /// This and the next give a `u32`.
    CountOnes,
    LeadingZeros,
    /// The same bits as another type of that size.
    Bitcast,
    /// From the `u16` that holds a half-precision number to `f32`.
    FromF16,
    /// The other way, rounding to nearest.
    ToF16,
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
    /// This and the next two tell whether the result wraps.
    AddOverflows,
    SubOverflows,
    MulOverflows,
}

impl BinaryOp {
    /// Whether the result is a `bool`, whatever the operands.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
            || matches!(self, Self::AddOverflows | Self::SubOverflows | Self::MulOverflows)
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
    Round,
    RoundTiesEven,
    Trunc,
    Rsqrt,
    Cbrt,
    Hypot,
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Log2,
    Log10,
    Ln1p,
    Powf,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
}

impl MathFn {
    /// Whether IEEE 754 fixes its result, so that every implementation gives the same.
    pub fn is_exact(self) -> bool {
        use MathFn::*;
        matches!(
            self,
            Abs | Copysign | MulAdd | Sqrt | Floor | Ceil | Round | RoundTiesEven | Trunc
        )
    }

    /// The number of operands.
    pub fn arity(self) -> usize {
        match self {
            Self::MulAdd => 3,
            Self::Copysign | Self::Hypot | Self::Powf | Self::Atan2 => 2,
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
    Swap,
    Add,
    Sub,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// `if old >= limit { 0 } else { old + 1 }`.
    Increment,
    /// `if old == 0 || old > limit { limit } else { old - 1 }`.
    Decrement,
    /// Stores the second operand if the old value has the bits of the first.
    CompareAndSwap,
}

impl AtomicOp {
    /// Every operation, at the index that it casts to.
    pub const ALL: [Self; 13] = {
        use AtomicOp::*;
        [Load, Store, Swap, Add, Sub, Min, Max, And, Or, Xor, Increment, Decrement, CompareAndSwap]
    };

    /// The number of operands beside the address.
    pub fn arity(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareAndSwap => 2,
            _ => 1,
        }
    }
}

/// An operation that threads do together. Those that have ended do not take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    /// Waits for the block, and orders its accesses.
    Barrier,
    /// The same, and gives the `u32` count of the threads whose `bool` holds.
    BarrierCount,
    /// Waits for the warp, and orders its accesses.
    WarpBarrier,
    /// A `u64` with a bit for each lane of the warp whose `bool` holds.
    Ballot,
    /// The first operand of the lane that the second, a `u32` below the warp's size, names.
    Shuffle,
}

impl Collective {
    /// Whether the whole block takes part, and not one warp.
    pub fn spans_block(self) -> bool {
        matches!(self, Self::Barrier | Self::BarrierCount)
    }
}

/// The threads for which a fence orders this thread's accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fence {
    Block,
    Device,
}
