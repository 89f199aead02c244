//! Ordinary kernels, written as a user first writes them, beside the same algorithms in C++ with
//! OpenMP and in CUDA.
//!
//! The kernels stand for code that nobody has tuned, so a slow one is mended in the library and
//! not here. `native/ordinary/` has their baselines, which make the same inputs and checksums.

mod baseline;
mod cases;
mod inputs;
mod report;
mod timing;

use anyhow::{Context, Result, ensure};
use vicugna::{AnyBackend, AnyDevice, Backend, Device, Queue};

use crate::Native;
use crate::baseline::stream::Place;
pub use baseline::Baselines;
pub use cases::{Case, Set};
pub use report::{Comparison, Line, Row, heading, means};
use timing::Stopwatch;
pub use timing::{Durations, Outcome};

/// What to measure.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// The names of the kernels. With none, all of them run.
    pub only: &'a [String],
    /// A factor on the size of every problem.
    pub scale: f64,
    /// How long each kernel and each baseline runs.
    pub durations: Durations,
}

/// Every case, in the order of the table.
pub fn cases() -> Vec<Case> {
    cases::all::<AnyBackend<true>>().into_iter().map(|(case, _)| case).collect()
}

/// Runs each kernel with no baseline, and gives its outcome to `found`.
pub fn run(
    device: &AnyDevice,
    settings: Settings<'_>,
    found: &mut dyn FnMut(Case, Result<Outcome>),
) -> Result<()> {
    let known: Vec<_> = cases().iter().map(|case| case.name).collect();
    for name in settings.only {
        ensure!(known.contains(&&**name), "no kernel is `{name}`; use one of {}", known.join(", "));
    }
    match device {
        AnyDevice::Native(device) => run_on(device, settings, found),
        AnyDevice::Traced(device) => run_on(device, settings, found),
    }
}

fn run_on<B: Backend>(
    device: &Device<B>,
    settings: Settings<'_>,
    found: &mut dyn FnMut(Case, Result<Outcome>),
) -> Result<()> {
    for (case, measure) in cases::all::<B>() {
        if settings.only.is_empty() || settings.only.iter().any(|name| name == case.name) {
            // A queue of its own keeps one kernel's failure from the next.
            let queue = Queue::new(device)?;
            let stopwatch = Stopwatch::new(&queue, settings.durations);
            found(case, measure(&stopwatch, case.size(settings.scale)));
        }
    }
    Ok(())
}

/// Times each kernel beside its baseline, checks that they agree, and shows each line of the table
/// as soon as that is known.
pub fn compare<B: Backend>(
    device: &Device<B>,
    settings: Settings<'_>,
    baselines: &mut Baselines,
    show: &mut dyn FnMut(&Line),
) -> Result<Vec<Row>> {
    let info = device.info();
    let backend = device.backend_name();
    let place = if B::IS_NATIVE {
        Some(Place::Cpu(info.accelerator.units))
    } else {
        Native::like(device.index(), info)?.map(|gpu| Place::Cuda(gpu.context.ordinal()))
    };

    let mut rows = Vec::new();
    run(&AnyDevice::of(device), settings, &mut |case, ours| {
        let size = case.size(settings.scale);
        let row = ours.and_then(|ours| {
            let mut note = |text| show(&Line::Note(text));
            let baseline = match place {
                Some(place) => {
                    baselines.best(case, size, place, settings.durations, ours, &mut note)?
                }
                // This device has no baseline to race, but the one in C++ can check its result.
                None => baselines
                    .best(case, size, Place::Cpu(1), Durations::ONCE, ours, &mut note)
                    .map(|_| None)?,
            };
            Ok(Row { kernel: case.name, set: case.set, backend, size, ms: ours.ms, baseline })
        });
        match row.context(case.name) {
            Ok(row) => {
                show(&Line::Row(row));
                rows.push(row);
            }
            Err(error) if error.downcast_ref().is_some_and(|cause| info.explains(cause)) => {
                show(&Line::Note(format!("{error:#}")));
            }
            Err(error) => show(&Line::Failure(format!("{error:#}"))),
        }
    })?;
    Ok(rows)
}
