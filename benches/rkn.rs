//! The stepper in both precisions, with and without covariance: on one core beside plain scalar
//! Rust, and on CUDA beside hand-written CUDA.

use std::any::type_name;

use anyhow::Result;
use cudarc::driver::{DeviceRepr, ValidAsZeroBits};
use vicugna::{Float, cuda_async, serial_sync};
use vicugna_benches::baseline::rkn::Trip;
use vicugna_benches::{Clock, Native, Rate};

const TRACKS: usize = 1_000_000;

fn main() -> Result<()> {
    let gpu = Native::open()?;
    for has_covariance in [false, true] {
        compare::<f32>(gpu.as_ref(), has_covariance)?;
        compare::<f64>(gpu.as_ref(), has_covariance)?;
    }
    Ok(())
}

/// On the GPU if there is one, or else on the CPU.
fn compare<F: Float + DeviceRepr + ValidAsZeroBits>(
    gpu: Option<&Native>,
    has_covariance: bool,
) -> Result<()> {
    let trip = Trip::<F>::new(TRACKS, has_covariance);
    let (place, rates) = if let Some(gpu) = gpu {
        let (clock, device) = (Clock { warmups: 2, runs: 10 }, cuda_async::Platform::device(0)?);
        let (ours, outcomes) = trip.ours(clock, &cuda_async::Queue::new(&device)?)?;
        ("CUDA", [ours, trip.on_cuda(clock, gpu, &outcomes)?])
    } else {
        let (clock, device) = (Clock { warmups: 0, runs: 1 }, serial_sync::Platform::device(0)?);
        let (ours, outcomes) = trip.ours(clock, &serial_sync::Queue::new(&device)?)?;
        ("One core", [ours, trip.in_scalars(clock, device.info(), &outcomes)?])
    };
    let [ours, by_hand] = rates.map(|Rate { mean, .. }| mean / 1e6);
    println!(
        "{place}, {}{}, million tracks/s: Vicugna {ours:.3}, by hand {by_hand:.3}, ratio {:.3}",
        type_name::<F>(),
        if has_covariance { " with covariance" } else { "" },
        ours / by_hand
    );
    Ok(())
}
