//! Views of plain arrays.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;
use std::slice;

use vicugna_ir::trace::Adaptor;
use vicugna_macros::device;

use super::memory::{Memory, check_index};
use crate::element::validity::assert_valid_slice;
use crate::lanes::greatest;
use crate::unroll::from_fn;
use crate::{Acc, BATCH, Element, ElementIndex, LaneIndex, Lanes, Number, Real, Record};

/// Reads any element of a buffer, by `usize` or by token.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T> {
    pub(super) memory: Memory,
    pub(super) len: usize,
    pub(super) element: PhantomData<&'a T>,
}

/// Reads and writes the thread's own elements of a buffer, by the tokens of [`Acc::elements`] and
/// [`Acc::lanes`].
#[derive(Debug)]
pub struct ViewMut<'a, T> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a mut T>,
}

super::view_param!(View<Element>: ReadOnly, ViewMut<Element>: Exclusive);

/// The offset of an element, which is checked to exist.
#[device]
#[track_caller]
pub(super) fn offset<T>(index: usize, len: usize) -> usize {
    check_index(index, len);
    index * const { size_of::<T>() }
}

/// The iterator over `item(0)` to `item(len - 1)`, for the tracer.
#[device]
#[builtin(unsafe { |tracer, arguments| tracer.adapt(Adaptor::Lookup, arguments) })]
fn looked_up<'a, T: 'a, F: Fn(usize) -> &'a T>(_len: usize, _item: F) -> slice::Iter<'a, T> {
    unreachable!("only twins call it")
}

#[device]
impl<T: Element> View<'_, T> {
    /// All elements, whichever thread owns them. It has the adaptors of an array's iterator.
    #[traced_as(unsafe { looked_up(self.len, move |index: usize| &self[index]) })]
    #[track_caller]
    pub fn iter(&self) -> slice::Iter<'_, T> {
        let first = NonNull::new(self.memory.pointer(0)).unwrap_or(NonNull::dangling());
        // SAFETY: only a buffer of no bytes has no address, and nothing writes the buffer of a `View`.
        unsafe {
            assert_valid_slice(first.as_ptr(), self.len);
            slice::from_raw_parts(first.as_ptr(), self.len).iter()
        }
    }

    /// An element, or `None` if the index is out of bounds.
    pub fn get(&self, index: usize) -> Option<T> {
        if index < self.len { Some(self[index]) } else { None }
    }

    /// The `N` elements from `index * N`, for one bounds check. A GPU reads 16 bytes at a time.
    #[track_caller]
    pub fn chunk<const N: usize>(&self, index: usize) -> &[T; N] {
        // SAFETY: as for an element, since an array is its elements.
        unsafe { self.memory.get::<[T; N]>(offset::<[T; N]>(index, self.len / N)) }
    }
}

#[device]
impl<T: Element> Index<usize> for View<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: usize) -> &T {
        // SAFETY: `offset` checks the index, and nothing writes the buffer of a `View`.
        unsafe { self.memory.get(offset::<T>(index, self.len)) }
    }
}

#[device]
impl<T: Element> Index<ElementIndex<'_>> for View<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: ElementIndex<'_>) -> &T {
        &self[index.get()]
    }
}

#[device]
impl<T: Element> Index<ElementIndex<'_>> for ViewMut<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: ElementIndex<'_>) -> &T {
        // SAFETY: `offset` checks the index, and the token shows that no other thread uses it.
        unsafe { self.memory.get(offset::<T>(index.get(), self.len)) }
    }
}

#[device]
impl<T: Element> IndexMut<ElementIndex<'_>> for ViewMut<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, index: ElementIndex<'_>) -> &mut T {
        // SAFETY: as in `index`; this thread has one `ViewMut` of the buffer, borrowed here.
        unsafe { self.memory.get_mut(offset::<T>(index.get(), self.len)) }
    }
}

#[device]
impl<T: Number> View<'_, T> {
    /// An element for each lane, from `first` on. They must all exist.
    #[track_caller]
    #[traced_as(unsafe { L::splat(self[first]) })]
    pub fn lanes_from<L: Lanes<Scalar = T>>(&self, first: usize) -> L {
        check_index(first.saturating_add(L::LANES - 1), self.len);
        // SAFETY: the last of them is in bounds, and nothing writes the buffer of a `View`.
        L::load(unsafe {
            slice::from_raw_parts(self.memory.pointer(first * size_of::<T>()), L::LANES)
        })
    }

    /// A [`Self::chunk`] for each lane, at that lane's index. Idle lanes need one in bounds too.
    #[track_caller]
    #[traced_as(unsafe { self.chunk::<N>(greatest(indices) as usize).map(|value| L::splat(value)) })]
    pub fn gather<L: Real<Scalar = T>, const N: usize>(&self, indices: L::U32) -> [L; N] {
        let (mut places, mut columns) = ([0; BATCH], [[T::default(); BATCH]; N]);
        indices.store(&mut places);
        for (lane, place) in places.iter().enumerate().take(L::LANES) {
            for (column, value) in columns.iter_mut().zip(self.chunk::<N>(*place as usize)) {
                column[lane] = *value;
            }
        }
        from_fn(|i| L::load(&columns[i]))
    }
}

// A number is a record of one column, so a plain array is one batch with any number of rows.

#[device]
impl<T: Record + Number> View<'_, T> {
    /// The elements of these lanes.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> T::Lanes<A> {
        check_index(lanes.last(), self.len);
        // SAFETY: the last active lane is in bounds, and nothing writes the buffer of a `View`.
        unsafe { self.memory.load::<T, A>(0, lanes.base, lanes) }
    }
}

#[device]
impl<T: Record + Number> ViewMut<'_, T> {
    /// The elements of these lanes.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> T::Lanes<A> {
        check_index(lanes.last(), self.len);
        // SAFETY: the last active lane is in bounds, and this thread owns the active ones.
        unsafe { self.memory.load::<T, A>(0, lanes.base, lanes) }
    }

    /// Overwrites the elements of these lanes.
    #[track_caller]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, value: T::Lanes<A>) {
        check_index(lanes.last(), self.len);
        // SAFETY: as in `load`.
        unsafe { self.memory.store::<T, A>(0, lanes.base, lanes, value) }
    }
}
