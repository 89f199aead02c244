//! The stepper in both precisions, with and without covariance: on one core beside scalar Rust, and
//! on CUDA beside hand-written CUDA.

mod support;

use std::any::type_name;

use anyhow::Result;
use cudarc::driver::{DeviceRepr, ValidAsZeroBits};
use vicugna::{Float, cuda_async, serial_sync};
use vicugna_benches::Native;
use vicugna_benches::baseline::rkn::Trip;

use support::{Suite, print_ratio};

const TRACKS_ON_A_CPU: usize = 10_000;
const TRACKS_ON_A_GPU: usize = 1_000_000;

fn main() -> Result<()> {
    let suite = Suite::new();
    let gpu = Native::open()?;
    for has_covariance in [false, true] {
        compare::<f32>(&suite, gpu.as_ref(), has_covariance)?;
        compare::<f64>(&suite, gpu.as_ref(), has_covariance)?;
    }
    Ok(())
}

fn compare<F: Float + DeviceRepr + ValidAsZeroBits>(
    suite: &Suite,
    gpu: Option<&Native>,
    has_covariance: bool,
) -> Result<()> {
    let kind = format!("{}{}", type_name::<F>(), if has_covariance { "-covariance" } else { "" });

    let group = format!("rkn/serial/{kind}");
    let trip = Trip::<F>::new(TRACKS_ON_A_CPU, has_covariance);
    let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    let (ours, outcomes) = trip.ours(&suite.timer(&group, "vicugna"), &queue)?;
    let scalar =
        trip.in_scalars(&suite.timer(&group, "scalar"), queue.device().info(), &outcomes)?;
    print_ratio(&format!("{group} over scalar code"), ours, scalar);

    let Some(gpu) = gpu else { return Ok(()) };
    let group = format!("rkn/cuda/{kind}");
    let trip = Trip::<F>::new(TRACKS_ON_A_GPU, has_covariance);
    let queue = cuda_async::Queue::new(&cuda_async::Platform::device(0)?)?;
    let (ours, outcomes) = trip.ours(&suite.timer(&group, "vicugna"), &queue)?;
    let by_hand = trip.on_cuda(&suite.timer(&group, "by-hand"), gpu, &outcomes)?;
    print_ratio(&format!("{group} over CUDA by hand"), ours, by_hand);
    Ok(())
}
