//! Events of the TrackML challenge, from its files.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use vicugna_app::numbers;
use vicugna_table::Reader;

pub use super::files::MAX_ID;
use super::files::{detector_file, list_events};
use super::{Event, Particle, Truth};
use crate::detector::Detector;
use crate::detector::trackml::{self, CM_IN_MM, Modules, pixel_module};
use crate::raw::wide_word;

/// ADC counts for a cell's value of 1. A pixel's values end below a half.
const COUNTS: f32 = 500.0;
const PARTS: [&str; 5] = ["cells", "hits", "truth", "pixel-labels", "particles"];

/// Why files give no events.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DataError {
    #[error(transparent)]
    Table(#[from] vicugna_table::Error),
    #[error("cannot list {}: {cause}; give a folder of TrackML files, or one with a raw.bin", path.display())]
    List { path: PathBuf, cause: io::Error },
    #[error("{} has no files named like event000021000-cells.csv or .csv.gz, with up to 9 digits, and no raw.bin", .0.display())]
    Empty(PathBuf),
    #[error("{} has no file of {part} for event {id}", path.display())]
    Missing { path: PathBuf, id: u64, part: &'static str },
    #[error("{} and {} are the same part of one event; keep one", .0.display(), .1.display())]
    Twice(PathBuf, PathBuf),
}

/// A folder of events, with its `detectors.csv`.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    detector: Detector,
    modules: Modules,
    /// By id, each with its files.
    events: Vec<(u64, HashMap<&'static str, PathBuf>)>,
}

impl Folder {
    /// Lists the events, and reads the detector.
    pub fn open(path: &Path) -> Result<Self, DataError> {
        let events = list_events(path, &PARTS)?;
        if events.is_empty() {
            return Err(DataError::Empty(path.into()));
        }
        let (detector, modules) = trackml::read(&detector_file(path))?;
        Ok(Self { path: path.into(), detector, modules, events: events.into_iter().collect() })
    }

    /// Its detector.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// The ids of its events, in rising order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u64> {
        self.events.iter().map(|(id, _)| *id)
    }

    /// Reads an event, and its truth if that is wanted and there.
    pub fn event(&self, id: u64, wants_truth: bool) -> Result<Event, DataError> {
        let files = self
            .events
            .binary_search_by_key(&id, |(id, _)| *id)
            .ok()
            .map(|found| &self.events[found].1);
        let file = |part| {
            files.and_then(|files| files.get(part)).ok_or_else(|| DataError::Missing {
                path: self.path.clone(),
                id,
                part,
            })
        };
        let modules = self.hits(file("hits")?)?;
        let event = self.cells(file("cells")?, &modules)?;
        let truth = match (file("truth").or(file("pixel-labels")), file("particles")) {
            (Ok(labels), Ok(particles)) if wants_truth => {
                Some(self.truth(labels, particles, &modules)?)
            }
            (Ok(_), Err(missing)) if wants_truth => return Err(missing),
            _ => None,
        };
        Ok(Event { truth, ..event })
    }

    /// The module of each hit, if that is a pixel module.
    fn hits(&self, path: &Path) -> Result<HashMap<i64, Option<u16>>, DataError> {
        let (mut reader, mut hits) = (
            Reader::open(path, &["hit_id", "volume_id", "layer_id", "module_id"])?,
            HashMap::new(),
        );
        while let Some(row) = reader.next_row()? {
            let find = |key| {
                self.modules
                    .get(&key)
                    .copied()
                    .ok_or_else(|| row.error(3, "detectors.csv has no such module"))
            };
            if hits.insert(row.i64(0)?, pixel_module(&row, 1)?.map(find).transpose()?).is_some() {
                return Err(row
                    .error(0, "the hit is on an earlier line too; give each its own id")
                    .into());
            }
        }
        Ok(hits)
    }

    fn cells(&self, path: &Path, modules: &HashMap<i64, Option<u16>>) -> Result<Event, DataError> {
        let (mut reader, mut cells) =
            (Reader::open(path, &["hit_id", "ch0", "ch1", "value"])?, Vec::new());
        let mut bare: HashMap<_, _> =
            modules.iter().filter(|(_, module)| module.is_some()).collect();
        while let Some(row) = reader.next_row()? {
            let hit = row.i64(0)?;
            let known = modules
                .get(&hit)
                .ok_or_else(|| row.error(0, format!("hit {hit} is not in the file of hits")))?;
            let Some(module) = *known else { continue };
            let line = |i: usize| {
                let (line, count) = (row.i64(1 + i)?, self.detector.axes[i].count);
                let inside = u32::try_from(line).ok().filter(|line| *line < count);
                inside.ok_or_else(|| {
                    row.error(1 + i, format!("a module has the channels 0 to {}", count - 1))
                })
            };
            let value = row.f64(3)?;
            if value < 0.0 {
                return Err(row.error(3, "a cell's value cannot be negative").into());
            }
            cells.push((module, value, [line(0)?, line(1)?], hit));
            bare.remove(&hit);
        }
        // The highest first, so that it labels its cluster even if the ADC cannot tell it from the next.
        cells.sort_by(|a, b| {
            a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then((a.2, a.3).cmp(&(b.2, b.3)))
        });
        let word = |(module, value, pixel, hit): (u16, f64, _, _)| {
            let (fed, word) =
                wide_word(module.into(), pixel, ((value as f32 * COUNTS).round() as u8).max(1));
            (fed, word, hit)
        };
        Ok(Event {
            hits_without_cells: bare.len(),
            ..Event::pack(cells.into_iter().map(word).collect())
        })
    }

    fn truth(
        &self,
        labels: &Path,
        particles: &Path,
        modules: &HashMap<i64, Option<u16>>,
    ) -> Result<Truth, DataError> {
        let (mut truth, mut layers) = (Truth::default(), HashMap::<i64, u32>::new());
        let mut reader = Reader::open(labels, &["hit_id", "particle_id"])?;
        while let Some(row) = reader.next_row()? {
            // Noise has the particle 0.
            if let (Some(Some(module)), particle @ 1..) = (modules.get(&row.i64(0)?), row.i64(1)?) {
                truth.of_hit.insert(row.i64(0)?, particle);
                *layers.entry(particle).or_default() |=
                    1 << self.detector.sensors[*module as usize].layer;
            }
        }
        let mut reader =
            Reader::open(particles, &["particle_id", "vx", "vy", "vz", "px", "py", "pz", "q"])?;
        while let Some(row) = reader.next_row()? {
            let (id, vertex) = (row.i64(0)?, numbers::<f32, 3>(&row, 1)?.map(|mm| mm * CM_IN_MM));
            let (momentum, charge, layers) =
                (numbers(&row, 4)?, row.f32(7)?, layers.remove(&id).unwrap_or(0));
            truth.particles.push(Particle { id, charge, vertex, momentum, layers });
        }
        Ok(truth)
    }
}
