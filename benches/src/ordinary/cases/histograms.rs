//! Histograms: of bytes through shared memory, and of weighted points with atomics alone.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, hash, table, uniform};

const THREADS: usize = 256;
/// Eight for each multiprocessor of an H100.
const MOST_BLOCKS: usize = 1056;
/// The bins along each axis of the weighted histogram.
const SIDE: usize = 128;

#[kernel]
fn histogram<A: Acc>(acc: &A, data: View<u8>, bins: AtomicView<u32>) {
    let local = shared!(acc, [u32; 256]);
    for bin in acc.independent_group_elements(256) {
        local.set(bin, 0);
    }
    acc.sync_block();
    for i in acc.elements(data.len()) {
        local.fetch_add(data[i] as usize, 1);
    }
    acc.sync_block();
    for bin in acc.independent_group_elements(256) {
        bins.fetch_add(bin, local.get(bin));
    }
}

pub fn measure_blocks<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    measure(stopwatch, len, WorkDiv::new(blocks(len), THREADS, 1))
}

pub fn measure_groups<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    measure(stopwatch, len, WorkDiv::groups(blocks(len), THREADS))
}

pub fn measure_covering<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    measure(stopwatch, len, WorkDiv::covering(len))
}

fn blocks(len: usize) -> usize {
    len.div_ceil(THREADS).min(MOST_BLOCKS)
}

fn measure<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    len: usize,
    work_div: WorkDiv,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let data = queue.upload(&table(len, |i| hash(14, i) as u8))?;
    let mut bins = Buffer::zeroed(queue.device(), 256)?;
    let ms = stopwatch.best(&mut || {
        queue.zero(&mut bins)?;
        queue.enqueue(work_div, histogram::task(&data, &mut bins))
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&bins)?) })
}

/// Fills `side` by `side` bins from `low` to `high` on each axis, and drops the points outside.
#[kernel]
#[allow(clippy::too_many_arguments)]
fn weighted_histogram<A: Acc>(
    acc: &A,
    side: usize,
    low: f32,
    high: f32,
    x: View<f32>,
    y: View<f32>,
    weights: View<f32>,
    bins: AtomicView<f32>,
) {
    for i in acc.elements(weights.len()) {
        if x[i] < low || x[i] >= high || y[i] < low || y[i] >= high {
            continue;
        }
        let column = ((x[i] - low) / (high - low) * side as f32) as usize;
        let row = ((y[i] - low) / (high - low) * side as f32) as usize;
        bins.fetch_add(row * side + column, weights[i]);
    }
}

pub fn measure_weighted<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    // One point in thirty is outside.
    let x = queue.upload(&uniform(55, len, -1.03125, 2.0))?;
    let y = queue.upload(&uniform(56, len, -0.96875, 2.0))?;
    let weights = queue.upload(&uniform(57, len, 0.5, 1.0))?;
    let mut bins = Buffer::zeroed(queue.device(), SIDE * SIDE)?;
    let ms = stopwatch.best(&mut || {
        queue.zero(&mut bins)?;
        let task = weighted_histogram::task(SIDE, -1.0, 1.0, &x, &y, &weights, &mut bins);
        queue.enqueue(WorkDiv::covering(len), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&bins)?) })
}
