//! The backend for AMD GPUs. It loads HIP and hiprtc of ROCm 6 or 7 at run time, and needs neither
//! to build.

mod compiler;
mod driver;
mod graphs;
mod interop;
#[doc(hidden)]
pub mod sys;

use std::sync::Arc;

pub use compiler::compile;
use vicugna_gpu::Devices;
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::{Backend, DeviceOptions, Error, QueueKind};

/// AMD's GPUs.
#[derive(Clone, Copy, Debug)]
pub struct Hip;

// SAFETY: the devices are `vicugna-gpu`'s.
unsafe impl Backend for Hip {
    const NAME: &'static str = "hip";
    const QUEUE: QueueKind = QueueKind::NonBlocking;

    fn device_count() -> Result<usize, Error> {
        let count = driver::device_count()?;
        sys::Compiler::get()?;
        Ok(count)
    }

    fn has_hardware() -> bool {
        // Linux has this file for computing on AMD's GPUs, with or without ROCm.
        std::path::Path::new("/dev/kfd").exists()
    }

    fn open(index: usize, _: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        static DEVICES: Devices<driver::Context> = Devices::none();
        Self::device_count()?;
        DEVICES.open(index)
    }
}

fn unavailable(reason: impl Into<String>) -> Error {
    Error::Unavailable { backend: Hip::NAME, reason: reason.into() }
}
