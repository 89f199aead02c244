//! Where a propagation ends.

use vicugna::prelude::*;

use crate::{Flight, Free, Surface};

/// Where a propagation ends. It also constrains the steps.
#[device]
pub trait Target<T: Real> {
    /// The path still to go, negative for backward, and exactly zero on arrival. It need only be
    /// accurate when it is short. The track's direction changes by `bend` for each mm, and the
    /// stepper resolves nothing below `resolution`.
    fn distance(&self, flight: &Flight<T>, bend: [T; 3], resolution: T) -> T;
}

/// The point at which [`Flight::path`] has this value. An infinite one ends at the step limit.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Path<T>(pub T);

#[device]
impl<T: Real> Target<T> for Path<T> {
    fn distance(&self, flight: &Flight<T>, _: [T; 3], _: T) -> T {
        self.0 - flight.path
    }
}

/// Along the momentum, or against it.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Direction {
    Forward,
    Backward,
}

/// The first point at which a track meets a surface. One that is on it has arrived.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Crossing<T, S> {
    surface: S,
    /// The sign of the height at the start.
    side: T,
    /// The sign of the path.
    sense: T,
}

#[device]
impl<T: Real, S: Surface<T>> Crossing<T, S> {
    /// For the track that is now at `start`.
    pub fn new(surface: S, start: &Free<T>, direction: Direction) -> Self {
        let height = surface.height(start.position, start.direction, [T::of(0.0); 3])[0];
        let sense = T::of(if direction == Direction::Forward { 1.0 } else { -1.0 });
        Self { surface, side: T::of(1.0).copysign(height), sense }
    }
}

#[device]
impl<T: Real, S: Surface<T>> Target<T> for Crossing<T, S> {
    fn distance(&self, flight: &Flight<T>, bend: [T; 3], resolution: T) -> T {
        let (Free { position, direction, .. }, zero) = (flight.state, T::of(0.0));
        let [height, slope, curvature] = self.surface.height(position, direction, bend);
        // Where a parabola falls through the surface: ahead, or behind after a step that was too long.
        let (left, closing) = (self.side * height, -self.side * self.sense * slope);
        let discriminant = (T::of(-2.0) * height).mul_add(curvature, slope * slope);
        let divisor = closing + discriminant.max(zero).sqrt();
        let meets = discriminant.at_least(zero) & divisor.greater_than(zero);
        let path = meets.select((left + left) / divisor, T::of(f64::INFINITY).copysign(left));
        height.abs().at_most(resolution).select(zero, self.sense * path)
    }
}
