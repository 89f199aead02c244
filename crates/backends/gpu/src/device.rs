//! A GPU, and the kernels that have been compiled for it.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use vicugna_codegen::cpp::{self, Grids};
use vicugna_ir::trace::Overflow;
use vicugna_ir::{Site, Stmt, walk};
use vicugna_kernel::launch::TracedKernel;
use vicugna_runtime::backend::{Allocation, DeviceDriver, Launcher};
use vicugna_runtime::{Accelerator, Backend, DeviceInfo, Error, QueueKind, Space, lock};
use vicugna_workdiv::{Grid, Limits, WorkDiv};

use crate::memory::Memory;
use crate::stream::GpuStream;
use crate::{Driver, Handle};

/// The devices of one driver that are open. Keep it in a `static`: each is opened once.
pub struct Devices<D>(Mutex<BTreeMap<usize, Arc<Gpu<D>>>>);

impl<D: Driver> Devices<D> {
    /// None yet.
    pub const fn none() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// The device with this index.
    pub fn open<B: Backend<Program = TracedKernel>>(
        &self,
        index: usize,
    ) -> Result<Arc<dyn DeviceDriver<B>>, Error> {
        let mut open = lock(&self.0);
        if let Some(gpu) = open.get(&index) {
            return Ok(gpu.clone());
        }
        let gpu = Arc::new(Gpu::new(D::open(index)?)?);
        open.insert(index, gpu.clone());
        Ok(gpu)
    }
}

/// A kernel that is ready to launch.
pub struct Compiled {
    pub name: &'static str,
    pub function: Handle,
    pub params: usize,
    pub prints: bool,
    pub limits: Limits,
    pub sites: Vec<Site>,
}

type Build = Arc<OnceLock<Result<Arc<Compiled>, Error>>>;

pub struct Gpu<D> {
    pub driver: D,
    info: DeviceInfo,
    /// Without timing, and with.
    pub idle_events: [Mutex<Vec<Handle>>; 2],
    kernels: Mutex<HashMap<(TypeId, Grids), Build>>,
}

impl<D: Driver> Gpu<D> {
    fn new(driver: D) -> Result<Self, Error> {
        let properties = driver.properties()?;
        let info = DeviceInfo {
            name: properties.name,
            memory: properties.memory,
            shares_host_memory: false,
            limits: properties.limits,
            accelerator: Accelerator {
                simd: None,
                lanes: 1,
                units: properties.multiprocessors,
                warp_size: properties.warp_size,
                sanitizes: false,
            },
        };
        Ok(Self { driver, info, idle_events: Default::default(), kernels: Mutex::default() })
    }

    /// The grid for a launch, and the kernel compiled for it.
    ///
    /// Registers never limit a block, as the compiler is told its size. Shared memory can, and a
    /// block that the user left open is then halved until it fits.
    pub fn plan(
        &self,
        name: &'static str,
        program: TracedKernel,
        work_div: WorkDiv,
    ) -> Result<(Grid, Arc<Compiled>), Error> {
        let mut grids = work_div.exact().map_or(Grids::COVERING, Grids::of);
        loop {
            let threads = grids.threads[2];
            let refused = |cause| Error::WorkDiv { kernel: name, cause };
            let cover = |len| Grid::covering(len, threads, 1, self.info.limits.blocks.0[2]);
            // The block's shape goes into the code, so it is checked before the kernel's own limits.
            let planned =
                work_div.resolve(&self.info.limits, cover).map_err(refused).and_then(|grid| {
                    let kernel = self.compiled(name, program, grids)?;
                    grid.check(&kernel.limits).map_err(refused)?;
                    Ok((grid, kernel))
                });
            let smaller_helps = work_div.exact().is_none()
                && threads > 1
                && work_div.shared_bytes(1) < work_div.shared_bytes(threads);
            match planned {
                Err(Error::WorkDiv { .. }) if smaller_helps => grids.threads[2] /= 2,
                planned => return planned,
            }
        }
    }

    /// Compiles a kernel once. Other kernels can launch meanwhile.
    fn compiled(
        &self,
        name: &'static str,
        kernel: TracedKernel,
        grids: Grids,
    ) -> Result<Arc<Compiled>, Error> {
        let build = lock(&self.kernels).entry((kernel.id(), grids)).or_default().clone();
        let compile = || {
            let module = kernel
                .trace(Overflow::Wraps)
                .map_err(|cause| Error::Trace { kernel: name, cause })?;
            let (function, shared_bytes) =
                self.driver.build(&cpp::write(&module, grids), &cpp::entry_name(&module))?;
            let limits = Limits { shared_bytes, ..self.info.limits };
            let mut prints = false;
            walk(&module.body, &mut |stmt| prints |= matches!(stmt, Stmt::Print(..)));
            Ok(Arc::new(Compiled {
                prints,
                name,
                function,
                params: module.params.len(),
                limits,
                sites: module.sites.clone(),
            }))
        };
        build.get_or_init(compile).clone()
    }
}

impl<B: Backend<Program = TracedKernel>, D: Driver> DeviceDriver<B> for Gpu<D> {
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

    fn stream(self: Arc<Self>, _: QueueKind) -> Result<Box<dyn Launcher<B>>, Error> {
        Ok(Box::new(GpuStream::new(self)?))
    }
}
