//! The backend that spreads a kernel's blocks over the CPU's cores.

mod team;

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use rayon::ThreadPoolBuilder;
use vicugna_cpu::{CpuDevice, Executor, Native, RunBlocks};
use vicugna_runtime::backend::DeviceDriver;
use vicugna_runtime::{Backend, DeviceOptions, Error, PerProcess, QueueKind, STACK_BYTES};

use team::Team;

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
        Ok(Arc::new(CpuDevice::<_, Native>::new(pool?, options)?))
    }
}

#[derive(Clone)]
struct Pool {
    threads: usize,
    team: Arc<PerProcess<Team>>,
}

impl Pool {
    fn new(threads: Option<NonZeroUsize>) -> Result<Self, Error> {
        let team = start(threads.map_or(0, NonZeroUsize::get))?;
        Ok(Self { threads: team.threads(), team: Arc::new(PerProcess::new(team)) })
    }
}

/// Starts so many threads, or for 0 one on each core.
fn start(threads: usize) -> Result<Team, Error> {
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .thread_name(|index| format!("vicugna-{index}"));
    let failed =
        |error| Error::Driver { call: "starting the thread pool", message: format!("{error}") };
    builder.build().map(Team::new).map_err(failed)
}

// SAFETY: a team's pieces are disjoint, and it returns when all have ended. With one thread it has no helper.
unsafe impl Executor for Pool {
    fn threads(&self) -> usize {
        self.threads
    }

    fn execute(&self, count: usize, is_short: bool, run: &RunBlocks<'_>) -> Result<(), Error> {
        if count <= 1 {
            return run(0..count);
        }
        self.team.get(|| start(self.threads))?.execute(count, is_short, run)
    }
}
