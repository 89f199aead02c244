//! Ranges of a buffer.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use super::{add, increment};
use crate::case::{Outcome, fault, holds, same, sibling};

fn counting<B: Backend>(queue: &Queue<B>, len: u32) -> Result<Buffer<u32, B>, Error> {
    queue.upload(&Vec::from_iter(0..len))
}

pub fn part_ranges<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut all = counting(queue, 8)?;
    same(queue.download(&*all.slice(2..5)?)?, 2..5)?;
    same(queue.download(&*all.slice(..=2)?)?, 0..3)?;
    same(queue.download(&*all.slice(3..)?.slice(1..3)?)?, 4..6)?;
    same(queue.download(&*all.slice(8..)?)?, [])?;
    let outside = |range| Some(Error::OutsideBuffer { range, len: 8 });
    same([all.slice(4..9).err(), all.split_at_mut(9).err()], [outside(4..9), outside(0..9)])?;
    holds(all.slice(9..).is_err() && all.slice_mut(..=usize::MAX).is_err(), "no error")?;

    // A kernel cannot reach past the end of a part.
    let mut longer = Buffer::zeroed(queue.device(), 4)?;
    let short = all.slice(1..4)?;
    let launched = queue.enqueue(WorkDiv::covering(4), add::task(&short, &mut longer));
    let message = fault(queue, launched)?.message;
    holds(message.contains("the len is 3"), message)
}

pub fn part_copies<B: Backend>(queue: &Queue<B>) -> Outcome {
    // The allocator's next block holds old data, which the rest of a new buffer must not show.
    drop(queue.upload(&[9u8; 11])?);
    let mut all = Buffer::<u8, B>::zeroed_on(queue, 11)?;
    let (mut left, mut right) = all.split_at_mut(5)?;
    queue.fill(&mut *left.slice_mut(1..)?, 7)?;
    queue.zero(&mut *left.slice_mut(2..3)?)?;
    queue.copy(&left, &mut *right.slice_mut(..5)?)?;
    same(queue.download(&all)?, [0, 7, 0, 7, 7, 0, 7, 0, 7, 7, 0])
}

pub fn parts_in_one_launch<B: Backend>(queue: &Queue<B>) -> Outcome {
    for half in [0, 1, 3, 4, 64, 101] {
        let mut all = counting(queue, 2 * half)?;
        let (left, mut right) = all.split_at_mut(half as usize)?;
        queue.enqueue(WorkDiv::covering(right.len()), add::task(&left, &mut right))?;
        same(queue.download(&all)?, (0..half).chain((0..half).map(|i| half + 2 * i)))?;
    }
    Ok(())
}

#[kernel]
fn spread<A: Acc>(acc: &A, from: View<u8>, mut to: ViewMut<u8>, mut counts: ViewMut<u8>) {
    for i in acc.elements(to.len()) {
        to[i] = from[i] + from[0];
        counts[i] += 1;
    }
}

/// Three parts, which share words of memory.
pub fn narrow_parts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut all = queue.upload(&[1u8, 2, 3, 0, 0, 0, 10, 20, 30])?;
    let (from, mut rest) = all.split_at_mut(3)?;
    let (mut to, mut counts) = rest.split_at_mut(3)?;
    queue.enqueue(WorkDiv::covering(3), spread::task(&from, &mut to, &mut counts))?;
    same(queue.download(&all)?, [1, 2, 3, 2, 3, 4, 11, 21, 31])
}

#[kernel]
fn sum_fours<A: Acc>(acc: &A, from: View<u32>, mut to: ViewMut<u32>) {
    for i in acc.elements(to.len()) {
        let first = 4 * i.get();
        if first + 3 < from.len() {
            to[i] = from[first] + from[first + 1] + from[first + 2] + from[first + 3];
        }
    }
}

/// A GPU reads neighbours with one access, but only where they are aligned.
pub fn misaligned_parts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let all = counting(queue, 40_010)?;
    let mut sums = Buffer::zeroed(queue.device(), 10_000)?;
    for start in 0..6 {
        let part = all.slice(start as usize..start as usize + 40_000)?;
        queue.enqueue(WorkDiv::covering(sums.len()), sum_fours::task(&part, &mut sums))?;
        same(queue.download(&sums)?, (0..10_000).map(|i| 4 * (start + 4 * i) + 6))?;
        same([queue.iter(&part).sum()?], [(start..start + 40_000).sum()])?;
    }
    Ok(())
}

pub fn parts_in_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut all = counting(queue, 10)?;
    let (left, mut right) = all.split_at_mut(5)?;
    queue.iter(&left).map(closure!(|x: u32| -> u32 { 2 * x })).write(&mut right)?;
    let table = &left;
    queue.update(&mut right, closure!([table: View<u32>] |x: u32| -> u32 { x + table[1] }))?;
    same(queue.download(&all)?, [0, 1, 2, 3, 4, 1, 3, 5, 7, 9])
}

/// Two threads work on the halves of a buffer, and a use of the whole waits for both.
pub fn part_hazards<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut all = Buffer::<u32, B>::zeroed(queue.device(), 200)?;
    let queues = [sibling(queue)?, sibling(queue)?];
    let (left, right) = all.split_at_mut(99)?;
    let outcomes = std::thread::scope(|scope| {
        let threads = [(left, &queues[0]), (right, &queues[1])].map(|(mut part, queue)| {
            let work_div = WorkDiv::covering(part.len());
            let launch = move |_| queue.enqueue(work_div, increment::task(&mut part));
            scope.spawn(|| (0..50).try_for_each(launch))
        });
        threads.map(|thread| thread.join().ok())
    });
    same(outcomes, [Some(Ok(())), Some(Ok(()))])?;
    same(queue.download(&all)?, [50; 200])
}

/// A failure in a part spoils the whole, and only a fill of the whole mends that.
pub fn part_poison<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut all = counting(queue, 8)?;
    let (short, mut long) = all.split_at_mut(2)?;
    fault(queue, queue.enqueue(WorkDiv::covering(6), add::task(&short, &mut long)))?;
    let filled = queue.fill(&mut long, 1).and_then(|()| queue.wait());
    holds(matches!(filled, Err(Error::Poisoned(_))), filled)?;
    queue.fill(&mut all, 2)?;
    same(queue.download(&all)?, [2; 8])
}

/// Swaps the buffer out of a part, and forgets the guard.
fn escape<B: Backend>(whole: &mut Buffer<u32, B>) -> Result<Buffer<u32, B>, Error> {
    let stand_in = Buffer::zeroed(whole.device(), 0)?;
    let mut part = whole.slice_mut(..)?;
    let escaped = std::mem::replace(&mut *part, stand_in);
    std::mem::forget(part);
    Ok(escaped)
}

pub fn escaped_parts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let refused = |outcome| same([outcome], [Err(Error::LoanEscaped)]);
    let work_div = WorkDiv::covering(4);
    let mut all = counting(queue, 4)?;

    let mut escaped = escape(&mut all)?;
    refused(queue.enqueue(work_div, add::task(&all, &mut escaped)))?;

    let mut first = escape(&mut all)?;
    let mut inner = escape(&mut first)?;
    let second = escape(&mut all)?;
    refused(queue.enqueue(work_div, add::task(&second, &mut inner)))?;
    same(queue.download(&all)?, 0..4)?;

    let mut escaped = escape(&mut all)?;
    same(all.into_vec(queue)?, 0..4)?;
    refused(queue.zero(&mut escaped))?;

    let mut of_dropped = escape(&mut counting(queue, 4)?)?;
    refused(queue.zero(&mut of_dropped))?;

    let mut of_slice = Buffer::with_slice(queue, &mut [0; 4], escape)?;
    refused(queue.zero(&mut of_slice))
}

pub fn shared_slice<B: Backend>(queue: &Queue<B>) -> Outcome {
    static VALUES: [u32; 4] = [1, 2, 3, 4];
    let mut sums = counting(queue, 3)?;
    Buffer::with_shared_slice(queue, &VALUES, |values| {
        queue.enqueue(WorkDiv::covering(3), add::task(&*values.slice(1..)?, &mut sums))
    })?;
    same(queue.download(&sums)?, [2, 4, 6])?;

    let too_short = Buffer::with_shared_slice(queue, &VALUES[..2], |values| {
        queue.enqueue(WorkDiv::covering(3), add::task(values, &mut sums))
    });
    holds(matches!(too_short, Err(Error::Kernel(_))), too_short)
}
