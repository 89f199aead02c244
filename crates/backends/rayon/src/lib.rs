//! The backend that spreads a kernel's blocks over the CPU's cores.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};
use vicugna_cpu::{CpuDevice, Executor, RunBlocks};
use vicugna_kernel::launch::NativeKernel;
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::{Backend, DeviceOptions, Error, PerProcess, QueueKind, STACK_BYTES};

/// A launch is cut into at most this many pieces for each thread, however small its blocks are.
const PIECES_PER_THREAD: usize = 64;

/// A pool of CPU threads that is Vicugna's own, so that a launch from inside another cannot deadlock.
#[derive(Clone, Copy, Debug)]
pub struct Rayon;

// SAFETY: the device is `vicugna-cpu`'s.
unsafe impl Backend for Rayon {
    const NAME: &'static str = "rayon";
    const QUEUE: QueueKind = QueueKind::NonBlocking;
    const IS_NATIVE: bool = true;

    fn device_count() -> Result<usize, Error> {
        Ok(1)
    }

    fn open(_: usize, options: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        static DEFAULT: LazyLock<Result<Pool, Error>> = LazyLock::new(|| Pool::new(None));
        let pool =
            if options.threads.is_some() { Pool::new(options.threads) } else { DEFAULT.clone() };
        Ok(Arc::new(CpuDevice::<_, NativeKernel>::new(pool?, options)?))
    }
}

#[derive(Clone)]
struct Pool {
    threads: usize,
    pool: Arc<PerProcess<ThreadPool>>,
}

impl Pool {
    fn new(threads: Option<NonZeroUsize>) -> Result<Self, Error> {
        let pool = start(threads.map_or(0, NonZeroUsize::get))?;
        Ok(Self { threads: pool.current_num_threads(), pool: Arc::new(PerProcess::new(pool)) })
    }
}

/// Starts so many threads, or for 0 one on each core.
fn start(threads: usize) -> Result<ThreadPool, Error> {
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .thread_name(|index| format!("vicugna-{index}"));
    let failed =
        |error| Error::Driver { call: "starting the thread pool", message: format!("{error}") };
    builder.build().map_err(failed)
}

// SAFETY: the pieces are disjoint, and `install` returns when all have ended.
unsafe impl Executor for Pool {
    // A caller from another pool would take that pool's jobs while it holds the queue's lock.
    const RUNS_INLINE: bool = false;

    fn threads(&self) -> usize {
        self.threads
    }

    fn execute(&self, count: usize, run: &RunBlocks<'_>) -> Result<(), Error> {
        if count <= 1 {
            return run(0..count);
        }
        let size = count.div_ceil(self.threads() * PIECES_PER_THREAD);
        let piece =
            |index: usize| run(index * size..count.min((index * size).saturating_add(size)));
        let pool = self.pool.get(|| start(self.threads))?;
        pool.install(|| (0..count.div_ceil(size)).into_par_iter().try_for_each(piece))
    }
}
