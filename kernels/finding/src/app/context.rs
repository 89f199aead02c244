//! The graph of `trackfind`, and its events.

use std::future::ready;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vicugna::pipeline::{Graph, Host, Route};
use vicugna::prelude::*;
use vicugna::{Backend, Device};
use vicugna_pixel::events::files::MAX_ID;
use vicugna_pixel::shell::{Chain, Display, Kept, Row, Rows};
use vicugna_pixel::validation::Comparison;

use super::options::Options;
use crate::events::{DataError, Event, Origin};
use crate::{Counts, Finder, Perigee, Reconstruction, Track, validation};

/// The columns of a track, after the two ids.
pub const COLUMNS: [&str; 16] = [
    "q",
    "pt",
    "eta",
    "phi",
    "d0",
    "z0",
    "chi2",
    "ndf",
    "n_hits",
    "n_holes",
    "vertex_id",
    "sigma_d0",
    "sigma_z0",
    "sigma_phi",
    "sigma_theta",
    "sigma_qop",
];
/// The most events that are kept in memory. Further ones are read when they are due, or repeat the simulated ones.
const KEPT: u64 = 50;
const SIMULATED: u64 = 100;

/// What is left of an event when it leaves the pipeline, and may go to another rank.
#[derive(Clone, Deserialize, Serialize)]
pub struct Summary {
    pub counts: Counts,
    /// Only if they are written.
    pub rows: Option<Rows>,
    pub comparison: Option<Comparison>,
    /// Only if this is the event that is drawn.
    pub display: Option<Display>,
}

type Loaded = Result<Arc<Event>, Arc<DataError>>;

/// What the modules of all routes use.
pub struct Context {
    pub options: Options,
    pub origin: Origin,
    finder: Arc<Finder>,
    /// Those of a folder's events.
    ids: Option<Vec<u64>>,
    kept: Kept<Loaded>,
}

fn row(track: &Track, vertex: Option<usize>, event: &Event) -> Row {
    let counts = [track.ndf, track.len, track.holes].map(|count| count as f32);
    let vertex = vertex.map_or(-1.0, |vertex| vertex as f32);
    Row {
        numbers: [&track.numbers()[..], &counts, &[vertex], &track.errors.to_array()].concat(),
        hit_ids: track.measurements().iter().map(|index| event.ids[*index as usize]).collect(),
    }
}

impl Context {
    pub fn new(options: Options, origin: Origin, finder: Arc<Finder>) -> Self {
        let ids = if let Origin::Folder(folder) = &origin { Some(folder.ids()) } else { None };
        let kept = Kept::new(ids.as_ref().map_or(KEPT, |ids| ids.len() as u64), KEPT);
        Self { options, origin, finder, ids, kept }
    }

    fn load(&self, index: u64) -> Loaded {
        Ok(Arc::new(self.origin.event(index, self.options.validates())?))
    }

    fn display(&self, event: &Event, found: &Reconstruction) -> Display {
        let sensors = self.finder.detector().sensors();
        let hits: Vec<_> = event
            .measurements
            .iter()
            .map(|it| it.space_point(&sensors[it.sensor as usize]))
            .collect();
        let way = |(track, _): &(Track, _)| {
            let Perigee { d0, z0, phi, .. } = track.perigee;
            let points = track.measurements().iter().map(|index| hits[*index as usize]);
            (
                track.perigee.pt(),
                [[-d0 * phi.sin(), d0 * phi.cos(), z0]].into_iter().chain(points).collect(),
            )
        };
        let tracks = found.tracks.iter().map(way).collect();
        Display { id: self.ids.as_ref().map_or(0, |ids| ids[0]), unit: "mm".into(), hits, tracks }
    }

    fn summary(&self, number: u64, event: &Event, found: &Reconstruction) -> Summary {
        let rows = || Rows {
            tracks: found.tracks.iter().map(|(track, vertex)| row(track, *vertex, event)).collect(),
            vertices: found.vertices.clone(),
        };
        Summary {
            counts: found.counts,
            rows: self.options.output.is_some().then(rows),
            comparison: validation::compare(event, found),
            display: (self.options.histogram && number == 0).then(|| self.display(event, found)),
        }
    }
}

/// The context, as the pipeline's threads share it.
pub struct Shared(pub Arc<Context>);

impl Chain for Shared {
    type Summary = Summary;

    const NAME: &str = super::NAME;

    fn route<B: Backend>(&self, device: &Device<B>) -> Route<Summary> {
        let mut graph = Graph::new();
        let context = self.0.clone();
        let event = graph.add("source", device, (), move |step, ()| {
            ready(
                context
                    .kept
                    .get(step.number(), |index| context.load(index))
                    .map(Host)
                    .map_err(Into::into),
            )
        });
        let finder = self.0.finder.clone();
        let found = graph.add("finder", device, event, move |step, event| {
            let finder = finder.clone();
            async move {
                let measurements = step.queue().upload(&event.measurements)?;
                finder.find(&step, &measurements).await.map(Host)
            }
        });
        let context = self.0.clone();
        let summary = graph.add("summary", device, (event, found), move |step, (event, found)| {
            ready(Ok(Host(context.summary(step.number(), &event, &found))))
        });
        graph.finish(&format!("{device:?}"), summary)
    }

    fn period(&self) -> u64 {
        self.0.ids.as_ref().map_or(KEPT, |ids| ids.len() as u64)
    }

    fn usual_count(&self) -> u64 {
        self.0.ids.as_ref().map_or(SIMULATED, |ids| ids.len() as u64)
    }

    /// Each further pass through files adds a tenth digit.
    fn id(&self, number: u64) -> u64 {
        let of_file = |ids: &Vec<u64>| {
            ids[(number % self.period()) as usize] + number / self.period() * MAX_ID
        };
        self.0.ids.as_ref().map_or(number, of_file)
    }

    fn preload(&self, numbers: impl Iterator<Item = u64>) {
        self.0.kept.preload(numbers, |index| self.0.load(index));
    }
}
