//! Shared memory, barriers and fences.

use std::num::NonZeroUsize;

use vicugna::prelude::*;
use vicugna::{Buffer, DeviceOptions, Error, Queue};

use crate::case::{Outcome, holds, reopened, same};

#[kernel]
fn neighbours<A: Acc>(acc: &A, mut out: ViewMut<usize>) {
    let slots = shared!(acc, [usize; 4]);
    slots.set(acc.thread_index(), acc.block_index());
    acc.sync_block();
    for i in acc.elements(out.len()) {
        out[i] = slots.get((acc.thread_index() + 1) % 4);
    }
}

pub fn shared_isolation<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 2000)?;
    queue.enqueue(WorkDiv::new(500, 4, 1), neighbours::task(&mut out))?;
    same(queue.download(&out)?, (0..2000).map(|i| i / 4))
}

#[device]
fn tally<A: Acc, T: vicugna::Atomic + From<u8>>(acc: &A, is_first: bool) -> T {
    let counts = shared!(acc, [T; 1024]);
    if is_first {
        counts.set(acc.thread_index(), T::from(0));
    }
    counts.fetch_add(acc.thread_index(), T::from(1))
}

#[kernel]
fn identities<A: Acc>(acc: &A, mut out: ViewMut<[u32; 4]>) {
    let [a, b] = [shared!(acc, [u32; 2]), shared!(acc, [u32; 2])];
    a.set(acc.thread_index(), 1);
    b.set(acc.thread_index(), 2);
    let other_type: i32 = tally(acc, true);
    tally::<A, u32>(acc, true);
    for _ in 0..998 {
        tally::<A, u32>(acc, false);
    }
    for i in acc.elements(out.len()) {
        out[i] = [
            a.get(i.get()),
            b.get(i.get()),
            tally(acc, false),
            (other_type + tally::<A, i32>(acc, false)) as u32,
        ];
    }
}

pub fn shared_identity<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 2)?;
    queue.enqueue(WorkDiv::new(1, 2, 1), identities::task(&mut out))?;
    same(queue.download(&out)?, [[1, 2, 999, 1]; 2])
}

#[kernel]
fn tree_sum<A: Acc>(acc: &A, sums: AtomicView<u32>) {
    let (partial, own) = (shared!(acc, [u32; 256]), acc.thread_index());
    partial.set(own, own as u32);
    let mut stride = acc.thread_count() / 2;
    while stride > 0 {
        acc.sync_block();
        if own < stride {
            partial.set(own, partial.get(own) + partial.get(own + stride));
        }
        stride /= 2;
    }
    if acc.once_per_block() {
        sums.set(acc.block_index(), partial.get(0));
    }
}

pub fn wide_block<B: Backend>(queue: &Queue<B>) -> Outcome {
    let queue = reopened(
        queue,
        DeviceOptions { threads: NonZeroUsize::new(2), ..DeviceOptions::default() },
    )?;
    let mut sums = Buffer::zeroed(queue.device(), 5)?;
    queue.enqueue(WorkDiv::new(5, [16, 16], 1), tree_sum::task(&mut sums))?;
    same(queue.download(&sums)?, [32_640; 5])
}

#[kernel]
fn carve<A: Acc>(acc: &A, mut out: ViewMut<[usize; 3]>) {
    let (bytes, rest) = acc.dynamic_shared::<u8>().split_at(5);
    let (words, own) = (rest.cast::<usize>(), acc.thread_index());
    bytes.set(own, own as u8);
    words.set(words.len() - 1 - own, 1000 + own);
    acc.sync_block();
    for i in acc.elements(out.len()) {
        out[i] = [bytes.get(4 - own).into(), words.get(words.len() - 5 + own), words.len()];
    }
}

pub fn dynamic_shared<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 10)?;
    for bytes in [48, 16_000] {
        queue.enqueue(WorkDiv::new(2, 5, 1).with_shared_bytes(bytes), carve::task(&mut out))?;
        same(queue.download(&out)?, (0..10).map(|i| [4 - i % 5, 1004 - i % 5, bytes / 8 - 1]))?;
    }
    let launched =
        queue.enqueue(WorkDiv::new(2, 5, 1).with_shared_bytes(1 << 40), carve::task(&mut out));
    holds(matches!(launched, Err(Error::WorkDiv { .. })), launched)
}

#[kernel]
fn vote<A: Acc>(acc: &A, mut out: ViewMut<[u32; 4]>) {
    let (own, mut rounds) = (acc.thread_index() as u32, 0);
    while acc.sync_block_or(own > rounds * 10) {
        rounds += 1;
    }
    let votes = [
        acc.sync_block_count(own.is_multiple_of(3)),
        acc.sync_block_and(own < 70).into(),
        acc.sync_block_and(own != 69).into(),
        rounds,
    ];
    for i in acc.elements(out.len()) {
        out[i] = votes;
    }
}

pub fn barrier_votes<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (threads, expected) in [(70, [24, 1, 0, 7]), (1, [1, 1, 1, 0])] {
        let mut out = Buffer::zeroed(queue.device(), 2 * threads)?;
        queue.enqueue(WorkDiv::new(2, threads, 1), vote::task(&mut out))?;
        same(queue.download(&out)?, vec![expected; 2 * threads])?;
    }
    Ok(())
}

#[kernel]
fn last_block_sums<A: Acc>(acc: &A, partial: AtomicView<usize>, state: AtomicView<usize>) {
    partial.set(acc.global_index(), acc.global_index());
    acc.fence_block();
    acc.fence_device();
    acc.sync_block();
    if acc.sync_block_or(acc.once_per_block() && state.fetch_add(0, 1) == acc.block_count() - 1) {
        acc.fence_device();
        for i in acc.independent_group_elements(partial.len()) {
            state.fetch_add(1, partial.get(i));
        }
    }
}

pub fn last_block_fence<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (mut partial, mut state) =
        (Buffer::zeroed(queue.device(), 1600)?, Buffer::zeroed(queue.device(), 2)?);
    queue.enqueue(WorkDiv::new(200, 8, 1), last_block_sums::task(&mut partial, &mut state))?;
    same(queue.download(&state)?, [200, 1599 * 800])
}
