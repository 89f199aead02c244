//! What programs that reconstruct events have in common: their flags, streams, ranks, progress, tables and pictures.

mod flags;
mod job;
mod kept;
mod output;
mod plots;
mod report;
mod routes;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vicugna::pipeline::{Failure, Finished, Pipeline, Route};
use vicugna::{Backend, Device, with_backend};
use vicugna_app::{finish, note};

pub use flags::Flags;
pub use job::Job;
pub use kept::Kept;
pub use output::{Output, Row, Rows};
pub use plots::{Display, draw_pictures};
pub use report::{Throughput, rate_line};
use routes::Routes;

/// Between two lines of progress.
const PROGRESS: Duration = Duration::from_secs(3);
/// Streams keep a GPU busy while others wait for the host.
pub const GPU_STREAMS: usize = 8;

/// A program's events, and what it does to each. Events are numbered from 0.
pub trait Chain {
    /// What is left of an event when it leaves the pipeline, and may go to another rank.
    type Summary: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The program's name.
    const NAME: &str;

    /// Its graph on a device.
    fn route<B: Backend>(&self, device: &Device<B>) -> Route<Self::Summary>;

    /// The number of events after which they repeat.
    fn period(&self) -> u64;

    /// The number to process if the user names none.
    fn usual_count(&self) -> u64;

    /// What the output calls an event.
    fn id(&self, number: u64) -> u64;

    /// Loads those of these events that are kept in memory.
    fn preload(&self, numbers: impl Iterator<Item = u64>);
}

/// Joins the job, and prints what `run` returns. That sets the number of events that have failed.
pub fn main(name: &str, run: impl FnOnce(&Job, &mut u64) -> Result<String>) -> ExitCode {
    let job = match Job::join() {
        Ok(job) => job,
        Err(error) => return finish(name, Err(error)),
    };
    let mut failed = 0;
    let outcome = run(&job, &mut failed);
    let ran_to_the_end = outcome.is_ok();
    let status = finish(name, outcome);
    // After an error or a closed pipe, dropping the job ends the other ranks too.
    if ran_to_the_end {
        job.leave();
    }
    if failed > 0 { ExitCode::FAILURE } else { status }
}

/// A chain on the devices that the flags name.
pub struct Runner<'a, C: Chain> {
    flags: &'a Flags,
    chain: &'a C,
    pipeline: Pipeline<C::Summary>,
    has_gpu: bool,
    throughput: Throughput,
}

impl<'a, C: Chain> Runner<'a, C> {
    /// Opens this process's devices.
    pub fn new(job: &Job, flags: &'a Flags, chain: &'a C) -> Result<Self> {
        let backends = flags.backends()?;
        let threads = flags.threads();
        let mut routes = Routes { weighted: Vec::new(), has_gpu: false };
        for &(kind, weight) in &backends {
            with_backend!(kind, B => routes.add::<B>(job, flags, chain, weight))?;
        }
        let streams = match flags.streams {
            0 => threads.max(if routes.has_gpu { GPU_STREAMS } else { 1 }),
            streams => streams.into(),
        };
        let pipeline = Pipeline::new(threads, streams, routes.weighted)?;
        let backends = backends.iter().map(|(kind, _)| kind.name()).collect::<Vec<_>>().join(",");
        let mut throughput = Throughput { backends, threads, ..Throughput::default() };
        pipeline
            .streams()
            .for_each(|route| throughput.routes.entry(route.into()).or_default()[0] += 1);
        Ok(Self { flags, chain, pipeline, has_gpu: routes.has_gpu, throughput })
    }

    /// Processes the events. On rank 0, `take` gets the number and the summary of each that has not failed.
    pub fn run(
        self,
        job: &Job,
        mut take: impl FnMut(u64, C::Summary) -> Result<()>,
    ) -> Result<Throughput> {
        let Self { flags, chain, pipeline, has_gpu, mut throughput } = self;
        let count = u64::try_from(flags.max_events).unwrap_or(chain.usual_count());
        let numbers = || job.share(if flags.minutes.is_some() { u64::MAX } else { count });
        chain.preload(numbers());
        // These compile the kernels, and fill the allocator's cache. One that fails will do so again, and be reported then.
        let warmup =
            flags.warmup.unwrap_or(if has_gpu { 4 * pipeline.streams().len() as u64 } else { 0 });
        let first: Vec<_> = numbers().take(chain.period().min(warmup) as usize).collect();
        pipeline.run(first.into_iter().cycle().take(warmup as usize)).for_each(drop);

        job.barrier();
        let start = Instant::now();
        let is_in_time = |_: &u64| {
            flags.minutes.is_none_or(|minutes| start.elapsed().as_secs_f64() < 60.0 * minutes)
        };
        let due = if flags.minutes.is_none() { format!(" of {count}") } else { String::new() };
        let mut shown = Duration::ZERO;
        let ranks = job.merge(pipeline.run(numbers().take_while(is_in_time)), |event| {
            let Finished { number, route, result } = event;
            match result {
                Ok(summary) => {
                    throughput.events += 1;
                    throughput.routes.entry(route).or_default()[1] += 1;
                    take(number, summary)?;
                }
                Err(failure) => {
                    throughput.failed += 1;
                    note(C::NAME, Failure { event: chain.id(number), ..failure });
                }
            }
            throughput.time = start.elapsed();
            if throughput.time > shown + PROGRESS {
                shown = throughput.time;
                let done = throughput.events + throughput.failed;
                note(C::NAME, format_args!("{done}{due} events after {shown:.0?}"));
            }
            Ok(())
        })?;
        let distinct = throughput.events.min(chain.period());
        Ok(Throughput { ranks, distinct, ..throughput })
    }
}
