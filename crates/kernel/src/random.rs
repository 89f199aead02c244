//! Random numbers.

use std::f64::consts::TAU;

use vicugna_macros::device;

use crate::Float;

/// The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011).
///
/// It has no state but a counter, so each element can have its own stream. The integers and the
/// uniform numbers are the same on every backend.
///
/// ```
/// let mut rng = vicugna_kernel::Philox::new(0, 0);
/// assert_eq!([rng.next_u32(), rng.next_u32()], [0x6627_e8d5, 0xe169_c58d]);
/// ```
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Philox {
    key: [u32; 2],
    stream: u64,
    /// The number of blocks of four that have been made.
    position: u64,
    unread: [u32; 4],
    left: u32,
}

#[device]
fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

#[device]
impl Philox {
    /// One of the 2⁶⁴ independent streams of a seed.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { key: halves(seed), stream, position: 0, unread: [0; 4], left: 0 }
    }

    /// The function itself: four random words for each counter and key.
    pub fn block(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
        for _ in 0..10 {
            let [low_0, high_0] = halves(0xD251_1F53 * u64::from(counter[0]));
            let [low_1, high_1] = halves(0xCD9E_8D57 * u64::from(counter[2]));
            counter = [high_1 ^ counter[1] ^ key[0], low_1, high_0 ^ counter[3] ^ key[1], low_0];
            key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
        }
        counter
    }

    /// The next 32 bits.
    pub fn next_u32(&mut self) -> u32 {
        if self.left == 0 {
            let ([a, b], [c, d]) = (halves(self.position), halves(self.stream));
            self.unread = Self::block([a, b, c, d], self.key);
            self.position = self.position.wrapping_add(1);
            self.left = 4;
        }
        let [next, b, c, d] = self.unread;
        self.unread = [b, c, d, 0];
        self.left -= 1;
        next
    }

    /// The next 64 bits, the low ones first.
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | (u64::from(self.next_u32()) << 32)
    }

    /// A number in [0, 1), with all the digits of its type.
    pub fn uniform<F: Float>(&mut self) -> F {
        let bits = if F::MANTISSA_DIGITS > 24 {
            self.next_u64()
        } else {
            u64::from(self.next_u32()) << 32
        };
        F::of((bits >> (64 - F::MANTISSA_DIGITS)) as f64)
            * F::of(1.0 / (1u64 << F::MANTISSA_DIGITS) as f64)
    }

    /// Two independent numbers of the standard normal distribution, by Box and Muller's method.
    pub fn normal_pair<F: Float>(&mut self) -> (F, F) {
        let radius = (F::of(-2.0) * (F::of(1.0) - self.uniform::<F>()).ln()).sqrt();
        let (sin, cos) = (F::of(TAU) * self.uniform::<F>()).sin_cos();
        (radius * cos, radius * sin)
    }

    /// One such number.
    pub fn normal<F: Float>(&mut self) -> F {
        self.normal_pair().0
    }
}
