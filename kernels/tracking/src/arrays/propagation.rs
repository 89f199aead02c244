//! Tracks that step through a field to a destination.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};
use vicugna_arrays::{ArrayError, are_finite, check_range, check_rows};
use vicugna_matrix::{Symmetric, dot, scaled};

use super::check_field_and_mass;
use crate::{
    Crossing, Cylinder, Direction, Field, FieldMap, Flight, Free, Grid, Interpolated, Path, Plane,
    Stepper, Target, Uniform,
};

/// Where tracks stop.
#[device]
#[derive(Clone, Copy, Debug)]
pub enum Destination {
    /// After this path, which is negative to go backward.
    Path(f64),
    /// Where each first meets the cylinder of this radius about the z axis.
    Radius(f64),
    /// Where each first meets the plane at this z.
    Z(f64),
}

/// What all tracks share.
#[derive(Debug)]
pub struct Settings<'a, F> {
    /// Where they stop.
    pub destination: Destination,
    /// How they step.
    pub stepper: Stepper<f64>,
    /// The field, unless there is a map.
    pub field: [f64; 3],
    /// The map.
    pub map: Option<&'a FieldMap<F>>,
}

/// Tracks at their starts.
pub struct Input<'a, F, B: Backend> {
    /// +1 or −1.
    pub charge: &'a Buffer<F, B>,
    /// x, y and z.
    pub position: &'a Buffer<[F; 3], B>,
    /// From 10⁻⁶ to 10¹² GeV.
    pub momentum: &'a Buffer<[F; 3], B>,
    /// The lower triangle for the numbers of [`Free::to_array`], row by row.
    pub covariance: Option<&'a Buffer<[F; 36], B>>,
}

/// Tracks where they have stopped. A propagation that succeeds writes every row, and reads none before.
pub struct Output<'a, F, B: Backend> {
    /// x, y and z.
    pub position: &'a mut Buffer<[F; 3], B>,
    /// The momentum there.
    pub momentum: &'a mut Buffer<[F; 3], B>,
    /// The time of flight.
    pub time: &'a mut Buffer<F, B>,
    /// The length of the way.
    pub path: &'a mut Buffer<F, B>,
    /// A [`Status`](crate::Status).
    pub status: &'a mut Buffer<u32, B>,
    /// The covariance after that path. It has no rows unless the input has one.
    pub covariance: &'a mut Buffer<[F; 36], B>,
}

#[device]
struct Starts<'a, F: Float> {
    charge: View<'a, F>,
    position: View<'a, [F; 3]>,
    momentum: View<'a, [F; 3]>,
    covariance: View<'a, [F; 36]>,
}

#[device]
struct Ends<'a, F: Float> {
    position: ViewMut<'a, [F; 3]>,
    momentum: ViewMut<'a, [F; 3]>,
    time: ViewMut<'a, F>,
    path: ViewMut<'a, F>,
    status: ViewMut<'a, u32>,
    covariance: ViewMut<'a, [F; 36]>,
}

/// A destination, as a target for the tracks that are at `start`.
#[device]
struct Route<T> {
    destination: Destination,
    start: Free<T>,
}

#[device]
impl<T: Real> Target<T> for Route<T> {
    fn distance(&self, flight: &Flight<T>, bend: [T; 3], resolution: T) -> T {
        match self.destination {
            Destination::Path(path) => Path(T::of(path)).distance(flight, bend, resolution),
            Destination::Radius(radius) => {
                let cylinder = Cylinder { radius: T::of(radius) };
                Crossing::new(cylinder, &self.start, Direction::Forward)
                    .distance(flight, bend, resolution)
            }
            Destination::Z(z) => {
                let zero = T::of(0.0);
                let plane = Plane::facing([zero, zero, T::of(z)], [zero, zero, T::of(1.0)]);
                Crossing::new(plane, &self.start, Direction::Forward)
                    .distance(flight, bend, resolution)
            }
        }
    }
}

/// The constants of a propagation.
#[device]
#[derive(Clone, Copy, Element)]
struct Course<F> {
    stepper: Stepper<F>,
    uniform: Uniform<F>,
    grid: Grid<F>,
}

#[device]
fn travel<A: Acc, F: Float, B: Field<F::Lanes<A>>, const COVARIANCE: bool>(
    acc: &A,
    stepper: &Stepper<F>,
    field: &B,
    destination: Destination,
    starts: Starts<F>,
    mut ends: Ends<F>,
) {
    for lanes in acc.lanes(starts.charge.len()) {
        let momentum = starts.momentum.load(lanes);
        let start = Free::new(starts.position.load(lanes), momentum, starts.charge.load(lanes));
        let route = Route { destination, start };
        let mut flight = Flight::new(start);
        if const { COVARIANCE } {
            let jacobian = stepper.transport(field, &route, &mut flight, lanes.active());
            let covariance = jacobian.transport(&Symmetric(starts.covariance.load(lanes)));
            ends.covariance.store(lanes, covariance.0);
        } else {
            stepper.propagate(field, &route, &mut flight, lanes.active());
        }
        let Free { position, time, direction, qop } = flight.state;
        ends.position.store(lanes, position);
        ends.momentum.store(lanes, scaled(qop.abs().recip(), direction));
        ends.time.store(lanes, time);
        ends.path.store(lanes, flight.path);
        ends.status.store(lanes, flight.status);
    }
}

/// The arrays that the constant parameters leave unused are empty.
#[kernel]
fn propagate_arrays<A: Acc, F: Float, const MAP: bool, const COVARIANCE: bool>(
    acc: &A,
    course: Course<F>,
    cells: View<F>,
    destination: Destination,
    starts: Starts<F>,
    ends: Ends<F>,
) {
    let Course { stepper, uniform, grid } = course;
    if const { MAP } {
        let field = Interpolated { grid, cells };
        travel::<A, F, Interpolated<F>, COVARIANCE>(
            acc,
            &stepper,
            &field,
            destination,
            starts,
            ends,
        );
    } else {
        travel::<A, F, Uniform<F>, COVARIANCE>(acc, &stepper, &uniform, destination, starts, ends);
    }
}

#[kernel]
fn check_starts<A: Acc, F: Float>(acc: &A, starts: Starts<F>) {
    for i in acc.elements(starts.charge.len()) {
        assert!(starts.charge[i].abs() == F::of(1.0), "`charge` is neither 1 nor -1 in row {i}");
        assert!(are_finite(starts.position[i]), "`position` is not finite in row {i}");
        assert!(are_finite(starts.momentum[i]), "`momentum` is not finite in row {i}");
        let squared = dot(starts.momentum[i], starts.momentum[i]);
        let is_in_range = squared >= F::of(1e-12) && squared <= F::of(1e24);
        assert!(is_in_range, "`momentum` is not from 1e-6 to 1e12 GeV in row {i}");
        if let Some(covariance) = starts.covariance.get(i) {
            assert!(are_finite(covariance), "`covariance` is not finite in row {i}");
        }
    }
}

impl<F: Float> Settings<'_, F> {
    fn course(&self) -> Result<Course<F>, ArrayError> {
        let Stepper { tolerance, max_step, mass, max_steps } = self.stepper;
        match self.destination {
            Destination::Path(path) => check_range("path", path, -1e9..=1e9)?,
            Destination::Radius(radius) => check_range("radius", radius, 1e-3..=1e9)?,
            Destination::Z(z) => check_range("z", z, -1e9..=1e9)?,
        }
        check_field_and_mass(self.field, mass)?;
        check_range("tolerance", tolerance, 1e-12..=1.0)?;
        check_range("max_step", max_step, 1e-3..=1e6)?;
        check_range("max_steps", max_steps.into(), 0.0..=1e7)?;
        let [tolerance, max_step, mass] = [tolerance, max_step, mass].map(F::of);
        Ok(Course {
            stepper: Stepper { tolerance, max_step, mass, max_steps },
            uniform: Uniform(self.field.map(F::of)),
            grid: self.map.map(FieldMap::grid).unwrap_or_default(),
        })
    }
}

fn check_lengths<F: Float, B: Backend>(
    input: &Input<F, B>,
    output: &Output<F, B>,
) -> Result<(), ArrayError> {
    let mut lengths = vec![
        ("charge", input.charge.len()),
        ("momentum", input.momentum.len()),
        ("ends.position", output.position.len()),
        ("ends.momentum", output.momentum.len()),
        ("ends.time", output.time.len()),
        ("ends.path", output.path.len()),
        ("ends.status", output.status.len()),
    ];
    if let Some(covariance) = input.covariance {
        lengths.push(("covariance", covariance.len()));
        lengths.push(("ends.covariance", output.covariance.len()));
    }
    check_rows(input.position.len(), "row of `position`", &lengths)
}

/// Enqueues the propagation of every track. A wrong value is a failure at the next wait.
pub fn propagate<F: Float, B: Backend>(
    queue: &Queue<B>,
    settings: &Settings<F>,
    input: Input<F, B>,
    output: Output<F, B>,
) -> Result<(), ArrayError> {
    let course = settings.course()?;
    check_lengths(&input, &output)?;
    let cells = queue.upload(settings.map.map_or(&[], FieldMap::cells))?;
    let none = Buffer::zeroed_on(queue, 0)?;
    let starts = || Arguments::<Starts<F>, _> {
        charge: input.charge,
        position: input.position,
        momentum: input.momentum,
        covariance: input.covariance.unwrap_or(&none),
    };
    let Output { position, momentum, time, path, status, covariance } = output;
    let ends = Arguments::<Ends<F>, _> { position, momentum, time, path, status, covariance };
    let task = match (settings.map.is_some(), input.covariance.is_some()) {
        (false, false) => propagate_arrays::task::<F, false, false>,
        (false, true) => propagate_arrays::task::<F, false, true>,
        (true, false) => propagate_arrays::task::<F, true, false>,
        (true, true) => propagate_arrays::task::<F, true, true>,
    };
    let each = WorkDiv::covering(input.position.len());
    queue.enqueue(each, check_starts::task(starts()))?;
    Ok(queue.enqueue(each, task(course, &cells, settings.destination, starts(), ends))?)
}
