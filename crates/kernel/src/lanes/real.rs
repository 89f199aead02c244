//! Floating-point numbers in lanes.

use std::fmt::{Debug, Display, LowerExp};
use std::ops::{Div, DivAssign, Neg, Rem, RemAssign};

use vicugna_ir::MathFn;
use vicugna_macros::device;
use vicugna_simd::{Floats, IntegerMask, Integers};

use super::{
    Accepts, CpuMath, IntegerLanes, Lanes, Mask, RealRegister, ScalarOnTheLeft, inherent,
    inherent_mixed,
};
use crate::__private::Printable;
use crate::__private::builtin::cast;
use crate::__private::methods::float::FloatMethods;
use crate::{Acc, Number};

/// Declares or implements the functions that [`Real`] shares with std's floats.
macro_rules! with_functions {
    ($then:ident) => {
        $then! {
            abs() -> Self;
            floor() -> Self;
            ceil() -> Self;
            round_ties_even() -> Self;
            sqrt() -> Self;
            sin() -> Self;
            cos() -> Self;
            sin_cos() -> (Self, Self);
            tan() -> Self;
            atan() -> Self;
            round() -> Self;
            trunc() -> Self;
            fract() -> Self;
            signum() -> Self;
            cbrt() -> Self;
            exp() -> Self;
            exp2() -> Self;
            exp_m1() -> Self;
            ln() -> Self;
            log2() -> Self;
            log10() -> Self;
            ln_1p() -> Self;
            asin() -> Self;
            acos() -> Self;
            sinh() -> Self;
            cosh() -> Self;
            tanh() -> Self;
            is_sign_negative() -> Self::Mask;
        }
    };
}

/// Those of the shared functions whose operands may be scalars.
macro_rules! with_mixed_functions {
    ($then:ident) => {
        $then! {
            min(other: Other) -> Self;
            max(other: Other) -> Self;
            mul_add(factor: Factor, term: Term) -> Self;
            powf(exponent: Exponent) -> Self;
            copysign(sign: Sign) -> Self;
            hypot(other: Other) -> Self;
            atan2(x: X) -> Self;
        }
    };
}

/// The functions that are formulas over the others, for CPUs and for twins alike.
macro_rules! with_formulas {
    ($then:ident) => {
        $then! {
            fn recip(x) -> Self { Self::of(1.0) / x }
            fn is_finite(x) -> Self::Mask { x.abs().less_than(Self::of(f64::INFINITY)) }
            fn is_infinite(x) -> Self::Mask { x.abs().equals(Self::of(f64::INFINITY)) }
            fn is_nan(x) -> Self::Mask { !x.equals(x) }
            fn is_sign_positive(x) -> Self::Mask { !x.is_sign_negative() }
            fn to_degrees(x) -> Self { x * Self::of(180.0 / std::f64::consts::PI) }
            fn to_radians(x) -> Self { x * (Self::of(std::f64::consts::PI) / Self::of(180.0)) }
            fn powi(x, exponent: i32) -> Self {
                let size = exponent.unsigned_abs();
                let mut power = Self::of(1.0);
                let mut square = x;
                // For a constant exponent the loop has a constant length, and leaves only products.
                for bit in 0..u32::BITS - size.leading_zeros() {
                    if (size >> bit) % 2 == 1 {
                        power *= square;
                    }
                    square *= square;
                }
                if exponent < 0 { power.recip() } else { power }
            }
        }
    };
}

pub(crate) use with_formulas;

macro_rules! provide {
    ($(fn $method:ident($x:ident $(, $name:ident: $ty:ty)*) -> $out:ty $body:block)*) => {$(
        #[doc = concat!("As [`f32::", stringify!($method), "`], lane by lane.")]
        #[inline(always)]
        fn $method(self $(, $name: $ty)*) -> $out {
            let $x = self;
            $body
        }
    )*};
}

/// Further functions whose operands may be scalars. `FloatMethods` has their twins, so `#[device]` must
/// not see them.
macro_rules! declare_further {
    () => {
        /// As [`f32::log`], lane by lane. It takes scalars too.
        #[inline(always)]
        fn log<Base>(self, base: Base) -> Self
        where
            Self: Accepts<Base>,
        {
            self.ln() / <Self as Accepts<Base>>::__as_lanes(base).ln()
        }

        /// As [`f32::clamp`], lane by lane. It takes scalars too.
        ///
        /// Bounds that are out of order or NaN are a failure in any lane, even in an idle one.
        #[track_caller]
        fn clamp<Least, Most>(self, least: Least, most: Most) -> Self
        where
            Self: Accepts<Least> + Accepts<Most>;
    };
}

macro_rules! declare {
    ($($method:ident($($name:ident: $ty:ty),*) -> $out:ty;)*) => {$(
        #[doc = concat!("As [`f32::", stringify!($method), "`], lane by lane.")]
        fn $method(self $(, $name: $ty)*) -> $out;
    )*};
}

macro_rules! declare_mixed {
    ($($method:ident($($name:ident: $ty:ident),*) -> $out:ty;)*) => {$(
        #[doc = concat!("As [`f32::", stringify!($method), "`], lane by lane. It takes scalars too.")]
        fn $method<$($ty),*>(self $(, $name: $ty)*) -> $out
        where
            $(Self: Accepts<$ty>,)*;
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
///
/// Its scalars can stand on either side of an operator. A literal is such a scalar only where the
/// precision is known: for `A::F32`, `A::F64` and `T: Real<Scalar = f32>`, but not for any `T: Real`.
///
/// ```
/// # use vicugna_kernel::Real;
/// fn smooth_step<T: Real<Scalar = f32>>(x: T) -> T {
///     x * x * (3.0 - 2.0 * x)
/// }
///
/// assert_eq!(smooth_step(0.5f32), 0.5);
/// ```
#[device(unsafe sealed)]
pub trait Real:
    Lanes
    + FloatMethods
    + CpuMath
    + Div<Output = Self>
    + Neg<Output = Self>
    + DivAssign
    + Div<Self::Scalar, Output = Self>
    + DivAssign<Self::Scalar>
    + Rem<Output = Self>
    + RemAssign
    + Rem<Self::Scalar, Output = Self>
    + RemAssign<Self::Scalar>
    + ScalarOnTheLeft<<Self as Lanes>::Scalar, Self>
    + ScalarOnTheLeft<f32, f32>
    + ScalarOnTheLeft<f64, f64>
{
    /// A `u32` for each of these lanes.
    type U32: IntegerLanes<Mask = Self::Mask>;
    /// As [`f32::MANTISSA_DIGITS`], for formulas whose length depends on the precision.
    const MANTISSA_DIGITS: u32;

    /// `value`, rounded to this precision, in every lane.
    #[builtin(unsafe { |t, a| cast(t, Self::Scalar::TYPE, a) })]
    fn of(value: f64) -> Self;

    /// `self as u32`, lane by lane: towards zero, within the range, and 0 for NaN.
    #[builtin(unsafe { |t, a| cast(t, vicugna_ir::Scalar::U32, a) })]
    fn to_u32(self) -> Self::U32;

    /// `integers as f32` or `as f64`, lane by lane.
    #[builtin(unsafe { |t, a| cast(t, Self::Scalar::TYPE, a) })]
    fn from_u32(integers: Self::U32) -> Self;

    with_functions!(declare);
    with_mixed_functions!(declare_mixed);
    declare! {
        asinh() -> Self;
        acosh() -> Self;
        atanh() -> Self;
    }

    /// The error function.
    #[builtin(unsafe { |t, a| t.math(MathFn::Erf, a) })]
    fn erf(self) -> Self;

    /// `1 / sqrt(self)`.
    #[builtin(unsafe { |t, a| t.math(MathFn::Rsqrt, a) })]
    fn rsqrt(self) -> Self;

    with_formulas!(provide);
    declare_further!();
}

/// `f32` or `f64`: the precision in which a buffer stores what a kernel loads as lanes.
pub trait Float:
    Real<Scalar = Self, Mask = bool, U32 = u32>
    + Number
    + Printable<Plain = Self>
    + PartialOrd
    + Into<f64>
    + crate::__private::traits::IntoMethods<f64>
    + Debug
    + Display
    + LowerExp
{
    /// `A::F32` or `A::F64`.
    type Lanes<A: Acc>: Real<Scalar = Self, Mask = A::Mask, U32 = A::U32>;
}

/// Fails as `f32::clamp` does, but at the caller's line.
#[inline(always)]
#[track_caller]
fn check_bounds<F: Float>(least: F, most: F) {
    assert!(least <= most, "min > max, or either was NaN. min = {least:?}, max = {most:?}");
}

macro_rules! float {
    ($($ty:ident: $lanes:ident),*) => {$(
        impl Real for $ty {
            type U32 = u32;
            const MANTISSA_DIGITS: u32 = $ty::MANTISSA_DIGITS;

            with_functions!(inherent);
            with_mixed_functions!(inherent_mixed);

            #[inline(always)]
            fn of(value: f64) -> $ty {
                value as $ty
            }

            #[inline(always)]
            fn to_u32(self) -> u32 {
                self as u32
            }

            #[inline(always)]
            fn from_u32(integer: u32) -> $ty {
                integer as $ty
            }

            #[inline(always)]
            fn clamp<Least, Most>(self, least: Least, most: Most) -> $ty
            where
                Self: Accepts<Least> + Accepts<Most>,
            {
                let least = <Self as Accepts<Least>>::__as_lanes(least);
                let most = <Self as Accepts<Most>>::__as_lanes(most);
                check_bounds(least, most);
                Self::clamp(self, least, most)
            }

            // std's inverse hyperbolic functions lose many digits near the ends of their domains.
            fn asinh(self) -> $ty {
                libm::Libm::<$ty>::asinh(self)
            }

            fn acosh(self) -> $ty {
                if self < 1.0 { $ty::NAN } else { libm::Libm::<$ty>::acosh(self) }
            }

            fn atanh(self) -> $ty {
                libm::Libm::<$ty>::atanh(self)
            }

            #[inline(always)]
            fn erf(self) -> $ty {
                vicugna_simd::Math::erf(self)
            }

            #[inline(always)]
            fn rsqrt(self) -> $ty {
                self.sqrt().recip()
            }
        }

        impl Float for $ty {
            type Lanes<A: Acc> = A::$lanes;
        }
    )*};
}

float!(f32: F32, f64: F64);

impl<R: RealRegister> Real for Floats<R> {
    type U32 = Integers<<R::Mask as IntegerMask>::U32>;
    const MANTISSA_DIGITS: u32 = R::Scalar::MANTISSA_DIGITS;

    with_functions!(inherent);
    with_mixed_functions!(inherent_mixed);
    inherent! {
        asinh() -> Self;
        acosh() -> Self;
        atanh() -> Self;
        erf() -> Self;
        rsqrt() -> Self;
    }

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::of(value)
    }

    #[inline(always)]
    fn clamp<Least, Most>(self, least: Least, most: Most) -> Self
    where
        Self: Accepts<Least> + Accepts<Most>,
    {
        let least = <Self as Accepts<Least>>::__as_lanes(least);
        let most = <Self as Accepts<Most>>::__as_lanes(most);
        let is_in_order = least.at_most(most);
        if !is_in_order.all() {
            let lane = is_in_order.bits().trailing_ones() as usize;
            check_bounds(least.lane(lane), most.lane(lane));
        }
        let capped = most.less_than(self).select(most, self);
        self.less_than(least).select(least, capped)
    }

    #[inline(always)]
    fn to_u32(self) -> Self::U32 {
        let (floats, mut integers) = (self.to_array(), [0; crate::BATCH]);
        for lane in 0..Self::LANES {
            integers[lane] = Real::to_u32(floats[lane]);
        }
        Integers::load(&integers)
    }

    #[inline(always)]
    fn from_u32(integers: Self::U32) -> Self {
        let integers = integers.to_array();
        let mut floats = [R::Scalar::default(); crate::BATCH];
        for lane in 0..Self::LANES {
            floats[lane] = Real::from_u32(integers[lane]);
        }
        Self::load(&floats)
    }
}
