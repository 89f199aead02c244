//! Sums, differences, products and negations, in each way of treating an overflow.

use vicugna_macros::device;

use super::{IntegerMethods, Internal, Signs, unless_overflowed};

#[device(unsafe twins_only)]
pub trait OverflowMethods: IntegerMethods {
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

    fn overflowing_neg(self) -> (Self, bool) {
        Self::ZERO.overflowing_sub(self)
    }

    fn checked_neg(self) -> Option<Self> {
        unless_overflowed(self.overflowing_neg())
    }

    #[track_caller]
    fn strict_add(self, other: Self) -> Self {
        let (result, overflows) = self.overflowing_add(other);
        assert!(!overflows, "attempt to add with overflow");
        result
    }

    #[track_caller]
    fn strict_sub(self, other: Self) -> Self {
        let (result, overflows) = self.overflowing_sub(other);
        assert!(!overflows, "attempt to subtract with overflow");
        result
    }

    #[track_caller]
    fn strict_mul(self, other: Self) -> Self {
        let (result, overflows) = self.overflowing_mul(other);
        assert!(!overflows, "attempt to multiply with overflow");
        result
    }

    #[track_caller]
    fn strict_neg(self) -> Self {
        let (result, overflows) = self.overflowing_neg();
        assert!(!overflows, "attempt to negate with overflow");
        result
    }

    unsafe fn unchecked_add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    unsafe fn unchecked_sub(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    unsafe fn unchecked_mul(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }
}

impl<T: IntegerMethods> OverflowMethods for T {}

/// Sums and differences with an integer of the other signedness.
#[device(unsafe twins_only)]
pub(super) trait MixedSigns: IntegerMethods {
    fn plus_opposite(self, other: Self::Opposite) -> (Self, bool) {
        let (sum, overflows) = self.overflowing_add(other.cast());
        (sum, overflows != other.has_top_bit())
    }

    fn minus_opposite(self, other: Self::Opposite) -> (Self, bool) {
        let (difference, overflows) = self.overflowing_sub(other.cast());
        (difference, overflows != other.has_top_bit())
    }
}

impl<T: IntegerMethods> MixedSigns for T {}
