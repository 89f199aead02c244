//! Writes a simulation as a folder.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::file::{FileError, Writer};
use super::{BEAM_SPOT, CABLING, EventCounts, FEDS, GAINS, GEOMETRY, RAW};
use super::{cabling, counts, events, gains, geometry};
use crate::events::{Event, Simulation};

/// A folder that is being written. Older files in it stay until [`Export::finish`].
#[derive(Debug)]
pub struct Export {
    folder: PathBuf,
    /// The events so far. It has no name, so the system deletes it however the process ends.
    raw: File,
    counts: Vec<EventCounts>,
}

fn unwritable(path: &Path, cause: io::Error) -> FileError {
    FileError::new(path, format_args!("cannot write it: {cause}"))
}

impl Export {
    /// Makes the folder, if there is none.
    pub fn create(folder: &Path) -> Result<Self, FileError> {
        let raw = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        let raw = raw.map_err(|cause| unwritable(folder, cause))?;
        Ok(Self { folder: folder.into(), raw, counts: Vec::new() })
    }

    /// Adds the next event.
    pub fn add(&mut self, event: &Event, counts: EventCounts) -> Result<(), FileError> {
        self.counts.push(counts);
        let written = self.raw.write_all(&events::write(event).0);
        written.map_err(|cause| unwritable(&self.folder.join(RAW), cause))
    }

    /// Writes all nine files, with the detector of the simulation that made the events.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), FileError> {
        let detector = simulation.detector();
        let modules = simulation.geometry();
        let conditions = [
            (FEDS, cabling::write_feds(&detector.chips)),
            (CABLING, cabling::write_chips(&detector.chips, modules)),
            (GAINS, gains::write(&detector.gains, &detector.calibration)),
            (GEOMETRY, geometry::write_geometry(modules)),
            (BEAM_SPOT, geometry::write_beam_spot(detector.beam_spot, Simulation::beam_size())),
        ];
        // The old events go first and the new ones come last, so that an interrupted export leaves no
        // folder that can be read with the wrong detector.
        let raw = self.folder.join(RAW);
        if raw.exists() {
            fs::remove_file(&raw).map_err(|cause| unwritable(&raw, cause))?;
        }
        for (name, Writer(bytes)) in conditions.into_iter().chain(counts::write(&self.counts)) {
            let path = self.folder.join(name);
            fs::write(&path, bytes).map_err(|cause| unwritable(&path, cause))?;
        }
        let partial = raw.with_extension("part");
        let mut copy = || {
            self.raw.rewind()?;
            io::copy(&mut self.raw, &mut File::create(&partial)?)?;
            fs::rename(&partial, &raw)
        };
        copy().map_err(|cause| unwritable(&raw, cause))
    }
}
