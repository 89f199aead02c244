//! Slices of arrays, tables and views.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, fault, same};

super::samples::compared_with_host! {
    slice_ranges: code::ranges,
    slice_patterns: code::patterns,
    slice_changes: code::changes,
    slice_chunks: code::chunks,
    slice_searches: code::searches,
    slice_sorts: code::sorts,
}

#[device]
mod code {
    use std::array::from_fn;

    use super::super::samples::{Digest, Input};

    const PRIMES: [u32; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

    pub fn ranges(x: Input) -> u32 {
        let mut digest = Digest::default();
        let start = x[0] as usize % 5;
        let end = start + x[1] as usize % 4;
        for all in [&x[..], &PRIMES] {
            for part in
                [&all[start..end], &all[start..], &all[..end], &all[start..=end], &all[..=end]]
            {
                digest.add_slice(part);
                digest.add_option(part.last().copied());
            }
        }
        digest.add_slice(x.get(x[2] as usize..x[3] as usize).unwrap_or_default());
        // A constant index lies past the array, but is never reached.
        let short = &[x[4], x[5]][..x[6] as usize % 3];
        digest.add(if short.len() > x[7] as usize + 2 { short[5] } else { 0 });
        digest.add(<[u32; 2]>::try_from(&x[start..end]).map_or(0, |[a, b]| a + 2 * b));
        digest.0
    }

    pub fn patterns(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut rest: &[u32] = &x;
        while let [len, tail @ ..] = rest {
            let Some((part, after)) = tail.split_at_checked(*len as usize % 4) else { break };
            digest.add(match part {
                [] => 1,
                [0] | [_, 0] => 2,
                &[only] => only,
                [first, middle @ .., last] => first + last * middle.len() as u32,
            });
            rest = after;
        }
        let mut copy = x;
        let mut open = &mut copy[..x[0] as usize % 9];
        while let [first, inner @ .., last] = open {
            std::mem::swap(first, last);
            open = inner;
        }
        digest.add_slice(&copy);
        digest.0
    }

    pub fn changes(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut all: [u32; 12] = from_fn(|i| i as u32 + 100);
        let [a, b] = [x[0] as usize % 6, x[1] as usize % 6];
        all[a..a + b].copy_from_slice(&x[..b]);
        all[a..].rotate_left(b);
        all[..8].rotate_right(a);
        all[b..].reverse();
        all.copy_within(a..a + 4, b);
        let (front, back) = all.split_at_mut(6);
        front[..a].swap_with_slice(&mut back[6 - a..]);
        back[..b].fill(x[2]);
        if let Ok([p, q]) = all.get_disjoint_mut([a, b]) {
            *p += *q;
        }
        all.first_chunk_mut::<2>().expect("there are twelve").swap(0, 1);
        let mut rows = [[0; 3]; 4];
        rows.as_flattened_mut()[a..].copy_from_slice(&all[a..]);
        digest.add_all(rows.into_iter().flatten());
        digest.0
    }

    pub fn chunks(x: Input) -> u32 {
        let mut digest = Digest::default();
        let part = &x[..x[0] as usize % 9];
        let size = 1 + x[1] as usize % 4;
        let exact = part.chunks_exact(size);
        digest.add_slice(exact.remainder());
        let chunks = part.windows(size).chain(part.chunks(size).rev()).chain(exact);
        for chunk in chunks.chain(part.rchunks(size)).chain(part.rchunks_exact(size)) {
            digest.add_slice(chunk);
        }
        let splits = part.split(|n| *n == 1).chain(part.rsplitn(size, |n| *n == 0));
        for chunk in
            splits.chain(part.chunk_by(|a, b| a <= b)).chain(part.split_inclusive(|n| *n > 2))
        {
            digest.add_slice(chunk);
        }
        digest
            .add_all(part.as_chunks().0.iter().chain(part.array_windows()).map(|[a, b]| a * 3 + b));
        let mut copy = x;
        copy.chunks_mut(size).for_each(<[u32]>::reverse);
        digest.add_slice(&copy);
        digest.0
    }

    pub fn searches(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut sorted = x;
        sorted.sort_unstable();
        let part = &sorted[..x[0] as usize % 9];
        for found in [part.binary_search(&x[1]), PRIMES.binary_search_by_key(&x[2], |n| n / 2)] {
            digest.add(found.unwrap_or_else(|index| 100 + index) as u32);
        }
        digest.add(part.partition_point(|n| *n < x[3]) as u32);
        let tests =
            [part.contains(&x[4]), x.starts_with(&part[..part.len() / 4]), x[..3].is_sorted()];
        digest.add_all(tests.map(u32::from));
        digest.add_slice(x.strip_suffix(&[1, 0]).unwrap_or(&[]));
        digest.0
    }

    pub fn sorts(x: Input) -> u32 {
        let mut digest = Digest::default();
        let mut pairs: [(u32, u32); 8] = from_fn(|i| (x[i] % 3, i as u32));
        // Equal keys end in the order that they have on the host.
        pairs.sort_unstable_by_key(|pair| pair.0);
        pairs[x[0] as usize % 4..].sort_by(|a, b| (b.1 % 2).cmp(&(a.1 % 2)).then(a.0.cmp(&b.0)));
        digest.add_all(pairs.map(|pair| pair.1));
        let mut long: [u32; 40] = from_fn(|i| (x[i % 8] * 31 + i as u32 * 17) % 23);
        digest.add(*long[..9].select_nth_unstable(4).1);
        long[..9].sort_unstable();
        long[..x[1] as usize].sort_unstable();
        digest.add_slice(&long);
        digest.0
    }
}

/// The same helper runs on the host, and on a view.
#[device]
fn spread(values: &[u32]) -> u32 {
    let rises = values.windows(2).filter(|pair| pair[0] < pair[1]).count() as u32;
    values.iter().max().zip(values.first()).map_or(0, |(most, first)| most - first + 100 * rises)
}

#[kernel]
fn spreads<A: Acc>(acc: &A, values: View<u32>, offsets: View<u32>, mut out: ViewMut<u32>) {
    for i in acc.elements(out.len()) {
        let mut rest: &[u32] = &values;
        for _ in 0..offsets[i] {
            rest = &rest[1..];
        }
        let row = &values[offsets[i] as usize..offsets[i + 1] as usize];
        let place = offsets.partition_point(|offset| *offset < row.len() as u32) as u32;
        out[i] = spread(row) + spread(rest) + spread(&values) + place;
    }
}

pub fn views_as_slices<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values = [5, 1, 4, 9, 2, 2, 8, 3];
    let offsets = [0, 3, 3, 4, 8];
    let mut out = queue.upload(&[0; 4])?;
    let inputs = [queue.upload(&values)?, queue.upload(&offsets)?];
    queue.enqueue(WorkDiv::covering(4), spreads::task(&inputs[0], &inputs[1], &mut out))?;
    let expected = offsets.array_windows().map(|&[start, end]| {
        let place = offsets.partition_point(|offset| *offset < end - start) as u32;
        let rest = &values[start as usize..];
        spread(&rest[..(end - start) as usize]) + spread(rest) + spread(&values) + place
    });
    same(queue.download(&out)?, expected)
}

#[kernel]
fn misuses<A: Acc>(_acc: &A, numbers: View<usize>) {
    let [kind, a, b] = *numbers.chunk(0);
    let mut local = [0; 3];
    match kind {
        0 => _ = numbers[a..b].len(),
        1 => _ = local[a..=b].len(),
        2 => _ = local[..a][b],
        3 => local.copy_from_slice(&numbers[a..b]),
        4 => _ = numbers.split_at(a),
        _ => _ = numbers.chunks(a).count(),
    }
}

pub fn slice_failures<B: Backend>(queue: &Queue<B>) -> Outcome {
    let cases = [
        ([0, 4, 5], "range start index 4 out of range for slice of length 3"),
        ([0, 1, 5], "range end index 5 out of range for slice of length 3"),
        ([0, 2, 1], "slice index starts at 2 but ends at 1"),
        ([1, 0, 3], "range end index 3 out of range for slice of length 3"),
        ([2, 1, 2], "index out of bounds: the len is 1 but the index is 2"),
        (
            [3, 0, 2],
            "copy_from_slice: source slice length (2) does not match destination slice length (3)",
        ),
        ([4, 4, 0], "mid > len"),
        ([5, 0, 0], "chunk size must be non-zero"),
    ];
    cases.into_iter().try_for_each(|(numbers, message)| {
        let launched =
            queue.enqueue(WorkDiv::new(1, 1, 1), misuses::task(&queue.upload(&numbers)?));
        same([fault(queue, launched)?.message.as_str()], [message])
    })
}
