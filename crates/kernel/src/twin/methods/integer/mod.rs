//! The methods of integers. This file has what the others are written in.

mod ascii;
mod bits;
mod division;
mod overflow;
mod powers;
mod signed;
mod unsigned;

/// Every trait of twins here, without its name.
pub mod traits {
    pub use super::IntegerMethods as _;
    pub use super::ascii::AsciiMethods as _;
    pub use super::bits::BitMethods as _;
    pub use super::division::DivisionMethods as _;
    pub use super::overflow::OverflowMethods as _;
    pub use super::powers::PowerMethods as _;
    pub use super::signed::SignedMethods as _;
    pub use super::unsigned::UnsignedMethods as _;
}

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Rem, Shl, Shr, Sub};

use vicugna_ir::{BinaryOp, UnaryOp};
use vicugna_macros::device;

use crate::__private::Printable;
use crate::__private::builtin::{cast, unary, wrapping};
use crate::Number;

/// What the twins are written in. Witnesses do not import it, so its names collide with nothing.
#[device(unsafe sealed)]
pub trait Integer:
    Number
    + Printable<Plain = Self>
    + Debug
    + Ord
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Unsigned: IntegerMethods;
    /// The integer of the same width and the other signedness.
    type Opposite: IntegerMethods;
    const ZERO: Self;
    const ONE: Self;
    const LEAST: Self;
    const MOST: Self;
    const WIDTH: u32;
    /// The greatest result of `ilog10`.
    const MOST_LOG10: u32;
}

#[device(unsafe twins_only)]
pub(super) trait Internal: Number {
    #[builtin(unsafe { |t, a| cast(t, T::TYPE, a) })]
    fn cast<T: Number>(self) -> T;
    #[builtin(unsafe { |t, a| unary(t, UnaryOp::Neg, a) })]
    fn negated(self) -> Self;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::AddOverflows, a) })]
    fn add_overflows(self, other: Self) -> bool;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::SubOverflows, a) })]
    fn sub_overflows(self, other: Self) -> bool;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::MulOverflows, a) })]
    fn mul_overflows(self, other: Self) -> bool;
}

impl<T: Number> Internal for T {}

/// The methods of signed integers, for all integers.
#[device(unsafe twins_only)]
trait Signs: IntegerMethods {
    fn is_below_zero(self) -> bool {
        Self::LEAST < Self::ZERO && self < Self::ZERO
    }

    fn has_top_bit(self) -> bool {
        self >> (Self::WIDTH - 1) != Self::ZERO
    }

    fn size(self) -> Self {
        if self.is_below_zero() { self.wrapping_neg() } else { self }
    }

    fn sign(self) -> Self {
        if self.is_below_zero() { !Self::ZERO } else { self.min(Self::ONE) }
    }
}

impl<T: IntegerMethods> Signs for T {}

/// What a `checked_` method gives, from what its `overflowing_` method gives.
#[device]
fn unless_overflowed<T>((result, overflows): (T, bool)) -> Option<T> {
    if overflows { None } else { Some(result) }
}

#[device(unsafe twins_only)]
pub trait IntegerMethods: Integer {
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::Add, a) })]
    fn wrapping_add(self, other: Self) -> Self;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::Sub, a) })]
    fn wrapping_sub(self, other: Self) -> Self;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::Mul, a) })]
    fn wrapping_mul(self, other: Self) -> Self;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::Shl, a) })]
    fn wrapping_shl(self, count: u32) -> Self;
    #[builtin(unsafe { |t, a| wrapping(t, BinaryOp::Shr, a) })]
    fn wrapping_shr(self, count: u32) -> Self;

    fn wrapping_neg(self) -> Self {
        Self::ZERO.wrapping_sub(self)
    }

    fn min_value() -> Self {
        Self::LEAST
    }

    fn max_value() -> Self {
        Self::MOST
    }

    /// Rounds towards zero.
    fn midpoint(self, other: Self) -> Self {
        let floor = ((self ^ other) >> 1).wrapping_add(self & other);
        if floor.is_below_zero() { floor + ((self ^ other) & Self::ONE) } else { floor }
    }

    fn abs_diff(self, other: Self) -> Self::Unsigned {
        self.max(other).wrapping_sub(self.min(other)).cast()
    }
}

macro_rules! integers {
    ($($unsigned:ident, $signed:ident;)*) => {$(
        integers!(@one $unsigned, $unsigned, $signed);
        integers!(@one $signed, $unsigned, $unsigned);

        impl unsigned::UnsignedMethods for $unsigned {}
        impl signed::SignedMethods for $signed {}
    )*};
    (@one $ty:ident, $unsigned:ident, $opposite:ident) => {
        impl Integer for $ty {
            type Unsigned = $unsigned;
            type Opposite = $opposite;
            const ZERO: $ty = 0;
            const ONE: $ty = 1;
            const LEAST: $ty = $ty::MIN;
            const MOST: $ty = $ty::MAX;
            const WIDTH: u32 = $ty::BITS;
            const MOST_LOG10: u32 = $ty::MAX.ilog10();
        }

        impl IntegerMethods for $ty {}
    };
}

integers! {
    u8, i8;
    u16, i16;
    u32, i32;
    u64, i64;
    usize, isize;
}
