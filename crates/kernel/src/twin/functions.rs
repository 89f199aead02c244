//! Twins of std's free functions, in modules named as std's are.

pub mod hint {
    use vicugna_macros::device;

    #[device]
    pub fn cold_path() {}
}

pub mod mem {
    use vicugna_macros::device;

    #[device]
    #[traced_as({
        let old = *place;
        *place = value;
        old
    })]
    pub fn replace<T>(place: &mut T, value: T) -> T {
        std::mem::replace(place, value)
    }

    #[device]
    #[traced_as({ (*a, *b) = (*b, *a); })]
    pub fn swap<T>(a: &mut T, b: &mut T) {
        std::mem::swap(a, b);
    }
}

pub mod array {
    use vicugna_ir::trace::Value;
    use vicugna_macros::device;

    #[device]
    #[builtin(|tracer, arguments| tracer.map(&arguments[0], &(0..N).map(Value::scalar).collect::<Vec<_>>()))]
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(element: F) -> [T; N] {
        std::array::from_fn(element)
    }
}

pub mod cmp {
    use vicugna_macros::device;

    #[device]
    pub fn min<T: Ord>(a: T, b: T) -> T {
        if b < a { b } else { a }
    }

    #[device]
    pub fn max<T: Ord>(a: T, b: T) -> T {
        if b < a { a } else { b }
    }
}
