//! Indexing by ranges.

use std::fmt;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use vicugna_macros::device;

use super::super::support::{element, fields, subslice};
use crate::sealed::Sealed;

/// A range that does not lie in a slice, which prints as std's panic does.
#[device]
struct Misfit {
    start: usize,
    end: usize,
    len: usize,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, end, len } = self;
        if start > len {
            write!(f, "range start index {start} out of range for slice of length {len}")
        } else if start > end && end <= len {
            write!(f, "slice index starts at {start} but ends at {end}")
        } else {
            write!(f, "range end index {end} out of range for slice of length {len}")
        }
    }
}

/// A range of any form, as the index of a slice.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot index with `{Self}`",
    note = "an index is a `usize`, a token, or a range of `usize`"
)]
pub trait SliceRange: Sealed + Sized {
    /// Its start and end in a slice of `len` elements, and the end that a failure names.
    fn __bounds(self, len: usize) -> (usize, usize, usize);

    /// The same, checked to lie in the slice.
    fn __checked(self, len: usize) -> Range<usize> {
        let (start, end, named) = self.__bounds(len);
        assert!((start <= end) & (end <= len), "{}", Misfit { start, end: named, len });
        start..end
    }
}

/// The bounds of a range that includes `last`.
#[device(unsafe twins_only)]
fn including(start: usize, last: usize, len: usize) -> (usize, usize, usize) {
    let end = last.saturating_add(1);
    (start, end, if last < len { end } else { last })
}

macro_rules! ranges {
    ($($ty:ty: |$range:ident, $len:ident| $bounds:expr;)*) => {$(
        impl Sealed for $ty {}

        #[device(unsafe twins_only)]
        impl SliceRange for $ty {
            fn __bounds(self, $len: usize) -> (usize, usize, usize) {
                let $range = self;
                $bounds
            }
        }
    )*};
}

ranges! {
    Range<usize>: |range, len| (range.start, range.end, range.end);
    RangeFrom<usize>: |range, len| (range.start, len, len);
    RangeTo<usize>: |range, len| (0, range.end, range.end);
    RangeFull: |range, len| (0, len, len);
    RangeToInclusive<usize>: |range, len| including(0, range.end, len);
    RangeInclusive<usize>: |range, len| {
        let range = fields(&range);
        including(range.start + usize::from(range.exhausted), range.end, len)
    };
}

/// What `get` takes.
#[device(unsafe twins_only)]
pub trait SliceIndex<T>: Sealed + Sized {
    type Output: ?Sized;

    fn __get(self, slice: &[T]) -> Option<&Self::Output>;
}

#[device(unsafe twins_only)]
impl<T> SliceIndex<T> for usize {
    type Output = T;

    fn __get(self, slice: &[T]) -> Option<&T> {
        if self < slice.len() { Some(unsafe { element(slice, self) }) } else { None }
    }
}

#[device(unsafe twins_only)]
impl<T, R: SliceRange> SliceIndex<T> for R {
    type Output = [T];

    fn __get(self, slice: &[T]) -> Option<&[T]> {
        let (start, end, _) = self.__bounds(slice.len());
        let fits = (start <= end) & (end <= slice.len());
        if fits { Some(unsafe { subslice(slice, start, end - start) }) } else { None }
    }
}

macro_rules! indexing {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[device(unsafe twins_only)]
        impl<T, R: SliceRange, $($params)*> Index<R> for $ty {
            fn index(&self, range: R) -> &[T] {
                let Range { start, end } = range.__checked(self.len());
                unsafe { subslice(self, start, end.wrapping_sub(start)) }
            }
        }

        #[device(unsafe twins_only)]
        impl<T, R: SliceRange, $($params)*> IndexMut<R> for $ty {
            fn index_mut(&mut self, range: R) -> &mut [T] {
                let Range { start, end } = range.__checked(self.len());
                unsafe { subslice(self, start, end.wrapping_sub(start)) }
            }
        }
    )*};
}

indexing! {
    [] [T];
    [const N: usize] [T; N];
}
