//! Events, simulated or read.

mod folder;
mod simulate;

use std::collections::HashMap;
use std::path::Path;

pub use folder::{DataError, Folder};
pub use simulate::Simulation;
pub use vicugna_pixel::events::Particle;

use crate::detector::Detector;
use crate::detector::file::Format;
use crate::{Magnet, Measurement};

/// The field of the simulation, and the one that ACTS's files are taken to have.
const TESLA: f32 = 2.0;

/// One crossing of the beams.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// All that the finder reads.
    pub measurements: Vec<Measurement>,
    /// The id of each.
    pub ids: Vec<i64>,
    /// What really happened, if that is wanted and known.
    pub truth: Option<Truth>,
}

/// What validation compares with.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    /// The particles that ought to be found.
    pub wanted: Vec<Particle>,
    /// The id of the particle that made a measurement, or 0 for noise, by the measurement's id. One that has no entry is passed over.
    pub makers: HashMap<i64, i64>,
    /// The number of measurements that each particle made.
    pub counts: HashMap<i64, usize>,
}

impl Truth {
    fn add_hit(&mut self, hit: i64, particle: i64) {
        self.makers.insert(hit, particle);
        *self.counts.entry(particle).or_default() += 1;
    }

    /// Whether a particle starts within 1 mm of the beam line.
    fn is_prompt(particle: &Particle) -> bool {
        particle.vertex[0].hypot(particle.vertex[1]) < 1.0
    }

    /// Whether a particle is prompt, has |η| < 3, and has made 9 measurements or more.
    fn is_findable(&self, particle: &Particle) -> bool {
        let [px, py, pz] = particle.momentum;
        let has_hits = self.counts.get(&particle.id).is_some_and(|count| *count >= 9);
        Self::is_prompt(particle) && has_hits && (pz / px.hypot(py)).asinh().abs() < 3.0
    }
}

/// A detector with its events.
pub enum Origin {
    /// They are made up.
    Simulation(Simulation),
    /// They are read.
    Folder(Folder),
}

impl Origin {
    /// The folder at `path`, or else the simulation.
    pub fn open(path: Option<&Path>, pileup: f64, seed: u64) -> Result<Self, DataError> {
        path.map_or_else(
            || Ok(Self::Simulation(Simulation::new(pileup, seed))),
            |path| Folder::open(path).map(Self::Folder),
        )
    }

    /// What reports call the detector.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Simulation(_) => "simulation",
            Self::Folder(folder) if folder.format() == Format::Acts => "acts",
            Self::Folder(_) => "trackml",
        }
    }

    /// The detector.
    pub fn detector(&self) -> &Detector {
        match self {
            Self::Simulation(simulation) => simulation.detector(),
            Self::Folder(folder) => folder.detector(),
        }
    }

    /// The field that its events have, unless the user knows better.
    pub fn usual_magnet(&self) -> Magnet {
        match self {
            Self::Folder(folder) if folder.format() == Format::TrackMl => Magnet::trackml(),
            _ => Magnet::Uniform(TESLA),
        }
    }

    /// The event with an index, from 0.
    pub fn event(&self, index: u64, wants_truth: bool) -> Result<Event, DataError> {
        match self {
            Self::Simulation(simulation) => {
                let event = simulation.event(index);
                Ok(Event { truth: event.truth.filter(|_| wants_truth), ..event })
            }
            Self::Folder(folder) => folder.event(index as usize, wants_truth),
        }
    }
}
