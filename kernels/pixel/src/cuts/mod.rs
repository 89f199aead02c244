//! The cuts that make tracks and vertices of hits.

pub mod check;
pub mod file;
mod json_keys;
mod tables;

use serde::{Deserialize, Serialize};
use vicugna::prelude::*;

use crate::Capacities;
pub use check::CutsError;

/// All that can be tuned for a detector.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cuts {
    /// The layers between which there are doublets.
    pub pairs: Vec<Pair>,
    /// For doublets and n-tuplets.
    pub pattern: Pattern,
    /// For the fit.
    pub material: Material,
    /// For fitted tracks.
    pub selection: Selection,
    /// For vertices.
    pub vertexing: Vertexing,
    /// Room for results.
    pub capacities: Capacities,
}

/// The doublets between two layers.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    /// The inner and the outer.
    pub layers: [u32; 2],
    /// The most difference in azimuth, in units of π/32,768.
    pub phi: u32,
    /// The range of the inner hit's z.
    pub z: [f32; 2],
    /// The most difference in radius.
    pub dr: f32,
    /// The least size of the inner cluster along the beam. Sizes are in eighths of a pixel, and a
    /// cluster at a module's edge passes all such cuts.
    pub min_size: i32,
    /// The most difference between the two sizes.
    pub size_difference: i32,
    /// 1 if the inner, or the outer, size must be as [`Pattern::size`] predicts.
    pub predicts_size: [u32; 2],
    /// How far from straight in r and z a triplet may be, if this is its outer doublet.
    pub theta: f32,
    /// How far from the beam its circle may pass, if this is its inner doublet.
    pub tip: f32,
    /// 1 if n-tuplets can start here.
    pub starts: u32,
}

/// What all doublets and n-tuplets must satisfy.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// The most |z| at which a doublet's line meets the beam.
    pub z0: f32,
    /// The least radius of the circle through a doublet and the beam.
    pub radius: f32,
    /// The size of a cluster for |Δz/Δr| = 0, and its growth with that.
    pub size: [f32; 2],
    /// By how much a size may differ from that: a constant, and a fraction of it.
    pub size_tolerance: [f32; 2],
    /// The most curvature of a triplet.
    pub curvature: f32,
    /// Of two doublets to one hit whose squared cosine is at least this, the longer goes.
    pub fishbone: f32,
    /// The fewest hits of an n-tuplet.
    pub min_hits: u32,
}

/// The radiation lengths that scatter a track on either side of a hit.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// For each cm to the next hit.
    pub per_cm: f32,
    /// For a module that is crossed at right angles.
    pub per_module: f32,
    /// The part of Highland's variance that each side adds.
    pub share: f32,
}

/// Which fitted tracks are kept.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// The most χ²/ndf, as a polynomial in pT, which counts up to 10 GeV.
    pub chi2: [f32; 4],
    /// The most |zip|.
    pub zip: f32,
    /// The most |tip| of a triplet, and of a longer track.
    pub tip: [f32; 2],
    /// The least pT of a triplet, and of a longer track.
    pub pt: [f32; 2],
    /// Of tracks of one length that share a hit, 1 keeps that of least |tip|, and 0 of least χ².
    pub ranks_by_tip: u32,
    /// The most |tip| of a triplet that has a hit of a better track, even if that one is not kept.
    pub contested_tip: f32,
    /// The most |tip| of a longer track that shares one hit with a better one of its length. With 0,
    /// no hit is shared.
    pub shared_tip: f32,
}

/// How tracks form vertices.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Vertexing {
    /// The fewest hits of a track that is used.
    pub min_hits: u32,
    /// Its least pT.
    pub min_pt: f32,
    /// The most distance in z between close tracks.
    pub distance: f32,
    /// The most χ² of that distance.
    pub chi2: f32,
    /// A track with a larger error in z has no density.
    pub seed_error: f32,
    /// The least density of a track that makes a vertex.
    pub density: u32,
    /// The most χ² of a track in the first fit, and in the last.
    pub outliers: [f32; 2],
    /// The χ²/ndf from which a vertex is tried as two.
    pub split_chi2: f32,
    /// The least χ² of the distance between those two.
    pub split_distance: f32,
}
