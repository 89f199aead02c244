//! The methods of `Option` and `bool`, and equality of `Option`s and tuples.

use vicugna_macros::device;

#[device(unsafe twins_only)]
pub trait OptionMethods<T>: Sized {
    /// The same value, typed so that the other twins can match it.
    #[builtin(unsafe { crate::__private::builtin::identity })]
    fn __as_option(self) -> Option<T>;

    fn is_some(&self) -> bool {
        matches!((*self).__as_option(), Some(_))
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

    #[track_caller]
    fn unwrap(self) -> T {
        let Some(value) = self.__as_option() else {
            panic!("called `Option::unwrap()` on a `None` value")
        };
        value
    }

    fn unwrap_or(self, default: T) -> T {
        self.map_or(default, |value| value)
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, default: F) -> T {
        if let Some(value) = self.__as_option() { value } else { default() }
    }

    fn map<U, F: FnOnce(T) -> U>(self, map: F) -> Option<U> {
        Some(map(self.__as_option()?))
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, map: F) -> U {
        if let Some(value) = self.__as_option() { map(value) } else { default }
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, next: F) -> Option<U> {
        next(self.__as_option()?)
    }

    fn filter<P: FnOnce(&T) -> bool>(self, test: P) -> Option<T> {
        let value = self.__as_option()?;
        test(&value).then_some(value)
    }

    fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }
}

impl<T> OptionMethods<T> for Option<T> {}

#[device(unsafe twins_only)]
pub trait BoolMethods: Sized {
    fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T>;
    fn then_some<T>(self, value: T) -> Option<T>;
}

#[device(unsafe twins_only)]
impl BoolMethods for bool {
    fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T> {
        if self { Some(value()) } else { None }
    }

    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}

#[device(unsafe twins_only)]
impl<T: PartialEq> PartialEq for Option<T> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Some(a), Some(b)) => a == b,
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

macro_rules! tuple_equality {
    ($(($($field:tt: $ty:ident),*))*) => {$(
        #[device(unsafe twins_only)]
        impl<$($ty: PartialEq),*> PartialEq for ($($ty,)*) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }
        }
    )*};
}

tuple_equality!((0: A, 1: B) (0: A, 1: B, 2: C) (0: A, 1: B, 2: C, 3: D));
