//! The magnetic field, of any kind that `vicugna-tracking` has.

use std::path::Path;

use vicugna::prelude::*;
use vicugna_table::Reader;
use vicugna_tracking::{
    Axis, CartesianMap, Field, FieldMap, Grid, Interpolated, MapError, Sample, Trial, Trilinear,
    Uniform,
};

/// A magnetic field. At the origin it must be mainly along the beam.
#[derive(Clone, Debug)]
pub enum Magnet {
    /// So many tesla along z, everywhere.
    Uniform(f32),
    /// A map in r and z.
    Symmetric(FieldMap<f32>),
    /// A map in x, y and z.
    Cartesian(CartesianMap<f32>),
}

impl Magnet {
    /// That of the TrackML challenge, as a bare solenoid of 2 T.
    pub fn trackml() -> Self {
        let length = std::env::var("LEN").map_or(5800.0, |it| it.parse().unwrap());
        Self::Symmetric(FieldMap::solenoid(2.0, 1200.0, length, [1120.0, 3200.0]))
    }

    /// Reads a map of either kind. One in x, y and z has the column `x_cm`.
    pub fn read(path: &Path) -> Result<Self, MapError> {
        if path.is_file() && Reader::open(path, &["x_cm"]).is_ok() {
            CartesianMap::read(path).map(Self::Cartesian)
        } else {
            FieldMap::read(path).map(Self::Symmetric)
        }
    }

    /// The numbers of its map, for a buffer.
    pub(crate) fn numbers(&self) -> &[f32] {
        match self {
            Self::Uniform(_) => &[],
            Self::Symmetric(map) => map.cells(),
            Self::Cartesian(map) => &map.nodes,
        }
    }

    pub(crate) fn layout(&self) -> Layout {
        match self {
            Self::Uniform(tesla) => Layout { tesla: *tesla, ..Layout::default() },
            Self::Symmetric(map) => Layout { grid: map.grid(), ..Layout::default() },
            Self::Cartesian(map) => {
                Layout { is_cartesian: true, axes: map.axes, ..Layout::default() }
            }
        }
    }

    /// The field at a point, if it is known there.
    pub fn at(&self, position: [f32; 3]) -> Option<[f32; 3]> {
        let sample = match self {
            Self::Uniform(tesla) => Uniform([0.0, 0.0, *tesla]).at(position),
            _ => OnDevice::<false> { layout: self.layout(), numbers: View::from(self.numbers()) }
                .at(position),
        };
        sample.is_known.then_some(sample.value)
    }
}

/// What a kernel needs of a [`Magnet`], beside its numbers.
#[device]
#[derive(Clone, Copy, Default, Element)]
pub struct Layout {
    tesla: f32,
    is_cartesian: bool,
    grid: Grid<f32>,
    axes: [Axis<f32>; 3],
}

/// A [`Magnet`] in a kernel. Kernels are compiled apart for a uniform one, whose Jacobian is half the work.
#[device]
#[derive(Clone, Copy)]
pub struct OnDevice<'a, const UNIFORM: bool> {
    pub layout: Layout,
    pub numbers: View<'a, f32>,
}

#[device]
impl<const UNIFORM: bool> Field<f32> for OnDevice<'_, UNIFORM> {
    const IS_UNIFORM: bool = UNIFORM;

    fn at(&self, position: [f32; 3]) -> Sample<f32> {
        let Layout { tesla, is_cartesian, grid, axes } = self.layout;
        if UNIFORM {
            Uniform([0.0, 0.0, tesla]).at(position)
        } else if is_cartesian {
            Trilinear { axes, nodes: self.numbers }.at(position)
        } else {
            Interpolated { grid, cells: self.numbers }.at(position)
        }
    }

    fn resolving_length(&self, trial: &Trial<f32>) -> f32 {
        let Layout { is_cartesian, grid, axes, .. } = self.layout;
        if is_cartesian {
            Trilinear { axes, nodes: self.numbers }.resolving_length(trial)
        } else {
            Interpolated { grid, cells: self.numbers }.resolving_length(trial)
        }
    }
}
