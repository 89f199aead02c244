//! The adaptors that remember something of earlier items.

use std::iter::{self, SkipWhile, TakeWhile};

use vicugna_macros::device;

use super::super::support::{fields, mirrors};
use super::{Hint, exact_sizes};

#[device]
pub struct StepBy<I> {
    pub(super) items: I,
    pub(super) step: usize,
    pub(super) has_started: bool,
}

#[device]
pub struct While<I, P> {
    pub(super) items: I,
    pub(super) test: P,
    pub(super) has_failed: bool,
}

#[device]
pub struct Scan<I, S, F> {
    pub(super) items: I,
    pub(super) state: S,
    pub(super) function: F,
}

#[device]
pub struct Peekable<I, T> {
    pub(super) items: I,
    /// What `next` has given, if it has been called ahead.
    pub(super) peeked: Option<Option<T>>,
}

mirrors! {
    [I] iter::StepBy<I> => StepBy<I>;
    [I, P] SkipWhile<I, P> => While<I, P>;
    [I, P] TakeWhile<I, P> => While<I, P>;
    [I, S, F] iter::Scan<I, S, F> => Scan<I, S, F>;
    [I: crate::__private::traits::StdIterator] iter::Peekable<I> => Peekable<I, I::Item>;
}

exact_sizes! {
    [I] iter::StepBy<I>;
    [I: Iterator] iter::Peekable<I>;
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for iter::StepBy<I> {
    fn next(&mut self) -> Option<I::Item> {
        let StepBy { items, step, has_started } = fields(self);
        let skipped = if *has_started { *step - 1 } else { 0 };
        *has_started = true;
        items.nth(skipped)
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        let StepBy { items, step, has_started } = fields(self);
        if *has_started && *step > 1 && items.nth(*step - 2).is_none() {
            return;
        }
        *has_started = true;
        items.__each_step(*step, body);
    }

    fn size_hint(&self) -> Hint {
        let StepBy { items, step, has_started } = *fields(self);
        let steps = |len: usize| if has_started { len / step } else { len.div_ceil(step) };
        let (least, most) = items.size_hint();
        (steps(least), most.map(steps))
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::StepBy<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let StepBy { items, step, has_started } = fields(self);
        let len = I::len(items);
        let surplus = if *has_started { len } else { len.saturating_sub(1) } % *step;
        items.nth_back(surplus)
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for SkipWhile<I, P> {
    fn next(&mut self) -> Option<I::Item> {
        let While { items, test, has_failed } = fields(self);
        items.find(|item| {
            *has_failed = *has_failed || !test(item);
            *has_failed
        })
    }

    fn size_hint(&self) -> Hint {
        (0, fields(self).items.size_hint().1)
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for TakeWhile<I, P> {
    fn next(&mut self) -> Option<I::Item> {
        let While { items, test, has_failed } = fields(self);
        if *has_failed {
            return None;
        }
        let item = items.next()?;
        *has_failed = !test(&item);
        (!*has_failed).then_some(item)
    }

    fn __each(&mut self, body: &dyn Fn(I::Item)) {
        let While { items, test, has_failed } = fields(self);
        if *has_failed {
            return;
        }
        for item in items {
            if !test(&item) {
                *has_failed = true;
                return;
            }
            body(item);
        }
    }

    fn size_hint(&self) -> Hint {
        (0, if fields(self).has_failed { Some(0) } else { fields(self).items.size_hint().1 })
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator, S, B, F: FnMut(&mut S, I::Item) -> Option<B>> Iterator for iter::Scan<I, S, F> {
    fn next(&mut self) -> Option<B> {
        let Scan { items, state, function } = fields(self);
        function(state, items.next()?)
    }

    fn __each(&mut self, body: &dyn Fn(B)) {
        let Scan { items, state, function } = fields(self);
        for item in items {
            let Some(item) = function(state, item) else { return };
            body(item);
        }
    }

    fn size_hint(&self) -> Hint {
        (0, fields(self).items.size_hint().1)
    }
}

#[device(unsafe twins_only)]
impl<I: Iterator> Iterator for iter::Peekable<I> {
    fn next(&mut self) -> Option<I::Item> {
        let Peekable { items, peeked } = fields(self);
        peeked.take().unwrap_or_else(|| items.next())
    }

    fn size_hint(&self) -> Hint {
        let Peekable { items, peeked } = *fields(self);
        if let Some(None) = peeked {
            return (0, Some(0));
        }
        let ahead = usize::from(peeked.is_some());
        let (least, most) = items.size_hint();
        (least.saturating_add(ahead), most.and_then(|most| most.checked_add(ahead)))
    }
}

#[device(unsafe twins_only)]
impl<I: DoubleEndedIterator> DoubleEndedIterator for iter::Peekable<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let Peekable { items, peeked } = fields(self);
        match peeked {
            Some(None) => None,
            Some(front) => items.next_back().or_else(|| front.take()),
            None => items.next_back(),
        }
    }
}

#[device(unsafe twins_only)]
#[named(PeekableMethods)]
impl<I: Iterator> iter::Peekable<I> {
    fn peek_mut(&mut self) -> Option<&mut I::Item> {
        let Peekable { items, peeked } = fields(self);
        peeked.get_or_insert_with(|| items.next()).as_mut()
    }

    fn peek(&mut self) -> Option<&I::Item> {
        self.peek_mut().map(|item| &*item)
    }

    fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if self.peek().is_some_and(test) { self.next() } else { None }
    }

    fn next_if_eq<T: ?Sized>(&mut self, expected: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(|item| item == expected)
    }

    fn next_if_map<R>(&mut self, map: impl FnOnce(I::Item) -> Result<R, I::Item>) -> Option<R> {
        let outcome = self.next().map(map);
        if let Some(Ok(mapped)) = outcome {
            return Some(mapped);
        }
        fields(self).peeked = Some(outcome.and_then(Result::err));
        None
    }

    fn next_if_map_mut<R>(&mut self, map: impl FnOnce(&mut I::Item) -> Option<R>) -> Option<R> {
        self.peek_mut().and_then(map).inspect(|_| _ = self.next())
    }
}
