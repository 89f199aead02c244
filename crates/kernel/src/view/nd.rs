//! Views that know their extent in several dimensions.

use vicugna_ir::trace::{Tracer, Value};
use vicugna_macros::device;

use super::access::{Access, AnyIndex, Granted};
use super::layout::{ElementLayout, Passed, Plain};
use super::memory::{Memory, check_index};
use super::{View, ViewIndex};
use crate::Element;
use crate::launch::Param;
use crate::sealed::Sealed;

/// A box within an array of `D` dimensions, whose last axis is contiguous.
///
/// A token or a `usize` counts the elements of the box in order.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Nd<const D: usize> {
    extent: [usize; D],
    /// The extent of the array, which is at least that of the box along each axis.
    whole: [usize; D],
}

impl<const D: usize> Sealed for Nd<D> {}

// SAFETY: both methods take the extent of the box and then that of its array, as the host passes them.
unsafe impl<T: Element, const D: usize> Passed<T> for Nd<D> {
    #[inline(always)]
    unsafe fn state<A: Granted>(_: Memory, _: usize, mut next: impl FnMut() -> u64) -> Self {
        let [extent, whole] = Element::from_words(&mut next);
        Self { extent, whole }
    }

    fn declare<A: Granted>(tracer: &mut Tracer, name: &str, _: &Value, _: &Value) -> Value {
        Value::structure(["extent", "whole"].map(|field| {
            (field, <[usize; D] as Param>::declare(tracer, &format!("{name}_{field}")))
        }))
    }
}

#[device]
impl<const D: usize> Nd<D> {
    /// Whether there are no gaps between the elements of the box.
    fn is_contiguous(self) -> bool {
        let mut is_contiguous = true;
        for axis in 1..D {
            is_contiguous &= self.extent[axis] == self.whole[axis];
        }
        is_contiguous
    }

    /// How many elements of the array lie between the start of the box and its element `index`.
    fn distance_to(self, index: usize) -> usize {
        let mut rest = index;
        let mut distance = 0;
        let mut pitch = 1;
        for axis in (1..D).rev() {
            let (outer, coordinate) = (rest / self.extent[axis], rest % self.extent[axis]);
            distance += coordinate * pitch;
            pitch *= self.whole[axis];
            rest = outer;
        }
        distance + rest * pitch
    }
}

// SAFETY: different indices are different points of the box, which lies within its array.
#[device]
unsafe impl<const D: usize> ElementLayout for Nd<D> {
    fn offset_of<T>(self, index: usize) -> usize {
        let distance = if self.is_contiguous() { index } else { self.distance_to(index) };
        distance * const { size_of::<T>() }
    }

    #[host]
    #[inline(always)]
    fn are_adjacent(self, first: usize, last: usize) -> bool {
        self.is_contiguous() || self.distance_to(last) - self.distance_to(first) == last - first
    }
}

// SAFETY: each coordinate is checked, and the access allows any index.
#[device]
unsafe impl<'a, T: Element, const D: usize, A: AnyIndex> ViewIndex<View<'a, T, Nd<D>, A>>
    for [usize; D]
{
    type Item = T;

    fn is_within(self, view: &View<'a, T, Nd<D>, A>) -> bool {
        let mut is_within = true;
        for (coordinate, side) in self.into_iter().zip(view.extent()) {
            is_within &= coordinate < side;
        }
        is_within
    }

    #[track_caller]
    fn offset_in(self, view: &View<'a, T, Nd<D>, A>) -> usize {
        let layout = view.layout();
        let mut distance = 0;
        for (axis, coordinate) in self.into_iter().enumerate() {
            check_index(coordinate, layout.extent[axis]);
            distance = distance * layout.whole[axis] + coordinate;
        }
        distance * const { size_of::<T>() }
    }
}

#[device]
impl<T, const D: usize, A: Access> View<'_, T, Nd<D>, A> {
    /// The length of each axis. `acc.elements_in(view.extent())` gives the view's tokens.
    pub fn extent(&self) -> [usize; D] {
        self.layout().extent
    }
}

#[device]
impl<'a, T: Element, A: AnyIndex> View<'a, T, Plain, A> {
    /// The first elements as an array of `D` dimensions, whose last axis is contiguous. It fails if
    /// there are too few.
    #[track_caller]
    pub fn with_extent<const D: usize>(&self, extent: [usize; D]) -> View<'a, T, Nd<D>, A> {
        let mut count = 1usize;
        for side in extent {
            count = count.saturating_mul(side);
        }
        assert!(
            count <= self.len(),
            "an extent of {} elements does not fit a view of {}",
            count,
            self.len()
        );
        // SAFETY: the box is its whole array, which lies within this view.
        unsafe { View::new(self.memory(), count, Nd { extent, whole: extent }) }
    }
}
