//! Events, simulated or read.

pub mod files;
mod helix;
mod response;
mod shells;
mod simulate;
pub mod trackml;

use std::collections::HashMap;

pub use shells::StrayModule;
pub use simulate::Simulation;

use crate::raw::Payload;

/// One crossing of the beams.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// The raw data, which is all that the chain reads.
    pub payloads: Vec<Payload>,
    /// The id of the hit that each word is from, through the bodies of the payloads in turn. Empty
    /// if hits have no ids.
    pub hit_ids: Vec<i64>,
    /// The pixel hits that its files list, but give no cell of. They may have been cut short.
    pub hits_without_cells: usize,
    /// What really happened, if that is known and wanted.
    pub truth: Option<Truth>,
}

/// What validation compares with.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    /// The particles.
    pub particles: Vec<Particle>,
    /// The id of the particle that made each hit, by the hit's id.
    pub of_hit: HashMap<i64, i64>,
    /// The z of the hard collision.
    pub hard_vertex: Option<f32>,
}

/// A charged particle at its start.
#[derive(Clone, Copy, Debug)]
pub struct Particle {
    /// Its id.
    pub id: i64,
    /// +1 or −1.
    pub charge: f32,
    /// Where it starts, relative to the beam spot.
    pub vertex: [f32; 3],
    /// Its momentum.
    pub momentum: [f32; 3],
    /// A bit for each layer on which it left a hit.
    pub layers: u32,
}

impl Event {
    /// One with these words, each with its FED and the id of its hit. A FED's keep their order.
    pub fn pack(mut words: Vec<(usize, u32, i64)>) -> Self {
        words.sort_by_key(|(fed, ..)| *fed);
        let mut event = Self::default();
        for of_fed in words.chunk_by(|a, b| a.0 == b.0) {
            let body: Vec<_> = of_fed.iter().map(|(_, word, _)| *word).collect();
            event.payloads.push(Payload::new(of_fed[0].0, &body));
            event.hit_ids.extend(of_fed.iter().map(|(.., id)| id));
            event.hit_ids.resize(event.hit_ids.len().next_multiple_of(2), 0);
        }
        event
    }

    /// The id of the hit with this word. If hits have no ids, the word's place stands in.
    pub fn hit_id(&self, word: u32) -> i64 {
        self.hit_ids.get(word as usize).copied().unwrap_or(word.into())
    }
}
