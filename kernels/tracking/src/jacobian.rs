//! The derivatives of a propagation.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric8, add_cross3, add_scaled, cross3, dot, scaled, times, transposed};

use crate::parameters::across;
use crate::scheme::{Ray, Step};
use crate::{CURVATURE, Free, Surface};

/// How the end of a propagation changes with its start, for the same length of path.
///
/// Of the 8×8 matrix it holds only what must be integrated: the effects of a shift along each axis,
/// of a turn to each side, and of q/p. The shifts too are trivial in a uniform field.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Jacobian<T> {
    is_uniform: bool,
    shifts: [Ray<T>; 3],
    turns: [Ray<T>; 2],
    /// The two sides, at the start.
    sides: [[T; 3]; 2],
    of_qop: Ray<T>,
    /// The change of the time with q/p.
    pub(crate) delay: T,
    /// The change of the track for each mm beyond the end.
    pub(crate) slope: Free<T>,
}

/// A change of the track after a step, with the change of q/p being 1 or 0.
#[device]
fn carried<T: Real>(change: Ray<T>, step: &Step<T>, is_uniform: bool, is_of_qop: bool) -> Ray<T> {
    let bend = |stage: usize, change: Ray<T>| {
        let (direction, field) = (step.directions[stage], step.fields[stage]);
        let turned = cross3(change.direction, scaled(step.bending, field.value));
        let per_qop = scaled(T::of(CURVATURE), field.value);
        let shifted = times(&field.gradient, change.position);
        match (is_uniform, is_of_qop) {
            (true, false) => turned,
            (true, true) => add_cross3(turned, direction, per_qop),
            (false, false) => add_cross3(turned, direction, scaled(step.bending, shifted)),
            (false, true) => {
                add_cross3(turned, direction, add_scaled(per_qop, step.bending, shifted))
            }
        }
    };
    change.advanced(step.length, &change.stages(step.length, bend(0, change), bend))
}

#[device]
impl<T: Real> Jacobian<T> {
    /// That of no path at all.
    pub(crate) fn new(start: &Free<T>, is_uniform: bool) -> Self {
        let (zero, one, sides) = (T::of(0.0), T::of(1.0), across(start.direction));
        let none = Ray { position: [zero; 3], direction: [zero; 3] };
        let axes = [[one, zero, zero], [zero, one, zero], [zero, zero, one]];
        Self {
            is_uniform,
            shifts: axes.map(|position| Ray { position, ..none }),
            turns: sides.map(|direction| Ray { direction, ..none }),
            sides,
            of_qop: none,
            delay: zero,
            slope: Free::from_array([zero; 8]),
        }
    }

    pub(crate) fn follow(&mut self, step: &Step<T>, is_uniform: bool) {
        if !is_uniform {
            for shift in self.shifts.iter_mut() {
                *shift = carried(*shift, step, is_uniform, false);
            }
        }
        unrolled::<2>(|i| self.turns[i] = carried(self.turns[i], step, is_uniform, false));
        self.of_qop = carried(self.of_qop, step, is_uniform, true);
    }

    /// Adds a short path, over which a unit of q/p changes the direction by `bend_per_qop` for each mm.
    pub(crate) fn extend(&mut self, path: T, bend_per_qop: [T; 3]) {
        let moved =
            |ray: Ray<T>| Ray { position: add_scaled(ray.position, path, ray.direction), ..ray };
        unrolled::<2>(|i| self.turns[i] = moved(self.turns[i]));
        self.of_qop = moved(self.of_qop);
        self.of_qop.direction = add_scaled(self.of_qop.direction, path, bend_per_qop);
    }

    /// The change at the end, for this one at the start. A direction stays a unit vector, so any
    /// change along it is ignored.
    pub fn apply(&self, change: &Free<T>) -> Free<T> {
        let mut sum = Ray { position: [T::of(0.0); 3], direction: [T::of(0.0); 3] };
        if self.is_uniform {
            sum.position = change.position;
        } else {
            unrolled::<3>(|i| sum.add_multiple(change.position[i], &self.shifts[i]));
        }
        unrolled::<2>(|i| sum.add_multiple(dot(change.direction, self.sides[i]), &self.turns[i]));
        sum.add_multiple(change.qop, &self.of_qop);
        let time = self.delay.mul_add(change.qop, change.time);
        Free { position: sum.position, time, direction: sum.direction, qop: change.qop }
    }

    /// The covariance of the free parameters at the end, from that at the start.
    pub fn transport(&self, covariance: &Symmetric8<T>) -> Symmetric8<T> {
        covariance.transform(|change| self.apply(&Free::from_array(change)).to_array())
    }

    /// The matrix from bound parameters to bound ones. `changes` is what [`Bound::free`] gave at the
    /// start, and the track is now at `end`, on `surface`.
    ///
    /// [`Bound::free`]: crate::Bound::free
    pub fn bound<S: Surface<T>>(
        &self,
        changes: &[Free<T>; 6],
        end: &Free<T>,
        surface: &S,
    ) -> [[T; 6]; 6] {
        let heading = end.on(surface).heading();
        let mut columns = [[T::of(0.0); 6]; 6];
        for (column, change) in columns.iter_mut().zip(changes.iter()) {
            *column =
                end.project_along(&heading, surface, &self.slope, &self.apply(change)).to_array();
        }
        transposed(&columns)
    }
}

#[device]
impl<T: Real> Ray<T> {
    fn add_multiple(&mut self, factor: T, other: &Self) {
        self.position = add_scaled(self.position, factor, other.position);
        self.direction = add_scaled(self.direction, factor, other.direction);
    }
}
