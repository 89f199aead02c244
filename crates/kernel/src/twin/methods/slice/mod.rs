//! The methods of slices and arrays. The `_mut` form of a method is traced as the other.

mod arrays;
mod chunks;
mod index;
mod order;
mod splits;

/// Every trait of twins here, without its name.
pub mod traits {
    pub use super::arrays::{ArrayMethods as _, ArrayParts as _, NestedMethods as _};
    pub use super::chunks::{
        ChunkMethods as _, ExclusiveRemainder as _, IterMethods as _, Remainder as _,
    };
    pub use super::order::{SearchMethods as _, SortMethods as _};
    pub use super::splits::SplitMethods as _;
    pub use super::{ChangeMethods as _, SliceMethods as _};
}

use std::ops::Range;

use vicugna_ir::trace::Value;
use vicugna_macros::device;

use super::support::{element, retyped, subslice};
pub use index::{SliceIndex, SliceRange};

#[device(unsafe twins_only)]
#[named(SliceMethods)]
impl<T> [T] {
    #[builtin(unsafe { |tracer, arguments| tracer.slice_len(&arguments[0]).map(Value::scalar) })]
    fn len(&self) -> usize {}

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn get<I: SliceIndex<T>>(&self, index: I) -> Option<&I::Output> {
        index.__get(self)
    }

    fn get_mut<I: SliceIndex<T>>(&mut self, index: I) -> Option<&mut I::Output> {
        retyped(self.get(index))
    }

    fn get_disjoint_mut<const N: usize>(
        &mut self,
        indices: [usize; N],
    ) -> Result<[&mut T; N], std::slice::GetDisjointMutError> {
        for (position, index) in indices.into_iter().enumerate() {
            if index >= self.len() {
                return Err(std::slice::GetDisjointMutError::IndexOutOfBounds);
            }
            if indices[..position].contains(&index) {
                return Err(std::slice::GetDisjointMutError::OverlappingIndices);
            }
        }
        Ok(indices.map(|index| unsafe { element(self, index) }))
    }

    fn first(&self) -> Option<&T> {
        if let [first, ..] = self { Some(first) } else { None }
    }

    fn first_mut(&mut self) -> Option<&mut T> {
        retyped(self.first())
    }

    fn last(&self) -> Option<&T> {
        if let [.., last] = self { Some(last) } else { None }
    }

    fn last_mut(&mut self) -> Option<&mut T> {
        retyped(<[T]>::last(self))
    }

    fn split_first(&self) -> Option<(&T, &[T])> {
        let (first, rest) = self.split_at_checked(1)?;
        Some((unsafe { element(first, 0) }, rest))
    }

    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        retyped(self.split_first())
    }

    fn split_last(&self) -> Option<(&T, &[T])> {
        let len = self.len().checked_sub(1)?;
        Some(unsafe { (element(self, len), subslice(self, 0, len)) })
    }

    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        retyped(self.split_last())
    }

    fn split_at_checked(&self, middle: usize) -> Option<(&[T], &[T])> {
        let rest = self.len().checked_sub(middle)?;
        Some(unsafe { (subslice(self, 0, middle), subslice(self, middle, rest)) })
    }

    fn split_at_mut_checked(&mut self, middle: usize) -> Option<(&mut [T], &mut [T])> {
        retyped(self.split_at_checked(middle))
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        assert!(middle <= self.len(), "mid > len");
        unsafe { (subslice(self, 0, middle), subslice(self, middle, self.len() - middle)) }
    }

    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        retyped(self.split_at(middle))
    }
}

#[device(unsafe twins_only)]
#[named(ChangeMethods)]
impl<T> [T] {
    fn swap(&mut self, a: usize, b: usize) {
        (self[a], self[b]) = (self[b], self[a]);
    }

    fn reverse(&mut self) {
        let len = self.len();
        for index in 0..len / 2 {
            unsafe { std::mem::swap(element(self, index), element(self, len - 1 - index)) };
        }
    }

    fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len());
        let (front, back) = self.split_at_mut(mid);
        front.reverse();
        back.reverse();
        self.reverse();
    }

    fn rotate_right(&mut self, k: usize) {
        assert!(k <= self.len());
        self.rotate_left(self.len() - k);
    }

    fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        self.fill_with(|| value);
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut value: F) {
        for element in self {
            *element = value();
        }
    }

    fn copy_from_slice(&mut self, source: &[T]) {
        assert!(
            self.len() == source.len(),
            "copy_from_slice: source slice length ({}) does not match destination slice length ({})",
            source.len(),
            self.len()
        );
        for index in common_indices(self, source) {
            unsafe { *element(self, index) = *element(source, index) };
        }
    }

    fn clone_from_slice(&mut self, source: &[T])
    where
        T: Clone,
    {
        assert!(self.len() == source.len(), "destination and source slices have different lengths");
        for index in common_indices(self, source) {
            unsafe { T::clone_from(element(self, index), element(source, index)) };
        }
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(self.len() == other.len(), "destination and source slices have different lengths");
        for index in common_indices(self, other) {
            unsafe { std::mem::swap(element(self, index), element(other, index)) };
        }
    }

    fn copy_within<R: SliceRange>(&mut self, source: R, destination: usize) {
        let Range { start, end } = source.__checked(self.len());
        let count = end - start;
        assert!(destination <= self.len() - count, "dest is out of bounds");
        for step in 0..count {
            let offset = if destination <= start { step } else { count - 1 - step };
            unsafe { *element(self, destination + offset) = *element(self, start + offset) };
        }
    }
}

/// The indices of two slices of one length, by a length that is known while tracing if either is.
#[device(unsafe twins_only)]
#[builtin(unsafe { |tracer, arguments| {
    let first = tracer.slice_len(&arguments[0])?;
    let end = if first.known().is_some() { first } else { tracer.slice_len(&arguments[1])? };
    Ok(Value::structure([("start", Value::scalar(0usize)), ("end", Value::scalar(end))]))
} })]
fn common_indices<A, B>(first: &[A], second: &[B]) -> Range<usize> {}
