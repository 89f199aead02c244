//! Surfaces.

use std::f64::consts::{FRAC_PI_2, TAU};

use vicugna::prelude::*;
use vicugna_matrix::{add_dot, add_scaled, cross3, dot, scaled, times, vector};

use crate::parameters::across;

/// A smooth surface without edges, whose two coordinates are lengths at right angles. They may
/// be periodic.
#[device]
pub trait Surface<T: Real>: Copy {
    /// The point with these coordinates.
    fn place(&self, local: [T; 2]) -> [T; 3];

    /// The coordinates of a point on it.
    fn local(&self, position: [T; 3]) -> [T; 2];

    /// The unit vectors along the coordinates, at a point on it.
    fn axes(&self, position: [T; 3]) -> [[T; 3]; 2];

    /// A function of `position` that is the signed distance from it when that is small, and its two
    /// derivatives along a path whose `direction` changes by `bend` for each mm.
    fn height(&self, position: [T; 3], direction: [T; 3], bend: [T; 3]) -> [T; 3];

    /// The coordinates `to` less `from`, by the short way round if one is periodic.
    fn local_difference(&self, to: [T; 2], from: [T; 2]) -> [T; 2] {
        let plain: [T; 2] = vector(|i| to[i] - from[i]);
        let goal = self.place(to);
        // Walks over the surface towards the goal, which takes no notice of a seam.
        let mut walked = [T::of(0.0); 2];
        for _ in 0..5 {
            let here = self.place(vector(|i| from[i] + walked[i]));
            let step = times(&self.axes(here), add_scaled(goal, T::of(-1.0), here));
            walked = vector(|i| walked[i] + step[i]);
        }
        // Where they agree but for the walk's errors, the plain difference is the exact one.
        vector(|i| {
            let is_long_way = plain[i].abs().greater_than(T::of(FRAC_PI_2) * walked[i].abs());
            is_long_way.select(walked[i], plain[i])
        })
    }

    /// The coordinates of the same point, in the ranges that [`Self::local`] gives.
    fn wrapped_local(&self, local: [T; 2]) -> [T; 2] {
        self.local(self.place(local))
    }
}

/// A plane.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Plane<T> {
    /// Where its coordinates are zero.
    pub origin: [T; 3],
    /// Two unit vectors at right angles.
    pub axes: [[T; 3]; 2],
}

#[device]
impl<T: Real> Plane<T> {
    /// A plane through `origin` with this unit `normal`.
    pub fn facing(origin: [T; 3], normal: [T; 3]) -> Self {
        Self { origin, axes: across(normal) }
    }

    /// The plane at `x`, with the coordinates y and z.
    pub fn at_x(x: T) -> Self {
        let (zero, one) = (T::of(0.0), T::of(1.0));
        Self { origin: [x, zero, zero], axes: [[zero, one, zero], [zero, zero, one]] }
    }

    /// Its unit normal.
    pub fn normal(&self) -> [T; 3] {
        cross3(self.axes[0], self.axes[1])
    }
}

#[device]
impl<T: Real> Surface<T> for Plane<T> {
    fn place(&self, local: [T; 2]) -> [T; 3] {
        add_scaled(add_scaled(self.origin, local[0], self.axes[0]), local[1], self.axes[1])
    }

    fn local(&self, position: [T; 3]) -> [T; 2] {
        vector(|i| dot(self.axes[i], add_scaled(position, T::of(-1.0), self.origin)))
    }

    fn axes(&self, _: [T; 3]) -> [[T; 3]; 2] {
        self.axes
    }

    fn height(&self, position: [T; 3], direction: [T; 3], bend: [T; 3]) -> [T; 3] {
        let normal = self.normal();
        [
            dot(normal, position) - dot(normal, self.origin),
            dot(normal, direction),
            dot(normal, bend),
        ]
    }

    fn local_difference(&self, to: [T; 2], from: [T; 2]) -> [T; 2] {
        vector(|i| to[i] - from[i])
    }

    fn wrapped_local(&self, local: [T; 2]) -> [T; 2] {
        local
    }
}

/// A cylinder around the z axis. Its coordinates are `radius` times the azimuth in [−π, π], and z.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Cylinder<T> {
    /// Above zero.
    pub radius: T,
}

#[device]
impl<T: Real> Surface<T> for Cylinder<T> {
    fn place(&self, local: [T; 2]) -> [T; 3] {
        let (sin, cos) = (local[0] / self.radius).sin_cos();
        [self.radius * cos, self.radius * sin, local[1]]
    }

    fn local(&self, position: [T; 3]) -> [T; 2] {
        [self.radius * position[1].atan2(position[0]), position[2]]
    }

    fn axes(&self, position: [T; 3]) -> [[T; 3]; 2] {
        let zero = T::of(0.0);
        [scaled(self.radius.recip(), [-position[1], position[0], zero]), [zero, zero, T::of(1.0)]]
    }

    fn height(&self, position: [T; 3], direction: [T; 3], bend: [T; 3]) -> [T; 3] {
        let [r, t, k] = [position, direction, bend].map(|v| [v[0], v[1]]);
        let half_excess = T::of(0.5) * add_dot(-self.radius * self.radius, r, r);
        scaled(self.radius.recip(), [half_excess, dot(r, t), add_dot(dot(t, t), r, k)])
    }

    fn local_difference(&self, to: [T; 2], from: [T; 2]) -> [T; 2] {
        self.wrapped_local(vector(|i| to[i] - from[i]))
    }

    fn wrapped_local(&self, local: [T; 2]) -> [T; 2] {
        let circumference = T::of(TAU) * self.radius;
        let turns = (local[0] / circumference + T::of(0.5)).floor();
        [(-turns).mul_add(circumference, local[0]), local[1]]
    }
}
