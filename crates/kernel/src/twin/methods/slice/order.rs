//! Comparing, searching and sorting slices.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::mem::swap;

use vicugna_macros::device;

use super::super::support::{element, may_differ_from_native, select};
use super::common_indices;

/// Up to this length std's unstable sort is an insertion sort, and so keeps equal elements in order.
const SHORT: usize = 20;

#[device(unsafe twins_only)]
fn equal<A: PartialEq<B>, B>(a: &[A], b: &[B]) -> bool {
    a.len() == b.len() && common_indices(a, b).all(|k| unsafe { *element(a, k) == *element(b, k) })
}

macro_rules! equalities {
    ($([$($params:tt)*] $left:ty, $right:ty;)*) => {$(
        #[device(unsafe twins_only)]
        impl<A: PartialEq<B>, B, $($params)*> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                equal::<A, B>(self, other)
            }
        }
    )*};
}

equalities! {
    [] [A], [B];
    [const N: usize] [A; N], [B; N];
    [const N: usize] [A; N], [B];
    [const N: usize] [A], [B; N];
    [const N: usize] [A; N], &[B];
    [const N: usize] &[A], [B; N];
    [const N: usize] [A; N], &mut [B];
    [const N: usize] &mut [A], [B; N];
}

macro_rules! orders {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[device(unsafe twins_only)]
        impl<T: PartialOrd, $($params)*> PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.iter().partial_cmp(other)
            }
        }

        #[device(unsafe twins_only)]
        impl<T: Ord, $($params)*> Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                self.iter().cmp(other)
            }
        }
    )*};
}

orders! {
    [] [T];
    [const N: usize] [T; N];
}

#[device(unsafe twins_only)]
#[named(SearchMethods)]
impl<T> [T] {
    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|element| element == wanted)
    }

    fn starts_with(&self, start: &[T]) -> bool
    where
        T: PartialEq,
    {
        self.strip_prefix(start).is_some()
    }

    fn ends_with(&self, end: &[T]) -> bool
    where
        T: PartialEq,
    {
        self.strip_suffix(end).is_some()
    }

    fn strip_prefix(&self, prefix: &[T]) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let (start, rest) = self.split_at_checked(prefix.len())?;
        (start == prefix).then_some(rest)
    }

    fn strip_suffix(&self, suffix: &[T]) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let (rest, end) = self.split_at(self.len().checked_sub(suffix.len())?);
        (end == suffix).then_some(rest)
    }

    /// Among equal elements it finds the last, as std's does.
    fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
        &'a self,
        mut order: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        if self.is_empty() {
            return Err(0);
        }
        let mut first = 0;
        let mut len = self.len();
        while len > 1 {
            let middle = first + len / 2;
            first = select(order(unsafe { element(self, middle) }) == Greater, first, middle);
            len -= len / 2;
        }
        let found = order(unsafe { element(self, first) });
        select(found == Equal, Ok(first), Err(first + usize::from(found == Less)))
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|element| T::cmp(element, wanted))
    }

    fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
        &'a self,
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        self.binary_search_by(|element| B::cmp(&key(element), wanted))
    }

    fn partition_point<P: FnMut(&T) -> bool>(&self, mut is_before: P) -> usize {
        let found = self.binary_search_by(|element| select(is_before(element), Less, Greater));
        found.unwrap_or_else(|index| index)
    }

    fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        self.iter().is_sorted()
    }

    fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(&'a self, mut in_order: F) -> bool
    where
        T: 'a,
    {
        self.array_windows().all(|[a, b]| in_order(a, b))
    }

    fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(&'a self, key: F) -> bool
    where
        T: 'a,
    {
        self.iter().is_sorted_by_key(key)
    }
}

/// A stable sort. On a short array its loops unroll, and the elements stay in registers.
#[device(unsafe twins_only)]
fn insertion_sort<T>(all: &mut [T], is_less: &dyn Fn(&T, &T) -> bool) {
    for last in 1..all.len() {
        for index in (0..last).rev() {
            let (before, after) = unsafe { (element(all, index), element(all, index + 1)) };
            if !is_less(after, before) {
                break;
            }
            swap(before, after);
        }
    }
}

#[device(unsafe twins_only)]
fn heap_sort<T>(all: &mut [T], is_less: &dyn Fn(&T, &T) -> bool) {
    may_differ_from_native();
    let len = all.len();
    let at = |index| unsafe { element(all, index) };
    // The first rounds build the heap, and the others take its greatest element.
    let mut round = len + len / 2;
    while round > 0 {
        round -= 1;
        let end = round.min(len);
        let mut parent = round - end;
        if round < len {
            swap(at(0), at(end));
        }
        while 2 * parent + 1 < end {
            let mut child = 2 * parent + 1;
            if child + 1 < end && is_less(at(child), at(child + 1)) {
                child += 1;
            }
            if !is_less(at(parent), at(child)) {
                break;
            }
            swap(at(parent), at(child));
            parent = child;
        }
    }
}

#[device(unsafe twins_only)]
fn unstable_sort<T>(all: &mut [T], is_less: &dyn Fn(&T, &T) -> bool) {
    if all.len() <= SHORT { insertion_sort(all, is_less) } else { heap_sort(all, is_less) }
}

#[device(unsafe twins_only)]
#[named(SortMethods)]
impl<T> [T] {
    fn sort(&mut self)
    where
        T: Ord,
    {
        insertion_sort(self, &T::lt);
    }

    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut order: F) {
        insertion_sort(self, &|a, b| order(a, b) == Less);
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        insertion_sort(self, &|a, b| key(a) < key(b));
    }

    fn sort_unstable(&mut self)
    where
        T: Ord,
    {
        unstable_sort(self, &T::lt);
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut order: F) {
        unstable_sort(self, &|a, b| order(a, b) == Less);
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        unstable_sort(self, &|a, b| key(a) < key(b));
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        order: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        let len = self.len();
        assert!(index < len, "partition_at_index index {index} greater than length of slice {len}");
        may_differ_from_native();
        self.sort_unstable_by(order);
        (&mut self[..index], &mut self[index], &mut self[index + 1..])
    }

    fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: Ord,
    {
        self.select_nth_unstable_by(index, T::cmp)
    }

    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        index: usize,
        mut key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.select_nth_unstable_by(index, |a, b| K::cmp(&key(a), &key(b)))
    }
}
