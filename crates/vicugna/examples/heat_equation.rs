//! Solves ∂u/∂t = α ∇²u by explicit steps, on a plate whose surroundings are held at zero.
//!
//! `cargo run --release --example heat_equation [backend]`
#![forbid(unsafe_code)]

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Platform, Queue, with_backend};

/// α Δt / Δx². Steps are stable up to 1/4.
pub const RATE: f32 = 0.2;

#[kernel]
fn diffuse<A: Acc>(acc: &A, rows: usize, columns: usize, u: View<f32>, mut next: ViewMut<f32>) {
    for (i, [y, x]) in acc.elements_in([rows, columns]) {
        let above = if y > 0 { u[i - columns] } else { 0.0 };
        let below = if y + 1 < rows { u[i + columns] } else { 0.0 };
        let left = if x > 0 { u[i - 1] } else { 0.0 };
        let right = if x + 1 < columns { u[i + 1] } else { 0.0 };
        next[i] = u[i] + RATE * (above + below + left + right - 4.0 * u[i]);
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
    Ok(queue.enqueue(WorkDiv::covering(rows * columns), diffuse::task(rows, columns, u, next))?)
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
