//! The methods that only signed integers have.

use vicugna_macros::device;

use super::overflow::MixedSigns;
use super::{IntegerMethods, Internal, Signs, unless_overflowed};

#[device(unsafe twins_only)]
pub trait SignedMethods: IntegerMethods {
    fn cast_unsigned(self) -> Self::Opposite {
        self.cast()
    }

    fn is_negative(self) -> bool {
        self.is_below_zero()
    }

    fn is_positive(self) -> bool {
        self > Self::ZERO
    }

    #[track_caller]
    fn abs(self) -> Self {
        if self.is_below_zero() { self.negated() } else { self }
    }

    fn wrapping_abs(self) -> Self {
        self.size()
    }

    fn unsigned_abs(self) -> Self::Unsigned {
        self.size().cast()
    }

    fn signum(self) -> Self {
        self.sign()
    }

    fn overflowing_abs(self) -> (Self, bool) {
        (self.size(), self == Self::LEAST)
    }

    fn checked_abs(self) -> Option<Self> {
        unless_overflowed(self.overflowing_abs())
    }

    #[track_caller]
    fn strict_abs(self) -> Self {
        let (result, overflows) = self.overflowing_abs();
        assert!(!overflows, "attempt to negate with overflow");
        result
    }

    fn saturating_abs(self) -> Self {
        self.checked_abs().unwrap_or(Self::MOST)
    }

    fn saturating_neg(self) -> Self {
        self.checked_neg().unwrap_or(Self::MOST)
    }

    unsafe fn unchecked_neg(self) -> Self {
        self.wrapping_neg()
    }

    fn checked_isqrt(self) -> Option<Self> {
        (self >= Self::ZERO).then(|| self.isqrt())
    }

    fn overflowing_add_unsigned(self, other: Self::Opposite) -> (Self, bool) {
        self.plus_opposite(other)
    }

    fn wrapping_add_unsigned(self, other: Self::Opposite) -> Self {
        self.wrapping_add(other.cast())
    }

    fn checked_add_unsigned(self, other: Self::Opposite) -> Option<Self> {
        unless_overflowed(self.overflowing_add_unsigned(other))
    }

    #[track_caller]
    fn strict_add_unsigned(self, other: Self::Opposite) -> Self {
        let (result, overflows) = self.overflowing_add_unsigned(other);
        assert!(!overflows, "attempt to add with overflow");
        result
    }

    fn saturating_add_unsigned(self, other: Self::Opposite) -> Self {
        self.checked_add_unsigned(other).unwrap_or(Self::MOST)
    }

    fn overflowing_sub_unsigned(self, other: Self::Opposite) -> (Self, bool) {
        self.minus_opposite(other)
    }

    fn wrapping_sub_unsigned(self, other: Self::Opposite) -> Self {
        self.wrapping_sub(other.cast())
    }

    fn checked_sub_unsigned(self, other: Self::Opposite) -> Option<Self> {
        unless_overflowed(self.overflowing_sub_unsigned(other))
    }

    #[track_caller]
    fn strict_sub_unsigned(self, other: Self::Opposite) -> Self {
        let (result, overflows) = self.overflowing_sub_unsigned(other);
        assert!(!overflows, "attempt to subtract with overflow");
        result
    }

    fn saturating_sub_unsigned(self, other: Self::Opposite) -> Self {
        self.checked_sub_unsigned(other).unwrap_or(Self::LEAST)
    }
}
