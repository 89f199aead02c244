//! Where the data of a [`View`](crate::View) lies.

use vicugna_macros::device;

pub use super::chunked::Chunked;
pub use super::jagged::Jagged;
pub use super::list::Listed;
pub use super::nd::Nd;
pub use super::param::Passed;
pub use super::rows::{Batches, ByColumn, Height};
pub use super::soa::AllRows;

use super::access::Access;
use crate::sealed::Sealed;

/// An arrangement of elements or rows of the type `T`.
pub trait Layout<T>: Sealed + 'static {
    /// What a view keeps beside its address and its length.
    #[doc(hidden)]
    type State<A: Access>: Copy;
}

/// A layout in which each element lies in one piece: [`Plain`], [`Nd`] or [`Strided`].
///
/// # Safety
/// Different indices have elements that do not overlap.
#[device]
pub unsafe trait ElementLayout: Sealed + Copy + 'static {
    /// The offset in bytes of an element that exists.
    #[doc(hidden)]
    fn offset_of<T>(self, index: usize) -> usize;

    /// Whether the elements from `first`, which exists, to `last` follow one another.
    #[doc(hidden)]
    #[host]
    fn are_adjacent(self, first: usize, last: usize) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T, L: ElementLayout> Layout<T> for L {
    type State<A: Access> = L;
}

/// Elements one after another.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Plain;

impl Sealed for Plain {}

// SAFETY: each element starts where the last one ends.
#[device]
unsafe impl ElementLayout for Plain {
    fn offset_of<T>(self, index: usize) -> usize {
        index * const { size_of::<T>() }
    }

    #[host]
    #[inline(always)]
    fn are_adjacent(self, _: usize, _: usize) -> bool {
        true
    }
}

/// Runs of `RUN` elements at even distances: a column of an AoSoA or a jagged collection.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Strided<const RUN: usize> {
    /// The bytes from one run to the next, which are at least those of a run.
    pub(super) step: usize,
}

impl<const RUN: usize> Sealed for Strided<RUN> {}

// SAFETY: a run ends before the next one starts.
#[device]
unsafe impl<const RUN: usize> ElementLayout for Strided<RUN> {
    fn offset_of<T>(self, index: usize) -> usize {
        index / RUN * self.step + index % RUN * const { size_of::<T>() }
    }

    #[host]
    #[inline(always)]
    fn are_adjacent(self, first: usize, last: usize) -> bool {
        first / RUN == last / RUN
    }
}
