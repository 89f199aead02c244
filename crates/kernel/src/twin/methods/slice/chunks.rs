//! The iterators whose items follow from their numbers: elements, windows and chunks.

use std::ops::Range;
use std::{array, slice};

use vicugna_macros::device;

use super::super::iter::exact_sizes;
use super::super::support::{
    Mirrored, element, fields, from_fields, mirrors, retyped, subarray, subslice,
};

/// The iterator over `item(k)` for each `k` of `numbers`.
#[device]
pub struct Numbered<Item, Rest> {
    numbers: Range<usize>,
    item: fn(usize) -> Item,
    /// The slice of an iterator over elements, or what is left over from the chunks.
    rest: Rest,
}

#[device(unsafe twins_only)]
fn numbered<Item, Rest, I>(len: usize, item: &dyn Fn(usize) -> Item, rest: Rest) -> I
where
    I: Mirrored<Fields = Numbered<Item, Rest>>,
{
    from_fields(Numbered { numbers: 0..len, item: retyped(item), rest })
}

macro_rules! iterators {
    ($([$($params:tt)*] $ty:ty: $rest:ty, $item:ty;)*) => {$(
        mirrors!([$($params)*] $ty => Numbered<$item, $rest>;);
        exact_sizes!([$($params)*] $ty;);

        #[device(unsafe twins_only)]
        impl<$($params)*> Iterator for $ty {
            fn next(&mut self) -> Option<$item> {
                fields(self).numbers.next().map(fields(self).item)
            }

            fn __each(&mut self, body: &dyn Fn($item)) {
                self.__each_step(1, body);
            }

            fn __each_step(&mut self, step: usize, body: &dyn Fn($item)) {
                let item = fields(self).item;
                fields(self).numbers.__each_step(step, &|number| body(item(number)));
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                fields(self).numbers.size_hint()
            }

            fn nth(&mut self, count: usize) -> Option<$item> {
                fields(self).numbers.nth(count).map(fields(self).item)
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<$item> {
                fields(self).numbers.next_back().map(fields(self).item)
            }

            fn __each_back(&mut self, body: &dyn Fn($item)) {
                let item = fields(self).item;
                fields(self).numbers.__each_back(&|number| body(item(number)));
            }

            fn nth_back(&mut self, count: usize) -> Option<$item> {
                fields(self).numbers.nth_back(count).map(fields(self).item)
            }
        }
    )*};
}

iterators! {
    ['a, T] slice::Iter<'a, T>: &'a [T], &'a T;
    ['a, T] slice::IterMut<'a, T>: &'a [T], &'a mut T;
    ['a, T] slice::Windows<'a, T>: (), &'a [T];
    ['a, T, const N: usize] slice::ArrayWindows<'a, T, N>: (), &'a [T; N];
    ['a, T] slice::Chunks<'a, T>: (), &'a [T];
    ['a, T] slice::ChunksMut<'a, T>: (), &'a mut [T];
    ['a, T] slice::ChunksExact<'a, T>: &'a [T], &'a [T];
    ['a, T] slice::ChunksExactMut<'a, T>: &'a [T], &'a mut [T];
    ['a, T] slice::RChunks<'a, T>: (), &'a [T];
    ['a, T] slice::RChunksMut<'a, T>: (), &'a mut [T];
    ['a, T] slice::RChunksExact<'a, T>: &'a [T], &'a [T];
    ['a, T] slice::RChunksExactMut<'a, T>: &'a [T], &'a mut [T];
    [T, const N: usize] array::IntoIter<T, N>: (), T;
}

#[device(unsafe twins_only)]
#[named(ChunkMethods)]
impl<T> [T] {
    fn iter(&self) -> slice::Iter<'_, T> {
        numbered(self.len(), &|index| unsafe { &*element(self, index) }, self)
    }

    fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        retyped(self.iter())
    }

    fn windows(&self, size: usize) -> slice::Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        let len = self.len().saturating_sub(size - 1);
        numbered(len, &|start| unsafe { &*subslice(self, start, size) }, ())
    }

    fn array_windows<const N: usize>(&self) -> slice::ArrayWindows<'_, T, N> {
        assert!(N != 0, "window size must be non-zero");
        numbered(self.len().saturating_sub(N - 1), &|start| unsafe { &*subarray(self, start) }, ())
    }

    fn chunks(&self, size: usize) -> slice::Chunks<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        let len = self.len();
        let chunk = |k: usize| unsafe { &*subslice(self, k * size, size.min(len - k * size)) };
        numbered(len.div_ceil(size), &chunk, ())
    }

    fn chunks_mut(&mut self, size: usize) -> slice::ChunksMut<'_, T> {
        retyped(self.chunks(size))
    }

    fn chunks_exact(&self, size: usize) -> slice::ChunksExact<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        let count = self.len() / size;
        let rest = unsafe { &*subslice(self, count * size, self.len() - count * size) };
        numbered(count, &|k| unsafe { &*subslice(self, k * size, size) }, rest)
    }

    fn chunks_exact_mut(&mut self, size: usize) -> slice::ChunksExactMut<'_, T> {
        retyped(self.chunks_exact(size))
    }

    fn rchunks(&self, size: usize) -> slice::RChunks<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        let len = self.len();
        let chunk = |k: usize| {
            let end = len - k * size;
            unsafe { &*subslice(self, end.saturating_sub(size), size.min(end)) }
        };
        numbered(len.div_ceil(size), &chunk, ())
    }

    fn rchunks_mut(&mut self, size: usize) -> slice::RChunksMut<'_, T> {
        retyped(self.rchunks(size))
    }

    fn rchunks_exact(&self, size: usize) -> slice::RChunksExact<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        let len = self.len();
        let rest = unsafe { &*subslice(self, 0, len % size) };
        numbered(len / size, &|k| unsafe { &*subslice(self, len - (k + 1) * size, size) }, rest)
    }

    fn rchunks_exact_mut(&mut self, size: usize) -> slice::RChunksExactMut<'_, T> {
        retyped(self.rchunks_exact(size))
    }
}

#[device(unsafe twins_only)]
#[named(IterMethods)]
impl<'a, T> slice::Iter<'a, T> {
    fn as_slice(&self) -> &'a [T] {
        let Numbered { numbers, rest, .. } = *fields(self);
        unsafe { subslice(rest, numbers.start, numbers.end - numbers.start) }
    }
}

#[device(unsafe twins_only)]
pub trait Remainder<'a, T> {
    #[builtin(unsafe { |tracer, arguments| tracer.field(&arguments[0], "rest") })]
    fn remainder(&self) -> &'a [T];
}

impl<'a, T> Remainder<'a, T> for slice::ChunksExact<'a, T> {}
impl<'a, T> Remainder<'a, T> for slice::RChunksExact<'a, T> {}

#[device(unsafe twins_only)]
pub trait ExclusiveRemainder<'a, T>: Sized {
    #[builtin(unsafe { |tracer, arguments| tracer.field(&arguments[0], "rest") })]
    fn into_remainder(self) -> &'a mut [T];
}

impl<'a, T> ExclusiveRemainder<'a, T> for slice::ChunksExactMut<'a, T> {}
impl<'a, T> ExclusiveRemainder<'a, T> for slice::RChunksExactMut<'a, T> {}

#[device(unsafe twins_only)]
impl<T, const N: usize> IntoIterator for [T; N] {
    fn into_iter(self) -> Self::IntoIter {
        numbered(N, &|index| unsafe { *element(&self, index) }, ())
    }
}

macro_rules! by_reference {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[device(unsafe twins_only)]
        impl<'a, T, $($params)*> IntoIterator for $ty {
            fn into_iter(self) -> Self::IntoIter {
                retyped(<[T]>::iter(self))
            }
        }
    )*};
}

by_reference! {
    [] &'a [T];
    [] &'a mut [T];
    [const N: usize] &'a [T; N];
    [const N: usize] &'a mut [T; N];
}
