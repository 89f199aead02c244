//! Times work by its device's own clock, for the profile and for tuning.
//!
//! Timed markers go round the work, and are read when it retires. So measuring never waits.

mod profile;
mod table;
mod trace;
mod tuning;

use std::sync::{Arc, OnceLock};

pub use profile::{Activity, Row};
pub use tuning::{Trial, Tunings};

use crate::backend::{Launcher, Marker, Timing};
use crate::{Backend, Error};

/// The stopwatch of one piece of work, and who wants to know its time.
pub struct Watch {
    markers: OnceLock<[Arc<dyn Marker>; 2]>,
    entry: Option<(Arc<Row>, Activity)>,
    trial: Option<Trial>,
}

impl Watch {
    /// One, if anybody does.
    pub fn new(
        row: Option<&Arc<Row>>,
        activity: Activity,
        trial: Option<Trial>,
    ) -> Option<Arc<Self>> {
        let entry = row.map(|row| (row.clone(), activity));
        (entry.is_some() || trial.is_some())
            .then(|| Arc::new(Self { markers: OnceLock::new(), entry, trial }))
    }

    /// Passes on the time of work that is done.
    pub fn read(&self) {
        let Some([start, end]) = self.markers.get() else { return };
        let Ok(time) = end.elapsed_since(&**start) else { return };
        if let Some((row, activity)) = &self.entry {
            row.add(*activity, start, time);
        }
        if let Some(trial) = &self.trial {
            trial.report(time);
        }
    }
}

/// Has `submit` put work on `stream`, between the markers of `watch`.
pub fn timed<B: Backend>(
    watch: Option<&Watch>,
    stream: &mut dyn Launcher<B>,
    submit: impl FnOnce(&mut dyn Launcher<B>) -> Result<(), Error>,
) -> Result<(), Error> {
    let start = watch.map(|_| stream.record(Timing::On)).transpose()?;
    submit(stream)?;
    // The work is under way, so an error here must not pass for its refusal.
    if let Some((watch, start)) = watch.zip(start)
        && let Ok(end) = stream.record(Timing::On)
    {
        watch.markers.get_or_init(|| [start, end]);
    }
    Ok(())
}
