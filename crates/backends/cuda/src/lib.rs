//! The backend for NVIDIA GPUs. It loads the driver and NVRTC at run time, and needs neither to build.

mod choice;
mod compiler;
mod driver;
mod graphs;
mod interop;
mod nvrtc;
mod search;

use std::sync::Arc;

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
        // The driver lists the fastest GPU first. Another is checked when it is opened.
        driver::compiler_for(0)?;
        Ok(count)
    }

    fn has_hardware() -> bool {
        driver::has_gpu()
    }

    fn open(index: usize, _: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        static DEVICES: Devices<driver::Context> = Devices::none();
        Self::device_count()?;
        DEVICES.open(index)
    }
}

/// Compiles CUDA C++ for a compute capability, such as 90 for 9.0. This needs no GPU.
///
/// The result is machine code, or PTX for the driver to finish if the GPU is newer than NVRTC.
/// An NVRTC whose code this machine's driver loads is preferred.
pub fn compile(source: &str, name: &str, capability: i32) -> Result<Vec<u8>, Error> {
    let for_this_driver = choice::choose(capability, driver::release().ok());
    let nvrtc = for_this_driver.or_else(|_| choice::choose(capability, None))?;
    compiler::Compiler { nvrtc, capability }.compile(source, name)
}

fn unavailable(reason: impl Into<String>) -> Error {
    Error::Unavailable { backend: Cuda::NAME, reason: reason.into() }
}
