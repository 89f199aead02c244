//! Solves ∂u/∂t = α ∇²u by explicit steps, on a plate whose surroundings are held at zero.
//!
//! `cargo run --release --example heat_equation [backend]`
#![forbid(unsafe_code)]

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Platform, Queue, with_backend};

/// The cells of a column that a thread updates together. They share their loads and their index
/// arithmetic, and a GPU needs several loads in flight to keep its memory busy.
const STRIP: usize = 8;
/// α Δt / Δx². Steps are stable up to 1/4.
pub const RATE: f32 = 0.2;

/// A strip is not a run of the flat index, so `next` is written by position and not by token.
#[kernel]
fn diffuse<A: Acc>(acc: &A, rows: u32, columns: u32, u: View<f32>, next: AtomicView<f32>) {
    // Above the first row an index wraps around, so one test finds both ends of the plate. It also
    // lets the compiler drop the bounds check.
    let at = |cell: u32| u.get(cell as usize).unwrap_or(0.0);

    // A GPU takes two instructions for each step of 64-bit arithmetic, so cells count in `u32`.
    for strip in acc.elements((rows as usize).div_ceil(STRIP) * columns as usize) {
        let (band, x) = (strip.get() as u32 / columns, strip.get() as u32 % columns);
        let top = band * STRIP as u32 * columns + x;
        let cells: [u32; STRIP] = std::array::from_fn(|i| top + i as u32 * columns);
        let column: [f32; STRIP + 2] =
            std::array::from_fn(|i| at((top + i as u32 * columns).wrapping_sub(columns)));
        let left = cells.map(|cell| if x > 0 { at(cell - 1) } else { 0.0 });
        let right = cells.map(|cell| if x + 1 < columns { at(cell + 1) } else { 0.0 });
        for i in 0..STRIP {
            let (above, here, below) = (column[i], column[i + 1], column[i + 2]);
            let laplacian = above + below + left[i] + right[i] - 4.0 * here;
            if (cells[i] as usize) < next.len() {
                next.set(cells[i] as usize, here + RATE * laplacian);
            }
        }
    }
}

/// Enqueues one step from `u` to `next`.
pub fn step<B: Backend>(
    queue: &Queue<B>,
    [rows, columns]: [usize; 2],
    u: &Buffer<f32, B>,
    next: &mut Buffer<f32, B>,
) -> Result<()> {
    ensure!([u.len(), next.len()] == [rows * columns; 2], "the plate has {rows}×{columns} cells");
    ensure!((rows + STRIP + 1) * columns <= u32::MAX as usize, "the plate is too large for `u32`");
    let strips = WorkDiv::covering(rows.div_ceil(STRIP) * columns);
    Ok(queue.enqueue(strips, diffuse::task(rows as u32, columns as u32, u, next))?)
}

/// Cools a standing wave, which must keep its shape and decay by a known factor.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let (shape @ [rows, columns], steps) = if small { ([21, 30], 10) } else { ([250, 300], 500) };
    let (ky, kx) = (2.0 * PI / (rows + 1) as f64, 3.0 * PI / (columns + 1) as f64);
    let wave =
        |i: usize| (ky * (i / columns + 1) as f64).sin() * (kx * (i % columns + 1) as f64).sin();

    let queue = Queue::new(device)?;
    let mut u = queue.upload(&(0..rows * columns).map(|i| wave(i) as f32).collect::<Vec<_>>())?;
    let mut next = Buffer::zeroed(device, rows * columns)?;
    for _ in 0..steps {
        step(&queue, shape, &u, &mut next)?;
        std::mem::swap(&mut u, &mut next);
    }

    // The wave is an eigenvector of the discrete Laplacian, so only rounding is left as an error.
    let decay = (1.0 + f64::from(RATE) * (2.0 * ky.cos() + 2.0 * kx.cos() - 4.0)).powi(steps);
    for (i, found) in queue.download(&u)?.into_iter().enumerate() {
        let expected = decay * wave(i);
        ensure!((f64::from(found) - expected).abs() < 1e-4, "cell {i} is {found}, not {expected}");
    }
    println!("{}: {rows}×{columns} cells cooled to {decay:.4} in {steps} steps", B::NAME);
    Ok(())
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
