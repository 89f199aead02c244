//! The data folder of Patatrack's standalone program, `pixeltrack-standalone`.
//!
//! Its files are C++ structs as x86-64 lays them out. They have no magic number, version or checksum,
//! so the readers check their contents against each other and against CMS's detector.

mod cabling;
mod counts;
mod events;
mod export;
mod file;
mod gains;
mod geometry;

use std::path::{Path, PathBuf};

pub use counts::EventCounts;
pub use export::Export;
pub use file::FileError;
pub use geometry::read_geometry;

use crate::detector::Detector;
use crate::events::Event;
use events::RawFile;

/// The name of the file of events.
pub const RAW: &str = "raw.bin";
/// The name of the file of modules.
pub const GEOMETRY: &str = "cpefast.bin";
const FEDS: &str = "fedIds.bin";
const CABLING: &str = "cablingMap.bin";
const GAINS: &str = "gain.bin";
const BEAM_SPOT: &str = "beamspot.bin";

/// A folder whose detector has been read, and whose events have been listed.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    detector: Detector,
    raw: RawFile,
}

impl Folder {
    /// Whether a folder has any of the files that one of these needs.
    pub fn is_at(path: &Path) -> bool {
        [RAW, FEDS, CABLING, GAINS, GEOMETRY, BEAM_SPOT].iter().any(|name| path.join(name).exists())
    }

    /// Reads the detector, and checks the structure of every event.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let geometry = read_geometry(&path.join(GEOMETRY))?;
        let beam_spot = geometry::read_beam_spot(&path.join(BEAM_SPOT))?;
        let feds = cabling::read_feds(&path.join(FEDS))?;
        let chips = cabling::read_chips(&path.join(CABLING), &feds, &geometry)?;
        let (gains, calibration) = gains::read(&path.join(GAINS))?;
        let detector = geometry.detector(chips, gains, calibration, beam_spot);
        Ok(Self { path: path.into(), detector, raw: RawFile::open(&path.join(RAW), feds)? })
    }

    /// Its detector.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// The number of its events, which is at least 1.
    pub fn event_count(&self) -> usize {
        self.raw.event_count()
    }

    /// Reads an event, counted from 0. It has no truth.
    pub fn event(&self, index: usize) -> Result<Event, FileError> {
        self.raw.event(index)
    }

    /// Reads the counts that each event is expected to have.
    pub fn counts(&self) -> Result<Vec<EventCounts>, FileError> {
        counts::read(&self.path, self.event_count())
    }
}
