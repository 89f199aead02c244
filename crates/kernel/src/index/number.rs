//! A token as the number that it stands for. Arithmetic gives a plain `usize`, which owns nothing.

use std::ops::{Add, BitAnd, Div, Index, IndexMut, Mul, Rem, Shl, Shr, Sub};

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
