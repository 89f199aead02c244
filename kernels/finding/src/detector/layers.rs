//! The shape of each layer, as its sensors show it.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use vicugna::prelude::*;
use vicugna_tracking::Surface;

use super::{Detector, Sensor};

/// A barrel or a disk. *Across* means r for a barrel and z for a disk, and *along* means the other.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Layer {
    /// Whether its sensors face along the beam.
    pub is_disk: bool,
    /// Where its middle is, across.
    pub place: f32,
    /// How far its sensors reach from there, to either side.
    pub depth: f32,
    /// Where they begin and end, along.
    pub span: [f32; 2],
    /// How far a sensor reaches from its middle: in azimuth, and along.
    pub(crate) reach: [f32; 2],
    /// The cells of its grid: in azimuth, and along.
    pub(crate) grid: [u32; 2],
    pub(crate) first_cell: u32,
}

#[device]
impl Layer {
    /// Where a point is: across, and along.
    pub fn coordinates(&self, [x, y, z]: [f32; 3]) -> [f32; 2] {
        let r = x.mul_add(x, y * y).sqrt();
        if self.is_disk { [z, r] } else { [r, z] }
    }

    /// Whether a place along it is within its span, or at most `margin` beyond.
    pub fn spans(&self, along: f32, margin: f32) -> bool {
        along >= self.span[0] - margin && along <= self.span[1] + margin
    }

    /// The grid's nearest row.
    pub(crate) fn row(&self, along: f32) -> u32 {
        let part = (along - self.span[0]) / (self.span[1] - self.span[0]);
        ((part * self.grid[1] as f32) as u32).min(self.grid[1] - 1)
    }

    /// The grid's column for an azimuth from −2π on. It goes on counting with each turn.
    pub(crate) fn column(&self, azimuth: f32) -> u32 {
        ((azimuth / TAU + 1.0) * self.grid[0] as f32) as u32
    }
}

fn azimuth([x, y, _]: [f32; 3]) -> f32 {
    y.atan2(x)
}

/// A point of a sensor. Each part goes from −1 at one edge to 1 at the other.
fn point(sensor: &Sensor, [across, along]: [f32; 2]) -> [f32; 3] {
    let v = along * sensor.half_length;
    let u = across * sensor.half_width_at(v);
    sensor.plane().place([sensor.middle[0] + u, sensor.middle[1] + v])
}

impl Layer {
    /// The one that these sensors form.
    fn around(sensors: &[Sensor]) -> Self {
        let facing: f32 = sensors.iter().map(|sensor| sensor.plane().normal()[2].abs()).sum();
        let mut layer = Self {
            is_disk: facing > FRAC_1_SQRT_2 * sensors.len() as f32,
            place: 0.0,
            depth: 0.0,
            span: [f32::INFINITY, f32::NEG_INFINITY],
            reach: [0.0; 2],
            grid: [1; 2],
            first_cell: 0,
        };
        let mut sides = layer.span;
        let parts = [-1.0, -0.5, 0.0, 0.5, 1.0];
        for sensor in sensors {
            let middle = point(sensor, [0.0; 2]);
            for point in parts.iter().flat_map(|u| parts.map(|v| point(sensor, [*u, v]))) {
                let [across, along] = layer.coordinates(point);
                sides = [sides[0].min(across), sides[1].max(across)];
                layer.span = [layer.span[0].min(along), layer.span[1].max(along)];
                let turn = (azimuth(point) - azimuth(middle) + PI).rem_euclid(TAU) - PI;
                let shift = along - layer.coordinates(middle)[1];
                layer.reach = [layer.reach[0].max(turn.abs()), layer.reach[1].max(shift.abs())];
            }
        }
        layer.place = 0.5 * (sides[0] + sides[1]);
        layer.depth = 0.5 * (sides[1] - sides[0]);
        // A cell is half as large as a sensor, unless most cells would then be empty.
        let most = 4 * sensors.len().isqrt() as u32 + 4;
        let cells = [TAU / layer.reach[0], (layer.span[1] - layer.span[0]) / layer.reach[1]];
        layer.grid = cells.map(|count| (count as u32).clamp(1, 2 * most));
        layer
    }
}

impl Detector {
    /// Finds the shape and the order of the layers from their sensors.
    pub fn new(mut sensors: Vec<Sensor>) -> Self {
        let mut groups = BTreeMap::<u32, Vec<usize>>::new();
        for (index, sensor) in sensors.iter().enumerate() {
            groups.entry(sensor.layer).or_default().push(index);
        }
        let shaped = |group: Vec<usize>| {
            (Layer::around(&Vec::from_iter(group.iter().map(|index| sensors[*index]))), group)
        };
        let mut groups: Vec<_> = groups.into_values().map(shaped).collect();
        groups.sort_by(|(a, _), (b, _)| {
            a.is_disk
                .cmp(&b.is_disk)
                .then(a.place.total_cmp(&b.place))
                .then(a.span[0].total_cmp(&b.span[0]))
        });

        let mut layers = Vec::new();
        let mut cells = vec![0];
        let mut members = Vec::new();
        for (layer, group) in groups {
            let [columns, rows] = layer.grid;
            let mut in_cell = vec![Vec::new(); (columns * rows) as usize];
            for index in group {
                sensors[index].layer = layers.len() as u32;
                let middle = point(&sensors[index], [0.0; 2]);
                let cell = layer.row(layer.coordinates(middle)[1]) * columns
                    + layer.column(azimuth(middle)) % columns;
                in_cell[cell as usize].push(index as u32);
            }
            layers.push(Layer { first_cell: cells.len() as u32 - 1, ..layer });
            for own in in_cell {
                members.extend(own);
                cells.push(members.len() as u32);
            }
        }
        let barrels = layers.partition_point(|layer| !layer.is_disk);
        Self { sensors, layers, barrels, cells, members }
    }
}
