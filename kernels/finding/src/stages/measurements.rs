//! An event's measurements, sorted by sensor.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};
use vicugna_pixel::seeding::to_offsets;
use vicugna_tracking::Surface;
use vicugna_tracking::steps::Weight;

use crate::detector::Sensor;

/// One or both local coordinates of a hit.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Measurement {
    /// The index of its sensor.
    pub sensor: u32,
    /// u and v.
    pub local: [f32; 2],
    /// Their variances. A coordinate with [`Self::UNMEASURED`] or more is ignored.
    pub variances: [f32; 2],
}

#[device]
impl Measurement {
    /// The variance of a coordinate that is not measured.
    pub const UNMEASURED: f32 = 1e12;
    /// No variance is smaller.
    pub const LEAST_VARIANCE: f32 = 1e-12;
    /// One may lie this far off its sensor, in mm, beside five times its error.
    pub const ASTRAY: f32 = 10.0;

    /// The number of coordinates that it measures.
    pub fn dimensions(&self) -> u32 {
        u32::from(self.variances[0] < Self::UNMEASURED)
            + u32::from(self.variances[1] < Self::UNMEASURED)
    }

    /// The same, with the middle of its sensor in place of a coordinate that is not measured.
    pub(crate) fn completed(&self, sensor: &Sensor) -> Self {
        let mut whole = *self;
        for i in 0..2 {
            if self.variances[i] >= Self::UNMEASURED {
                whole.local[i] = sensor.middle[i];
                whole.variances[i] = Self::UNMEASURED;
            }
        }
        whole
    }

    /// Whether what it measures lies on its sensor, or near enough.
    pub fn is_on(&self, sensor: &Sensor) -> bool {
        let mut variance = 0.0f32;
        for own in self.variances {
            variance = if own < Self::UNMEASURED { variance.max(own) } else { variance };
        }
        let local = self.completed(sensor).local;
        (local[0] + local[1]).is_finite()
            && sensor.inside_by(local) > -(Self::ASTRAY + 5.0 * variance.sqrt())
    }

    /// Its point in space. That of a strip is the strip's middle.
    pub fn space_point(&self, sensor: &Sensor) -> [f32; 3] {
        sensor.plane().place(self.completed(sensor).local)
    }

    pub(crate) fn weight(&self) -> Weight<f32> {
        let inverse_errors = [self.variances[0].sqrt().recip(), self.variances[1].sqrt().recip()];
        Weight { inverse_errors, slope: 0.0, is_sound: true }
    }
}

/// An event's measurements on a device. The stages know each by its place here.
pub struct Sorted<B: Backend> {
    pub measurements: Buffer<Measurement, B>,
    /// The index that each had in the event.
    pub origins: Buffer<u32, B>,
    /// Where those of each sensor start, and where the last one's end.
    pub starts: Buffer<u32, B>,
    /// Whether each is on a track of an earlier round.
    pub is_taken: Buffer<bool, B>,
}

#[kernel]
fn rank_measurements<A: Acc>(
    acc: &A,
    given: View<Measurement>,
    counts: AtomicView<u32>,
    mut ranks: ViewMut<u32>,
) {
    for i in acc.elements(given.len()) {
        let sensor = given[i].sensor as usize;
        assert!(
            sensor + 1 < counts.len(),
            "measurement {i} is on sensor {sensor}, which does not exist"
        );
        ranks[i] = counts.fetch_add(sensor, 1);
    }
}

#[kernel]
fn sort_measurements<A: Acc>(
    acc: &A,
    given: View<Measurement>,
    ranks: View<u32>,
    starts: View<u32>,
    sensors: View<Sensor>,
    measurements: AtomicView<Measurement>,
    origins: AtomicView<u32>,
) {
    for i in acc.elements(given.len()) {
        let sensor = given[i].sensor as usize;
        let place = (starts[sensor] + ranks[i]) as usize;
        measurements.set(place, given[i].completed(&sensors[sensor]));
        origins.set(place, i.get() as u32);
    }
}

pub fn sort<B: Backend>(
    queue: &Queue<B>,
    sensors: &Buffer<Sensor, B>,
    given: &Buffer<Measurement, B>,
) -> Result<Sorted<B>, Error> {
    let len = given.len();
    let each = WorkDiv::covering(len);
    let mut starts = Buffer::zeroed_on(queue, sensors.len() + 1)?;
    let mut ranks = Buffer::zeroed_on(queue, len)?;
    queue.enqueue(each, rank_measurements::task(given, &mut starts, &mut ranks))?;
    to_offsets(queue, &mut starts)?;
    let mut measurements = Buffer::zeroed_on(queue, len)?;
    let mut origins = Buffer::zeroed_on(queue, len)?;
    queue.enqueue(
        each,
        sort_measurements::task(given, &ranks, &starts, sensors, &mut measurements, &mut origins),
    )?;
    Ok(Sorted { measurements, origins, starts, is_taken: Buffer::zeroed_on(queue, len)? })
}
