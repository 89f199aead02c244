//! The events in a folder of ACTS's files, or of TrackML's.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use vicugna_app::numbers;
use vicugna_matrix::{add_scaled, dot};
use vicugna_pixel::events::files::{Parts, detector_file, list_events};
use vicugna_pixel::events::trackml;
use vicugna_table::{Reader, Row};
use vicugna_tracking::Surface;

use super::{Event, Particle, Truth};
use crate::Measurement;
use crate::detector::Detector;
use crate::detector::file::{self, Described, Format, Name};

const PARTS: [&str; 5] = ["measurements", "hits", "truth", "pixel-labels", "particles"];
const OF_ACTS: [&str; 6] =
    ["measurement_id", "geometry_id", "local0", "local1", "var_local0", "var_local1"];
const OF_TRACKML: [&str; 7] = ["hit_id", "volume_id", "layer_id", "module_id", "x", "y", "z"];
const OF_PARTICLES: [&str; 9] =
    ["particle_id", "vx", "vy", "vz", "px", "py", "pz", "q", "particle_type"];
const ELECTRON: u64 = 11;

/// Why files give no events.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DataError {
    #[error(transparent)]
    Table(#[from] vicugna_table::Error),
    #[error(transparent)]
    Files(trackml::DataError),
    #[error("cannot list {}: {cause}; give a folder of ACTS's or TrackML's files", path.display())]
    List { path: PathBuf, cause: io::Error },
    #[error("{} has no files named like event000000000-measurements.csv or event000021000-hits.csv, plain or .gz, with up to 9 digits", .0.display())]
    Empty(PathBuf),
    #[error("{} has {count} events, and none with the index {index}", path.display())]
    NoSuchEvent { path: PathBuf, index: usize, count: usize },
}

/// A folder of events, with its `detectors.csv`.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    format: Format,
    described: Described,
    /// By id, each with its files.
    events: Vec<(u64, Parts)>,
}

/// A variance of ACTS's. It writes 0 for a coordinate that is not measured, and others leave it empty or infinite.
fn variance(row: &Row, column: usize) -> Result<f32, vicugna_table::Error> {
    let text = row.text(column);
    if text.is_empty() || text.parse() == Ok(f64::INFINITY) {
        return Ok(Measurement::UNMEASURED);
    }
    match row.f64(column)? {
        0.0 => Ok(Measurement::UNMEASURED),
        value if value as f32 >= Measurement::LEAST_VARIANCE => {
            Ok(value.min(Measurement::UNMEASURED.into()) as f32)
        }
        _ => Err(row.error(
            column,
            "a variance must be at least 1e-12, or be 0 or empty if the coordinate is not measured",
        )),
    }
}

impl Folder {
    /// Lists the events, and reads the detector. With any file of measurements, the folder is one of ACTS's.
    pub fn open(path: &Path) -> Result<Self, DataError> {
        let events = list_events(path, &PARTS).map_err(|error| match error {
            trackml::DataError::List { path, cause } => DataError::List { path, cause },
            other => DataError::Files(other),
        })?;
        let has = |part: &str| events.values().any(|files| files.contains_key(part));
        let format = match (has("measurements"), has("hits")) {
            (true, _) => Format::Acts,
            (false, true) => Format::TrackMl,
            (false, false) => return Err(DataError::Empty(path.into())),
        };
        let described = file::read(&detector_file(path), format)?;
        Ok(Self { path: path.into(), format, described, events: events.into_iter().collect() })
    }

    /// Whose files it has.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its detector.
    pub fn detector(&self) -> &Detector {
        &self.described.detector
    }

    /// The ids of its events, in rising order.
    pub fn ids(&self) -> Vec<u64> {
        self.events.iter().map(|(id, _)| *id).collect()
    }

    /// Reads the event with an index, and its truth if that is wanted and there.
    pub fn event(&self, index: usize, wants_truth: bool) -> Result<Event, DataError> {
        let absent =
            || DataError::NoSuchEvent { path: self.path.clone(), index, count: self.events.len() };
        let (id, files) = self.events.get(index).ok_or_else(absent)?;
        let file = |part| {
            let missing = || {
                DataError::Files(trackml::DataError::Missing {
                    path: self.path.clone(),
                    id: *id,
                    part,
                })
            };
            files.get(part).ok_or_else(missing)
        };
        let event = self.measurements(file(if self.format == Format::Acts {
            "measurements"
        } else {
            "hits"
        })?)?;
        let truth = match file("truth").or(file("pixel-labels")) {
            Ok(labels) if wants_truth => {
                Some(self.truth(&event, labels, file("particles")?, file("truth").is_ok())?)
            }
            _ => None,
        };
        Ok(Event { truth, ..event })
    }

    fn measurements(&self, path: &Path) -> Result<Event, DataError> {
        let mut reader =
            Reader::open(path, if self.format == Format::Acts { &OF_ACTS } else { &OF_TRACKML })?;
        let mut event = Event::default();
        let mut seen = HashSet::new();
        while let Some(row) = reader.next_row()? {
            let id = row.i64(0)?;
            if !seen.insert(id) {
                return Err(row
                    .error(0, "the hit is on an earlier line too; give each its own id")
                    .into());
            }
            event.ids.push(id);
            event.measurements.push(self.measurement(&row)?);
        }
        Ok(event)
    }

    fn measurement(&self, row: &Row) -> Result<Measurement, vicugna_table::Error> {
        let known = self.described.indices.get(&Name::in_row(row, 1, self.format)?);
        let sensor = *known.ok_or_else(|| row.error(1, "detectors.csv has no such sensor"))?;
        let own = &self.detector().sensors()[sensor as usize];
        let mut height = 0.0;
        let mut measurement = Measurement { sensor, local: own.middle, variances: [0.0; 2] };
        if self.format == Format::Acts {
            measurement.variances = [variance(row, 4)?, variance(row, 5)?];
            for i in (0..2).filter(|i| measurement.variances[*i] < Measurement::UNMEASURED) {
                measurement.local[i] = row.f32(2 + i)?;
            }
        } else {
            let position = numbers::<f32, 3>(row, 4)?;
            height = dot(own.plane().normal(), add_scaled(position, -1.0, own.origin));
            measurement.local = own.plane().local(position);
            measurement.variances = self.described.variances[sensor as usize];
        }
        if measurement.dimensions() == 0 {
            return Err(row.error(4, "neither coordinate has a variance"));
        }
        if height.abs() >= Measurement::ASTRAY || !measurement.is_on(own) {
            let column = if self.format == Format::Acts { 2 } else { 4 };
            return Err(row.error(column, "the hit is not on its sensor; check its units, and that detectors.csv is this event's"));
        }
        Ok(measurement)
    }

    /// Where the labels are `whole`, a hit without one is noise. Otherwise they cover only the pixels, and the particles
    /// that are wanted are those with labels on four layers, as in `pixeltrack`.
    fn truth(
        &self,
        event: &Event,
        labels: &Path,
        particles: &Path,
        is_whole: bool,
    ) -> Result<Truth, DataError> {
        let is_acts = self.format == Format::Acts;
        let sensors = event
            .measurements
            .iter()
            .map(|measurement| &self.detector().sensors()[measurement.sensor as usize]);
        let layer_of: HashMap<_, _> =
            event.ids.iter().zip(sensors).map(|(id, sensor)| (*id, sensor.layer)).collect();
        let mut truth = Truth::default();
        let mut layers = HashMap::<i64, HashSet<u32>>::new();
        let mut reader = Reader::open(
            labels,
            &[if is_acts { OF_ACTS[0] } else { OF_TRACKML[0] }, "particle_id"],
        )?;
        while let Some(row) = reader.next_row()? {
            let hit = row.i64(0)?;
            let particle = row.i64(1)?.max(0);
            let layer = layer_of
                .get(&hit)
                .ok_or_else(|| row.error(0, format!("the event has no hit {hit}")))?;
            truth.add_hit(hit, particle);
            layers.entry(particle).or_default().insert(*layer);
        }
        if is_whole {
            event.ids.iter().for_each(|id| _ = truth.makers.entry(*id).or_insert(0));
        }

        // TrackML's own files do not say what kind a particle is.
        let mut reader = Reader::open(particles, &OF_PARTICLES[..if is_acts { 9 } else { 8 }])?;
        while let Some(row) = reader.next_row()? {
            let id = row.i64(0)?;
            let particle = Particle {
                id,
                charge: row.f32(7)?,
                vertex: numbers(&row, 1)?,
                momentum: numbers(&row, 4)?,
                layers: 0,
            };
            let is_wanted = if is_whole {
                truth.is_findable(&particle) && !(is_acts && row.i64(8)?.unsigned_abs() == ELECTRON)
            } else {
                Truth::is_prompt(&particle)
                    && layers.get(&id).is_some_and(|layers| layers.len() >= 4)
            };
            truth.wanted.extend(is_wanted.then_some(particle));
        }
        Ok(truth)
    }
}
