//! A simulated telescope.

use rand::Rng;
use rand_distr::StandardNormal;
use vicugna_app::random_for;
use vicugna_matrix::{add_scaled, normalised, scaled};

use super::options::Options;
use super::tracks::{Layer, Measurement, Track};
use crate::parameters::across;
use crate::{Crossing, Direction, Flight, Free, Plane, Stepper, Uniform, scattering_variance};

/// Between planes, in mm.
const SPACING: f64 = 20.0;
/// Of each coordinate of a hit, in mm.
const RESOLUTION: f64 = 0.05;
/// The standard deviations of the beam's position, in mm, and of its slopes.
const BEAM: [f64; 2] = [10.0, 0.01];

pub fn layers(options: &Options) -> Vec<Layer> {
    (0..options.planes).map(|k| Layer { id: k.into(), x: SPACING * f64::from(k + 1) }).collect()
}

/// A track from x = 0, as far as it gets.
pub fn track(options: &Options, layers: &[Layer], number: u64) -> Track {
    let mut random = random_for(options.seed, number);
    let mut normal = || [(); 2].map(|()| random.sample::<f64, _>(StandardNormal));
    let ([y, z], [dy, dz]) = (scaled(BEAM[0], normal()), scaled(BEAM[1], normal()));
    let momentum = scaled(options.momentum, normalised([1.0, dy, dz]));
    let mut flight = Flight::new(Free::new([0.0, y, z], momentum, options.charge.unwrap_or(-1.0)));
    let stepper = Stepper { mass: options.mass, ..Stepper::default() };

    let mut track = Track { id: number as i64, hits: Vec::new(), truth: Vec::new() };
    for (layer, &Layer { x, .. }) in layers.iter().enumerate() {
        let target = Crossing::new(Plane::at_x(x), &flight.state, Direction::Forward);
        stepper.propagate(&Uniform(options.field), &target, &mut flight, true);
        if !flight.is_ok() {
            break;
        }
        let Free { position: [_, y, z], direction, qop, .. } = flight.state;
        let ([seen_y, seen_z], variances) =
            (add_scaled([y, z], RESOLUTION, normal()), [RESOLUTION * RESOLUTION; 2]);
        track.truth.push([y, z]);
        track.hits.push(Measurement { layer, position: [x, seen_y, seen_z], variances });

        let variance =
            scattering_variance(options.material() / direction[0].abs(), options.mass, qop);
        let ([a, b], [u, v]) = (scaled(variance.sqrt(), normal()), across(direction));
        flight.state.direction = normalised(add_scaled(add_scaled(direction, a, u), b, v));
    }
    track.hits.retain(|_| random.random_bool(options.efficiency));
    track
}
