//! Random numbers.

use vicugna::prelude::*;
use vicugna::{Philox, Queue};

use crate::case::{Outcome, holds, same};

#[device]
fn block([a, b, c, d, key_0, key_1]: [u32; 6]) -> [u32; 4] {
    Philox::block([a, b, c, d], [key_0, key_1])
}

#[device]
fn stream(number: u64) -> [u64; 7] {
    let mut rng = Philox::new(0x1234_5678_9abc, number << 30);
    let words: [u64; 5] = std::array::from_fn(|_| rng.next_u32().into());
    let [a, b, c, d, e] = words;
    [a, b, c, d, e, rng.uniform::<f32>().to_bits().into(), rng.uniform::<f64>().to_bits()]
}

/// The known answers are those that the authors publish with Random123.
pub fn philox_vectors<B: Backend>(queue: &Queue<B>) -> Outcome {
    let digits_of_pi =
        [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344, 0xa409_3822, 0x299f_31d0];
    let expected = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    same(
        mapped!(queue, block: [u32; 6] => [u32; 4], [[0; 6], [u32::MAX; 6], digits_of_pi]),
        expected,
    )?;
    as_on_host!(queue, stream: u64 => [u64; 7], 0..50)
}

#[device]
fn draws(number: u64) -> [f64; 5] {
    let mut rng = Philox::new(7, number);
    let (a, b) = rng.normal_pair::<f64>();
    [rng.uniform::<f32>().into(), rng.uniform(), rng.normal::<f32>().into(), a, b]
}

pub fn random_distributions<B: Backend>(queue: &Queue<B>) -> Outcome {
    let all = mapped!(queue, draws: u64 => [f64; 5], Vec::from_iter(0..20_000));
    let mean = |of: &dyn Fn(&[f64; 5]) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
    // The first, second and fourth moments, within about four standard errors.
    let (uniform, normal) = (
        [(1, 0.5, 0.009), (2, 1.0 / 3.0, 0.009), (4, 0.2, 0.008)],
        [(1, 0.0, 0.03), (2, 1.0, 0.04), (4, 3.0, 0.3)],
    );
    for (column, moments) in [uniform, uniform, normal, normal, normal].into_iter().enumerate() {
        for (power, expected, allowed) in moments {
            let found = mean(&|draw| draw[column].powi(power));
            holds((found - expected).abs() < allowed, (column, power, found))?;
        }
    }
    holds(mean(&|draw| draw[3] * draw[4]).abs() < 0.03, "a pair is correlated")?;
    holds(
        all.iter().all(|draw| draw[..2].iter().all(|x| (0.0..1.0).contains(x))),
        "a uniform number is outside [0, 1)",
    )
}
