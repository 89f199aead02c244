//! Counting, moving and shifting the bits of an integer.

use vicugna_ir::UnaryOp;
use vicugna_macros::device;

use super::{IntegerMethods, Internal, Signs, unless_overflowed};
use crate::__private::builtin::unary;

#[device(unsafe twins_only)]
pub trait BitMethods: IntegerMethods {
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

    // Hosts and devices are little-endian.

    fn to_le(self) -> Self {
        self
    }

    fn from_le(value: Self) -> Self {
        value
    }

    fn to_be(self) -> Self {
        self.swap_bytes()
    }

    fn from_be(value: Self) -> Self {
        value.swap_bytes()
    }

    fn overflowing_shl(self, count: u32) -> (Self, bool) {
        (self.wrapping_shl(count), count >= Self::WIDTH)
    }

    fn overflowing_shr(self, count: u32) -> (Self, bool) {
        (self.wrapping_shr(count), count >= Self::WIDTH)
    }

    fn checked_shl(self, count: u32) -> Option<Self> {
        unless_overflowed(self.overflowing_shl(count))
    }

    fn checked_shr(self, count: u32) -> Option<Self> {
        unless_overflowed(self.overflowing_shr(count))
    }

    #[track_caller]
    fn strict_shl(self, count: u32) -> Self {
        let (result, overflows) = self.overflowing_shl(count);
        assert!(!overflows, "attempt to shift left with overflow");
        result
    }

    #[track_caller]
    fn strict_shr(self, count: u32) -> Self {
        let (result, overflows) = self.overflowing_shr(count);
        assert!(!overflows, "attempt to shift right with overflow");
        result
    }

    unsafe fn unchecked_shl(self, count: u32) -> Self {
        self.wrapping_shl(count)
    }

    unsafe fn unchecked_shr(self, count: u32) -> Self {
        self.wrapping_shr(count)
    }

    fn unbounded_shl(self, count: u32) -> Self {
        if count < Self::WIDTH { self.wrapping_shl(count) } else { Self::ZERO }
    }

    fn unbounded_shr(self, count: u32) -> Self {
        let sign = if self.is_below_zero() { !Self::ZERO } else { Self::ZERO };
        if count < Self::WIDTH { self.wrapping_shr(count) } else { sign }
    }
}

impl<T: IntegerMethods> BitMethods for T {}
