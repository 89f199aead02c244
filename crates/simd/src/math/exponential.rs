//! Exponentials. Each is 2ⁿ exp(r), with an integer n and |r| ≤ ln(2)/2.

use std::f64::consts::{LN_2, LOG2_E};

use super::Coefficients;
use crate::{FloatRegister, Floats};

impl<R: FloatRegister> Floats<R> {
    /// 2 to the power of ± this is infinite or zero, and `scaled` can still apply it.
    const SATURATING_EXPONENT: f64 = 1.5 * R::Scalar::BIAS;
    /// The same for a power of e.
    pub(super) const EXP_SATURATED: f64 = Self::SATURATING_EXPONENT * LN_2;
    /// Up to here, 2ⁿ is finite.
    pub(super) const EXP_FINITE: f64 = R::Scalar::BIAS * LN_2;

    /// The n, head and tail for which exp(`self` + `low`) is 2ⁿ (1 + head + tail). The head has no
    /// rounding error, and the tail is small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reduced_exp(self, low: Self) -> (Self, Self, Self) {
        let n = self.rounded_product(LOG2_E);
        let [ln_2_high, ln_2_low] = R::Scalar::LN_2;
        let head = n.mul_add(Self::of(-ln_2_high), self);
        let low = n.mul_add(Self::of(-ln_2_low), low);
        let r = head + low;
        (n, head, (r * r).mul_add(r.polynomial(R::Scalar::EXP), low))
    }

    /// exp(`self` + `low`), for a tiny `low`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn exp_of_sum(self, low: Self) -> Self {
        // Gaussians underflow all the time, so that must not take a cold path.
        let x = self.raised_to(-Self::EXP_SATURATED).capped_at(Self::EXP_SATURATED);
        let (n, head, tail) = x.reduced_exp(low);
        (head + tail + Self::of(1.0)).scaled(n)
    }

    /// exp(`self`) − 1, from −40 to `EXP_FINITE`. A zero may lose its sign.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finite_exp_m1(self) -> Self {
        let (n, head, tail) = self.reduced_exp(Self::of(-0.0));
        let scale = n.power_of_two();
        scale.mul_add(tail, scale.mul_add(head, scale - Self::of(1.0)))
    }

    /// e to the power of `self`, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp(self) -> Self {
        // Unlike a positive zero, a negative one is a term that the compiler may drop.
        self.exp_of_sum(Self::of(-0.0))
    }

    /// 2 to the power of `self`, within 2 ulp, and exact for an integer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp2(self) -> Self {
        let x = self.raised_to(-Self::SATURATING_EXPONENT).capped_at(Self::SATURATING_EXPONENT);
        let n = x.rounded_product(1.0);
        let r = (x - n) * Self::of(LN_2);
        ((r * r).mul_add(r.polynomial(R::Scalar::EXP), r) + Self::of(1.0)).scaled(n)
    }

    /// exp(`self`) − 1, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp_m1(self) -> Self {
        // Below −40, it rounds to −1 in either precision.
        let result = self.raised_to(-40.0).finite_exp_m1().copysign(self);
        self.or_scalar(result, Self::of(Self::EXP_FINITE).less_than(self), f64::exp_m1)
    }
}
