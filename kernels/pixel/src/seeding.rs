//! The stages from points in space to tracks and vertices, for other chains too. They work in any unit of length.

use std::sync::Arc;

use vicugna::pipeline::{Cause, Conditions, Step};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, List, Queue};

use crate::Track;
use crate::capacity::Capacity;
use crate::cuts::{Cuts, Pair};
pub use crate::stages::cleaning::{Claim, auction};
pub use crate::stages::hits::{BINS, Hits, Ranked};
pub use crate::stages::vertices::{BeamTrack, OnBeam, Vertices};
use crate::stages::{cleaning, doublets, fit, tuples};
pub use crate::stages::{pushed, to_offsets};

/// The two unit vectors along which a module measures.
pub type Axes = [[f32; 3]; 2];

/// What the cellular automaton and its fit know of a detector, and their cuts.
#[derive(Debug)]
pub struct Seeder {
    axes: Conditions<Vec<Axes>>,
    pub(crate) field: f32,
    pub(crate) cuts: Cuts,
    pub(crate) doublets: Capacity,
    pub(crate) links: Capacity,
    pub(crate) tuples: Capacity,
}

pub(crate) struct Tables<B: Backend> {
    pub axes: Buffer<Axes, B>,
    pub pairs: Buffer<Pair, B>,
}

/// What a [`Seeder`] has found.
pub struct Seeds<B: Backend> {
    /// The tracks that are left after cleaning.
    pub tracks: List<Track, B>,
    /// The number of doublets.
    pub doublets: usize,
    /// The number of n-tuplets.
    pub tuples: usize,
}

impl Seeder {
    /// `axes` has an entry for each module, and `field` is pT over the radius of a track.
    pub fn new(axes: Vec<Axes>, field: f32, cuts: Cuts) -> Self {
        let room = cuts.capacities;
        Self {
            axes: Conditions::new(axes),
            field,
            cuts,
            doublets: Capacity::new("doublets", room.doublets, room.limit),
            links: Capacity::new("links between doublets", room.links, room.limit),
            tuples: Capacity::new("n-tuplets", room.tuples, room.limit),
        }
    }

    pub(crate) fn tables<B: Backend>(&self, queue: &Queue<B>) -> Result<Arc<Tables<B>>, Error> {
        self.axes.on(queue, |axes, queue| {
            Ok(Tables { axes: queue.upload(axes)?, pairs: queue.upload(&self.cuts.pairs)? })
        })
    }

    /// Runs all its stages within one module.
    pub async fn run<B: Backend>(&self, step: &Step<B>, hits: &Hits<B>) -> Result<Seeds<B>, Cause> {
        let doublets = doublets::run(step, self, hits).await?;
        let tuples = tuples::run(step, self, hits, &doublets).await?;
        let fitted = fit::run(step, self, hits, &tuples)?;
        let tracks = cleaning::run(step, self, hits, &fitted)?;
        Ok(Seeds { tracks, doublets: doublets.len, tuples: tuples.len })
    }
}
