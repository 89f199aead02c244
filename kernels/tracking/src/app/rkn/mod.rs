//! `rkn`: tracks through a field, and back.

mod options;
mod report;
mod tracks;
mod trip;

use vicugna::prelude::*;
use vicugna::{BATCH, Queue, with_backend};
use vicugna_app::Hardware;
use vicugna_matrix::Symmetric8;

use super::part_bytes;
use crate::Status;
pub use options::Options;
use report::Report;
pub use tracks::simulated;
pub use trip::{Course, Goal, RoundTrip, Snapshot};

/// Runs the program in the precision `F`, and gives what it prints.
pub fn outcome<F: Float>(options: &Options) -> anyhow::Result<String> {
    let course = options.course::<F>()?;
    if let Some(language) = options.emit {
        return Ok(language.write(&course.trace()?));
    }
    with_backend!(options.placement.kind::<F>()?, B => run::<F, B>(options, &course))
}

fn run<F: Float, B: Backend>(options: &Options, course: &Course<F>) -> anyhow::Result<String> {
    let device = options.placement.open::<B>("rkn")?;
    let (queue, mut report) = (Queue::new(&device)?, Report::default());
    let mut output = tracks::create(options, course.errors.is_some())?;
    let mut input: Box<dyn Iterator<Item = _>> = match &options.tracks {
        Some(path) => Box::new(tracks::read::<F>(path)?),
        None => Box::new((0..options.ntrks).map(|k| Ok((k as i64, simulated(options.seed, k))))),
    };

    let at_once = (part_bytes(&device) / Symmetric8::<F>::BYTES / BATCH * BATCH).min(1 << 20);
    loop {
        let (ids, starts): (Vec<_>, Vec<_>) =
            input.by_ref().take(at_once).collect::<Result<_, _>>()?;
        if ids.is_empty() {
            break;
        }
        let (mut trip, has_files) =
            (RoundTrip::new(&queue, course, &starts)?, options.tracks.is_some());
        report.time += options.runs.time(has_files, &queue, ids.len(), |rows| trip.launch(rows))?;

        let [(far, far_errors), (back, back_errors)] = trip.finish()?;
        let (far_errors, back_errors) = (far_errors.read()?, back_errors.read()?);
        for (k, (far, back)) in far.read()?.iter().zip(back.read()?.iter()).enumerate() {
            let outcome = report.add(&starts[k], &far, &back);
            if let (Status::Ok, Some(start), Some(far), Some(back)) =
                (outcome.0, course.covariance(&starts[k]), far_errors.get(k), back_errors.get(k))
            {
                report.add_covariance([start, far, back]);
            }
            if let Some(writer) = &mut output {
                tracks::write(writer, (ids[k], &far, far_errors.get(k)), outcome)?;
            }
        }
    }
    output.map(|writer| writer.finish()).transpose()?;
    Ok(report.render(Hardware::of(&device), options))
}
