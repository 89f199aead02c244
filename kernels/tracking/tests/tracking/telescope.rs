//! Simulated planes in any orientation, and their fit in a user's kernel.

use std::array::from_fn;
use std::f64::consts::PI;

use anyhow::{Result, ensure};
use rand::Rng;
use rand_distr::StandardNormal;
use vicugna::prelude::*;
use vicugna::{Aosoa, HostJagged, serial_sync as backend};
use vicugna_app::random_for;
use vicugna_matrix::{Symmetric, add_scaled, dot, normalised, scaled, times};
use vicugna_tracking::{
    Beam, Bound, Crossing, Direction, Estimate, Fitter, Flight, Free, Hit, MUON_MASS, Plane, Site,
    Status, Stepper, Summary, Surface, Uniform,
};

/// A rotation matrix.
#[derive(Clone, Copy, Debug)]
pub struct Rotation(pub [[f64; 3]; 3]);

impl Rotation {
    pub fn around(axis: usize, angle: f64) -> Self {
        let (sin, cos) = angle.sin_cos();
        let unturned = [[1.0, 0.0, 0.0], [0.0, cos, -sin], [0.0, sin, cos]];
        Self(from_fn(|i| from_fn(|j| unturned[(i + 3 - axis) % 3][(j + 3 - axis) % 3])))
    }

    pub fn of(&self, vector: [f64; 3]) -> [f64; 3] {
        times(&self.0, vector)
    }

    pub fn of_plane(&self, plane: &Plane<f64>) -> Plane<f64> {
        Plane { origin: self.of(plane.origin), axes: plane.axes.map(|axis| self.of(axis)) }
    }
}

/// Tracks of 1 GeV that run roughly along x, and their hits.
#[derive(Clone)]
pub struct Telescope {
    pub field: [f64; 3],
    pub tracks: Vec<Vec<Site<f64>>>,
}

/// A track's fit, in numbers that do not depend on how the detector is turned.
pub struct Fit {
    pub status: Status,
    pub chi2: f64,
    /// The value and error of the local coordinates, the direction's y and z, and q/p, on each site.
    pub parameters: Vec<[f64; 2]>,
}

impl Fit {
    /// The largest difference: of a value in standard deviations, of an error relative to itself,
    /// or of a tenth of the χ².
    pub fn difference(&self, other: &Self) -> f64 {
        let pairs = self.parameters.iter().zip(&other.parameters);
        let differences = pairs.flat_map(|(a, b)| [(a[0] - b[0]) / b[1], a[1] / b[1] - 1.0]);
        let all = differences.chain([(self.chi2 - other.chi2) / 10.0]);
        all.map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
    }
}

#[kernel]
fn fit_all<A: Acc, F: Float>(
    acc: &A,
    stepper: Stepper<F>,
    field: Uniform<F>,
    beam: Beam<F>,
    sites: JaggedView<Site<F>>,
    mut estimates: JaggedViewMut<Estimate<F>>,
    mut summaries: AosoaViewMut<Summary<F>>,
) {
    let fitter = Fitter { stepper, field };
    for lanes in acc.lanes(sites.len()) {
        let sites = sites.rows(lanes);
        let (seed, is_seeded) = beam.seed(&fitter, &sites);
        let summary = fitter.fit(&sites, &seed, is_seeded, (&mut estimates, lanes));
        let status = Status::TooFewHits.mark(!is_seeded, summary.status);
        summaries.store(lanes, Summary { status, ..summary });
    }
}

impl Telescope {
    /// 16 tracks from `origin`, with slopes of about `divergence`, and hits with errors of 0.01 mm.
    pub fn simulate(
        planes: &[Plane<f64>],
        field: [f64; 3],
        origin: [f64; 3],
        divergence: f64,
        material: f64,
    ) -> Self {
        let track = |number: u64| {
            let mut random = random_for(1, number);
            let mut normal = || [(); 2].map(|()| random.sample::<f64, _>(StandardNormal));
            let [dy, dz] = scaled(divergence, normal());
            let mut flight = Flight::new(Free::new(origin, normalised([1.0, dy, dz]), 1.0));
            let cross = |&plane: &Plane<f64>| {
                let target = Crossing::new(plane, &flight.state, Direction::Forward);
                Stepper::default().propagate(&Uniform(field), &target, &mut flight, true);
                let local = add_scaled(plane.local(flight.state.position), 0.01, normal());
                let hit = Hit { local, covariance: Symmetric::diagonal([1e-4; 2]) };
                let site = Site { plane, material, hit, hits: 1 };
                let direction = flight.state.direction;
                let [dy, dz] = scaled(site.kink(direction, MUON_MASS, 1.0).sqrt(), normal());
                flight.state.direction = normalised(add_scaled(direction, 1.0, [0.0, dy, dz]));
                site
            };
            planes.iter().map(cross).collect()
        };
        Self { field, tracks: (0..16).map(track).collect() }
    }

    /// Fits the tracks with the whole detector turned.
    pub fn fit<F: Float>(&self, rotation: &Rotation) -> Result<Vec<Fit>> {
        let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
        let device = queue.device();
        let lengths: Vec<_> = self.tracks.iter().map(|sites| sites.len() as u32).collect();
        let mut sites = HostJagged::with_lengths(device, &lengths)?;
        let mut lists = sites.write()?;
        for (row, track) in self.tracks.iter().enumerate() {
            for (k, site) in track.iter().enumerate() {
                lists.set(row, k, rounded::<F>(site, rotation))?;
            }
        }
        let sites = queue.to_device(sites)?;
        let mut estimates = queue.to_device(HostJagged::with_lengths(device, &lengths)?)?;
        let mut summaries = Aosoa::zeroed(device, lengths.len())?;
        let field = Uniform(rotation.of(self.field).map(F::of));
        let beam = Beam { momentum: F::of(1.0), spread: F::of(1.0), charge: F::of(0.0) };
        let stepper = Stepper::default();
        let task = fit_all::task::<F>(stepper, field, beam, &sites, &mut estimates, &mut summaries);
        queue.enqueue(WorkDiv::covering(lengths.len()), task)?;

        let estimates = queue.to_host(estimates)?;
        let estimates = estimates.read()?;
        let mut fits = Vec::new();
        for (row, summary) in queue.to_host(summaries)?.read()?.iter().enumerate() {
            let status = Status::of(summary.status);
            let mut parameters = Vec::new();
            for estimate in estimates.get(row).into_iter().flatten() {
                let [phi, theta]: [f64; 2] =
                    [estimate.state.phi.into(), estimate.state.theta.into()];
                let is_in_range = phi.abs() <= PI && (0.0..=PI).contains(&theta);
                ensure!(is_in_range || status != Status::Ok, "φ = {phi}, θ = {theta}");
                parameters.extend(unturned(&estimate, rotation));
            }
            fits.push(Fit { status, chi2: summary.chi2.into(), parameters });
        }
        Ok(fits)
    }
}

fn rounded<F: Float>(site: &Site<f64>, rotation: &Rotation) -> Site<F> {
    let Plane { origin, axes } = rotation.of_plane(&site.plane);
    let covariance = Symmetric(site.hit.covariance.0.map(F::of));
    Site {
        plane: Plane { origin: origin.map(F::of), axes: axes.map(|axis| axis.map(F::of)) },
        material: F::of(site.material),
        hit: Hit { local: site.hit.local.map(F::of), covariance },
        hits: site.hits,
    }
}

/// An estimate's part of [`Fit::parameters`].
fn unturned<F: Float>(estimate: &Estimate<F>, rotation: &Rotation) -> [[f64; 2]; 5] {
    let state = estimate.state.to_array().map(Into::into);
    let covariance: Symmetric<f64, 6, 21> = Symmetric(estimate.covariance.0.map(Into::into));
    let (track, changes) = Bound::from_array(state).free(&Plane::at_x(0.0));
    let plain = |i: usize| [state[i], covariance[(i, i)].sqrt()];
    let along = |side: [f64; 3]| {
        let side = rotation.of(side);
        let turns = changes.map(|change| dot(side, change.direction));
        [dot(side, track.direction), dot(turns, covariance.times(turns)).sqrt()]
    };
    [plain(0), plain(1), along([0.0, 1.0, 0.0]), along([0.0, 0.0, 1.0]), plain(4)]
}

/// The largest difference between two fits of the same tracks, all of which must be `ok`.
pub fn difference(found: &[Fit], expected: &[Fit]) -> Result<f64> {
    let statuses: Vec<_> = found.iter().chain(expected).map(|fit| fit.status).collect();
    ensure!(statuses.iter().all(|status| *status == Status::Ok), "{statuses:?}");
    let differences = found.iter().zip(expected).map(|(a, b)| a.difference(b));
    Ok(differences.max_by(f64::total_cmp).unwrap_or(0.0))
}
