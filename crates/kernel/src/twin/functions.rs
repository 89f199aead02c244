//! Twins of std's free functions, in modules named as std's are.

use super::{Probe, SameFunction};

pub mod hint {
    use vicugna_macros::device;

    #[device(unsafe twins_only)]
    pub fn cold_path() {}
}

pub mod mem {
    use vicugna_macros::device;

    #[device(unsafe twins_only)]
    #[traced_as(unsafe {
        let old = *place;
        *place = value;
        old
    })]
    pub fn replace<T>(place: &mut T, value: T) -> T {
        std::mem::replace(place, value)
    }

    #[device(unsafe twins_only)]
    #[traced_as(unsafe { (*a, *b) = (*b, *a); })]
    pub fn swap<T>(a: &mut T, b: &mut T) {
        std::mem::swap(a, b);
    }
}

pub mod array {
    use vicugna_ir::trace::Value;
    use vicugna_macros::device;

    #[device(unsafe twins_only)]
    #[builtin(unsafe { |tracer, arguments| tracer.map(&arguments[0], &(0..N).map(Value::scalar).collect::<Vec<_>>()) })]
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(element: F) -> [T; N] {
        std::array::from_fn(element)
    }
}

pub mod cmp {
    use vicugna_macros::device;

    #[device(unsafe twins_only)]
    pub fn min<T: Ord>(a: T, b: T) -> T {
        if b < a { b } else { a }
    }

    #[device(unsafe twins_only)]
    pub fn max<T: Ord>(a: T, b: T) -> T {
        if b < a { a } else { b }
    }
}

/// Gives the type that holds each twin a check that a call is of std's function.
macro_rules! confirmations {
    ($($holder:ty),*) => {$(
        impl $holder {
            pub fn __confirm<Std, F, G: SameFunction<Std>>(_: Std, _: Probe<F>, _: G) {}
        }
    )*};
}

confirmations!(hint::cold_path, mem::replace, mem::swap, array::from_fn, cmp::min, cmp::max);
