//! Twins of std's free functions, in modules named as std's are.

/// Gives the type that holds each twin a check that a call is of std's function.
macro_rules! confirmations {
    ($($holder:ident),*) => {$(
        impl $holder {
            pub fn __confirm<Std, F, G: crate::__private::SameFunction<Std>>(_: Std, _: crate::__private::TypeOf<F>, _: G) {}
        }
    )*};
}

pub mod array {
    use vicugna_ir::trace::Value;
    use vicugna_macros::device;

    confirmations!(from_fn, repeat);

    #[device(unsafe twins_only)]
    #[builtin(unsafe { |tracer, arguments| {
        tracer.map(&arguments[0], &(0..N).map(Value::scalar).collect::<Vec<_>>())
    } })]
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(element: F) -> [T; N] {}

    #[device(unsafe twins_only)]
    pub fn repeat<T: Clone, const N: usize>(element: T) -> [T; N] {
        from_fn(|_| element.clone())
    }
}

pub mod cmp {
    use std::cmp::Ordering;

    use vicugna_macros::device;

    confirmations!(max, max_by, max_by_key, min, min_by, min_by_key);

    #[device(unsafe twins_only)]
    pub fn max<T: Ord>(a: T, b: T) -> T {
        T::max(a, b)
    }

    #[device(unsafe twins_only)]
    pub fn max_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, order: F) -> T {
        if order(&a, &b).is_gt() { a } else { b }
    }

    #[device(unsafe twins_only)]
    pub fn max_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T {
        if key(&b) < key(&a) { a } else { b }
    }

    #[device(unsafe twins_only)]
    pub fn min<T: Ord>(a: T, b: T) -> T {
        T::min(a, b)
    }

    #[device(unsafe twins_only)]
    pub fn min_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, order: F) -> T {
        if order(&a, &b).is_le() { a } else { b }
    }

    #[device(unsafe twins_only)]
    pub fn min_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T {
        if key(&b) < key(&a) { b } else { a }
    }
}

pub mod convert {
    confirmations!(identity);

    #[vicugna_macros::device(unsafe twins_only)]
    pub fn identity<T>(value: T) -> T {
        value
    }
}

pub mod hint {
    use vicugna_macros::device;

    confirmations!(black_box, cold_path);

    #[device(unsafe twins_only)]
    pub fn black_box<T>(value: T) -> T {
        value
    }

    #[device(unsafe twins_only)]
    pub fn cold_path() {}
}

pub mod iter {
    use std::iter;

    use vicugna_macros::device;

    use crate::__private::methods::iter::sources::Holding;
    use crate::__private::methods::support::from_fields;

    confirmations!(chain, empty, from_fn, once, once_with, repeat, repeat_n, repeat_with);
    confirmations!(successors, zip);

    #[device(unsafe twins_only)]
    pub fn chain<A: IntoIterator, B: IntoIterator<Item = A::Item>>(
        first: A,
        second: B,
    ) -> iter::Chain<A::IntoIter, B::IntoIter> {
        first.into_iter().chain(second)
    }

    #[device(unsafe twins_only)]
    pub fn empty<T>() -> iter::Empty<T> {
        from_fields(Holding { value: None })
    }

    #[device(unsafe twins_only)]
    pub fn from_fn<T, F: FnMut() -> Option<T>>(next: F) -> iter::FromFn<F> {
        from_fields(Holding { value: next })
    }

    #[device(unsafe twins_only)]
    pub fn once<T>(item: T) -> iter::Once<T> {
        from_fields(Holding { value: Some(item) })
    }

    #[device(unsafe twins_only)]
    pub fn once_with<T, F: FnOnce() -> T>(make: F) -> iter::OnceWith<F> {
        from_fields(Holding { value: Some(make) })
    }

    #[device(unsafe twins_only)]
    pub fn repeat<T>(item: T) -> iter::Repeat<T> {
        from_fields(Holding { value: item })
    }

    #[device(unsafe twins_only)]
    pub fn repeat_n<T>(item: T, count: usize) -> iter::RepeatN<T> {
        from_fields(Holding { value: (item, count) })
    }

    #[device(unsafe twins_only)]
    pub fn repeat_with<T, F: FnMut() -> T>(make: F) -> iter::RepeatWith<F> {
        from_fields(Holding { value: make })
    }

    #[device(unsafe twins_only)]
    pub fn successors<T, F: FnMut(&T) -> Option<T>>(
        first: Option<T>,
        successor: F,
    ) -> iter::Successors<T, F> {
        from_fields(Holding { value: (first, successor) })
    }

    #[device(unsafe twins_only)]
    pub fn zip<A: IntoIterator, B: IntoIterator>(
        a: A,
        b: B,
    ) -> iter::Zip<A::IntoIter, B::IntoIter> {
        a.into_iter().zip(b)
    }
}

pub mod mem {
    use vicugna_macros::device;

    confirmations!(align_of, drop, replace, size_of, swap, take);

    #[device(unsafe twins_only)]
    pub fn align_of<T>() -> usize {
        const { std::mem::align_of::<T>() }
    }

    #[device(unsafe twins_only)]
    pub fn drop<T>(_: T) {}

    #[device(unsafe twins_only)]
    pub fn replace<T>(place: &mut T, value: T) -> T {
        let old = *place;
        *place = value;
        old
    }

    #[device(unsafe twins_only)]
    pub fn size_of<T>() -> usize {
        const { std::mem::size_of::<T>() }
    }

    #[device(unsafe twins_only)]
    pub fn swap<T>(a: &mut T, b: &mut T) {
        (*a, *b) = (*b, *a);
    }

    #[device(unsafe twins_only)]
    pub fn take<T: Default>(place: &mut T) -> T {
        replace(place, T::default())
    }
}

pub mod slice {
    use vicugna_macros::device;

    use crate::__private::methods::support::looked_up;

    confirmations!(from_mut, from_ref);

    #[device(unsafe twins_only)]
    pub fn from_mut<T>(element: &mut T) -> &mut [T] {
        unsafe { looked_up(1, &|_| element) }
    }

    #[device(unsafe twins_only)]
    pub fn from_ref<T>(element: &T) -> &[T] {
        unsafe { looked_up(1, &|_| element) }
    }
}
