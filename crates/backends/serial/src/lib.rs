//! The backend that runs a kernel's blocks one after another, on one CPU thread.

use std::sync::Arc;

use vicugna_cpu::{CpuDevice, Executor, Native, RunBlocks};
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::{Backend, DeviceOptions, Error, QueueKind};

/// One CPU thread: the caller's own, on a blocking queue.
#[derive(Clone, Copy, Debug)]
pub struct Serial;

// SAFETY: the device is `vicugna-cpu`'s.
unsafe impl Backend for Serial {
    const NAME: &'static str = "serial";
    const QUEUE: QueueKind = QueueKind::Blocking;
    const IS_NATIVE: bool = true;

    fn device_count() -> Result<usize, Error> {
        Ok(1)
    }

    fn open(_: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        Ok(Arc::new(CpuDevice::<_, Native>::new(Self, options)?))
    }
}

// SAFETY: one call runs every block.
unsafe impl Executor for Serial {
    fn threads(&self) -> usize {
        1
    }

    fn execute(&self, count: usize, _: bool, run: &RunBlocks<'_>) -> Result<(), Error> {
        run(0..count)
    }
}
