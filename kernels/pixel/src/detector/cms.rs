//! The Phase-1 pixel detector of CMS, and an idealised geometry and a made-up calibration for it.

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

/// The distance between neighbours on a ladder.
pub const MODULE_LENGTH: f32 = 6.7;
/// The number of modules.
pub const MODULES: usize = 1856;
/// The first module of each layer, and the end of the last. The disks at positive z come first.
pub const LAYER_STARTS: [u32; 11] = [0, 96, 320, 672, 1184, 1296, 1408, 1520, 1632, 1744, 1856];
/// The layers of the barrel.
pub const BARREL_LAYERS: u32 = 4;
/// The disks on each side.
pub const DISKS: u32 = 3;
/// The columns of a module.
pub const COLUMNS: u32 = 8 * CHIP[1];
/// The [`Calibration::strides`] of a table with two entries for each column.
pub const GAIN_STRIDES: [u32; 3] = [2 * COLUMNS, 2, 1];
/// The errors along each axis of a hit at a module's edge.
pub const EDGE_ERRORS: [f32; 2] = [50e-4, 85e-4];
/// The made-up pedestal bytes from this on mark a noisy or a dead column.
const FAULTY: u8 = 254;

/// The disk of a layer beyond the barrel, counted from 0 on either side.
pub fn disk(layer: u32) -> u32 {
    (layer - BARREL_LAYERS) % DISKS
}

/// The [`Sensor::electrons`] of a layer.
pub fn electrons(layer: u32) -> [f32; 2] {
    if layer == 0 { [50.0, -670.0] } else { [47.0, -60.0] }
}

/// The [`Sensor::threshold`] of a layer.
pub fn threshold(layer: u32) -> u32 {
    if layer == 0 { 2000 } else { 4000 }
}

/// CMS's id of a module. Bits 27 to 25 are 1 in the barrel, and 2 on the disks. In the barrel, bits 23
/// to 20 are the layer, 19 to 12 the ladder and 11 to 2 the place on that, each from 1.
#[derive(Clone, Copy, Debug)]
pub struct ModuleId(pub u32);

impl ModuleId {
    fn part(self) -> u32 {
        self.0 >> 25 & 7
    }

    /// Its layer from 1, if it is in the barrel.
    fn barrel_layer(self) -> Option<u32> {
        (self.part() == 1).then_some(self.0 >> 20 & 0xf)
    }

    /// Whether a module of this layer, counted from 0, can have it.
    pub fn suits(self, layer: u32) -> bool {
        if layer < BARREL_LAYERS {
            self.barrel_layer() == Some(layer + 1)
        } else {
            self.part() == 2
        }
    }

    /// On disks, and in the first half of all but the innermost ladders, modules are turned end for end.
    fn is_turned(self) -> bool {
        let place = self.0 >> 2 & 0x3ff;
        self.barrel_layer().is_none_or(|layer| layer != 1 && place as usize <= LADDER / 2)
    }
}

/// A module of a [`Geometry`].
#[derive(Clone, Copy, Debug)]
pub struct Module {
    /// Its id.
    pub id: ModuleId,
    /// Where it is, and how it measures.
    pub sensor: Sensor,
}

/// Where the modules are.
#[derive(Clone, Debug)]
pub struct Geometry {
    /// As [`LAYER_STARTS`] orders them.
    pub(crate) modules: Vec<Module>,
    /// The width of a row, and of a column.
    pub(crate) pitches: [f32; 2],
}

impl Geometry {
    /// One with evenly spaced ladders and blades.
    pub fn idealised() -> Self {
        let modules = |ring: Ring| {
            (0..ring.around * ring.depth()).map(move |k| {
                let around = k / ring.depth();
                let along = k % ring.depth();
                Module { id: ring.id(around, along), sensor: ring.sensor(around, along) }
            })
        };
        Self { modules: rings().into_iter().flat_map(modules).collect(), pitches: [100e-4, 150e-4] }
    }

    /// The detector with these modules.
    pub(crate) fn detector(
        &self,
        chips: Vec<Chip>,
        gains: Vec<[u8; 2]>,
        calibration: Calibration,
        beam_spot: [f32; 3],
    ) -> Detector {
        let [row_pitch, column_pitch] = self.pitches;
        Detector {
            layout: Layout::Cms,
            chips,
            gains,
            calibration,
            axes: [
                Axis { count: 2 * CHIP[0], pitch: row_pitch, per_chip: CHIP[0], has_wide_ends: 0 },
                Axis { count: COLUMNS, pitch: column_pitch, per_chip: CHIP[1], has_wide_ends: 1 },
            ],
            sensors: self.modules.iter().map(|module| module.sensor).collect(),
            layers: LAYER_STARTS.len() - 1,
            beam_spot,
            field: 0.0114257,
        }
    }
}

/// A barrel layer of the idealised geometry, or one ring of a disk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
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

impl Ring {
    /// The modules at each azimuth.
    pub fn depth(&self) -> usize {
        if self.z.is_some() { 1 } else { LADDER }
    }

    fn id(&self, around: usize, along: usize) -> ModuleId {
        const TRACKER: u32 = 1 << 28;
        let around = around as u32 + 1;
        let fields = match self.z {
            None => 1 << 25 | (self.layer + 1) << 20 | around << 12 | (along as u32 + 1) << 2,
            // The side, the disk, the blade, and for the panel the ring.
            Some(z) => {
                let side = if z < 0.0 { 1 } else { 2 };
                let panel = if self.radius < 10.0 { 1 } else { 2 };
                // A blade has 6 bits, so those beyond them are further modules of earlier blades.
                let blade = (around - 1) % 63 + 1;
                let module = (around - 1) / 63 + 1;
                2 << 25
                    | side << 23
                    | (disk(self.layer) + 1) << 18
                    | blade << 12
                    | panel << 10
                    | module << 2
            }
        };
        ModuleId(TRACKER | fields)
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
                    [radius * cos, radius * sin, MODULE_LENGTH * (along as f32 - 3.5)],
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
        let is_barrel = self.z.is_none();
        let several = if is_barrel { [12e-4, 25e-4] } else { [20e-4, 21e-4] };
        Sensor {
            centre,
            axes,
            thickness: 285e-4,
            drift: [if is_barrel { 120e-4 } else { 0.0 }, 0.0],
            errors: [
                [several[0], 20e-4, 45e-4, EDGE_ERRORS[0]],
                [several[1], 38e-4, 80e-4, EDGE_ERRORS[1]],
            ],
            electrons: electrons(self.layer),
            threshold: threshold(self.layer),
            layer: self.layer,
        }
    }
}

/// The rings of the idealised geometry, in the order of their modules.
pub(crate) fn rings() -> Vec<Ring> {
    let barrel = (0..).zip([(2.9, 12), (6.8, 28), (10.9, 44), (16.0, 64)]);
    let barrel = barrel.map(|(layer, (radius, around))| (layer, radius, None, around));
    let disks = [1.0, -1.0].into_iter().flat_map(|side| [30.9, 38.4, 47.9].map(|z| (side, z)));
    let rings = (4..).zip(disks).flat_map(|(layer, (side, z))| {
        [(layer, 7.75, Some(side * (z + 2.9)), 44), (layer, 12.85, Some(side * z), 68)]
    });
    let mut next = 0;
    let ring = |(layer, radius, z, around)| {
        let ring = Ring { layer, radius, z, around, first: next };
        next += around * ring.depth();
        ring
    };
    barrel.chain(rings).map(ring).collect()
}

/// Chip `k` of a module.
pub(crate) fn chip(module: u16, id: ModuleId, k: u32) -> Chip {
    let [rows, columns] = CHIP.map(|count| count as i16);
    let along = k as i16 % 8;
    let (first, steps) = if id.is_turned() == (k < 8) {
        ([0, columns * (8 - along) - 1], [1, -1])
    } else {
        ([2 * rows - 1, columns * along], [-1, 1])
    };
    Chip { module, is_plain: (id.barrel_layer() == Some(1)).into(), first, steps }
}

/// The detector with these modules, made-up gains, and the chips of each module in turn. One chip and
/// one column in a thousand are faulty.
pub fn detector(geometry: &Geometry) -> Detector {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut chips = Vec::new();
    for (index, module) in (0..).zip(&geometry.modules) {
        chips.extend((0..CHIPS).map(|k| chip(index, module.id, k)));
    }
    chips
        .iter_mut()
        .filter(|_| random.random_bool(1e-3))
        .for_each(|chip| chip.module = Chip::MASKED);

    let bytes = |_| {
        let [gain, pedestal, fault, rest] = random.random::<u32>().to_le_bytes();
        [gain, if fault == 0 && rest < 64 { FAULTY + rest % 2 } else { pedestal % FAULTY }]
    };
    let gains = (0..MODULES as u32 * GAIN_STRIDES[0]).map(bytes).collect();
    let calibration = Calibration {
        strides: GAIN_STRIDES,
        gain: [2.8, 0.003],
        pedestal: [20.0, 0.1],
        faulty: [FAULTY + 1, FAULTY].map(u32::from),
    };
    geometry.detector(chips, gains, calibration, [0.01, -0.04, 0.0])
}
