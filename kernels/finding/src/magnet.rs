//! The magnetic field, of any kind that `vicugna-tracking` has.

use std::path::Path;

use vicugna::prelude::*;
use vicugna_matrix::add_scaled;
use vicugna_pixel::cuts::CutsError;
use vicugna_pixel::cuts::check::require;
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
    Symmetric {
        /// The map.
        map: FieldMap<f32>,
        /// Where its own origin is.
        centre: [f32; 3],
    },
    /// A map in x, y and z.
    Cartesian(CartesianMap<f32>),
}

impl Magnet {
    /// That of the TrackML challenge, which has not published its map. This is a bare solenoid of 2 T that is off the
    /// detector's centre, with the size and place that best fit the true momenta of event 21000.
    pub fn trackml() -> Self {
        let map = FieldMap::solenoid(2.0, 1330.0, 5250.0, [1280.0, 3300.0]);
        Self::Symmetric { map, centre: [-144.0; 3] }
    }

    /// Reads a map of either kind. One in x, y and z has the column `x_cm`.
    pub fn read(path: &Path) -> Result<Self, MapError> {
        if path.is_file() && Reader::open(path, &["x_cm"]).is_ok() {
            CartesianMap::read(path).map(Self::Cartesian)
        } else {
            Ok(Self::Symmetric { map: FieldMap::read(path)?, centre: [0.0; 3] })
        }
    }

    /// The numbers of its map, for a buffer.
    pub(crate) fn numbers(&self) -> &[f32] {
        match self {
            Self::Uniform(_) => &[],
            Self::Symmetric { map, .. } => map.cells(),
            Self::Cartesian(map) => &map.nodes,
        }
    }

    pub(crate) fn layout(&self) -> Layout {
        match self {
            Self::Uniform(tesla) => Layout { tesla: *tesla, ..Layout::default() },
            Self::Symmetric { map, centre } => {
                Layout { grid: map.grid(), centre: *centre, ..Layout::default() }
            }
            Self::Cartesian(map) => {
                Layout { is_cartesian: true, axes: map.axes, ..Layout::default() }
            }
        }
    }

    /// Its part along the beam at the origin, if that suits the search for seeds.
    pub(crate) fn central(&self) -> Result<f32, CutsError> {
        let tesla = self.at([0.0; 3]).map_or(0.0, |field| field[2]);
        let rule = "at the origin it must be known, and be from 0.1 to 100 T along the beam";
        require((0.1..=100.0).contains(&tesla.abs()), "field", tesla, rule)?;
        Ok(tesla)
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
    centre: [f32; 3],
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
        let Layout { tesla, is_cartesian, grid, centre, axes } = self.layout;
        if UNIFORM {
            Uniform([0.0, 0.0, tesla]).at(position)
        } else if is_cartesian {
            Trilinear { axes, nodes: self.numbers }.at(position)
        } else {
            Interpolated { grid, cells: self.numbers }.at(add_scaled(position, -1.0, centre))
        }
    }

    fn resolving_length(&self, trial: &Trial<f32>) -> f32 {
        let Layout { is_cartesian, grid, centre, axes, .. } = self.layout;
        if is_cartesian {
            Trilinear { axes, nodes: self.numbers }.resolving_length(trial)
        } else {
            let position = add_scaled(trial.position, -1.0, centre);
            Interpolated { grid, cells: self.numbers }
                .resolving_length(&Trial { position, ..*trial })
        }
    }
}
