//! Sums an array: within each thread, then each warp, then each block, then the grid.
//!
//! `cargo run --release --example reduction [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Platform, Queue, with_backend};

/// A multiple of every warp size, so that no shuffle reads from a thread that does not exist.
const THREADS: usize = 256;

/// The sum over the warp, in all its threads.
#[device]
fn warp_sum<A: Acc>(acc: &A, mut value: f64) -> f64 {
    let mut distance = acc.warp_size() / 2;
    while distance > 0 {
        value += acc.shuffle_xor(value, distance);
        distance /= 2;
    }
    value
}

#[kernel]
fn sum<A: Acc>(acc: &A, values: View<f64>, total: AtomicView<f64>) {
    let own = acc.elements(values.len()).map(|i| values[i]).sum();

    // A warp may be as small as one thread.
    let of_warps = shared!(acc, [f64; THREADS]);
    let of_warp = warp_sum(acc, own);
    if acc.warp_lane() == 0 {
        of_warps.set(acc.warp_index(), of_warp);
    }
    acc.sync_block();

    if acc.once_per_block() {
        let warps = acc.thread_count() / acc.warp_size();
        total.fetch_add(0, (0..warps).map(|warp| of_warps.get(warp)).sum());
    }
}

/// Sums 1 to n, and compares with n (n + 1) / 2.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let n: u32 = if small { 10_000 } else { 4_000_000 };
    let queue = Queue::new(device)?;
    let values = queue.upload(&(1..=n).map(f64::from).collect::<Vec<_>>())?;
    let mut total = Buffer::zeroed(device, 1)?;

    // A few blocks for each core or multiprocessor loop over the data, so that atomics are rare.
    let blocks = 4 * device.info().accelerator.units;
    queue.enqueue(WorkDiv::new(blocks, THREADS, 1), sum::task(&values, &mut total))?;

    // Whole numbers below 2⁵³ add exactly, in whatever order the blocks end.
    let (total, expected) = (queue.download(&total)?[0], f64::from(n) * f64::from(n + 1) / 2.0);
    ensure!(total == expected, "the sum is {total}, not {expected}");
    println!("{}: 1 + … + {n} = {total}", B::NAME);
    Ok(())
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
