//! What `python/compare.py` compares Python's calls with: the seconds for the same small calls from Rust, and for
//! p2z's kernel on a million tracks in its own layout. It prints them as JSON.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use vicugna::prelude::*;
use vicugna::{Aosoa, Buffer, Platform, Queue, cuda_async, rayon_async};
use vicugna_fit::arrays::{self, Input, Output, Surfaces};
use vicugna_fit::simulate::Simulation;
use vicugna_fit::{Disks, Geometry, Status};

const TRACKS: usize = 1_000_000;
const FEW: usize = 32;
const SIMULATION: Simulation = Simulation { layers: 20, field: 3.8, seed: 1 };

#[kernel]
fn axpy<A: Acc>(acc: &A, a: f32, x: View<f32>, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        y[i] += a * x[i];
    }
}

/// The best time of a call, in seven rounds of so many after one that warms up.
fn seconds(calls: u32, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut best = Duration::MAX;
    for round in 0..8 {
        let start = Instant::now();
        (0..calls).try_for_each(|_| work())?;
        if round > 0 {
            best = best.min(start.elapsed() / calls);
        }
    }
    Ok(best.as_secs_f64())
}

fn small_axpy<B: Backend>(queue: &Queue<B>) -> Result<f64> {
    let x = queue.upload(&[1.0; FEW])?;
    let mut y = queue.upload(&[0.0; FEW])?;
    let time = seconds(500, || {
        queue.enqueue(WorkDiv::covering(FEW), axpy::task(2.0, &x, &mut y))?;
        Ok(queue.wait()?)
    })?;
    ensure!(queue.download(&y)? == [8000.0; FEW], "axpy is wrong");
    Ok(time)
}

/// Straight tracks in no field, into new buffers as from Python.
fn small_fit<B: Backend>(queue: &Queue<B>) -> Result<f64> {
    let layers = SIMULATION.layers as usize;
    let depths = (0..FEW * layers).map(|hit| 10.0 + (hit % layers) as f32);
    let charge = queue.upload(&[1.0f32; FEW])?;
    let state = queue.upload(&[[0.0, 0.0, 0.0, 1.0, 0.0, 0.5]; FEW])?;
    let covariance = queue.upload(&[vicugna_matrix::Symmetric6::diagonal([1e-4; 6]).0; FEW])?;
    let offsets = queue.upload(&Vec::from_iter((0..=FEW).map(|track| (track * layers) as i64)))?;
    let hit_position = queue.upload(&Vec::from_iter(depths.map(|z| [z * 0.5f32.tan(), 0.0, z])))?;
    let hit_covariance = queue.upload(&vec![[1e-4, 0.0, 1e-4, 0.0, 0.0, 0.0]; FEW * layers])?;
    let mut hits = Buffer::zeroed_on(queue, FEW)?;
    let time = seconds(500, || {
        let input = Input {
            charge: &charge,
            state: &state,
            covariance: &covariance,
            offsets: &offsets,
            hit_position: &hit_position,
            hit_covariance: &hit_covariance,
        };
        hits = Buffer::zeroed_on(queue, FEW)?;
        let output = Output {
            state: &mut Buffer::zeroed_on(queue, FEW)?,
            covariance: &mut Buffer::zeroed_on(queue, FEW)?,
            chi2: &mut Buffer::zeroed_on(queue, FEW)?,
            hits: &mut hits,
            status: &mut Buffer::zeroed_on(queue, FEW)?,
        };
        arrays::fit(queue, Surfaces::Disks, 0.0, input, output)?;
        Ok(queue.wait()?)
    })?;
    ensure!(queue.download(&hits)? == [SIMULATION.layers; FEW], "the small fit is wrong");
    Ok(time)
}

fn kernel_alone<B: Backend>(queue: &Queue<B>) -> Result<f64> {
    let sample =
        SIMULATION.sample::<Disks, f32, B>(queue.device(), 0, &mut vec![[0.0; 3]; TRACKS])?;
    let seeds = queue.to_device(sample.seeds)?;
    let hits = queue.to_device(sample.hits)?;
    let mut fits = Aosoa::zeroed(queue.device(), TRACKS)?;
    let launches = 5;
    let time = seconds(1, || {
        for _ in 0..launches {
            let task = Disks::task(SIMULATION.field as f32, &seeds, &hits, &mut fits);
            queue.enqueue(WorkDiv::covering(TRACKS), task)?;
        }
        Ok(queue.wait()?)
    })?;
    let fits = queue.to_host(fits)?;
    ensure!(
        fits.read()?.iter().all(|fit| fit.outcome() == Status::Ok && fit.hits > 0),
        "a fit has failed"
    );
    Ok(time / f64::from(launches))
}

fn times<B: Backend>() -> Result<Value> {
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    Ok(
        json!({ "axpy": small_axpy(&queue)?, "p2z": small_fit(&queue)?, "kernel": kernel_alone(&queue)? }),
    )
}

fn main() -> Result<()> {
    let mut all = json!({ "rayon": times::<rayon_async::Backend>()? });
    match cuda_async::Platform::device_count() {
        Ok(_) => all["cuda"] = times::<cuda_async::Backend>()?,
        Err(reason) => eprintln!("skipped: {reason}"),
    }
    println!("{all}");
    Ok(())
}
