//! Convolves an image with a small filter. Pixels beyond the edges repeat the nearest one.
//!
//! `cargo run --release --example convolution [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Device, NdBuffer, Platform, Queue, with_backend};

const RADIUS: usize = 2;
const SIDE: usize = 2 * RADIUS + 1;

/// The filter is passed by value, so a GPU holds it in constant memory.
#[kernel]
fn convolve<A: Acc>(
    acc: &A,
    filter: [[f32; SIDE]; SIDE],
    image: NdView<f32, 2>,
    mut result: NdViewMut<f32, 2>,
) {
    let [rows, columns] = image.extent();
    for (pixel, [y, x]) in acc.elements_in(result.extent()) {
        let mut sum = 0.0;
        for (i, weights) in filter.into_iter().enumerate() {
            let row = (y + RADIUS).saturating_sub(i).min(rows - 1);
            for (j, weight) in weights.into_iter().enumerate() {
                let column = (x + RADIUS).saturating_sub(j).min(columns - 1);
                sum += weight * image[[row, column]];
            }
        }
        result[pixel] = sum;
    }
}

/// Filters on the device, and compares with two passes in one dimension on the host.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let shape @ [rows, columns] = if small { [37, 50] } else { [1000, 1500] };
    // It smooths along y and differentiates along x. Whole numbers keep every sum exact.
    let (along_y, along_x) = ([1.0, 4.0, 6.0, 4.0, 1.0], [1.0, 2.0, 0.0, -2.0, -1.0]);
    let filter = along_y.map(|y| along_x.map(|x| y * x));
    let image: Vec<f32> = (0..rows * columns).map(|i| (i * i % 251) as f32).collect();

    let queue = Queue::new(device)?;
    let input = NdBuffer::new(queue.upload(&image)?, shape)?;
    let mut result = NdBuffer::zeroed(device, shape)?;
    queue.enqueue(WorkDiv::covering(image.len()), convolve::task(filter, &input, &mut result))?;

    let expected = pass(&pass(&image, along_x, 1, columns), along_y, columns, rows);
    for (i, (found, expected)) in queue.download(&result)?.into_iter().zip(expected).enumerate() {
        ensure!(found == expected, "pixel {i} is {found}, not {expected}");
    }
    println!("{}: filtered {rows}×{columns} pixels", B::NAME);
    Ok(())
}

/// Convolves along the axis whose `len` pixels are `stride` apart.
fn pass(image: &[f32], weights: [f32; SIDE], stride: usize, len: usize) -> Vec<f32> {
    let pixel = |i: usize| {
        let own = i / stride % len;
        let source = |k: usize| (own + RADIUS).clamp(k, len - 1 + k) - k;
        (0..SIDE).map(|k| weights[k] * image[i - own * stride + source(k) * stride]).sum()
    };
    (0..image.len()).map(pixel).collect()
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
