//! Estimates π from the share of random points in a square that fall within a circle.
//!
//! `cargo run --release --example monte_carlo [backend]`
#![forbid(unsafe_code)]

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Philox, Platform, Queue, with_backend};

const SEED: u64 = 2718;
/// The points in one stream of random numbers.
const POINTS: u32 = 200;

/// A stream belongs to an element and not to a thread, so the count is the same on every backend
/// and with every work division.
#[kernel]
fn throw<A: Acc>(acc: &A, seed: u64, streams: usize, hits: AtomicView<u64>) {
    let mut own = 0u64;
    for stream in acc.elements(streams) {
        let mut rng = Philox::new(seed, stream.get() as u64);
        let points = (0..POINTS).map(|_| (rng.uniform::<f32>(), rng.uniform::<f32>()));
        // Written as `x * x + y * y`, only a GPU would fuse it, and would round differently.
        own += points.filter(|&(x, y)| x.mul_add(x, y * y) < 1.0).count() as u64;
    }
    hits.fetch_add(0, own);
}

/// Throws the points, and checks that the estimate is within five standard deviations of π.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let streams = if small { 150 } else { 50_000 };
    let queue = Queue::new(device)?;
    let mut hits = Buffer::zeroed(device, 1)?;
    queue.enqueue(WorkDiv::covering(streams), throw::task(SEED, streams, &mut hits))?;

    let points = streams as f64 * f64::from(POINTS);
    let estimate = 4.0 * queue.download(&hits)?[0] as f64 / points;
    let sigma = (PI * (4.0 - PI) / points).sqrt();
    ensure!((estimate - PI).abs() < 5.0 * sigma, "{estimate} ± {sigma} is not π");
    println!("{}: π = {estimate:.5} ± {sigma:.5} from {points} points", B::NAME);
    Ok(())
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
