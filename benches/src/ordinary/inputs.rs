//! Inputs and checksums. `native/ordinary/` has the same functions in C++.

use vicugna::prelude::*;

/// Random bits: number `i` of the sequence `seed`.
#[device]
pub fn hash(seed: u32, i: u32) -> u32 {
    let mut x = i.wrapping_add(seed.wrapping_mul(0x9E37_79B9));
    x = (x ^ (x >> 16)).wrapping_mul(0x7FEB_352D);
    x = (x ^ (x >> 15)).wrapping_mul(0x846C_A68B);
    x ^ (x >> 16)
}

/// A random number in [0, 1): number `i` of the sequence `seed`.
#[device]
pub fn unit(seed: u32, i: u32) -> f32 {
    (hash(seed, i) >> 8) as f32 * (1.0 / 16_777_216.0)
}

/// The values of `item` at the indices below `len`.
pub fn table<T>(len: usize, item: impl FnMut(u32) -> T) -> Vec<T> {
    (0..len as u32).map(item).collect()
}

/// Random numbers from `low` to `low + width`. The width is a power of two, so that a compiler
/// that fuses the product with the sum gets the same numbers.
pub fn uniform(seed: u32, len: usize, low: f32, width: f32) -> Vec<f32> {
    table(len, |i| low + width * unit(seed, i))
}

/// Random numbers in [0, 1).
pub fn doubles(seed: u32, len: usize) -> Vec<f64> {
    table(len, |i| unit(seed, i).into())
}

/// The sum of the magnitudes, with weights that make it depend on their order.
pub fn checksum<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    values.iter().enumerate().map(|(i, &value)| value.into().abs() * (1 + i % 13) as f64).sum()
}
