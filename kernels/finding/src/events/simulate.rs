//! Collisions in the built-in detector.

use std::f32::consts::PI;

use rand::Rng;
use rand_distr::{Exp1, Poisson, StandardNormal};
use vicugna_app::random_for;
use vicugna_matrix::{add_scaled, dot, normalised};
use vicugna_tracking::steps::Sloped;
use vicugna_tracking::{
    Crossing, Direction, Flight, Free, Path, Plane, SILICON, Stepper, Uniform, after_energy_loss,
    scattering_variance,
};

use super::{Event, Particle, TESLA, Truth};
use crate::Measurement;
use crate::cuts::{Cuts, Material};
use crate::detector::{Detector, Helix};

/// The charged particles of an ordinary collision, and of the hard one.
const PARTICLES: [usize; 2] = [40, 80];
/// The mean of the exponential part of their pT.
const HARDNESS: [f32; 2] = [0.45, 3.0];
const LEAST_PT: f32 = 0.15;
const MOST_ETA: f32 = 3.5;
/// The spread of collisions across the beam, and along it.
const BEAM_SPOT: [f32; 2] = [0.015, 50.0];
/// The chance that a sensor misses a particle, and the noise hits for each true one.
const INEFFICIENCY: f64 = 0.01;
const NOISE: f64 = 0.05;
const MOST_LAYERS: usize = 20;

/// Pions from a hard collision and its pile-up, which scatter and lose energy as the default cuts assume.
#[derive(Debug)]
pub struct Simulation {
    detector: Detector,
    /// Those of each sensor's two coordinates.
    errors: Vec<[f32; 2]>,
    material: Material,
    pileup: f64,
    seed: u64,
}

fn normal(random: &mut impl Rng) -> f32 {
    random.sample(StandardNormal)
}

impl Simulation {
    /// `pileup` is the mean number of further collisions in an event.
    pub fn new(pileup: f64, seed: u64) -> Self {
        let (detector, errors) = Detector::builtin();
        Self { detector, errors, material: Cuts::default().material, pileup, seed }
    }

    /// Its detector.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// The event with this number, with its truth.
    pub fn event(&self, number: u64) -> Event {
        let random = &mut random_for(self.seed, number);
        let further =
            Poisson::new(self.pileup).map_or(0.0, |poisson| random.sample(poisson)) as usize;
        let mut measurements = Vec::new();
        let mut truth = Truth::default();
        let mut id = 0;
        for collision in 0..=further {
            let vertex =
                [BEAM_SPOT[0], BEAM_SPOT[0], BEAM_SPOT[1]].map(|spread| spread * normal(random));
            let kind = usize::from(collision == 0);
            for _ in 0..PARTICLES[kind] {
                id += 1;
                let pt = LEAST_PT + HARDNESS[kind] * random.sample::<f32, _>(Exp1);
                let (sin, cos) = random.random_range(-PI..PI).sin_cos();
                let momentum =
                    [pt * cos, pt * sin, pt * random.random_range(-MOST_ETA..MOST_ETA).sinh()];
                let particle = Particle {
                    id,
                    charge: if random.random() { 1.0 } else { -1.0 },
                    vertex,
                    momentum,
                    layers: 0,
                };
                for measurement in self.hits_of(&particle, random) {
                    truth.add_hit(measurements.len() as i64, id);
                    measurements.push(measurement);
                }
                truth.wanted.extend(truth.is_findable(&particle).then_some(particle));
            }
        }
        for _ in 0..(NOISE * measurements.len() as f64) as usize {
            let sensor = random.random_range(0..self.errors.len());
            let own = &self.detector.sensors()[sensor];
            let local =
                [own.half_widths[0], own.half_length].map(|half| random.random_range(-half..half));
            truth.add_hit(measurements.len() as i64, 0);
            measurements.push(self.measured(sensor as u32, local, random));
        }
        Event { ids: (0..measurements.len() as i64).collect(), measurements, truth: Some(truth) }
    }

    fn measured(&self, sensor: u32, local: [f32; 2], random: &mut impl Rng) -> Measurement {
        let errors = self.errors[sensor as usize];
        let local = [0, 1].map(|i| {
            if errors[i].is_finite() { local[i] + errors[i] * normal(random) } else { 0.0 }
        });
        Measurement { sensor, local, variances: errors.map(|error| error * error) }
    }

    /// Scatters and slows a track in so many mm of silicon, which it meets at this `cosine`.
    fn pass_matter(
        &self,
        track: &mut Free<f32>,
        thickness: f32,
        cosine: f32,
        random: &mut impl Rng,
    ) {
        let path = thickness / cosine.abs().max(0.02);
        let angle =
            scattering_variance(path / SILICON as f32, self.material.mass, track.qop).sqrt();
        for side in Plane::facing([0.0; 3], track.direction).axes {
            track.direction = add_scaled(track.direction, angle * normal(random), side);
        }
        track.direction = normalised(track.direction);
        track.qop = after_energy_loss(self.material.loss * path, self.material.mass, track.qop);
    }

    fn hits_of(&self, particle: &Particle, random: &mut impl Rng) -> Vec<Measurement> {
        let field = Uniform([0.0, 0.0, TESLA]);
        let stepper = Stepper { tolerance: 1e-3, max_steps: 100, ..Stepper::default() };
        let navigator = self.detector.navigator();
        let mut flight =
            Flight::new(Free::new(particle.vertex, particle.momentum, particle.charge));
        let sin_theta = flight.state.direction[0].hypot(flight.state.direction[1]);
        stepper.propagate(&field, &Path(self.material.pipe_radius / sin_theta), &mut flight, true);
        self.pass_matter(&mut flight.state, self.material.pipe_thickness, sin_theta, random);

        let mut hits = Vec::new();
        let mut left = u32::MAX;
        let mut beyond = 0.0;
        for _ in 0..MOST_LAYERS {
            let Some(passage) =
                navigator.next_layer(&Helix::new(&flight.state, field.0), left, beyond, 1.0)
            else {
                break;
            };
            let mut encounters = Vec::new();
            navigator.each_sensor(&passage, 1.0, |encounter| encounters.push(encounter));
            encounters.sort_by(|a, b| a.path.total_cmp(&b.path));
            beyond = passage.path;
            let mut last = None;
            for encounter in encounters {
                let sensor = &self.detector.sensors()[encounter.sensor as usize];
                let plane = sensor.plane();
                let mut tried = flight;
                stepper.propagate(
                    &field,
                    &Crossing::new(plane, &flight.state, Direction::Forward),
                    &mut tried,
                    true,
                );
                let local = Sloped::new(&plane, &tried.state).local;
                if !tried.is_ok() || sensor.inside_by(local) < 0.0 {
                    continue;
                }
                flight = tried;
                if !random.random_bool(INEFFICIENCY) {
                    hits.push(self.measured(encounter.sensor, local, random));
                }
                let cosine = dot(plane.normal(), flight.state.direction);
                self.pass_matter(&mut flight.state, sensor.thickness, cosine, random);
                last = Some((sensor.thickness, cosine));
            }
            if let Some((thickness, cosine)) = last {
                self.pass_matter(
                    &mut flight.state,
                    self.material.support * thickness,
                    cosine,
                    random,
                );
                left = passage.layer;
                beyond = 0.0;
            }
        }
        hits
    }
}
