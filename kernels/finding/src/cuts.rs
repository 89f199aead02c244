//! All that can be tuned.

use serde::{Deserialize, Serialize};
use vicugna::prelude::*;
use vicugna_pixel::Capacities;
use vicugna_pixel::cuts::Vertexing;
use vicugna_pixel::cuts::check::{Checked, amount, check_vertexing, not_negative, require};

use crate::MAX_SITES;

/// The most branches that a seed can have at a time.
pub const MAX_BRANCHES: usize = 6;
/// The most rounds.
pub const MAX_ROUNDS: usize = 16;

/// The cuts that make tracks and vertices of measurements.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cuts {
    /// The searches, in turn. Each has only the measurements that the earlier ones have left.
    pub rounds: Vec<Round>,
    /// For the seeds of all rounds.
    pub seeding: Seeding,
    /// What scatters and slows tracks.
    pub material: Material,
    /// For the combinatorial filter.
    pub search: Search,
    /// For fitted tracks.
    pub selection: Selection,
    /// For vertices, with lengths in mm.
    pub vertexing: Vertexing,
    /// Room for the doublets, links and n-tuplets of each round.
    pub capacities: Capacities,
}

/// The seeds of one search.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    /// Their fewest hits.
    pub min_hits: u32,
    /// Their least pT.
    pub min_pt: f32,
    /// How far the middle one of three hits may be from the line through the others in r and z, for each mm that those are apart in r.
    pub straightness: f32,
    /// How many layers a doublet may leave out.
    pub skipped_layers: u32,
}

/// Where seeds come from.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Seeding {
    /// They are made in the layers that lie within this radius, of measurements of two coordinates.
    pub max_radius: f32,
    /// Their most |z0|.
    pub z0: f32,
    /// Their most |d0|.
    pub d0: f32,
    /// Their most χ² for each degree of freedom.
    pub chi2: f32,
}

/// Matter, as thicknesses of silicon.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// A layer's supports and services, as a multiple of its sensors' thickness. They lie behind the sensors.
    pub support: f32,
    /// The radius of the beam pipe.
    pub pipe_radius: f32,
    /// Its thickness.
    pub pipe_thickness: f32,
    /// The energy that a track loses in all these, as a part of the mean loss in as much silicon.
    pub loss: f32,
    /// The mass that all particles are taken to have.
    pub mass: f32,
}

/// How a seed is followed. A branch's *score* is the logarithm of how much likelier its hits are on one track than by chance.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// The most branches that go on from a layer.
    pub branches: u32,
    /// A branch is dropped if its score is this far below the best.
    pub score_gap: f32,
    /// The most χ² that a hit may add.
    pub chi2: f32,
    /// A measurement that would add more, but at most this, is an outlier. It is not used, and makes no hole.
    pub outlier_chi2: f32,
    /// The most holes in one direction. A hole is a layer with no hit, whose sensor the track has surely crossed.
    pub holes: u32,
    /// What a hole takes from the score. An outlier takes half.
    pub hole_penalty: f32,
    /// What it takes from the score to end inside the detector.
    pub end_penalty: f32,
}

/// Which tracks are kept.
#[device]
#[derive(Clone, Copy, Debug, Deserialize, Element, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// Their fewest hits.
    pub min_hits: u32,
    /// Their least pT.
    pub min_pt: f32,
    /// Their least score.
    pub min_score: f32,
    /// Their most |d0|.
    pub d0: f32,
    /// Their most χ² for each degree of freedom.
    pub chi2: f32,
    /// The final fit drops a hit whose χ² against all the others is above this.
    pub outlier_chi2: f32,
    /// The most hits that a track may share with better ones.
    pub shared_hits: u32,
}

impl Default for Cuts {
    fn default() -> Self {
        Self {
            rounds: vec![
                Round { min_hits: 4, min_pt: 0.45, straightness: 0.003, skipped_layers: 0 },
                Round { min_hits: 3, min_pt: 0.45, straightness: 0.005, skipped_layers: 0 },
            ],
            seeding: Seeding { max_radius: 200.0, z0: 200.0, d0: 1.5, chi2: 8.0 },
            material: Material {
                support: 9.0,
                pipe_radius: 19.0,
                pipe_thickness: 0.2,
                loss: 0.4,
                mass: 0.139_570,
            },
            search: Search {
                branches: 2,
                score_gap: 6.0,
                chi2: 25.0,
                outlier_chi2: 60.0,
                holes: 2,
                hole_penalty: 4.0,
                end_penalty: 5.0,
            },
            selection: Selection {
                min_hits: 7,
                min_pt: 0.4,
                min_score: 25.0,
                d0: 2.0,
                chi2: 5.0,
                outlier_chi2: 25.0,
                shared_hits: 1,
            },
            vertexing: Vertexing {
                distance: 0.7,
                seed_error: 0.1,
                ..vicugna_pixel::cuts::Cuts::cms().vertexing
            },
            capacities: Capacities {
                doublets: 1 << 19,
                links: 1 << 17,
                tuples: 1 << 15,
                ..Capacities::default()
            },
        }
    }
}

impl Cuts {
    /// Refuses cuts that are unphysical.
    pub fn check(&self) -> Checked {
        let count = self.rounds.len();
        require(
            (1..=MAX_ROUNDS).contains(&count),
            "rounds",
            count,
            &format!("there must be 1 to {MAX_ROUNDS}"),
        )?;
        for (index, round) in self.rounds.iter().enumerate() {
            let key = |name: &str| format!("rounds[{index}].{name}");
            within(&key("min_hits"), round.min_hits, 3, vicugna_pixel::MAX_HITS)?;
            require(
                (0.05..=1e4).contains(&round.min_pt),
                &key("min_pt"),
                round.min_pt,
                "it must be from 0.05 to 10,000 GeV",
            )?;
            amount(&key("straightness"), round.straightness)?;
        }
        let Self { seeding, material, search, selection, .. } = self;
        let amounts = [
            ("seeding.max_radius", seeding.max_radius),
            ("seeding.z0", seeding.z0),
            ("seeding.d0", seeding.d0),
            ("material.support", material.support),
            ("material.pipe_radius", material.pipe_radius),
            ("material.pipe_thickness", material.pipe_thickness),
            ("material.loss", material.loss),
            ("material.mass", material.mass),
            ("search.chi2", search.chi2),
            ("search.outlier_chi2", search.outlier_chi2),
            ("search.hole_penalty", search.hole_penalty),
            ("search.end_penalty", search.end_penalty),
        ];
        amounts.into_iter().try_for_each(|(key, value)| amount(key, value))?;
        let limits = [
            ("seeding.chi2", seeding.chi2),
            ("search.score_gap", search.score_gap),
            ("selection.min_pt", selection.min_pt),
            ("selection.min_score", selection.min_score),
            ("selection.d0", selection.d0),
            ("selection.chi2", selection.chi2),
            ("selection.outlier_chi2", selection.outlier_chi2),
        ];
        limits.into_iter().try_for_each(|(key, value)| not_negative(key, value))?;
        within("search.branches", search.branches, 1, MAX_BRANCHES)?;
        within("selection.min_hits", selection.min_hits, 3, MAX_SITES)?;
        within("selection.shared_hits", selection.shared_hits, 0, selection.min_hits as usize - 2)?;
        within("capacities.limit", self.capacities.limit, 0, Capacities::MAX_LIMIT as usize)?;
        check_vertexing(&self.vertexing)
    }
}

fn within(key: &str, value: u32, least: usize, most: usize) -> Checked {
    require(
        (least..=most).contains(&(value as usize)),
        key,
        value,
        &format!("it must be from {least} to {most}"),
    )
}
