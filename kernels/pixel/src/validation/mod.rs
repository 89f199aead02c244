//! Tracks against the truth.

mod totals;

use std::collections::{HashMap, HashSet};
use std::f32::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

pub use totals::{Binning, ETA_BINS, MIN_PT, Magnitudes, PT_BINS, Rate, Rates, Scope, Totals};

use crate::events::{Event, Particle};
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

/// A track of any kind, with the particle that it matches.
#[derive(Clone, Copy, Debug)]
pub struct Match<'a, T> {
    /// The track.
    pub track: &'a T,
    /// Its fitted pT.
    pub pt: f32,
    /// Its fitted η.
    pub eta: f32,
    /// The number of its hits.
    pub hits: usize,
    /// The particle's id.
    pub particle: Option<i64>,
}

/// The particle that has made three quarters of some hits, and how many it has made. Noise has no maker.
pub fn main_maker(makers: &[Option<i64>]) -> Option<(i64, usize)> {
    let counted = |id: &i64| (*id, makers.iter().filter(|other| **other == Some(*id)).count());
    makers.iter().flatten().map(counted).find(|(_, count)| 4 * count >= 3 * makers.len())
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
        let matches = found.tracks.iter().map(|(track, _)| {
            let maker = |word: &u32| truth.of_hit.get(&event.hit_id(*word)).copied();
            let makers: Vec<_> = track.words().iter().map(maker).collect();
            let particle = main_maker(&makers).map(|(id, _)| id);
            Match { track, pt: track.pt(), eta: track.eta(), hits: makers.len(), particle }
        });
        let is_wanted = |particle: &&Particle| {
            particle.vertex[0].hypot(particle.vertex[1]) < 0.1 && particle.layers.count_ones() >= 4
        };
        let wanted = truth.particles.iter().filter(is_wanted);
        let vertex = truth
            .hard_vertex
            .map(|z| found.vertices.first().map_or(f32::INFINITY, |first| first.z - z));
        Some(Self { vertex, ..Self::of(matches.collect(), wanted, residuals) })
    }

    /// Compares tracks with the particles that are `wanted`. It leaves the vertex unknown.
    pub fn of<'a, T>(
        mut matches: Vec<Match<T>>,
        wanted: impl Iterator<Item = &'a Particle>,
        residuals: impl Fn(&T, &Particle) -> Residuals,
    ) -> Self {
        matches.sort_by(|a, b| b.pt.total_cmp(&a.pt));
        let mut seen = HashSet::new();
        let mut kind = |particle| match particle {
            None => Kind::Fake,
            Some(id) if seen.insert(id) => Kind::Matched,
            Some(_) => Kind::Duplicate,
        };
        let tracks = matches.iter().map(|it| (it.pt, it.eta, kind(it.particle))).collect();

        matches.sort_by_key(|it| it.hits);
        let longest: HashMap<_, _> =
            matches.into_iter().filter_map(|it| Some((it.particle?, it.track))).collect();
        let outcome = |particle: &Particle| {
            let [px, py, pz] = particle.momentum;
            let found = longest.get(&particle.id).map(|track| residuals(track, particle));
            Outcome { pt: px.hypot(py), eta: (pz / px.hypot(py)).asinh(), found }
        };
        Self { particles: wanted.map(outcome).collect(), tracks, vertex: None }
    }
}
