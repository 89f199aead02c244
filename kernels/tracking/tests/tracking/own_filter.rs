//! `Hit::update` and `Smoother` in a user's own filter, across a seam and along the z axis.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, dot};
use vicugna_testing::{Trial, test};
use vicugna_tracking::{
    Bound, Cylinder, Direction, Estimate, Free, Hit, Plane, Smoother, Stepper, Surface, Uniform,
};

use crate::helix::distance;
use crate::telescope::Rotation;

pub fn tests() -> Vec<Trial> {
    vec![
        test("own-filter/seam/cylinder", || update_at_seam(&Cylinder { radius: 100.0 })),
        test("own-filter/seam/own-surface", || update_at_seam(&Tube(Cylinder { radius: 100.0 }))),
        test("own-filter/barrel", barrel),
        test("own-filter/along-z", along_z),
    ]
}

/// A user's periodic surface, with only the methods that it must have. Its second coordinate has
/// the seam.
#[device]
#[derive(Clone, Copy)]
struct Tube(Cylinder<f64>);

#[device]
impl Surface<f64> for Tube {
    fn place(&self, local: [f64; 2]) -> [f64; 3] {
        self.0.place([local[1], local[0]])
    }

    fn local(&self, position: [f64; 3]) -> [f64; 2] {
        let [around, z] = self.0.local(position);
        [z, around]
    }

    fn axes(&self, position: [f64; 3]) -> [[f64; 3]; 2] {
        let [around, z] = self.0.axes(position);
        [z, around]
    }

    fn height(&self, position: [f64; 3], direction: [f64; 3], bend: [f64; 3]) -> [f64; 3] {
        self.0.height(position, direction, bend)
    }
}

fn update_at_seam(surface: &impl Surface<f64>) -> Result<()> {
    for (predicted_y, hit_y) in [(0.05, -0.05), (-0.02, 0.08), (0.02, -0.08), (0.3, 0.2)] {
        let state = Free::new([-100.0, predicted_y, 0.0], [-1.0, 0.0, 0.0], 1.0).on(surface);
        let predicted = Estimate { state, covariance: Symmetric::diagonal([0.01; 6]) };
        let local = surface.local([-100.0, hit_y, 0.0]);
        let hit = Hit { local, covariance: Symmetric::diagonal([0.01; 2]) };
        let update = hit.update(surface, &predicted);
        let local = update.filtered.state.local;
        ensure!(update.is_sound && (update.chi2 - 0.5).abs() < 1e-4, "χ² = {}", update.chi2);
        ensure!(distance(surface.place(local), [-100.0, (predicted_y + hit_y) / 2.0, 0.0]) < 1e-3);
        ensure!(local.iter().all(|length| length.abs() <= 100.0 * PI), "{local:?}");
    }
    Ok(())
}

/// Filters and smooths a track through the `points` on these surfaces, and gives the χ² too.
fn fit<S: Surface<f64>>(
    field: [f64; 3],
    surfaces: &[S],
    points: &[[f64; 3]],
    start: Free<f64>,
) -> Result<(Vec<Estimate<f64>>, f64)> {
    let hit = |k: usize| Hit {
        local: surfaces[k].local(points[k]),
        covariance: Symmetric::diagonal([0.01; 2]),
    };
    let state = start.on(&surfaces[0]);
    let of_phi = 0.01 / state.theta.sin().powi(2);
    let covariance = Symmetric::diagonal([100.0, 100.0, of_phi, 0.01, 0.01, 0.0]);
    let mut estimates = vec![hit(0).update(&surfaces[0], &Estimate { state, covariance }).filtered];
    let mut arrivals = Vec::new();
    let mut chi2 = 0.0;
    for k in 1..surfaces.len() {
        let from = (&surfaces[k - 1], &estimates[k - 1]);
        let to = (&surfaces[k], Direction::Forward);
        let arrival = Stepper::default().between(&Uniform(field), from, to, true);
        let update = hit(k).update(&surfaces[k], &arrival.estimate);
        ensure!(arrival.status == 0 && update.is_sound);
        chi2 += update.chi2;
        estimates.push(update.filtered);
        arrivals.push(arrival);
    }
    let mut later = Smoother::default();
    for k in (0..surfaces.len()).rev() {
        let filtered = estimates[k];
        let (smoothed, is_sound) = later.smooth(&surfaces[k], &filtered);
        let Bound { phi, theta, .. } = smoothed.state;
        ensure!(is_sound && phi.abs() <= PI && (0.0..=PI).contains(&theta));
        estimates[k] = smoothed;
        if let Some(arrival) = k.checked_sub(1).map(|leg| arrivals[leg]) {
            later = later
                .before_hit(&surfaces[k], &hit(k), &filtered.state, &arrival.estimate.state)
                .before_propagation(&arrival.jacobian);
        }
    }
    Ok((estimates, chi2))
}

/// Fits a track that runs along x, after turning the whole detector by each rotation.
fn is_the_same_when_turned<S: Surface<f64>>(
    rotations: &[Rotation],
    surface_at: impl Fn(f64, &Rotation) -> S,
    field: [f64; 3],
) -> Result<()> {
    let distances = [100.0, 150.0, 200.0, 250.0, 300.0, 350.0];
    let mut first = None;
    for rotation in rotations {
        let surfaces = distances.map(|x| surface_at(x, rotation));
        let points = distances.map(|x| rotation.of([x, 0.1 * x.sin(), 0.1 * (2.0 * x).cos()]));
        let start = Free::new(points[0], rotation.of([50.0, 0.0, 0.0]), 1.0);
        let (estimates, chi2) = fit(rotation.of(field), &surfaces, &points, start)?;
        let mut numbers = vec![chi2];
        for (estimate, surface) in estimates.iter().zip(&surfaces) {
            let (track, changes) = estimate.state.free(surface);
            for side in [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|side| rotation.of(side)) {
                let turns = changes.map(|change| dot(side, change.direction));
                let sigma = dot(turns, estimate.covariance.times(turns)).sqrt();
                let angle = dot(side, track.direction);
                numbers.extend([dot(side, track.position) / 0.05, angle / sigma, sigma.ln()]);
            }
        }
        let expected: &Vec<f64> = first.get_or_insert_with(|| numbers.clone());
        let agrees = numbers.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
        ensure!(agrees, "{numbers:?} instead of {expected:?}");
    }
    Ok(())
}

fn barrel() -> Result<()> {
    let rotations = [0.0, PI, PI - 2e-4, 3e-4 - PI].map(|angle| Rotation::around(2, angle));
    is_the_same_when_turned(&rotations, |radius, _| Cylinder { radius }, [0.0, 0.0, 2.0])
}

fn along_z() -> Result<()> {
    let angles = [0.0, PI / 2.0, -PI / 2.0, PI / 2.0 + 2e-4, 5e-4 - PI / 2.0];
    let plane = |x, rotation: &Rotation| rotation.of_plane(&Plane::at_x(x));
    is_the_same_when_turned(&angles.map(|angle| Rotation::around(1, angle)), plane, [0.0, 1.0, 1.0])
}
