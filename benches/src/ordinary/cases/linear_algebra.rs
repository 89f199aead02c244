//! Matrices and vectors: sparse and dense products, a transposition and a dot product.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, doubles, hash, uniform};

/// The entries of the sparse matrix lie in a band of this width around its diagonal.
const BAND: u32 = 4096;
/// The threads in a block of the dot product.
const THREADS: usize = 256;

#[kernel]
fn csr_product<A: Acc>(
    acc: &A,
    starts: View<u32>,
    columns: View<u32>,
    values: View<f64>,
    x: View<f64>,
    mut y: ViewMut<f64>,
) {
    for row in acc.elements(y.len()) {
        let mut sum = 0.0;
        for k in starts[row]..starts[row.get() + 1] {
            sum += values[k as usize] * x[columns[k as usize] as usize];
        }
        y[row] = sum;
    }
}

pub fn measure_csr_product<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    rows: usize,
) -> Result<Outcome> {
    let n = rows as u32;
    let mut starts = vec![0];
    let mut columns = Vec::new();
    for row in 0..n {
        for _ in 0..8 + hash(5, row) % 17 {
            let offset = hash(6, columns.len() as u32) % BAND;
            columns.push((row + n - BAND / 2 % n + offset) % n);
        }
        starts.push(columns.len() as u32);
    }

    let queue = stopwatch.queue;
    let values = queue.upload(&doubles(7, columns.len()))?;
    let starts = queue.upload(&starts)?;
    let columns = queue.upload(&columns)?;
    let x = queue.upload(&doubles(8, rows))?;
    let mut y = Buffer::zeroed(queue.device(), rows)?;
    let ms = stopwatch.best(&mut || {
        let task = csr_product::task(&starts, &columns, &values, &x, &mut y);
        queue.enqueue(WorkDiv::covering(rows), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&y)?) })
}

/// Each block of 8 by 32 threads moves a tile of 32 by 32 through shared memory.
#[kernel]
fn transpose<A: Acc>(acc: &A, n: usize, from: View<f32>, to: AtomicView<f32>) {
    let tile = shared!(acc, [f32; 32 * 33]);
    let [_, by, bx] = acc.block_position();
    let [_, ty, tx] = acc.thread_position();
    let (x, y) = (bx * 32 + tx, by * 32 + ty);
    for j in (0..32).step_by(8) {
        if x < n && y + j < n {
            tile.set((ty + j) * 33 + tx, from[(y + j) * n + x]);
        }
    }
    acc.sync_block();
    let (x, y) = (by * 32 + tx, bx * 32 + ty);
    for j in (0..32).step_by(8) {
        if x < n && y + j < n {
            to.set((y + j) * n + x, tile.get(tx * 33 + ty + j));
        }
    }
}

pub fn measure_transpose<B: Backend>(stopwatch: &Stopwatch<'_, B>, side: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let from = queue.upload(&uniform(13, side * side, 0.0, 1.0))?;
    let mut to = Buffer::zeroed(queue.device(), side * side)?;
    let tiles = WorkDiv::new([side / 32, side / 32], [8, 32], 1);
    let ms = stopwatch.best(&mut || queue.enqueue(tiles, transpose::task(side, &from, &mut to)))?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&to)?) })
}

#[kernel]
fn matrix_product<A: Acc>(acc: &A, n: usize, a: View<f32>, b: View<f32>, mut out: ViewMut<f32>) {
    for (i, [row, column]) in acc.elements_in([n, n]) {
        out[i] = 0.0;
        for k in 0..n {
            out[i] += a[row * n + k] * b[k * n + column];
        }
    }
}

pub fn measure_matrix_product<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    side: usize,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let len = side * side;
    let a = queue.upload(&uniform(40, len, -0.5, 1.0))?;
    let b = queue.upload(&uniform(41, len, -0.5, 1.0))?;
    let mut out = Buffer::zeroed(queue.device(), len)?;
    let ms = stopwatch.best(&mut || {
        queue.enqueue(WorkDiv::covering(len), matrix_product::task(side, &a, &b, &mut out))
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&out)?) })
}

/// Sums within each thread, then each warp, then each block, then the grid.
#[kernel]
fn dot<A: Acc>(acc: &A, a: View<f64>, b: View<f64>, total: AtomicView<f64>) {
    let of_warps = shared!(acc, [f64; THREADS]);
    let mut sum = 0.0;
    for i in acc.elements(a.len()) {
        sum += a[i] * b[i];
    }
    let mut distance = acc.warp_size() / 2;
    while distance > 0 {
        sum += acc.shuffle_down(sum, distance);
        distance /= 2;
    }
    if acc.warp_lane() == 0 {
        of_warps.set(acc.warp_index(), sum);
    }
    acc.sync_block();
    if acc.thread_index() == 0 {
        for warp in 1..acc.thread_count() / acc.warp_size() {
            sum += of_warps.get(warp);
        }
        total.fetch_add(0, sum);
    }
}

pub fn measure_dot<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let a = queue.upload(&doubles(47, len))?;
    let b = queue.upload(&doubles(48, len))?;
    let mut total = Buffer::zeroed(queue.device(), 1)?;
    let blocks = len.div_ceil(THREADS).min(1024);
    let ms = stopwatch.best(&mut || {
        queue.zero(&mut total)?;
        queue.enqueue(WorkDiv::new(blocks, THREADS, 1), dot::task(&a, &b, &mut total))
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&total)?) })
}
