//! The fits through wgpu, beside the CUDA backend on the same GPU.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Aosoa, Platform, Queue, cuda_async, wgpu_async};
use vicugna_benches::{Native, seconds};
use vicugna_fit::simulate::Simulation;
use vicugna_fit::{Cylinders, DEFAULT_FIELD, Disks, Fit, Geometry};

const TRACKS: usize = 960_000;

fn main() -> Result<()> {
    let Some(_) = Native::open()? else { return Ok(()) };
    println!("{:?}", wgpu_async::Platform::device(0)?);
    compare::<Disks>()?;
    compare::<Cylinders>()
}

/// Million tracks per second, and the fits.
fn measure<G: Geometry, B: Backend>() -> Result<(f64, Vec<Fit<f32>>)> {
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    let simulation = Simulation { layers: 20, field: DEFAULT_FIELD, seed: 1 };
    let sample = simulation.sample::<G, f32, _>(queue.device(), 0, &mut vec![[0.0; 3]; TRACKS])?;
    let (seeds, hits) = (queue.to_device(sample.seeds)?, queue.to_device(sample.hits)?);
    let mut fits = Aosoa::zeroed(queue.device(), TRACKS)?;
    let time = seconds(50, |times| {
        for _ in 0..times {
            queue.enqueue(
                WorkDiv::covering(TRACKS),
                G::task(DEFAULT_FIELD as f32, &seeds, &hits, &mut fits),
            )?;
        }
        Ok(queue.wait()?)
    })?;
    Ok((TRACKS as f64 / time / 1e6, queue.to_host(fits)?.read()?.iter().collect()))
}

fn compare<G: Geometry>() -> Result<()> {
    let (cuda, expected) = measure::<G, cuda_async::Backend>()?;
    let (wgpu, found) = measure::<G, wgpu_async::Backend>()?;
    for (track, (found, expected)) in found.iter().zip(&expected).enumerate() {
        let agrees =
            (found.state.ipt - expected.state.ipt).abs() < 0.1 * expected.covariance[(3, 3)].sqrt();
        ensure!(agrees && found.hits == expected.hits, "the backends disagree on track {track}");
    }
    println!(
        "{}, million tracks/s: wgpu {wgpu:.0}, CUDA {cuda:.0}, ratio {:.3}",
        G::NAME,
        wgpu / cuda
    );
    Ok(())
}
