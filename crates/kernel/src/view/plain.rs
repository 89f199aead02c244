//! What only plain arrays can do.

use std::slice;

use vicugna_macros::device;

use super::access::{Access, Atomic, Scope};
use super::arrays::transposed;
use super::layout::Plain;
use super::memory::{Memory, check_index};
use super::{AtomicView, View};
use crate::lanes::greatest;
use crate::{BATCH, Element, Lanes, Number, Real};

#[device]
impl<T: Element, A: Access> View<'_, T, Plain, A> {
    /// # Safety
    /// For the view's lifetime, `memory` holds `len` elements, and every thread keeps to the access
    /// `A` for them.
    #[builtin(unsafe { |tracer, parts| {
        let elements = super::slice::traced::<T>(tracer, &parts[0], &parts[1])?;
        Ok(super::traced(parts[0].clone(), parts[1].clone(), elements))
    } })]
    pub(crate) unsafe fn plain(memory: Memory, len: usize) -> Self {
        // SAFETY: the caller vouches for the elements and the access.
        unsafe { Self::new(memory, len, Plain) }
    }
}

impl<'a, T: Element> From<&'a [T]> for View<'a, T> {
    fn from(values: &'a [T]) -> Self {
        // SAFETY: the slice is borrowed for the view's lifetime, and the view only reads.
        unsafe { Self::plain(Memory::at(values.as_ptr()), values.len()) }
    }
}

impl<'a, T: Element, const N: usize> From<&'a [T; N]> for View<'a, T> {
    fn from(values: &'a [T; N]) -> Self {
        Self::from(values.as_slice())
    }
}

impl<'a, T: Element> From<&'a mut [T]> for AtomicView<'a, T> {
    fn from(values: &'a mut [T]) -> Self {
        // SAFETY: the slice is borrowed exclusively for the view's lifetime.
        unsafe { Self::plain(Memory::at(values.as_mut_ptr()), values.len()) }
    }
}

#[device]
impl<T: Element> View<'_, T> {
    /// The `N` elements from `index * N`, for one bounds check. A GPU reads 16 bytes at a time.
    #[track_caller]
    pub fn chunk<const N: usize>(&self, index: usize) -> &[T; N] {
        check_index(index, self.len() / N);
        // SAFETY: the chunk is in bounds, an array is its elements, and nothing writes them.
        unsafe { self.memory().get::<[T; N]>(index * const { size_of::<[T; N]>() }) }
    }
}

#[device]
impl<T: Number> View<'_, T> {
    /// An element for each lane, from `first` on. They must all exist.
    #[track_caller]
    #[traced_as(unsafe { L::splat(self[first]) })]
    pub fn lanes_from<L: Lanes<Scalar = T>>(&self, first: usize) -> L {
        check_index(first.saturating_add(L::LANES - 1), self.len());
        // SAFETY: the last of them is in bounds, and nothing writes the buffer of a `View`.
        L::load(unsafe {
            slice::from_raw_parts(self.memory().pointer(first * size_of::<T>()), L::LANES)
        })
    }

    /// A [`Self::chunk`] for each lane, at that lane's index. Idle lanes need one in bounds too.
    #[track_caller]
    #[traced_as(unsafe { self.chunk::<N>(greatest(indices) as usize).map(|value| L::splat(value)) })]
    pub fn gather<L: Real<Scalar = T>, const N: usize>(&self, indices: L::U32) -> [L; N] {
        let mut places = [0; BATCH];
        indices.store(&mut places);
        transposed(|lane| self.chunk::<N>(places[lane] as usize))
    }
}

#[device]
impl<'a, T: Element, S: Scope> View<'a, T, Plain, Atomic<S>> {
    /// The first `len` elements, and the rest.
    #[track_caller]
    pub fn split_at(self, len: usize) -> (Self, Self) {
        check_index(len, self.len() + 1);
        let rest = self.memory().skip(len * const { size_of::<T>() });
        // SAFETY: both parts lie within this view.
        unsafe { (Self::plain(self.memory(), len), Self::plain(rest, self.len() - len)) }
    }

    /// The same memory in chunks of `N` elements, without those that fill none. A GPU accesses a
    /// chunk 16 bytes at a time.
    pub fn chunks<const N: usize>(&self) -> View<'a, [T; N], Plain, Atomic<S>> {
        // SAFETY: an array is its elements, and the chunks lie within this view.
        unsafe { View::plain(self.memory(), self.len() / N) }
    }
}
