//! Circular functions and their inverses.

use std::f64::consts::FRAC_2_PI;

use super::Coefficients;
use crate::{FloatRegister, Floats, Mask};

impl<R: FloatRegister> Floats<R> {
    /// Sine and cosine, and the lanes that are too large for this way of finding them.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sin_cos(self) -> (Self, Self) {
        let (sin, cos, large) = self.reduced_sin_cos();
        if large.any() {
            std::hint::cold_path();
            return (self.or_scalar(sin, large, f64::sin), self.or_scalar(cos, large, f64::cos));
        }
        (sin, cos)
    }

    /// The sine of any angle, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sin(self) -> Self {
        let (sin, _, large) = self.reduced_sin_cos();
        self.or_scalar(sin, large, f64::sin)
    }

    /// The cosine of any angle, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cos(self) -> Self {
        let (_, cos, large) = self.reduced_sin_cos();
        self.or_scalar(cos, large, f64::cos)
    }

    /// The tangent of any angle, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tan(self) -> Self {
        let (sin, cos, large) = self.reduced_sin_cos();
        self.or_scalar(sin / cos, large, f64::tan)
    }

    /// The arctangent of a number in [0, 1].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reduced_atan(self) -> Self {
        let z = self * self;
        (self * z).mul_add(z.polynomial(R::Scalar::ATAN), self)
    }

    /// The arctangent, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn atan(self) -> Self {
        let (x, one) = (self.abs(), Self::of(1.0));
        let steep = one.less_than(x);
        let angle = Self::select(steep, one / x, x).reduced_atan();
        let [high, low, _] = R::Scalar::HALF_PI;
        Self::select(steep, Self::of(high) - (angle - Self::of(low)), angle).flip(self.sign())
    }

    /// The angle of the point (`other`, `self`), as [`f32::atan2`], within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn atan2(self, other: Self) -> Self {
        let (x, y, zero) = (other.abs(), self.abs(), Self::of(0.0));
        let steep = x.less_than(y);
        let (short, long) = (Self::select(steep, x, y), Self::select(steep, y, x));
        // At the origin, the signs of the zeros alone decide.
        let slope = Self::select(long.equals(zero), short, short / long);
        // The angle is measured from the nearest axis, which is this many quarter turns round.
        let quarters = Self::select(other.is_sign_negative(), Self::of(2.0), zero);
        let quarters = Self::select(steep, Self::of(1.0), quarters);
        let angle = slope.reduced_atan().flip(Self::select(steep, -other, other).sign());
        let [high, low, _] = R::Scalar::HALF_PI;
        let angle = quarters.mul_add(Self::of(high), quarters.mul_add(Self::of(low), angle));
        // Two infinities have an angle but no slope.
        self.or_scalar_with(other, angle.flip(self.sign()), !slope.equals(slope), f64::atan2)
    }

    /// An arcsine as a sum of two terms, and the lanes that are beyond ±½. There it is the arcsine
    /// of √((1 − |x|)/2), which is half of acos(|x|); elsewhere it is that of |x|.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reduced_asin(self) -> (Self, Self, Mask<R::Mask>) {
        let (x, half) = (self.abs(), Self::of(0.5));
        let outer = half.less_than(x);
        let z = Self::select(outer, x.mul_add(-half, half), x * x);
        let head = Self::select(outer, z.sqrt(), x);
        (head, head * z * z.polynomial(R::Scalar::ASIN), outer)
    }

    /// π/2 − (`self` + `tail`).
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complement(self, tail: Self) -> Self {
        let [high, low, _] = R::Scalar::HALF_PI;
        let (difference, lost) = Self::of(high).exact_sum(-self);
        difference + (lost - (tail - Self::of(low)))
    }

    /// The arcsine, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn asin(self) -> Self {
        let (head, tail, outer) = self.reduced_asin();
        Self::select(outer, (head + head).complement(tail + tail), head + tail).flip(self.sign())
    }

    /// The arccosine, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn acos(self) -> Self {
        let (head, tail, outer) = self.reduced_asin();
        let inner = head.flip(self.sign()).complement(tail.flip(self.sign()));
        let half = Self::select(self.less_than(Self::of(0.0)), head.complement(tail), head + tail);
        Self::select(outer, half + half, inner)
    }
}
