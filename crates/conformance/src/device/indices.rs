//! Positions, and the loops over elements and groups.

use vicugna::prelude::*;
use vicugna::{Buffer, Extent, Queue};

use crate::case::{Outcome, same};

#[kernel]
fn locate<A: Acc>(acc: &A, out: AtomicView<[[usize; 3]; 7]>) {
    let once = [acc.once_per_grid().into(), acc.once_per_block().into(), acc.elements_per_thread()];
    let all = [
        acc.block_extent(),
        acc.thread_extent(),
        acc.global_extent(),
        acc.block_position(),
        acc.thread_position(),
        acc.global_position(),
        once,
    ];
    out.set(acc.global_index(), all);
}

pub fn positions<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (blocks, threads) in
        [([1, 1, 5], [1, 1, 3]), ([1, 2, 3], [1, 4, 2]), ([2, 3, 2], [3, 1, 5])]
    {
        let (count, size) = (blocks.iter().product::<usize>(), threads.iter().product::<usize>());
        let mut out = Buffer::zeroed(queue.device(), count * size)?;
        queue.enqueue(WorkDiv::new(blocks, threads, 2), locate::task(&mut out))?;
        let expected = (0..count * size).map(|i| {
            let (block, thread) =
                (Extent(blocks).unflatten(i / size), Extent(threads).unflatten(i % size));
            let extent = [0, 1, 2].map(|axis| blocks[axis] * threads[axis]);
            let global = [0, 1, 2].map(|axis| block[axis] * threads[axis] + thread[axis]);
            [
                blocks,
                threads,
                extent,
                block,
                thread,
                global,
                [(i == 0).into(), (i % size == 0).into(), 2],
            ]
        });
        same(queue.download(&out)?, expected)?;
    }
    Ok(())
}

fn divisions(len: usize) -> [WorkDiv; 3] {
    [WorkDiv::covering(len), WorkDiv::new(2, 4, 3), WorkDiv::new([2, 2], [3, 2], 1)]
}

#[kernel]
fn label<A: Acc>(acc: &A, extent: [usize; 3], mut out: ViewMut<usize>) {
    for (i, [z, y, x]) in acc.elements_in(extent) {
        out[i] += 10_000 * z + 100 * y + x + 1;
    }
}

pub fn elements_in_dimensions<B: Backend>(queue: &Queue<B>) -> Outcome {
    for [depth, height, width] in [[3, 5, 7], [4, 1, 1], [2, 0, 3]] {
        let len = depth * height * width;
        for division in divisions(len) {
            let mut out = Buffer::zeroed(queue.device(), len)?;
            queue.enqueue(division, label::task([depth, height, width], &mut out))?;
            same(
                queue.download(&out)?,
                (0..len).map(|i| {
                    10_000 * (i / width / height) + 100 * (i / width % height) + i % width + 1
                }),
            )?;
        }
    }
    Ok(())
}

#[kernel]
fn reverse_groups<A: Acc>(acc: &A, mut values: ViewMut<usize>) {
    let (staged, size) =
        (shared!(acc, [usize; 12]), acc.thread_count() * acc.elements_per_thread());
    for group in acc.groups(values.len()) {
        for (i, local) in group.elements() {
            staged.set(local, values[i]);
        }
        acc.sync_block();
        let len = size.min(values.len() - group.index() * size);
        for (i, local) in group.elements() {
            values[i] = staged.get(len - 1 - local);
        }
        acc.sync_block();
    }
}

pub fn groups<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values: Vec<usize> = (0..101).collect();
    for division in [WorkDiv::new(3, 12, 1), WorkDiv::new(2, 4, 3), WorkDiv::new(20, 1, 12)] {
        let mut buffer = queue.upload(&values)?;
        queue.enqueue(division, reverse_groups::task(&mut buffer))?;
        same(
            queue.download(&buffer)?,
            values.chunks(12).flat_map(|group| group.iter().rev().copied()),
        )?;
    }
    Ok(())
}

#[kernel]
fn triangle<A: Acc>(acc: &A, sums: AtomicView<usize>) {
    for group in acc.independent_groups(sums.len()) {
        for i in acc.independent_group_elements(group) {
            sums.fetch_add(group, i + 1);
        }
    }
}

pub fn independent_groups<B: Backend>(queue: &Queue<B>) -> Outcome {
    divisions(30).into_iter().try_for_each(|division| {
        let mut sums = Buffer::zeroed(queue.device(), 30)?;
        queue.enqueue(division, triangle::task(&mut sums))?;
        same(queue.download(&sums)?, (0..30).map(|n| n * (n + 1) / 2))
    })
}
