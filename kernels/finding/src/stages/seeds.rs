//! Seeds: the tracks that the pixel chain finds among the space points of the inner layers.

use vicugna::Buffer;
use vicugna::pipeline::{Cause, Step};
use vicugna::prelude::*;
use vicugna_matrix::Symmetric;
use vicugna_pixel::cuts::{Material, Pattern, Selection};
use vicugna_pixel::seeding::{BINS, Hits, Ranked, Seeder, pushed};
use vicugna_pixel::{Hit, Track as Seed};
use vicugna_tracking::steps::{Root, Sloped};
use vicugna_tracking::{Bound, SILICON};

use super::candidate::{Candidate, Estimate, Sites, Stage};
use super::measurements::Sorted;
use super::pairs;
use crate::cuts::{Cuts, Round};
use crate::detector::{Detector, Layer, Sensor};
use crate::{Counts, Measurement, Perigee};

/// By how much the errors of a seed are widened, since the filter uses its hits again.
const WIDENING: f32 = 2.5;
/// The further relative error of a seed's momentum. Its fit knows only the field at the origin.
const FIELD_ERROR: f32 = 0.05;
/// The error of a seed's place on its first sensor, in mm.
const PLACE_ERROR: f32 = 0.2;

/// What the automaton calls a sensor and its layer.
#[device]
#[derive(Clone, Copy, Element)]
pub struct Alias {
    is_used: bool,
    module: u16,
    layer: u16,
}

/// The part of a detector in which seeds are made.
#[derive(Debug)]
pub struct InnerLayers {
    layers: Vec<Layer>,
    sensors: Vec<Sensor>,
    /// pT over the radius of a track.
    field: f32,
}

impl InnerLayers {
    /// The layers within `max_radius`, and an alias for each of the detector's sensors.
    pub fn of(detector: &Detector, max_radius: f32, field: f32) -> (Self, Vec<Alias>) {
        let mut inner = Self { layers: Vec::new(), sensors: Vec::new(), field };
        let mut places = Vec::new();
        for layer in detector.layers() {
            let radius = if layer.is_disk { layer.span[1] } else { layer.place };
            places.push((radius <= max_radius).then_some(inner.layers.len() as u16));
            inner.layers.extend((radius <= max_radius).then_some(layer));
        }
        let alias = |sensor: &Sensor| {
            let place = places[sensor.layer as usize];
            let alias = Alias {
                is_used: place.is_some(),
                module: inner.sensors.len() as u16,
                layer: place.unwrap_or(0),
            };
            inner.sensors.extend(place.map(|_| sensor));
            alias
        };
        let aliases = detector.sensors().iter().map(alias).collect();
        (inner, aliases)
    }

    /// The numbers of its layers and of its sensors.
    pub fn counts(&self) -> [usize; 2] {
        [self.layers.len(), self.sensors.len()]
    }

    /// The automaton of a round.
    pub fn seeder(&self, cuts: &Cuts, round: &Round) -> Seeder {
        let radius = round.min_pt / self.field.abs();
        let thickness = self.sensors.iter().map(|sensor| sensor.thickness).sum::<f32>()
            / self.sensors.len() as f32;
        let own = vicugna_pixel::cuts::Cuts {
            pairs: pairs::between(&self.layers, &cuts.seeding, round, radius),
            pattern: Pattern {
                z0: cuts.seeding.z0,
                radius,
                size: [0.0; 2],
                size_tolerance: [0.0; 2],
                curvature: 1.15 / radius,
                fishbone: 0.99999,
                min_hits: round.min_hits,
            },
            material: Material {
                per_cm: 0.0,
                per_module: thickness * (1.0 + cuts.material.support) / SILICON as f32,
                share: 0.5,
            },
            selection: Selection {
                chi2: [cuts.seeding.chi2, 0.0, 0.0, 0.0],
                zip: cuts.seeding.z0,
                tip: [cuts.seeding.d0; 2],
                pt: [0.9 * round.min_pt; 2],
                ranks_by_tip: 0,
                contested_tip: cuts.seeding.d0,
                shared_tip: cuts.seeding.d0,
            },
            vertexing: cuts.vertexing,
            capacities: cuts.capacities,
        };
        Seeder::new(self.sensors.iter().map(|sensor| sensor.axes).collect(), self.field, own)
    }
}

#[device]
struct Points<'a> {
    sensors: View<'a, Sensor>,
    aliases: View<'a, Alias>,
    measurements: View<'a, Measurement>,
    is_taken: View<'a, bool>,
}

/// Makes a hit of each free measurement that can be on a seed. Its `word` is the measurement's place.
#[kernel]
fn space_points<A: Acc>(
    acc: &A,
    points: Points,
    counts: AtomicView<u32>,
    len: AtomicView<u32>,
    ranked: AtomicView<Ranked>,
) {
    for i in acc.elements(points.measurements.len()) {
        let measurement = points.measurements[i];
        let Alias { is_used, module, layer } = points.aliases[measurement.sensor as usize];
        if is_used && !points.is_taken[i] && measurement.dimensions() == 2 {
            let position = measurement.space_point(&points.sensors[measurement.sensor as usize]);
            let hit = Hit::at(position, measurement.variances, module, layer, i.get() as u32);
            ranked.set(len.fetch_add(0, 1) as usize, Ranked::new(hit, counts));
        }
    }
}

/// A seed's estimate on the sensor of its first hit. `field` is pT over the radius of a track.
#[device]
fn first_estimate(seed: &Seed, measurement: &Measurement, sensor: &Sensor, field: f32) -> Estimate {
    let [x, y, _] = measurement.space_point(sensor);
    let half_turn = (0.5 * seed.qopt * field * x.hypot(y)).clamp(-1.0, 1.0).asin();
    let sin_squared = seed.slope.mul_add(seed.slope, 1.0).recip();
    let qop = seed.qopt * sin_squared.sqrt();
    let theta = 1.0f32.atan2(seed.slope);
    let state =
        Bound { local: measurement.local, phi: seed.phi - 2.0 * half_turn, theta, qop, time: 0.0 };

    let [of_phi, _, of_qopt, of_slope, _] =
        seed.variances.map(|variance| WIDENING * WIDENING * variance);
    let of_place = PLACE_ERROR * PLACE_ERROR;
    let of_theta = of_slope * sin_squared * sin_squared;
    let of_qop = of_qopt * sin_squared + FIELD_ERROR * FIELD_ERROR * qop * qop;
    let covariance = Symmetric::diagonal([of_place, of_place, of_phi, of_theta, of_qop, 1.0]);
    let (state, covariance) =
        Sloped::of_estimate(&sensor.plane(), &vicugna_tracking::Estimate { state, covariance });
    Estimate::new(&state, &Root(covariance.root()))
}

#[kernel]
fn start_candidates<A: Acc>(
    acc: &A,
    field: f32,
    seeds: ListView<Seed>,
    measurements: View<Measurement>,
    sensors: View<Sensor>,
    mut candidates: ViewMut<Candidate>,
) {
    for i in acc.elements(candidates.len()) {
        let seed = &seeds.values()[i];
        let first = &measurements[seed.hits[0] as usize];
        let start = first_estimate(seed, first, &sensors[first.sensor as usize], field);
        candidates[i] = Candidate {
            stage: Stage::Seeded,
            start,
            sensor: first.sensor,
            qop: start.state().qop,
            score: 0.0,
            sites: Sites::default(),
            perigee: Perigee::default(),
            errors: Perigee::default(),
            chi2: 0.0,
            ndf: 0,
        };
    }
}

/// What the search for seeds needs on a device.
pub struct Seeding<'a, B: Backend> {
    pub inner: &'a InnerLayers,
    pub sensors: &'a Buffer<Sensor, B>,
    pub aliases: &'a Buffer<Alias, B>,
    pub event: &'a Sorted<B>,
}

impl<B: Backend> Seeding<'_, B> {
    /// The space points, sorted for the automaton.
    async fn points(&self, step: &Step<B>) -> Result<Hits<B>, Cause> {
        let queue = step.queue();
        let Sorted { measurements, is_taken, .. } = self.event;
        let points = Arguments::<Points, _> {
            sensors: self.sensors,
            aliases: self.aliases,
            measurements,
            is_taken,
        };
        let mut counts = Buffer::zeroed_on(queue, self.inner.layers.len() * BINS + 1)?;
        let mut len = Buffer::zeroed_on(queue, 1)?;
        let mut ranked = Buffer::zeroed_on(queue, measurements.len())?;
        queue.enqueue(
            WorkDiv::covering(measurements.len()),
            space_points::task(points, &mut counts, &mut len, &mut ranked),
        )?;
        let len = queue.fetch(&len)?;
        step.wait().await?;
        Ok(Hits::sort(queue, &*ranked.slice(..len.read()?[0] as usize)?, counts)?)
    }

    /// A candidate for each seed of a round.
    pub async fn run(
        &self,
        step: &Step<B>,
        seeder: &Seeder,
        counts: &mut Counts,
    ) -> Result<Buffer<Candidate, B>, Cause> {
        let queue = step.queue();
        let hits = self.points(step).await?;
        let seeds = seeder.run(step, &hits).await?;
        let len = pushed(step, &seeds.tracks).await?;
        counts.doublets += seeds.doublets;
        counts.tuples += seeds.tuples;
        counts.seeds += len;

        let mut candidates = Buffer::zeroed_on(queue, len)?;
        let task = start_candidates::task(
            self.inner.field,
            &seeds.tracks,
            &self.event.measurements,
            self.sensors,
            &mut candidates,
        );
        queue.enqueue(WorkDiv::covering(len), task)?;
        Ok(candidates)
    }
}
