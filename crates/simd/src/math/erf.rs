//! The error function.

use super::Coefficients;
use crate::{FloatRegister, Floats};

impl<R: FloatRegister> Floats<R> {
    /// The error function, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn erf(self) -> Self {
        let (x, one) = (self.abs().capped_at(R::Scalar::ERF_SATURATED), Self::of(1.0));
        let inner = x.mul_add((x * x).polynomial(R::Scalar::ERF), x);
        let outer = -(x - one).polynomial(R::Scalar::LN_ERFC).finite_exp_m1();
        Self::select(x.less_than(one), inner, outer).flip(self.sign())
    }
}
