//! A backend from outside Vicugna's own crates. It runs kernels on the CPU, and notes each one.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

use vicugna::{Backend, DeviceOptions, Error, Platform, QueueKind, ValidModule};
use vicugna_conformance::{Verdict, cases};
use vicugna_cpu::CpuDevice;
use vicugna_ir::trace::Overflow;
use vicugna_kernel::launch::{Kernel, NativeKernel, TracedKernel};
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::lock;
use vicugna_testing::Compiler;

static KERNELS: Mutex<BTreeMap<TypeId, TracedKernel>> = Mutex::new(BTreeMap::new());

enum Recording {}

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

/// Gives every kernel of the suite to a real compiler.
pub fn compile_suite(compiler: Compiler) -> anyhow::Result<()> {
    static SUITE: LazyLock<anyhow::Result<Vec<ValidModule>>> = LazyLock::new(trace_suite);
    let kernels = SUITE.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))?;
    kernels.iter().try_for_each(|kernel| compiler.accepts(kernel))
}

fn trace_suite() -> anyhow::Result<Vec<ValidModule>> {
    let device = Platform::<Recording>::device(0)?;
    for case in cases() {
        let before = lock(&KERNELS).clone();
        let verdict = case.run(&device);
        anyhow::ensure!(verdict == Verdict::Passed, "{}: {verdict:?}", case.name);
        // Its kernel is meant to be refused.
        if case.name == "failed-compile" {
            *lock(&KERNELS) = before;
        }
    }
    lock(&KERNELS).values().map(|kernel| Ok(kernel.trace(Overflow::Wraps)?)).collect()
}
