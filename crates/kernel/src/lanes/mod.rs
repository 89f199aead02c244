//! Numbers in lanes. Code that is generic over these traits runs on scalars and on vectors.

mod integer;
mod mask;
mod math;
mod mixing;
mod real;

use std::ops::{Add, AddAssign, Mul, MulAssign, Sub, SubAssign};

use vicugna_ir::BinaryOp;
use vicugna_macros::device;
use vicugna_simd::{FloatRegister, Floats, IntegerMask, Integers, Register};

pub use integer::IntegerLanes;
pub use mask::{Mask, Select};
pub use math::{ComplexCpuMath, CpuMath};
pub(crate) use mixing::{Accepts, IntegerOnTheLeft, RealRegister, ScalarOnTheLeft};
pub(crate) use real::with_formulas;
pub use real::{Float, Real};

use crate::__private::builtin::{binary, identity};
use crate::__private::{Lift, Primitive, Value};
use crate::Number;

/// A number per lane. Comparisons give a [`Mask`], since lanes can disagree.
///
/// Operators and comparisons take other lanes, or a scalar that stands for all of them.
#[device(unsafe sealed)]
pub trait Lanes:
    Copy
    + Primitive
    + Lift
    + Select<Self::Mask>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + Add<Self::Scalar, Output = Self>
    + Sub<Self::Scalar, Output = Self>
    + Mul<Self::Scalar, Output = Self>
    + AddAssign<Self::Scalar>
    + SubAssign<Self::Scalar>
    + MulAssign<Self::Scalar>
    + Accepts<Self>
    + Accepts<Self::Scalar>
    + 'static
{
    /// The type of one lane.
    type Scalar: Number;
    /// The result of a comparison.
    type Mask: Mask;
    /// The number of lanes.
    const LANES: usize;

    /// The same in every lane.
    #[builtin(unsafe { identity })]
    fn splat(value: Self::Scalar) -> Self;

    /// Where `self == other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Eq, a) })]
    fn equals<R>(self, other: R) -> Self::Mask
    where
        Self: Accepts<R>;

    /// Where `self < other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Lt, a) })]
    fn less_than<R>(self, other: R) -> Self::Mask
    where
        Self: Accepts<R>;

    /// Where `self <= other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Le, a) })]
    fn at_most<R>(self, other: R) -> Self::Mask
    where
        Self: Accepts<R>;

    /// Where `self > other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Gt, a) })]
    fn greater_than<R>(self, other: R) -> Self::Mask
    where
        Self: Accepts<R>,
    {
        <Self as Accepts<R>>::__as_lanes(other).less_than(self)
    }

    /// Where `self >= other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Ge, a) })]
    fn at_least<R>(self, other: R) -> Self::Mask
    where
        Self: Accepts<R>,
    {
        <Self as Accepts<R>>::__as_lanes(other).at_most(self)
    }

    #[doc(hidden)]
    #[host]
    fn load(values: &[Self::Scalar]) -> Self;

    #[doc(hidden)]
    #[host]
    fn store(self, values: &mut [Self::Scalar]);
}

/// The largest of the lanes.
#[device]
#[builtin(unsafe { identity })]
pub fn greatest<U: Lanes<Scalar = u32>>(lanes: U) -> u32 {
    let mut values = [0; crate::BATCH];
    lanes.store(&mut values);
    values.iter().fold(0, |greatest, value| greatest.max(*value))
}

/// Implements trait methods by the type's own methods of the same names.
macro_rules! inherent {
    ($($method:ident($($name:ident: $ty:ty),*) -> $out:ty;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $name: $ty)*) -> $out {
            Self::$method(self $(, $name)*)
        }
    )*};
}

use inherent;

/// [`inherent`] for methods whose operands may be scalars.
macro_rules! inherent_mixed {
    ($($method:ident($($name:ident: $ty:ident),*) -> $out:ty;)*) => {$(
        #[inline(always)]
        fn $method<$($ty),*>(self $(, $name: $ty)*) -> $out
        where
            $(Self: Accepts<$ty>,)*
        {
            Self::$method(self $(, <Self as Accepts<$ty>>::__as_lanes($name))*)
        }
    )*};
}

use inherent_mixed;

macro_rules! one_lane {
    ($($ty:ty),*) => {$(
        impl Lanes for $ty {
            type Scalar = $ty;
            type Mask = bool;
            const LANES: usize = 1;

            #[inline(always)]
            fn splat(value: $ty) -> $ty {
                value
            }

            #[inline(always)]
            fn equals<R>(self, other: R) -> bool
            where
                Self: Accepts<R>,
            {
                self == <Self as Accepts<R>>::__as_lanes(other)
            }

            #[inline(always)]
            fn less_than<R>(self, other: R) -> bool
            where
                Self: Accepts<R>,
            {
                self < <Self as Accepts<R>>::__as_lanes(other)
            }

            #[inline(always)]
            fn at_most<R>(self, other: R) -> bool
            where
                Self: Accepts<R>,
            {
                self <= <Self as Accepts<R>>::__as_lanes(other)
            }

            #[inline(always)]
            fn load(values: &[$ty]) -> $ty {
                values[0]
            }

            #[inline(always)]
            fn store(self, values: &mut [$ty]) {
                values[0] = self;
            }
        }
    )*};
}

one_lane!(u32, f32, f64);

macro_rules! vector {
    ($($ty:ident: $register:path),*) => {$(
        impl<R: $register> Lanes for $ty<R>
        where
            R::Scalar: Number,
            R::Mask: IntegerMask,
        {
            type Scalar = R::Scalar;
            type Mask = vicugna_simd::Mask<R::Mask>;
            const LANES: usize = Self::LANES;

            inherent_mixed! {
                equals(other: Other) -> Self::Mask;
                less_than(other: Other) -> Self::Mask;
                at_most(other: Other) -> Self::Mask;
            }

            inherent! {
                store(values: &mut [R::Scalar]) -> ();
            }

            #[inline(always)]
            fn splat(value: R::Scalar) -> Self {
                Self::splat(value)
            }

            #[inline(always)]
            fn load(values: &[R::Scalar]) -> Self {
                Self::load(values)
            }
        }

        // SAFETY: `blend` chooses each number by the mask.
        unsafe impl<R: Register> Select<vicugna_simd::Mask<R::Mask>> for $ty<R> {
            #[inline(always)]
            fn blend(mask: vicugna_simd::Mask<R::Mask>, a: Self, b: Self) -> Self {
                Self::select(mask, a, b)
            }
        }

        // SAFETY: the twins of its methods expect just this shape.
        unsafe impl<R: Register<Scalar: Number>> Lift for $ty<R> {
            fn lift(&self) -> Value {
                self.lane(0).lift()
            }
        }
    )*};
}

vector!(Floats: FloatRegister, Integers: Register<Scalar = u32>);
