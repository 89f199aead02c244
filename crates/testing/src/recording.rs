//! A backend from outside Vicugna's own crates. It runs kernels as `checked` does, and notes each one.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use vicugna::{
    AnyBackend, AnyDevice, Backend, DeviceInfo, DeviceOptions, Error, Platform, Queue, QueueKind,
    Space, ValidModule, checked_sync,
};
use vicugna_ir::trace::Overflow;
use vicugna_kernel::launch::TracedKernel;
use vicugna_runtime::backend::{
    Allocation, DeviceDriver, Launch, Launcher, Marker, NativeJob, Plan, Stream, Timing,
};
use vicugna_runtime::lock;

static KERNELS: Mutex<BTreeMap<TypeId, TracedKernel>> = Mutex::new(BTreeMap::new());

/// The backend of [`record`].
enum Recording {}

// SAFETY: every call is passed on to `checked`.
unsafe impl Backend for Recording {
    const NAME: &'static str = "recording";
    const QUEUE: QueueKind = QueueKind::Blocking;

    fn device_count() -> Result<usize, Error> {
        Ok(1)
    }

    fn open(index: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        Ok(Arc::new(RecordingDevice(checked_sync::Backend::open(index, options)?)))
    }
}

struct RecordingDevice(Arc<dyn DeviceDriver>);

impl DeviceDriver for RecordingDevice {
    fn info(&self) -> &DeviceInfo {
        self.0.info()
    }

    fn free_memory(&self, space: Space) -> Result<usize, Error> {
        self.0.free_memory(space)
    }

    fn allocate(self: Arc<Self>, space: Space, bytes: usize) -> Result<Box<dyn Allocation>, Error> {
        self.0.clone().allocate(space, bytes)
    }

    fn stream(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Launcher>, Error> {
        Ok(Box::new(RecordingStream(self.0.clone().stream(kind)?)))
    }
}

struct RecordingStream(Box<dyn Launcher>);

impl Launcher for RecordingStream {
    fn prepare(&mut self, plan: Plan) -> Result<(), Error> {
        self.0.prepare(plan)
    }

    unsafe fn launch(&mut self, launch: Launch) -> Result<(), Error> {
        let kernel = launch.plan.program.traced();
        lock(&KERNELS).insert(kernel.id(), kernel);
        // SAFETY: the inner stream's method has the same contract.
        unsafe { self.0.launch(launch) }
    }
}

impl Stream for RecordingStream {
    unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the inner stream's method has the same contract.
        unsafe { self.0.copy(from, to, bytes) }
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the inner stream's method has the same contract.
        unsafe { self.0.zero(to, bytes) }
    }

    fn call(&mut self, ticket: u64, job: NativeJob) -> Result<(), Error> {
        self.0.call(ticket, job)
    }

    fn record(&mut self, timing: Timing) -> Result<Arc<dyn Marker>, Error> {
        self.0.record(timing)
    }

    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        self.0.wait_for(marker)
    }

    fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        self.0.take_fault(ticket)
    }
}

/// Every kernel that `work` launches. The algorithms choose those that they would for a GPU.
pub fn record(
    work: impl FnOnce(&Queue<AnyBackend<false>>) -> anyhow::Result<()>,
) -> anyhow::Result<Vec<ValidModule>> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    lock(&KERNELS).clear();
    let AnyDevice::Traced(device) = AnyDevice::of(&Platform::<Recording>::device(0)?) else {
        anyhow::bail!("the recording backend does not trace");
    };
    work(&Queue::new(&device)?)?;
    anyhow::ensure!(!lock(&KERNELS).is_empty(), "nothing was launched");
    lock(&KERNELS).values().map(|kernel| Ok(kernel.trace(Overflow::Wraps)?)).collect()
}
