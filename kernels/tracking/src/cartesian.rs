//! Maps of a field that has no symmetry.

use std::path::Path;

use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, vector};

use crate::lattice::{MapError, read_lattice};
use crate::{Axis, Field, Sample, Trial};

const COLUMNS: [&str; 6] = ["x_cm", "y_cm", "z_cm", "bx_tesla", "by_tesla", "bz_tesla"];

/// A field on an even grid in x, y and z. Upload its nodes to make a [`Trilinear`] field in a kernel.
#[derive(Clone, Debug)]
pub struct CartesianMap<F> {
    /// Where its nodes are.
    pub axes: [Axis<F>; 3],
    /// The three components at each node, with x changing fastest.
    pub nodes: Vec<F>,
}

impl<F: Float> CartesianMap<F> {
    /// Reads a table with the columns `x_cm,y_cm,z_cm,bx_tesla,by_tesla,bz_tesla`, and rows in any order.
    pub fn read(path: &Path) -> Result<Self, MapError> {
        let (axes, fields) = read_lattice::<3>(path, &COLUMNS, |_, _, field| Ok(field))?;
        let nodes = fields.into_iter().flatten().map(F::of).collect();
        Ok(Self { axes: axes.map(|lattice| lattice.axis()), nodes })
    }
}

/// A [`CartesianMap`] in a kernel. It is trilinear within each cell, and a step is at most as long as a cell.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Trilinear<'a, F> {
    /// The map's axes.
    pub axes: [Axis<F>; 3],
    /// The map's nodes.
    pub nodes: View<'a, F>,
}

#[device]
impl<F: Float, T: Real<Scalar = F>> Field<T> for Trilinear<'_, F> {
    const IS_UNIFORM: bool = false;

    fn at(&self, position: [T; 3]) -> Sample<T> {
        let (i, u, is_in_x) = self.axes[0].find(position[0]);
        let (j, v, is_in_y) = self.axes[1].find(position[1]);
        let (k, w, is_in_z) = self.axes[2].find(position[2]);
        let row = self.axes[0].cells + 1;
        let plane = row * (self.axes[1].cells + 1);
        let first = i + j * T::U32::splat(row) + k * T::U32::splat(plane);

        let zero = T::of(0.0);
        let mut value = [zero; 3];
        let mut by_axis = [[zero; 3]; 3];
        for corner in 0..8u32 {
            let sides = [corner & 1, corner >> 1 & 1, corner >> 2];
            let index = first + T::U32::splat(sides[0] + sides[1] * row + sides[2] * plane);
            let field = self.nodes.gather::<T, 3>(index);
            let signs: [T; 3] = vector(|axis| T::of(if sides[axis] == 1 { 1.0 } else { -1.0 }));
            let places = [u, v, w];
            let [a, b, c]: [T; 3] =
                vector(|axis| signs[axis].mul_add(places[axis] - T::of(0.5), T::of(0.5)));
            value = add_scaled(value, a * b * c, field);
            let others = [b * c, a * c, a * b];
            for axis in 0..3 {
                let slope = signs[axis] * others[axis] * T::splat(self.axes[axis].density);
                by_axis[axis] = add_scaled(by_axis[axis], slope, field);
            }
        }
        let gradient = vicugna_matrix::transposed(&by_axis);
        Sample { value, gradient, is_known: is_in_x & is_in_y & is_in_z }
    }

    fn resolving_length(&self, trial: &Trial<T>) -> T {
        let most_density = self.axes[0].density.max(self.axes[1].density).max(self.axes[2].density);
        trial.length.min(T::splat(most_density.recip()))
    }
}
