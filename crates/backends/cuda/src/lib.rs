//! The backend for NVIDIA GPUs. It loads the driver and NVRTC at run time, and needs neither to build.

mod compiler;
mod driver;
mod graphs;
mod interop;

use std::sync::Arc;

pub use compiler::compile;
use vicugna_gpu::Devices;
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::{Backend, DeviceOptions, Error, Feature, QueueKind, Support};

/// NVIDIA's GPUs.
#[derive(Clone, Copy, Debug)]
pub struct Cuda;

// SAFETY: the devices are `vicugna-gpu`'s.
unsafe impl Backend for Cuda {
    const NAME: &'static str = "cuda";
    const QUEUE: QueueKind = QueueKind::NonBlocking;

    fn support(feature: Feature) -> Support {
        if feature == Feature::EventTimes {
            Support::With("a driver for 12.8")
        } else {
            Support::Always
        }
    }

    fn device_count() -> Result<usize, Error> {
        let count = driver::device_count()?;
        compiler::load()?;
        Ok(count)
    }

    fn open(index: usize, _: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        static DEVICES: Devices<driver::Context> = Devices::none();
        Self::device_count()?;
        DEVICES.open(index)
    }
}

fn unavailable(reason: impl Into<String>) -> Error {
    Error::Unavailable { backend: Cuda::NAME, reason: reason.into() }
}
