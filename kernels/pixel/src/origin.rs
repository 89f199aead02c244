//! A detector with its events: the simulation, or a folder of either kind.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::cuts::Cuts;
use crate::detector::Detector;
use crate::events::{Simulation, trackml};
use crate::patatrack;

pub enum Origin {
    Simulation(Simulation),
    /// With its events' ids.
    TrackMl(trackml::Folder, Vec<u64>),
    Patatrack(patatrack::Folder),
}

impl Origin {
    /// Tells the two kinds of folder apart by their files.
    pub fn folder(path: &Path) -> Result<Self> {
        let has = |name: &str| path.join(name).exists();
        let is_trackml = has("detectors.csv") || has("detectors.csv.gz");
        ensure!(
            !(is_trackml && has(patatrack::RAW)),
            "{} has both a raw.bin and TrackML's detectors.csv; give each a folder of its own",
            path.display()
        );
        if !is_trackml && patatrack::Folder::is_at(path) {
            return Ok(Self::Patatrack(patatrack::Folder::open(path)?));
        }
        let folder = trackml::Folder::open(path)?;
        let ids = folder.ids().collect();
        Ok(Self::TrackMl(folder, ids))
    }

    /// The detector's name, itself, and its own cuts.
    pub fn detector(&self) -> (&'static str, &Detector, Cuts) {
        match self {
            Self::Simulation(simulation) => ("cms", simulation.detector(), Cuts::cms()),
            Self::TrackMl(folder, _) => ("trackml", folder.detector(), Cuts::trackml()),
            Self::Patatrack(folder) => ("cms", folder.detector(), Cuts::cms()),
        }
    }
}
