//! A track's parameters: free in space, or bound to a surface.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric6, add_scaled, cross3, dot, scaled};

use crate::Surface;
use crate::angles::{Heading, angles_of};

/// The curvature, in 1/mm, of a track of 1 GeV across a field of 1 T.
pub const CURVATURE: f64 = 0.000299792458;

/// A track anywhere in space, or a small change of one.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Free<T> {
    /// x, y and z.
    pub position: [T; 3],
    /// When it is there.
    pub time: T,
    /// The unit vector along its momentum.
    pub direction: [T; 3],
    /// q/p.
    pub qop: T,
}

/// A track on a surface, or a small change of one.
///
/// Near the z axis the error of φ grows as 1/sin θ. Results therefore never have a θ of exactly 0 or π.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Bound<T> {
    /// The surface's two coordinates.
    pub local: [T; 2],
    /// The azimuth of the momentum, from −π to π.
    pub phi: T,
    /// Its polar angle, from 0 to π.
    pub theta: T,
    /// q/p.
    pub qop: T,
    /// When it is there.
    pub time: T,
}

/// Bound parameters, with their errors.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Estimate<T> {
    /// The parameters.
    pub state: Bound<T>,
    /// Their covariance, in the order of [`Bound::to_array`].
    pub covariance: Symmetric6<T>,
}

#[device]
impl<T: Real> Free<T> {
    /// A particle with a charge of ±1, at the time 0.
    pub fn new(position: [T; 3], momentum: [T; 3], charge: T) -> Self {
        let inverse = dot(momentum, momentum).rsqrt();
        let direction = scaled(inverse, momentum);
        Self { position, time: T::of(0.0), direction, qop: charge * inverse }
    }

    /// The parameters in the order of the fields, which is that of a covariance.
    pub fn to_array(&self) -> [T; 8] {
        let ([x, y, z], [tx, ty, tz]) = (self.position, self.direction);
        [x, y, z, self.time, tx, ty, tz, self.qop]
    }

    /// The reverse of [`Self::to_array`].
    pub fn from_array(all: [T; 8]) -> Self {
        let [x, y, z, time, tx, ty, tz, qop] = all;
        Self { position: [x, y, z], time, direction: [tx, ty, tz], qop }
    }

    /// The same track in the parameters of a surface that it is on.
    pub fn on<S: Surface<T>>(&self, surface: &S) -> Bound<T> {
        let [phi, theta] = angles_of(self.direction);
        Bound { local: surface.local(self.position), phi, theta, qop: self.qop, time: self.time }
    }

    /// What a change of this track does to its parameters on a surface that it is on. The changed
    /// track must move to meet the surface, and `slope` is the change for each mm of that.
    pub fn project<S: Surface<T>>(&self, surface: &S, slope: &Self, change: &Self) -> Bound<T> {
        self.project_along(&self.on(surface).heading(), surface, slope, change)
    }

    /// [`Self::project`], for a caller that already has the track's `heading`.
    pub(crate) fn project_along<S: Surface<T>>(
        &self,
        heading: &Heading<T>,
        surface: &S,
        slope: &Self,
        change: &Self,
    ) -> Bound<T> {
        let [u, v] = surface.axes(self.position);
        let normal = cross3(u, v);
        let path = -dot(normal, change.position) * dot(normal, self.direction).recip();
        let Self { position, time, direction, qop } =
            Self::from_array(add_scaled(change.to_array(), path, slope.to_array()));
        let [phi, theta] = heading.angles_for(direction);
        Bound { local: [dot(u, position), dot(v, position)], phi, theta, qop, time }
    }
}

#[device]
impl<T: Real> Bound<T> {
    /// The parameters in the order of the fields, which is that of a covariance.
    pub fn to_array(&self) -> [T; 6] {
        [self.local[0], self.local[1], self.phi, self.theta, self.qop, self.time]
    }

    /// The reverse of [`Self::to_array`].
    pub fn from_array(all: [T; 6]) -> Self {
        let [u, v, phi, theta, qop, time] = all;
        Self { local: [u, v], phi, theta, qop, time }
    }

    /// The same track in free parameters, and what a unit of each bound one changes in those.
    pub fn free<S: Surface<T>>(&self, surface: &S) -> (Free<T>, [Free<T>; 6]) {
        let heading = self.heading();
        let [of_phi, of_theta] = heading.turns();
        let position = surface.place(self.local);
        let [u, v] = surface.axes(position);
        let zero = T::of(0.0);
        let none = Free::from_array([zero; 8]);
        let changes = [
            Free { position: u, ..none },
            Free { position: v, ..none },
            Free { direction: of_phi, ..none },
            Free { direction: of_theta, ..none },
            Free { qop: T::of(1.0), ..none },
            Free { time: T::of(1.0), ..none },
        ];
        (Free { position, time: self.time, direction: heading.direction, qop: self.qop }, changes)
    }
}

/// Two unit vectors across the unit vector `along` and across each other, after Duff et al. (2017).
#[device]
pub fn across<T: Real>(along: [T; 3]) -> [[T; 3]; 2] {
    let [x, y, z] = along;
    let sign = T::of(1.0).copysign(z);
    let scale = -(sign + z).recip();
    let mixed = x * y * scale;
    [
        [(sign * x * x).mul_add(scale, T::of(1.0)), sign * mixed, -sign * x],
        [mixed, (y * y).mul_add(scale, sign), -y],
    ]
}

/// The lanes in which all these numbers are finite.
#[device]
pub fn all_finite<T: Real, const N: usize>(all: [T; N]) -> T::Mask {
    dot(all, [T::of(0.0); N]).is_finite()
}
