//! Fields on regular grids: a stencil, conjugate gradients and a step of lattice Boltzmann.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, doubles, uniform};

/// The most steps of conjugate gradients.
const ITERATIONS: usize = 200;

/// The nine velocities of the D2Q9 lattice, and their weights.
const VELOCITY_X: [i32; 9] = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const VELOCITY_Y: [i32; 9] = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const WEIGHTS: [f32; 9] = {
    let axis = 1.0 / 9.0;
    let diagonal = 1.0 / 36.0;
    [4.0 / 9.0, axis, axis, axis, axis, diagonal, diagonal, diagonal, diagonal]
};

#[kernel]
fn stencil<A: Acc>(acc: &A, n: usize, u: View<f64>, mut out: ViewMut<f64>) {
    for (i, [z, y, x]) in acc.elements_in([n, n, n]) {
        if x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1 {
            let c = i.get();
            out[i] = 0.4 * u[c]
                + 0.1 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n]);
        }
    }
}

pub fn measure_stencil<B: Backend>(stopwatch: &Stopwatch<'_, B>, side: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let cells = side.pow(3);
    let u = queue.upload(&doubles(4, cells))?;
    let mut out = Buffer::zeroed(queue.device(), cells)?;
    let ms = stopwatch
        .best(&mut || queue.enqueue(WorkDiv::covering(cells), stencil::task(side, &u, &mut out)))?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&out)?) })
}

#[kernel]
fn laplacian<A: Acc>(acc: &A, n: usize, p: View<f64>, mut q: ViewMut<f64>) {
    for (i, [y, x]) in acc.elements_in([n, n]) {
        let c = i.get();
        let mut sum = 4.0 * p[c];
        if x > 0 {
            sum -= p[c - 1];
        }
        if x < n - 1 {
            sum -= p[c + 1];
        }
        if y > 0 {
            sum -= p[c - n];
        }
        if y < n - 1 {
            sum -= p[c + n];
        }
        q[i] = sum;
    }
}

/// Times a whole solution of Poisson's equation, which is many small launches and waits.
pub fn measure_conjugate_gradients<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    side: usize,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let cells = side * side;
    let b = queue.upload(&doubles(26, cells))?;
    let zeroed = || Buffer::<f64, B>::zeroed(queue.device(), cells);
    let mut x = zeroed()?;
    let mut r = zeroed()?;
    let mut p = zeroed()?;
    let mut ap = zeroed()?;
    let dot = |a: &Buffer<f64, B>, b: &Buffer<f64, B>| {
        queue.iter(a).zip(b).map(closure!(|a: f64, b: f64| -> f64 { a * b })).sum()
    };
    let axpy = |a: f64, x: &Buffer<f64, B>, y: &mut Buffer<f64, B>| {
        queue.iter(x).update(y, closure!([a: f64] |x: f64, y: f64| -> f64 { y + a * x }))
    };
    let xpay = |a: f64, x: &Buffer<f64, B>, y: &mut Buffer<f64, B>| {
        queue.iter(x).update(y, closure!([a: f64] |x: f64, y: f64| -> f64 { x + a * y }))
    };
    let ms = stopwatch.best_in_batches(1, &mut || {
        queue.zero(&mut x)?;
        queue.copy(&b, &mut r)?;
        queue.copy(&b, &mut p)?;
        let mut residual = dot(&r, &r)?;
        // A small grid takes fewer steps, so that it stops before its residual is only rounding.
        for _ in 0..ITERATIONS.min(side) {
            queue.enqueue(WorkDiv::covering(cells), laplacian::task(side, &p, &mut ap))?;
            let alpha = residual / dot(&p, &ap)?;
            axpy(alpha, &p, &mut x)?;
            axpy(-alpha, &ap, &mut r)?;
            let next = dot(&r, &r)?;
            xpay(next / residual, &r, &mut p)?;
            residual = next;
        }
        Ok(())
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&x)?) })
}

/// Streams and collides on a torus. It is a port from CUDA, with a thread for each cell and indices
/// of 32 bits.
#[kernel]
fn lattice_boltzmann<A: Acc>(
    acc: &A,
    width: u32,
    height: u32,
    omega: f32,
    from: View<f32>,
    to: AtomicView<f32>,
) {
    let cell = acc.global_index() as u32;
    let cells = width * height;
    if cell >= cells {
        return;
    }
    let (x, y) = (cell % width, cell / width);

    let mut f = [0.0f32; 9];
    let mut density = 0.0;
    let (mut ux, mut uy) = (0.0, 0.0);
    for q in 0..9 {
        let column = ((x + width) as i32 - VELOCITY_X[q]) as u32 % width;
        let row = ((y + height) as i32 - VELOCITY_Y[q]) as u32 % height;
        f[q] = from[(q as u32 * cells + row * width + column) as usize];
        density += f[q];
        ux += VELOCITY_X[q] as f32 * f[q];
        uy += VELOCITY_Y[q] as f32 * f[q];
    }
    ux /= density;
    uy /= density;

    for q in 0..9 {
        let along = VELOCITY_X[q] as f32 * ux + VELOCITY_Y[q] as f32 * uy;
        let expansion = 1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy);
        let equilibrium = WEIGHTS[q] * density * expansion;
        to.set((q as u32 * cells + cell) as usize, f[q] + omega * (equilibrium - f[q]));
    }
}

pub fn measure_lattice_boltzmann<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    side: usize,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let cells = side * side;
    let from = queue.upload(&uniform(60, 9 * cells, 0.0625, 0.125))?;
    let mut to = Buffer::zeroed(queue.device(), 9 * cells)?;
    let ms = stopwatch.best(&mut || {
        let task = lattice_boltzmann::task(side as u32, side as u32, 1.25, &from, &mut to);
        queue.enqueue(WorkDiv::new(cells.div_ceil(256), 256, 1), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&to)?) })
}
