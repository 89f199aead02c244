//! The methods of std's floats, lane by lane. No lane's result depends on its neighbours.
//!
//! Errors are in units in the last place (ulp); `tests/math.rs` measures them.
//!
//! A debug build inlines none of them, since it would give each use its own room on the stack.

mod bits;
mod coefficients;
mod erf;
mod exact;
mod exponential;
mod formula;
mod hyperbolic;
mod logarithm;
mod power;
mod scalar;
mod trigonometry;

pub use coefficients::Coefficients;
pub use formula::{Formula, Operation, Step};
pub use scalar::{Function, Math};

use crate::{FloatRegister, Floats, MAX_LANES, Mask, Precision};

impl<R: FloatRegister> Floats<R> {
    /// A polynomial whose coefficients start with the highest power.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn polynomial(self, coefficients: &[f64]) -> Self {
        let mut sum = Self::of(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, Self::of(coefficient));
        }
        sum
    }

    /// The sum and its rounding error. `self` must be zero or the larger in magnitude.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exact_sum(self, other: Self) -> (Self, Self) {
        let sum = self + other;
        (sum, other - (sum - self))
    }

    /// The product and its rounding error. It needs a fused product.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exact_product(self, other: Self) -> (Self, Self) {
        let product = self * other;
        (product, self.mul_add(other, -product))
    }

    /// Applies one of std's functions to each lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn or_scalar(self, result: Self, outside: Mask<R::Mask>, function: fn(f64) -> f64) -> Self {
        if !outside.any() {
            return result;
        }
        std::hint::cold_path();
        Self::select(outside, self.each(function), result)
    }

    /// [`Self::or_scalar`] for a function of two arguments.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn or_scalar_with(
        self,
        other: Self,
        result: Self,
        outside: Mask<R::Mask>,
        function: fn(f64, f64) -> f64,
    ) -> Self {
        #[cold]
        #[inline(never)]
        fn apply<T: Precision>(values: &mut [T], others: &[T], function: fn(f64, f64) -> f64) {
            for (value, &other) in values.iter_mut().zip(others) {
                *value = T::of(function((*value).into(), other.into()));
            }
        }
        if !outside.any() {
            return result;
        }
        std::hint::cold_path();
        let mut values = self.to_array();
        apply(&mut values[..Self::LANES], &other.to_array(), function);
        Self::select(outside, Self::load(&values), result)
    }

    /// Where `low <= self <= high`, which no NaN is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_between(self, low: f64, high: f64) -> Mask<R::Mask> {
        Self::of(low).at_most(self) & self.at_most(Self::of(high))
    }

    /// No less than `low`. Unlike `max`, it keeps a NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn raised_to(self, low: f64) -> Self {
        Self::select(self.less_than(Self::of(low)), Self::of(low), self)
    }

    /// No more than `high`. Unlike `min`, it keeps a NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn capped_at(self, high: f64) -> Self {
        Self::select(Self::of(high).less_than(self), Self::of(high), self)
    }
}
