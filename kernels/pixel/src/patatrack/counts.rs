//! The three files of counts, and how an event is compared with them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::{FileError, Reader, Writer, require};
use crate::Reconstruction;
use crate::events::Event;

const DIGIS: &str = "digicluster.bin";
const TRACKS: &str = "tracks.bin";
const VERTICES: &str = "vertices.bin";
/// The number of n-tuplets must be off by less than this fraction.
const TUPLE_TOLERANCE: f64 = 0.012;
/// The number of vertices may be off by so many.
const VERTEX_TOLERANCE: u32 = 1;

/// What the standalone program counts in an event.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct EventCounts {
    /// The modules with a digi.
    pub modules: u32,
    /// The words of all payloads that are unpacked, even padding. It calls these digis.
    pub words: u32,
    /// The clusters that pass the cut on charge.
    pub clusters: u32,
    /// The n-tuplets of three hits or more, before they are fitted. It calls these tracks.
    pub tuples: u32,
    /// The vertices.
    pub vertices: u32,
}

impl EventCounts {
    /// `None` if only [`Detail::Counts`](crate::Detail::Counts) came back to the host.
    pub fn new(event: &Event, found: &Reconstruction) -> Option<Self> {
        let unpacked = event.payloads.iter().filter(|payload| payload.fed().is_some());
        Some(Self {
            modules: found.modules? as u32,
            words: unpacked.map(|payload| 2 * payload.body().len() as u32).sum(),
            clusters: found.counts.hits as u32,
            tuples: found.counts.tuples as u32,
            vertices: found.counts.vertices as u32,
        })
    }

    /// By what fraction of the expected number its n-tuplets are off.
    pub fn tuple_difference(&self, expected: &Self) -> f64 {
        f64::from(self.tuples.abs_diff(expected.tuples)) / f64::from(expected.tuples.max(1))
    }

    /// A phrase for each count that is further from the expected one than the standalone program allows.
    pub fn mismatches(&self, expected: &Self) -> Vec<String> {
        let exact = |what, own: u32, expected: u32| (what, own, expected, DIGIS, own == expected);
        let tuples_agree = self.tuple_difference(expected) < TUPLE_TOLERANCE;
        let vertices_agree = self.vertices.abs_diff(expected.vertices) <= VERTEX_TOLERANCE;
        let all = [
            exact("modules", self.modules, expected.modules),
            exact("words", self.words, expected.words),
            exact("clusters", self.clusters, expected.clusters),
            ("n-tuplets", self.tuples, expected.tuples, TRACKS, tuples_agree),
            ("vertices", self.vertices, expected.vertices, VERTICES, vertices_agree),
        ];
        all.into_iter()
            .filter(|(.., agrees)| !agrees)
            .map(|(what, own, expected, file, _)| format!("{own} {what} for {expected} in {file}"))
            .collect()
    }
}

/// Reads the counts in a folder whose `raw.bin` has so many events.
pub fn read(folder: &Path, events: usize) -> Result<Vec<EventCounts>, FileError> {
    let numbers = |name: &str, per_event: usize| {
        let mut file = Reader::open(&folder.join(name))?;
        let needed = 4 * per_event * events;
        require!(
            file,
            file.remaining() == needed,
            "it has {} bytes, but the {events} events of raw.bin need {needed}",
            file.remaining()
        );
        file.u32s(per_event * events)
    };
    let digis = numbers(DIGIS, 3)?;
    let tuples = numbers(TRACKS, 1)?;
    let vertices = numbers(VERTICES, 1)?;
    let event = |(i, &[modules, words, clusters]): (usize, &[u32; 3])| EventCounts {
        modules,
        words,
        clusters,
        tuples: tuples[i],
        vertices: vertices[i],
    };
    Ok(digis.as_chunks().0.iter().enumerate().map(event).collect())
}

/// The name and the bytes of each file.
pub fn write(counts: &[EventCounts]) -> [(&'static str, Writer); 3] {
    let mut digis = Writer::default();
    let mut tuples = Writer::default();
    let mut vertices = Writer::default();
    for event in counts {
        digis.u32s([event.modules, event.words, event.clusters]);
        tuples.u32s([event.tuples]);
        vertices.u32s([event.vertices]);
    }
    [(DIGIS, digis), (TRACKS, tuples), (VERTICES, vertices)]
}
