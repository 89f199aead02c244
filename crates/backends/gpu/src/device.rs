//! A GPU, and the kernels that have been compiled for it.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use vicugna_codegen::Variant;
use vicugna_ir::pass::{Rounds, SMALL, Sizes};
use vicugna_runtime::backend::{Allocation, DeviceDriver, Launcher, Plan};
use vicugna_runtime::{Accelerator, DeviceInfo, Error, QueueKind, Space, lock};
use vicugna_workdiv::Grid;

use crate::Driver;
use crate::kernel::{Compiled, Once, Traced};
use crate::memory::Memory;
use crate::stream::GpuStream;

/// The blocks for each multiprocessor when `WorkDiv::covering` is to use as few as keep a GPU busy.
const BLOCKS_TO_FILL: usize = 12;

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
    info: DeviceInfo,
    max_threads_along_axis: usize,
    /// Without timing, and with.
    pub idle_events: [Mutex<Vec<D::Event>>; 2],
    kernels: Once<TypeId, Traced<D>>,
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
        })
    }

    /// The IR of a launch's kernel, which is traced once.
    pub fn traced(&self, plan: Plan) -> Result<Arc<Traced<D>>, Error> {
        let kernel = plan.program.traced();
        self.kernels.get(kernel.id(), || Traced::new(plan.name, kernel))
    }

    /// The grid for a launch, and the kernel compiled for it. `arguments` are complete. Without
    /// them, the kernel is that for arguments of a usual size.
    ///
    /// Registers never limit a block, as the compiler is told its size. Shared memory can, and a
    /// block that the user left open is then halved until it fits.
    pub fn plan(
        &self,
        plan: Plan,
        traced: &Traced<D>,
        arguments: Option<&[u64]>,
    ) -> Result<(Grid, Arc<Compiled<D>>), Error> {
        let Plan { name, work_div, placement, .. } = plan;
        let large_params = arguments.map_or(0, |words| traced.constants.large_params(words));
        let longest_loop = arguments.map_or(0, |words| traced.constants.longest_loop(words));
        let mut variant = work_div.exact().map_or(Variant::COVERING, Variant::of);
        variant.resident_blocks = work_div.resident_blocks();
        variant.is_misaligned = placement.is_misaligned;
        variant.has_offsets = D::BINDS_ALLOCATIONS && placement.has_offsets;
        variant.shares_allocation = D::BINDS_ALLOCATIONS && placement.shares_allocation;
        loop {
            let threads = variant.threads[2];
            let refused = |cause| Error::WorkDiv { kernel: name, cause };
            let mut limits = self.info.limits;
            for (blocks, threads) in limits.blocks.0.iter_mut().zip(variant.threads) {
                *blocks = (*blocks).min(self.max_threads_along_axis / threads.max(1));
            }
            let mut max_blocks = limits.blocks.0[2];
            if traced.has_cost_per_block {
                max_blocks = max_blocks.min(BLOCKS_TO_FILL * self.info.accelerator.units.max(1));
            }
            let cover = |len| Grid::covering(len, threads, 1, max_blocks);
            // The block's shape goes into the code, so it is checked before the kernel's own limits.
            let planned = work_div.resolve(&limits, cover).map_err(refused).and_then(|grid| {
                let declares = D::DECLARES_SHARED_BYTES && grid.shared_bytes > 0;
                let shared_bytes = if declares { grid.shared_bytes.next_power_of_two() } else { 0 };
                let has_large_grid = grid.element_count() >= Some(SMALL as usize);
                let threads = grid.element_count().unwrap_or(0) / grid.elements;
                let rounds = Rounds::of(threads as u64, grid.elements as u64, longest_loop);
                let sizes = Sizes { large_params, has_large_grid, rounds };
                let variant = Variant { shared_bytes, sizes, ..variant };
                let kernel = traced.compiled(&self.driver, self.info.limits, variant)?;
                grid.check(&kernel.limits).map_err(refused)?;
                Ok((grid, kernel))
            });
            let smaller_helps = work_div.exact().is_none()
                && threads > 1
                && work_div.shared_bytes(1) < work_div.shared_bytes(threads);
            match planned {
                Err(Error::WorkDiv { .. }) if smaller_helps => variant.threads[2] /= 2,
                planned => return planned,
            }
        }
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
}
