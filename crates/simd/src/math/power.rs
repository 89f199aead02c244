//! Powers and roots.

use super::Coefficients;
use crate::{FloatRegister, Floats, Mask};

impl<R: FloatRegister> Floats<R> {
    /// `self` to the power of `exponent`, as [`f32::powf`], within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn powf(self, exponent: Self) -> Self {
        if !R::FUSED {
            // The logarithm gets its further bits from fused products.
            return self.or_scalar_with(exponent, self, Mask::splat(true), f64::powf);
        }
        let (x, zero) = (self.abs(), Self::of(0.0));
        let (ln, ln_low) = x.extended_ln();
        let (product, low) = exponent.exact_product(ln);
        let low = exponent.mul_add(ln_low, low);
        // The rounding error of a huge product is not tiny.
        let low = Self::select(product.abs().at_most(Self::of(Self::EXP_SATURATED)), low, zero);
        let vanishes = x.equals(zero) & zero.less_than(exponent);
        let magnitude = Self::select(vanishes, zero, product.exp_of_sum(low));

        let half = exponent * Self::of(0.5);
        let whole = exponent.floor().equals(exponent);
        let odd = whole & half.floor().less_than(half);
        let result = magnitude.flip(Self::select(odd, self.sign(), zero));

        let inside = (x.is_positive_normal() | vanishes)
            & (zero.at_most(self) | whole)
            & exponent.abs().at_most(Self::of(R::Scalar::GREATEST));
        self.or_scalar_with(exponent, result, !inside, f64::powf)
    }

    /// The cube root, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cbrt(self) -> Self {
        const CBRT_2: f64 = 1.2599210498948732;
        let (x, zero) = (self.abs(), Self::of(0.0));
        let (m, k) = x.split_exponent();
        let third = k.rounded_product(1.0 / 3.0);
        let rest = third.mul_add(Self::of(-3.0), k);
        let cube = m * rest.power_of_two();

        // The rest is −1, 0 or 1, so a parabola meets the cube roots of all three powers of 2.
        let (up, down) = (CBRT_2, 1.0 / CBRT_2);
        let factor = rest.polynomial(&[(up + down) / 2.0 - 1.0, (up - down) / 2.0, 1.0]);
        let mut root = (m.polynomial(R::Scalar::CBRT) * factor).toward_cbrt(cube);
        if R::Scalar::BITS == 64 {
            root = root.toward_cbrt(cube);
        }

        let is_zero = x.equals(zero);
        let result = Self::select(is_zero, zero, root * third.power_of_two()).flip(self.sign());
        self.or_scalar(result, !(x.is_positive_normal() | is_zero), libm::cbrt)
    }

    /// One step of Newton's method, which doubles the correct bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn toward_cbrt(self, cube: Self) -> Self {
        let square = self * self;
        self - square.mul_add(self, -cube) / (square * Self::of(3.0))
    }

    /// √(`self`² + `other`²), within 2 ulp even where the squares overflow or underflow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hypot(self, other: Self) -> Self {
        let sum = self.mul_add(self, other * other);
        let zero = Self::of(0.0);
        // The margin makes the rounding of a subnormal square negligible.
        let inside = sum.is_between(16.0 * R::Scalar::LEAST, R::Scalar::GREATEST)
            | (self.equals(zero) & other.equals(zero));
        self.or_scalar_with(other, sum.sqrt(), !inside, f64::hypot)
    }

    /// 1/√`self`, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rsqrt(self) -> Self {
        Self::of(1.0) / self.sqrt()
    }
}
