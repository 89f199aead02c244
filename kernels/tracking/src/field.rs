//! Magnetic fields, as kernels see them.

use vicugna::prelude::*;
use vicugna_matrix::dot;

/// The field at a point.
#[device]
#[derive(Clone, Copy)]
pub struct Sample<T: Real> {
    /// In tesla. It is finite even where it is not known.
    pub value: [T; 3],
    /// Row `i` is the gradient of component `i`. It costs nothing unless a Jacobian is wanted.
    pub gradient: [[T; 3]; 3],
    /// The lanes in which the field is known.
    pub is_known: T::Mask,
}

/// A magnetic field.
#[device]
pub trait Field<T: Real> {
    /// Whether it is the same everywhere, which halves the work for a Jacobian.
    const IS_UNIFORM: bool;

    /// The field at a position, which in idle lanes may be any numbers.
    fn at(&self, position: [T; 3]) -> Sample<T>;
}

/// The same field everywhere.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Uniform<F>(pub [F; 3]);

#[device]
impl<F: Float, T: Real<Scalar = F>> Field<T> for Uniform<F> {
    const IS_UNIFORM: bool = true;

    fn at(&self, _: [T; 3]) -> Sample<T> {
        let (value, gradient) = (self.0.map(|part| T::splat(part)), [[T::of(0.0); 3]; 3]);
        Sample { value, gradient, is_known: Mask::uniform(true) }
    }
}

/// Evenly spaced coordinates.
#[device]
#[derive(Clone, Copy, Debug, Default, Element)]
pub struct Axis<F> {
    /// The first.
    pub start: F,
    /// The last.
    pub end: F,
    /// The cells in a mm.
    pub density: F,
    /// The number of cells, which is at least one.
    pub cells: u32,
}

#[device]
impl<F: Float> Axis<F> {
    /// The nearest cell, the place in it from 0 to 1, and the lanes that are inside.
    fn find<T: Real<Scalar = F>>(&self, x: T) -> (T::U32, T, T::Mask) {
        let (start, cells) = (T::splat(self.start), T::of(self.cells.into()));
        let place = ((x - start) * T::splat(self.density)).max(T::of(0.0)).min(cells);
        let cell = place.floor().min(cells - T::of(1.0));
        (cell.to_u32(), place - cell, x.at_least(start) & x.at_most(T::splat(self.end)))
    }
}

/// Where the nodes of a [`FieldMap`](crate::FieldMap) are.
#[device]
#[derive(Clone, Copy, Debug, Default, Element)]
pub struct Grid<F> {
    /// The distance from the z axis.
    pub r: Axis<F>,
    /// The position along it.
    pub z: Axis<F>,
}

/// A [`FieldMap`](crate::FieldMap) in a kernel. It is bilinear in r and z within each cell.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Interpolated<'a, F> {
    /// The map's grid.
    pub grid: Grid<F>,
    /// Its cells.
    pub cells: View<'a, F>,
}

#[device]
impl<F: Float, T: Real<Scalar = F>> Field<T> for Interpolated<'_, F> {
    const IS_UNIFORM: bool = false;

    fn at(&self, position: [T; 3]) -> Sample<T> {
        self.grid.interpolate(position, |cell| self.cells.gather::<T, 8>(cell))
    }
}

/// The same outside kernels.
#[device]
pub struct OnHost<'a, F> {
    pub grid: Grid<F>,
    pub cells: &'a [[F; 8]],
}

#[device]
impl<F: Float> Field<F> for OnHost<'_, F> {
    const IS_UNIFORM: bool = false;

    fn at(&self, position: [F; 3]) -> Sample<F> {
        self.grid.interpolate(position, |cell| self.cells[cell as usize])
    }
}

#[device]
impl<F: Float> Grid<F> {
    /// `cell` gives the coefficients of 1, u, v and uv for Br, and then for Bz, where u and v are
    /// the place in that cell along r and z.
    fn interpolate<T: Real<Scalar = F>>(
        &self,
        position: [T; 3],
        cell: impl Fn(T::U32) -> [T; 8],
    ) -> Sample<T> {
        let [x, y, z] = position;
        // Just off the axis, where Br is zero, Br/r has reached its limit.
        let square = dot([x, y], [x, y]).max(T::of(1e-12));
        let inverse = square.rsqrt();
        let ((i, u, is_in_r), (j, v, is_in_z)) = (self.r.find(square * inverse), self.z.find(z));
        let all = cell(j * T::U32::splat(self.r.cells) + i);
        let bilinear = |first: usize| {
            let [constant, of_u, of_v, of_uv] = [0, 1, 2, 3].map(|k| all[first + k]);
            let (along_r, along_z) = (of_uv.mul_add(v, of_u), of_uv.mul_add(u, of_v));
            let value = along_r.mul_add(u, of_v.mul_add(v, constant));
            [value, along_r * T::splat(self.r.density), along_z * T::splat(self.z.density)]
        };
        let ([br, br_by_r, br_by_z], [bz, bz_by_r, bz_by_z]) = (bilinear(0), bilinear(4));

        let (cos, sin, over_r) = (x * inverse, y * inverse, br * inverse);
        let [excess_x, excess_y] = [cos, sin].map(|part| (br_by_r - over_r) * part);
        Sample {
            value: [br * cos, br * sin, bz],
            gradient: [
                [excess_x.mul_add(cos, over_r), excess_x * sin, br_by_z * cos],
                [excess_x * sin, excess_y.mul_add(sin, over_r), br_by_z * sin],
                [bz_by_r * cos, bz_by_r * sin, bz_by_z],
            ],
            is_known: is_in_r & is_in_z,
        }
    }
}
