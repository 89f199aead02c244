//! Control flow.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, same};

#[kernel]
fn lazily<A: Acc>(acc: &A, divisors: View<i32>, counts: AtomicView<u32>) {
    let bump = |counter: usize| counts.fetch_add(counter, 1) < 100;
    for i in acc.elements(divisors.len()) {
        let (b, is_even) = (divisors[i], i.get() % 2 == 0);
        if (is_even && bump(0)) != is_even || !(i.get() < 3 || bump(1)) || (b != 0 && 12 / b > 1) {
            bump(2);
        }
    }
}

pub fn short_circuit<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut counts = Buffer::zeroed(queue.device(), 3)?;
    queue.enqueue(
        WorkDiv::new(1, 8, 1),
        lazily::task(&queue.upload(&[0, 0, 0, 3, 0, 12, 0, 0])?, &mut counts),
    )?;
    same(queue.download(&counts)?, [4, 5, 1])
}

pub fn if_value<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn choose(flag: u8) -> [i32; 2] {
        let late;
        let c = flag != 0;
        let early = if c {
            late = 7;
            1
        } else {
            late = 9;
            0
        };
        [early, late]
    }
    same(mapped!(queue, choose: u8 => [i32; 2], [1, 0]), [[1, 7], [0, 9]])
}

#[device]
#[expect(clippy::manual_find, reason = "the early return is what is tested")]
fn first_factor(n: u32) -> Option<u32> {
    for factor in 2..n {
        if n.is_multiple_of(factor) {
            return Some(factor);
        }
    }
    None
}

#[device]
fn exits(n: u32) -> [u32; 4] {
    let mut visited = 0;
    'outer: for i in 0..n {
        for j in 0..4 {
            if j > i {
                continue 'outer;
            }
            if i * j == 12 {
                break 'outer;
            }
            visited += 1;
        }
        visited += 100;
    }
    let mut k = n;
    let found = loop {
        k += 3;
        if k.is_multiple_of(5) {
            break k * 2;
        }
    };
    let sign = 'sign: {
        if n < 3 {
            break 'sign 1;
        }
        while k > 0 {
            k -= 1;
            if k == 7 {
                break 'sign 2;
            }
        }
        3
    };
    let Some(factor) = first_factor(n) else { return [visited, found, sign, 0] };
    [visited, found, sign, factor]
}

pub fn labelled_exits<B: Backend>(queue: &Queue<B>) -> Outcome {
    same(mapped!(queue, exits: u32 => [u32; 4], [9]), [[113, 30, 2, 3]])?;
    as_on_host!(queue, exits: u32 => [u32; 4], 0..12)
}

#[device]
fn spin(rounds: u32) -> [u32; 2] {
    let (mut count, mut hash) = (0, 1u32);
    while count < rounds {
        count += 1;
        hash = hash.wrapping_mul(31) ^ count;
    }
    [count, hash]
}

pub fn long_loop<B: Backend>(queue: &Queue<B>) -> Outcome {
    same(mapped!(queue, spin: u32 => [u32; 2], [1_000_000]), [[1_000_000, spin(1_000_000)[1]]])
}

#[device]
fn classify(x: i32) -> [i32; 4] {
    const SEVEN: i32 = 7;
    let kind = match x {
        ..-5 => 0,
        -5..=-1 | SEVEN => 1,
        small @ (0 | 2) => 10 + small,
        even if even % 2 == 0 => 2,
        _ => 3,
    };
    let pair = match (x > 0, (x % 3 != 0).then_some([x, 1])) {
        (true, Some([a, b])) if a > 4 => a + b,
        (_, Some([_, b])) => -b,
        (false, None) => 50,
        (true, None) => 60,
    };
    let chained = if x > 3
        && let Some(factor) = first_factor(x as u32)
        && factor > 2
    {
        factor as i32
    } else {
        -1
    };
    [kind, pair, chained, matches!(x, 1 | 4..9 if x != 5).into()]
}

pub fn patterns<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, classify: i32 => [i32; 4], -8..17)
}

#[device]
fn loops([start, end]: [i8; 2]) -> [i32; 9] {
    let mix = |hash: i32, item: i32| hash.wrapping_mul(31).wrapping_add(item);
    let (mut hashes, mut array) = ([0; 9], [start.into(), 2, end.into(), 4]);
    for i in start..=end {
        hashes[0] = mix(hashes[0], i.into());
    }
    for i in (start..end).step_by(100) {
        hashes[1] = mix(hashes[1], i.into());
    }
    for (k, i) in (start..=end).rev().step_by(7).enumerate().skip(1).take(20) {
        hashes[2] = mix(hashes[2], i32::from(i) * k as i32);
    }
    for (element, i) in array.iter_mut().zip((start..end).step_by(3).rev()) {
        *element += i32::from(i);
    }
    for element in array {
        hashes[3] = mix(hashes[3], element);
    }
    for (i, &element) in array.iter().enumerate().rev() {
        hashes[4 + i] = element;
    }
    hashes[8] =
        array.iter().copied().fold(1, mix) ^ (start..end).map(|i| i32::from(i).abs()).sum::<i32>();
    hashes
}

pub fn for_loops<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, loops: [i8; 2] => [i32; 9], [[0, 0], [5, 2], [-3, 4], [-128, 127], [100, 127], [-128, -128]])
}

#[device]
fn halved_factor(n: u32) -> Option<u32> {
    Some(first_factor(n)? + first_factor(n.checked_sub(1)?)?)
}

#[device]
fn optional(n: u32) -> [u32; 4] {
    // The loop reads the payload before, in the order of the source, anything has written one.
    let mut best: Option<(u32, u32)> = None;
    for i in 0..n {
        let score = i * 7 % 10;
        if best.is_none_or(|(_, old)| score > old) {
            best = Some((i, score));
        }
    }
    let (mut rest, mut steps) = (Some(n), 0);
    while let Some(value) = rest {
        rest = value.checked_sub(4);
        steps += 1;
    }
    let chained = halved_factor(n)
        .filter(|sum| *sum > 4)
        .map(|sum| sum * 2)
        .or(n.checked_sub(20))
        .unwrap_or(1);
    [best.map_or(99, |best| best.0), steps, chained, (best == Some((1, 7))).into()]
}

pub fn options<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, optional: u32 => [u32; 4], 0..30)
}

#[device]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}

#[device]
fn add_generic<T: Real>(all: &mut [T; 8], counter: &mut usize) {
    all[next(counter)] += T::of(next(counter) as f64);
}

#[device]
fn ordered(mut n: usize) -> [f32; 8] {
    let mut all = [0.0; 8];
    all[next(&mut n)] = next(&mut n) as f32;
    all[next(&mut n)] += next(&mut n) as f32;
    add_generic(&mut all, &mut n);
    all[0] = (n + 10 * next(&mut n) + 100 * n) as f32;
    (all[1], all[2]) = (all[2], all[1]);
    all
}

pub fn evaluation_order<B: Backend>(queue: &Queue<B>) -> Outcome {
    same(
        mapped!(queue, ordered: usize => [f32; 8], [0]),
        [[776.0, 1.0, 0.0, 0.0, 3.0, 6.0, 0.0, 0.0]],
    )
}
