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

use vicugna::algorithms::block::block_scan;
use vicugna::pipeline::{Cause, Step};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

/// Turns `len` counts into the sum of those before each. The whole block must call it.
#[device]
fn accumulate<A: Acc>(acc: &A, len: usize, get: impl Fn(usize) -> u32, set: impl Fn(usize, u32)) {
    let share = len.div_ceil(acc.thread_count());
    let (first, end) =
        (len.min(share * acc.thread_index()), len.min(share * (acc.thread_index() + 1)));
    acc.sync_block();
    let own = (first..end).map(|i| get(i)).sum::<u32>();
    let mut sum = block_scan(acc, own, 0, |a: u32, b: u32| a + b).exclusive;
    for i in first..end {
        let count = get(i);
        set(i, sum);
        sum += count;
    }
    acc.sync_block();
}

/// A counting sort of `len` items by the whole block. `put` gets the place and the index of each that
/// has a bin, and `ends` where each bin ends.
#[device]
fn sort_into_bins<A: Acc>(
    acc: &A,
    (len, ends): (usize, &Shared<u32>),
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
    accumulate(acc, ends.len(), |bin| ends.get(bin), |bin, sum| ends.set(bin, sum));
    for item in acc.independent_group_elements(len) {
        if let Some(bin) = bin_of(item) {
            put(ends.fetch_add(bin, 1) as usize, item);
        }
    }
    acc.sync_block();
}

#[kernel]
fn counts_to_offsets<A: Acc>(acc: &A, counts: AtomicView<u32>) {
    accumulate(acc, counts.len(), |i| counts.get(i), |i, sum| counts.set(i, sum));
}

/// The middle of a counting sort. The last count is zero, and becomes the total.
fn to_offsets<B: Backend>(queue: &Queue<B>, counts: &mut Buffer<u32, B>) -> Result<(), Error> {
    queue.enqueue(WorkDiv::groups(1, 1024), counts_to_offsets::task(counts))
}

/// What kernels have counted, once they are done.
async fn counted<B: Backend, const N: usize>(
    step: &Step<B>,
    counts: Buffer<usize, B>,
) -> Result<[usize; N], Cause> {
    let counts = step.queue().to_host(counts)?;
    step.wait().await?;
    Ok(counts.read()?.try_into()?)
}
