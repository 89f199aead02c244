//! Adds two vectors: a kernel, its buffers and one launch.
//!
//! `cargo run --release --example vector_add [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Platform, Queue, with_backend};

#[kernel]
fn add<A: Acc>(acc: &A, a: View<f32>, b: View<f32>, mut sum: ViewMut<f32>) {
    for i in acc.elements(sum.len()) {
        sum[i] = a[i] + b[i];
    }
}

/// Adds on the device, and compares with the host.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let len = if small { 10_000 } else { 4_000_000 };
    let a: Vec<f32> = (0..len).map(|i| i as f32).collect();
    let b: Vec<f32> = a.iter().map(|a| a.sqrt()).collect();

    let queue = Queue::new(device)?;
    let (on_device_a, on_device_b) = (queue.upload(&a)?, queue.upload(&b)?);
    let mut sum = Buffer::zeroed(device, len)?;
    queue.enqueue(WorkDiv::covering(len), add::task(&on_device_a, &on_device_b, &mut sum))?;

    for (i, sum) in queue.download(&sum)?.into_iter().enumerate() {
        ensure!(sum == a[i] + b[i], "element {i} is {sum}, not {}", a[i] + b[i]);
    }
    println!("{}: added {len} pairs", B::NAME);
    Ok(())
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
