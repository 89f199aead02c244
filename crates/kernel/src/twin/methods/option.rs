//! The methods of `Option` and `bool`.

use std::cmp::Ordering;

use vicugna_macros::device;

use super::support::{looked_up, retyped};

#[device(unsafe twins_only)]
#[named(OptionMethods)]
impl<T> Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        !self.is_some()
    }

    fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, test)
    }

    fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, test)
    }

    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_slice(&self) -> &[T] {
        let Some(value) = self else { return &[] };
        unsafe { looked_up(1, &|_| value) }
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        retyped(self.as_slice())
    }

    fn expect(self, message: &str) -> T {
        let Some(value) = self else { panic!("{message}") };
        value
    }

    fn unwrap(self) -> T {
        let Some(value) = self else { panic!("called `Option::unwrap()` on a `None` value") };
        value
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, default: F) -> T {
        if let Some(value) = self { value } else { default() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.unwrap_or_else(T::default)
    }

    fn map<U, F: FnOnce(T) -> U>(self, map: F) -> Option<U> {
        if let Some(value) = self { Some(map(value)) } else { None }
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Option<T> {
        if let Some(value) = &self {
            look(value);
        }
        self
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, map: F) -> U {
        if let Some(value) = self { map(value) } else { default }
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, map: F) -> U {
        if let Some(value) = self { map(value) } else { default() }
    }

    fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, error: F) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error()) }
    }

    fn iter(&self) -> std::option::Iter<'_, T> {
        retyped(self.as_ref().into_iter())
    }

    fn iter_mut(&mut self) -> std::option::IterMut<'_, T> {
        retyped(self.as_mut().into_iter())
    }

    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, next: F) -> Option<U> {
        if let Some(value) = self { next(value) } else { None }
    }

    fn filter<P: FnOnce(&T) -> bool>(self, test: P) -> Option<T> {
        self.and_then(|value| test(&value).then_some(value))
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, other: F) -> Option<T> {
        if self.is_some() { self } else { other() }
    }

    fn xor(self, other: Option<T>) -> Option<T> {
        if self.is_some() == other.is_some() { None } else { self.or(other) }
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }

    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    fn get_or_insert_default(&mut self) -> &mut T
    where
        T: Default,
    {
        self.get_or_insert_with(T::default)
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, value: F) -> &mut T {
        let value = self.take().unwrap_or_else(value);
        self.insert(value)
    }

    fn take(&mut self) -> Option<T> {
        std::mem::replace(self, None)
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, test: P) -> Option<T> {
        if self.as_mut().is_some_and(test) { self.take() } else { None }
    }

    fn replace(&mut self, value: T) -> Option<T> {
        std::mem::replace(self, Some(value))
    }

    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        if let (Some(a), Some(b)) = (self, other) { Some((a, b)) } else { None }
    }
}

#[device(unsafe twins_only)]
#[named(OptionOfPair)]
impl<T, U> Option<(T, U)> {
    fn unzip(self) -> (Option<T>, Option<U>) {
        (self.map(|pair| pair.0), self.map(|pair| pair.1))
    }
}

#[device(unsafe twins_only)]
#[named(OptionOfOption)]
impl<T> Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self.unwrap_or(None)
    }
}

#[device(unsafe twins_only)]
#[named(OptionOfResult)]
impl<T, E> Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> {
        if let Some(result) = self { result.map(Some) } else { Ok(None) }
    }
}

macro_rules! of_references {
    ($($name:ident: $reference:ty),*) => {$(
        #[device(unsafe twins_only)]
        #[named($name)]
        impl<T> Option<$reference> {
            fn copied(self) -> Option<T> {
                self.map(|value| *value)
            }

            fn cloned(self) -> Option<T> where T: Clone {
                self.map(|value| T::clone(value))
            }
        }
    )*};
}

of_references!(OptionOfReference: &T, OptionOfExclusive: &mut T);

#[device(unsafe twins_only)]
#[named(OptionDerefs)]
impl<T: ?Sized> Option<&mut T> {
    fn as_deref(&self) -> Option<&T> {
        retyped(*self)
    }

    fn as_deref_mut(&mut self) -> Option<&mut T> {
        *self
    }
}

#[device(unsafe twins_only)]
impl<T: Clone> Clone for Option<T> {
    fn clone(&self) -> Self {
        self.as_ref().cloned()
    }
}

#[device(unsafe twins_only)]
impl<T: PartialEq> PartialEq for Option<T> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a == b,
            _ => self.is_some() == other.is_some(),
        }
    }
}

#[device(unsafe twins_only)]
impl<T: PartialOrd> PartialOrd for Option<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Some(a), Some(b)) => T::partial_cmp(a, b),
            _ => Some(self.is_some().cmp(&other.is_some())),
        }
    }
}

#[device(unsafe twins_only)]
impl<T: Ord> Ord for Option<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Some(a), Some(b)) => T::cmp(a, b),
            _ => self.is_some().cmp(&other.is_some()),
        }
    }
}

#[device(unsafe twins_only)]
#[named(BoolMethods)]
impl bool {
    fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T> {
        if self { Some(value()) } else { None }
    }

    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}
