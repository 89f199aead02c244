//! A plain view that reads is a slice.

use std::ops::{
    Deref, Index, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use std::ptr::NonNull;
use std::slice;

use vicugna_ir::trace::{Layout, Traced, Tracer, Value};
use vicugna_macros::device;

use super::elements::Lookup;
use super::{View, memory};
use crate::Element;
use crate::element::validity::assert_valid_slice;

/// What a plain view keeps in the tracer, which does not see `Deref` run: a reference to its slice.
pub(super) fn traced<T: Element>(
    tracer: &mut Tracer,
    memory: &Value,
    len: &Value,
) -> Traced<Value> {
    traced_as(tracer, memory, len, T::layout(), size_of::<T>())
}

/// The same, for elements of this layout and size.
pub(super) fn traced_as(
    tracer: &mut Tracer,
    memory: &Value,
    len: &Value,
    element: Layout,
    size: usize,
) -> Traced<Value> {
    let [buffer, start] = memory::place(tracer, &[memory.clone(), Value::scalar(0usize)])?;
    tracer.slice_at([&buffer, &start, len], element, size)
}

impl<T: Element> Deref for View<'_, T> {
    type Target = [T];

    #[inline(always)]
    #[track_caller]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

#[device]
impl<'a, T: Element> View<'a, T> {
    /// All elements, whichever thread owns them. The view also dereferences to this.
    #[builtin(unsafe { |tracer, arguments| tracer.field(&arguments[0], "__target") })]
    #[track_caller]
    pub fn as_slice(&self) -> &'a [T] {
        let first = NonNull::new(self.memory().pointer(0)).unwrap_or(NonNull::dangling());
        // SAFETY: only a buffer of no bytes has no address, and nothing writes the buffer of a `View`.
        unsafe {
            assert_valid_slice(first.as_ptr(), self.len());
            slice::from_raw_parts(first.as_ptr(), self.len())
        }
    }

    /// An iterator over all elements.
    #[track_caller]
    pub fn iter(&self) -> slice::Iter<'a, T> {
        self.as_slice().iter()
    }
}

#[device]
impl<'a, T: Element> IntoIterator for View<'a, T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[device]
impl<'a, T: Element> IntoIterator for &View<'a, T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        #[device]
        impl<T: Element> Index<$range> for View<'_, T> {
            type Output = [T];

            #[track_caller]
            fn index(&self, range: $range) -> &[T] {
                &self.as_slice()[range]
            }
        }

        #[device]
        impl<'a, T: Element> Lookup<$range> for View<'a, T> {
            type Found = &'a [T];

            #[track_caller]
            fn look_up(&self, range: $range) -> Option<&'a [T]> {
                self.as_slice().get(range)
            }
        }
    )*};
}

ranges!(Range<usize>, RangeFrom<usize>, RangeTo<usize>, RangeFull);
ranges!(RangeInclusive<usize>, RangeToInclusive<usize>);
