//! Views whose items are slices: rows of a width that the host chooses.

use std::ops::{Index, IndexMut};
use std::ptr::{self, NonNull};

use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_macros::device;

use super::access::{Access, Granted, Own, Unraced};
use super::layout::{Layout, Passed};
use super::memory::{Memory, check_index};
use super::{RowIndex, View};
use crate::Element;
use crate::element::validity::assert_valid_slice;
use crate::launch::Param;
use crate::sealed::Sealed;

/// Rows of elements at even distances, of which the last may be shorter.
///
/// Only the host chooses the width. If threads could, two of them might choose rows that overlap.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Chunked {
    width: usize,
    /// The elements from the start of one row to that of the next. It is at least `width`.
    pitch: usize,
    /// The elements from the start of the first row to the end of the last.
    span: usize,
}

impl Sealed for Chunked {}

impl<T> Layout<T> for Chunked {
    type State<A: Access> = Self;
}

// SAFETY: both methods take the width, the pitch and the span, as the host passes them.
unsafe impl<T: Element> Passed<T> for Chunked {
    #[inline(always)]
    unsafe fn state<A: Granted>(_: Memory, _: usize, mut next: impl FnMut() -> u64) -> Self {
        let [width, pitch, span] = Element::from_words(&mut next);
        Self { width, pitch, span }
    }

    fn declare<A: Granted>(tracer: &mut Tracer, name: &str, _: &Value, _: &Value) -> Value {
        let fields = ["width", "pitch", "span"];
        Value::structure(
            fields.map(|field| (field, usize::declare(tracer, &format!("{name}_{field}")))),
        )
    }
}

/// The twin of [`Memory::slice`] and [`Memory::slice_mut`].
fn traced_slice<T: Element>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    super::slice::traced::<T>(tracer, &arguments[0], &arguments[1])
}

#[device]
impl Memory {
    /// # Safety
    /// So many elements lie here, aligned, and nothing writes them meanwhile.
    #[host]
    #[inline(always)]
    #[track_caller]
    unsafe fn checked_elements<T: Element>(self, len: usize) -> *mut [T] {
        // Only a buffer of no bytes has no address.
        let first = NonNull::new(self.pointer(0)).unwrap_or(NonNull::dangling()).as_ptr();
        // SAFETY: the caller vouches for the elements.
        unsafe { assert_valid_slice(first, len) };
        ptr::slice_from_raw_parts_mut(first, len)
    }

    /// # Safety
    /// So many elements lie here, aligned, and nothing writes them during `'a`.
    #[builtin(unsafe { traced_slice::<T> })]
    #[track_caller]
    unsafe fn slice<'a, T: Element>(self, len: usize) -> &'a [T] {
        // SAFETY: the caller vouches for the elements.
        unsafe { &*self.checked_elements(len) }
    }

    /// # Safety
    /// So many elements lie here, aligned, and nothing else uses them during `'a`.
    #[builtin(unsafe { traced_slice::<T> })]
    #[track_caller]
    unsafe fn slice_mut<'a, T: Element>(self, len: usize) -> &'a mut [T] {
        // SAFETY: the caller vouches for the elements.
        unsafe { &mut *self.checked_elements(len) }
    }
}

#[device]
impl<T: Element, A: Access> View<'_, T, Chunked, A> {
    /// The number of elements in a row. The last chunk of a buffer can have fewer.
    pub fn width(&self) -> usize {
        self.layout().width
    }

    /// The start and the length of a row, which is checked to exist.
    #[track_caller]
    fn locate_row(&self, row: usize) -> (Memory, usize) {
        check_index(row, self.len());
        let Chunked { width, pitch, span } = self.layout();
        let before = row * pitch;
        (self.memory().skip(before * const { size_of::<T>() }), width.min(span - before))
    }
}

#[device]
impl<T: Element, A: Unraced, I: RowIndex<A>> Index<I> for View<'_, T, Chunked, A> {
    type Output = [T];

    #[track_caller]
    fn index(&self, row: I) -> &[T] {
        let (start, len) = self.locate_row(row.row_number());
        // SAFETY: the row is checked. Either nothing writes the view, or the thread owns the row.
        unsafe { start.slice(len) }
    }
}

#[device]
impl<T: Element, I: RowIndex<Own>> IndexMut<I> for View<'_, T, Chunked, Own> {
    #[track_caller]
    fn index_mut(&mut self, row: I) -> &mut [T] {
        let (start, len) = self.locate_row(row.row_number());
        // SAFETY: the row is checked, rows do not overlap, and the thread owns this one. It has one
        // view of it, which is borrowed here.
        unsafe { start.slice_mut(len) }
    }
}
