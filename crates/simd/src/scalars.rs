//! Operators with a scalar on one side, which stands for the same number in every lane.

use std::ops;

use crate::{FloatRegister, Floats, Integers, Precision, Register};

/// Implements `lanes op scalar` and `lanes op= scalar`, by way of `lanes op lanes`.
macro_rules! on_the_right {
    ([$($params:tt)*] $lanes:ty, $scalar:ty: $trait:ident::$method:ident, $assign:ident::$assign_method:ident) => {
        impl<$($params)*> ops::$trait<$scalar> for $lanes {
            type Output = Self;

            #[inline(always)]
            #[track_caller]
            fn $method(self, other: $scalar) -> Self {
                <Self as ops::$trait>::$method(self, Self::splat(other))
            }
        }

        impl<$($params)*> ops::$assign<$scalar> for $lanes {
            #[inline(always)]
            #[track_caller]
            fn $assign_method(&mut self, other: $scalar) {
                *self = <Self as ops::$trait>::$method(*self, Self::splat(other));
            }
        }
    };
}

macro_rules! on_the_left {
    ($scalar:ty, $lanes:ident<$register:ident>: $trait:ident::$method:ident) => {
        impl<R: $register<Scalar = $scalar>> ops::$trait<$lanes<R>> for $scalar {
            type Output = $lanes<R>;

            #[inline(always)]
            #[track_caller]
            fn $method(self, other: $lanes<R>) -> $lanes<R> {
                <$lanes<R> as ops::$trait>::$method($lanes::splat(self), other)
            }
        }
    };
}

macro_rules! floats {
    ($($trait:ident::$method:ident, $assign:ident::$assign_method:ident;)*) => {$(
        on_the_right!([S: Precision, R: FloatRegister<Scalar = S>] Floats<R>, S: $trait::$method, $assign::$assign_method);
        on_the_left!(f32, Floats<FloatRegister>: $trait::$method);
        on_the_left!(f64, Floats<FloatRegister>: $trait::$method);
    )*};
}

floats! {
    Add::add, AddAssign::add_assign;
    Sub::sub, SubAssign::sub_assign;
    Mul::mul, MulAssign::mul_assign;
    Div::div, DivAssign::div_assign;
    Rem::rem, RemAssign::rem_assign;
}

macro_rules! integers {
    ($($trait:ident::$method:ident, $assign:ident::$assign_method:ident;)*) => {$(
        on_the_right!([R: Register<Scalar = u32>] Integers<R>, u32: $trait::$method, $assign::$assign_method);
        on_the_left!(u32, Integers<Register>: $trait::$method);
    )*};
}

integers! {
    Add::add, AddAssign::add_assign;
    Sub::sub, SubAssign::sub_assign;
    Mul::mul, MulAssign::mul_assign;
    Div::div, DivAssign::div_assign;
    Rem::rem, RemAssign::rem_assign;
    BitAnd::bitand, BitAndAssign::bitand_assign;
    BitOr::bitor, BitOrAssign::bitor_assign;
    BitXor::bitxor, BitXorAssign::bitxor_assign;
    Shl::shl, ShlAssign::shl_assign;
    Shr::shr, ShrAssign::shr_assign;
}
