//! The chain on a plain array of pixels, as Python and C hold it.

use std::future::ready;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use vicugna::pipeline::{Graph, Pipeline, Route};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Queue, ReadOnly};
use vicugna_arrays::{ArrayError, Spans, check_range};

use crate::chain::add_after_digis;
use crate::events::Simulation;
use crate::origin::Origin;
use crate::stages::digis;
use crate::{Detail, Reconstruction, Setup, cuts};

/// The events that a GPU has in flight.
const GPU_STREAMS: usize = 8;
/// How often a reconstruction asks whether it is to go on.
const PATIENCE: Duration = Duration::from_millis(50);

/// Where a detector and its events come from.
#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    /// The simulation of CMS.
    Simulation {
        /// The mean number of further collisions in an event.
        pileup: f64,
        /// The seed of its random numbers.
        seed: u64,
    },
    /// A folder of either kind that `pixeltrack --data` reads.
    Folder(&'a Path),
}

/// A detector with its cuts.
pub struct Tracker {
    origin: Origin,
    setup: Arc<Setup>,
}

/// The tracks and vertices of some events, in columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// Where each event's tracks start, and where the last one's end.
    pub track_offsets: Vec<i64>,
    /// q, pT, η, φ, tip, zip and χ² for each degree of freedom, each as a column.
    pub tracks: [Vec<f32>; 7],
    /// Each track's vertex among those of its event, or −1.
    pub track_vertex: Vec<i32>,
    /// Where each track's hits start, and where the last one's end.
    pub hit_offsets: Vec<i64>,
    /// The row in the input of the highest pixel of each hit, from the inside out.
    pub hit_pixel: Vec<i64>,
    /// Where each event's vertices start, and where the last one's end.
    pub vertex_offsets: Vec<i64>,
    /// z, its error, χ² and ΣpT², each as a column.
    pub vertices: [Vec<f32>; 4],
    /// The number of each vertex's tracks.
    pub vertex_tracks: Vec<i32>,
}

impl Found {
    fn new() -> Self {
        Self {
            track_offsets: vec![0],
            hit_offsets: vec![0],
            vertex_offsets: vec![0],
            ..Self::default()
        }
    }

    /// Appends an event whose pixels start at the row `first`.
    fn push(&mut self, event: &Reconstruction, first: usize) {
        for (track, vertex) in &event.tracks {
            self.tracks
                .iter_mut()
                .zip(track.numbers())
                .for_each(|(column, number)| column.push(number));
            self.track_vertex.push(vertex.map_or(-1, |vertex| vertex as i32));
            self.hit_pixel.extend(track.words().iter().map(|word| first as i64 + i64::from(*word)));
            self.hit_offsets.push(self.hit_pixel.len() as i64);
        }
        for vertex in &event.vertices {
            let numbers = [vertex.z, vertex.error, vertex.chi2, vertex.pt2];
            self.vertices.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
            self.vertex_tracks.push(vertex.tracks as i32);
        }
        self.track_offsets.push(self.track_vertex.len() as i64);
        self.vertex_offsets.push(self.vertex_tracks.len() as i64);
    }
}

/// `counts` are those of the detector's modules, and of a module's rows and columns.
#[kernel]
fn check_pixels<A: Acc>(acc: &A, pixels: View<[i32; 4]>, counts: [u32; 3]) {
    let [modules, rows, columns] = counts;
    for i in acc.elements(pixels.len()) {
        let [module, row, column, adc] = pixels[i].map(|number| number as u32);
        assert!(
            module < modules,
            "`pixels` has a module in row {i} that is not one of the {modules}"
        );
        let is_inside = row < rows && column < columns;
        assert!(
            is_inside,
            "`pixels` has a pixel in row {i} that is outside a module's {rows} by {columns}"
        );
        assert!(adc < 256, "`pixels` has an ADC count in row {i} that is not from 0 to 255");
    }
}

fn wrong(argument: &str, error: impl Into<anyhow::Error>) -> ArrayError {
    ArrayError::Argument(format!("`{argument}`: {:#}", error.into()))
}

impl Tracker {
    /// `cuts` is a JSON text with those that differ from the detector's own. `triplets` keeps tracks of three hits too.
    pub fn new(data: Data, cuts: Option<&str>, triplets: bool) -> Result<Self, ArrayError> {
        let origin = match data {
            Data::Simulation { pileup, seed } => {
                check_range("pileup", pileup, 0.0..=1e3)?;
                Origin::Simulation(Simulation::new(pileup, seed))
            }
            Data::Folder(path) => Origin::folder(path).map_err(|error| wrong("data", error))?,
        };
        let (_, detector, own_cuts) = origin.detector();
        let mut cuts =
            cuts::file::apply(cuts.unwrap_or("{}"), &own_cuts, |cuts| cuts.check(detector.layers))
                .map_err(|error| wrong("cuts", error))?;
        if triplets {
            cuts.pattern.min_hits = 3;
        }
        let setup = Setup::new(detector.clone(), cuts).map_err(|error| wrong("cuts", error))?;
        Ok(Self { origin, setup })
    }

    /// The module, row, column and ADC count of each pixel of an event, which is counted from 0.
    pub fn pixels_of_event(&self, index: usize) -> Result<Vec<[i32; 4]>, ArrayError> {
        let check_index =
            |count: usize| check_range("index", index as f64, 0.0..=count as f64 - 1.0);
        let event = match &self.origin {
            Origin::Simulation(simulation) => simulation.event(index as u64),
            Origin::TrackMl(folder, ids) => {
                check_index(ids.len())?;
                folder.event(ids[index], false).map_err(|error| wrong("data", error))?
            }
            Origin::Patatrack(folder) => {
                check_index(folder.event_count())?;
                folder.event(index).map_err(|error| wrong("data", error))?
            }
        };
        Ok(digis::unpack(self.setup.detector(), &event.payloads))
    }

    /// Reconstructs the events that `offsets` divide the pixels into, or one with all of them, after the work on `queue`.
    ///
    /// It calls `go_on` now and then, and an error from that ends it.
    pub fn reconstruct<B: Backend, E: From<ArrayError>>(
        &self,
        queue: &Queue<B>,
        pixels: ReadOnly<Buffer<[i32; 4], B>>,
        offsets: Option<&Buffer<i64, B>>,
        mut go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<Found, E> {
        let ranges = self.check(queue, &pixels, offsets)?;
        let info = queue.device().info();
        let streams = if info.shares_host_memory { info.accelerator.units } else { GPU_STREAMS };
        let streams = streams.min(ranges.len()).max(1);
        let route = self.route(queue.device(), pixels, ranges.clone());
        let pipeline = Pipeline::new(streams, streams, vec![(1.0, route)])
            .map_err(|error| ArrayError::Other(error.into()))?;

        let mut events = vec![Reconstruction::default(); ranges.len()];
        let mut running = pipeline.run(0..ranges.len() as u64);
        while !running.is_done() {
            if let Some(finished) = running.next_within(PATIENCE) {
                let event = finished.result.map_err(|failure| ArrayError::Other(failure.into()))?;
                events[finished.number as usize] = event;
            }
            go_on()?;
        }
        let mut found = Found::new();
        events.iter().zip(&ranges).for_each(|(event, range)| found.push(event, range.start));
        Ok(found)
    }

    /// Waits for the queue, and gives the rows of each event if all pixels exist.
    fn check<B: Backend>(
        &self,
        queue: &Queue<B>,
        pixels: &Buffer<[i32; 4], B>,
        offsets: Option<&Buffer<i64, B>>,
    ) -> Result<Vec<Range<usize>>, ArrayError> {
        let detector = self.setup.detector();
        let counts =
            [detector.sensors.len() as u32, detector.axes[0].count, detector.axes[1].count];
        queue.enqueue(WorkDiv::covering(pixels.len()), check_pixels::task(pixels, counts))?;
        if let Some(offsets) = offsets {
            return Spans::new(queue, offsets, pixels.len())?.download(queue);
        }
        queue.wait()?;
        Ok(std::iter::once(0..pixels.len()).collect())
    }

    fn route<B: Backend>(
        &self,
        device: &Device<B>,
        pixels: ReadOnly<Buffer<[i32; 4], B>>,
        ranges: Vec<Range<usize>>,
    ) -> Route<Reconstruction> {
        let mut graph = Graph::new();
        let setup = self.setup.clone();
        let digis = graph.add("digis", device, (), move |step, ()| {
            let own = pixels.slice(ranges[step.number() as usize].clone()).map_err(Into::into);
            ready(own.and_then(|own| digis::run_on_pixels(step.queue(), &setup, &own)))
        });
        let chain = (&self.setup, Detail::Tracks);
        let found = add_after_digis(&mut graph, (device, device), chain, digis);
        graph.finish(device.backend_name(), found)
    }
}
