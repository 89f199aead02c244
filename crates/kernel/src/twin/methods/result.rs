//! The methods of `Result` and `ControlFlow`, and what `?` does.

use std::cmp::Ordering;
use std::ops::ControlFlow::{self, Break, Continue};

use vicugna_macros::device;

use super::support::{impossible, retyped};
use crate::__private::Debuggable;

#[device(unsafe twins_only)]
#[named(ResultMethods)]
impl<T, E> Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    fn is_ok_and<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.map_or(false, test)
    }

    fn is_err(&self) -> bool {
        !self.is_ok()
    }

    fn is_err_and<F: FnOnce(E) -> bool>(self, test: F) -> bool {
        self.map_or_else(test, |_| false)
    }

    fn ok(self) -> Option<T> {
        self.map_or(None, Some)
    }

    fn err(self) -> Option<E> {
        self.map_or_else(Some, |_| None)
    }

    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        retyped(self.as_ref())
    }

    fn map<U, F: FnOnce(T) -> U>(self, map: F) -> Result<U, E> {
        self.map_or_else(Err, |value| Ok(map(value)))
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, map: F) -> U {
        self.map_or_else(|_| default, map)
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, default: D, map: F) -> U {
        match self {
            Ok(value) => map(value),
            Err(error) => default(error),
        }
    }

    fn map_err<F, O: FnOnce(E) -> F>(self, map: O) -> Result<T, F> {
        self.map_or_else(|error| Err(map(error)), Ok)
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Result<T, E> {
        self.as_ref().map(look);
        self
    }

    fn inspect_err<F: FnOnce(&E)>(self, look: F) -> Result<T, E> {
        self.as_ref().map_err(look);
        self
    }

    fn iter(&self) -> std::result::Iter<'_, T> {
        retyped(self.as_ref().ok().into_iter())
    }

    fn iter_mut(&mut self) -> std::result::IterMut<'_, T> {
        retyped(self.iter())
    }

    fn expect(self, message: &str) -> T
    where
        E: Debuggable,
    {
        self.unwrap_or_else(|error| panic!("{message}: {error:?}"))
    }

    fn unwrap(self) -> T
    where
        E: Debuggable,
    {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.ok().unwrap_or_default()
    }

    fn expect_err(self, message: &str) -> E
    where
        T: Debuggable,
    {
        self.map_or_else(Ok, Err).expect(message)
    }

    fn unwrap_err(self) -> E
    where
        T: Debuggable,
    {
        self.expect_err("called `Result::unwrap_err()` on an `Ok` value")
    }

    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        self.and_then(|_| other)
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, next: F) -> Result<U, E> {
        self.map_or_else(Err, next)
    }

    fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
        self.or_else(|_| other)
    }

    fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, other: O) -> Result<T, F> {
        self.map_or_else(other, Ok)
    }

    fn unwrap_or(self, default: T) -> T {
        self.unwrap_or_else(|_| default)
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, default: F) -> T {
        self.map_or_else(default, |value| value)
    }
}

macro_rules! of_references {
    ($($name:ident: $reference:ty),*) => {$(
        #[device(unsafe twins_only)]
        #[named($name)]
        impl<T, E> Result<$reference, E> {
            fn copied(self) -> Result<T, E> {
                self.map(|value| *value)
            }

            fn cloned(self) -> Result<T, E> where T: Clone {
                self.map(|value| T::clone(value))
            }
        }
    )*};
}

of_references!(ResultOfReference: &T, ResultOfExclusive: &mut T);

#[device(unsafe twins_only)]
#[named(ResultOfOption)]
impl<T, E> Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        self.map_or_else(|error| Some(Err(error)), |value| value.map(Ok))
    }
}

#[device(unsafe twins_only)]
#[named(ResultOfResult)]
impl<T, E> Result<Result<T, E>, E> {
    fn flatten(self) -> Result<T, E> {
        self.and_then(|inner| inner)
    }
}

#[device(unsafe twins_only)]
impl<T: Clone, E: Clone> Clone for Result<T, E> {
    fn clone(&self) -> Self {
        self.as_ref().cloned().map_err(E::clone)
    }
}

#[device(unsafe twins_only)]
impl<T: PartialEq, E: PartialEq> PartialEq for Result<T, E> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Ok(a), Ok(b)) => a == b,
            (Err(a), Err(b)) => a == b,
            _ => false,
        }
    }
}

#[device(unsafe twins_only)]
impl<T: PartialOrd, E: PartialOrd> PartialOrd for Result<T, E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Ok(a), Ok(b)) => T::partial_cmp(a, b),
            (Err(a), Err(b)) => E::partial_cmp(a, b),
            _ => Some(self.is_err().cmp(&other.is_err())),
        }
    }
}

#[device(unsafe twins_only)]
impl<T: Ord, E: Ord> Ord for Result<T, E> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Ok(a), Ok(b)) => T::cmp(a, b),
            (Err(a), Err(b)) => E::cmp(a, b),
            _ => self.is_err().cmp(&other.is_err()),
        }
    }
}

#[device(unsafe twins_only)]
#[named(ControlFlowMethods)]
impl<B, C> ControlFlow<B, C> {
    fn is_break(&self) -> bool {
        matches!(self, Break(_))
    }

    fn is_continue(&self) -> bool {
        !self.is_break()
    }

    fn break_value(self) -> Option<B> {
        if let Break(value) = self { Some(value) } else { None }
    }

    fn continue_value(self) -> Option<C> {
        if let Continue(value) = self { Some(value) } else { None }
    }

    fn map_break<T, F: FnOnce(B) -> T>(self, map: F) -> ControlFlow<T, C> {
        match self {
            Continue(value) => Continue(value),
            Break(value) => Break(map(value)),
        }
    }

    fn map_continue<T, F: FnOnce(C) -> T>(self, map: F) -> ControlFlow<B, T> {
        match self {
            Continue(value) => Continue(map(value)),
            Break(value) => Break(value),
        }
    }
}

#[device(unsafe twins_only)]
impl<B: PartialEq, C: PartialEq> PartialEq for ControlFlow<B, C> {
    fn eq(&self, other: &Self) -> bool {
        self.break_value() == other.break_value() && self.continue_value() == other.continue_value()
    }
}

/// What `?` takes, as `try_fold` needs it.
#[device(unsafe twins_only)]
pub trait Attempt: Sized + crate::sealed::Sealed {
    type Value;

    fn __succeeded(value: Self::Value) -> Self;
    fn __value(self) -> Option<Self::Value>;
}

impl<T> crate::sealed::Sealed for Option<T> {}
impl<T, E> crate::sealed::Sealed for Result<T, E> {}
impl<B, C> crate::sealed::Sealed for ControlFlow<B, C> {}

#[device(unsafe twins_only)]
impl<T> Attempt for Option<T> {
    type Value = T;

    fn __succeeded(value: T) -> Self {
        Some(value)
    }

    fn __value(self) -> Option<T> {
        self
    }
}

#[device(unsafe twins_only)]
impl<T, E> Attempt for Result<T, E> {
    type Value = T;

    fn __succeeded(value: T) -> Self {
        Ok(value)
    }

    fn __value(self) -> Option<T> {
        self.ok()
    }
}

#[device(unsafe twins_only)]
impl<B, C> Attempt for ControlFlow<B, C> {
    type Value = C;

    fn __succeeded(value: C) -> Self {
        Continue(value)
    }

    fn __value(self) -> Option<C> {
        self.continue_value()
    }
}

/// What `?` returns from a function whose result is an `R`, for a value that has failed.
///
/// # Safety
/// The twin does what `?` does.
#[device(unsafe twins_only)]
pub unsafe trait Failure<R>: Sized {
    fn failure(self) -> R;
}

#[device(unsafe twins_only)]
unsafe impl<T, U> Failure<Option<U>> for Option<T> {
    fn failure(self) -> Option<U> {
        None
    }
}

#[device(unsafe twins_only)]
unsafe impl<T, U, E, F: From<E>> Failure<Result<U, F>> for Result<T, E> {
    fn failure(self) -> Result<U, F> {
        let Err(error) = self else { impossible() };
        Err(F::from(error))
    }
}

#[device(unsafe twins_only)]
unsafe impl<B, C, D> Failure<ControlFlow<B, D>> for ControlFlow<B, C> {
    fn failure(self) -> ControlFlow<B, D> {
        let Break(value) = self else { impossible() };
        Break(value)
    }
}
