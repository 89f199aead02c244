//! `Iterator` and its kin.
//!
//! Beside `next`, each iterator has a loop of its own, `__each`, which is what `for` and the
//! consumers call. An adaptor's is a `for` over what it adapts, so a chain costs nothing.

mod adaptors;
mod collect;
mod joins;
mod limits;
pub(super) mod ranges;
pub(crate) mod sources;

use std::cmp::Ordering;
use std::iter::{self, Product, Sum};

use vicugna_macros::device;

use super::result::Attempt;
use super::support::{for_each_some, from_fields, retyped};
use crate::__private::traits::{
    StdDoubleEndedIterator, StdExactSizeIterator, StdIntoIterator, StdIterator,
};
pub use collect::{ExtendMethods, FromIteratorMethods, ProductMethods, SumMethods};
pub use limits::PeekableMethods;

/// A lower bound on a number of items, and any upper one.
type Hint = (usize, Option<usize>);

/// # Safety
/// The twins do what the methods of `Iterator` do.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot iterate over `{Self}`",
    note = "if its `impl Iterator` is yours, put `#[device]` on that"
)]
pub unsafe trait IteratorMethods: StdIterator + Sized {
    fn next(&mut self) -> Option<Self::Item>;

    /// Calls `body` with each item. That may leave the loop, so the state must be right by then.
    fn __each(&mut self, body: &dyn Fn(Self::Item)) {
        for_each_some(&|| self.next(), body);
    }

    /// The same for the next item, and each `step`th after it.
    fn __each_step(&mut self, step: usize, body: &dyn Fn(Self::Item)) {
        let mut skipped = 0;
        for_each_some(&|| self.nth(std::mem::replace(&mut skipped, step - 1)), body);
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, None)
    }

    fn nth(&mut self, count: usize) -> Option<Self::Item> {
        for _ in 0..count {
            self.next()?;
        }
        self.next()
    }

    fn by_ref(&mut self) -> &mut Self {
        self
    }

    fn step_by(self, step: usize) -> iter::StepBy<Self> {
        assert!(step != 0);
        from_fields(limits::StepBy { items: self, step, has_started: false })
    }

    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> iter::Chain<Self, U::IntoIter> {
        let first = joins::until_its_end(self);
        from_fields(joins::Chain { first, second: joins::until_its_end(other.into_iter()) })
    }

    fn zip<U: IntoIterator>(self, other: U) -> iter::Zip<Self, U::IntoIter> {
        from_fields(joins::Zip { left: self, right: other.into_iter() })
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, function: F) -> iter::Map<Self, F> {
        from_fields(adaptors::Applying { items: self, function })
    }

    fn filter<P: FnMut(&Self::Item) -> bool>(self, function: P) -> iter::Filter<Self, P> {
        from_fields(adaptors::Applying { items: self, function })
    }

    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(
        self,
        function: F,
    ) -> iter::FilterMap<Self, F> {
        from_fields(adaptors::Applying { items: self, function })
    }

    fn inspect<F: FnMut(&Self::Item)>(self, function: F) -> iter::Inspect<Self, F> {
        from_fields(adaptors::Applying { items: self, function })
    }

    fn map_while<B, P: FnMut(Self::Item) -> Option<B>>(
        self,
        function: P,
    ) -> iter::MapWhile<Self, P> {
        from_fields(adaptors::Applying { items: self, function })
    }

    fn scan<S, B, F>(self, state: S, function: F) -> iter::Scan<Self, S, F>
    where
        F: FnMut(&mut S, Self::Item) -> Option<B>,
    {
        from_fields(limits::Scan { items: self, state, function })
    }

    fn enumerate(self) -> iter::Enumerate<Self> {
        from_fields(adaptors::Counting { items: self, count: 0 })
    }

    fn skip(self, count: usize) -> iter::Skip<Self> {
        from_fields(adaptors::Counting { items: self, count })
    }

    fn take(self, count: usize) -> iter::Take<Self> {
        from_fields(adaptors::Counting { items: self, count })
    }

    fn peekable(self) -> iter::Peekable<Self> {
        from_fields(limits::Peekable { items: self, peeked: None })
    }

    fn skip_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> iter::SkipWhile<Self, P> {
        from_fields(limits::While { items: self, test, has_failed: false })
    }

    fn take_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> iter::TakeWhile<Self, P> {
        from_fields(limits::While { items: self, test, has_failed: false })
    }

    fn fuse(self) -> iter::Fuse<Self> {
        from_fields(joins::Fuse {
            items: self,
            has_ended: false,
            asks_again: joins::is_fused::<Self>(),
        })
    }

    fn flatten(self) -> iter::Flatten<Self>
    where
        Self::Item: IntoIterator,
    {
        from_fields(joins::Flatten { items: self.fuse(), front: None, back: None })
    }

    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(
        self,
        map: F,
    ) -> iter::FlatMap<Self, U, F> {
        retyped(self.map(map).flatten())
    }

    fn rev(self) -> iter::Rev<Self> {
        from_fields(adaptors::Wrapped { items: self })
    }

    fn copied<'a, T: 'a>(self) -> iter::Copied<Self>
    where
        Self: StdIterator<Item = &'a T>,
    {
        from_fields(adaptors::Wrapped { items: self })
    }

    fn cloned<'a, T: 'a>(self) -> iter::Cloned<Self>
    where
        Self: StdIterator<Item = &'a T>,
    {
        from_fields(adaptors::Wrapped { items: self })
    }

    fn cycle(self) -> iter::Cycle<Self>
    where
        Self: Clone,
    {
        from_fields(joins::Cycle { original: self.clone(), items: self })
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, mut total: B, mut step: F) -> B {
        for item in self {
            total = step(total, item);
        }
        total
    }

    fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Attempt<Value = B>>(
        &mut self,
        mut total: B,
        mut step: F,
    ) -> R {
        for item in self {
            let outcome = step(total, item);
            let Some(value) = outcome.__value() else { return outcome };
            total = value;
        }
        R::__succeeded(total)
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut body: F) {
        for item in self {
            body(item);
        }
    }

    fn try_for_each<F: FnMut(Self::Item) -> R, R: Attempt<Value = ()>>(
        &mut self,
        mut body: F,
    ) -> R {
        self.try_fold((), |(), item| body(item))
    }

    fn reduce<F>(mut self, step: F) -> Option<Self::Item>
    where
        F: FnMut(Self::Item, Self::Item) -> Self::Item,
    {
        let first = self.next()?;
        Some(self.fold(first, step))
    }

    fn count(self) -> usize {
        self.fold(0, |count, _| count + 1)
    }

    fn last(self) -> Option<Self::Item> {
        self.fold(None, |_, item| Some(item))
    }

    fn sum<S: Sum<Self::Item>>(self) -> S {
        S::sum(self)
    }

    fn product<P: Product<Self::Item>>(self) -> P {
        P::product(self)
    }

    fn collect<B: FromIterator<Self::Item>>(self) -> B {
        B::from_iter(self)
    }

    fn partition<B: Default + Extend<Self::Item>, F: FnMut(&Self::Item) -> bool>(
        self,
        mut test: F,
    ) -> (B, B) {
        let mut parts = (B::default(), B::default());
        for item in self {
            if test(&item) { parts.0.extend([item]) } else { parts.1.extend([item]) }
        }
        parts
    }

    fn unzip<A, B, FromA: Default + Extend<A>, FromB: Default + Extend<B>>(self) -> (FromA, FromB)
    where
        Self: StdIterator<Item = (A, B)>,
    {
        let mut parts = (FromA::default(), FromB::default());
        for (a, b) in self {
            parts.0.extend([a]);
            parts.1.extend([b]);
        }
        parts
    }

    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut map: F) -> Option<B> {
        for item in self {
            if let Some(found) = map(item) {
                return Some(found);
            }
        }
        None
    }

    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut test: P) -> Option<Self::Item> {
        for item in self {
            if test(&item) {
                return Some(item);
            }
        }
        None
    }

    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut test: P) -> Option<usize> {
        for (index, item) in self.enumerate() {
            if test(item) {
                return Some(index);
            }
        }
        None
    }

    fn rposition<P: FnMut(Self::Item) -> bool>(&mut self, test: P) -> Option<usize>
    where
        Self: ExactSizeIterator + DoubleEndedIterator,
    {
        let len = self.len();
        self.rev().position(test).map(|index| len - 1 - index)
    }

    fn any<F: FnMut(Self::Item) -> bool>(&mut self, mut test: F) -> bool {
        for item in self {
            if test(item) {
                return true;
            }
        }
        false
    }

    fn all<F: FnMut(Self::Item) -> bool>(&mut self, mut test: F) -> bool {
        !self.any(|item| !test(item))
    }

    fn max_by<F>(self, mut compare: F) -> Option<Self::Item>
    where
        F: FnMut(&Self::Item, &Self::Item) -> Ordering,
    {
        self.reduce(|a, b| std::cmp::max_by(a, b, &mut compare))
    }

    fn min_by<F>(self, mut compare: F) -> Option<Self::Item>
    where
        F: FnMut(&Self::Item, &Self::Item) -> Ordering,
    {
        self.reduce(|a, b| std::cmp::min_by(a, b, &mut compare))
    }

    fn max(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        self.max_by(Ord::cmp)
    }

    fn min(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        self.min_by(Ord::cmp)
    }

    fn max_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item> {
        let keyed = self.map(|item| (key(&item), item));
        keyed.max_by(|a, b| B::cmp(&a.0, &b.0)).map(|pair| pair.1)
    }

    fn min_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item> {
        let keyed = self.map(|item| (key(&item), item));
        keyed.min_by(|a, b| B::cmp(&a.0, &b.0)).map(|pair| pair.1)
    }

    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering
    where
        Self::Item: Ord,
    {
        compare(self, other, |a, b| Some(Ord::cmp(&a, &b))).unwrap_or(Ordering::Equal)
    }

    fn partial_cmp<I: IntoIterator>(self, other: I) -> Option<Ordering>
    where
        Self::Item: PartialOrd<I::Item>,
    {
        compare(self, other, |a, b| PartialOrd::partial_cmp(&a, &b))
    }

    fn eq<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialEq<I::Item>,
    {
        compare(self, other, |a, b| (a == b).then_some(Ordering::Equal)) == Some(Ordering::Equal)
    }

    fn ne<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialEq<I::Item>,
    {
        !self.eq(other)
    }

    fn lt<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_lt)
    }

    fn le<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_le)
    }

    fn gt<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_gt)
    }

    fn ge<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_ge)
    }

    fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, mut in_order: F) -> bool {
        let Some(mut last) = self.next() else { return true };
        for item in self {
            if !in_order(&last, &item) {
                return false;
            }
            last = item;
        }
        true
    }

    fn is_sorted(self) -> bool
    where
        Self::Item: PartialOrd,
    {
        self.is_sorted_by(|a, b| a <= b)
    }

    fn is_sorted_by_key<F: FnMut(Self::Item) -> K, K: PartialOrd>(self, key: F) -> bool {
        self.map(key).is_sorted()
    }
}

/// The order of the first items that differ, or else of the lengths.
#[device(unsafe twins_only)]
fn compare<A: Iterator, B: IntoIterator, F: FnMut(A::Item, B::Item) -> Option<Ordering>>(
    left: A,
    right: B,
    mut order: F,
) -> Option<Ordering> {
    let mut right = right.into_iter();
    for a in left {
        let Some(b) = right.next() else { return Some(Ordering::Greater) };
        let found = order(a, b);
        if found != Some(Ordering::Equal) {
            return found;
        }
    }
    Some(if right.next().is_some() { Ordering::Less } else { Ordering::Equal })
}

/// # Safety
/// The twins do what the methods of `DoubleEndedIterator` do.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot iterate backwards over `{Self}`",
    note = "if its `impl DoubleEndedIterator` is yours, put `#[device]` on that"
)]
pub unsafe trait DoubleEndedIteratorMethods:
    IteratorMethods + StdDoubleEndedIterator
{
    fn next_back(&mut self) -> Option<Self::Item>;

    /// As `__each`, from the back.
    fn __each_back(&mut self, body: &dyn Fn(Self::Item)) {
        for_each_some(&|| self.next_back(), body);
    }

    fn nth_back(&mut self, count: usize) -> Option<Self::Item> {
        for _ in 0..count {
            self.next_back()?;
        }
        self.next_back()
    }

    fn rfold<B, F: FnMut(B, Self::Item) -> B>(self, total: B, step: F) -> B {
        self.rev().fold(total, step)
    }

    fn try_rfold<B, F: FnMut(B, Self::Item) -> R, R: Attempt<Value = B>>(
        &mut self,
        total: B,
        step: F,
    ) -> R {
        self.rev().try_fold(total, step)
    }

    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, test: P) -> Option<Self::Item> {
        self.rev().find(test)
    }
}

/// # Safety
/// The twin does what `ExactSizeIterator::len` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code does not know the length of `{Self}`",
    note = "if its `impl ExactSizeIterator` is yours, put `#[device]` on that"
)]
pub unsafe trait ExactSizeIteratorMethods: IteratorMethods + StdExactSizeIterator {
    fn len(&self) -> usize {
        let (least, most) = Self::size_hint(self);
        assert_eq!(most, Some(least));
        least
    }
}

/// # Safety
/// The twin does what `IntoIterator::into_iter` does.
#[device(unsafe twins_only)]
#[diagnostic::on_unimplemented(
    message = "device code cannot iterate over `{Self}`",
    note = "if its `impl Iterator` or `impl IntoIterator` is yours, put `#[device]` on that"
)]
pub unsafe trait IntoIteratorMethods:
    StdIntoIterator<IntoIter: IteratorMethods> + Sized
{
    fn into_iter(self) -> Self::IntoIter;
}

#[device(unsafe twins_only)]
#[diagnostic::do_not_recommend]
impl<I: Iterator> IntoIterator for I {
    fn into_iter(self) -> I {
        self
    }
}

/// What a `for` loop calls.
#[device(unsafe twins_only)]
pub fn drive<I: IntoIterator>(items: I, body: &dyn Fn(I::Item)) {
    let mut items = items.into_iter();
    <I::IntoIter as IteratorMethods>::__each(&mut items, body);
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for &mut I {
    fn next(&mut self) -> Option<I::Item> {
        I::next(*self)
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        I::__each(*self, body);
    }

    fn size_hint(&self) -> Hint {
        I::size_hint(*self)
    }

    fn nth(&mut self, count: usize) -> Option<I::Item> {
        I::nth(*self, count)
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator> DoubleEndedIterator for &mut I {
    fn next_back(&mut self) -> Option<I::Item> {
        I::next_back(*self)
    }

    fn __each_back(&mut self, body: &dyn Fn(I::Item)) {
        I::__each_back(*self, body);
    }

    fn nth_back(&mut self, count: usize) -> Option<I::Item> {
        I::nth_back(*self, count)
    }
}

#[device(unsafe twins_only)]
impl<I: ExactSizeIterator> ExactSizeIterator for &mut I {
    fn len(&self) -> usize {
        I::len(*self)
    }
}

/// Gives these types of std, whose size hints are exact wherever std says so, their `len`.
macro_rules! exact_sizes {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[::vicugna_macros::device(unsafe twins_only)]
        impl<$($params)*> ExactSizeIterator for $ty
        where
            Self: $crate::__private::traits::IteratorMethods
                + $crate::__private::traits::StdExactSizeIterator,
        {
            fn len(&self) -> usize {
                Self::size_hint(self).0
            }
        }
    )*};
}

pub(super) use exact_sizes;
