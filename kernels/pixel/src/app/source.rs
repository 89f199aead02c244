//! Where events come from.

use std::sync::Arc;

use anyhow::{Context, Result};
use vicugna_app::note;

use super::NAME;
use super::options::Options;
use crate::cuts::Cuts;
use crate::detector::Detector;
use crate::events::trackml::{DataError, MAX_ID};
use crate::events::{Event, Simulation};
use crate::origin::Origin;
use crate::patatrack::{self, EventCounts, FileError};
use crate::shell::Kept;

/// The most events that are kept in memory. Further ones are read when they are due, or repeat the
/// simulated ones.
const KEPT: u64 = 200;
/// The most events of a `raw.bin` that are kept in memory. CERN's has 1,000, which the standalone
/// program also loads before its clock starts.
const KEPT_RAW: u64 = 1000;
const SIMULATED: u64 = 100;

fn simulation(options: &Options) -> Result<Simulation> {
    let Some(path) = &options.geometry else {
        return Ok(Simulation::new(options.pileup, options.seed));
    };
    let geometry = patatrack::read_geometry(path)?;
    let simulation = Simulation::in_geometry(geometry, options.pileup, options.seed);
    simulation.with_context(|| path.display().to_string())
}

fn period_of(origin: &Origin) -> u64 {
    match origin {
        Origin::Simulation(_) => KEPT,
        Origin::TrackMl(_, ids) => ids.len() as u64,
        Origin::Patatrack(folder) => folder.event_count() as u64,
    }
}

/// Why an event cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    TrackMl(DataError),
    #[error(transparent)]
    Patatrack(FileError),
}

type Loaded = Result<Arc<Event>, Arc<LoadError>>;

pub struct Source {
    origin: Origin,
    wants_truth: bool,
    /// The counts in a folder of the standalone program, if validation wants them.
    counts: Option<Vec<EventCounts>>,
    kept: Kept<Loaded>,
}

impl Source {
    pub fn open(options: &Options) -> Result<Self> {
        let origin = match &options.data {
            Some(path) => Origin::folder(path)?,
            None => Origin::Simulation(simulation(options)?),
        };
        let counts = match &origin {
            Origin::Patatrack(folder) if options.validation => Some(folder.counts()?),
            _ => None,
        };
        let kept = if let Origin::Patatrack(_) = origin { KEPT_RAW } else { KEPT };
        Ok(Self {
            kept: Kept::new(period_of(&origin), kept),
            origin,
            wants_truth: options.validates(),
            counts,
        })
    }

    /// The detector's name, itself, and its own cuts.
    pub fn detector(&self) -> (&'static str, &Detector, Cuts) {
        self.origin.detector()
    }

    /// The simulation, unless events come from files.
    pub fn simulation(&self) -> Option<&Simulation> {
        if let Origin::Simulation(simulation) = &self.origin { Some(simulation) } else { None }
    }

    /// Whether events are to be compared with the counts in their folder.
    pub fn has_counts(&self) -> bool {
        self.counts.is_some()
    }

    /// The counts that an event is to be compared with.
    pub fn expected_counts(&self, number: u64) -> Option<&EventCounts> {
        self.counts.as_ref().map(|counts| &counts[(number % self.period()) as usize])
    }

    /// The number of events after which they repeat.
    pub fn period(&self) -> u64 {
        period_of(&self.origin)
    }

    /// The number to process if the user names none.
    pub fn usual_count(&self) -> u64 {
        if self.simulation().is_some() { SIMULATED } else { self.period() }
    }

    /// What the output calls an event. Each further pass through files adds a tenth digit.
    pub fn id(&self, number: u64) -> u64 {
        let index = number % self.period();
        let pass = number / self.period();
        match &self.origin {
            Origin::Simulation(_) => number,
            Origin::TrackMl(_, ids) => ids[index as usize] + pass * MAX_ID,
            Origin::Patatrack(_) => index + pass * MAX_ID,
        }
    }

    pub fn event(&self, number: u64) -> Loaded {
        self.kept.get(number, |index| self.load(index))
    }

    fn load(&self, index: u64) -> Loaded {
        match &self.origin {
            Origin::Simulation(simulation) => {
                let event = simulation.event(index);
                Ok(Arc::new(Event { truth: event.truth.filter(|_| self.wants_truth), ..event }))
            }
            Origin::Patatrack(folder) => {
                Ok(Arc::new(folder.event(index as usize).map_err(LoadError::Patatrack)?))
            }
            Origin::TrackMl(folder, ids) => {
                let id = ids[index as usize];
                let event = folder.event(id, self.wants_truth).map_err(LoadError::TrackMl)?;
                if let bare @ 1.. = event.hits_without_cells {
                    let warning = format!("event {id} has no cells for {bare} of its pixel hits");
                    note(NAME, format_args!("{warning}; is the file cut short?"));
                }
                Ok(Arc::new(event))
            }
        }
    }

    /// Loads those of these events that are kept. One that cannot be loaded fails when it is due.
    pub fn preload(&self, numbers: impl Iterator<Item = u64>) {
        self.kept.preload(numbers, |index| self.load(index));
    }
}
