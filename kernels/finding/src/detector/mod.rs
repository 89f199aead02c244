//! A detector of planar sensors, in barrels and disks around the beam.

mod builtin;
pub mod file;
mod layers;
mod navigator;

use vicugna::prelude::*;
use vicugna_tracking::Plane;

pub use layers::Layer;
pub use navigator::{Encounter, Helix, Navigator, Passage};

/// A flat sensor whose edges make a rectangle or a trapezoid.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Sensor {
    /// Where its local coordinates are zero.
    pub origin: [f32; 3],
    /// The unit vectors along those, u and v.
    pub axes: [[f32; 3]; 2],
    /// The local coordinates of its middle.
    pub middle: [f32; 2],
    /// Half its extent along u, at its least v and at its greatest.
    pub half_widths: [f32; 2],
    /// Half its extent along v.
    pub half_length: f32,
    /// That of its silicon.
    pub thickness: f32,
    /// Sensors with the same number form a layer. In a [`Detector`] it is that layer's index.
    pub layer: u32,
}

#[device]
impl Sensor {
    /// The plane that it lies in.
    pub fn plane(&self) -> Plane<f32> {
        Plane { origin: self.origin, axes: self.axes }
    }

    /// Half its extent along u, at a v that is counted from its middle.
    fn half_width_at(&self, v: f32) -> f32 {
        let [low, high] = self.half_widths;
        0.5 * (low + high + (high - low) * v / self.half_length)
    }

    /// How far a point is inside its nearest edge. That is negative for a point outside.
    pub fn inside_by(&self, local: [f32; 2]) -> f32 {
        let u = local[0] - self.middle[0];
        let v = local[1] - self.middle[1];
        (self.half_length - v.abs()).min(self.half_width_at(v) - u.abs())
    }

    /// Its mean extents along u and v.
    pub fn extents(&self) -> [f32; 2] {
        [self.half_widths[0] + self.half_widths[1], 2.0 * self.half_length]
    }
}

/// Sensors, with the layers that they form and a grid on each.
#[derive(Clone, Debug)]
pub struct Detector {
    pub(crate) sensors: Vec<Sensor>,
    /// The barrels by rising radius, and then the disks by rising z.
    pub(crate) layers: Vec<Layer>,
    pub(crate) barrels: usize,
    /// Where the members of each cell of each layer start, and where the last one's end.
    pub(crate) cells: Vec<u32>,
    /// The sensors whose middles lie in each cell.
    pub(crate) members: Vec<u32>,
}

impl Detector {
    /// Its sensors, in the order in which it was given them.
    pub fn sensors(&self) -> &[Sensor] {
        &self.sensors
    }

    /// The barrels by rising radius, and then the disks by rising z.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// Its navigator, for use outside kernels.
    pub fn navigator(&self) -> Navigator<'_> {
        Navigator {
            sensors: View::from(&self.sensors[..]),
            layers: View::from(&self.layers[..]),
            barrels: self.barrels,
            cells: View::from(&self.cells[..]),
            members: View::from(&self.members[..]),
        }
    }
}
