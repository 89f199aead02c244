//! What the filter and the fit see of an event, and a track's way from sensor to sensor.

use vicugna::prelude::*;
use vicugna_tracking::steps::Sloped;
use vicugna_tracking::{
    Field, Plane, SILICON, Status, Stepper, after_energy_loss, scattering_variance,
};

use super::candidate::{Estimate, Site};
use crate::Measurement;
use crate::cuts::Material;
use crate::detector::{Helix, Navigator, Sensor};
use crate::magnet::OnDevice;

/// The stepper's tolerance, in mm. The true error of such a step is a hundredth of that, and far below what scattering does.
const TOLERANCE: f32 = 0.2;
const MOST_STEPS: u32 = 200;

/// The detector, its field and an event's measurements.
#[device]
#[derive(Clone, Copy)]
pub struct Scene<'a, const UNIFORM: bool> {
    pub navigator: Navigator<'a>,
    pub field: OnDevice<'a, UNIFORM>,
    pub material: Material,
    /// By sensor.
    pub measurements: View<'a, Measurement>,
    /// Where those of each sensor start, and where the last one's end.
    pub starts: View<'a, u32>,
    /// Whether each is on a track of an earlier round.
    pub is_taken: View<'a, bool>,
}

/// What a track leaves, and the matter that it goes through there.
#[device]
#[derive(Clone, Copy)]
pub struct Departure {
    pub plane: Plane<f32>,
    /// In mm of silicon. It is negative if the track is followed backward.
    pub thickness: f32,
    /// The q/p for which the track scatters and slows.
    pub qop: f32,
}

/// The way to another plane.
#[device]
#[derive(Clone, Copy)]
pub struct Leg {
    pub end: Estimate,
    /// The scattering at the start, as [`Sloped::kinks`] gives it.
    pub kinks: [[f32; 2]; 2],
    pub jacobian: [[f32; 6]; 6],
}

#[device]
impl<const UNIFORM: bool> Scene<'_, UNIFORM> {
    pub fn sensor(&self, index: u32) -> Sensor {
        self.navigator.sensors[index as usize]
    }

    /// The index of a site's sensor.
    pub fn sensor_of(&self, site: Site) -> u32 {
        if site.has_hit() { self.measurements[site.index()].sensor } else { site.index() as u32 }
    }

    pub fn helix(&self, plane: &Plane<f32>, state: &Sloped<f32>) -> Helix {
        let track = state.free(plane);
        Helix::new(&track, self.field.at(track.position).value)
    }

    /// The matter between a sensor and the next one, which is in the layer `next`.
    pub fn thickness(&self, sensor: &Sensor, next: u32) -> f32 {
        sensor.thickness * if next == sensor.layer { 1.0 } else { 1.0 + self.material.support }
    }

    /// Scatters and slows a track, and moves it to the plane `to`.
    pub fn leg(&self, from: &Departure, estimate: &Estimate, to: &Plane<f32>) -> Option<Leg> {
        let mass = self.material.mass;
        let mut start = estimate.state();
        let path = from.thickness / start.cosine().abs();
        let kinks = start.kinks(scattering_variance(path.abs() / SILICON as f32, mass, from.qop));
        start.qop += after_energy_loss(self.material.loss * path, mass, from.qop) - from.qop;

        let stepper =
            Stepper { tolerance: TOLERANCE, max_step: 1000.0, mass, max_steps: MOST_STEPS };
        let hop = stepper.hop(&self.field, &from.plane, &start, to, true);
        let end = Estimate::new(&hop.end, &estimate.root().propagated(&kinks, &hop.jacobian));
        let is_sound =
            hop.status == Status::Ok as u32 && (hop.end.local[0] + end.variance(4)).is_finite();
        is_sound.then_some(Leg { end, kinks, jacobian: hop.jacobian })
    }
}
