//! Programs that a device's compiler gets wrong, unless the writer works round its fault.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::Outcome;

fn word_pairs() -> impl Iterator<Item = [u64; 2]> {
    let words = [0, 1, 4, 9, 0x446d_f000, 0xc324_8000, 0xc091_9b00 << 32, u64::MAX];
    words.into_iter().flat_map(move |a| words.map(|b| [a, b]))
}

/// Differences that saturate only once the compiler has rearranged them.
pub fn disguised_saturation<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn differences([a, b]: [u64; 2]) -> [u64; 4] {
        let difference = a.wrapping_sub(b);
        let mut rounds = 0u64;
        for round in b % 7..(a % 11) << (b & 32) >> (b & 32) {
            rounds = rounds * 3 + round;
        }
        [
            a.saturating_sub(b % 6),
            a.saturating_sub(b / 1_000_003),
            if a < difference { 0 } else { difference },
            rounds,
        ]
    }
    as_on_host!(queue, differences: [u64; 2] => [u64; 4], word_pairs())
}

/// The lowest 16 bits of a word, taken on several paths and stored in pairs, while the word is still in use.
pub fn low_halves<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn halves([a, b]: [u64; 2]) -> [u64; 3] {
        let pairs = [[-4096, -4096], [a as i16, a as i16], [a as i16, -4096]];
        let [first, second] = pairs[b as usize % 3];
        let real = |scale: f32| if a < 64 { a as f32 - 8.5 } else { scale };
        let (half, scale) = match b & 5 {
            0 => (a as i16, real(1.0)),
            1 => (a as i16, real(2.0)),
            _ => (a as i16, real(3.0)),
        };
        [a << 23 ^ first as u64, second as u64, half as u64 ^ u64::from(scale.to_bits())]
    }
    as_on_host!(queue, halves: [u64; 2] => [u64; 3], word_pairs())
}
