//! The adaptors that join iterators.

use std::iter::{self, FlatMap, FusedIterator};
use std::marker::PhantomData;

use vicugna_ir::trace::Value;
use vicugna_macros::device;

use super::super::support::{
    fields, for_each_some, from_fields, mirrors, retyped, unless_threads_meet,
};
use super::{Hint, exact_sizes};
use crate::__private::traits::{StdIntoIterator, StdIterator};

#[device]
pub struct Fuse<I> {
    pub(super) items: I,
    pub(super) has_ended: bool,
    /// Whether `items` is asked again after its end. A `zip` then takes one more from its first side.
    pub(super) asks_again: bool,
}

#[device]
pub struct Chain<A, B> {
    pub(super) first: iter::Fuse<A>,
    pub(super) second: iter::Fuse<B>,
}

#[device]
pub struct Zip<A, B> {
    pub(super) left: A,
    pub(super) right: B,
}

#[device]
pub struct Cycle<I> {
    pub(super) original: I,
    pub(super) items: I,
}

#[device]
pub struct Flatten<I, Inner> {
    pub(super) items: iter::Fuse<I>,
    /// The inner iterators that have been started from each end.
    pub(super) front: Option<Inner>,
    pub(super) back: Option<Inner>,
}

mirrors! {
    [I] iter::Fuse<I> => Fuse<I>;
    [A, B] iter::Chain<A, B> => Chain<A, B>;
    [A, B] iter::Zip<A, B> => Zip<A, B>;
    [I] iter::Cycle<I> => Cycle<I>;
    [I: StdIterator<Item: StdIntoIterator>] iter::Flatten<I> =>
        Flatten<I, <I::Item as StdIntoIterator>::IntoIter>;
    [I, U: StdIntoIterator, F] FlatMap<I, U, F> => Flatten<iter::Map<I, F>, U::IntoIter>;
}

exact_sizes! {
    [I] iter::Fuse<I>;
    [A, B] iter::Zip<A, B>;
}

/// Stops asking `items` for more once it has ended, whatever its type.
#[device(unsafe twins_only)]
pub(super) fn until_its_end<I>(items: I) -> iter::Fuse<I> {
    from_fields(Fuse { items, has_ended: false, asks_again: false })
}

/// Whether `I` is a [`FusedIterator`], which std's `Fuse` passes every call on to.
#[device(unsafe twins_only)]
#[builtin(unsafe { |_, _| Ok(Value::scalar(Restarting::<I>::is_asked_again())) })]
pub(super) fn is_fused<I>() -> bool {}

/// An iterator that ends and then starts again. It claims to be fused just if `I` does. Stable Rust
/// cannot test for a trait, but std's `Fuse` can, and shows the answer in how it treats this.
struct Restarting<I> {
    has_ended: bool,
    like: PhantomData<I>,
}

impl<I> Restarting<I> {
    fn is_asked_again() -> bool {
        let mut items = StdIterator::fuse(Self { has_ended: false, like: PhantomData });
        StdIterator::next(&mut items);
        StdIterator::next(&mut items).is_some()
    }
}

impl<I> StdIterator for Restarting<I> {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        std::mem::replace(&mut self.has_ended, true).then_some(())
    }
}

impl<I: FusedIterator> FusedIterator for Restarting<I> {}

/// What `step` gives, unless the iterator has ended.
#[device(unsafe twins_only)]
fn fused<I, T, F: FnOnce(&mut I) -> Option<T>>(fuse: &mut Fuse<I>, step: F) -> Option<T> {
    let item = if fuse.has_ended { None } else { step(&mut fuse.items) };
    fuse.has_ended = item.is_none() && !fuse.asks_again;
    item
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for iter::Fuse<I> {
    fn next(&mut self) -> Option<I::Item> {
        fused(fields(self), I::next)
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        let Fuse { items, has_ended, asks_again } = fields(self);
        if !*has_ended {
            items.__each(body);
        }
        *has_ended = !*asks_again;
    }

    fn size_hint(&self) -> Hint {
        if fields(self).has_ended { (0, Some(0)) } else { fields(self).items.size_hint() }
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator> DoubleEndedIterator for iter::Fuse<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        fused(fields(self), I::next_back)
    }
}

/// The hint for the items of two iterators together.
#[device(unsafe twins_only)]
fn added(a: Hint, b: Hint) -> Hint {
    (a.0.saturating_add(b.0), a.1.zip(b.1).and_then(|(a, b)| a.checked_add(b)))
}

#[device(unsafe twins_only)]
impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for iter::Chain<A, B> {
    fn next(&mut self) -> Option<A::Item> {
        let Chain { first, second } = fields(self);
        // As in std, the end at which the items come out is not fused.
        first
            .next()
            .or_else(|| if fields(second).has_ended { None } else { fields(second).items.next() })
    }

    fn __each(&mut self, body: &dyn Fn(A::Item)) {
        let Chain { first, second } = fields(self);
        let usual = || {
            first.__each(body);
            if !fields(second).has_ended {
                fields(second).items.__each(body);
            }
        };
        unless_threads_meet(&|| usual(), &|| for_each_some(&|| self.next(), body));
    }

    fn size_hint(&self) -> Hint {
        added(fields(self).first.size_hint(), fields(self).second.size_hint())
    }
}

#[device(unsafe twins_only)]
impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator
    for iter::Chain<A, B>
{
    fn next_back(&mut self) -> Option<A::Item> {
        let Chain { first, second } = fields(self);
        second.next_back().or_else(|| {
            if fields(first).has_ended { None } else { fields(first).items.next_back() }
        })
    }
}

#[device(unsafe twins_only)]
impl<A: Iterator, B: Iterator> Iterator for iter::Zip<A, B> {
    fn next(&mut self) -> Option<Self::Item> {
        let Zip { left, right } = fields(self);
        Some((left.next()?, right.next()?))
    }

    fn __each(&mut self, body: &dyn Fn(Self::Item)) {
        let Zip { left, right } = fields(self);
        for a in left {
            let Some(b) = right.next() else { return };
            body((a, b));
        }
    }

    fn size_hint(&self) -> Hint {
        let (left, right) = (fields(self).left.size_hint(), fields(self).right.size_hint());
        let both = left.1.zip(right.1).map(|(a, b)| a.min(b));
        (left.0.min(right.0), both.or(left.1).or(right.1))
    }
}

#[device(unsafe twins_only)]
impl<A, B> DoubleEndedIterator for iter::Zip<A, B>
where
    A: DoubleEndedIterator + ExactSizeIterator,
    B: DoubleEndedIterator + ExactSizeIterator,
{
    fn next_back(&mut self) -> Option<Self::Item> {
        let Zip { left, right } = fields(self);
        let (left_len, right_len) = (A::len(left), B::len(right));
        let a = left.nth_back(left_len.saturating_sub(right_len));
        a.zip(right.nth_back(right_len.saturating_sub(left_len)))
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator + Clone> Iterator for iter::Cycle<I> {
    fn next(&mut self) -> Option<I::Item> {
        let Cycle { original, items } = fields(self);
        items.next().or_else(|| {
            *items = I::clone(original);
            items.next()
        })
    }

    fn size_hint(&self) -> Hint {
        match fields(self).original.size_hint() {
            (0, Some(0)) => (0, Some(0)),
            (0, _) => (0, None),
            _ => (usize::MAX, None),
        }
    }
}

/// The next item at one end of a flattened iterator, at which `near` has been started.
#[device(unsafe twins_only)]
fn flattened<Inner, T>(
    near: &mut Option<Inner>,
    far: &mut Option<Inner>,
    outer_step: &dyn Fn() -> Option<Inner>,
    inner_step: &dyn Fn(&mut Inner) -> Option<T>,
) -> Option<T> {
    loop {
        if let Some(item) = near.as_mut().and_then(inner_step) {
            return Some(item);
        }
        *near = outer_step();
        if near.is_none() {
            break;
        }
    }
    let item = far.as_mut().and_then(inner_step);
    if item.is_none() {
        *far = None;
    }
    item
}

#[device(unsafe twins_only)]
impl<I: Iterator<Item: IntoIterator>> Iterator for iter::Flatten<I> {
    fn next(&mut self) -> Option<Self::Item> {
        let Flatten { items, front, back } = fields(self);
        flattened(front, back, &|| items.next().map(|item| item.into_iter()), &|inner| inner.next())
    }

    fn __each(&mut self, body: &dyn Fn(Self::Item)) {
        let Flatten { items, front, back } = fields(self);
        let usual = || {
            if let Some(inner) = front {
                inner.__each(body);
            }
            for item in &mut *items {
                front.insert(item.into_iter()).__each(body);
            }
            *front = None;
            if let Some(inner) = back {
                inner.__each(body);
            }
            *back = None;
        };
        unless_threads_meet(&|| usual(), &|| for_each_some(&|| self.next(), body));
    }

    fn size_hint(&self) -> Hint {
        let Flatten { items, front, back } = *fields(self);
        let [front, back] = [front, back].map(|end| end.map_or((0, Some(0)), |it| it.size_hint()));
        let (least, most) = added(front, back);
        (least, most.filter(|_| items.size_hint() == (0, Some(0))))
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator<Item: IntoIterator<IntoIter: DoubleEndedIterator>>> DoubleEndedIterator
    for iter::Flatten<I>
{
    fn next_back(&mut self) -> Option<Self::Item> {
        let Flatten { items, front, back } = fields(self);
        let outer_step = || items.next_back().map(|item| item.into_iter());
        flattened(back, front, &|| outer_step(), &|inner| inner.next_back())
    }
}

/// The flattened map that a `flat_map` is.
#[device(unsafe twins_only)]
fn as_flatten<'a, I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U>(
    items: &FlatMap<I, U, F>,
) -> &'a mut iter::Flatten<iter::Map<I, F>> {
    retyped(items)
}

#[device(unsafe twins_only)]
impl<I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U> Iterator for FlatMap<I, U, F> {
    fn next(&mut self) -> Option<U::Item> {
        as_flatten(self).next()
    }

    fn __each(&mut self, body: &dyn Fn(U::Item)) {
        as_flatten(self).__each(body);
    }

    fn size_hint(&self) -> Hint {
        (*as_flatten(self)).size_hint()
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator, U: IntoIterator<IntoIter: DoubleEndedIterator>, F: FnMut(I::Item) -> U>
    DoubleEndedIterator for FlatMap<I, U, F>
{
    fn next_back(&mut self) -> Option<U::Item> {
        as_flatten(self).next_back()
    }
}
