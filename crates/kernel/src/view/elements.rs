//! Indexing and lanes, for every layout whose elements lie in one piece.

use std::ops::{Index, IndexMut};

use vicugna_macros::device;

use super::View;
use super::access::{Access, Own, Read, Unraced};
use super::cursor::Cursor;
use super::index::{Subscript, ViewIndex};
use super::layout::ElementLayout;
use super::memory::{Memory, check_index};
use crate::{Acc, BATCH, LaneIndex, Number, Record};

#[device]
impl<T, L: ElementLayout> View<'_, T, L, Read> {
    /// An element, or `None` if the index is out of bounds. A plain view also takes a range, and
    /// then gives a slice.
    #[track_caller]
    pub fn get<I>(&self, index: I) -> Option<<Self as Lookup<I>>::Found>
    where
        Self: Lookup<I>,
    {
        self.look_up(index)
    }
}

#[device]
impl<T, L: ElementLayout> View<'_, T, L, Own> {
    /// The thread's own element, or `None` if its token is out of bounds.
    #[track_caller]
    pub fn get_mut<I: ViewIndex<Self>>(&mut self, index: I) -> Option<&mut I::Item> {
        if index.is_within(self) { Some(&mut self[index]) } else { None }
    }
}

/// A view whose `get` takes an `I`.
#[device]
#[diagnostic::on_unimplemented(
    message = "`{I}` is not an index of `{Self}`",
    note = "an index is a `usize`, or a token from `acc.elements(len)`; convert a number with `as usize`"
)]
pub trait Lookup<I> {
    /// An element or a slice.
    type Found;

    #[doc(hidden)]
    #[track_caller]
    fn look_up(&self, index: I) -> Option<Self::Found>;
}

#[device]
impl<'a, T, L: ElementLayout, I: ViewIndex<Self>> Lookup<I> for View<'a, T, L, Read> {
    type Found = I::Item;

    #[track_caller]
    fn look_up(&self, index: I) -> Option<I::Item> {
        if index.is_within(self) { Some(self[index]) } else { None }
    }
}

#[device]
impl<T, L: ElementLayout, A: Access, I: Subscript<Self>> Index<I> for View<'_, T, L, A> {
    type Output = I::Item;

    #[track_caller]
    fn index(&self, index: I) -> &I::Item {
        // SAFETY: the index is checked. Either nothing writes the view, or the thread owns the element.
        unsafe { self.memory().get(index.offset_in(self)) }
    }
}

#[device]
impl<T, L: ElementLayout, I: Subscript<Self>> IndexMut<I> for View<'_, T, L, Own> {
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut I::Item {
        // SAFETY: the index is checked, and the thread owns the element. It has one view of that
        // element, which is borrowed here.
        unsafe { self.memory().get_mut(index.offset_in(self)) }
    }
}

#[device]
impl<T: Record + Number, L: ElementLayout, Mode: Unraced> View<'_, T, L, Mode> {
    /// The elements of these lanes.
    #[track_caller]
    #[traced_as(unsafe { self.first_of(lanes).load::<T, A>(lanes) })]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> T::Lanes<A> {
        let first = self.first_of(lanes);
        if self.layout().are_adjacent(lanes.base, lanes.last()) {
            // SAFETY: the active lanes are in bounds, and no other thread writes them.
            return unsafe { first.load::<T, A>(lanes) };
        }
        let mut gathered = [T::default(); BATCH];
        for (lane, value) in gathered.iter_mut().enumerate().take(lanes.end).skip(lanes.first) {
            // SAFETY: `offset` checks the index, and no other thread writes an active lane.
            *value = unsafe { *self.memory().get(self.offset(lanes.base + lane)) };
        }
        // SAFETY: the array has an element for every lane.
        unsafe { Cursor::in_batch(Memory::at(gathered.as_ptr()), 0).load_all::<T, A>() }
    }

    /// The element of lane 0, as a column of one number. The active lanes are checked to exist.
    #[track_caller]
    fn first_of<A: Acc>(&self, lanes: LaneIndex<A>) -> Cursor {
        check_index(lanes.last(), self.len());
        Cursor::in_batch(self.memory().skip(self.layout().offset_of::<T>(lanes.base)), 0)
    }
}

#[device]
impl<T: Record + Number, L: ElementLayout> View<'_, T, L, Own> {
    /// Overwrites the elements of these lanes.
    #[track_caller]
    #[traced_as(unsafe { self.first_of(lanes).store::<T, A>(lanes, value) })]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, value: T::Lanes<A>) {
        let first = self.first_of(lanes);
        if self.layout().are_adjacent(lanes.base, lanes.last()) {
            // SAFETY: the active lanes are in bounds, and the thread owns them.
            return unsafe { first.store::<T, A>(lanes, value) };
        }
        let mut scattered = [T::default(); BATCH];
        // SAFETY: the array has an element for every lane.
        unsafe {
            Cursor::in_batch(Memory::at(scattered.as_mut_ptr()), 0).store::<T, A>(lanes, value)
        };
        for (lane, value) in scattered.iter().enumerate().take(lanes.end).skip(lanes.first) {
            // SAFETY: `offset` checks the index, and the thread owns an active lane.
            unsafe { *self.memory().get_mut(self.offset(lanes.base + lane)) = *value };
        }
    }
}
