//! The methods that only unsigned integers have.

use vicugna_macros::device;

use super::overflow::MixedSigns;
use super::{IntegerMethods, Internal, Signs, unless_overflowed};

/// The upper half of a product of 128 bits, from the products of halves.
#[device]
fn upper_product(a: u64, b: u64) -> u64 {
    let (a_high, a_low) = (a >> 32, a & 0xffff_ffff);
    let (b_high, b_low) = (b >> 32, b & 0xffff_ffff);
    let first = a_high * b_low + ((a_low * b_low) >> 32);
    let second = a_low * b_high + (first & 0xffff_ffff);
    a_high * b_high + (first >> 32) + (second >> 32)
}

#[device(unsafe twins_only)]
pub trait UnsignedMethods: IntegerMethods {
    fn cast_signed(self) -> Self::Opposite {
        self.cast()
    }

    #[track_caller]
    fn div_ceil(self, divisor: Self) -> Self {
        self / divisor + (self % divisor).min(Self::ONE)
    }

    #[track_caller]
    fn next_multiple_of(self, step: Self) -> Self {
        let rest = self % step;
        if rest == Self::ZERO { self } else { self + (step - rest) }
    }

    fn is_multiple_of(self, step: Self) -> bool {
        if step == Self::ZERO { self == Self::ZERO } else { self % step == Self::ZERO }
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    #[track_caller]
    fn next_power_of_two(self) -> Self {
        if self <= Self::ONE {
            Self::ONE
        } else {
            (Self::MOST >> (self - Self::ONE).leading_zeros()) + Self::ONE
        }
    }

    fn checked_next_multiple_of(self, step: Self) -> Option<Self> {
        let rest = self.checked_rem(step)?;
        if rest == Self::ZERO { Some(self) } else { self.checked_add(step - rest) }
    }

    fn checked_next_power_of_two(self) -> Option<Self> {
        (self <= Self::ONE << (Self::WIDTH - 1)).then(|| self.next_power_of_two())
    }

    fn checked_signed_diff(self, other: Self) -> Option<Self::Opposite> {
        let difference = self.wrapping_sub(other);
        (difference.has_top_bit() == (self < other)).then_some(difference.cast())
    }

    fn overflowing_add_signed(self, other: Self::Opposite) -> (Self, bool) {
        self.plus_opposite(other)
    }

    fn wrapping_add_signed(self, other: Self::Opposite) -> Self {
        self.wrapping_add(other.cast())
    }

    fn checked_add_signed(self, other: Self::Opposite) -> Option<Self> {
        unless_overflowed(self.overflowing_add_signed(other))
    }

    #[track_caller]
    fn strict_add_signed(self, other: Self::Opposite) -> Self {
        let (result, overflows) = self.overflowing_add_signed(other);
        assert!(!overflows, "attempt to add with overflow");
        result
    }

    fn saturating_add_signed(self, other: Self::Opposite) -> Self {
        self.checked_add_signed(other).unwrap_or(if other.is_below_zero() {
            Self::LEAST
        } else {
            Self::MOST
        })
    }

    fn overflowing_sub_signed(self, other: Self::Opposite) -> (Self, bool) {
        self.minus_opposite(other)
    }

    fn wrapping_sub_signed(self, other: Self::Opposite) -> Self {
        self.wrapping_sub(other.cast())
    }

    fn checked_sub_signed(self, other: Self::Opposite) -> Option<Self> {
        unless_overflowed(self.overflowing_sub_signed(other))
    }

    #[track_caller]
    fn strict_sub_signed(self, other: Self::Opposite) -> Self {
        let (result, overflows) = self.overflowing_sub_signed(other);
        assert!(!overflows, "attempt to subtract with overflow");
        result
    }

    fn saturating_sub_signed(self, other: Self::Opposite) -> Self {
        self.checked_sub_signed(other).unwrap_or(if other.is_below_zero() {
            Self::MOST
        } else {
            Self::LEAST
        })
    }

    fn carrying_add(self, other: Self, carry: bool) -> (Self, bool) {
        let (sum, first) = self.overflowing_add(other);
        let (sum, second) = sum.overflowing_add((carry as u8).cast());
        (sum, first | second)
    }

    fn borrowing_sub(self, other: Self, borrow: bool) -> (Self, bool) {
        let (difference, first) = self.overflowing_sub(other);
        let (difference, second) = difference.overflowing_sub((borrow as u8).cast());
        (difference, first | second)
    }

    fn carrying_mul(self, other: Self, carry: Self) -> (Self, Self) {
        let (a, b) = (self.cast::<u64>(), other.cast::<u64>());
        let high = if Self::WIDTH == 64 { upper_product(a, b) } else { (a * b) >> Self::WIDTH };
        let (low, overflows) = self.wrapping_mul(other).overflowing_add(carry);
        (low, (high + overflows as u64).cast())
    }

    fn carrying_mul_add(self, other: Self, carry: Self, term: Self) -> (Self, Self) {
        let (low, high) = self.carrying_mul(other, carry);
        let (low, overflows) = low.overflowing_add(term);
        (low, high + (overflows as u8).cast::<Self>())
    }
}
