//! Tracks against the truth.

mod totals;

use std::collections::{HashMap, HashSet};
use std::f32::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

pub use totals::{Binning, ETA_BINS, MIN_PT, Magnitudes, PT_BINS, Rate, Rates, Totals};

use crate::events::{Event, Particle, Truth};
use crate::{Reconstruction, Track};

/// The names of a track's parameters, as [`Outcome`] has them.
pub const PARAMETERS: [&str; 5] = ["phi", "tip", "qopt", "cot_theta", "zip"];

/// A particle that starts within 1 mm of the beam line, and leaves hits on four layers or more.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Outcome {
    /// Its true pT.
    pub pt: f32,
    /// Its true η.
    pub eta: f32,
    /// How the longest track that matches it differs from it.
    pub found: Option<Residuals>,
}

/// A track less its particle.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Residuals {
    /// ΔpT/pT.
    pub pt: f32,
    /// In each of the [`PARAMETERS`].
    pub values: [f32; 5],
    /// The same, over the track's errors.
    pub pulls: [f32; 5],
}

/// What a track is.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub enum Kind {
    /// At least three quarters of its hits are one particle's.
    Matched,
    /// So are those of a track of higher pT.
    Duplicate,
    /// It matches no particle.
    Fake,
}

/// An event against its truth.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Comparison {
    /// The particles that ought to be found.
    pub particles: Vec<Outcome>,
    /// The fitted pT and η of each track, and what it is.
    pub tracks: Vec<(f32, f32, Kind)>,
    /// The z of the first vertex less that of the hard collision, if that is known; infinite if there is none.
    pub vertex: Option<f32>,
}

/// The id of the particle that a track matches.
fn particle_of(track: &Track, event: &Event, truth: &Truth) -> Option<i64> {
    let words = track.words();
    let makers: Vec<_> =
        words.iter().filter_map(|word| truth.of_hit.get(&event.hit_id(*word))).collect();
    let has_most =
        |id: &&&i64| 4 * makers.iter().filter(|other| other == id).count() >= 3 * words.len();
    makers.iter().find(has_most).map(|id| **id)
}

fn residuals(
    track: &Track,
    Particle { charge, vertex: [x, y, z], momentum: [px, py, pz], .. }: &Particle,
) -> Residuals {
    let pt = px.hypot(*py);
    let (tip, zip) = ((x * py - y * px) / pt, z - (x * px + y * py) * pz / (pt * pt));
    let turn = (track.phi - py.atan2(*px) + PI).rem_euclid(TAU) - PI;
    let values =
        [turn, track.tip - tip, track.qopt - charge / pt, track.slope - pz / pt, track.zip - zip];
    Residuals {
        pt: track.pt() / pt - 1.0,
        values,
        pulls: std::array::from_fn(|i| values[i] / track.variances[i].sqrt()),
    }
}

impl Comparison {
    /// `None` if the event has no truth.
    pub fn new(event: &Event, found: &Reconstruction) -> Option<Self> {
        let truth = event.truth.as_ref()?;
        let mut matches: Vec<_> = found
            .tracks
            .iter()
            .map(|(track, _)| (track, particle_of(track, event, truth)))
            .collect();
        matches.sort_by(|a, b| b.0.pt().total_cmp(&a.0.pt()));
        let mut seen = HashSet::new();
        let mut kind = |particle| match particle {
            None => Kind::Fake,
            Some(id) if seen.insert(id) => Kind::Matched,
            Some(_) => Kind::Duplicate,
        };
        let tracks = matches
            .iter()
            .map(|(track, particle)| (track.pt(), track.eta(), kind(*particle)))
            .collect();

        matches.sort_by_key(|(track, _)| track.len);
        let longest: HashMap<_, _> =
            matches.into_iter().filter_map(|(track, id)| Some((id?, track))).collect();
        let is_wanted = |particle: &&Particle| {
            particle.vertex[0].hypot(particle.vertex[1]) < 0.1 && particle.layers.count_ones() >= 4
        };
        let outcome = |particle: &Particle| {
            let [px, py, pz] = particle.momentum;
            let found = longest.get(&particle.id).map(|track| residuals(track, particle));
            Outcome { pt: px.hypot(py), eta: (pz / px.hypot(py)).asinh(), found }
        };
        let vertex = truth
            .hard_vertex
            .map(|z| found.vertices.first().map_or(f32::INFINITY, |first| first.z - z));
        Some(Self {
            particles: truth.particles.iter().filter(is_wanted).map(outcome).collect(),
            tracks,
            vertex,
        })
    }
}
