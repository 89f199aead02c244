//! What is left of an event when it leaves the pipeline, and may go to another rank.

use serde::{Deserialize, Serialize};

use super::options::Options;
use crate::events::Event;
use crate::patatrack::EventCounts;
use crate::validation::Comparison;
use crate::{Counts, Reconstruction, Track, Vertex};

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Summary {
    pub counts: Counts,
    /// Only if the tracks came back to the host.
    pub event_counts: Option<EventCounts>,
    /// Only if they are written.
    pub tracks: Vec<Row>,
    pub vertices: Vec<Vertex>,
    pub comparison: Option<Comparison>,
    /// Only if this is the event that is drawn.
    pub display: Option<Display>,
}

/// A track, as it is written.
#[derive(Clone, Deserialize, Serialize)]
pub struct Row {
    /// q, pT, η, φ, tip, zip and χ².
    pub numbers: [f32; 7],
    pub vertex: Option<usize>,
    pub hit_ids: Vec<i64>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Display {
    pub hits: Vec<[f32; 3]>,
    /// The pT of each track, and its way from the beam through its hits.
    pub tracks: Vec<(f32, Vec<[f32; 3]>)>,
}

impl Display {
    fn new(found: &Reconstruction) -> Self {
        let places: std::collections::HashMap<_, _> =
            found.hits.iter().map(|hit| (hit.word, hit.position)).collect();
        let way = |(track, _): &(Track, _)| {
            let start = [track.tip * track.phi.sin(), -track.tip * track.phi.cos(), track.zip];
            let hits = track.words().iter().filter_map(|word| places.get(word));
            (track.pt(), [start].into_iter().chain(hits.copied()).collect())
        };
        Self {
            hits: found.hits.iter().map(|hit| hit.position).collect(),
            tracks: found.tracks.iter().map(way).collect(),
        }
    }
}

impl Summary {
    pub fn new(number: u64, event: &Event, found: &Reconstruction, options: &Options) -> Self {
        let row = |(track, vertex): &(Track, Option<usize>)| Row {
            numbers: track.numbers(),
            vertex: *vertex,
            hit_ids: track.words().iter().map(|word| event.hit_id(*word)).collect(),
        };
        let is_written = options.output.is_some();
        Self {
            counts: found.counts,
            event_counts: EventCounts::new(event, found),
            tracks: if is_written { found.tracks.iter().map(row).collect() } else { Vec::new() },
            vertices: if is_written { found.vertices.clone() } else { Vec::new() },
            comparison: Comparison::new(event, found),
            display: (options.histogram && number == 0).then(|| Display::new(found)),
        }
    }
}
