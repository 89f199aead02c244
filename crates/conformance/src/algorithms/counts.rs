//! Work whose blocks, or whose launches, learn a count from each other and not from the host.

use vicugna::algorithms::SUM;
use vicugna::prelude::*;
use vicugna::{Buffer, Error, List, Queue};

use super::random;
use crate::case::{Outcome, holds, same};

/// Several tiles, and a few items.
const LEN: usize = 3 * 8192 + 5;

/// The later of two numbers, unless it is 0. That is associative but does not commute.
#[device]
fn latest(earlier: i16, later: i16) -> i16 {
    if later == 0 { earlier } else { later }
}

#[device]
fn mostly_zero(x: u32) -> i16 {
    if x.is_multiple_of(4096) { (x >> 16) as i16 } else { 0 }
}

pub fn scans_of_several_tiles<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values = random(5, LEN);
    let buffer = queue.upload(&values)?;
    let is_even = closure!(|x: u32| -> bool { x.is_multiple_of(2) });
    let list: List<u32, B> = queue.iter(&buffer).filter(is_even).collect()?;
    let even = || values.iter().copied().filter(|x| x % 2 == 0);

    // The list ends well before its room does.
    let is_low = closure!(|x: u32| -> bool { x < 1 << 30 });
    same(queue.iter(&list).filter(is_low).collect::<Vec<_>>()?, even().filter(|x| *x < 1 << 30))?;
    let rare = closure!(|x: u32| -> i16 { mostly_zero(x) });
    let op = closure!(latest as fn(i16, i16) -> i16);
    let running = even().scan(0, |last, x| {
        *last = latest(*last, mostly_zero(x));
        Some(*last)
    });
    same(queue.iter(&list).map(rare).inclusive_scan::<Vec<_>>(0, op)?, running)
}

/// The later tiles must not wait for ever for the first.
pub fn failure_in_a_scan<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut divisors = vec![1u32; LEN];
    divisors[0] = 0;
    let quotient = closure!(|divisor: u32| -> u32 { 1 / divisor });
    let sums = queue.iter(&divisors).map(quotient).inclusive_scan::<Vec<_>>(0, SUM);
    let failed = |error: &Error| error.to_string().contains("divide by zero");
    holds(sums.as_ref().is_err_and(failed), sums.map(|sums| sums.len()))
}

#[kernel]
fn doubled<A: Acc>(acc: &A, from: ListView<u32>, to: AtomicListView<u32>) {
    for i in acc.elements(from.values().len()) {
        to.push(2 * from.values()[i]);
    }
}

pub fn launch_up_to_a_capacity<B: Backend>(queue: &Queue<B>) -> Outcome {
    let numbers: Buffer<u32, B> = queue.upload(&(0..5000).collect::<Vec<_>>())?;
    for count in [0, 1, 700, 5000] {
        let is_below = closure!([count: u32] |x: u32| -> bool { x < count });
        let list: List<u32, B> = queue.iter(&numbers).filter(is_below).collect()?;
        let mut results = List::unfilled(queue, list.len())?;
        queue.enqueue(WorkDiv::up_to(list.len()), doubled::task(&list, &mut results))?;
        let mut found = queue.fetch(&results)?.read()?.to_vec();
        found.sort_unstable();
        same(found, (0..count).map(|x| 2 * x))?;
    }
    Ok(())
}
