//! What all events share.

use std::sync::Arc;

use vicugna::pipeline::Conditions;
use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use crate::capacity::Capacity;
use crate::cuts::{Cuts, CutsError, Pair};
use crate::detector::{Chip, Detector, Sensor};

/// A detector and its cuts, on the host and on each device that has needed them.
#[derive(Debug)]
pub struct Setup {
    conditions: Conditions<Detector>,
    pub(crate) cuts: Cuts,
    pub(crate) clusters: Capacity,
    pub(crate) doublets: Capacity,
    pub(crate) links: Capacity,
    pub(crate) tuples: Capacity,
}

pub struct Tables<B: Backend> {
    pub chips: Buffer<Chip, B>,
    pub gains: Buffer<[u8; 2], B>,
    pub sensors: Buffer<Sensor, B>,
    pub pairs: Buffer<Pair, B>,
}

impl Setup {
    /// Checks that the cuts suit the detector.
    pub fn new(detector: Detector, cuts: Cuts) -> Result<Arc<Self>, CutsError> {
        cuts.check(detector.layers)?;
        let (room, limit) = (cuts.capacities, cuts.capacities.limit);
        Ok(Arc::new(Self {
            conditions: Conditions::new(detector),
            cuts,
            clusters: Capacity::new("clusters", room.clusters, limit),
            doublets: Capacity::new("doublets", room.doublets, limit),
            links: Capacity::new("links between doublets", room.links, limit),
            tuples: Capacity::new("n-tuplets", room.tuples, limit),
        }))
    }

    /// The detector.
    pub fn detector(&self) -> &Detector {
        &self.conditions
    }

    pub(crate) fn tables<B: Backend>(&self, queue: &Queue<B>) -> Result<Arc<Tables<B>>, Error> {
        self.conditions.on(queue, |detector, queue| {
            Ok(Tables {
                chips: queue.upload(&detector.chips)?,
                gains: queue.upload(&detector.gains)?,
                sensors: queue.upload(&detector.sensors)?,
                pairs: queue.upload(&self.cuts.pairs)?,
            })
        })
    }
}
