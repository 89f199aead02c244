//! The algorithms that kernels call.

use vicugna::algorithms::block::{
    binary_search, block_reduce, block_scan, block_sort, warp_reduce, warp_scan,
};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, List, Queue};

use super::random;
use crate::case::{Outcome, fault, holds, same};

#[kernel]
fn cooperate<A: Acc>(
    acc: &A,
    values: View<u32>,
    results: AtomicView<[u32; 6]>,
    sorted: AtomicView<u32>,
) {
    let (own, add) = (values[acc.thread_index()], |a: u32, b: u32| a + b);
    let (lanes, threads) = (warp_scan(acc, own, 0, add), block_scan(acc, own, 0, add));
    let (least, most) =
        (warp_reduce(acc, own, |a, b| a.min(b)), block_reduce(acc, own, 0, |a, b| a.max(b)));
    results.set(
        acc.thread_index(),
        [lanes.exclusive, least, threads.exclusive, threads.inclusive, threads.total, most],
    );

    let local = acc.dynamic_shared::<u32>();
    acc.independent_group_elements(local.len()).for_each(|i| local.set(i, values[i]));
    block_sort(acc, local, |a, b| a < b);
    acc.independent_group_elements(local.len()).for_each(|i| sorted.set(i, local.get(i)));
}

pub fn block_algorithms<B: Backend>(queue: &Queue<B>) -> Outcome {
    let warp = queue.device().info().accelerator.warp_size;
    for (threads, len) in [(1, 1), (5, 64), (70, 211), (256, 257)] {
        let mut values: Vec<_> = random(6, len).iter().map(|x| x % 1000).collect();
        let (mut results, mut sorted) =
            (Buffer::zeroed(queue.device(), threads)?, Buffer::zeroed(queue.device(), len)?);
        let division = WorkDiv::new(1, threads, 1).with_shared_bytes(4 * len);
        queue.enqueue(
            division,
            cooperate::task(&queue.upload(&values)?, &mut results, &mut sorted),
        )?;
        let expected = (0..threads).map(|i| {
            let (first, sum) = (i / warp * warp, |part: &[u32]| part.iter().sum());
            let least =
                values[first..threads.min(first + warp)].iter().fold(u32::MAX, |a, &b| a.min(b));
            let most = values[..threads].iter().fold(0, |a, &b| b.max(a));
            [
                sum(&values[first..i]),
                least,
                sum(&values[..i]),
                sum(&values[..=i]),
                sum(&values[..threads]),
                most,
            ]
        });
        same(queue.download(&results)?, expected)?;
        values.sort_unstable();
        same(queue.download(&sorted)?, values)?;
    }
    Ok(())
}

#[kernel]
fn push_found<A: Acc>(acc: &A, sorted: View<u32>, found: AtomicListView<[u32; 2]>) {
    for i in acc.elements(100) {
        if let Some(place) = binary_search(sorted, i.get() as u32) {
            found.push([i.get() as u32, place as u32]);
        }
    }
}

/// A list keeps what fits, and never hides that more was pushed.
pub fn bounded_vector<B: Backend>(queue: &Queue<B>) -> Outcome {
    let sorted = queue.upload(&[0, 7, 7, 7, 40, 99, 500])?;
    let (mut enough, mut small) = (List::unfilled(queue, 4)?, List::unfilled(queue, 3)?);
    for list in [&mut enough, &mut small] {
        queue.enqueue(WorkDiv::covering(100), push_found::task(&sorted, list))?;
    }
    let mut found = enough.to_vec(queue)?;
    found.sort_unstable();
    same(found, [[0, 0], [7, 1], [40, 4], [99, 5]])?;
    holds(
        matches!(small.filled(queue), Err(Error::TooMany { count: 4, limit: 3 })),
        "the overflow is hidden",
    )?;
    let failure = fault(queue, queue.iter(&small).count().map(drop))?;
    holds(failure.message.starts_with("4 elements were pushed"), failure)
}
