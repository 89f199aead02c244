//! Kernels over pixels: the Mandelbrot set, a convolution and the Game of Life.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, hash, table, uniform};

const STEP_LIMIT: u32 = 200;
const RADIUS: usize = 3;

#[kernel]
fn mandelbrot<A: Acc>(
    acc: &A,
    height: usize,
    width: usize,
    scale: f32,
    limit: u32,
    mut steps: ViewMut<u32>,
) {
    for (i, [row, column]) in acc.elements_in([height, width]) {
        let (re, im) = (column as f32 * scale - 2.25, row as f32 * scale - 1.125);
        let (mut x, mut y) = (0.0f32, 0.0f32);
        let mut n = 0;
        while n < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
            n += 1;
        }
        steps[i] = n;
    }
}

pub fn measure_mandelbrot<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    width: usize,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let height = width / 4 * 3;
    let scale = 3.0 / width as f32;
    let mut steps = Buffer::zeroed(queue.device(), height * width)?;
    let ms = stopwatch.best(&mut || {
        let task = mandelbrot::task(height, width, scale, STEP_LIMIT, &mut steps);
        queue.enqueue(WorkDiv::covering(height * width), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&steps)?) })
}

/// The host uploads the position of each pixel.
#[kernel]
fn mandelbrot_lanes<A: Acc>(
    acc: &A,
    limit: u32,
    re: View<f32>,
    im: View<f32>,
    mut steps: ViewMut<u32>,
) {
    for i in acc.lanes(steps.len()) {
        let (re, im) = (re.load(i), im.load(i));
        let (mut x, mut y) = (A::F32::of(0.0), A::F32::of(0.0));
        let mut n = A::U32::splat(0);
        let mut inside = i.active();
        for _ in 0..limit {
            inside &= (x * x + y * y).at_most(A::F32::of(4.0));
            if !inside.any() {
                break;
            }
            (x, y) = (x * x - y * y + re, A::F32::of(2.0) * x * y + im);
            n = inside.select(n + A::U32::splat(1), n);
        }
        steps.store(i, n);
    }
}

pub fn measure_mandelbrot_lanes<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    width: usize,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let pixels = width / 4 * 3 * width;
    let scale = 3.0 / width as f32;
    let re = queue.upload(&table(pixels, |i| (i as usize % width) as f32 * scale - 2.25))?;
    let im = queue.upload(&table(pixels, |i| (i as usize / width) as f32 * scale - 1.125))?;
    let mut steps = Buffer::zeroed(queue.device(), pixels)?;
    let ms = stopwatch.best(&mut || {
        let task = mandelbrot_lanes::task(STEP_LIMIT, &re, &im, &mut steps);
        queue.enqueue(WorkDiv::covering(pixels), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&steps)?) })
}

/// Pixels beyond an edge have the value of the nearest one inside it.
#[kernel]
fn convolution<A: Acc>(
    acc: &A,
    height: usize,
    width: usize,
    radius: i32,
    weights: View<f32>,
    image: View<f32>,
    mut out: ViewMut<f32>,
) {
    for (i, [y, x]) in acc.elements_in([height, width]) {
        let mut sum = 0.0;
        for dy in -radius..=radius {
            for dx in -radius..=radius {
                let row = (y as i32 + dy).clamp(0, height as i32 - 1) as usize;
                let column = (x as i32 + dx).clamp(0, width as i32 - 1) as usize;
                let tap = (dy + radius) * (2 * radius + 1) + dx + radius;
                sum += weights[tap as usize] * image[row * width + column];
            }
        }
        out[i] = sum;
    }
}

pub fn measure_convolution<B: Backend>(
    stopwatch: &Stopwatch<'_, B>,
    side: usize,
) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let weights = queue.upload(&uniform(42, (2 * RADIUS + 1).pow(2), -0.5, 1.0))?;
    let image = queue.upload(&uniform(43, side * side, 0.0, 1.0))?;
    let mut out = Buffer::zeroed(queue.device(), side * side)?;
    let ms = stopwatch.best(&mut || {
        let task = convolution::task(side, side, RADIUS as i32, &weights, &image, &mut out);
        queue.enqueue(WorkDiv::covering(side * side), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&out)?) })
}

/// One generation on a torus.
#[kernel]
fn life<A: Acc>(acc: &A, height: usize, width: usize, cells: View<u8>, mut next: ViewMut<u8>) {
    for (i, [y, x]) in acc.elements_in([height, width]) {
        let up = (y + height - 1) % height;
        let down = (y + 1) % height;
        let left = (x + width - 1) % width;
        let right = (x + 1) % width;
        let at = |row: usize, column: usize| cells[row * width + column];
        let above = at(up, left) + at(up, x) + at(up, right);
        let below = at(down, left) + at(down, x) + at(down, right);
        let neighbours = above + at(y, left) + at(y, right) + below;
        next[i] = u8::from(neighbours == 3 || (neighbours == 2 && cells[i] == 1));
    }
}

pub fn measure_life<B: Backend>(stopwatch: &Stopwatch<'_, B>, side: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let cells = queue.upload(&table(side * side, |i| u8::from(hash(44, i) & 3 == 0)))?;
    let mut next = Buffer::zeroed(queue.device(), side * side)?;
    let ms = stopwatch.best(&mut || {
        queue.enqueue(WorkDiv::covering(side * side), life::task(side, side, &cells, &mut next))
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&next)?) })
}
