//! A guard that fails is tried again with the next alternative of its pattern, however deep that lies.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::Outcome;

/// The result of the match, and the values that its guard has seen.
#[device]
fn first_pair_in_order(x: [u32; 4]) -> (u32, u32) {
    let mut seen = 0;
    let mut is_in_order = |a: u32, b: u32| {
        seen = seen * 16 + a * 4 + b;
        a < b
    };
    let found = match (x[0] != 3).then_some(((x[0], x[1]), [x[2], x[3]])) {
        Some(((a, _) | (_, a), [b, _] | [_, b @ 1..=3])) if is_in_order(a, b) => a * 4 + b,
        _ => 99,
    };
    (found, seen)
}

pub fn guards_of_inner_alternatives<B: Backend>(queue: &Queue<B>) -> Outcome {
    let inputs = (0..256).map(|i| [i % 4, i / 4 % 4, i / 16 % 4, i / 64]);
    as_on_host!(queue, first_pair_in_order: [u32; 4] => (u32, u32), inputs)
}
