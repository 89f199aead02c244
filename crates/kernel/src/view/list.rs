//! Views of a list: a vector of bounded size, whose length stays on the device.

use std::marker::PhantomData;

use vicugna_ir::AtomicOp;
use vicugna_macros::device;

use super::memory::Memory;
use crate::{AtomicView, Element, View};

/// Reads a list. Its `len` is the room that it has.
#[derive(Clone, Copy, Debug)]
pub struct ListView<'a, T> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a T>,
}

/// Appends to a list, from any thread. Its `len` is the room that it has.
#[derive(Clone, Copy, Debug)]
pub struct AtomicListView<'a, T> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a T>,
}

super::view_param!(ListView<Element>: ReadOnly, AtomicListView<Element>: Atomic);

/// The offset of the `u32` that counts the pushes to a list with room for `len` elements.
#[device]
pub fn count_offset<T>(len: usize) -> usize {
    (len * const { size_of::<T>() }).next_multiple_of(4)
}

#[device]
impl<'a, T: Element> ListView<'a, T> {
    /// The elements that are filled. It fails if more were pushed than fit.
    #[track_caller]
    pub fn values(&self) -> View<'a, T> {
        // SAFETY: every list has the word, and nothing writes it.
        let pushed = unsafe { *self.memory.get::<u32>(count_offset::<T>(self.len)) } as usize;
        assert!(
            pushed <= self.len,
            "{} elements were pushed to a list with room for {}",
            pushed,
            self.len
        );
        View { memory: self.memory, len: pushed, element: PhantomData }
    }
}

#[device]
impl<'a, T: Element> AtomicListView<'a, T> {
    /// Appends `value`, and returns its index. If there is no room it returns `None`, and whatever
    /// then reads the list fails.
    #[track_caller]
    pub fn push(&self, value: T) -> Option<usize> {
        let count = count_offset::<T>(self.len);
        // SAFETY: every list has the word, and this type is the only way to it.
        let index =
            unsafe { self.memory.atomic::<u32, { AtomicOp::Add as usize }, false>(count, 1, 1) };
        assert!(index < u32::MAX, "a list cannot count so many pushes");
        ((index as usize) < self.len).then(|| {
            self.slots().set(index as usize, value);
            index as usize
        })
    }

    /// All its room, for an algorithm that knows where each element goes.
    #[doc(hidden)]
    pub fn slots(&self) -> AtomicView<'a, T> {
        AtomicView { memory: self.memory, len: self.len, element: PhantomData }
    }

    /// For an algorithm that writes as many of the slots.
    #[doc(hidden)]
    #[track_caller]
    pub fn set_filled(&self, filled: u32) {
        // SAFETY: as in `push`.
        unsafe { self.memory.write::<u32, false>(count_offset::<T>(self.len), filled) }
    }
}
