//! The types, tables and functions that generated programs use.
#![expect(missing_docs, reason = "the items have no meaning beyond their shapes")]

mod enums;
mod sequences;
mod views;

pub use std::cmp::Ordering;
use std::ops::Add;

pub use enums::*;
pub use sequences::*;
use vicugna::prelude::*;
pub use views::*;

pub const SHORT: [i8; 5] = [3, -128, 127, 0, -1];
pub const GRID: [[f32; 3]; 2] = [[0.5, -7.25, 300.0], [1e10, -0.0, 65535.5]];
pub const PAIRS: [Pair; 3] = [Pair { a: -1, b: 2 }, Pair { a: 300, b: 0 }, Pair { a: 7, b: 9 }];
pub const LONG: [u64; 80] = {
    let (mut table, mut i) = ([1u64; 80], 1);
    while i < table.len() {
        table[i] = table[i - 1].wrapping_mul(3);
        i += 1;
    }
    table
};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Colour {
    Red = -2,
    Green,
    Blue = 300,
}

#[device]
impl Colour {
    pub fn of(word: u64) -> Self {
        [Self::Red, Self::Green, Self::Blue][word as usize % 3]
    }

    pub fn next(self) -> Self {
        match self {
            Self::Red => Self::Green,
            Self::Green => Self::Blue,
            Self::Blue => Self::Red,
        }
    }
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Element)]
pub struct Pair {
    pub a: i16,
    pub b: u32,
}

#[device]
impl Pair {
    pub fn of(word: u64) -> Self {
        Self { a: word as i16, b: (word >> 1) as u32 }
    }

    pub fn weight(&self) -> i64 {
        self.a as i64 * self.b as i64
    }

    pub fn bump(&mut self, step: u32) {
        self.a ^= self.b as i16;
        self.b = self.b.wrapping_add(step);
    }
}

#[device]
impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { a: self.a.wrapping_add(other.a), b: self.b.saturating_add(other.b) }
    }
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Nest {
    pub pair: Pair,
    pub bytes: [u8; 3],
    pub maybe: Option<i32>,
    pub real: f32,
}

#[device]
impl Nest {
    pub fn of(word: u64) -> Self {
        let (bytes, maybe) = ([word as u8, 1, (word >> 8) as u8], (word as i32).checked_mul(3));
        Self { pair: Pair::of(word), bytes, maybe, real: to_f32(word) }
    }
}

/// This and [`Purse`] are not `Copy`.
#[device]
pub struct Coin(pub u32);

#[device]
impl Coin {
    pub fn add(&mut self, step: u32) {
        self.0 = self.0.wrapping_mul(3).wrapping_add(step);
    }

    pub fn spend(self) -> u64 {
        self.0 as u64 + 1
    }
}

#[device]
pub struct Purse {
    pub coin: Coin,
    pub spare: u32,
}

#[device]
impl Purse {
    pub fn of(word: u64) -> Self {
        Self { coin: Coin(word as u32), spare: (word >> 7) as u32 }
    }

    pub fn doubled(mut self) -> Self {
        self.coin.add(self.spare);
        self
    }
}

#[device]
pub trait Worth {
    fn worth(&self) -> u64;

    fn taxed(&self, rate: u32) -> u64 {
        self.worth() ^ rate as u64
    }
}

#[device]
impl Worth for Coin {
    fn worth(&self) -> u64 {
        self.0 as u64
    }
}

#[device]
impl Worth for Purse {
    fn worth(&self) -> u64 {
        mix(self.coin.worth(), self.spare as u64)
    }

    fn taxed(&self, rate: u32) -> u64 {
        self.coin.taxed(rate / 2)
    }
}

#[device]
pub fn appraise<T: Worth>(item: &T) -> u64 {
    item.taxed(9)
}

#[device]
pub fn once(call: impl FnOnce() -> u64) -> u64 {
    call()
}

#[device]
pub fn choose<T>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[device]
pub fn twice<T, F: FnMut(T) -> T>(value: T, mut step: F) -> T {
    let once = step(value);
    step(once)
}

#[device]
pub fn striped<T: Copy, const N: usize>(even: T, odd: T) -> [T; N] {
    let mut array = [even; N];
    for i in (1..N).step_by(2) {
        array[i] = odd;
    }
    array
}

/// A word that depends on all of a value, except the bits of a NaN or a subnormal number.
#[device]
pub trait Digest: Copy {
    fn digest(self) -> u64;
}

/// Makes `value` count towards a program's result.
#[device]
pub fn note<T: Digest>(hash: &mut u64, value: T) {
    *hash = mix(*hash, value.digest());
}

#[device]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[device]
pub trait Settle {
    /// A number in place of a NaN, whose sign and payload are unspecified.
    fn settled(self) -> Self;
}

macro_rules! floats {
    ($($ty:ident: $bits:ident, $convert:ident;)*) => {$(
        /// A small word gives a small number. No NaN signals, since `min` treats those variously.
        /// None is subnormal, since some drivers flush those.
        #[device]
        pub fn $convert(word: u64) -> $ty {
            let value = $ty::from_bits(word as $bits);
            let value = if value.abs() < $ty::MIN_POSITIVE { $ty::copysign(0.0, value) } else { value };
            if word < 64 { word as $ty - 8.5 } else if value.is_nan() { $ty::NAN } else { value }
        }

        #[device]
        impl Settle for $ty {
            fn settled(self) -> Self {
                if self.is_nan() { 12345.678 } else { self }
            }
        }

        #[device]
        impl Digest for $ty {
            fn digest(self) -> u64 {
                // Some drivers flush a subnormal result.
                let is_tiny = self.abs() < $ty::MIN_POSITIVE;
                let value = if is_tiny { $ty::copysign(0.0, self) } else { self.settled() };
                value.to_bits() as u64
            }
        }
    )*};
}

floats!(f32: u32, to_f32; f64: u64, to_f64;);

macro_rules! discrete {
    ($($ty:ident)*) => {$(
        #[device]
        impl Digest for $ty {
            fn digest(self) -> u64 {
                self as u64
            }
        }
    )*};
}

discrete!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize Colour);

#[device]
impl Digest for Pair {
    fn digest(self) -> u64 {
        (self.a, self.b).digest()
    }
}

#[device]
impl Digest for Nest {
    fn digest(self) -> u64 {
        ((self.pair, self.bytes), (self.maybe, self.real)).digest()
    }
}

#[device]
impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(self) -> u64 {
        mix(self.0.digest(), self.1.digest())
    }
}

#[device]
impl<T: Digest> Digest for Option<T> {
    fn digest(self) -> u64 {
        if let Some(value) = self { mix(1, value.digest()) } else { 0 }
    }
}

#[device]
impl<T: Digest, const N: usize> Digest for [T; N] {
    fn digest(self) -> u64 {
        self.into_iter().fold(0, |hash, element| mix(hash, element.digest()))
    }
}
