//! A track's way from one site to the next, in the fitter's parameters.

use vicugna::prelude::*;
use vicugna_matrix::{cross3, dot, scaled};

use crate::slopes::Sloped;
use crate::{CURVATURE, Crossing, Direction, Field, Flight, Plane, Site, Smoother, Stepper};

/// The largest term of the second order that a fit may neglect, in standard deviations.
const MOST_NEGLECTED: f64 = 0.2;
/// The largest relative change of a Jacobian or a kink that a fit may neglect.
const MOST_CHANGE: f64 = 0.08;

/// The way from one site to the next.
#[device]
#[derive(Clone, Copy)]
pub struct Leg<T: Real> {
    /// The track at its start.
    start: Sloped<T>,
    /// The scattering there, as [`Sloped::kinks`] gives it.
    pub kinks: [[T; 2]; 2],
    /// The track at its end.
    pub end: Sloped<T>,
    /// The derivatives of that, row by row, by the track at the start.
    pub jacobian: [[T; 6]; 6],
    /// A [`Status`](crate::Status).
    pub status: T::U32,
    /// About the angle by which the field turns a track of 1 GeV on the way.
    turn: T,
    /// The part of that which is around the normal at the start.
    twist: T,
    /// The sine of the angle between the two planes.
    tilt: T,
}

#[device]
impl<T: Real> Leg<T> {
    /// Moves a track from the site `from` to `to`. It scatters as a particle of this `qop`.
    pub fn new<F: Float, B: Field<T>>(
        stepper: &Stepper<F>,
        field: &B,
        (from, start): (&Site<T>, &Sloped<T>),
        to: &Plane<T>,
        qop: T,
        active: T::Mask,
    ) -> Self
    where
        T: Real<Scalar = F>,
    {
        let track = start.free(&from.plane);
        let target = Crossing::new(*to, &track, Direction::Forward);
        let mut flight = Flight::new(track);
        let transport = stepper.transport(field, &target, &mut flight, active);
        let end = Sloped::new(to, &flight.state);
        let jacobian = start.jacobian(&from.plane, &transport, &end, to);

        // The Jacobian shows a magnet between the planes, but not a field along the track.
        let rotation = scaled(T::of(CURVATURE) * flight.path, field.at(track.position).value);
        let in_that_field = dot(rotation, rotation).sqrt();
        let across = cross3(from.plane.normal(), to.normal());
        Self {
            start: *start,
            kinks: start.kinks(from.kink(track.direction, T::splat(stepper.mass), qop)),
            end,
            jacobian,
            status: flight.status,
            turn: in_that_field.max(jacobian[2][4].abs()).max(jacobian[3][4].abs()),
            twist: dot(rotation, from.plane.normal()).abs(),
            tilt: dot(across, across).sqrt(),
        }
    }

    /// Moves a smoother from its end to before the scattering at its start.
    pub fn back(&self, at_end: &Smoother<T>) -> Smoother<T> {
        let mut smoother = at_end.before_propagation(&self.jacobian);
        for kink in self.kinks {
            smoother = smoother.before_kink(kink);
        }
        smoother
    }

    /// The sizes that decide how far the leg is from linear, if the smoothed slopes at its end have
    /// at least the variance `of_slopes`.
    pub fn curving(&self, of_slopes: T) -> Curving<T> {
        let secant = self.start.cosine().abs().recip();
        let slope = dot(self.start.slopes, self.start.slopes).sqrt();
        Curving {
            by_qop: self.turn.mul_add(T::of(3.0).mul_add(slope, self.tilt), self.twist),
            by_slope: secant * self.turn.mul_add(self.start.qop.abs(), self.tilt),
            steepness: slope / (secant * secant),
            of_slopes,
        }
    }
}

/// About how much a leg's Jacobian and kinks change with the track at its start, relative to
/// themselves.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Curving<T> {
    /// The Jacobian's change for a unit of q/p.
    by_qop: T,
    /// Its change for a unit of slope.
    by_slope: T,
    /// The change of a kink for a unit of slope.
    steepness: T,
    /// The least variance of a smoothed slope at the end.
    of_slopes: T,
}

#[device]
impl<T: Real> Curving<T> {
    /// That of no leg.
    pub fn none() -> Self {
        let zero = T::of(0.0);
        Self { by_qop: zero, by_slope: zero, steepness: zero, of_slopes: zero }
    }

    /// The lanes in which the leg is as good as linear over a `shift` of its start, and over the
    /// error of q/p, whose smoothed variance is `of_qop`.
    pub fn allows(&self, shift: [T; 6], of_qop: T) -> T::Mask {
        let [_, _, first, second, qop, _] = shift;
        let slope = dot([first, second], [first, second]).sqrt();
        let of_jacobian =
            self.by_slope.mul_add(slope, self.by_qop * qop.mul_add(qop, of_qop).sqrt());
        let of_kinks = T::of(4.0) * slope * (self.steepness + slope);
        let neglected = of_jacobian * slope;
        of_jacobian.max(of_kinks).at_most(T::of(MOST_CHANGE))
            & (neglected * neglected)
                .at_most(T::of(MOST_NEGLECTED * MOST_NEGLECTED) * self.of_slopes)
    }
}
