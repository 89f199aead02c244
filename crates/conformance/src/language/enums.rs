//! Enums with fields, `Result`, patterns and comparisons.

use vicugna::prelude::*;

super::samples::compared_with_host! {
    enums_with_fields: code::shapes,
    results: code::results,
    option_methods: code::options,
    derived_comparisons: code::comparisons,
    rich_patterns: code::patterns,
}

#[device]
mod code {
    use std::cmp::{Ordering, Reverse};
    use std::ops::ControlFlow;

    use super::super::samples::{Digest, Input};

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    enum Shape {
        #[default]
        Point,
        Circle(u32),
        Box {
            width: u32,
            height: u32,
        },
        Ring(u32, u32),
    }

    const UNIT: Shape = Shape::Circle(1);
    const KNOWN: [Shape; 3] = [Shape::Point, UNIT, Shape::Box { width: 2, height: 1 }];

    impl Shape {
        fn of(kind: u32, a: u32, b: u32) -> Self {
            match kind % 4 {
                0 => Self::Point,
                1 => Self::Circle(a),
                2 => Self::Box { width: a, height: b },
                _ => Self::Ring(a, b),
            }
        }

        fn size(&self) -> u32 {
            use Shape::*;
            match *self {
                Point => 0,
                UNIT => 1000,
                Circle(radius) | Ring(0, radius) => 3 * radius,
                Box { width, height } if width == height => 7,
                Box { width: a, height: b } | Ring(a, b) => a * 10 + b,
            }
        }

        fn grow(&mut self) {
            match self {
                Self::Point => *self = UNIT,
                Self::Circle(radius) | Self::Ring(.., radius) => *radius += 1,
                Self::Box { width, .. } => *width *= 2,
            }
        }
    }

    enum Slot<T> {
        Empty,
        Full(T),
    }

    fn swap_in<T>(slot: &mut Slot<T>, value: T) -> Option<T> {
        match std::mem::replace(slot, Slot::Full(value)) {
            Slot::Empty => None,
            Slot::Full(old) => Some(old),
        }
    }

    fn empty<T>() -> Slot<T> {
        Slot::Empty
    }

    pub fn shapes(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut all = [Shape::default(); 4];
        let mut slot = empty();
        for round in 0..x[0] as usize % 6 {
            let shape = &mut all[x[round] as usize % 4];
            if round % 2 == 0 {
                *shape = Shape::of(x[round + 1], x[round + 2], x[7]);
            }
            shape.grow();
            digest.add_option(swap_in(&mut slot, *shape).as_ref().map(Shape::size));
        }
        digest.add_all(all.iter().map(Shape::size));
        digest.add(KNOWN[x[1] as usize % 3].size());
        digest.add_all(x.map(Shape::Circle).iter().map(Shape::size));
        digest.0
    }

    #[derive(Debug, PartialEq)]
    enum Fault {
        Narrow(std::num::TryFromIntError),
        Odd { value: u8 },
        Named(&'static str),
    }

    impl From<std::num::TryFromIntError> for Fault {
        fn from(error: std::num::TryFromIntError) -> Self {
            Self::Narrow(error)
        }
    }

    struct Even(u8);

    impl TryFrom<u32> for Even {
        type Error = Fault;

        fn try_from(number: u32) -> Result<Self, Self::Error> {
            let value = u8::try_from(number * 9)?;
            if value % 2 == 0 { Ok(Self(value)) } else { Err(Fault::Odd { value }) }
        }
    }

    fn halves(a: u32, b: u32) -> Result<u32, Fault> {
        let Even(a) = a.try_into()?;
        let b = Even::try_from(b)?.0.checked_sub(1).ok_or(Fault::Named("zero"))?;
        Ok(u32::from(a) / 2 + u32::from(b))
    }

    pub fn results(x: Input) -> u32 {
        let mut digest = Digest::default();
        let code = |fault| match fault {
            Fault::Narrow(_) => 1,
            Fault::Odd { value } => value.into(),
            Fault::Named("zero") => 2,
            Fault::Named(name) => name.len() as u32,
        };
        digest.add(halves(x[0], x[1]).unwrap_or_else(code));
        digest.add(halves(x[2], x[3]).or_else(|_| halves(2, x[4])).map_or_else(code, |n| n + 5));
        digest.add(u32::from(halves(x[5], 2) == Err(Fault::Odd { value: 9 })));
        digest.add_option(x.iter().map(|&n| halves(n & !1, 2)).sum::<Result<u32, _>>().ok());
        digest.add_option(i8::try_from(x[6] as i64 * 7 - 140).ok().map(|n| n as u32));
        digest.add_option(u16::try_from(x[7] as i32 - 3).ok().map(u32::from));
        let search = x.iter().try_fold(0, |sum, &n| match sum + n {
            10.. => ControlFlow::Break(n),
            sum => ControlFlow::Continue(sum),
        });
        digest.add_option(search.break_value());
        digest.0
    }

    pub fn options(x: Input) -> u32 {
        let mut digest = Digest::default();
        let [mut a, mut b] = [x[0], x[1]].map(|n| (n % 2 == 1).then_some(n));
        digest.add_option(a.xor(b).or(a.zip(b).map(|(a, b)| a * b)));
        digest.add_option(a.take_if(|n| *n > 2).and(b).filter(|n| n % 3 != 0));
        *b.get_or_insert(x[2]) += 1;
        digest.add_option(a.replace(x[3]).inspect(|n| b = b.max(Some(*n))));
        digest.add_all(a.into_iter().chain(b).chain(x.get(x[4] as usize).copied()));
        digest.add_slice(b.filter(|n| *n > 2).as_slice());
        digest.add(Some(a.ok_or(x[5])).transpose().map_or(1, |n| n.unwrap_or_default()));
        digest.0
    }

    #[derive(Clone, PartialEq, PartialOrd)]
    struct Key {
        layer: u8,
        phi: f32,
    }

    /// Ordered by its distance from 5.
    #[derive(PartialEq, Eq)]
    struct Near(u32);

    impl Ord for Near {
        fn cmp(&self, other: &Self) -> Ordering {
            self.0.abs_diff(5).cmp(&other.0.abs_diff(5)).then(other.0.cmp(&self.0))
        }
    }

    impl PartialOrd for Near {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    fn relations<T: PartialOrd>(a: T, b: T) -> u32 {
        let all = [a == b, a != b, a < b, a <= b, a > b, a >= b];
        let order = a.partial_cmp(&b).map_or(3, |order| (order.reverse() as i32 + 1) as u32);
        all.into_iter().fold(order, |bits, holds| 2 * bits + u32::from(holds))
    }

    pub fn comparisons(x: Input) -> u32 {
        let mut digest = Digest::default();
        let float = |n: u32| [0.0, -0.0, 1.5, f32::NAN, -2.0][n as usize % 5];
        let shapes = [Shape::of(x[0], x[1], x[2]), Shape::of(x[3], x[4], x[5])];
        let key = Key { layer: x[0] as u8, phi: float(x[1]) };
        digest.add(relations(shapes[0], shapes[1]));
        digest.add(shapes[0].max(shapes[1]).clamp(UNIT, Shape::Ring(1, 1)).size());
        digest.add(relations(key.clone(), Key { layer: x[2] as u8, phi: float(x[3]) }));
        digest
            .add(relations((float(x[0]), x[1], Reverse(x[2])), (float(x[3]), x[4], Reverse(x[5]))));
        digest.add(relations(&x[..x[6] as usize % 4], &x[4..4 + x[7] as usize % 4]));
        digest.add(relations(x[0].checked_sub(1), x[1].checked_sub(1)));
        digest.add(relations(&key, &key) + relations(Near(x[2]), Near(x[3])));
        digest.add(x.map(Near).into_iter().min().map_or(0, |near| near.0));
        digest.add(float(x[4]).total_cmp(&float(x[5])) as u32);
        digest.0
    }

    pub fn patterns(x: Input) -> u32 {
        let mut digest = Digest::default();
        // The guard runs for each alternative that matches.
        digest.add(match (x[0], x[1], x[2]) {
            (a, 0, _) | (_, a, 1) | (.., a) if a % 2 == 1 => a,
            (a, ..)
                if let Some(b) = a.checked_sub(2)
                    && b < 3 =>
            {
                100 + b
            }
            _ => 7,
        });
        // Only a reference that is there may be followed.
        if let Some(&(1 | 2)) | None = x.get(x[3] as usize * 1000) {
            digest.add(1);
        }
        let mut pair = (x[4], [x[5], x[6], x[7]]);
        let (ref first, [ref mut second, rest @ ..]) = pair;
        *second += *first + rest[1];
        let (Ok(place) | Err(place)) = [1, 3, 5].binary_search(&pair.1[0]);
        let (low, high);
        (low, _, high) = (place as u32, 0, pair.0);
        digest.add_slice(&[low, high]);
        digest.0
    }
}
