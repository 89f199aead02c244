//! The methods of std's floats, lane by lane. No lane's result depends on its neighbours.
//!
//! Errors are in units in the last place (ulp); `tests/math.rs` measures them.

mod coefficients;
mod exact;
mod trigonometry;

pub use coefficients::Coefficients;

use crate::{FloatRegister, Floats, MAX_LANES, Mask, Precision};

impl<R: FloatRegister> Floats<R> {
    /// A polynomial whose coefficients start with the highest power.
    #[inline(always)]
    fn polynomial(self, coefficients: &[f64]) -> Self {
        let mut sum = Self::of(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, Self::of(coefficient));
        }
        sum
    }

    /// Applies one of std's functions to each lane.
    #[inline(always)]
    fn each(self, function: fn(f64) -> f64) -> Self {
        #[cold]
        #[inline(never)]
        fn apply<T: Precision>(values: &mut [T], function: fn(f64) -> f64) {
            values.iter_mut().for_each(|value| *value = T::of(function((*value).into())));
        }
        let mut values: [_; MAX_LANES] = self.to_array();
        apply(&mut values[..Self::LANES], function);
        Self::load(&values)
    }

    /// `result`, but std's answer in the lanes that are `outside` the domain of a vector formula.
    #[inline(always)]
    fn or_scalar(self, result: Self, outside: Mask<R::Mask>, function: fn(f64) -> f64) -> Self {
        if !outside.any() {
            return result;
        }
        std::hint::cold_path();
        Self::select(outside, self.each(function), result)
    }

    /// Only the sign bit.
    #[inline(always)]
    fn sign(self) -> Self {
        Self(self.0.and(Self::of(-0.0).0))
    }

    /// Negated where `sign`, which has no other bit, has its sign bit set.
    #[inline(always)]
    fn flip(self, sign: Self) -> Self {
        Self(self.0.xor(sign.0))
    }
}
