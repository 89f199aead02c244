//! The bounds that let generic code mix lanes with scalars. Users never name them.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};

use vicugna_simd::{FloatRegister, Floats, IntegerMask, Integers, Register};

use crate::{Float, Number};

/// Lanes whose methods take an `R`: other such lanes, or one number for all of them.
#[diagnostic::on_unimplemented(
    message = "lanes of `{Self}` cannot be combined with `{R}`",
    note = "pass lanes of the same type, or a scalar of theirs",
    note = "for any `T: Real`, write a constant as `T::of(1.0)`"
)]
pub trait Accepts<R> {
    #[doc(hidden)]
    fn __as_lanes(operand: R) -> Self;
}

macro_rules! accepts {
    ($([$($params:tt)*] $lanes:ty, |$operand:ident: $ty:ty| $body:expr;)*) => {$(
        impl<$($params)*> Accepts<$ty> for $lanes {
            #[inline(always)]
            fn __as_lanes($operand: $ty) -> Self {
                $body
            }
        }
    )*};
}

accepts! {
    [] u32, |lane: u32| lane;
    [] f32, |lane: f32| lane;
    [] f64, |lane: f64| lane;
    [R] Integers<R>, |lanes: Integers<R>| lanes;
    [R] Floats<R>, |lanes: Floats<R>| lanes;
    [R: Register<Scalar = u32>] Integers<R>, |scalar: u32| Self::splat(scalar);
    [S: Number, R: FloatRegister<Scalar = S>] Floats<R>, |scalar: S| Self::splat(scalar);
}

/// The five operators of arithmetic, with an `R` on the right and as the result.
pub trait Arithmetic<R>:
    Add<R, Output = R>
    + Sub<R, Output = R>
    + Mul<R, Output = R>
    + Div<R, Output = R>
    + Rem<R, Output = R>
{
}

impl<L, R> Arithmetic<R> for L where
    L: Add<R, Output = R>
        + Sub<R, Output = R>
        + Mul<R, Output = R>
        + Div<R, Output = R>
        + Rem<R, Output = R>
{
}

/// Gives `S` a name that a supertrait can put bounds on.
pub trait Names<S> {
    #[doc(hidden)]
    type __Named;
}

impl<T, S> Names<S> for T {
    type __Named = S;
}

/// As a supertrait, this tells generic code that the scalar `S` can stand to the left of the lanes `L`.
///
/// rustc prefers such bounds to std's implementations, also where it infers the type of a literal. So
/// they must cover a scalar on the right too, and a trait must have them for both `f32` and `f64`.
/// Otherwise `0.1 + 0.2` would take another type than in plain Rust.
pub trait ScalarOnTheLeft<S, L>:
    Names<S, __Named = S> + Names<S, __Named: Arithmetic<L> + Arithmetic<S>>
{
}

impl<T, S: Arithmetic<L> + Arithmetic<S>, L> ScalarOnTheLeft<S, L> for T {}

/// Arithmetic and the bit operations, with an `R` on the right and as the result.
pub trait Bitwise<R>:
    Arithmetic<R> + BitAnd<R, Output = R> + BitOr<R, Output = R> + BitXor<R, Output = R>
{
}

impl<L, R> Bitwise<R> for L where
    L: Arithmetic<R> + BitAnd<R, Output = R> + BitOr<R, Output = R> + BitXor<R, Output = R>
{
}

/// Both shifts by an `R`, with an `O` as the result.
pub trait Shifts<R, O>: Shl<R, Output = O> + Shr<R, Output = O> {}

impl<L: Shl<R, Output = O> + Shr<R, Output = O>, R, O> Shifts<R, O> for L {}

/// As [`ScalarOnTheLeft`], for a `u32` to the left of the lanes `L`.
///
/// Each bound that integers alone can meet has its like for `i32`, on each side that a shift leaves
/// free. With two to choose from, rustc infers no literal's type from them.
pub trait IntegerOnTheLeft<L>:
    Names<u32, __Named = u32>
    + Names<u32, __Named: Bitwise<L> + Shifts<L, L>>
    + Names<u32, __Named: Bitwise<u32> + Shifts<u32, u32> + Shifts<i32, u32>>
    + Names<i32, __Named = i32>
    + Names<i32, __Named: Bitwise<i32> + Shifts<u32, i32> + Shifts<i32, i32>>
{
}

impl<T, L> IntegerOnTheLeft<L> for T where
    u32: Bitwise<L> + Shifts<L, L> + Bitwise<u32> + Shifts<u32, u32> + Shifts<i32, u32>
{
}

/// A register of `f32` or `f64`, whose lanes are [`Real`](super::Real).
pub trait RealRegister:
    FloatRegister<Scalar: Float + Arithmetic<Floats<Self>>, Mask: IntegerMask>
{
}

impl<R> RealRegister for R where
    R: FloatRegister<Scalar: Float + Arithmetic<Floats<R>>, Mask: IntegerMask>
{
}
