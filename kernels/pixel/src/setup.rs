//! What all events share.

use std::sync::Arc;

use vicugna::pipeline::Conditions;
use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use crate::capacity::Capacity;
use crate::cuts::{Cuts, CutsError};
use crate::detector::{Chip, Detector, Sensor};
use crate::seeding::Seeder;

/// A detector and its cuts, on the host and on each device that has needed them.
#[derive(Debug)]
pub struct Setup {
    conditions: Conditions<Detector>,
    pub(crate) clusters: Capacity,
    pub(crate) seeder: Seeder,
}

pub struct Tables<B: Backend> {
    pub chips: Buffer<Chip, B>,
    pub gains: Buffer<[u8; 2], B>,
    pub sensors: Buffer<Sensor, B>,
}

impl Setup {
    /// Checks that the cuts suit the detector.
    pub fn new(detector: Detector, cuts: Cuts) -> Result<Arc<Self>, CutsError> {
        cuts.check(detector.layers)?;
        let room = cuts.capacities;
        let axes = detector.sensors.iter().map(|sensor| sensor.axes).collect();
        Ok(Arc::new(Self {
            clusters: Capacity::new("clusters", room.clusters, room.limit),
            seeder: Seeder::new(axes, detector.field, cuts),
            conditions: Conditions::new(detector),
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
            })
        })
    }
}
