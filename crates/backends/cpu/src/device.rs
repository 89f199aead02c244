//! The CPU as a device.

use std::marker::PhantomData;
use std::sync::{Arc, LazyLock};

use sysinfo::{CpuRefreshKind, System};
use vicugna_kernel::BATCH;
use vicugna_kernel::launch::{Blocks, RawArguments, trim_stacks};
use vicugna_runtime::backend::{Allocation, DeviceDriver, Launcher};
use vicugna_runtime::{Accelerator, DeviceInfo, DeviceOptions, Error, QueueKind, Space};
use vicugna_simd::{Level, Supported};
use vicugna_workdiv::Grid;

use crate::stream::{CpuStream, LIMITS};
use crate::{Executor, HostProgram, memory};

/// Long runs let the prefetcher and the vectoriser work.
const MAX_RUN: usize = 8192;
/// Several blocks for each thread even out the load.
const BLOCKS_PER_THREAD: usize = 8;

static NAME: LazyLock<String> = LazyLock::new(|| {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
    brand.filter(|brand| !brand.is_empty()).unwrap_or("CPU").to_owned()
});

/// The CPU, with the threads of the executor `E`, running kernels of the form `P`.
pub struct CpuDevice<E, P> {
    info: DeviceInfo,
    simd: Supported,
    executor: E,
    form: PhantomData<P>,
}

impl<E: Executor, P: HostProgram> CpuDevice<E, P> {
    /// Chooses the instruction set.
    pub fn new(executor: E, options: &DeviceOptions) -> Result<Self, Error> {
        let forced = std::env::var_os("VICUGNA_SIMD").filter(|name| !name.is_empty());
        let level =
            options.simd.map(Ok).or_else(|| forced.map(|name| name.to_string_lossy().parse()));
        let simd = level.map_or(Ok(Supported::best()), |level| level.and_then(Level::supported));
        let simd = simd.map_err(Error::Simd)?;
        let warp_size = options.warp_size.unwrap_or(32);
        if !warp_size.is_power_of_two() || warp_size > 64 {
            return Err(Error::WarpSize(warp_size));
        }
        let info = DeviceInfo {
            name: NAME.clone(),
            memory: *memory::TOTAL,
            shares_host_memory: true,
            is_emulated: false,
            lacks: Vec::new(),
            max_view_bytes: usize::MAX,
            limits: LIMITS,
            accelerator: P::describe(Accelerator {
                simd: Some(simd.level()),
                lanes: simd.lanes(),
                units: executor.threads(),
                warp_size,
                sanitizes: false,
            }),
        };
        Ok(Self { info, simd, executor, form: PhantomData })
    }

    /// One thread to a block, with a run of whole batches.
    pub(crate) fn cover(&self, len: usize) -> Grid {
        let share = len / (self.executor.threads() * BLOCKS_PER_THREAD);
        Grid::covering(len, 1, share.clamp(1, MAX_RUN).next_multiple_of(BATCH), usize::MAX)
    }

    /// # Safety
    /// As for [`HostProgram::run`].
    pub(crate) unsafe fn run(
        &self,
        kernel: &P::Prepared,
        grid: &Grid,
        arguments: &RawArguments,
    ) -> Result<(), Error> {
        let warp_size = self.info.accelerator.warp_size;
        let outcome = self.executor.execute(grid.blocks.count().unwrap_or(0), &|range| {
            // SAFETY: the caller's, and an executor runs no block twice.
            unsafe { P::run(kernel, self.simd, Blocks { grid, range, warp_size, arguments }) }
        });
        trim_stacks();
        outcome
    }
}

impl<E: Executor, P: HostProgram> DeviceDriver for CpuDevice<E, P> {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self, _: Space) -> Result<usize, Error> {
        Ok(memory::free_host_memory())
    }

    fn allocate(self: Arc<Self>, _: Space, bytes: usize) -> Result<Box<dyn Allocation>, Error> {
        memory::allocate(bytes).ok_or_else(|| Space::Host.out_of_memory(bytes as u128))
    }

    fn stream(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Launcher>, Error> {
        Ok(Box::new(CpuStream::new(self, kind == QueueKind::Blocking && E::RUNS_INLINE)?))
    }
}
