//! A token as the number that it stands for. Arithmetic gives a plain `usize`, which owns nothing.

use std::cmp::Ordering;
use std::fmt;
use std::num::TryFromIntError;
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Index, IndexMut, Mul, MulAssign, Rem, RemAssign, Shl, Shr, Sub, SubAssign,
};

use vicugna_macros::device;

use super::ElementIndex;

macro_rules! arithmetic {
    ($($trait:ident::$method:ident = $op:tt),*) => {$(
        #[device]
        impl $trait<usize> for ElementIndex<'_> {
            type Output = usize;

            #[track_caller]
            fn $method(self, other: usize) -> usize {
                self.index $op other
            }
        }

        #[device]
        impl<'a> $trait<ElementIndex<'a>> for usize {
            type Output = usize;

            #[track_caller]
            fn $method(self, other: ElementIndex<'a>) -> usize {
                self $op other.index
            }
        }

        #[device]
        impl<'a> $trait<ElementIndex<'a>> for ElementIndex<'_> {
            type Output = usize;

            #[track_caller]
            fn $method(self, other: ElementIndex<'a>) -> usize {
                self.index $op other.index
            }
        }
    )*};
}

arithmetic!(Add::add = +, Sub::sub = -, Mul::mul = *, Div::div = /, Rem::rem = %);
arithmetic!(BitAnd::bitand = &, BitOr::bitor = |, BitXor::bitxor = ^, Shl::shl = <<, Shr::shr = >>);

macro_rules! assignments {
    ($($trait:ident::$method:ident = $op:tt),*) => {$(
        #[device]
        impl<'a> $trait<ElementIndex<'a>> for usize {
            #[track_caller]
            fn $method(&mut self, other: ElementIndex<'a>) {
                *self $op other.index;
            }
        }
    )*};
}

assignments!(AddAssign::add_assign = +=, SubAssign::sub_assign = -=, MulAssign::mul_assign = *=);
assignments!(DivAssign::div_assign = /=, RemAssign::rem_assign = %=);
assignments!(BitAndAssign::bitand_assign = &=, BitOrAssign::bitor_assign = |=);
assignments!(BitXorAssign::bitxor_assign = ^=);

/// The methods of `usize` with which a kernel finds other elements.
macro_rules! methods {
    ($($method:ident($($name:ident: $ty:ty),*) -> $output:ty;)*) => {
        #[device]
        impl ElementIndex<'_> {$(
            #[doc = concat!("As `usize::", stringify!($method), "`.")]
            #[track_caller]
            pub fn $method(self $(, $name: $ty)*) -> $output {
                self.index.$method($($name),*)
            }
        )*}
    };
}

methods! {
    abs_diff(other: usize) -> usize;
    checked_add(other: usize) -> Option<usize>;
    checked_add_signed(offset: isize) -> Option<usize>;
    checked_sub(other: usize) -> Option<usize>;
    clamp(least: usize, most: usize) -> usize;
    count_ones() -> u32;
    div_ceil(divisor: usize) -> usize;
    is_multiple_of(divisor: usize) -> bool;
    is_power_of_two() -> bool;
    leading_zeros() -> u32;
    max(other: usize) -> usize;
    min(other: usize) -> usize;
    pow(exponent: u32) -> usize;
    reverse_bits() -> usize;
    saturating_add(other: usize) -> usize;
    saturating_add_signed(offset: isize) -> usize;
    saturating_sub(other: usize) -> usize;
    trailing_zeros() -> u32;
    wrapping_add(other: usize) -> usize;
    wrapping_add_signed(offset: isize) -> usize;
    wrapping_mul(other: usize) -> usize;
    wrapping_sub(other: usize) -> usize;
}

#[device]
impl PartialEq<usize> for ElementIndex<'_> {
    fn eq(&self, other: &usize) -> bool {
        self.index == *other
    }
}

#[device]
impl<'a> PartialEq<ElementIndex<'a>> for usize {
    fn eq(&self, other: &ElementIndex<'a>) -> bool {
        *self == other.index
    }
}

#[device]
impl<'a> PartialEq<ElementIndex<'a>> for ElementIndex<'_> {
    fn eq(&self, other: &ElementIndex<'a>) -> bool {
        self.index == other.index
    }
}

/// Orders a token and what stands on its right. With `usize` on the left, a second `impl` would stop
/// rustc from inferring the right side of `n < x` in all code, so the macros convert the token.
macro_rules! ordering {
    ([$($params:tt)*] |$other:ident: $ty:ty| $number:expr) => {
        #[device]
        impl<$($params)*> PartialOrd<$ty> for ElementIndex<'_> {
            fn partial_cmp(&self, $other: &$ty) -> Option<Ordering> {
                Some(self.index.cmp($number))
            }

            fn lt(&self, $other: &$ty) -> bool {
                self.index < *$number
            }

            fn le(&self, $other: &$ty) -> bool {
                self.index <= *$number
            }

            fn gt(&self, $other: &$ty) -> bool {
                self.index > *$number
            }

            fn ge(&self, $other: &$ty) -> bool {
                self.index >= *$number
            }
        }
    };
}

ordering!([] |other: usize| other);
ordering!(['a] |other: ElementIndex<'a>| &other.index);

impl fmt::Display for ElementIndex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.index, f)
    }
}

impl fmt::Debug for ElementIndex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.index, f)
    }
}

#[device]
impl<'a> From<ElementIndex<'a>> for usize {
    fn from(token: ElementIndex<'a>) -> usize {
        token.index
    }
}

macro_rules! checked_conversions {
    ($($ty:ty),*) => {$(
        #[device]
        impl<'a> TryFrom<ElementIndex<'a>> for $ty {
            type Error = TryFromIntError;

            fn try_from(token: ElementIndex<'a>) -> Result<$ty, TryFromIntError> {
                <$ty>::try_from(token.index)
            }
        }
    )*};
}

checked_conversions!(u8, u16, u32, u64, i32, i64, isize);

/// Indexes by a token. std passes the `impl` for slices on to arrays, so these need only its twin.
macro_rules! indexing {
    (#[$device:meta] [$($params:tt)*] $sequence:ty) => {
        #[$device]
        impl<'a, $($params)*> Index<ElementIndex<'a>> for $sequence {
            type Output = T;

            #[track_caller]
            fn index(&self, token: ElementIndex<'a>) -> &T {
                &self[token.index]
            }
        }

        #[$device]
        impl<'a, $($params)*> IndexMut<ElementIndex<'a>> for $sequence {
            #[track_caller]
            fn index_mut(&mut self, token: ElementIndex<'a>) -> &mut T {
                &mut self[token.index]
            }
        }
    };
}

indexing!(
    #[device]
    [T][T]
);
indexing!(#[device(unsafe twins_only)] [T, const N: usize] [T; N]);
