//! A backend from outside Vicugna's own crates. It runs kernels on the CPU, and notes each one.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use vicugna::{Backend, DeviceOptions, Error, Platform, Queue, QueueKind, ValidModule};
use vicugna_cpu::CpuDevice;
use vicugna_ir::trace::Overflow;
use vicugna_kernel::launch::{Kernel, NativeKernel, TracedKernel};
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::lock;

static KERNELS: Mutex<BTreeMap<TypeId, TracedKernel>> = Mutex::new(BTreeMap::new());

/// The backend of [`record`].
pub enum Recording {}

// SAFETY: the device is `vicugna-cpu`'s.
unsafe impl Backend for Recording {
    const NAME: &'static str = "recording";
    const QUEUE: QueueKind = QueueKind::Blocking;
    type Program = NativeKernel;

    fn program<K: Kernel>() -> NativeKernel {
        lock(&KERNELS).insert(TypeId::of::<K>(), TracedKernel::of::<K>());
        NativeKernel::of::<K>()
    }

    fn device_count() -> Result<usize, Error> {
        Ok(1)
    }

    fn open(_: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver<Self>>, Error> {
        Ok(Arc::new(CpuDevice::new::<NativeKernel>(vicugna_serial::Serial, options)?))
    }
}

/// Every kernel that `work` launches. The algorithms choose those that they would for a GPU.
pub fn record(
    work: impl FnOnce(&Queue<Recording>) -> anyhow::Result<()>,
) -> anyhow::Result<Vec<ValidModule>> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    lock(&KERNELS).clear();
    work(&Queue::new(&Platform::device(0)?)?)?;
    anyhow::ensure!(!lock(&KERNELS).is_empty(), "nothing was launched");
    lock(&KERNELS).values().map(|kernel| Ok(kernel.trace(Overflow::Wraps)?)).collect()
}
