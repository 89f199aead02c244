//! Times work by its device's own clock, for the profile and for tuning.
//!
//! Timed markers go round the work, and are read when it retires. So measuring never waits.

mod profile;
mod table;
mod trace;
mod tuning;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

pub use profile::{Activity, Row, note_in_profile};
pub use tuning::{Trial, Tunings};

use crate::Error;
use crate::backend::{Launcher, Marker, Timing};

/// The stopwatch of one piece of work, and who wants to know its time.
pub struct Watch {
    markers: OnceLock<[Arc<dyn Marker>; 2]>,
    entry: Option<(Arc<Row>, Activity)>,
    trial: Option<Trial>,
    /// The tuned division could not run, and the usual one took its place.
    is_replaced: AtomicBool,
}

impl Watch {
    /// One, if anybody does.
    pub fn new(
        row: Option<&Arc<Row>>,
        activity: Activity,
        trial: Option<Trial>,
    ) -> Option<Arc<Self>> {
        let entry = row.map(|row| (row.clone(), activity));
        let (markers, is_replaced) = Default::default();
        (entry.is_some() || trial.is_some())
            .then(|| Arc::new(Self { markers, entry, trial, is_replaced }))
    }

    /// Notes that the usual division runs instead of the tuned one.
    pub fn replace(&self) {
        self.is_replaced.store(true, Ordering::Relaxed);
    }

    /// Passes on the time of work that is done, unless it has failed.
    pub fn read(&self, has_failed: bool) {
        let is_replaced = self.is_replaced.load(Ordering::Relaxed);
        let markers = self.markers.get().filter(|_| !has_failed);
        let timed =
            markers.and_then(|[start, end]| Some((start, end.elapsed_since(&**start).ok()?)));
        if let (Some((row, activity)), Some((start, time))) = (&self.entry, timed) {
            let mut activity = *activity;
            activity.label.candidate.take_if(|_| is_replaced);
            row.add(activity, start, time);
        }
        if let Some(trial) = &self.trial {
            trial.report(timed.filter(|_| !is_replaced).map(|(_, time)| time));
        }
    }
}

/// Has `submit` put work on `stream`, between the markers of `watch`.
pub fn timed(
    watch: Option<&Watch>,
    stream: &mut dyn Launcher,
    submit: impl FnOnce(&mut dyn Launcher) -> Result<(), Error>,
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
