//! Numbers in lanes. Code that is generic over these traits runs on scalars and on vectors.

mod mask;
mod real;

use std::ops::{Add, AddAssign, Mul, MulAssign, Sub, SubAssign};

use vicugna_ir::BinaryOp;
use vicugna_macros::device;
use vicugna_simd::{FloatRegister, Floats, IntegerMask, Integers, Register};

pub use mask::{Mask, Select};
pub(crate) use real::with_formulas;
pub use real::{Float, Real};

use crate::__private::builtin::{binary, identity};
use crate::__private::{Lift, Primitive, Value};
use crate::Number;

/// A number per lane. Comparisons give a [`Mask`], since lanes can disagree.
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
    fn equals(self, other: Self) -> Self::Mask;

    /// Where `self < other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Lt, a) })]
    fn less_than(self, other: Self) -> Self::Mask;

    /// Where `self <= other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Le, a) })]
    fn at_most(self, other: Self) -> Self::Mask;

    /// Where `self > other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Gt, a) })]
    fn greater_than(self, other: Self) -> Self::Mask {
        other.less_than(self)
    }

    /// Where `self >= other`.
    #[builtin(unsafe { |t, a| binary(t, BinaryOp::Ge, a) })]
    fn at_least(self, other: Self) -> Self::Mask {
        other.at_most(self)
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
pub(crate) fn greatest<U: Lanes<Scalar = u32>>(lanes: U) -> u32 {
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
            fn equals(self, other: $ty) -> bool {
                self == other
            }

            #[inline(always)]
            fn less_than(self, other: $ty) -> bool {
                self < other
            }

            #[inline(always)]
            fn at_most(self, other: $ty) -> bool {
                self <= other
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
    ($($ty:ident: $register:ident),*) => {$(
        impl<R: $register> Lanes for $ty<R>
        where
            R::Scalar: Number,
            R::Mask: IntegerMask,
        {
            type Scalar = R::Scalar;
            type Mask = vicugna_simd::Mask<R::Mask>;
            const LANES: usize = Self::LANES;

            inherent! {
                equals(other: Self) -> Self::Mask;
                less_than(other: Self) -> Self::Mask;
                at_most(other: Self) -> Self::Mask;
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

vector!(Floats: FloatRegister, Integers: Register);
