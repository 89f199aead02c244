//! The modules of the chain, each with its kernels.

mod broken_line;
pub mod cleaning;
pub mod clusters;
pub mod digis;
pub mod doublets;
pub mod fit;
pub mod hits;
pub mod tuples;
pub mod vertices;

use vicugna::access::{Atomic, Scope};
use vicugna::algorithms::block::block_scan;
use vicugna::layout::Plain;
use vicugna::pipeline::{Cause, Step};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, List, Queue};

/// Turns counts into the sum of those before each. The whole block must call it.
#[device]
fn accumulate<A: Acc, S: Scope>(acc: &A, counts: View<u32, Plain, Atomic<S>>) {
    let len = counts.len();
    let share = len.div_ceil(acc.thread_count());
    let first = len.min(share * acc.thread_index());
    let end = len.min(first + share);
    acc.sync_block();
    let own = (first..end).map(|i| counts.get(i)).sum::<u32>();
    let mut sum = block_scan(acc, own, 0, |a: u32, b: u32| a + b).exclusive;
    for i in first..end {
        let count = counts.get(i);
        counts.set(i, sum);
        sum += count;
    }
    acc.sync_block();
}

/// A counting sort of `len` items by the whole block. `put` gets the place and the index of each that
/// has a bin, and `ends` where each bin ends.
#[device]
fn sort_into_bins<A: Acc>(
    acc: &A,
    len: usize,
    ends: Shared<u32>,
    bin_of: impl Fn(usize) -> Option<usize>,
    put: impl Fn(usize, usize),
) {
    for bin in acc.independent_group_elements(ends.len()) {
        ends.set(bin, 0);
    }
    acc.sync_block();
    for item in acc.independent_group_elements(len) {
        if let Some(bin) = bin_of(item) {
            ends.fetch_add(bin, 1);
        }
    }
    accumulate(acc, ends);
    for item in acc.independent_group_elements(len) {
        if let Some(bin) = bin_of(item) {
            put(ends.fetch_add(bin, 1) as usize, item);
        }
    }
    acc.sync_block();
}

#[kernel]
fn counts_to_offsets<A: Acc>(acc: &A, counts: AtomicView<u32>) {
    accumulate(acc, counts);
}

/// The middle of a counting sort. The last count is zero, and becomes the total.
pub fn to_offsets<B: Backend>(queue: &Queue<B>, counts: &mut Buffer<u32, B>) -> Result<(), Error> {
    queue.enqueue(WorkDiv::groups(1, 1024), counts_to_offsets::task(counts))
}

/// How many elements kernels have pushed to a list, once they are done. They may not all have fitted.
pub async fn pushed<T: Element, B: Backend>(
    step: &Step<B>,
    list: &List<T, B>,
) -> Result<usize, Cause> {
    let count = step.queue().fetch(&list.pushed())?;
    step.wait().await?;
    Ok(count.read()?[0] as usize)
}
