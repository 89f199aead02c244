//! The chain on a plain array of pixels, as Python and C hold it.

use std::future::ready;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use vicugna::pipeline::{Graph, Route};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Queue, ReadOnly};
use vicugna_arrays::{ArrayError, check_range};

use crate::chain::add_after_digis;
use crate::columns::{Found, rows_of_events, run_events, wrong};
use crate::events::Simulation;
use crate::origin::Origin;
use crate::stages::digis;
use crate::{Detail, Reconstruction, Setup, cuts};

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
    /// It calls `go_on` now and then, and an error from that ends it. A track's numbers are q, pT, η, φ, tip, zip and χ² for
    /// each degree of freedom. A hit's row is that of its highest pixel.
    pub fn reconstruct<B: Backend, E: From<ArrayError>>(
        &self,
        queue: &Queue<B>,
        pixels: ReadOnly<Buffer<[i32; 4], B>>,
        offsets: Option<&Buffer<i64, B>>,
        go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<Found<7>, E> {
        let detector = self.setup.detector();
        let counts =
            [detector.sensors.len() as u32, detector.axes[0].count, detector.axes[1].count];
        let check = check_pixels::task(&*pixels, counts);
        queue.enqueue(WorkDiv::covering(pixels.len()), check).map_err(ArrayError::from)?;
        let ranges = rows_of_events(queue, offsets, pixels.len())?;
        let route = self.route(queue.device(), pixels, ranges.clone());
        let events = run_events(queue.device(), route, ranges.len(), go_on)?;

        let mut found = Found::default();
        for (event, rows) in events.iter().zip(&ranges) {
            for (track, vertex) in &event.tracks {
                found.push_track(track.numbers(), *vertex, rows.start, track.words());
            }
            found.end_event(&event.vertices);
        }
        Ok(found)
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
