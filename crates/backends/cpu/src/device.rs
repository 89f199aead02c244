//! The CPU as a device.

use std::marker::PhantomData;
use std::sync::{Arc, LazyLock};

use sysinfo::{CpuRefreshKind, System};
use vicugna_gang::Llvm;
use vicugna_kernel::BATCH;
use vicugna_kernel::launch::{RawArguments, trim_stacks};
use vicugna_runtime::backend::{Allocation, DeviceDriver, Launcher, Plan};
use vicugna_runtime::{Accelerator, DeviceInfo, DeviceOptions, Error, Form, QueueKind, Space};
use vicugna_simd::{Level, Supported};
use vicugna_workdiv::Grid;

use crate::stream::{CpuStream, LIMITS};
use crate::{Executor, HostLaunch, HostProgram, memory};

/// Long runs let the prefetcher and the vectoriser work.
const MAX_RUN: usize = 8192;
/// Several blocks for each thread even out the load.
const BLOCKS_PER_THREAD: usize = 8;

static NAME: LazyLock<String> = LazyLock::new(|| brand().unwrap_or_else(|| "CPU".to_owned()));

fn brand() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let brand = system.cpus().first()?.brand().trim();
    (!brand.is_empty()).then(|| brand.to_owned())
}

/// The CPU, with the threads of the executor `E`, running kernels in the way `P`.
pub struct CpuDevice<E, P> {
    info: DeviceInfo,
    simd: Supported,
    executor: E,
    program: PhantomData<P>,
}

impl<E: Executor, P: HostProgram> CpuDevice<E, P> {
    /// Chooses the instruction set, and any form that all kernels are to have.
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
        let named = std::env::var_os("VICUGNA_FORM").filter(|name| !name.is_empty());
        let form = options
            .form
            .map(Ok)
            .or_else(|| named.map(|name| name.to_string_lossy().parse()))
            .transpose()?;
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
                form,
                lanes: simd.lanes(),
                units: executor.threads(),
                warp_size,
                sanitizes: false,
            }),
        };
        if info.accelerator.form == Some(Form::Gangs) {
            Llvm::get().map_err(|error| Error::Driver {
                call: "the form `gangs`",
                message: error.to_string(),
            })?;
        }
        Ok(Self { info, simd, executor, program: PhantomData })
    }

    /// One thread to a block, with a run of whole batches. If a block `has_shared_memory`, it has that to
    /// set up and to merge, so it gets as long a run as leaves every thread some blocks.
    pub(crate) fn cover(&self, len: usize, has_shared_memory: impl FnOnce() -> bool) -> Grid {
        let share = len / (self.executor.threads() * BLOCKS_PER_THREAD);
        let run = if share <= MAX_RUN || has_shared_memory() { share } else { MAX_RUN };
        Grid::covering(len, 1, run.max(1).next_multiple_of(BATCH), usize::MAX)
    }

    /// The grid for `WorkDiv::up_to`. Its blocks take turns with short runs, so that all threads have work
    /// even if there are far fewer elements.
    pub(crate) fn cover_up_to(&self, capacity: usize) -> Grid {
        let blocks = self.executor.threads() * BLOCKS_PER_THREAD;
        let run = (capacity / blocks).clamp(1, MAX_RUN / 8).next_multiple_of(BATCH);
        Grid::covering(capacity, 1, run, blocks)
    }

    /// # Safety
    /// As for [`HostProgram::run`].
    pub(crate) unsafe fn run(
        &self,
        kernel: &P::Prepared,
        plan: &Plan,
        grid: &Grid,
        arguments: &RawArguments,
    ) -> Result<(), Error> {
        let launch = HostLaunch {
            grid,
            arguments,
            executor: &self.executor,
            simd: self.simd,
            warp_size: self.info.accelerator.warp_size,
            form: self.info.accelerator.form,
            is_covering: plan.work_div.exact().is_none(),
            has_large_buffer: plan.placement.has_large_buffer,
        };
        // SAFETY: the two functions have one contract.
        let outcome = unsafe { P::run(kernel, &launch) };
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
        Ok(Box::new(CpuStream::new(self, kind == QueueKind::Blocking)?))
    }
}
