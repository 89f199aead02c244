//! A user's own iterators, and helpers that take and give slices.

use vicugna::prelude::*;

use super::{Digest, note};

/// Collatz's sequence, for a few steps.
#[device]
#[derive(Clone)]
pub struct Hail {
    value: u32,
    steps: u8,
}

#[device]
impl Hail {
    pub fn of(word: u64) -> Self {
        Self { value: word as u32 % 1000, steps: (word >> 1) as u8 % 7 }
    }
}

#[device]
impl Iterator for Hail {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.steps = self.steps.checked_sub(1)?;
        self.value = if self.value.is_multiple_of(2) { self.value / 2 } else { 3 * self.value + 1 };
        Some(self.value)
    }
}

/// The positions of the set bits of a byte.
#[device]
pub fn set_bits(byte: u8) -> impl DoubleEndedIterator<Item = u32> + Clone {
    (0..8).filter(move |bit| byte >> bit & 1 == 1)
}

#[device]
pub fn numbered<I: Iterator>(items: I) -> impl Iterator<Item = (u8, I::Item)> {
    items.scan(0u8, |count, item| {
        *count = count.wrapping_add(3);
        Some((*count, item))
    })
}

/// Makes the length and the elements of a slice count towards a result.
#[device]
pub fn note_all<T: Digest>(hash: &mut u64, values: &[T]) {
    note(hash, values.len());
    for value in values {
        note(hash, *value);
    }
}

#[device]
pub fn longer<'a, T>(a: &'a [T], b: &'a [T]) -> &'a [T] {
    if a.len() >= b.len() { a } else { b }
}
