//! Magnetic fields, as kernels see them.

use vicugna::prelude::*;
use vicugna_matrix::dot;

/// The longest step in a field that does not say how it varies, in mm.
const CAUTIOUS_STEP: f64 = 25.0;
/// The most by which a component of the direction, averaged over a step, exceeds that at its start.
const TURN: f64 = 0.1;
/// The values of [`Trial::allowance`] for which a map knows how long a step may be. At the default
/// tolerance the last three serve tracks from 0.075, 0.75 and 7.5 GeV.
pub const ALLOWANCES: [f64; 4] = [1e-5, 0.1, 1.0, 10.0];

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

/// A step that the stepper is about to try.
#[device]
#[derive(Clone, Copy)]
pub struct Trial<T> {
    /// Where it starts.
    pub position: [T; 3],
    /// The track's direction there. The step may go against it.
    pub direction: [T; 3],
    /// Its length, which is not negative.
    pub length: T,
    /// How much field it may overlook within the tolerance, as the mean of that field times the
    /// square of the length, in T·mm².
    pub allowance: T,
}

/// A magnetic field.
#[device]
pub trait Field<T: Real> {
    /// Whether it is the same everywhere, which halves the work for a Jacobian.
    const IS_UNIFORM: bool;

    /// The field at a position, which in idle lanes may be any numbers.
    fn at(&self, position: [T; 3]) -> Sample<T>;

    /// The trial's length, or less if that could jump a feature of the field. A step sees the field
    /// only at its ends and its middle. Unless the field is uniform, the default is at most 25 mm.
    fn resolving_length(&self, trial: &Trial<T>) -> T {
        if Self::IS_UNIFORM { trial.length } else { trial.length.min(T::of(CAUTIOUS_STEP)) }
    }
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
    pub(crate) fn find<T: Real<Scalar = F>>(&self, x: T) -> (T::U32, T, T::Mask) {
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
    /// What [`FieldMap::cells`](crate::FieldMap::cells) gives.
    pub cells: View<'a, F>,
}

#[device]
impl<F: Float, T: Real<Scalar = F>> Field<T> for Interpolated<'_, F> {
    const IS_UNIFORM: bool = false;

    fn at(&self, position: [T; 3]) -> Sample<T> {
        self.grid.interpolate(position, |cell| self.cells.gather::<T, 8>(cell))
    }

    fn resolving_length(&self, trial: &Trial<T>) -> T {
        self.grid.resolving_length(trial, |index| self.cells.gather::<T, 4>(index))
    }
}

/// The same outside kernels.
#[device]
pub struct OnHost<'a, F> {
    pub grid: Grid<F>,
    pub cells: &'a [[F; 4]],
}

#[device]
impl<F: Float> Field<F> for OnHost<'_, F> {
    const IS_UNIFORM: bool = false;

    fn at(&self, position: [F; 3]) -> Sample<F> {
        self.grid.interpolate(position, |cell| {
            std::array::from_fn(|k| self.cells[2 * cell as usize + k / 4][k % 4])
        })
    }

    fn resolving_length(&self, trial: &Trial<F>) -> F {
        self.grid.resolving_length(trial, |index| self.cells[index as usize])
    }
}

#[device]
impl<F: Float> Grid<F> {
    /// A step may always cross one cell, or go as far as its cell's reach. `four_numbers` reads the
    /// map's buffer in fours: two for the coefficients of each cell, and then one for each reach.
    fn resolving_length<T: Real<Scalar = F>>(
        &self,
        trial: &Trial<T>,
        four_numbers: impl Fn(T::U32) -> [T; 4],
    ) -> T {
        let most_density = T::splat(self.r.density.max(self.z.density));
        if !(trial.length * most_density).greater_than(T::of(1.0 / (1.0 + TURN))).any() {
            return trial.length;
        }
        let [x, y, z] = trial.position;
        let [tx, ty, tz] = trial.direction;
        let cells_in_r = (dot([tx, ty], [tx, ty]).sqrt() + T::of(TURN)) * T::splat(self.r.density);
        let cells_in_z = (tz.abs() + T::of(TURN)) * T::splat(self.z.density);
        let mut longest = cells_in_r.max(cells_in_z).recip();

        let i = self.r.find(dot([x, y], [x, y]).sqrt()).0;
        let j = self.z.find(z).0;
        let first_reach = T::U32::splat(2 * self.r.cells * self.z.cells);
        let reaches = four_numbers(first_reach + j * T::U32::splat(self.r.cells) + i);
        unrolled::<4>(|k| {
            let applies = trial.allowance.at_least(T::of(ALLOWANCES[k]));
            longest = applies.select(longest.max(reaches[k]), longest);
        });
        trial.length.min(longest)
    }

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
