//! The backend for any GPU that has Vulkan, Metal or DX12, through wgpu.
//!
//! It gives wgpu the shape of a CUDA driver: buffers get addresses, and host memory is a buffer
//! that stays mapped. All queues of a device share wgpu's one, which runs work in order.

mod adapters;
mod batch;
mod copy;
mod driver;
mod event;
mod features;
mod kernel;
mod link;
mod memory;
mod pipeline;
mod probe;
#[cfg(not(target_vendor = "apple"))]
mod vulkan;

use std::sync::Arc;

pub use pipeline::validate;
use vicugna_gpu::Devices;
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::{Backend, DeviceOptions, Error, Feature, QueueKind, Support};

/// The GPUs that wgpu drives.
#[derive(Clone, Copy, Debug)]
pub struct Wgpu;

// SAFETY: the devices are `vicugna-gpu`'s.
unsafe impl Backend for Wgpu {
    const NAME: &'static str = "wgpu";
    const QUEUE: QueueKind = QueueKind::NonBlocking;

    fn support(feature: Feature) -> Support {
        features::support(feature)
    }

    fn device_count() -> Result<usize, Error> {
        // Only running a kernel shows whether a driver can be used.
        Self::open(0, &DeviceOptions::default()).map(|_| adapters::all().len())
    }

    fn has_real_device() -> bool {
        Self::has_hardware() && Self::device_count().is_ok()
    }

    fn has_hardware() -> bool {
        adapters::all().first().is_some_and(|first| !adapters::is_software(first))
    }

    fn open(index: usize, _: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        static DEVICES: Devices<driver::Context> = Devices::none();
        DEVICES.open(index)
    }
}

fn unavailable(reason: impl Into<String>) -> Error {
    Error::Unavailable { backend: Wgpu::NAME, reason: reason.into() }
}
