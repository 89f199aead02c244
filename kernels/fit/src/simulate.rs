//! Simulated tracks with known truth. The helix here shares no code with the fit's.

use std::f64::consts::PI;

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use rayon::iter::{ParallelBridge, ParallelIterator};
use vicugna::prelude::*;
use vicugna::{BATCH, Device, Error, HostAosoa, HostJagged};
use vicugna_matrix::Symmetric;

use crate::track::bending;
use crate::{Cylinders, DEFAULT_FIELD, Disks, Geometry, Hit, State, Track};

/// A detector whose layers are spread evenly over a fixed depth.
pub trait Detector {
    /// The range of |η| that it covers.
    const ETA: std::ops::Range<f64>;

    /// The transverse path to the layer at `depth`, from 0 to 1.
    fn path(helix: &Helix, depth: f64) -> f64;

    /// A measurement of `position`, given two standard normal numbers.
    fn measure(position: [f64; 3], noise: [f64; 2]) -> Hit<f64>;
}

/// A true track.
#[derive(Clone, Copy, Debug)]
pub struct Helix {
    start: State<f64>,
    curvature: f64,
    cot_theta: f64,
    /// The start's position along the track's direction, and across it to the left.
    along: f64,
    across: f64,
}

impl Helix {
    /// The track from `start`, for a charge in a field.
    pub fn new(start: State<f64>, charge: f64, field: f64) -> Self {
        let (sin, cos) = start.phi.sin_cos();
        Self {
            start,
            curvature: bending(charge, field) * start.ipt,
            cot_theta: start.theta.tan().recip(),
            along: start.x * cos + start.y * sin,
            across: start.y * cos - start.x * sin,
        }
    }

    /// The state after a transverse path.
    pub fn at(&self, path: f64) -> State<f64> {
        let (start, turn) = (self.start, self.curvature * path);
        let chord = if turn == 0.0 { path } else { 2.0 * (turn / 2.0).sin() / self.curvature };
        let (sin, cos) = (start.phi + turn / 2.0).sin_cos();
        let (x, y, z) =
            (start.x + chord * cos, start.y + chord * sin, start.z + path * self.cot_theta);
        State { x, y, z, phi: start.phi + turn, ..start }
    }

    /// The transverse path to a plane of fixed z.
    pub fn path_to_z(&self, z: f64) -> f64 {
        (z - self.start.z) / self.cot_theta
    }

    /// The transverse path to where the track leaves a cylinder, found from its closest approach.
    pub fn path_to_radius(&self, radius: f64) -> f64 {
        let (k, along, across) = (self.curvature, self.along, self.across);
        if k == 0.0 {
            return (radius * radius - across * across).sqrt() - along;
        }
        // The distance from the axis to the helix's centre, times the curvature.
        let centre = ((k * along).powi(2) + (1.0 + k * across).powi(2)).sqrt();
        let closest = (2.0 * across + k * (along * along + across * across)) / (1.0 + centre);
        let half_chord = ((radius * radius - closest * closest) / centre).sqrt() / 2.0;
        (2.0 * (k * half_chord).asin() - (k * along / centre).asin()) / k
    }
}

impl Detector for Disks {
    const ETA: std::ops::Range<f64> = 1.0..2.5;

    fn path(helix: &Helix, depth: f64) -> f64 {
        helix.path_to_z((30.0 + 240.0 * depth).copysign(helix.cot_theta))
    }

    fn measure([x, y, z]: [f64; 3], [a, b]: [f64; 2]) -> Hit<f64> {
        // The Cholesky factor of the covariance of x and y.
        let (xx, yx, yy) = (0.003, 0.001, 0.004);
        let covariance = Symmetric([xx * xx, xx * yx, yx * yx + yy * yy, 0.0, 0.0, 0.0]);
        Hit { position: [x + xx * a, y + yx * a + yy * b, z], covariance }
    }
}

impl Detector for Cylinders {
    const ETA: std::ops::Range<f64> = 0.0..1.2;

    fn path(helix: &Helix, depth: f64) -> f64 {
        helix.path_to_radius(4.0 + 106.0 * depth)
    }

    fn measure([x, y, z]: [f64; 3], [a, b]: [f64; 2]) -> Hit<f64> {
        let (angle, dz) = (0.003 / (x * x + y * y).sqrt(), 0.03);
        let (dx, dy) = (-y * angle, x * angle);
        let covariance = Symmetric([dx * dx, dx * dy, dy * dy, 0.0, 0.0, dz * dz]);
        Hit { position: [x + dx * a, y + dy * a, z + dz * b], covariance }
    }
}

/// The recipe of a sample. Each track depends only on this and its own number.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// The hits of each track.
    pub layers: u32,
    /// The field in tesla.
    pub field: f64,
    /// The seed of the random numbers.
    pub seed: u64,
}

/// The input of a fit.
pub struct Sample<G: Geometry, F: Float, B: Backend> {
    /// The tracks before their first hits.
    pub seeds: HostAosoa<Track<F>, B>,
    /// The hits of each.
    pub hits: HostJagged<G::Hit<F>, B>,
}

impl Simulation {
    /// Simulates the tracks from number `first` on, one for each element of `truth`, which gets
    /// the true 1/pT, φ and θ at its last hit.
    pub fn sample<G: Geometry, F: Float, B: Backend>(
        &self,
        device: &Device<B>,
        first: usize,
        truth: &mut [[f64; 3]],
    ) -> Result<Sample<G, F, B>, Error> {
        let mut seeds = HostAosoa::zeroed(device, truth.len())?;
        let mut hits = HostJagged::with_lengths(device, &vec![self.layers; truth.len()])?;
        let batches =
            seeds.write()?.batches().zip(hits.write()?.batches()).zip(truth.chunks_mut(BATCH));
        batches.enumerate().par_bridge().try_for_each(
            |(batch, ((mut seeds, mut hits), truth))| {
                for (row, truth) in truth.iter_mut().enumerate() {
                    let mut rng = self.generator(first + batch * BATCH + row);
                    let (helix, seed) = self.track::<G, F>(&mut rng);
                    seeds.set(row, seed)?;
                    let mut state = helix.start;
                    for layer in 0..self.layers {
                        state = helix.at(G::path(
                            &helix,
                            f64::from(layer) / f64::from(self.layers.max(2) - 1),
                        ));
                        let hit = G::measure(
                            [state.x, state.y, state.z],
                            [(); 2].map(|()| rng.sample(StandardNormal)),
                        );
                        let hit = Hit {
                            position: hit.position.map(F::of),
                            covariance: Symmetric(hit.covariance.0.map(F::of)),
                        };
                        hits.set(row, layer as usize, G::pack(hit))?;
                    }
                    *truth = [state.ipt, state.phi, state.theta];
                }
                Ok::<(), Error>(())
            },
        )?;
        Ok(Sample { seeds, hits })
    }

    fn generator(&self, track: usize) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(Pcg64Mcg::seed_from_u64(self.seed).random::<u64>() ^ track as u64)
    }

    /// A true track from the luminous region, and a seed that is off by its own errors.
    fn track<G: Geometry, F: Float>(&self, rng: &mut Pcg64Mcg) -> (Helix, Track<F>) {
        let [charge, side] = [(); 2].map(|()| if rng.random() { 1.0 } else { -1.0 });
        // From 1 to 100 GeV, or higher in a field in which such tracks would curl up.
        let ipt = rng.random_range(0.01..1.0) * (DEFAULT_FIELD / self.field.abs()).min(1.0);
        let theta = 2.0 * (side * rng.random_range(G::ETA)).exp().atan();
        let [x, y, z] = [0.1, 0.1, 10.0].map(|width| rng.random_range(-width..width));
        let start = State { x, y, z, ipt, phi: rng.random_range(-PI..PI), theta };

        let (truth, errors) = (<[f64; 6]>::from(start), [0.02, 0.02, 0.02, 0.03 * ipt, 1e-3, 1e-3]);
        let state = std::array::from_fn(|i| {
            F::of(truth[i] + errors[i] * rng.sample::<f64, _>(StandardNormal))
        });
        let covariance = Symmetric::diagonal(errors.map(|error| F::of(error * error)));
        (
            Helix::new(start, charge, self.field),
            Track { charge: F::of(charge), state: state.into(), covariance },
        )
    }
}
