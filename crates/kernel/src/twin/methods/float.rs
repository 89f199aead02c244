//! The methods of `f32` and `f64`.

use vicugna_ir::{BinaryOp, MathFn, UnaryOp};
use vicugna_macros::device;
use vicugna_simd::Floats;

use super::integer::{Integer, IntegerMethods};
use crate::__private::builtin::{binary, cast, convert, identity};
use crate::lanes::{Accepts, RealRegister, with_formulas};
use crate::{Float, Lanes, Mask, Number, Real};

/// Declares the trait, given the formulas of [`Real`].
macro_rules! with_twins {
    ($($formulas:tt)*) => {
        float_methods! {
            [$($formulas)*]
            abs() = Abs;
            floor() = Floor;
            ceil() = Ceil;
            round() = Round;
            round_ties_even() = RoundTiesEven;
            trunc() = Trunc;
            sqrt() = Sqrt;
            cbrt() = Cbrt;
            exp() = Exp;
            exp2() = Exp2;
            exp_m1() = ExpM1;
            ln() = Ln;
            log2() = Log2;
            log10() = Log10;
            ln_1p() = Ln1p;
            sin() = Sin;
            cos() = Cos;
            tan() = Tan;
            asin() = Asin;
            acos() = Acos;
            atan() = Atan;
            sinh() = Sinh;
            cosh() = Cosh;
            tanh() = Tanh;
            asinh() = Asinh;
            acosh() = Acosh;
            atanh() = Atanh;
        }
    };
}

macro_rules! float_methods {
    (
        [$(fn $formula:ident($x:ident $(, $argument:ident: $ty:ty)*) -> $out:ty $body:block)*]
        $($method:ident() = $function:ident;)*
    ) => {
        /// The methods that floats share with [`Real`].
        #[device(unsafe twins_only)]
        pub trait FloatMethods: Lanes {
            /// `Self::Scalar`, known to be a float.
            type __Lane: Float;

            $(
                #[builtin(unsafe { |t, a| t.math(MathFn::$function, a) })]
                fn $method(self) -> Self;
            )*

            $(
                fn $formula(self $(, $argument: $ty)*) -> $out where Self: Real {
                    let $x = self;
                    $body
                }
            )*

            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Min, a) })]
            fn min<R>(self, other: R) -> Self where Self: Accepts<R>;

            #[builtin(unsafe { |t, a| binary(t, BinaryOp::Max, a) })]
            fn max<R>(self, other: R) -> Self where Self: Accepts<R>;

            #[builtin(unsafe { |t, a| t.math(MathFn::Powf, a) })]
            fn powf<R>(self, exponent: R) -> Self where Self: Accepts<R>;

            #[builtin(unsafe { |t, a| t.math(MathFn::MulAdd, a) })]
            fn mul_add<F, T>(self, factor: F, term: T) -> Self where Self: Accepts<F> + Accepts<T>;

            #[builtin(unsafe { |t, a| t.math(MathFn::Copysign, a) })]
            fn copysign<R>(self, sign: R) -> Self where Self: Accepts<R>;

            #[builtin(unsafe { |t, a| t.math(MathFn::Hypot, a) })]
            fn hypot<R>(self, other: R) -> Self where Self: Accepts<R>;

            #[builtin(unsafe { |t, a| t.math(MathFn::Atan2, a) })]
            fn atan2<R>(self, x: R) -> Self where Self: Accepts<R>;

            fn log<B>(self, base: B) -> Self where Self: Real + Accepts<B> {
                self.ln() / recast::<B, Self>(base).ln()
            }

            #[track_caller]
            fn clamp<L, M>(self, least: L, most: M) -> Self where Self: Accepts<L> + Accepts<M> {
                let value: Self::__Lane = recast(self);
                let least: Self::__Lane = recast(least);
                let most: Self::__Lane = recast(most);
                assert!(least <= most, "min > max, or either was NaN. min = {least:?}, max = {most:?}");
                recast::<Self::__Lane, Self>(if value < least {
                    least
                } else if value > most {
                    most
                } else {
                    value
                })
            }

            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }

            fn fract(self) -> Self {
                self - self.trunc()
            }

            fn signum(self) -> Self where Self: Real {
                self.is_nan().select(self, Self::of(1.0).copysign(self))
            }

            fn is_sign_negative(self) -> Self::Mask where Self: Real {
                Self::of(1.0).copysign(self).less_than(Self::of(0.0))
            }
        }
    };
}

with_formulas!(with_twins);

/// A scalar or lanes as the other. The tracer holds both as one number.
#[device(unsafe twins_only)]
#[builtin(unsafe { identity })]
fn recast<From, To>(number: From) -> To {}

impl FloatMethods for f32 {
    type __Lane = f32;
}

impl FloatMethods for f64 {
    type __Lane = f64;
}

impl<R: RealRegister> FloatMethods for Floats<R> {
    type __Lane = R::Scalar;
}

/// The methods that lanes lack.
#[device(unsafe twins_only)]
pub trait ScalarFloatMethods: Float {
    type Bits: IntegerMethods;
    /// The bits of the least positive number that is normal.
    const LEAST_NORMAL_BITS: Self::Bits;
    /// Two numbers up to this size have a finite sum.
    const HALF_OF_MOST: Self;

    #[builtin(unsafe { |t, a| convert(t, UnaryOp::Bitcast, Self::Bits::TYPE, a) })]
    fn to_bits(self) -> Self::Bits;

    #[builtin(unsafe { |t, a| convert(t, UnaryOp::Bitcast, Self::TYPE, a) })]
    fn from_bits(bits: Self::Bits) -> Self;

    #[builtin(unsafe { |t, a| cast(t, T::TYPE, a) })]
    unsafe fn to_int_unchecked<T: Number>(self) -> T;

    // These go by the bits, as a device may take a subnormal number for zero.

    fn is_normal(self) -> bool {
        self.is_finite() && self.size_bits() >= Self::LEAST_NORMAL_BITS
    }

    fn is_subnormal(self) -> bool {
        self.size_bits() != Self::Bits::ZERO && self.size_bits() < Self::LEAST_NORMAL_BITS
    }

    fn next_up(self) -> Self {
        self.next_towards(Self::of(f64::INFINITY))
    }

    fn next_down(self) -> Self {
        self.next_towards(Self::of(f64::NEG_INFINITY))
    }

    fn midpoint(self, other: Self) -> Self {
        let half = Self::of(0.5);
        if self.abs() <= Self::HALF_OF_MOST && other.abs() <= Self::HALF_OF_MOST {
            (self + other) * half
        } else {
            self * half + other * half
        }
    }

    fn rem_euclid(self, divisor: Self) -> Self {
        let rest = self % divisor;
        if rest < Self::of(0.0) { rest + divisor.abs() } else { rest }
    }

    fn div_euclid(self, divisor: Self) -> Self {
        let (quotient, zero) = ((self / divisor).trunc(), Self::of(0.0));
        let step = Self::of(if divisor > zero { -1.0 } else { 1.0 });
        if self % divisor < zero { quotient + step } else { quotient }
    }
}

/// What the twins above are written in. Witnesses do not import it.
#[device(unsafe twins_only)]
trait Representation: ScalarFloatMethods {
    fn size_bits(self) -> Self::Bits {
        self.to_bits() & Self::Bits::MOST >> 1
    }

    fn sign_bit(self) -> Self::Bits {
        self.to_bits() ^ self.size_bits()
    }

    /// The neighbour of this number in the direction of an infinity.
    fn next_towards(self, infinity: Self) -> Self {
        if self.is_nan() || self == infinity {
            self
        } else if self.size_bits() == Self::Bits::ZERO {
            Self::from_bits(infinity.sign_bit() | Self::Bits::ONE)
        } else if self.sign_bit() == infinity.sign_bit() {
            Self::from_bits(self.to_bits() + Self::Bits::ONE)
        } else {
            Self::from_bits(self.to_bits() - Self::Bits::ONE)
        }
    }
}

impl<F: ScalarFloatMethods> Representation for F {}

impl ScalarFloatMethods for f32 {
    type Bits = u32;
    const LEAST_NORMAL_BITS: u32 = f32::MIN_POSITIVE.to_bits();
    const HALF_OF_MOST: f32 = f32::MAX / 2.0;
}

impl ScalarFloatMethods for f64 {
    type Bits = u64;
    const LEAST_NORMAL_BITS: u64 = f64::MIN_POSITIVE.to_bits();
    const HALF_OF_MOST: f64 = f64::MAX / 2.0;
}
