//! A backend that runs gangs and nothing else, so that rustc need not compile its kernels for CPUs.

use std::sync::Arc;

use vicugna::{
    AnyBackend, AnyDevice, Backend, Device, DeviceOptions, Error, QueueKind, serial_sync,
};
use vicugna_runtime::backend::DeviceDriver;

use crate::Target;

enum OnlyGangs {}

// SAFETY: the device is that of `serial`.
unsafe impl Backend for OnlyGangs {
    const NAME: &'static str = "gangs";
    const QUEUE: QueueKind = QueueKind::Blocking;

    fn device_count() -> Result<usize, Error> {
        Ok(1)
    }

    fn open(index: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        serial_sync::Backend::open(index, options)
    }
}

/// A device for one of [`Target::in_gangs`]. It refuses a kernel that has no gangs.
pub fn only_gangs(target: Target) -> anyhow::Result<Device<AnyBackend<false>>> {
    match AnyDevice::of(&target.device::<OnlyGangs>()?) {
        AnyDevice::Traced(device) => Ok(device),
        AnyDevice::Native(_) => unreachable!("the backend is not native"),
    }
}
