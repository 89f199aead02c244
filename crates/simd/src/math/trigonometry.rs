//! Circular functions and their inverses.

use std::f64::consts::FRAC_2_PI;

use super::Coefficients;
use crate::{FloatRegister, Floats, Mask};

impl<R: FloatRegister> Floats<R> {
    /// Sine and cosine, and the lanes that are too large for this way of finding them.
    #[inline(always)]
    fn reduced_sin_cos(self) -> (Self, Self, Mask<R::Mask>) {
        let x = self.abs();
        // The sum keeps the nearest number of quarter turns in its last bits.
        let shifter = Self::of(R::Scalar::ROUNDER);
        let shifted = x.mul_add(Self::of(FRAC_2_PI), shifter);
        let quarters = shifted - shifter;
        let mut r = x;
        for part in R::Scalar::HALF_PI {
            r = quarters.mul_add(Self::of(-part), r);
        }

        let z = r * r;
        let sin = (r * z).mul_add(z.polynomial(R::Scalar::SIN), r);
        let cos = z.polynomial(R::Scalar::COS).mul_add(z, Self::of(-0.5)).mul_add(z, Self::of(1.0));

        let odd = Self(shifted.0.shl(R::Scalar::BITS - 1));
        let second_half = Self(shifted.0.shl(R::Scalar::BITS - 2)).sign();
        let swap = Self::of(1.0).flip(odd).less_than(Self::of(0.0));
        // The reduction is exact only with a fused product.
        let large = Self::of(R::Scalar::REDUCIBLE).less_than(x) | Mask::splat(!R::FUSED);
        (
            Self::select(swap, cos, sin).flip(second_half.flip(self.sign())),
            Self::select(swap, sin, cos).flip(second_half.flip(odd)),
            large,
        )
    }

    /// Sine and cosine of any angle, each within 2 ulp.
    #[inline(always)]
    pub fn sin_cos(self) -> (Self, Self) {
        let (sin, cos, large) = self.reduced_sin_cos();
        if large.any() {
            std::hint::cold_path();
            return (self.or_scalar(sin, large, f64::sin), self.or_scalar(cos, large, f64::cos));
        }
        (sin, cos)
    }

    /// The sine of any angle, within 2 ulp.
    #[inline(always)]
    pub fn sin(self) -> Self {
        let (sin, _, large) = self.reduced_sin_cos();
        self.or_scalar(sin, large, f64::sin)
    }

    /// The cosine of any angle, within 2 ulp.
    #[inline(always)]
    pub fn cos(self) -> Self {
        let (_, cos, large) = self.reduced_sin_cos();
        self.or_scalar(cos, large, f64::cos)
    }

    /// The tangent of any angle, within 4 ulp.
    #[inline(always)]
    pub fn tan(self) -> Self {
        let (sin, cos, large) = self.reduced_sin_cos();
        self.or_scalar(sin / cos, large, f64::tan)
    }

    /// The arctangent, within 2 ulp.
    #[inline(always)]
    pub fn atan(self) -> Self {
        let (x, one) = (self.abs(), Self::of(1.0));
        let steep = one.less_than(x);
        let t = Self::select(steep, one / x, x);
        let z = t * t;
        let angle = (t * z).mul_add(z.polynomial(R::Scalar::ATAN), t);
        let [high, low, _] = R::Scalar::HALF_PI;
        Self::select(steep, Self::of(high) - (angle - Self::of(low)), angle).flip(self.sign())
    }
}
