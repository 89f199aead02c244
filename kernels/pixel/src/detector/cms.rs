//! The Phase-1 pixel detector of CMS, with an idealised geometry and made-up calibration.

use std::f32::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vicugna_matrix::{add_scaled, cross3, scaled};

use super::{Axis, Calibration, Chip, Detector, Sensor};
use crate::raw::{CHIP, Layout};

/// The chips of a module, in two rows.
pub const CHIPS: u32 = 16;
/// The modules of a ladder.
pub const LADDER: usize = 8;

/// A barrel layer, or one ring of a disk.
#[derive(Clone, Copy, Debug)]
pub struct Shell {
    /// Its layer.
    pub layer: u32,
    /// The radius of its modules' centres.
    pub radius: f32,
    /// The z of a ring.
    pub z: Option<f32>,
    /// Its ladders or modules around the beam.
    pub around: usize,
    /// Its first module.
    pub first: usize,
}

impl Shell {
    /// The modules at each azimuth.
    pub fn depth(&self) -> usize {
        if self.z.is_some() { 1 } else { LADDER }
    }

    /// Neighbours stand a little apart, so that they can overlap.
    fn sensor(&self, around: usize, along: usize) -> Sensor {
        let (sin, cos) = (TAU * around as f32 / self.around as f32).sin_cos();
        let (outward, sideways, stagger) =
            ([cos, sin, 0.0], [-sin, cos, 0.0], [-1.0, 1.0][around % 2]);
        let (centre, axes) = match self.z {
            None => {
                let radius = self.radius + 0.15 * stagger;
                (
                    [radius * cos, radius * sin, 6.7 * (along as f32 - 3.5)],
                    [sideways, [0.0, 0.0, 1.0]],
                )
            }
            // Turned like a turbine's blades, and in the inner ring tilted towards the beam spot.
            Some(z) => {
                let tilt = if self.radius < 10.0 { -12f32.copysign(z) } else { 0.0 };
                let ((sin_tilt, cos_tilt), (sin_turn, cos_turn)) =
                    (tilt.to_radians().sin_cos(), 20f32.to_radians().sin_cos());
                let long = add_scaled([0.0, 0.0, sin_tilt], cos_tilt, outward);
                let short =
                    add_scaled(scaled(cos_turn, sideways), sin_turn, cross3(long, sideways));
                (add_scaled([0.0, 0.0, z + 0.4 * stagger], self.radius, outward), [short, long])
            }
        };
        let (is_barrel, is_innermost) = (self.z.is_none(), self.layer == 0);
        let several = if is_barrel { [12e-4, 25e-4] } else { [20e-4, 21e-4] };
        Sensor {
            centre,
            axes,
            thickness: 285e-4,
            drift: [if is_barrel { 120e-4 } else { 0.0 }, 0.0],
            errors: [[several[0], 20e-4, 45e-4, 50e-4], [several[1], 38e-4, 80e-4, 85e-4]],
            electrons: if is_innermost { [50.0, -670.0] } else { [47.0, -60.0] },
            threshold: if is_innermost { 2000 } else { 4000 },
            layer: self.layer,
        }
    }
}

/// In the order of their modules.
pub fn shells() -> Vec<Shell> {
    let barrel = (0..).zip([(2.9, 12), (6.8, 28), (10.9, 44), (16.0, 64)]);
    let barrel = barrel.map(|(layer, (radius, around))| (layer, radius, None, around));
    let disks = [1.0, -1.0].into_iter().flat_map(|side| [30.9, 38.4, 47.9].map(|z| (side, z)));
    let rings = (4..).zip(disks).flat_map(|(layer, (side, z))| {
        [(layer, 7.75, Some(side * (z + 2.9)), 44), (layer, 12.85, Some(side * z), 68)]
    });
    let mut next = 0;
    let shell = |(layer, radius, z, around)| {
        let shell = Shell { layer, radius, z, around, first: next };
        next += around * shell.depth();
        shell
    };
    barrel.chain(rings).map(shell).collect()
}

/// Chip `k` of a module. On disks, and in the first half of all but the innermost ladders, modules
/// are turned end for end.
fn chip(module: usize, k: u32, shell: &Shell, along: usize) -> Chip {
    let is_turned = shell.z.is_some() || (shell.layer > 0 && along < LADDER / 2);
    let (k, [rows, columns]) = (k as i16, CHIP.map(|count| count as i16));
    let (first, steps) = if is_turned == (k < 8) {
        ([0, columns * (8 - k % 8) - 1], [1, -1])
    } else {
        ([2 * rows - 1, columns * (k % 8)], [-1, 1])
    };
    Chip { module: module as u16, is_plain: (shell.layer == 0).into(), first, steps }
}

/// The detector. One chip and one column in a thousand are faulty.
pub fn detector() -> Detector {
    let (mut sensors, mut chips, mut random) = (Vec::new(), Vec::new(), Pcg64Mcg::seed_from_u64(0));
    for shell in shells() {
        for (around, along) in
            (0..shell.around * shell.depth()).map(|k| (k / shell.depth(), k % shell.depth()))
        {
            chips.extend((0..CHIPS).map(|k| chip(sensors.len(), k, &shell, along)));
            sensors.push(shell.sensor(around, along));
        }
    }
    chips
        .iter_mut()
        .filter(|_| random.random_bool(1e-3))
        .for_each(|chip| chip.module = Chip::MASKED);

    let axis = |chips, per_chip, pitch, has_wide_ends| Axis {
        count: chips * per_chip,
        pitch,
        per_chip,
        has_wide_ends,
    };
    let axes = [axis(2, CHIP[0], 100e-4, 0), axis(8, CHIP[1], 150e-4, 1)];
    let bytes = |_| {
        let [gain, pedestal, fault, rest] = random.random::<u32>().to_le_bytes();
        [
            gain,
            if fault == 0 && rest < 64 {
                Calibration::FAULTY + rest % 2
            } else {
                pedestal % Calibration::FAULTY
            },
        ]
    };
    Detector {
        layout: Layout::Cms,
        chips,
        gains: (0..sensors.len() as u32 * axes[1].count * 2).map(bytes).collect(),
        calibration: Calibration {
            strides: [2 * axes[1].count, 2, 1],
            gain: [2.8, 0.003],
            pedestal: [20.0, 0.1],
        },
        axes,
        sensors,
        layers: 10,
        beam_spot: [0.01, -0.04, 0.0],
        field: 0.0114257,
    }
}
