//! The indices that views take.

use vicugna_macros::device;

use super::View;
use super::access::{Access, AnyIndex, Unraced};
use super::layout::{ElementLayout, Plain};
use super::memory::check_index;
use crate::sealed::Sealed;
use crate::{Element, ElementIndex};

impl Sealed for ElementIndex<'_> {}
impl<const D: usize> Sealed for [usize; D] {}

/// The index of a row for the access `A`: a token, or a `usize` if the access needs no token.
///
/// # Safety
/// Unless `A` allows any index, the thread owns the row.
#[device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the index of a row",
    note = "an index is a `usize`, or a token from `acc.elements(len)`; convert a number with `as usize`"
)]
pub unsafe trait RowIndex<A>: Sealed + Copy {
    #[doc(hidden)]
    fn row_number(self) -> usize;
}

// SAFETY: the access allows any index.
#[device]
unsafe impl<A: AnyIndex> RowIndex<A> for usize {
    fn row_number(self) -> usize {
        self
    }
}

// SAFETY: the thread owns the index of a token.
#[device]
unsafe impl<A: Access> RowIndex<A> for ElementIndex<'_> {
    fn row_number(self) -> usize {
        self.get()
    }
}

/// The index of an element of the view `V`.
///
/// Every view takes a token. One that needs no token also takes a `usize`, and `[y, x]` or
/// `[z, y, x]` if it has an extent or its elements are arrays.
///
/// # Safety
/// The offset is that of an `Item` within the view. Unless the view's access allows any index, the
/// thread owns that item.
#[device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index of `{V}`",
    note = "an index is a `usize`, or a token from `acc.elements(len)`; convert a number with `as usize`",
    note = "for `[z, y, x]`, take an `NdView<T, 3>` and pass an `NdBuffer`, or call `with_extent` on a view"
)]
pub unsafe trait ViewIndex<V>: Sealed + Copy {
    /// What lies at the index.
    type Item: Element;

    #[doc(hidden)]
    fn is_within(self, view: &V) -> bool;

    /// The offset in bytes. It fails if the index is out of bounds.
    #[doc(hidden)]
    #[track_caller]
    fn offset_in(self, view: &V) -> usize;
}

/// An index for `view[index]`. It is a bound on the index, so that rustc explains a refusal.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index of `{V}`",
    note = "for `[z, y, x]`, take an `NdView<T, 3>` and pass an `NdBuffer`, or call `with_extent` on a view"
)]
pub trait Subscript<V>: ViewIndex<V> {}

impl<'a, T, L: ElementLayout, A: Unraced, I> Subscript<View<'a, T, L, A>> for I where
    I: ViewIndex<View<'a, T, L, A>>
{
}

#[device]
impl<T, L: ElementLayout, A: Access> View<'_, T, L, A> {
    /// The offset of an element, which is checked to exist.
    #[track_caller]
    pub(super) fn offset(&self, index: usize) -> usize {
        check_index(index, self.len());
        self.layout().offset_of::<T>(index)
    }
}

// SAFETY: `offset` checks the index, and the access allows any.
#[device]
unsafe impl<'a, T: Element, L: ElementLayout, A: AnyIndex> ViewIndex<View<'a, T, L, A>> for usize {
    type Item = T;

    fn is_within(self, view: &View<'a, T, L, A>) -> bool {
        self < view.len()
    }

    #[track_caller]
    fn offset_in(self, view: &View<'a, T, L, A>) -> usize {
        view.offset(self)
    }
}

// SAFETY: `offset` checks the index, and the thread owns the index of a token.
#[device]
unsafe impl<'a, T: Element, L: ElementLayout, A: Access> ViewIndex<View<'a, T, L, A>>
    for ElementIndex<'_>
{
    type Item = T;

    fn is_within(self, view: &View<'a, T, L, A>) -> bool {
        self.get() < view.len()
    }

    #[track_caller]
    fn offset_in(self, view: &View<'a, T, L, A>) -> usize {
        view.offset(self.get())
    }
}

// SAFETY: both indices are checked, and the access allows any.
#[device]
unsafe impl<'a, T: Element, const WIDTH: usize, A: AnyIndex>
    ViewIndex<View<'a, [T; WIDTH], Plain, A>> for [usize; 2]
{
    type Item = T;

    fn is_within(self, view: &View<'a, [T; WIDTH], Plain, A>) -> bool {
        let [y, x] = self;
        y < view.len() && x < WIDTH
    }

    #[track_caller]
    fn offset_in(self, view: &View<'a, [T; WIDTH], Plain, A>) -> usize {
        let [y, x] = self;
        view.offset(y) + offset_in_array::<T, WIDTH>(x)
    }
}

// SAFETY: all three indices are checked, and the access allows any.
#[device]
unsafe impl<'a, T: Element, const WIDTH: usize, const HEIGHT: usize, A: AnyIndex>
    ViewIndex<View<'a, [[T; WIDTH]; HEIGHT], Plain, A>> for [usize; 3]
{
    type Item = T;

    fn is_within(self, view: &View<'a, [[T; WIDTH]; HEIGHT], Plain, A>) -> bool {
        let [z, y, x] = self;
        z < view.len() && y < HEIGHT && x < WIDTH
    }

    #[track_caller]
    fn offset_in(self, view: &View<'a, [[T; WIDTH]; HEIGHT], Plain, A>) -> usize {
        let [z, y, x] = self;
        view.offset(z) + offset_in_array::<[T; WIDTH], HEIGHT>(y) + offset_in_array::<T, WIDTH>(x)
    }
}

/// The offset of an entry of `[T; N]`, which is checked to exist.
#[device]
#[track_caller]
fn offset_in_array<T, const N: usize>(index: usize) -> usize {
    check_index(index, N);
    index * const { size_of::<T>() }
}
