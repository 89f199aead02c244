//! Floating-point numbers in lanes.

use std::fmt::{Debug, Display, LowerExp};
use std::ops::{Div, DivAssign, Neg};

use vicugna_macros::device;
use vicugna_simd::{FloatRegister, Floats, IntegerMask, Integers};

use super::{Lanes, inherent};
use crate::__private::Value;
use crate::__private::methods::FloatMethods;
use crate::{Acc, Number};

/// Declares or implements the functions that [`Real`] shares with std's floats.
macro_rules! with_functions {
    ($then:ident) => {
        $then! {
            abs() -> Self;
            copysign(sign: Self) -> Self;
            min(other: Self) -> Self;
            max(other: Self) -> Self;
            floor() -> Self;
            ceil() -> Self;
            round_ties_even() -> Self;
            sqrt() -> Self;
            mul_add(factor: Self, term: Self) -> Self;
            sin() -> Self;
            cos() -> Self;
            sin_cos() -> (Self, Self);
            tan() -> Self;
            atan() -> Self;
        }
    };
}

macro_rules! declare {
    ($($method:ident($($name:ident: $ty:ty),*) -> $out:ty;)*) => {$(
        #[doc = concat!("As [`f32::", stringify!($method), "`], lane by lane.")]
        fn $method(self $(, $name: $ty)*) -> $out;
    )*};
}

/// `f32`, `f64`, or lanes of either. Write a formula once over this, and it runs on all of them.
///
/// ```
/// # use vicugna_kernel::{Lanes, Mask, Real};
/// fn clamped_root<T: Real>(x: T) -> T {
///     x.greater_than(T::of(0.0)).select(x.sqrt(), T::of(0.0))
/// }
///
/// assert_eq!([clamped_root(9.0f32), clamped_root(-1.0)], [3.0, 0.0]);
/// ```
#[device]
pub trait Real: Lanes + FloatMethods + Div<Output = Self> + Neg<Output = Self> + DivAssign {
    /// A `u32` for each of these lanes.
    type U32: Lanes<Scalar = u32, Mask = Self::Mask>;
    /// As [`f32::MANTISSA_DIGITS`], for formulas whose length depends on the precision.
    const MANTISSA_DIGITS: u32;

    /// `value`, rounded to this precision, in every lane.
    #[builtin(|tracer, arguments| {
        let value = tracer.operand(&arguments[0])?;
        Ok(Value::scalar(tracer.cast(value, Self::Scalar::TYPE)))
    })]
    fn of(value: f64) -> Self;

    with_functions!(declare);

    /// `1 / self`.
    #[host]
    #[inline(always)]
    fn recip(self) -> Self {
        Self::of(1.0) / self
    }

    /// Where `self` is neither infinite nor NaN.
    #[host]
    #[inline(always)]
    fn is_finite(self) -> Self::Mask {
        self.abs().less_than(Self::of(f64::INFINITY))
    }

    /// Where `self` is NaN.
    #[host]
    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        !self.equals(self)
    }
}

/// `f32` or `f64`: the precision in which a buffer stores what a kernel loads as lanes.
pub trait Float:
    Real<Scalar = Self, Mask = bool, U32 = u32>
    + Number
    + PartialOrd
    + Into<f64>
    + Debug
    + Display
    + LowerExp
{
    /// `A::F32` or `A::F64`.
    type Lanes<A: Acc>: Real<Scalar = Self, Mask = A::Mask, U32 = A::U32>;
}

macro_rules! float {
    ($($ty:ident: $lanes:ident),*) => {$(
        impl Real for $ty {
            type U32 = u32;
            const MANTISSA_DIGITS: u32 = $ty::MANTISSA_DIGITS;

            with_functions!(inherent);

            #[inline(always)]
            fn of(value: f64) -> $ty {
                value as $ty
            }
        }

        impl Float for $ty {
            type Lanes<A: Acc> = A::$lanes;
        }
    )*};
}

float!(f32: F32, f64: F64);

impl<R: FloatRegister> Real for Floats<R>
where
    R::Scalar: Float,
    R::Mask: IntegerMask,
{
    type U32 = Integers<<R::Mask as IntegerMask>::U32>;
    const MANTISSA_DIGITS: u32 = R::Scalar::MANTISSA_DIGITS;

    with_functions!(inherent);

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::of(value)
    }
}
