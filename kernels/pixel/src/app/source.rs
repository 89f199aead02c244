//! Where events come from.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use vicugna_app::note;

use super::NAME;
use super::options::Options;
use crate::cuts::Cuts;
use crate::detector::Detector;
use crate::events::trackml::{DataError, Folder, MAX_ID};
use crate::events::{Event, Simulation};

/// The most events that are kept in memory. Further ones are read when they are due, or repeat the
/// simulated ones.
const KEPT: u64 = 200;
const SIMULATED: u64 = 100;

enum Origin {
    Simulation(Simulation),
    /// With its events' ids.
    Files(Folder, Vec<u64>),
}

type Loaded = Result<Arc<Event>, Arc<DataError>>;

pub struct Source {
    origin: Origin,
    wants_truth: bool,
    kept: Vec<OnceLock<Loaded>>,
}

impl Source {
    pub fn open(options: &Options) -> Result<Self, DataError> {
        let origin = match options.data.as_deref().map(Folder::open).transpose()? {
            Some(folder) => {
                let ids = folder.ids().collect();
                Origin::Files(folder, ids)
            }
            None => Origin::Simulation(Simulation::new(options.pileup, options.seed)),
        };
        Ok(Self {
            origin,
            wants_truth: options.validates(),
            kept: vec![OnceLock::new(); KEPT as usize],
        })
    }

    /// The detector's name, itself, and its own cuts.
    pub fn detector(&self) -> (&'static str, &Detector, Cuts) {
        match &self.origin {
            Origin::Simulation(simulation) => ("cms", simulation.detector(), Cuts::cms()),
            Origin::Files(folder, _) => ("trackml", folder.detector(), Cuts::trackml()),
        }
    }

    /// The number of events after which they repeat.
    pub fn period(&self) -> u64 {
        match &self.origin {
            Origin::Simulation(_) => KEPT,
            Origin::Files(_, ids) => ids.len() as u64,
        }
    }

    /// The number to process if the user names none.
    pub fn usual_count(&self) -> u64 {
        if let Origin::Files(..) = self.origin { self.period() } else { SIMULATED }
    }

    /// What the output calls an event. Each further pass through files adds a tenth digit.
    pub fn id(&self, number: u64) -> u64 {
        match &self.origin {
            Origin::Simulation(_) => number,
            Origin::Files(_, ids) => {
                ids[(number % self.period()) as usize] + number / self.period() * MAX_ID
            }
        }
    }

    pub fn event(&self, number: u64) -> Loaded {
        let index = number % self.period();
        let load = || match &self.origin {
            Origin::Simulation(simulation) => {
                let event = simulation.event(index);
                Ok(Arc::new(Event { truth: event.truth.filter(|_| self.wants_truth), ..event }))
            }
            Origin::Files(folder, ids) => {
                let id = ids[index as usize];
                let event = folder.event(id, self.wants_truth)?;
                if let bare @ 1.. = event.hits_without_cells {
                    let warning = format!("event {id} has no cells for {bare} of its pixel hits");
                    note(NAME, format_args!("{warning}; is the file cut short?"));
                }
                Ok(Arc::new(event))
            }
        };
        self.kept.get(index as usize).map_or_else(load, |kept| kept.get_or_init(load).clone())
    }

    /// Loads those of these events that are kept. One that cannot be loaded fails when it is due.
    pub fn preload(&self, numbers: impl Iterator<Item = u64>) {
        let indices = numbers.take(self.period() as usize).map(|number| number % self.period());
        let kept: BTreeSet<_> = indices.filter(|index| *index < KEPT).collect();
        kept.into_par_iter().for_each(|index| _ = self.event(index));
    }
}
