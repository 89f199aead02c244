//! Arguments and work divisions.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use super::increment;
use crate::case::{Outcome, holds, same};

pub fn empty_launch<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (mut none, mut some) = (queue.upload(&[])?, queue.upload(&[1, 2])?);
    queue.enqueue(WorkDiv::covering(0), increment::task(&mut none))?;
    queue.enqueue(WorkDiv::new([0, 3], 4, 1), increment::task(&mut some))?;
    queue.enqueue(WorkDiv::covering(2), increment::task(&mut some))?;
    same(queue.download(&some)?, [2, 3])
}

#[kernel]
fn widen<A: Acc, T: Float, const N: usize>(
    _acc: &A,
    a: i8,
    b: T,
    c: u64,
    d: i16,
    out: AtomicView<f64>,
) {
    let all = [a as f64, if b > T::of(0.0) { 1.0 } else { -1.0 }, c as f64, d as f64, N as f64];
    unrolled::<5>(|i| out.set(i, all[i]));
}

pub fn scalar_arguments<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 5)?;
    queue.enqueue(
        WorkDiv::new(1, 1, 1),
        widen::task::<f32, 3>(-128, -0.5, 1 << 40, -300, &mut out),
    )?;
    same(queue.download(&out)?, [-128.0, -1.0, (1u64 << 40) as f64, -300.0, 3.0])?;
    queue.enqueue(WorkDiv::new(1, 1, 1), widen::task::<f64, 4>(1, 1e-300, 2, 3, &mut out))?;
    same(queue.download(&out)?, [1.0, 1.0, 2.0, 3.0, 4.0])
}

#[kernel]
fn owners<A: Acc>(acc: &A, mut by_element: ViewMut<u32>, mut by_lane: ViewMut<u32>) {
    let own = (acc.block_index() * acc.thread_count() + acc.thread_index() + 1) as u32;
    for i in acc.elements(by_element.len()) {
        by_element[i] += own;
    }
    for lanes in acc.lanes(by_lane.len()) {
        by_lane.store(lanes, by_lane.load(lanes) + A::U32::splat(own));
    }
}

/// Each index is reached once, by the same thread, in both kinds of loop.
pub fn any_work_division<B: Backend>(queue: &Queue<B>) -> Outcome {
    let divisions = [
        ([1, 1, 1], [1, 1, 1], 1),
        ([1, 1, 3], [1, 1, 5], 7),
        ([2, 3, 2], [2, 2, 3], 1),
        ([1, 2, 1], [1, 1, 2], 45),
        ([1, 1, 9], [1, 1, 1], 64),
    ];
    for (blocks, threads, run) in divisions {
        let count: usize = blocks.iter().chain(&threads).product();
        for len in [1, 33, 1000] {
            let (mut a, mut b) =
                (Buffer::zeroed(queue.device(), len)?, Buffer::zeroed(queue.device(), len)?);
            queue.enqueue(WorkDiv::new(blocks, threads, run), owners::task(&mut a, &mut b))?;
            for found in [a, b] {
                same(queue.download(&found)?, (0..len).map(|i| (i / run % count + 1) as u32))?;
            }
        }
    }
    Ok(())
}

#[kernel]
fn count_blocks<A: Acc>(acc: &A, cells: AtomicView<u32>) {
    if acc.thread_index() == 0 {
        cells.fetch_add(acc.block_index(), 1);
        cells.set(cells.len() - 1, acc.block_count() as u32);
    }
}

pub fn many_blocks<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (blocks, threads) in [([1, 1, 65_537], 64), ([2, 1, 65_537], 1)] {
        let count = blocks.iter().product();
        let mut cells = Buffer::zeroed(queue.device(), count + 1)?;
        queue.enqueue(WorkDiv::new(blocks, threads, 1), count_blocks::task(&mut cells))?;
        same(queue.download(&cells)?, std::iter::repeat_n(1, count).chain([count as u32]))?;
    }
    Ok(())
}

pub fn invalid_work_division<B: Backend>(queue: &Queue<B>) -> Outcome {
    let too_wide = WorkDiv::new(1, queue.device().info().limits.threads_per_block + 1, 1);
    for division in [
        too_wide,
        WorkDiv::new(1, 0, 1),
        WorkDiv::new(1, 1, 0),
        WorkDiv::new([1 << 32, 1 << 32], 1, 1),
    ] {
        let launched = queue.enqueue(division, increment::task(&mut queue.upload(&[1])?));
        holds(matches!(launched, Err(Error::WorkDiv { .. })), launched)?;
    }
    Ok(())
}
