//! Which layer and which sensors a track meets next.

use std::f32::consts::PI;

use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, cross, cross3, dot, scaled};
use vicugna_tracking::{CURVATURE, Free, Surface};

use super::{Layer, Sensor};

/// A track that must turn by more than this angle to reach a layer is given up.
const MOST_TURN: f32 = 1.2;
/// A layer is tried if a track passes within this distance of its edge.
const EDGE: f32 = 3.0;

/// A track's way in the field where it is now. Paths are measured across the beam, and are negative backward.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Helix {
    /// Where it is.
    pub position: [f32; 3],
    /// The change of that for each mm of path.
    pub velocity: [f32; 3],
    /// It is positive to the left.
    pub curvature: f32,
}

#[device]
impl Helix {
    /// That of a track in a `field`.
    pub fn new(track: &Free<f32>, field: [f32; 3]) -> Self {
        let [x, y, _] = track.direction;
        let stretch = dot([x, y], [x, y]).max(1e-12).sqrt().recip();
        let bend = cross3(track.direction, scaled(track.qop * CURVATURE as f32, field));
        let curvature = cross([x, y], [bend[0], bend[1]]) * stretch * stretch * stretch;
        Self { position: track.position, velocity: scaled(stretch, track.direction), curvature }
    }

    /// The same after a path.
    pub fn after(&self, path: f32) -> Self {
        let half = 0.5 * self.curvature * path;
        let (sin, cos) = half.sin_cos();
        let turned = |[x, y, z]: [f32; 3]| [cos * x - sin * y, sin * x + cos * y, z];
        let midway = turned(self.velocity);
        let chord = if half.abs() > 1e-4 { path * sin / half } else { path };
        let [x, y, z] = self.position;
        let position = [x + chord * midway[0], y + chord * midway[1], z + path * midway[2]];
        Self { position, velocity: turned(midway), curvature: self.curvature }
    }

    /// The path to where it leaves a cylinder around the beam, unless it never does.
    pub fn path_to_radius(&self, radius: f32) -> Option<f32> {
        let place = [self.position[0], self.position[1]];
        let heading = [self.velocity[0], self.velocity[1]];
        let k = self.curvature;
        let excess = radius * radius - dot(place, place);
        let outward = dot(place, heading);
        // The equation is quadratic in (2/k)·tan(k·path/2).
        let factor = 1.0 + k * cross(heading, place) - 0.25 * excess * k * k;
        let discriminant = outward * outward + factor * excess;
        let tangent = excess / (outward + discriminant.sqrt());
        let half = 0.5 * k * tangent;
        let path = if half.abs() > 1e-4 { tangent * half.atan() / half } else { tangent };
        (discriminant > 0.0).then_some(path)
    }

    /// The path to where it is closest to the beam.
    pub fn path_to_perigee(&self) -> f32 {
        let place = [self.position[0], self.position[1]];
        let heading = [self.velocity[0], self.velocity[1]];
        let k = self.curvature.abs().max(1e-9).copysign(self.curvature);
        -(k * dot(place, heading)).atan2(1.0 + k * cross(heading, place)) / k
    }

    /// The path to the middle of a layer, whatever its span.
    pub fn path_to(&self, layer: &Layer) -> Option<f32> {
        let path = if layer.is_disk {
            (layer.place - self.position[2]) / self.velocity[2]
        } else {
            self.path_to_radius(layer.place)?
        };
        ((path * self.curvature).abs() < MOST_TURN).then_some(path)
    }
}

/// Where a track crosses the middle of a layer.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The layer's index.
    pub layer: u32,
    /// The path to there.
    pub path: f32,
    /// The track there.
    pub helix: Helix,
}

/// Where a track crosses the plane of a sensor.
#[device]
#[derive(Clone, Copy, Debug, Default)]
pub struct Encounter {
    /// The sensor's index.
    pub sensor: u32,
    /// The path from the middle of its layer, or from where the line starts.
    pub path: f32,
    /// The local coordinates.
    pub local: [f32; 2],
    /// How far that is inside its edges, or negative outside.
    pub inside_by: f32,
}

/// A [`Detector`](super::Detector) in a kernel. It serves tracks that move away from the beam.
#[device]
#[derive(Clone, Copy)]
pub struct Navigator<'a> {
    /// The sensors.
    pub sensors: View<'a, Sensor>,
    pub(crate) layers: View<'a, Layer>,
    pub(crate) barrels: usize,
    pub(crate) cells: View<'a, u32>,
    pub(crate) members: View<'a, u32>,
}

#[device]
impl Navigator<'_> {
    /// Where a track crosses a layer, unless it passes beyond its ends.
    pub fn passage(&self, helix: &Helix, layer: u32) -> Option<Passage> {
        self.passage_at(helix, layer as usize, helix.path_to(&self.layers[layer as usize])?)
    }

    fn passage_at(&self, helix: &Helix, index: usize, path: f32) -> Option<Passage> {
        let layer = &self.layers[index];
        let slope = helix.velocity[2].abs();
        let drift = layer.depth * if layer.is_disk { slope.recip() } else { slope };
        // A barrel's test needs only z, which is much less work than the whole helix.
        if !layer.is_disk
            && !layer.spans(helix.position[2] + path * helix.velocity[2], EDGE + drift)
        {
            return None;
        }
        let there = helix.after(path);
        let is_inside = layer.spans(layer.coordinates(there.position)[1], EDGE + drift);
        is_inside.then_some(Passage { layer: index as u32, path, helix: there })
    }

    /// The first layer other than `left` that a track crosses after more than the distance `beyond`.
    /// `sense` is 1 to go outward, and −1 to go back.
    pub fn next_layer(&self, helix: &Helix, left: u32, beyond: f32, sense: f32) -> Option<Passage> {
        let [x, y, z] = helix.position;
        let radius = dot([x, y], [x, y]).sqrt();
        let barrels = (0, self.barrels, radius, sense);
        let disks = (self.barrels, self.layers.len(), z, sense * helix.velocity[2]);
        // The next layer is mostly of the same kind, and then cuts the search among the others short.
        let groups =
            if (left as usize) < self.barrels { [barrels, disks] } else { [disks, barrels] };
        let mut nearest: Option<Passage> = None;
        let mut limit = f32::INFINITY;
        for (first, end, place, way) in groups {
            for k in first..end {
                let index = if way > 0.0 { k } else { first + end - 1 - k };
                let layer = &self.layers[index];
                if index == left as usize || (layer.place - place) * way <= 0.0 {
                    continue;
                }
                let Some(path) = helix.path_to(layer) else { break };
                // Backward, a track ends where it is closest to the beam.
                let is_past_beam = sense < 0.0 && -path > 1.5 * radius;
                if sense * path >= limit || is_past_beam {
                    break;
                }
                if sense * path > beyond
                    && let Some(passage) = self.passage_at(helix, index, path)
                {
                    limit = sense * path;
                    nearest = Some(passage);
                    break;
                }
            }
        }
        nearest
    }

    /// Where a straight line crosses the plane of a sensor. The path is in units of `velocity`.
    pub fn encounter(&self, index: u32, position: [f32; 3], velocity: [f32; 3]) -> Encounter {
        let sensor = &self.sensors[index as usize];
        let plane = sensor.plane();
        let normal = plane.normal();
        let path = dot(normal, add_scaled(plane.origin, -1.0, position)) / dot(normal, velocity);
        let local = plane.local(add_scaled(position, path, velocity));
        Encounter { sensor: index, path, local, inside_by: sensor.inside_by(local) }
    }

    /// Visits each sensor of a layer that a track crosses, or misses by less than `margin`. They come in no order of path.
    pub fn each_sensor(&self, passage: &Passage, margin: f32, mut visit: impl FnMut(Encounter)) {
        let layer = &self.layers[passage.layer as usize];
        let Helix { position, velocity, .. } = passage.helix;
        let place = [position[0], position[1]];
        let heading = [velocity[0], velocity[1]];
        let radius = dot(place, place).sqrt();
        let radial = (dot(place, heading) / radius).abs();
        let sideways = (cross(place, heading) / radius).abs();
        let (across, along) =
            if layer.is_disk { (velocity[2].abs(), radial) } else { (radial, velocity[2].abs()) };

        // The track moves on while it goes through the layer's depth.
        let through = layer.depth / across;
        let turn = (layer.reach[0] + (margin + through * sideways) / radius).min(PI);
        let shift = layer.reach[1] + margin + through * along;
        let azimuth = position[1].atan2(position[0]);
        let middle = layer.coordinates(position)[1];
        let columns = layer.grid[0];
        let first_column = layer.column(azimuth - turn);
        let count = (layer.column(azimuth + turn) + 1 - first_column).min(columns);
        let start = first_column % columns;
        // The columns may wrap around, and then lie in two runs.
        let runs =
            [[start, columns.min(start + count)], [0, (start + count).saturating_sub(columns)]];

        for row in layer.row(middle - shift)..layer.row(middle + shift) + 1 {
            let first_cell = (layer.first_cell + row * columns) as usize;
            for [first, end] in runs {
                for member in
                    self.cells[first_cell + first as usize]..self.cells[first_cell + end as usize]
                {
                    let encounter =
                        self.encounter(self.members[member as usize], position, velocity);
                    if encounter.inside_by > -margin {
                        visit(encounter);
                    }
                }
            }
        }
    }
}
