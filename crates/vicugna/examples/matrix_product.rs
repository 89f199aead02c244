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
const THREADS: usize = 16;
const PATCH: usize = 8;
const TILE: usize = THREADS * PATCH;
/// The terms of each sum that shared memory holds at once. Each thread fetches one.
const DEPTH: usize = THREADS;

/// Where row or column `i` of a thread's patch lies in the tile. A GPU reads four neighbouring
/// numbers with one instruction, and is fastest if the next thread reads the next four.
#[device]
fn place(thread: usize, i: usize) -> usize {
    i / 4 * (4 * THREADS) + 4 * thread + i % 4
}

/// The index of an entry. In 64 bits it would take so many registers that a multiprocessor held
/// one block rather than two.
#[device]
fn flat(width: u32, row: usize, column: usize) -> usize {
    (row as u32 * width + column as u32) as usize
}

/// An entry, or zero beyond the edges. Testing the index rather than the row lets the compiler
/// drop the bounds check.
#[device]
fn entry(matrix: View<f32>, width: u32, row: usize, column: usize) -> f32 {
    let index = flat(width, row, column);
    if (column as u32) < width && index < matrix.len() { matrix[index] } else { 0.0 }
}

/// A tile is not a run of the flat index, so `c` is written by position and not by token.
#[kernel]
fn product<A: Acc>(
    acc: &A,
    inner: u32,
    columns: u32,
    a: View<f32>,
    b: View<f32>,
    c: AtomicView<f32>,
) {
    // With sides that are powers of two, a GPU's compiler proves that every index is in bounds.
    let (a_tile, b_tile) = (shared!(acc, [f32; DEPTH * TILE]), shared!(acc, [f32; DEPTH * TILE]));
    let ([_, block_y, block_x], [_, y, x]) = (acc.block_position(), acc.thread_position());
    let (top, left) = (block_y * TILE, block_x * TILE);

    let mut sums = [[0.0f32; PATCH]; PATCH];
    for start in (0..inner as usize).step_by(DEPTH) {
        for i in 0..PATCH {
            let (row, column) = (y + i * THREADS, x + i * THREADS);
            a_tile.set(row * DEPTH + x, entry(a, inner, top + row, start + x));
            b_tile.set(y * TILE + column, entry(b, columns, start + y, left + column));
        }
        acc.sync_block();
        for k in 0..DEPTH {
            let from_a: [f32; PATCH] = std::array::from_fn(|i| a_tile.get(place(y, i) * DEPTH + k));
            let from_b: [f32; PATCH] = std::array::from_fn(|j| b_tile.get(k * TILE + place(x, j)));
            for i in 0..PATCH {
                for j in 0..PATCH {
                    sums[i][j] = from_a[i].mul_add(from_b[j], sums[i][j]);
                }
            }
        }
        acc.sync_block();
    }

    for (i, line) in sums.into_iter().enumerate() {
        for (j, sum) in line.into_iter().enumerate() {
            let (row, column) = (top + place(y, i), left + place(x, j));
            let index = flat(columns, row, column);
            if (column as u32) < columns && index < c.len() {
                c.set(index, sum);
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
    let padded = (rows.max(inner) + TILE) * (inner.max(columns) + TILE);
    ensure!(padded <= u32::MAX as usize, "the matrices are too large for `u32`");
    let tiles = WorkDiv::new([rows.div_ceil(TILE), columns.div_ceil(TILE)], [THREADS, THREADS], 1);
    Ok(queue.enqueue(tiles, product::task(inner as u32, columns as u32, a, b, c))?)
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
