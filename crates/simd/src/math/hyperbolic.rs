//! Hyperbolic functions and their inverses, written so that nothing cancels near zero.
//!
//! The inverses leave their rare lanes to libm, because std's lose accuracy or overflow early.

use crate::{FloatRegister, Floats};

/// Up to here, a square is finite in either precision.
const SQUARABLE: f64 = 1e19;

impl<R: FloatRegister> Floats<R> {
    /// The hyperbolic sine, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sinh(self) -> Self {
        let x = self.abs();
        let t = x.finite_exp_m1();
        let result = Self::of(0.5) * (t + t / (t + Self::of(1.0)));
        self.or_scalar(result.flip(self.sign()), Self::of(Self::EXP_FINITE).less_than(x), f64::sinh)
    }

    /// The hyperbolic cosine, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cosh(self) -> Self {
        let (x, half) = (self.abs(), Self::of(0.5));
        let exp = x.exp();
        let result = exp.mul_add(half, half / exp);
        self.or_scalar(result, Self::of(Self::EXP_FINITE).less_than(x), f64::cosh)
    }

    /// The hyperbolic tangent, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tanh(self) -> Self {
        // Beyond 20, it rounds to 1 in either precision.
        let x = self.abs().capped_at(20.0);
        let t = (x + x).finite_exp_m1();
        (t / (t + Self::of(2.0))).flip(self.sign())
    }

    /// The inverse hyperbolic sine, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn asinh(self) -> Self {
        let (x, one) = (self.abs(), Self::of(1.0));
        let result = (x + x * x / (one + x.mul_add(x, one).sqrt())).finite_ln_1p();
        self.or_scalar(result.flip(self.sign()), !x.at_most(Self::of(SQUARABLE)), libm::asinh)
    }

    /// The inverse hyperbolic cosine, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn acosh(self) -> Self {
        // libm's has finite results for some negative arguments.
        fn scalar(x: f64) -> f64 {
            if x < 1.0 { f64::NAN } else { libm::acosh(x) }
        }
        let t = self - Self::of(1.0);
        let result = (t + t.mul_add(t, t + t).sqrt()).finite_ln_1p();
        self.or_scalar(result, !self.is_between(1.0, SQUARABLE), scalar)
    }

    /// The inverse hyperbolic tangent, within 4 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn atanh(self) -> Self {
        let (x, one) = (self.abs(), Self::of(1.0));
        let result = Self::of(0.5) * ((x + x) / (one - x)).finite_ln_1p();
        self.or_scalar(result.flip(self.sign()), !x.less_than(one), libm::atanh)
    }
}
