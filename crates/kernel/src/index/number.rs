//! A token as the number that it stands for. Arithmetic gives a plain `usize`, which owns nothing.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, BitAnd, Div, Index, IndexMut, Mul, Rem, Shl, Shr, Sub};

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
arithmetic!(BitAnd::bitand = &, Shl::shl = <<, Shr::shr = >>);

#[device]
impl<'a> AddAssign<ElementIndex<'a>> for usize {
    #[track_caller]
    fn add_assign(&mut self, other: ElementIndex<'a>) {
        *self += other.index;
    }
}

/// The methods of `usize` with which a stencil finds its neighbours.
macro_rules! methods {
    ($($method:ident -> $output:ty),*) => {
        #[device]
        impl ElementIndex<'_> {$(
            #[doc = concat!("As `usize::", stringify!($method), "`.")]
            pub fn $method(self, other: usize) -> $output {
                self.index.$method(other)
            }
        )*}
    };
}

methods!(checked_sub -> Option<usize>, saturating_sub -> usize, wrapping_sub -> usize);
methods!(abs_diff -> usize, min -> usize, max -> usize, is_multiple_of -> bool);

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
/// rustc from inferring the right side of `n < x` in all code.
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
