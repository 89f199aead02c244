//! The detector of the simulation: pixels, short strips, and pairs of long strips at a stereo angle.

use std::f32::consts::TAU;

use super::{Detector, Sensor};

/// By how much the sensors of a ring or a row overlap, as a part of their size.
const OVERLAP: f32 = 0.06;
/// The angle between each strip of a pair and the beam.
const STEREO: f32 = 0.04;

/// A kind of sensor.
#[derive(Clone, Copy)]
struct Kind {
    halves: [f32; 2],
    thickness: f32,
    errors: [f32; 2],
    /// The angle of each sensor in a module.
    angles: &'static [f32],
}

const PIXELS: Kind =
    Kind { halves: [10.0, 32.0], thickness: 0.15, errors: [0.012, 0.02], angles: &[0.0] };
const SHORT: Kind =
    Kind { halves: [30.0, 50.0], thickness: 0.2, errors: [0.025, 0.45], angles: &[0.0] };
const LONG: Kind = Kind {
    halves: [48.0, 50.0],
    thickness: 0.25,
    errors: [0.025, f32::INFINITY],
    angles: &[STEREO, -STEREO],
};

#[derive(Default)]
struct Builder {
    sensors: Vec<Sensor>,
    errors: Vec<[f32; 2]>,
    layers: u32,
}

/// The middles of as many sensors of this half-length as cover a span.
fn cover([start, end]: [f32; 2], half_length: f32) -> impl Iterator<Item = f32> {
    let count = ((end - start) / (2.0 * half_length * (1.0 - OVERLAP))).ceil() as u32;
    let step = (end - start - 2.0 * half_length) / (count - 1) as f32;
    (0..count).map(move |k| start + half_length + k as f32 * step)
}

impl Builder {
    /// A ring of modules at `r` and `z`. `row` staggers it against its neighbours.
    fn ring(&mut self, kind: Kind, is_disk: bool, [r, z]: [f32; 2], row: usize) {
        let [half_width, half_length] = kind.halves;
        let flare = if is_disk { half_length / r } else { 0.0 };
        let count = 2 * (TAU * r / (4.0 * half_width * (1.0 - 2.0 * OVERLAP))).ceil() as usize;
        for k in 0..count {
            let (sin, cos) = (TAU * k as f32 / count as f32).sin_cos();
            for (side, angle) in kind.angles.iter().enumerate() {
                let lift = 1.0 * (k % 2) as f32 + 0.5 * (row % 2) as f32 + 2.0 * side as f32;
                let [r, z] = if is_disk { [r, z + lift] } else { [r + lift, z] };
                let around = [-sin, cos, 0.0];
                let along = if is_disk { [cos, sin, 0.0] } else { [0.0, 0.0, 1.0] };
                let turned = |a: f32, b: f32| std::array::from_fn(|i| a * around[i] + b * along[i]);
                self.sensors.push(Sensor {
                    origin: [r * cos, r * sin, z],
                    axes: [turned(angle.cos(), angle.sin()), turned(-angle.sin(), angle.cos())],
                    middle: [0.0; 2],
                    half_widths: [half_width * (1.0 - flare), half_width * (1.0 + flare)],
                    half_length,
                    thickness: kind.thickness,
                    layer: self.layers,
                });
                self.errors.push(kind.errors);
            }
        }
    }

    fn barrel(&mut self, kind: Kind, r: f32, half_length: f32) {
        for (row, z) in cover([-half_length, half_length], kind.halves[1]).enumerate() {
            self.ring(kind, false, [r, z], row);
        }
        self.layers += 1;
    }

    fn disks(&mut self, kind: Kind, radii: [f32; 2], distance: f32) {
        for z in [distance, -distance] {
            for (row, r) in cover(radii, kind.halves[1]).enumerate() {
                self.ring(kind, true, [r, z], row);
            }
            self.layers += 1;
        }
    }
}

impl Detector {
    /// The simulated one, and the errors of each sensor's two coordinates. That along a long strip is infinite.
    pub fn builtin() -> (Self, Vec<[f32; 2]>) {
        let mut builder = Builder::default();
        for r in [36.0, 75.0, 120.0, 175.0] {
            builder.barrel(PIXELS, r, 440.0);
        }
        for r in [270.0, 390.0, 530.0] {
            builder.barrel(SHORT, r, 1100.0);
        }
        for r in [720.0, 950.0] {
            builder.barrel(LONG, r, 1100.0);
        }
        for z in [540.0, 660.0, 800.0, 970.0, 1180.0, 1420.0] {
            builder.disks(PIXELS, [40.0, 180.0], z);
        }
        for z in [1250.0, 1550.0, 1900.0, 2300.0, 2750.0] {
            builder.disks(SHORT, [230.0, 960.0], z);
        }
        (Self::new(builder.sensors), builder.errors)
    }
}
