//! A true track between two scatterings.

use std::f64::consts::PI;

use vicugna_matrix::{add_scaled, cross, dot, normalised};

use crate::detector::Sensor;

#[derive(Clone, Copy, Debug)]
pub struct Helix {
    pub position: [f64; 3],
    pub phi: f64,
    /// cot θ.
    pub slope: f64,
    /// Positive to the left.
    pub curvature: f64,
}

impl Helix {
    /// The same after a transverse path.
    pub fn after(&self, path: f64) -> Self {
        let half = 0.5 * self.curvature * path;
        let (chord, (sin, cos)) = (2.0 * half.sin() / self.curvature, (self.phi + half).sin_cos());
        let position =
            add_scaled(self.position, 1.0, [chord * cos, chord * sin, path * self.slope]);
        Self { position, phi: self.phi + 2.0 * half, ..*self }
    }

    /// The change of its position with the transverse path.
    fn velocity(&self) -> [f64; 3] {
        [self.phi.cos(), self.phi.sin(), self.slope]
    }

    pub fn direction(&self) -> [f64; 3] {
        normalised(self.velocity())
    }

    /// The path to where it leaves a cylinder, which may be negative, or NaN if it never does.
    pub fn path_to_radius(&self, radius: f64) -> f64 {
        let (own, [x, y, _]) = (self.curvature.recip(), self.position);
        let centre = [x - own * self.phi.sin(), y + own * self.phi.cos()];
        let (inward, spoke) = (centre.map(|part| -part), add_scaled([x, y], -1.0, centre));
        let now = (cross(inward, spoke) * own.signum()).atan2(dot(inward, spoke));
        let square = dot(centre, centre);
        (((square + own * own - radius * radius) / (2.0 * square.sqrt() * own.abs())).acos() - now)
            * own.abs()
    }

    /// The path to a plane of fixed z, or NaN if that takes more than half a turn.
    pub fn path_to_z(&self, z: f64) -> f64 {
        let path = (z - self.position[2]) / self.slope;
        if (path * self.curvature).abs() < PI { path } else { f64::NAN }
    }

    /// The same on the plane of a module that it is near, unless it misses that by more than `margin`.
    pub fn on(&self, sensor: &Sensor, margin: [f32; 2]) -> Option<Self> {
        let (normal, mut helix) = (sensor.normal().map(f64::from), *self);
        for _ in 0..3 {
            let height =
                dot(normal, add_scaled(helix.position, -1.0, sensor.centre.map(f64::from)));
            helix = helix.after(-height / dot(normal, helix.velocity()));
            let local = sensor.local(helix.position.map(|part| part as f32));
            (local[0].abs() < margin[0] && local[1].abs() < margin[1]).then_some(())?;
        }
        Some(helix)
    }
}
