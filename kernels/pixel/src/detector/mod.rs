//! A pixel detector: its geometry, cabling and calibration.

pub mod cms;
pub mod trackml;

use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, cross3, dot};

use crate::raw::Layout;

/// Everything about a detector that the chain uses.
#[derive(Clone, Debug)]
pub struct Detector {
    /// The layout of its raw words.
    pub layout: Layout,
    /// The cabling table.
    pub chips: Vec<Chip>,
    /// A byte of gain and one of pedestal, as [`Calibration::index`] finds them.
    pub gains: Vec<[u8; 2]>,
    /// What those bytes mean.
    pub calibration: Calibration,
    /// The rows and the columns of every module.
    pub axes: [Axis; 2],
    /// The modules, of which there are fewer than [`Chip::MASKED`].
    pub sensors: Vec<Sensor>,
    /// The number of layers.
    pub layers: usize,
    /// Where the beams cross. Hits and all results are relative to it.
    pub beam_spot: [f32; 3],
    /// pT over the radius of a track, in a field along +z.
    pub field: f32,
}

/// An entry of the cabling table: where the pixels of a read-out chip are in their module.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Chip {
    /// The module, or one of the two constants.
    pub module: u16,
    /// 1 if its words state rows and columns plainly.
    pub is_plain: u16,
    /// The module's row and column at the chip's first.
    pub first: [i16; 2],
    /// 1 or −1: the way in which the chip's count.
    pub steps: [i16; 2],
}

impl Chip {
    /// It is known to be faulty, and its words are passed over.
    pub const MASKED: u16 = u16::MAX - 1;
    /// There is none, so a word from it is corrupt.
    pub const ABSENT: u16 = u16::MAX;
}

/// From ADC counts to electrons.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Calibration {
    /// The distance in the table between modules, columns, and blocks of 80 rows. With zeros, one
    /// entry serves all.
    pub strides: [u32; 3],
    /// The gain for a byte of 0, and its step.
    pub gain: [f32; 2],
    /// The same for the pedestal.
    pub pedestal: [f32; 2],
    /// The pedestal bytes that mark a dead column, and a noisy one.
    pub faulty: [u32; 2],
}

#[device]
impl Calibration {
    /// The place of a pixel in the table.
    pub fn index(&self, module: u16, [row, column]: [u32; 2]) -> usize {
        (u32::from(module) * self.strides[0]
            + column * self.strides[1]
            + row / 80 * self.strides[2]) as usize
    }

    /// The gain and the pedestal, unless the pixel is faulty.
    pub fn decode(&self, [gain, pedestal]: [u8; 2]) -> Option<[f32; 2]> {
        let linear = |[least, step]: [f32; 2], byte: u8| step.mul_add(f32::from(byte), least);
        let is_faulty =
            (u32::from(pedestal) == self.faulty[0]) | (u32::from(pedestal) == self.faulty[1]);
        (!is_faulty).then(|| [linear(self.gain, gain), linear(self.pedestal, pedestal)])
    }
}

/// The rows or the columns of a module.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
pub struct Axis {
    /// How many there are.
    pub count: u32,
    /// The width of an ordinary one.
    pub pitch: f32,
    /// How many a chip has, if those on either side of a border between chips are twice as wide. Else 0.
    pub per_chip: u32,
    /// 1 if the first and the last are twice as wide too.
    pub has_wide_ends: u32,
}

#[device]
impl Axis {
    /// The lower edge of line `n`, in pitches.
    pub fn edge(&self, n: u32) -> u32 {
        if self.per_chip == 0 {
            return n;
        }
        let narrow_ends =
            if self.has_wide_ends == 1 { 0 } else { u32::from(n > 0) + u32::from(n == self.count) };
        n + 2 * (n / self.per_chip) + u32::from(!n.is_multiple_of(self.per_chip)) - narrow_ends
    }

    /// The local coordinate of a place that is given in pitches.
    pub fn local(&self, pitches: f32) -> f32 {
        self.pitch * (pitches - 0.5 * self.edge(self.count) as f32)
    }
}

/// A module.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Sensor {
    /// Its centre.
    pub centre: [f32; 3],
    /// The unit vectors along which rows and columns count.
    pub axes: [[f32; 3]; 2],
    /// Its thickness.
    pub thickness: f32,
    /// How far along each axis the field drifts charge back, from one face to the other.
    pub drift: [f32; 2],
    /// A hit's error along each axis: with several lines, one, one wide one, and at the edge.
    pub errors: [[f32; 4]; 2],
    /// Electrons for a calibrated count, and for none.
    pub electrons: [f32; 2],
    /// A cluster must have more charge than this.
    pub threshold: u32,
    /// Its layer.
    pub layer: u32,
}

#[device]
impl Sensor {
    /// Its unit normal.
    pub fn normal(&self) -> [f32; 3] {
        cross3(self.axes[0], self.axes[1])
    }

    /// A global position along its axes and its normal.
    pub fn local(&self, position: [f32; 3]) -> [f32; 3] {
        let offset = add_scaled(position, -1.0, self.centre);
        [self.axes[0], self.axes[1], self.normal()].map(|axis| dot(axis, offset))
    }

    /// The global position of a point on it.
    pub fn global(&self, [x, y]: [f32; 2]) -> [f32; 3] {
        add_scaled(add_scaled(self.centre, x, self.axes[0]), y, self.axes[1])
    }
}
