//! Comparisons as methods.

use vicugna::prelude::*;

super::samples::compared_with_host! {
    comparison_methods: code::methods,
}

#[device]
mod code {
    use super::super::samples::{Digest, Input};

    #[derive(PartialEq, PartialOrd)]
    struct Pair(u32, u32);

    /// Its `ne` is not the opposite of its `eq`, so a call of the wrong one shows.
    struct Loose(u32);

    #[allow(clippy::partialeq_ne_impl)]
    impl PartialEq for Loose {
        fn eq(&self, other: &Self) -> bool {
            self.0 % 2 == other.0 % 2
        }

        fn ne(&self, other: &Self) -> bool {
            self.0 % 3 != other.0 % 3
        }
    }

    /// An iterator has another `eq`.
    #[derive(PartialEq)]
    struct Countdown(u32);

    impl Iterator for Countdown {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            self.0 = self.0.checked_sub(1)?;
            Some(self.0)
        }
    }

    fn all<T: PartialOrd + ?Sized>(a: &T, b: &T) -> [bool; 6] {
        [a.eq(b), a.ne(b), a.lt(b), a.le(b), a.gt(b), a.ge(b)]
    }

    pub fn methods(x: Input) -> u32 {
        let [a, b] = [x[0] % 3, x[1] % 3];
        let ratio = a as f32 / b as f32;
        let mut digest = Digest::default();
        let mut add = |results: [bool; 6]| digest.add_all(results.map(u32::from));
        add([a.eq(&b), a.ne(&b), a.lt(&b), a.le(&b), a.gt(&b), a.ge(&b)]);
        add(all(&ratio, &1.0));
        add(all(&Pair(a, b), &Pair(b, a)));
        add(all(&x[..2], &x[2..]));
        add([
            ratio.eq(&ratio),
            Pair(a, 1).le(&Pair(b, 1)),
            PartialEq::eq(&Loose(x[2]), &Loose(x[3])),
            PartialEq::ne(&Loose(x[2]), &Loose(x[3])),
            Countdown(a).eq((0..b).rev()),
            Countdown(a) == Countdown(b),
        ]);
        add([
            Some(a).eq(&Some(b)),
            [a, 1].eq(&[b, 1]),
            x[..1].ne(&x[1..2]),
            (a, 0).eq(&(b, 0)),
            u32::eq(&a, &b),
            PartialEq::ne(&a, &b),
        ]);
        // A range is an iterator, whose `eq` comes first.
        add([
            (a..1).eq(b..1),
            x.iter().any(|n| n.eq(&a)),
            x.iter().filter(|n| (**n % 3).ne(&b)).count() > 2,
            x.iter().eq(x.iter().rev()),
            x.first().ne(&x.last()),
            a.cmp(&b).eq(&std::cmp::Ordering::Less),
        ]);
        digest.0
    }
}
