//! The methods of integers.

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Rem, Shl, Shr, Sub};

use vicugna_ir::{BinaryOp, UnaryOp};
use vicugna_macros::device;

use crate::__private::Printable;
use crate::__private::builtin::{binary, cast, unary, wrapping};
use crate::Number;

/// What the twins are written in. Witnesses do not import it, so its names collide with nothing.
#[device(unsafe sealed)]
pub trait Integer:
    Number
    + Printable<Plain = Self>
    + Debug
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Unsigned: IntegerMethods;
    const ZERO: Self;
    const ONE: Self;
    const LEAST: Self;
    const MOST: Self;
    const WIDTH: u32;
}

#[device(unsafe twins_only)]
trait Internal: Number {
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

    fn size(self) -> Self {
        if self.is_below_zero() { self.wrapping_neg() } else { self }
    }

    fn sign(self) -> Self {
        if self.is_below_zero() { !Self::ZERO } else { self.min(Self::ONE) }
    }
}

impl<T: IntegerMethods> Signs for T {}

// Where std has no such method, a call can only mean that of a trait without a twin.
#[diagnostic::on_unimplemented(message = "device code has this method only for signed integers")]
pub trait Signed {}

#[diagnostic::on_unimplemented(message = "device code has this method only for unsigned integers")]
pub trait Unsigned {}

#[device(unsafe twins_only)]
pub trait IntegerMethods: Integer {
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Min, a) })]
    fn min(self, other: Self) -> Self;
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Max, a) })]
    fn max(self, other: Self) -> Self;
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
    #[builtin(unsafe { |t, a| unary(t, UnaryOp::CountOnes, a) })]
    fn count_ones(self) -> u32;
    #[builtin(unsafe { |t, a| unary(t, UnaryOp::LeadingZeros, a) })]
    fn leading_zeros(self) -> u32;
    #[builtin(unsafe { |t, a| unary(t, UnaryOp::ReverseBits, a) })]
    fn reverse_bits(self) -> Self;

    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }

    fn trailing_zeros(self) -> u32 {
        self.reverse_bits().leading_zeros()
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn rotate_left(self, count: u32) -> Self {
        let bits = self.cast::<Self::Unsigned>();
        (bits.wrapping_shl(count) | bits.wrapping_shr(count.wrapping_neg())).cast()
    }

    fn rotate_right(self, count: u32) -> Self {
        self.rotate_left(count.wrapping_neg())
    }

    fn swap_bytes(self) -> Self {
        let mut swapped = Self::ZERO;
        for byte in 0..Self::WIDTH / 8 {
            let value: Self = (self >> (8 * byte)).cast::<u8>().cast();
            swapped = swapped | value << (Self::WIDTH - 8 - 8 * byte);
        }
        swapped
    }

    fn wrapping_neg(self) -> Self {
        Self::ZERO.wrapping_sub(self)
    }

    fn overflowing_add(self, other: Self) -> (Self, bool) {
        (self.wrapping_add(other), self.add_overflows(other))
    }

    fn overflowing_sub(self, other: Self) -> (Self, bool) {
        (self.wrapping_sub(other), self.sub_overflows(other))
    }

    fn overflowing_mul(self, other: Self) -> (Self, bool) {
        (self.wrapping_mul(other), self.mul_overflows(other))
    }

    fn checked_add(self, other: Self) -> Option<Self> {
        (!self.add_overflows(other)).then_some(self.wrapping_add(other))
    }

    fn checked_sub(self, other: Self) -> Option<Self> {
        (!self.sub_overflows(other)).then_some(self.wrapping_sub(other))
    }

    fn checked_mul(self, other: Self) -> Option<Self> {
        (!self.mul_overflows(other)).then_some(self.wrapping_mul(other))
    }

    fn checked_div(self, other: Self) -> Option<Self> {
        let overflows = Self::LEAST < Self::ZERO && self == Self::LEAST && other == !Self::ZERO;
        (other != Self::ZERO && !overflows).then(|| self / other)
    }

    fn checked_rem(self, other: Self) -> Option<Self> {
        self.checked_div(other).map(|_| self % other)
    }

    fn saturating_add(self, other: Self) -> Self {
        let end = if other.is_below_zero() { Self::LEAST } else { Self::MOST };
        if self.add_overflows(other) { end } else { self.wrapping_add(other) }
    }

    fn saturating_sub(self, other: Self) -> Self {
        let end = if other.is_below_zero() { Self::MOST } else { Self::LEAST };
        if self.sub_overflows(other) { end } else { self.wrapping_sub(other) }
    }

    fn saturating_mul(self, other: Self) -> Self {
        let end =
            if self.is_below_zero() == other.is_below_zero() { Self::MOST } else { Self::LEAST };
        if self.mul_overflows(other) { end } else { self.wrapping_mul(other) }
    }

    fn is_negative(self) -> bool
    where
        Self: Signed,
    {
        self.is_below_zero()
    }

    fn is_positive(self) -> bool
    where
        Self: Signed,
    {
        self > Self::ZERO
    }

    #[track_caller]
    fn abs(self) -> Self
    where
        Self: Signed,
    {
        if self.is_below_zero() { self.negated() } else { self }
    }

    fn wrapping_abs(self) -> Self
    where
        Self: Signed,
    {
        self.size()
    }

    fn unsigned_abs(self) -> Self::Unsigned
    where
        Self: Signed,
    {
        self.size().cast()
    }

    fn abs_diff(self, other: Self) -> Self::Unsigned {
        self.max(other).wrapping_sub(self.min(other)).cast()
    }

    fn signum(self) -> Self
    where
        Self: Signed,
    {
        self.sign()
    }

    #[track_caller]
    fn clamp(self, least: Self, most: Self) -> Self {
        assert!(least <= most, "min > max. min = {least:?}, max = {most:?}");
        self.max(least).min(most)
    }

    #[track_caller]
    fn pow(self, exponent: u32) -> Self {
        let (mut power, mut square, mut rest) = (Self::ONE, self, exponent);
        while rest != 0 {
            if rest % 2 == 1 {
                power = power * square;
            }
            rest /= 2;
            if rest != 0 {
                square = square * square;
            }
        }
        power
    }

    #[track_caller]
    fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if rest.is_below_zero() { rest.wrapping_add(divisor.size()) } else { rest }
    }

    #[track_caller]
    fn div_euclid(self, divisor: Self) -> Self {
        let quotient = self / divisor;
        if (self % divisor).is_below_zero() { quotient - divisor.sign() } else { quotient }
    }

    #[track_caller]
    fn div_ceil(self, divisor: Self) -> Self
    where
        Self: Unsigned,
    {
        self / divisor + (self % divisor).min(Self::ONE)
    }

    #[track_caller]
    fn next_multiple_of(self, step: Self) -> Self
    where
        Self: Unsigned,
    {
        let rest = self % step;
        if rest == Self::ZERO { self } else { self + (step - rest) }
    }

    fn is_multiple_of(self, step: Self) -> bool
    where
        Self: Unsigned,
    {
        if step == Self::ZERO { self == Self::ZERO } else { self % step == Self::ZERO }
    }

    fn is_power_of_two(self) -> bool
    where
        Self: Unsigned,
    {
        self.count_ones() == 1
    }

    #[track_caller]
    fn next_power_of_two(self) -> Self
    where
        Self: Unsigned,
    {
        if self <= Self::ONE {
            Self::ONE
        } else {
            (Self::MOST >> (self - Self::ONE).leading_zeros()) + Self::ONE
        }
    }

    #[track_caller]
    fn ilog2(self) -> u32 {
        assert!(self > Self::ZERO, "argument of integer logarithm must be positive");
        Self::WIDTH - 1 - self.leading_zeros()
    }
}

macro_rules! integers {
    ($kind:ident; $($ty:ident: $unsigned:ty),*) => {$(
        impl $kind for $ty {}

        impl Integer for $ty {
            type Unsigned = $unsigned;
            const ZERO: $ty = 0;
            const ONE: $ty = 1;
            const LEAST: $ty = $ty::MIN;
            const MOST: $ty = $ty::MAX;
            const WIDTH: u32 = $ty::BITS;
        }

        impl IntegerMethods for $ty {}
    )*};
}

integers!(Unsigned; u8: u8, u16: u16, u32: u32, u64: u64, usize: usize);
integers!(Signed; i8: u8, i16: u16, i32: u32, i64: u64, isize: usize);
