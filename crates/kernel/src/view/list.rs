//! Views of a list: a vector of bounded size, whose length stays on the device.

use vicugna_ir::AtomicOp;
use vicugna_macros::device;

use super::access::{Access, Atomic, Granted, Unraced};
use super::layout::{Layout, Passed};
use super::memory::Memory;
use super::{AtomicListView, AtomicView, ListView, ListViewMut, View, ViewMut};
use crate::Element;
use crate::sealed::Sealed;

/// Room for some elements, and after it the number that were pushed.
#[derive(Debug)]
pub enum Listed {}

impl Sealed for Listed {}

impl<T> Layout<T> for Listed {
    type State<A: Access> = ();
}

// SAFETY: both methods take no words, and give the same state.
unsafe impl<T: Element> Passed<T> for Listed {
    #[inline(always)]
    unsafe fn state<A: Granted>(_: Memory, _: usize, _: impl FnMut() -> u64) {}
}

/// The offset of the `u32` that counts the pushes to a list with room for `len` elements.
#[device]
pub fn count_offset<T>(len: usize) -> usize {
    (len * const { size_of::<T>() }).next_multiple_of(4)
}

#[device]
impl<T: Element, A: Unraced> View<'_, T, Listed, A> {
    /// The number of elements that were pushed, whether they fitted or not.
    pub fn pushed(&self) -> usize {
        // SAFETY: every list has the word, and only an atomic view writes it.
        unsafe { *self.memory().get::<u32>(count_offset::<T>(self.len())) as usize }
    }

    /// The number of elements that are filled. It fails if more were pushed than fit.
    #[track_caller]
    pub fn filled(&self) -> usize {
        let pushed = self.pushed();
        assert!(
            pushed <= self.len(),
            "{} elements were pushed to a list with room for {}",
            pushed,
            self.len()
        );
        pushed
    }
}

#[device]
impl<'a, T: Element> ListView<'a, T> {
    /// The elements that are filled. It fails if more were pushed than fit.
    #[track_caller]
    pub fn values(&self) -> View<'a, T> {
        // SAFETY: so many elements have been written, and nothing writes them now.
        unsafe { View::plain(self.memory(), self.filled()) }
    }
}

#[device]
impl<T: Element> ListViewMut<'_, T> {
    /// The elements that are filled, to write by token. It fails if more were pushed than fit.
    #[track_caller]
    pub fn values_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: so many elements have been written, and the result borrows the only view of them.
        unsafe { View::plain(self.memory(), self.filled()) }
    }
}

#[device]
impl<'a, T: Element> AtomicListView<'a, T> {
    /// Appends `value`, and returns its index. If there is no room it returns `None`, and whatever
    /// then reads the list fails.
    #[track_caller]
    pub fn push(&self, value: T) -> Option<usize> {
        self.push_with(|_| value)
    }

    /// [`Self::push`] for a value that depends on its index. `make` is called only if there is room.
    #[track_caller]
    pub fn push_with(&self, make: impl FnOnce(usize) -> T) -> Option<usize> {
        let index = self.reserve(1)?;
        // SAFETY: no slot is read.
        unsafe { self.slots() }.set(index, make(index));
        Some(index)
    }

    /// Appends `count` elements in a row, which `fill` must push, and returns the index of the first.
    /// If there is no room for all it returns `None` without calling `fill`, and whatever then reads
    /// the list fails.
    #[track_caller]
    pub fn push_many(&self, count: u32, fill: impl FnOnce(&mut Reserved<'_, T>)) -> Option<usize> {
        let first = self.reserve(count)?;
        let end = first + count as usize;
        // SAFETY: `Reserved` reads no slot.
        let mut reserved = Reserved { slots: unsafe { self.slots() }, next: first, end };
        fill(&mut reserved);
        assert!(reserved.next == end, "`push_many` of {} elements was given fewer", count);
        Some(first)
    }

    /// The number of elements that have been pushed so far, whether they fitted or not.
    #[track_caller]
    pub fn pushed(&self) -> usize {
        let count = count_offset::<T>(self.len());
        // SAFETY: every list has the word, and every view of it is atomic.
        unsafe {
            self.memory().atomic::<u32, { AtomicOp::Load as usize }, Atomic>(count, 0, 0) as usize
        }
    }

    /// Counts so many more elements, and returns the index of the first if they fit. The caller must
    /// then write them.
    #[track_caller]
    fn reserve(&self, more: u32) -> Option<usize> {
        let count = count_offset::<T>(self.len());
        // SAFETY: every list has the word, and every view of it is atomic.
        let first = unsafe {
            self.memory().atomic::<u32, { AtomicOp::Add as usize }, Atomic>(count, more, more)
        };
        assert!(first <= u32::MAX - more, "a list cannot count so many pushes");
        (first as usize + more as usize <= self.len()).then_some(first as usize)
    }

    /// All its room, for an algorithm that knows where each element goes.
    ///
    /// # Safety
    /// No slot is read before it has been written: an algorithm does not zero the lists that it makes.
    #[doc(hidden)]
    pub unsafe fn slots(&self) -> AtomicView<'a, T> {
        // SAFETY: the list has room for so many elements, and every view of them is atomic.
        unsafe { View::plain(self.memory(), self.len()) }
    }

    /// Sets the number of elements that are filled.
    ///
    /// # Safety
    /// That many of the first slots are written before the list is read.
    #[doc(hidden)]
    #[track_caller]
    pub unsafe fn set_filled(&self, filled: u32) {
        // SAFETY: every list has the word, and every view of it is atomic.
        unsafe { self.memory().write::<u32, Atomic>(count_offset::<T>(self.len()), filled) }
    }
}

/// The slots that [`AtomicListView::push_many`] has reserved.
#[device]
#[derive(Debug)]
pub struct Reserved<'a, T> {
    slots: AtomicView<'a, T>,
    next: usize,
    end: usize,
}

#[device]
impl<T: Element> Reserved<'_, T> {
    /// Fills the next slot. It fails if all are filled.
    #[track_caller]
    pub fn push(&mut self, value: T) {
        assert!(self.next < self.end, "`push_many` was given more elements than it reserved");
        self.slots.set(self.next, value);
        self.next += 1;
    }
}
