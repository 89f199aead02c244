//! The adaptors that change or drop single items.

use std::iter::{
    Cloned, Copied, Enumerate, Filter, FilterMap, Inspect, Map, MapWhile, Rev, Skip, Take,
};

use vicugna_macros::device;

use super::super::support::{fields, for_each_some, mirrors, unless_threads_meet};
use super::{Hint, exact_sizes};

#[device]
pub struct Wrapped<I> {
    pub(super) items: I,
}

#[device]
pub struct Applying<I, F> {
    pub(super) items: I,
    pub(super) function: F,
}

#[device]
pub struct Counting<I> {
    pub(super) items: I,
    pub(super) count: usize,
}

mirrors! {
    [I, F] Map<I, F> => Applying<I, F>;
    [I, F] Filter<I, F> => Applying<I, F>;
    [I, F] FilterMap<I, F> => Applying<I, F>;
    [I, F] Inspect<I, F> => Applying<I, F>;
    [I, F] MapWhile<I, F> => Applying<I, F>;
    [I] Rev<I> => Wrapped<I>;
    [I] Copied<I> => Wrapped<I>;
    [I] Cloned<I> => Wrapped<I>;
    [I] Enumerate<I> => Counting<I>;
    [I] Skip<I> => Counting<I>;
    [I] Take<I> => Counting<I>;
}

exact_sizes! {
    [I, F] Map<I, F>;
    [I, F] Inspect<I, F>;
    [I] Rev<I>;
    [I] Copied<I>;
    [I] Cloned<I>;
    [I] Enumerate<I>;
    [I] Skip<I>;
    [I] Take<I>;
}

/// Adaptors that give `$result` for each `$item`. `$extra` are further methods of `Iterator`.
macro_rules! one_for_one {
    ($([$($params:tt)*] $ty:ty: |$own:ident, $item:ident| $result:expr, {$($extra:tt)*};)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                let $own = fields(self);
                $own.items.next().map(|$item| $result)
            }

            fn __each(&mut self, body: &dyn Fn(Self::Item)) {
                let $own = fields(self);
                for $item in &mut $own.items {
                    body($result);
                }
            }

            fn size_hint(&self) -> Hint {
                fields(self).items.size_hint()
            }

            $($extra)*
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator {
            fn next_back(&mut self) -> Option<Self::Item> {
                let $own = fields(self);
                $own.items.next_back().map(|$item| $result)
            }

            fn __each_back(&mut self, body: &dyn Fn(Self::Item)) {
                let $own = fields(self);
                $own.items.__each_back(&|$item| body($result));
            }
        }
    )*};
}

one_for_one! {
    [I: Iterator, B, F: FnMut(I::Item) -> B] Map<I, F>: |own, item| (own.function)(item), {};
    [I: Iterator, F: FnMut(&I::Item)] Inspect<I, F>: |own, item| { (own.function)(&item); item }, {};
    ['a, I: Iterator<Item = &'a T>, T: Clone + 'a] Cloned<I>: |own, item| T::clone(item), {};
    ['a, I: Iterator<Item = &'a T>, T: Copy + 'a] Copied<I>: |own, item| *item, {
        fn nth(&mut self, count: usize) -> Option<T> {
            fields(self).items.nth(count).copied()
        }

        fn __each_step(&mut self, step: usize, body: &dyn Fn(T)) {
            fields(self).items.__each_step(step, &|item| body(*item));
        }
    };
}

/// Adaptors that give what the `Option` `$kept` holds for each `$item`.
macro_rules! filters {
    ($([$($params:tt)*] $ty:ty: |$own:ident, $item:ident| $kept:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                let $own = fields(self);
                $own.items.find_map(|$item| $kept)
            }

            fn __each(&mut self, body: &dyn Fn(Self::Item)) {
                let $own = fields(self);
                let usual = || {
                    for $item in &mut $own.items {
                        if let Some(kept) = $kept {
                            body(kept);
                        }
                    }
                };
                unless_threads_meet(&|| usual(), &|| for_each_some(&|| self.next(), body));
            }

            fn size_hint(&self) -> Hint {
                (0, fields(self).items.size_hint().1)
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator {
            fn next_back(&mut self) -> Option<Self::Item> {
                let $own = fields(self);
                $own.items.by_ref().rev().find_map(|$item| $kept)
            }
        }
    )*};
}

filters! {
    [I: Iterator, F: FnMut(&I::Item) -> bool] Filter<I, F>: |own, item| (own.function)(&item).then_some(item);
    [I: Iterator, B, F: FnMut(I::Item) -> Option<B>] FilterMap<I, F>: |own, item| (own.function)(item);
}

#[device(unsafe twins_only)]
impl<I: Iterator, B, F: FnMut(I::Item) -> Option<B>> Iterator for MapWhile<I, F> {
    fn next(&mut self) -> Option<B> {
        let Applying { items, function } = fields(self);
        function(items.next()?)
    }

    fn __each(&mut self, body: &dyn Fn(B)) {
        let Applying { items, function } = fields(self);
        for item in items {
            let Some(item) = function(item) else { return };
            body(item);
        }
    }

    fn size_hint(&self) -> Hint {
        (0, fields(self).items.size_hint().1)
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator> Iterator for Rev<I> {
    fn next(&mut self) -> Option<I::Item> {
        fields(self).items.next_back()
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        fields(self).items.__each_back(body);
    }

    fn size_hint(&self) -> Hint {
        fields(self).items.size_hint()
    }

    fn nth(&mut self, count: usize) -> Option<I::Item> {
        fields(self).items.nth_back(count)
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        fields(self).items.next()
    }

    fn __each_back(&mut self, body: &dyn Fn(I::Item)) {
        fields(self).items.__each(body);
    }

    fn nth_back(&mut self, count: usize) -> Option<I::Item> {
        fields(self).items.nth(count)
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for Enumerate<I> {
    fn next(&mut self) -> Option<Self::Item> {
        let Counting { items, count } = fields(self);
        let item = items.next()?;
        *count += 1;
        Some((*count - 1, item))
    }

    fn __each(&mut self, body: &dyn Fn(Self::Item)) {
        let Counting { items, count } = fields(self);
        for item in items {
            let index = *count;
            *count = index + 1;
            body((index, item));
        }
    }

    fn __each_step(&mut self, step: usize, body: &dyn Fn(Self::Item)) {
        let Counting { items, count } = fields(self);
        let mut next = *count;
        items.__each_step(step, &|item| {
            let index = next;
            next = index.wrapping_add(step);
            *count = index + 1;
            body((index, item));
        });
    }

    fn size_hint(&self) -> Hint {
        fields(self).items.size_hint()
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let Counting { items, count } = fields(self);
        let item = items.nth(skipped)?;
        let index = *count + skipped;
        *count = index + 1;
        Some((index, item))
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let Counting { items, count } = fields(self);
        let item = items.next_back()?;
        Some((*count + I::len(items), item))
    }

    fn nth_back(&mut self, skipped: usize) -> Option<Self::Item> {
        let Counting { items, count } = fields(self);
        let item = items.nth_back(skipped)?;
        Some((*count + I::len(items), item))
    }
}

/// Drops the items that `skip` has yet to drop, and tells whether they were all there.
#[device(unsafe twins_only)]
fn skip_ahead<I: Iterator>(skip: &mut Counting<I>) -> bool {
    let count = std::mem::take(&mut skip.count);
    count == 0 || skip.items.nth(count - 1).is_some()
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for Skip<I> {
    fn next(&mut self) -> Option<I::Item> {
        let Counting { items, count } = fields(self);
        items.nth(std::mem::take(count))
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        if skip_ahead(fields(self)) {
            fields(self).items.__each(body);
        }
    }

    fn __each_step(&mut self, step: usize, body: &dyn Fn(I::Item)) {
        if skip_ahead(fields(self)) {
            fields(self).items.__each_step(step, body);
        }
    }

    fn size_hint(&self) -> Hint {
        let Counting { items, count } = *fields(self);
        let (least, most) = items.size_hint();
        (least.saturating_sub(count), most.map(|most| most.saturating_sub(count)))
    }

    fn nth(&mut self, count: usize) -> Option<I::Item> {
        if skip_ahead(fields(self)) { fields(self).items.nth(count) } else { None }
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if Self::len(self) > 0 { fields(self).items.next_back() } else { None }
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for Take<I> {
    fn next(&mut self) -> Option<I::Item> {
        let Counting { items, count } = fields(self);
        *count = count.checked_sub(1)?;
        items.next()
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        let Counting { items, count } = fields(self);
        let most = *count;
        for taken in 0..most {
            *count = most - taken - 1;
            let Some(item) = items.next() else { return };
            body(item);
        }
    }

    fn size_hint(&self) -> Hint {
        let Counting { items, count } = *fields(self);
        let (least, most) = items.size_hint();
        (least.min(count), Some(most.map_or(count, |most| most.min(count))))
    }

    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        let Counting { items, count } = fields(self);
        let left = *count;
        *count = left.saturating_sub(skipped).saturating_sub(1);
        if left == 0 { None } else { items.nth(skipped.min(left - 1)).filter(|_| skipped < left) }
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Take<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let Counting { items, count } = fields(self);
        let surplus = I::len(items).saturating_sub(*count);
        *count = count.checked_sub(1)?;
        items.nth_back(surplus)
    }
}
