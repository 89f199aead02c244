//! Work that a queue gathers, and fills of new memory that it leaves out.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use super::{add, increment};
use crate::case::{Outcome, fault, holds, same, sibling};

#[kernel]
fn shifted<A: Acc>(acc: &A, shift: usize, from: View<u32>, mut to: ViewMut<u32>) {
    for i in acc.elements(to.len()) {
        to[i] = from[i + shift];
    }
}

/// Uploads, new buffers, copies and launches. Item i of the result is `2 * (first + shift + i) + 1`.
fn chain<B: Backend>(
    queue: &Queue<B>,
    first: u32,
    len: usize,
    shift: usize,
) -> Result<Buffer<u32, B>, Error> {
    let all = WorkDiv::covering(len);
    let input = queue.upload(&Vec::from_iter((first..).take(len + 1)))?;
    let mut moved = Buffer::zeroed_on(queue, len)?;
    queue.enqueue(all, shifted::task(shift, &input, &mut moved))?;
    let mut sums = Buffer::zeroed_on(queue, len)?;
    queue.enqueue(all, add::task(&moved, &mut sums))?;
    let mut copy = Buffer::zeroed_on(queue, len)?;
    queue.copy(&sums, &mut copy)?;
    queue.zero(&mut sums)?;
    queue.enqueue(all, increment::task(&mut sums))?;
    queue.enqueue(all, add::task(&copy, &mut sums))?;
    queue.enqueue(all, add::task(&moved, &mut sums))?;
    Ok(sums)
}

fn check_chain<B: Backend>(queue: &Queue<B>, result: &Buffer<u32, B>, first: u32) -> Outcome {
    same(queue.download(result)?, (first..).take(result.len()).map(|item| 2 * item + 1))
}

/// The same kernels come with other sizes and arguments, also while earlier rounds are running.
pub fn gathered_rounds<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut results = Vec::new();
    for round in 0..12 {
        let _gathering = queue.gather();
        results.push(chain(queue, round, [301, 7, 301, 301][round as usize % 4], 0)?);
    }
    (0..).zip(&results).try_for_each(|(round, result)| check_chain(queue, result, round))
}

pub fn failure_in_replay<B: Backend>(queue: &Queue<B>) -> Outcome {
    let _gathering = queue.gather();
    for round in 1..=104 {
        let fails = round == 100 || round == 102;
        let launched = chain(queue, round, 5, if fails { 2 } else { 0 });
        if !fails {
            check_chain(queue, &launched?, round)?;
            continue;
        }
        let (result, outcome) = match launched {
            Ok(result) => (Some(result), Ok(())),
            Err(error) => (None, Err(error)),
        };
        // A download makes the chain the same as in the other rounds.
        let downloaded = result.as_ref().map_or(outcome, |result| queue.download(result).map(drop));
        let fault = fault(queue, downloaded)?;
        holds(fault.kernel == "shifted" && fault.elements == (4..5), fault)?;
        let poisoned = result.map(|result| queue.download(&result));
        holds(poisoned.is_none_or(|read| matches!(read, Err(Error::Poisoned(_)))), "no poison")?;
    }
    Ok(())
}

/// Whatever needs gathered work starts it: another queue, a host task, or a look at the queue.
pub fn gathered_work_is_waited_for<B: Backend>(queue: &Queue<B>) -> Outcome {
    let other = sibling(queue)?;
    let _gathering = queue.gather();
    for round in 0..3 {
        check_chain(&other, &chain(queue, round, 50, 0)?, round)?;

        let result = chain(queue, round, 50, 0)?;
        let (sender, receiver) = mpsc::channel();
        queue.enqueue_host(move || _ = sender.send(()))?;
        holds(receiver.recv_timeout(Duration::from_secs(30)).is_ok(), "the host task never ran")?;
        check_chain(queue, &result, round)?;

        let result = chain(queue, round, 50, 0)?;
        let start = Instant::now();
        while !queue.is_idle()? {
            holds(start.elapsed() < Duration::from_secs(30), "the queue never became idle")?;
            std::thread::yield_now();
        }
        check_chain(queue, &result, round)?;
    }
    Ok(())
}

#[kernel]
fn write_some<A: Acc>(acc: &A, len: usize, skipped: usize, mut pairs: ViewMut<[u32; 2]>) {
    for i in acc.elements(len) {
        if i.get() == skipped {
            continue;
        }
        pairs[i] = [1, 2];
    }
}

#[kernel]
fn write_start<A: Acc>(acc: &A, len: usize, mut pairs: ViewMut<[u32; 2]>) {
    for i in acc.elements(len) {
        pairs[i] = [1, 2];
    }
}

#[kernel]
fn write_halves<A: Acc>(acc: &A, mut pairs: ViewMut<[u32; 2]>) {
    for i in acc.elements(pairs.len()) {
        pairs[i][0] = 1;
    }
}

type Pairs<B> = Buffer<[u32; 2], B>;

/// New memory that has been used before is zeroed wherever a kernel leaves some of it alone.
pub fn fills_that_matter<B: Backend>(queue: &Queue<B>) -> Outcome {
    let all = WorkDiv::covering(3);
    let after = |launch: &dyn Fn(&mut Pairs<B>) -> Result<(), Error>| {
        drop(Buffer::repeat(queue, [7u32; 2], 3)?);
        let mut pairs = Buffer::zeroed_on(queue, 3)?;
        launch(&mut pairs)?;
        queue.download(&pairs)
    };
    same(after(&|pairs| queue.enqueue(all, write_start::task(3, pairs)))?, [[1, 2]; 3])?;
    same(
        after(&|pairs| queue.enqueue(all, write_start::task(2, pairs)))?,
        [[1, 2], [1, 2], [0, 0]],
    )?;
    same(
        after(&|pairs| queue.enqueue(all, write_some::task(3, 1, pairs)))?,
        [[1, 2], [0, 0], [1, 2]],
    )?;
    same(after(&|pairs| queue.enqueue(all, write_halves::task(pairs)))?, [[1, 0]; 3])?;
    let none = WorkDiv::covering(0);
    same(after(&|pairs| queue.enqueue(none, write_start::task(3, pairs)))?, [[0, 0]; 3])
}
