//! Arrays, and the parts of slices that are arrays.

use std::array;

use vicugna_macros::device;

use super::super::support::{element, looked_up, retyped, subarray};

#[device(unsafe twins_only)]
#[named(ArrayMethods)]
impl<T, const N: usize> [T; N] {
    #[builtin(unsafe { |tracer, arguments| {
        let elements = tracer.elements(&arguments[0])?;
        tracer.map(&arguments[1], &elements)
    } })]
    fn map<F: FnMut(T) -> U, U>(self, map: F) -> [U; N] {}

    fn as_slice(&self) -> &[T] {
        self
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }

    fn each_ref(&self) -> [&T; N] {
        array::from_fn(|index| &self[index])
    }

    fn each_mut(&mut self) -> [&mut T; N] {
        array::from_fn(|index| &mut self[index])
    }
}

#[device(unsafe twins_only)]
#[named(ArrayParts)]
impl<T> [T] {
    fn as_array<const N: usize>(&self) -> Option<&[T; N]> {
        <&[T; N]>::try_from(self).ok()
    }

    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        retyped(self.as_array::<N>())
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        let (first, rest) = self.split_at_checked(N)?;
        Some((unsafe { subarray(first, 0) }, rest))
    }

    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        retyped(self.split_first_chunk::<N>())
    }

    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let (rest, last) = self.split_at(self.len().checked_sub(N)?);
        Some((rest, unsafe { subarray(last, 0) }))
    }

    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        retyped(self.split_last_chunk::<N>())
    }

    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self.split_first_chunk().map(|parts| parts.0)
    }

    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        retyped(self.first_chunk::<N>())
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self.split_last_chunk().map(|parts| parts.1)
    }

    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        retyped(self.last_chunk::<N>())
    }

    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        assert!(N != 0, "chunk size must be non-zero");
        let len = self.len() / N;
        (unsafe { looked_up(len, &|index| subarray::<T, N>(self, index * N)) }, &self[len * N..])
    }

    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        retyped(self.as_chunks::<N>())
    }

    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        assert!(N != 0, "chunk size must be non-zero");
        let (rest, whole) = self.split_at(self.len() % N);
        (rest, whole.as_chunks().0)
    }

    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        retyped(self.as_rchunks::<N>())
    }
}

#[device(unsafe twins_only)]
#[named(NestedMethods)]
impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self) -> &[T] {
        unsafe { looked_up(self.len() * N, &|index| element(element(self, index / N), index % N)) }
    }

    fn as_flattened_mut(&mut self) -> &mut [T] {
        retyped(self.as_flattened())
    }
}
