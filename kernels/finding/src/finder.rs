//! The stages, in their order.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vicugna::pipeline::{Cause, Conditions, Step};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, List, Queue};
use vicugna_pixel::Vertex;
use vicugna_pixel::cuts::CutsError;
use vicugna_pixel::cuts::check::require;
use vicugna_pixel::seeding::{Seeder, Vertices};
use vicugna_tracking::CURVATURE;

use crate::cuts::Cuts;
use crate::detector::{Detector, Layer, Navigator, Sensor};
use crate::magnet::OnDevice;
use crate::stages::ambiguity;
use crate::stages::candidate::{Candidate, Site};
use crate::stages::fit::fit_candidates;
use crate::stages::follow::{Way, follow_candidates};
use crate::stages::measurements::{self, Sorted};
use crate::stages::scene::Scene;
use crate::stages::seeds::{Alias, InnerLayers, Seeding};
use crate::{Magnet, Measurement, Track};

/// The hits that a candidate may lack after the way out, since the way in can find them.
const INNER_HITS: u32 = 2;

/// How many of each thing there were, in all rounds.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
#[expect(missing_docs, reason = "the names of results")]
pub struct Counts {
    pub measurements: usize,
    pub doublets: usize,
    pub tuples: usize,
    pub seeds: usize,
    pub tracks: usize,
    pub vertices: usize,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.measurements += other.measurements;
        self.doublets += other.doublets;
        self.tuples += other.tuples;
        self.seeds += other.seeds;
        self.tracks += other.tracks;
        self.vertices += other.vertices;
    }
}

/// What a [`Finder`] makes of an event.
#[derive(Clone, Debug, Default)]
pub struct Reconstruction {
    /// The counts.
    pub counts: Counts,
    /// In the order of their measurements, each with the index of its vertex.
    pub tracks: Vec<(Track, Option<usize>)>,
    /// By falling pT², so that the first is the hard one.
    pub vertices: Vec<Vertex>,
}

/// What all events share, on a device.
pub(crate) struct Tables<B: Backend> {
    pub sensors: Buffer<Sensor, B>,
    layers: Buffer<Layer, B>,
    cells: Buffer<u32, B>,
    members: Buffer<u32, B>,
    aliases: Buffer<Alias, B>,
    field: Buffer<f32, B>,
}

/// A detector with its field and its cuts. Any number of events can use it at once, on any devices.
pub struct Finder {
    detector: Conditions<Detector>,
    magnet: Magnet,
    cuts: Cuts,
    inner: InnerLayers,
    aliases: Vec<Alias>,
    /// One for each round.
    seeders: Vec<Seeder>,
}

impl Finder {
    /// Checks that the cuts and the field suit the detector.
    pub fn new(detector: Detector, magnet: Magnet, cuts: Cuts) -> Result<Arc<Self>, CutsError> {
        cuts.check()?;
        let tesla = magnet.central()?;

        let radius = cuts.seeding.max_radius;
        let (inner, aliases) = InnerLayers::of(&detector, radius, tesla * CURVATURE as f32);
        let [layers, sensors] = inner.counts();
        let rule = format!(
            "{layers} layers with {sensors} sensors lie within it, but seeds need at least 3 layers, and at most 65,536 sensors"
        );
        require(layers >= 3 && sensors <= 1 << 16, "seeding.max_radius", radius, &rule)?;
        let seeders = cuts.rounds.iter().map(|round| inner.seeder(&cuts, round)).collect();
        Ok(Arc::new(Self {
            detector: Conditions::new(detector),
            magnet,
            cuts,
            inner,
            aliases,
            seeders,
        }))
    }

    /// The detector.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    pub(crate) fn tables<B: Backend>(&self, queue: &Queue<B>) -> Result<Arc<Tables<B>>, Error> {
        self.detector.on(queue, |detector, queue| {
            Ok(Tables {
                sensors: queue.upload(&detector.sensors)?,
                layers: queue.upload(&detector.layers)?,
                cells: queue.upload(&detector.cells)?,
                members: queue.upload(&detector.members)?,
                aliases: queue.upload(&self.aliases)?,
                field: queue.upload(self.magnet.numbers())?,
            })
        })
    }

    /// Follows candidates outward and then inward, and fits them after each.
    fn follow_and_fit<B: Backend, const UNIFORM: bool>(
        &self,
        queue: &Queue<B>,
        tables: &Tables<B>,
        event: &Sorted<B>,
        candidates: &mut Buffer<Candidate, B>,
    ) -> Result<(), Error> {
        let Cuts { material, search, selection, .. } = self.cuts;
        let scene = || Arguments::<Scene<UNIFORM>, _> {
            navigator: Arguments::<Navigator, _> {
                sensors: &tables.sensors,
                layers: &tables.layers,
                barrels: self.detector.barrels,
                cells: &tables.cells,
                members: &tables.members,
            },
            field: Arguments::<OnDevice<UNIFORM>, _> {
                layout: self.magnet.layout(),
                numbers: &tables.field,
            },
            material,
            measurements: &event.measurements,
            starts: &event.starts,
            is_taken: &event.is_taken,
        };
        let each = WorkDiv::covering(candidates.len());
        let least_hits = (selection.min_hits - INNER_HITS).max(3);
        for way in [Way::Outward, Way::Inward] {
            queue.enqueue(
                each,
                follow_candidates::task::<UNIFORM>(
                    scene(),
                    search,
                    way,
                    least_hits,
                    &mut *candidates,
                ),
            )?;
            queue.enqueue(
                each,
                fit_candidates::task::<UNIFORM>(scene(), selection.outlier_chi2, &mut *candidates),
            )?;
        }
        Ok(())
    }

    /// Finds the tracks and vertices of an event, within a module of a pipeline.
    pub async fn find<B: Backend>(
        &self,
        step: &Step<B>,
        measurements: &Buffer<Measurement, B>,
    ) -> Result<Reconstruction, Cause> {
        if measurements.len() >= Site::LIMIT as usize {
            return Err(
                format!("an event must have fewer than {} measurements", Site::LIMIT).into()
            );
        }
        let queue = step.queue();
        let tables = self.tables(queue)?;
        let mut counts = Counts { measurements: measurements.len(), ..Counts::default() };
        let mut event = measurements::sort(queue, &tables.sensors, measurements)?;
        let mut tracks = List::unfilled(
            queue,
            ambiguity::most_tracks(&self.cuts.selection, measurements.len()),
        )?;
        for seeder in &self.seeders {
            let seeding = Seeding {
                inner: &self.inner,
                sensors: &tables.sensors,
                aliases: &tables.aliases,
                event: &event,
            };
            let mut candidates = seeding.run(step, seeder, &mut counts).await?;
            match self.magnet {
                Magnet::Uniform(_) => {
                    self.follow_and_fit::<B, true>(queue, &tables, &event, &mut candidates)?
                }
                _ => self.follow_and_fit::<B, false>(queue, &tables, &event, &mut candidates)?,
            }
            ambiguity::run(queue, self.cuts.selection, &candidates, &mut event, &mut tracks)?;
        }
        let Vertices { vertices, of_track } = Vertices::find(queue, self.cuts.vertexing, &tracks)?;

        let tracks = queue.fetch(&tracks)?;
        let vertices = queue.fetch(&vertices)?;
        let of_track = queue.fetch(&of_track)?;
        step.wait().await?;
        let of_track = of_track.read()?.iter().map(|vertex| (*vertex as usize).checked_sub(1));
        let mut tracks: Vec<_> = tracks.read()?.iter().copied().zip(of_track).collect();
        tracks.sort_unstable_by_key(|(track, _)| track.hits);
        let vertices: Vec<_> =
            vertices.read()?.iter().copied().take_while(|vertex| vertex.tracks > 0).collect();
        Ok(Reconstruction {
            counts: Counts { tracks: tracks.len(), vertices: vertices.len(), ..counts },
            tracks,
            vertices,
        })
    }
}
