//! A GPU, and the kernels that have been compiled for it.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use vicugna_runtime::backend::{Allocation, DeviceDriver, ForeignStreams, Launcher, Plan};
use vicugna_runtime::{Accelerator, DeviceInfo, Error, QueueKind, Space, lock};

use crate::Driver;
use crate::kernel::Traced;
use crate::memory::Memory;
use crate::once::Once;
use crate::stream::GpuStream;

/// The devices of one driver that are open. Keep it in a `static`: each is opened once.
pub struct Devices<D: Driver>(Mutex<BTreeMap<usize, Arc<Gpu<D>>>>);

impl<D: Driver> Devices<D> {
    /// None yet.
    pub const fn none() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// The device with this index.
    pub fn open(&self, index: usize) -> Result<Arc<dyn DeviceDriver>, Error> {
        let mut open = lock(&self.0);
        if let Some(gpu) = open.get(&index) {
            return Ok(gpu.clone());
        }
        let gpu = Arc::new(Gpu::new(D::open(index)?)?);
        open.insert(index, gpu.clone());
        Ok(gpu)
    }
}

pub struct Gpu<D: Driver> {
    pub driver: D,
    pub info: DeviceInfo,
    pub max_threads_along_axis: usize,
    /// Without timing, and with.
    pub idle_events: [Mutex<Vec<D::Event>>; 2],
    kernels: Once<TypeId, Traced<D>, 64>,
    transfer_kernel: OnceLock<Option<D::Function>>,
    /// By the indices of other devices, whether it has access to their memory.
    peers: Once<usize, ()>,
}

impl<D: Driver> Gpu<D> {
    fn new(driver: D) -> Result<Self, Error> {
        let properties = driver.properties()?;
        let info = DeviceInfo {
            name: properties.name,
            memory: properties.memory,
            shares_host_memory: false,
            is_emulated: properties.is_emulated,
            lacks: properties.lacks,
            max_view_bytes: properties.max_view_bytes,
            limits: properties.limits,
            accelerator: Accelerator {
                simd: None,
                form: None,
                lanes: 1,
                units: properties.multiprocessors,
                warp_size: properties.warp_size,
                sanitizes: false,
            },
        };
        Ok(Self {
            driver,
            info,
            max_threads_along_axis: properties.max_threads_along_axis,
            idle_events: Default::default(),
            kernels: Once::default(),
            transfer_kernel: OnceLock::new(),
            peers: Once::default(),
        })
    }

    /// The kernel that does the copies and fills in a graph. Without it there are no graphs.
    pub fn transfer_kernel(&self) -> Option<&D::Function> {
        let load = || {
            let (entry, source) = vicugna_codegen::cpp::transfer_kernel();
            self.driver.graphs()?.load(&source, entry).ok()
        };
        self.transfer_kernel.get_or_init(load).as_ref()
    }

    /// The IR of a launch's kernel, which is traced once.
    pub fn traced(&self, plan: Plan) -> Result<&'static Traced<D>, Error> {
        let kernel = plan.program.traced();
        self.kernels.get(kernel.id(), || Traced::new(plan.name, kernel))
    }
}

impl<D: Driver> DeviceDriver for Gpu<D> {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self, space: Space) -> Result<usize, Error> {
        match space {
            Space::Host => Ok(vicugna_cpu::free_host_memory()),
            Space::Device => self.driver.free_memory(),
        }
    }

    fn allocate(self: Arc<Self>, space: Space, bytes: usize) -> Result<Box<dyn Allocation>, Error> {
        if space == Space::Device && bytes > self.info.memory {
            return Err(space.out_of_memory(bytes as u128));
        }
        Ok(Box::new(Memory::new(self, space, bytes)?))
    }

    fn stream(self: Arc<Self>, _: QueueKind) -> Result<Box<dyn Launcher>, Error> {
        Ok(Box::new(GpuStream::new(self)?))
    }

    fn reaches_peer(&self, index: usize) -> bool {
        self.peers.get(index, || self.driver.enable_peer(index)).is_ok()
    }

    fn check_foreign(&self, space: Space, address: u64) -> Result<(), Error> {
        self.interop()?.check_pointer(space, address)
    }

    fn foreign_streams(self: Arc<Self>) -> Option<Arc<dyn ForeignStreams>> {
        self.driver.interop()?;
        Some(self)
    }
}
