//! Logarithms. With x = m × 2ᵏ, each rests on ln(m) = 2 atanh(s), where s = (m − 1)/(m + 1).

use super::Coefficients;
use crate::{FloatRegister, Floats};

/// This factor makes any subnormal number normal.
const TWO_TO_THE_64: f64 = 18_446_744_073_709_551_616.0;

impl<R: FloatRegister> Floats<R> {
    /// `logarithm` where `self` is positive and finite, and elsewhere what every logarithm gives.
    /// It has no branch, so that rustc can vectorise a loop over plain numbers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_special_logarithms(self, logarithm: Self) -> Self {
        let zero = Self::of(0.0);
        let not_positive =
            Self::select(self.equals(zero), Self::of(f64::NEG_INFINITY), Self::of(f64::NAN));
        let positive = Self::select(self.at_most(Self::of(R::Scalar::GREATEST)), logarithm, self);
        Self::select(zero.less_than(self), positive, not_positive)
    }

    /// The k, head and tail for which the logarithm of a positive finite `self` is
    /// k ln(2) + head + tail. The head has no rounding error, and the tail is small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reduced_ln(self) -> (Self, Self, Self) {
        let is_subnormal = self.less_than(Self::of(R::Scalar::LEAST));
        let (m, k) = (self * Self::select(is_subnormal, Self::of(TWO_TO_THE_64), Self::of(1.0)))
            .split_exponent();
        let k = k - Self::select(is_subnormal, Self::of(64.0), Self::of(0.0));
        let f = m - Self::of(1.0);
        let s = f / (m + Self::of(1.0));
        let z = s * s;
        // 2s = f − f²/2 + s f²/2, which leaves the division's error to the smallest term.
        let half_square = Self::of(0.5) * f * f;
        let series = z.mul_add(z.polynomial(R::Scalar::ATANH), half_square);
        (k, f, s.mul_add(series, -half_square))
    }

    /// ln(`self`) + `low`, for a positive finite `self` and a tiny `low`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ln_plus(self, low: Self) -> Self {
        let (k, head, tail) = self.reduced_ln();
        let [ln_2_high, ln_2_low] = R::Scalar::LN_2;
        k.mul_add(Self::of(ln_2_high), head + (tail + k.mul_add(Self::of(ln_2_low), low)))
    }

    /// The logarithm of a positive finite `self` to any base, given those of 2 and e.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn logarithm(self, of_two: [f64; 2], of_e: [f64; 2]) -> Self {
        let (k, head, tail) = self.reduced_ln();
        let low = head.mul_add(Self::of(of_e[1]), k * Self::of(of_two[1]));
        let factor = Self::of(of_e[0]);
        let low = tail.mul_add(factor, low);
        let of_m = if R::FUSED {
            head.mul_add(factor, low)
        } else {
            // The product of two halves is exact, so that the largest term still rounds only once.
            let (a, b) = (head.upper_half(), factor.upper_half());
            a * b + ((head - a) * factor + a * (factor - b) + low)
        };
        k.mul_add(Self::of(of_two[0]), of_m)
    }

    /// ln(1 + `self`), for a finite `self` above −1. A zero may lose its sign.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finite_ln_1p(self) -> Self {
        let sum = self + Self::of(1.0);
        // What the sum rounds away enters through the derivative.
        let lost = self - (sum - Self::of(1.0));
        sum.ln_plus(lost / sum)
    }

    /// The logarithm of a positive normal `self` as a sum of two numbers, which has enough further
    /// bits to be multiplied by any exponent. It needs a fused product.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn extended_ln(self) -> (Self, Self) {
        let (one, two) = (Self::of(1.0), Self::of(2.0));
        let (m, k) = self.split_exponent();
        let f = m - one;
        let (divisor, divisor_low) = two.exact_sum(f);
        let inverse = one / divisor;
        let s = f * inverse;
        let s_low = (-s).mul_add(divisor_low, (-s).mul_add(divisor, f)) * inverse;

        // Of 2s + 2s³/3 + …, only the first two terms need the further bits.
        let (z, z_low) = s.exact_product(s);
        let (cube, cube_low) = z.exact_product(s);
        let [factor, factor_low] = R::Scalar::TWO_THIRDS;
        let (cubic, low) = cube.exact_product(Self::of(factor));
        let low = z_low.mul_add(s, cube_low).mul_add(Self::of(factor), low);
        let low = cube.mul_add(Self::of(factor_low), low);
        // The derivative of the series is 2 (1 + z + z² + …).
        let low = (s_low + s_low).mul_add(z.mul_add(z, z) + one, low);
        let low = (cube * z).mul_add(z.polynomial(R::Scalar::ATANH_TAIL), low);

        let [ln_2_high, ln_2_low] = R::Scalar::LN_2;
        let (sum, first_loss) = (k * Self::of(ln_2_high)).exact_sum(s + s);
        let (sum, second_loss) = sum.exact_sum(cubic);
        sum.exact_sum(k.mul_add(Self::of(ln_2_low), first_loss + second_loss) + low)
    }

    /// The natural logarithm, within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ln(self) -> Self {
        self.with_special_logarithms(self.ln_plus(Self::of(-0.0)))
    }

    /// The logarithm to base 2, within 2 ulp, and exact for a power of 2.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn log2(self) -> Self {
        let result = self.logarithm([1.0, 0.0], R::Scalar::LOG2_E);
        self.with_special_logarithms(result)
    }

    /// The logarithm to base 10, within 2 ulp, and exact for a power of 10.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn log10(self) -> Self {
        let result = self.logarithm(R::Scalar::LOG10_2, R::Scalar::LOG10_E);
        self.with_special_logarithms(result)
    }

    /// ln(1 + `self`), within 2 ulp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ln_1p(self) -> Self {
        let outside = !(self + Self::of(1.0)).is_positive_normal();
        self.or_scalar(self.finite_ln_1p().copysign(self), outside, f64::ln_1p)
    }
}
