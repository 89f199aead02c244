//! The finder on plain arrays with a row for each measurement, as Python and C hold them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use vicugna::pipeline::{Graph, Host, Route};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Queue};
use vicugna_arrays::{ArrayError, check_range, check_rows};
use vicugna_pixel::arrays::Data;
use vicugna_pixel::columns::{self, rows_of_events, run_events, wrong};
use vicugna_pixel::cuts::file;

use crate::cuts::Cuts;
use crate::detector::Sensor;
use crate::events::Origin;
use crate::{Finder, Magnet, Measurement, Reconstruction};

/// The field that events have.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// That which `trackfind` takes for their kind.
    Usual,
    /// So many tesla along z.
    Uniform(f64),
    /// A map in a file, of either kind that [`Magnet::read`] takes.
    Map(&'a Path),
}

/// The measurements of one event or many.
pub struct Input<'a, B: Backend> {
    /// The index of each one's sensor, among those of the detector in the order of their rows.
    pub sensor: &'a Buffer<i32, B>,
    /// Its two coordinates on that sensor.
    pub local: &'a Buffer<[f32; 2], B>,
    /// Their variances. That of a coordinate which is not measured is 0 or infinite.
    pub variance: &'a Buffer<[f32; 2], B>,
    /// Where each event's rows start, and where the last one's end. Without them all are of one event.
    pub offsets: Option<&'a Buffer<i64, B>>,
}

/// The arrays of an [`Input`] with one event, on the host.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "`Input` describes them")]
pub struct Event {
    pub sensor: Vec<i32>,
    pub local: Vec<[f32; 2]>,
    pub variance: Vec<[f32; 2]>,
}

/// The tracks and vertices of some events, in columns.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// A track's numbers are q, pT, η, φ, d0, z0 and χ², and then the errors of d0, z0, φ, θ and q/p.
    pub columns: columns::Found<12>,
    /// Each track's degrees of freedom.
    pub ndf: Vec<i32>,
    /// The number of its holes.
    pub holes: Vec<i32>,
}

/// A detector with its field and its cuts, and the events that came with it.
pub struct TrackFinder {
    origin: Origin,
    finder: Arc<Finder>,
}

#[kernel]
fn check_measurements<A: Acc>(
    acc: &A,
    sensors: View<Sensor>,
    sensor: View<i32>,
    local: View<[f32; 2]>,
    variance: View<[f32; 2]>,
    mut measurements: ViewMut<Measurement>,
) {
    for i in acc.elements(sensor.len()) {
        let index = sensor[i] as u32;
        let count = sensors.len();
        assert!((index as usize) < count, "`sensor` is not one of the {count} in row {i}");
        let mut variances = variance[i];
        for value in &mut variances {
            assert!(
                *value == 0.0 || *value >= Measurement::LEAST_VARIANCE,
                "`variance` is neither 0 nor at least 1e-12 in row {i}"
            );
            if *value == 0.0 {
                *value = Measurement::UNMEASURED;
            }
        }
        let own = &sensors[index as usize];
        let measurement = Measurement { sensor: index, local: local[i], variances }.completed(own);
        assert!(measurement.dimensions() > 0, "`variance` has no measured coordinate in row {i}");
        assert!(measurement.is_on(own), "`local` is not on its sensor in row {i}; give it in mm");
        measurements[i] = measurement;
    }
}

impl TrackFinder {
    /// `data` is the simulation, or a folder that `trackfind --data` reads. `cuts` is a JSON text with those that differ from the usual ones.
    pub fn new(data: Data, field: Field, cuts: Option<&str>) -> Result<Self, ArrayError> {
        let origin = match data {
            Data::Simulation { pileup, seed } => {
                check_range("pileup", pileup, 0.0..=1e3)?;
                Origin::open(None, pileup, seed)
            }
            Data::Folder(path) => Origin::open(Some(path), 0.0, 0),
        };
        let origin = origin.map_err(|error| wrong("data", error))?;
        let magnet = match field {
            Field::Usual => origin.usual_magnet(),
            Field::Uniform(tesla) => Magnet::Uniform(tesla as f32),
            Field::Map(path) => Magnet::read(path).map_err(|error| wrong("field", error))?,
        };
        magnet.central().map_err(|error| wrong("field", error))?;
        let finder = file::apply(cuts.unwrap_or("{}"), &Cuts::default(), Cuts::check)
            .and_then(|cuts| Ok(Finder::new(origin.detector().clone(), magnet, cuts)?))
            .map_err(|error| wrong("cuts", error))?;
        Ok(Self { origin, finder })
    }

    /// Simulates or reads the event with an index, from 0.
    pub fn event(&self, index: usize) -> Result<Event, ArrayError> {
        if let Origin::Folder(folder) = &self.origin {
            check_range("index", index as f64, 0.0..=folder.ids().len() as f64 - 1.0)?;
        }
        let read = self.origin.event(index as u64, false).map_err(|error| wrong("data", error))?;
        let mut event = Event::default();
        for Measurement { sensor, local, variances } in read.measurements {
            event.sensor.push(sensor as i32);
            event.local.push(local);
            let is_measured = |variance: f32| variance < Measurement::UNMEASURED;
            event.variance.push(variances.map(|it| if is_measured(it) { it } else { 0.0 }));
        }
        Ok(event)
    }

    /// Finds the tracks and vertices of each event, after the work on `queue`.
    ///
    /// It calls `go_on` now and then, and an error from that ends it.
    pub fn reconstruct<B: Backend, E: From<ArrayError>>(
        &self,
        queue: &Queue<B>,
        input: Input<B>,
        go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<Found, E> {
        let measurements = self.measurements(queue, &input)?;
        let ranges = rows_of_events(queue, input.offsets, measurements.len())?;
        let route = self.route(queue.device(), measurements, ranges.clone());
        let events = run_events(queue.device(), route, ranges.len(), go_on)?;

        let mut found = Found::default();
        for (event, rows) in events.iter().zip(&ranges) {
            for (track, vertex) in &event.tracks {
                let mut numbers = [0.0; 12];
                numbers[..7].copy_from_slice(&track.numbers());
                numbers[7..].copy_from_slice(&track.errors.to_array());
                found.columns.push_track(numbers, *vertex, rows.start, track.measurements());
                found.ndf.push(track.ndf as i32);
                found.holes.push(track.holes as i32);
            }
            found.columns.end_event(&event.vertices);
        }
        Ok(found)
    }

    /// Enqueues the check of each row, which makes a measurement of it.
    fn measurements<B: Backend>(
        &self,
        queue: &Queue<B>,
        input: &Input<B>,
    ) -> Result<Buffer<Measurement, B>, ArrayError> {
        let Input { sensor, local, variance, .. } = *input;
        let others = [("local", local.len()), ("variance", variance.len())];
        check_rows(sensor.len(), "row of `sensor`", &others)?;
        let tables = self.finder.tables(queue)?;
        let mut measurements = Buffer::zeroed_on(queue, sensor.len())?;
        let task =
            check_measurements::task(&tables.sensors, sensor, local, variance, &mut measurements);
        queue.enqueue(WorkDiv::covering(sensor.len()), task)?;
        Ok(measurements)
    }

    fn route<B: Backend>(
        &self,
        device: &Device<B>,
        measurements: Buffer<Measurement, B>,
        ranges: Vec<Range<usize>>,
    ) -> Route<Reconstruction> {
        let mut graph = Graph::new();
        let shared = Arc::new((self.finder.clone(), measurements));
        let found = graph.add("finder", device, (), move |step, ()| {
            let shared = shared.clone();
            let rows = ranges[step.number() as usize].clone();
            async move {
                let (finder, measurements) = &*shared;
                finder.find(&step, &*measurements.slice(rows)?).await.map(Host)
            }
        });
        graph.finish(device.backend_name(), found)
    }
}
