//! The ordinary kernels, as a section of the table.

use anyhow::Result;
use vicugna::Backend;

use super::{App, Bench};
use crate::ordinary::{self, Durations, Line, Settings};

/// The most that a problem of the usual size takes, on the host and on the device.
const BYTES: f64 = 4e8;

pub fn measure<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<()> {
    bench.check_memory([(BYTES * bench.scale) as usize; 2])?;
    let durations = Durations::USUAL.scaled(bench.scale.min(1.0));
    let settings = Settings { only: &[], scale: bench.scale, durations };
    let backend = bench.backend();
    let log = &mut *bench.log;

    (log.show)(ordinary::heading());
    let mut show = |line: &Line| match line {
        Line::Row(_) => (log.show)(line.to_string()),
        Line::Note(text) => log.note(backend, Some(App::Ordinary), false, text.clone()),
        Line::Failure(text) => log.note(backend, Some(App::Ordinary), true, text.clone()),
    };
    let rows = ordinary::compare(bench.queue.device(), settings, bench.baselines, &mut show)?;
    ordinary::means(&rows).into_iter().for_each(&mut *log.show);
    log.results.ordinary.extend(rows);
    Ok(())
}
