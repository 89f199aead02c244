//! Ranges.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use vicugna_macros::device;

use super::super::integer::{Integer, IntegerMethods, Internal};
use super::super::support::{fields, for_each_step, from_fields, mirrors, select};
use super::{Hint, exact_sizes};
use crate::__private::traits::{StdDoubleEndedIterator, StdIterator};

#[device]
pub struct Inclusive<T> {
    pub(crate) start: T,
    pub(crate) end: T,
    /// Whether its last item has been taken.
    pub(crate) exhausted: bool,
}

mirrors!([T] RangeInclusive<T> => Inclusive<T>;);

exact_sizes! {
    [T] Range<T>;
    [T] RangeInclusive<T>;
}

/// The steps from `start` up to `end`, which is not below it.
#[device(unsafe twins_only)]
fn distance<T: Integer>(start: T, end: T) -> usize {
    end.cast::<usize>().wrapping_sub(start.cast())
}

#[device(unsafe twins_only)]
impl<T: IntegerMethods> Iterator for Range<T>
where
    Self: StdIterator<Item = T>,
{
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        if item < self.end {
            self.start = item.wrapping_add(T::ONE);
            Some(item)
        } else {
            None
        }
    }

    fn __each(&mut self, body: &dyn Fn(T)) {
        self.__each_step(1, body);
    }

    fn __each_step(&mut self, step: usize, body: &dyn Fn(T)) {
        let Range { start, end } = *self;
        for_each_step::<T, false>(start, end, step, &|item| {
            self.start = item.wrapping_add(T::ONE);
            body(item);
        });
        self.start = start.max(end);
    }

    fn size_hint(&self) -> Hint {
        let len = select(self.start < self.end, distance(self.start, self.end), 0);
        (len, Some(len))
    }

    fn nth(&mut self, count: usize) -> Option<T> {
        let skipped = count.min(Self::size_hint(self).0);
        self.start = self.start.wrapping_add(skipped.cast()).min(self.end);
        self.next()
    }
}

#[device(unsafe twins_only)]
impl<T: IntegerMethods> DoubleEndedIterator for Range<T>
where
    Self: StdDoubleEndedIterator<Item = T>,
{
    fn next_back(&mut self) -> Option<T> {
        if self.start < self.end {
            self.end = self.end.wrapping_sub(T::ONE);
            Some(self.end)
        } else {
            None
        }
    }

    fn __each_back(&mut self, body: &dyn Fn(T)) {
        let Range { start, end } = *self;
        let mirror = start.wrapping_add(end).wrapping_sub(T::ONE);
        for_each_step::<T, false>(start, end, 1, &|forward| {
            let item = mirror.wrapping_sub(forward);
            self.end = item;
            body(item);
        });
    }

    fn nth_back(&mut self, count: usize) -> Option<T> {
        let skipped = count.min(Self::size_hint(self).0);
        self.end = self.end.wrapping_sub(skipped.cast()).max(self.start);
        self.next_back()
    }
}

/// Takes the items of `range` from its start up to `item`.
#[device(unsafe twins_only)]
fn take_up_to<T: IntegerMethods>(range: &mut Inclusive<T>, item: T) -> T {
    range.exhausted = item == range.end;
    range.start = select(range.exhausted, item, item.wrapping_add(T::ONE));
    item
}

/// Takes the items of `range` from its end down to `item`.
#[device(unsafe twins_only)]
fn take_down_to<T: IntegerMethods>(range: &mut Inclusive<T>, item: T) -> T {
    range.exhausted = item == range.start;
    range.end = select(range.exhausted, item, item.wrapping_sub(T::ONE));
    item
}

#[device(unsafe twins_only)]
impl<T: IntegerMethods> Iterator for RangeInclusive<T>
where
    Self: StdIterator<Item = T>,
{
    fn next(&mut self) -> Option<T> {
        let range = fields(self);
        (!self.is_empty()).then(|| take_up_to(range, range.start))
    }

    fn __each(&mut self, body: &dyn Fn(T)) {
        self.__each_step(1, body);
    }

    fn __each_step(&mut self, step: usize, body: &dyn Fn(T)) {
        let range = fields(self);
        let Inclusive { start, end, exhausted } = *range;
        if !exhausted {
            for_each_step::<T, true>(start, end, step, &|item| body(take_up_to(range, item)));
            range.start = start.max(end);
            range.exhausted = start <= end;
        }
    }

    fn size_hint(&self) -> Hint {
        let steps = distance(*self.start(), *self.end());
        select(self.is_empty(), (0, Some(0)), (steps.saturating_add(1), steps.checked_add(1)))
    }

    fn nth(&mut self, count: usize) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let range = fields(self);
        let steps = distance(range.start, range.end);
        let item = take_up_to(range, range.start.wrapping_add(count.min(steps).cast()));
        (count <= steps).then_some(item)
    }
}

#[device(unsafe twins_only)]
impl<T: IntegerMethods> DoubleEndedIterator for RangeInclusive<T>
where
    Self: StdDoubleEndedIterator<Item = T>,
{
    fn next_back(&mut self) -> Option<T> {
        let range = fields(self);
        (!self.is_empty()).then(|| take_down_to(range, range.end))
    }

    fn __each_back(&mut self, body: &dyn Fn(T)) {
        let range = fields(self);
        let Inclusive { start, end, exhausted } = *range;
        let mirror = start.wrapping_add(end);
        if !exhausted {
            for_each_step::<T, true>(start, end, 1, &|forward| {
                body(take_down_to(range, mirror.wrapping_sub(forward)));
            });
        }
    }

    fn nth_back(&mut self, count: usize) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let range = fields(self);
        let steps = distance(range.start, range.end);
        let item = take_down_to(range, range.end.wrapping_sub(count.min(steps).cast()));
        (count <= steps).then_some(item)
    }
}

#[device(unsafe twins_only)]
impl<T: IntegerMethods> Iterator for RangeFrom<T>
where
    Self: StdIterator<Item = T>,
{
    fn next(&mut self) -> Option<T> {
        self.nth(0)
    }

    fn size_hint(&self) -> Hint {
        (usize::MAX, None)
    }

    fn nth(&mut self, count: usize) -> Option<T> {
        let item = self.start + count.cast::<T>();
        self.start = item + T::ONE;
        Some(item)
    }
}

#[device(unsafe twins_only)]
#[named(InclusiveRangeMethods)]
impl<T> RangeInclusive<T> {
    fn new(start: T, end: T) -> RangeInclusive<T> {
        from_fields(Inclusive { start, end, exhausted: false })
    }

    fn start(&self) -> &T {
        &fields(self).start
    }

    fn end(&self) -> &T {
        &fields(self).end
    }

    fn into_inner(self) -> (T, T) {
        (*self.start(), *self.end())
    }

    fn is_empty(&self) -> bool
    where
        T: PartialOrd,
    {
        fields(self).exhausted | !(self.start() <= self.end())
    }
}

#[device(unsafe twins_only)]
#[named(RangeMethods)]
impl<T: PartialOrd> Range<T> {
    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}

/// `contains`, for every form of range.
#[device(unsafe twins_only)]
pub trait Contains<T> {
    fn contains(&self, value: &T) -> bool;
}

macro_rules! contains {
    ($($range:ident: |$own:ident, $value:ident| $holds:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<T: PartialOrd> Contains<T> for $range<T> {
            fn contains(&self, $value: &T) -> bool {
                let $own = self;
                $holds
            }
        }
    )*};
}

contains! {
    Range: |range, value| range.start <= *value && *value < range.end;
    RangeFrom: |range, value| range.start <= *value;
    RangeTo: |range, value| *value < range.end;
    RangeToInclusive: |range, value| *value <= range.end;
    RangeInclusive: |range, value| range.start() <= value && value <= range.end() && !fields(range).exhausted;
}

#[device(unsafe twins_only)]
impl<T: PartialEq> PartialEq for Range<T> {
    fn eq(&self, other: &Self) -> bool {
        self.start == other.start && self.end == other.end
    }
}
