//! The sign, exponent and fraction of a float, taken apart and put together.

use std::f64::consts::SQRT_2;

use super::Coefficients;
use crate::{FloatRegister, Floats, Mask};

impl<R: FloatRegister> Floats<R> {
    /// Only the sign bit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn sign(self) -> Self {
        Self(self.0.and(Self::of(-0.0).0))
    }

    /// Negated where `sign`, which has no other bit, has its sign bit set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn flip(self, sign: Self) -> Self {
        Self(self.0.xor(sign.0))
    }

    /// Where `self` is positive, finite and not subnormal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_positive_normal(self) -> Mask<R::Mask> {
        self.is_between(R::Scalar::LEAST, R::Scalar::GREATEST)
    }

    /// `self` without the lower half of its significant bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn upper_half(self) -> Self {
        let dropped = R::Scalar::FRACTION_BITS / 2 + 1;
        Self(self.0.shr(dropped).shl(dropped))
    }

    /// The integer nearest to `self * factor`, which must be small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn rounded_product(self, factor: f64) -> Self {
        let shifter = Self::of(R::Scalar::ROUNDER);
        self.mul_add(Self::of(factor), shifter) - shifter
    }

    /// 2 to the power of `self`, which must be the exponent of a normal number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn power_of_two(self) -> Self {
        // The sum keeps the biased exponent in its last bits.
        let shifted = self + Self::of(R::Scalar::ROUNDER + R::Scalar::BIAS);
        Self(shifted.0.shl(R::Scalar::FRACTION_BITS))
    }

    /// `self` × 2ⁿ. With two factors, a result may overflow or be subnormal, and rounds only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn scaled(self, n: Self) -> Self {
        let half = n.rounded_product(0.5);
        self * half.power_of_two() * (n - half).power_of_two()
    }

    /// The m in [√½, √2] and the integer k for which a positive normal `self` is m × 2ᵏ.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn split_exponent(self) -> (Self, Self) {
        let (one, shifter) = (Self::of(1.0), Self::of(R::Scalar::ROUNDER));
        // An infinity has the exponent's bits and no others.
        let exponent = self.0.and(Self::of(f64::INFINITY).0);
        let m = Self(self.0.xor(exponent).or(one.0));
        let shifted = Self(exponent.shr(R::Scalar::FRACTION_BITS).or(shifter.0));
        let k = shifted - Self::of(R::Scalar::ROUNDER + R::Scalar::BIAS);
        let upper = Self::of(SQRT_2).less_than(m);
        (Self::select(upper, m * Self::of(0.5), m), Self::select(upper, k + one, k))
    }
}
