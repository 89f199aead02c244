//! Twins of std's methods. Every witness imports these traits.

use vicugna_ir::{BinaryOp, MathFn};
use vicugna_macros::device;
use vicugna_simd::{FloatRegister, Floats, IntegerMask};

use super::Value;
use super::builtin::binary;
use crate::{Float, Lanes, Number, Real};

/// The methods of `f32` and `f64`, and those of [`Real`] that have the same names.
#[device(twins_only)]
pub trait FloatMethods: Lanes {
    #[builtin(|t, a| t.math(MathFn::Abs, a))]
    fn abs(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Copysign, a))]
    fn copysign(self, sign: Self) -> Self;
    #[builtin(|t, a| binary(t, BinaryOp::Min, a))]
    fn min(self, other: Self) -> Self;
    #[builtin(|t, a| binary(t, BinaryOp::Max, a))]
    fn max(self, other: Self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Floor, a))]
    fn floor(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Ceil, a))]
    fn ceil(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::RoundTiesEven, a))]
    fn round_ties_even(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Sqrt, a))]
    fn sqrt(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::MulAdd, a))]
    fn mul_add(self, factor: Self, term: Self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Sin, a))]
    fn sin(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Cos, a))]
    fn cos(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Tan, a))]
    fn tan(self) -> Self;
    #[builtin(|t, a| t.math(MathFn::Atan, a))]
    fn atan(self) -> Self;

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    fn recip(self) -> Self
    where
        Self: Real,
    {
        Self::of(1.0) / self
    }

    fn is_finite(self) -> Self::Mask
    where
        Self: Real,
    {
        self.abs().less_than(Self::of(f64::INFINITY))
    }

    fn is_nan(self) -> Self::Mask {
        !self.equals(self)
    }
}

impl FloatMethods for f32 {}
impl FloatMethods for f64 {}

impl<R: FloatRegister> FloatMethods for Floats<R>
where
    R::Scalar: Float,
    R::Mask: IntegerMask,
{
}

#[device(twins_only)]
pub trait IntegerMethods: Number {
    #[builtin(|t, a| binary(t, BinaryOp::Min, a))]
    fn min(self, other: Self) -> Self;
    #[builtin(|t, a| binary(t, BinaryOp::Max, a))]
    fn max(self, other: Self) -> Self;
    #[builtin(|t, a| binary(t, BinaryOp::Add, a))]
    fn wrapping_add(self, other: Self) -> Self;
    #[builtin(|t, a| binary(t, BinaryOp::Sub, a))]
    fn wrapping_sub(self, other: Self) -> Self;
    #[builtin(|t, a| binary(t, BinaryOp::Mul, a))]
    fn wrapping_mul(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(impl IntegerMethods for $ty {})*};
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

#[device(twins_only)]
pub trait UnsignedMethods: Number {
    #[builtin(|tracer, arguments| {
        let (quotient, rest) = (binary(tracer, BinaryOp::Div, arguments)?, binary(tracer, BinaryOp::Rem, arguments)?);
        let one = Value::scalar(Self::from_word(1).constant());
        let extra = binary(tracer, BinaryOp::Min, &[rest, one])?;
        binary(tracer, BinaryOp::Add, &[quotient, extra])
    })]
    fn div_ceil(self, divisor: Self) -> Self;

    #[builtin(|tracer, arguments| {
        let sum = binary(tracer, BinaryOp::Add, arguments)?;
        let wrapped = binary(tracer, BinaryOp::Lt, &[sum.clone(), arguments[0].clone()])?;
        let wrapped = tracer.operand(&wrapped)?;
        tracer.select(wrapped, &Value::scalar(Self::from_word(u64::MAX).constant()), &sum)
    })]
    fn saturating_add(self, other: Self) -> Self;
}

impl UnsignedMethods for u32 {}
impl UnsignedMethods for u64 {}
impl UnsignedMethods for usize {}

#[device(twins_only)]
pub trait SliceMethods {
    #[builtin(|t, a| t.array_len(&a[0]).map(Value::scalar))]
    fn len(&self) -> usize;
}

impl<T> SliceMethods for [T] {}
