//! SplitMix64, written out so that a seed means the same case whatever a dependency does.

use vicugna_ir::{Constant, Scalar};

pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.word() % end as u64) as usize
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// One of `choices`, if there is any. The last few are the most likely.
    pub fn recent<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let window = if self.one_in(2) { choices.len() } else { choices.len().min(3) };
        (window > 0).then(|| self.pick(&choices[choices.len() - window..]))
    }

    /// A number that is often small, special, or next to a power of two.
    pub fn constant(&mut self, ty: Scalar) -> Constant {
        if ty.is_float() {
            let special = [0.0, -0.0, 0.5, -2.5, 1e-40, 3e9, -1e19, 2e19, f64::INFINITY, f64::NAN];
            let value = match self.below(12) {
                0 => self.pick(&special),
                1..4 => self.below(20) as f64 - 5.0,
                _ => (self.below(2_000_000) as f64 - 1e6) / 7919.0,
            };
            return Constant::float(ty, value);
        }
        let power: i128 = 1 << self.pick(&[7, 8, 15, 16, 30, 31, 32, 63]).min(ty.bits() - 1);
        let value = match self.below(10) {
            0..4 => self.below(10) as i128,
            4 | 5 => self.below(300) as i128,
            6 => -(self.below(5) as i128),
            7 => power + self.below(5) as i128 - 2,
            _ => (self.word() >> self.pick(&[0, 0, 32, 34])).into(),
        };
        Constant::integer(ty, value)
    }
}
