//! The angles φ and θ of a direction.
//!
//! Near the z axis a small turn changes φ by a lot, so changes are never added to the angles. They
//! turn the direction itself, and the covariance is then expressed in the angles of the new one.

use std::f64::consts::PI;

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric6, add_scaled, dot, mapped, times, vector};

use crate::{Bound, Surface};

/// The least θ. Off the axis by this much, φ has a finite variance even in `f32`.
const LEAST_THETA: f64 = 1e-10;

/// φ in (−π, π) and θ in (0, π), for a direction of any length.
#[device]
pub fn angles_of<T: Real>(direction: [T; 3]) -> [T; 2] {
    let [x, y, z] = direction;
    // π itself rounds upward in `f32`.
    let below_pi = T::of(PI - 4.0 / (1u64 << T::MANTISSA_DIGITS) as f64);
    let phi = y.atan2(x);
    let theta = dot([x, y], [x, y]).sqrt().atan2(z);
    [clamped(phi, -below_pi, below_pi), clamped(theta, T::of(LEAST_THETA), below_pi)]
}

/// The nearest number from `least` to `most`. NaN stays NaN.
#[device]
fn clamped<T: Real>(value: T, least: T, most: T) -> T {
    value.less_than(least).select(least, value.greater_than(most).select(most, value))
}

/// A direction, and the ways in which φ and θ turn it.
#[device]
#[derive(Clone, Copy)]
pub struct Heading<T> {
    /// The unit vector.
    pub direction: [T; 3],
    /// The unit vector towards larger φ.
    along_phi: [T; 3],
    /// The unit vector towards larger θ.
    along_theta: [T; 3],
    /// The angle by which a unit of φ turns the direction.
    pub sin_theta: T,
}

#[device]
impl<T: Real> Heading<T> {
    /// The one with these angles.
    pub fn new(phi: T, theta: T) -> Self {
        let (sin_phi, cos_phi) = phi.sin_cos();
        let (sin_theta, cos_theta) = theta.sin_cos();
        Self {
            direction: [sin_theta * cos_phi, sin_theta * sin_phi, cos_theta],
            along_phi: [-sin_phi, cos_phi, T::of(0.0)],
            along_theta: [cos_theta * cos_phi, cos_theta * sin_phi, -sin_theta],
            sin_theta,
        }
    }

    /// The changes of the direction for a unit of φ, and for a unit of θ.
    pub fn turns(&self) -> [[T; 3]; 2] {
        [vector(|i| self.sin_theta * self.along_phi[i]), self.along_theta]
    }

    /// The changes of φ and θ for a small change of the direction.
    pub fn angles_for(&self, turn: [T; 3]) -> [T; 2] {
        [dot(self.along_phi, turn) * self.sin_theta.recip(), dot(self.along_theta, turn)]
    }

    /// The derivatives of φ and θ at `other`, row by row, by those here.
    pub fn jacobian_to(&self, other: &Self) -> [[T; 2]; 2] {
        let [of_phi, of_theta] = mapped(self.turns(), |turn| other.angles_for(turn));
        [[of_phi[0], of_theta[0]], [of_phi[1], of_theta[1]]]
    }
}

/// A change of a track's six parameters, with the two for its direction multiplied by `matrix`.
#[device]
pub fn with_direction_times<T: Real>(matrix: &[[T; 2]; 2], change: [T; 6]) -> [T; 6] {
    let [u, v, first, second, qop, time] = change;
    let [first, second] = times(matrix, [first, second]);
    [u, v, first, second, qop, time]
}

#[device]
impl<T: Real> Bound<T> {
    /// Its direction.
    pub(crate) fn heading(&self) -> Heading<T> {
        Heading::new(self.phi, self.theta)
    }

    /// The parameters after a small change, each in its range.
    pub(crate) fn shifted<S: Surface<T>>(&self, surface: &S, shift: [T; 6]) -> Self {
        let change = Self::from_array(shift);
        let heading = self.heading();
        let [of_phi, of_theta] = heading.turns();
        let turned = add_scaled(heading.direction, change.phi, of_phi);
        let [phi, theta] = angles_of(add_scaled(turned, change.theta, of_theta));
        let local = surface.wrapped_local(vector(|i| self.local[i] + change.local[i]));
        Self { local, phi, theta, qop: self.qop + change.qop, time: self.time + change.time }
    }

    /// The change with which [`Self::shifted`] gives `other`.
    pub(crate) fn shift_to<S: Surface<T>>(&self, surface: &S, other: &Self) -> [T; 6] {
        let heading = self.heading();
        let direction = other.heading().direction;
        let cos = dot(heading.direction, direction);
        let [phi, theta] =
            heading.angles_for(vector(|i| direction[i] / cos - heading.direction[i]));
        let [u, v] = surface.local_difference(other.local, self.local);
        [u, v, phi, theta, other.qop - self.qop, other.time - self.time]
    }

    /// A covariance of changes of these parameters, as one of changes of the nearby `other`.
    pub(crate) fn covariance_at(&self, other: &Self, covariance: &Symmetric6<T>) -> Symmetric6<T> {
        let jacobian = self.heading().jacobian_to(&other.heading());
        covariance.transform(|change| with_direction_times(&jacobian, change))
    }
}
