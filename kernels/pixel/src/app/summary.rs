//! What is left of an event when it leaves the pipeline, and may go to another rank.

use serde::{Deserialize, Serialize};

use super::options::Options;
use crate::events::Event;
use crate::patatrack::EventCounts;
use crate::shell::{Display, Row, Rows};
use crate::validation::Comparison;
use crate::{Counts, Reconstruction, Track};

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Summary {
    pub counts: Counts,
    /// Only if the tracks came back to the host.
    pub event_counts: Option<EventCounts>,
    /// Only if they are written.
    pub rows: Rows,
    pub comparison: Option<Comparison>,
    /// Only if this is the event that is drawn.
    pub display: Option<Display>,
}

/// The columns of a track, after the two ids.
pub const COLUMNS: [&str; 8] = ["q", "pt", "eta", "phi", "tip", "zip", "chi2", "vertex_id"];

fn display(id: u64, found: &Reconstruction) -> Display {
    let places: std::collections::HashMap<_, _> =
        found.hits.iter().map(|hit| (hit.word, hit.position)).collect();
    let way = |(track, _): &(Track, _)| {
        let start = [track.tip * track.phi.sin(), -track.tip * track.phi.cos(), track.zip];
        let hits = track.words().iter().filter_map(|word| places.get(word));
        (track.pt(), [start].into_iter().chain(hits.copied()).collect())
    };
    Display {
        id,
        unit: "cm".into(),
        hits: found.hits.iter().map(|hit| hit.position).collect(),
        tracks: found.tracks.iter().map(way).collect(),
    }
}

impl Summary {
    /// `drawn_as` is the id of the event, if it is the one that is drawn.
    pub fn new(
        event: &Event,
        found: &Reconstruction,
        options: &Options,
        drawn_as: Option<u64>,
    ) -> Self {
        let row = |(track, vertex): &(Track, Option<usize>)| Row {
            numbers: [&track.numbers()[..], &[vertex.map_or(-1.0, |vertex| vertex as f32)]]
                .concat(),
            hit_ids: track.words().iter().map(|word| event.hit_id(*word)).collect(),
        };
        let rows = || Rows {
            tracks: found.tracks.iter().map(row).collect(),
            vertices: found.vertices.clone(),
        };
        Self {
            counts: found.counts,
            event_counts: EventCounts::new(event, found),
            rows: if options.output.is_some() { rows() } else { Rows::default() },
            comparison: Comparison::new(event, found),
            display: drawn_as.map(|id| display(id, found)),
        }
    }
}
