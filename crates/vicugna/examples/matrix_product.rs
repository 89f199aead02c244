//! Multiplies row-major matrices of any size, a tile at a time in shared memory.
//!
//! Each block computes a tile of the product, and each thread a patch of that tile in registers.
//!
//! `cargo run --release --example matrix_product [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Platform, Queue, with_backend};

/// The sides of a block in threads, of a thread's patch, and of a block's tile.
const THREADS_Y: usize = 8;
const THREADS_X: usize = 16;
const PATCH: usize = 8;
const HEIGHT: usize = THREADS_Y * PATCH;
const WIDTH: usize = THREADS_X * PATCH;
/// The terms of each sum that shared memory holds at once.
const DEPTH: usize = THREADS_X;
/// The tile of `a` is stored transposed. Padding spreads a column over the banks of shared memory.
const PITCH: usize = HEIGHT + 4;

/// Where row or column `i` of a thread's patch lies in the tile. A GPU reads four neighbouring
/// numbers with one instruction, and is fastest if the next thread reads the next four.
#[device]
fn place(threads: usize, thread: usize, i: usize) -> usize {
    i / 4 * (4 * threads) + 4 * thread + i % 4
}

/// An entry, or zero beyond the edges.
#[device]
fn entry(matrix: View<f32>, [rows, columns]: [usize; 2], row: usize, column: usize) -> f32 {
    if row < rows && column < columns { matrix[row * columns + column] } else { 0.0 }
}

/// A tile is not a run of the flat index, so `c` is written by position and not by token.
#[kernel]
fn product<A: Acc>(
    acc: &A,
    rows: usize,
    inner: usize,
    columns: usize,
    a: View<f32>,
    b: View<f32>,
    c: AtomicView<f32>,
) {
    let a_tile = shared!(acc, [[f32; PITCH]; DEPTH]);
    let b_tile = shared!(acc, [[f32; WIDTH]; DEPTH]);
    let ([_, block_y, block_x], [_, y, x]) = (acc.block_position(), acc.thread_position());
    // A block has as many threads as its tile has columns.
    let (top, left, thread) = (block_y * HEIGHT, block_x * WIDTH, y * THREADS_X + x);

    let mut sums = [[0.0f32; PATCH]; PATCH];
    for start in (0..inner).step_by(DEPTH) {
        // These loads are under way while slower threads finish with the tiles.
        let next_a: [f32; PATCH] =
            std::array::from_fn(|i| entry(a, [rows, inner], top + y + i * THREADS_Y, start + x));
        let next_b: [f32; DEPTH] =
            std::array::from_fn(|k| entry(b, [inner, columns], start + k, left + thread));
        acc.sync_block();
        for (i, value) in next_a.into_iter().enumerate() {
            a_tile.set([x, y + i * THREADS_Y], value);
        }
        for (k, value) in next_b.into_iter().enumerate() {
            b_tile.set([k, thread], value);
        }
        acc.sync_block();
        for k in 0..DEPTH {
            let from_a: [f32; PATCH] =
                std::array::from_fn(|i| a_tile.get([k, place(THREADS_Y, y, i)]));
            let from_b: [f32; PATCH] =
                std::array::from_fn(|j| b_tile.get([k, place(THREADS_X, x, j)]));
            for i in 0..PATCH {
                for j in 0..PATCH {
                    sums[i][j] = from_a[i].mul_add(from_b[j], sums[i][j]);
                }
            }
        }
    }

    for (i, line) in sums.into_iter().enumerate() {
        for (j, sum) in line.into_iter().enumerate() {
            let (row, column) = (top + place(THREADS_Y, y, i), left + place(THREADS_X, x, j));
            if row < rows && column < columns {
                c.set(row * columns + column, sum);
            }
        }
    }
}

/// Enqueues `c = a b`, where `a` is `rows` × `inner` and `b` is `inner` × `columns`.
pub fn multiply<B: Backend>(
    queue: &Queue<B>,
    [rows, inner, columns]: [usize; 3],
    a: &Buffer<f32, B>,
    b: &Buffer<f32, B>,
    c: &mut Buffer<f32, B>,
) -> Result<()> {
    let lengths = [rows * inner, inner * columns, rows * columns];
    ensure!([a.len(), b.len(), c.len()] == lengths, "the matrices need {lengths:?} entries");
    let tiles =
        WorkDiv::new([rows.div_ceil(HEIGHT), columns.div_ceil(WIDTH)], [THREADS_Y, THREADS_X], 1);
    Ok(queue.enqueue(tiles, product::task(rows, inner, columns, a, b, c))?)
}

/// Multiplies on the device, and compares with the textbook's loop.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let shape @ [rows, inner, columns] = if small { [131, 19, 70] } else { [500, 300, 400] };
    // Small whole numbers keep every sum exact.
    let a: Vec<f32> = (0..rows * inner).map(|i| (i % 23) as f32 - 11.0).collect();
    let b: Vec<f32> = (0..inner * columns).map(|i| (i % 17) as f32 - 8.0).collect();

    let queue = Queue::new(device)?;
    let mut c = Buffer::zeroed(device, rows * columns)?;
    multiply(&queue, shape, &queue.upload(&a)?, &queue.upload(&b)?, &mut c)?;

    for (index, found) in queue.download(&c)?.into_iter().enumerate() {
        let (i, j) = (index / columns, index % columns);
        let expected: f32 = (0..inner).map(|k| a[i * inner + k] * b[k * columns + j]).sum();
        ensure!(found == expected, "entry ({i}, {j}) is {found}, not {expected}");
    }
    println!("{}: multiplied {rows}×{inner} by {inner}×{columns}", B::NAME);
    Ok(())
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
