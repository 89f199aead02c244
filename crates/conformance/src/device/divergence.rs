//! Barriers and fences where threads go different ways.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, fault, holds, same};

#[kernel]
fn survivors<A: Acc>(acc: &A, counts: AtomicView<u32>) {
    for round in 0..counts.len() {
        // The first and the last threads go.
        if acc.thread_index() < 3 * round || acc.thread_index() >= 100 - 10 * round {
            return;
        }
        let count = acc.sync_block_count(true);
        if acc.thread_index() == 30 {
            counts.set(round, count);
        }
    }
}

/// Threads that have returned are not waited for, or counted. The sanitizer objects to them.
pub fn barrier_after_return<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut counts = Buffer::zeroed(queue.device(), 7)?;
    let launched = queue.enqueue(WorkDiv::new(1, 128, 1), survivors::task(&mut counts));
    if queue.device().info().accelerator.sanitizes {
        return fault(queue, launched).map(drop);
    }
    launched?;
    same(queue.download(&counts)?, (0..7).map(|round| 100 - 13 * round))
}

/// A number that depends on the way that a thread takes.
#[device]
fn wind(block: u32, own: u32, mut sync: impl FnMut()) -> u32 {
    let (mut total, mut round) = (own, 0);
    'outer: loop {
        round += 1;
        for step in 0..block + 2 {
            if (block + round).is_multiple_of(3) {
                sync();
                total += step;
                continue 'outer;
            } else if round > 4 + block {
                break 'outer;
            } else {
                total = if own.is_multiple_of(2) { total.wrapping_mul(3) } else { total + 1 };
                sync();
            }
        }
        total ^= round;
    }
    total
}

#[kernel]
fn winding<A: Acc>(acc: &A, mut out: ViewMut<u32>) {
    let (block, own) = (acc.block_index() as u32, acc.thread_index() as u32);
    let total = wind(block, own, || acc.sync_block());
    let mut fences = 0;
    while fences < own % 5 {
        acc.fence_block();
        fences += 1;
    }
    for i in acc.elements(out.len()) {
        out[i] = total.wrapping_add(fences);
    }
}

/// Each block takes its own way through the barriers, and each thread through the fences.
pub fn barriers_in_branches<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 3 * 40)?;
    queue.enqueue(WorkDiv::new(3, 40, 1), winding::task(&mut out))?;
    same(
        queue.download(&out)?,
        (0..3 * 40).map(|i| wind(i / 40, i % 40, || ()).wrapping_add(i % 40 % 5)),
    )
}

#[kernel]
fn stranded_warp<A: Acc>(acc: &A, values: View<u32>) {
    let mut waits = true;
    // Only the thread that fails could end this loop.
    while acc.warp_all(waits) {
        if acc.warp_lane() == 0 {
            waits = values[values.len()] == 0;
        }
    }
}

pub fn failure_in_warp_loop<B: Backend>(queue: &Queue<B>) -> Outcome {
    let launched = queue.enqueue(WorkDiv::new(2, 64, 1), stranded_warp::task(&queue.upload(&[1])?));
    let fault = fault(queue, launched)?;
    holds(fault.message.contains("the index is 1"), fault)
}
