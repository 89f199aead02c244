//! The iterators that `std::iter`'s functions, `Option` and `Result` give.

use std::iter::{Empty, FromFn, Once, OnceWith, Repeat, RepeatN, RepeatWith, Successors, Take};
use std::{option, result};

use vicugna_macros::device;

use super::super::support::{fields, from_fields, mirrors};
use super::{Hint, exact_sizes};

/// An iterator whose whole state is one value.
#[device]
pub struct Holding<T> {
    pub(crate) value: T,
}

mirrors! {
    [T] Empty<T> => Holding<Option<T>>;
    [T] Once<T> => Holding<Option<T>>;
    [T] option::IntoIter<T> => Holding<Option<T>>;
    ['a, T] option::Iter<'a, T> => Holding<Option<&'a T>>;
    ['a, T] option::IterMut<'a, T> => Holding<Option<&'a mut T>>;
    [T] result::IntoIter<T> => Holding<Option<T>>;
    ['a, T] result::Iter<'a, T> => Holding<Option<&'a T>>;
    ['a, T] result::IterMut<'a, T> => Holding<Option<&'a mut T>>;
    [F] OnceWith<F> => Holding<Option<F>>;
    [T] Repeat<T> => Holding<T>;
    [T] RepeatN<T> => Holding<(T, usize)>;
    [F] RepeatWith<F> => Holding<F>;
    [F] FromFn<F> => Holding<F>;
    [T, F] Successors<T, F> => Holding<(Option<T>, F)>;
}

/// Iterators that are the same from both ends. `$next` and `$hint` get a reference to the state.
macro_rules! symmetric {
    ($([$($params:tt)*] $ty:ty: |$value:ident| $next:expr, $hint:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                let $value = &mut fields(self).value;
                $next
            }

            fn size_hint(&self) -> Hint {
                let $value = &fields(self).value;
                $hint
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.next()
            }
        }
    )*};
}

/// Iterators with at most one item, which they hold.
macro_rules! single {
    ($([$($params:tt)*] $ty:ty;)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                fields(self).value.take()
            }

            fn size_hint(&self) -> Hint {
                exactly(fields(self).value.is_some().into())
            }
        }

        #[device(unsafe twins_only)]
        impl<$($params)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.next()
            }
        }

        exact_sizes!([$($params)*] $ty;);
    )*};
}

#[device(unsafe twins_only)]
fn exactly(len: usize) -> Hint {
    (len, Some(len))
}

single! {
    [T] Empty<T>;
    [T] Once<T>;
    [T] option::IntoIter<T>;
    ['a, T] option::Iter<'a, T>;
    ['a, T] option::IterMut<'a, T>;
    [T] result::IntoIter<T>;
    ['a, T] result::Iter<'a, T>;
    ['a, T] result::IterMut<'a, T>;
}

symmetric! {
    [T, F: FnOnce() -> T] OnceWith<F>: |make| make.take().map(|make| make()), exactly(make.is_some().into());
    [T: Clone] Repeat<T>: |item| Some(T::clone(item)), (usize::MAX, None);
    [T: Clone] RepeatN<T>: |state| {
        state.1 = state.1.checked_sub(1)?;
        Some(T::clone(&state.0))
    }, exactly(state.1);
}

exact_sizes! {
    [T, F: FnOnce() -> T] OnceWith<F>;
    [T: Clone] RepeatN<T>;
}

#[device(unsafe twins_only)]
impl<T: Clone> DoubleEndedIterator for Take<Repeat<T>> {
    fn next_back(&mut self) -> Option<T> {
        self.next()
    }
}

#[device(unsafe twins_only)]
impl<T, F: FnMut() -> T> Iterator for RepeatWith<F> {
    fn next(&mut self) -> Option<T> {
        Some((fields(self).value)())
    }

    fn size_hint(&self) -> Hint {
        (usize::MAX, None)
    }
}

#[device(unsafe twins_only)]
impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    fn next(&mut self) -> Option<T> {
        (fields(self).value)()
    }
}

#[device(unsafe twins_only)]
impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    fn next(&mut self) -> Option<T> {
        let (next, successor) = &mut fields(self).value;
        let item = next.take()?;
        *next = successor(&item);
        Some(item)
    }

    fn size_hint(&self) -> Hint {
        if fields(self).value.0.is_some() { (1, None) } else { exactly(0) }
    }
}

macro_rules! into_single {
    ($([$($params:tt)*] $ty:ty: |$own:ident| $item:expr;)*) => {$(
        #[device(unsafe twins_only)]
        impl<$($params)*> IntoIterator for $ty {
            fn into_iter(self) -> Self::IntoIter {
                let $own = self;
                from_fields(Holding { value: $item })
            }
        }
    )*};
}

into_single! {
    [T] Option<T>: |own| own;
    ['a, T] &'a Option<T>: |own| own.as_ref();
    ['a, T] &'a mut Option<T>: |own| own.as_mut();
    [T, E] Result<T, E>: |own| own.ok();
    ['a, T, E] &'a Result<T, E>: |own| own.as_ref().ok();
    ['a, T, E] &'a mut Result<T, E>: |own| own.as_mut().ok();
}
