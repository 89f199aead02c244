//! A quick way from one plane to another that is near, for the search for tracks.

use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, cross3, normalised, scaled};

use crate::slopes::Sloped;
use crate::{CURVATURE, Field, Flight, Plane, Stepper, Surface, Target};

/// The last stretch of a hop is a parabola of up to this length, in mm. It saves the steps that would close in on the plane.
const LAST_STRETCH: f64 = 4.0;

/// The end of a hop.
#[device]
#[derive(Clone, Copy)]
pub struct Hop<T: Real> {
    /// The track there, if the status is `Ok`.
    pub end: Sloped<T>,
    /// The derivatives of that, row by row, by the track at the start.
    pub jacobian: [[T; 6]; 6],
    /// A [`Status`](crate::Status).
    pub status: T::U32,
}

/// The path to the nearer point at which a parabola meets a plane, ahead or behind.
#[device]
fn path_to<T: Real>(plane: &Plane<T>, position: [T; 3], direction: [T; 3], bend: [T; 3]) -> T {
    let [height, slope, curvature] = plane.height(position, direction, bend);
    let discriminant = (T::of(-2.0) * height).mul_add(curvature, slope * slope);
    T::of(-2.0) * height / (slope + discriminant.max(T::of(0.0)).sqrt().copysign(slope))
}

/// Anywhere within the last stretch before or after a plane.
#[device]
struct Near<T>(Plane<T>);

#[device]
impl<T: Real> Target<T> for Near<T> {
    fn distance(&self, flight: &Flight<T>, bend: [T; 3], _: T) -> T {
        let path = path_to(&self.0, flight.state.position, flight.state.direction, bend);
        path.abs().at_most(T::of(LAST_STRETCH)).select(T::of(0.0), path)
    }
}

#[device]
impl<F: Float> Stepper<F> {
    /// Moves a track from one plane to its nearer crossing of another, ahead or behind. It must turn by less than a
    /// right angle on the way. The time is left unspecified.
    pub fn hop<T: Real<Scalar = F>, B: Field<T>>(
        &self,
        field: &B,
        from: &Plane<T>,
        start: &Sloped<T>,
        to: &Plane<T>,
        active: T::Mask,
    ) -> Hop<T> {
        let mut flight = Flight::new(start.free(from));
        let mut transport = self.transport(field, &Near(*to), &mut flight, active);

        let mut track = flight.state;
        let bend = transport.slope.direction;
        let rest = path_to(to, track.position, track.direction, bend);
        let per_qop = scaled(T::of(CURVATURE), field.at(track.position).value);
        transport.extend(rest, cross3(track.direction, per_qop));
        let chord = add_scaled(track.direction, T::of(0.5) * rest, bend);
        track.position = add_scaled(track.position, rest, chord);
        track.direction = normalised(add_scaled(track.direction, rest, bend));

        let end = Sloped::new(to, &track);
        Hop { end, jacobian: start.jacobian(from, &transport, &end, to), status: flight.status }
    }
}
