//! Names that do not mean what they usually do.

use vicugna::prelude::*;

super::samples::compared_with_host! {
    renamed_variants: code::variants,
    methods_named_as_math: code::methods,
}

#[device]
mod code {
    use super::super::samples::{Digest, Input};

    enum Shape<T> {
        Circle(T),
        Square(T),
        Wide { side: T },
        Tall { side: T },
    }

    // Each variant goes by the name of another.
    use Shape::{Circle as Square, Square as Circle, Tall as Wide, Wide as Tall};

    fn number(shape: &Shape<u32>) -> u32 {
        match *shape {
            Shape::Circle(side) => side,
            Shape::Square(side) => 100 + side,
            Shape::Wide { side } => 200 + side,
            Shape::Tall { side } => 300 + side,
        }
    }

    pub fn variants(x: Input) -> u32 {
        let shape = match x[0] % 4 {
            0 => Circle(x[1]),
            1 => Square(x[1]),
            2 => Wide { side: x[1] },
            _ => Tall { side: x[1] },
        };
        let mut digest = Digest(number(&shape));
        digest.add(match (&shape, x[2] % 2) {
            (Circle(side), 0) => side + 1,
            (Square(..), _) => 2,
            (Wide { side }, _) => side + 3,
            (Tall { .. } | Circle(_), _) => 4,
        });
        digest.0
    }

    /// It is not `Copy`, and its methods take it in every way.
    struct Level(u32);

    impl Level {
        fn exp(&mut self) {
            self.0 = 1 << (self.0 % 8);
        }

        fn log(&self, digest: &mut Digest) {
            digest.add(self.0);
        }

        fn ln(self) -> u32 {
            self.0.ilog2()
        }

        fn cos(quarters: u32) -> Self {
            Self([2, 1, 0, 1][quarters as usize % 4])
        }
    }

    trait Power {
        fn powf(&self, exponent: impl Into<u32>) -> u32;
    }

    impl Power for Level {
        fn powf(&self, exponent: impl Into<u32>) -> u32 {
            self.0.wrapping_pow(exponent.into())
        }
    }

    pub fn methods(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut levels = [Level(x[0]), Level::cos(x[1])];
        levels[x[2] as usize % 2].exp();
        levels[0].exp();
        levels.iter().for_each(|level| level.log(&mut digest));
        digest.add(levels[1].powf(x[3] as u8));
        let [first, _] = levels;
        digest.add(first.ln());
        digest.add_all([x[4] as f32 % 9.0].map(f32::exp2).map(|power| power.round() as u32));
        digest.0
    }
}
