//! Which collection the host passes for each layout of a view.

use std::any::TypeId;

use vicugna_kernel::layout::{AllRows, Batches, ByColumn, Jagged, Listed, Passed, Plain};
use vicugna_kernel::{Element, Soa, SoaField};
use vicugna_runtime::{Access, Backend, Task};

use crate::sealed::Sealed;
use crate::{Buffer, Collection, Part, PartMut};

/// A layout of views, with what the host passes for it.
pub trait Stored<T>: Passed<T> + Sized {
    /// What the host passes by `&`, for a view that reads.
    type Source<'a, B: Backend>: Viewed<T, Self, B> + ?Sized + 'a;
    /// What it passes by `&mut`, for a view that writes.
    type Target<'a, B: Backend>: ViewedMut<T, Self, B> + ?Sized + 'a;
}

/// Data that a kernel can read through a view of `T` in the layout `L`.
///
/// # Safety
/// It pushes its own memory, with the words that describe it in that layout.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed as a view of `{T}` in the layout `{L}`",
    note = "pass the collection that the view is for; an `NdView` takes an `NdBuffer` or a box of one, and a `RowsView` also `buffer.chunks(width)?`"
)]
pub unsafe trait Viewed<T, L: Stored<T>, B: Backend>: Sealed {
    /// What `name::task` takes for it.
    #[doc(hidden)]
    fn source(&self) -> &L::Source<'_, B>;

    /// Appends it to the task's arguments.
    ///
    /// # Safety
    /// `view` is the type of a view that reads `T` in the layout `L`, and `self` stays borrowed for
    /// as long as the task.
    #[doc(hidden)]
    unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId);
}

/// Data that a kernel can write through a view of `T` in the layout `L`.
///
/// # Safety
/// It pushes its own memory, with the words that describe it in that layout.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed as a view that writes `{T}` in the layout `{L}`",
    note = "pass the collection that the view is for; an `NdViewMut` takes an `NdBuffer`, or a box from `sub_view_mut`, and a `RowsViewMut` also `buffer.chunks_mut(width)?`"
)]
pub unsafe trait ViewedMut<T, L, B: Backend>: Sealed {
    /// Appends it to the task's arguments.
    ///
    /// # Safety
    /// `view` is the type of a view of `T` in the layout `L`, and `self` stays borrowed exclusively
    /// for as long as the task.
    #[doc(hidden)]
    unsafe fn push_mut_to(&mut self, task: &mut Task<'_, B>, view: TypeId);
}

impl<S, B: Backend, L> Sealed for Collection<S, B, L> {}

/// Pairs each layout with the collection that has it.
macro_rules! collections {
    ($($layout:ty: $collection:ident<$bound:ident>,)*) => {$(
        impl<T: $bound> Stored<T> for $layout {
            type Source<'a, B: Backend> = crate::$collection<T, B>;
            type Target<'a, B: Backend> = crate::$collection<T, B>;
        }

        // SAFETY: it pushes its own memory and length.
        unsafe impl<T: $bound, B: Backend> Viewed<T, $layout, B> for crate::$collection<T, B> {
            fn source(&self) -> &Self {
                self
            }

            unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId) {
                // SAFETY: the collection has the view's layout, and the caller keeps it borrowed.
                unsafe { task.push_view(view, &self.region, &[self.len()], Access::Read) }
            }
        }

        // SAFETY: it pushes its own memory and length.
        unsafe impl<T: $bound, B: Backend> ViewedMut<T, $layout, B> for crate::$collection<T, B> {
            unsafe fn push_mut_to(&mut self, task: &mut Task<'_, B>, view: TypeId) {
                // SAFETY: the collection has the view's layout, and the caller keeps it borrowed exclusively.
                unsafe { task.push_view(view, &self.region, &[self.len()], Access::Update) }
            }
        }
    )*};
}

collections! {
    Plain: Buffer<Element>,
    Listed: List<Element>,
    ByColumn<AllRows>: SoaBuffer<Soa>,
    ByColumn<Batches>: Aosoa<SoaField>,
    Jagged: Jagged<SoaField>,
}

/// Lets a closure capture a part of a buffer, as it can the buffer.
macro_rules! parts {
    ($($part:ident),*) => {$(
        impl<T, B: Backend> Sealed for $part<'_, T, B> {}

        // SAFETY: it pushes its own memory and length.
        unsafe impl<T: Element, B: Backend> Viewed<T, Plain, B> for $part<'_, T, B> {
            fn source(&self) -> &Buffer<T, B> {
                self
            }

            unsafe fn push_to(&self, task: &mut Task<'_, B>, view: TypeId) {
                // SAFETY: the part is a buffer, which the caller keeps borrowed.
                unsafe { Buffer::push_to(self, task, view) }
            }
        }
    )*};
}

parts!(Part, PartMut);
