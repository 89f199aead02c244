//! The way there and back, on a device.

use vicugna::prelude::*;
use vicugna::{Aosoa, Buffer, Error, HostAosoa, Queue, ValidModule};
use vicugna_matrix::{Symmetric, Symmetric8};

use crate::{Field, FieldMap, Flight, Free, Grid, Interpolated, Path, Status, Stepper, Uniform};

/// Where tracks turn back.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// After so many steps.
    Steps(u32),
    /// After this path.
    Path(f64),
}

/// What all tracks of a run share.
#[derive(Clone, Debug)]
pub struct Course<F> {
    /// How they step.
    pub stepper: Stepper<F>,
    /// How far.
    pub goal: Goal,
    /// The field, unless there is a map.
    pub uniform: Uniform<F>,
    /// The map.
    pub map: Option<FieldMap<F>>,
    /// The standard deviations of position, time, angle and relative momentum at the start, if a
    /// covariance is wanted.
    pub errors: Option<[f64; 4]>,
}

/// The constants of one direction.
#[device]
#[derive(Clone, Copy, Element)]
struct Leg<F> {
    stepper: Stepper<F>,
    /// Where it ends. If this is infinite, it ends with the last step.
    path: F,
    uniform: Uniform<F>,
    grid: Grid<F>,
}

#[device]
fn travel<A: Acc, F: Float, B: Field<F::Lanes<A>>, const COVARIANCE: bool>(
    acc: &A,
    (leg, field): (&Leg<F>, &B),
    (starts, ends): (&AosoaView<Flight<F>>, &mut AosoaViewMut<Flight<F>>),
    (before, after): (&AosoaView<Symmetric8<F>>, &mut AosoaViewMut<Symmetric8<F>>),
) {
    let target = Path(<F::Lanes<A>>::splat(leg.path));
    for lanes in acc.lanes(starts.len()) {
        let mut flight = starts.load(lanes);
        if const { COVARIANCE } {
            let jacobian = leg.stepper.transport(field, &target, &mut flight, lanes.active());
            after.store(lanes, jacobian.transport(&before.load(lanes)));
        } else {
            leg.stepper.propagate(field, &target, &mut flight, lanes.active());
        }
        let is_done = target.0.is_infinite() & flight.status.equals(Status::StepLimit as u32);
        flight.status = is_done.select(Status::Ok.lanes(), flight.status);
        ends.store(lanes, flight);
    }
}

/// The collections that the constant parameters leave unused are empty.
#[kernel]
fn rkn<A: Acc, F: Float, const MAP: bool, const COVARIANCE: bool>(
    acc: &A,
    leg: Leg<F>,
    cells: View<F>,
    starts: AosoaView<Flight<F>>,
    mut ends: AosoaViewMut<Flight<F>>,
    before: AosoaView<Symmetric8<F>>,
    mut after: AosoaViewMut<Symmetric8<F>>,
) {
    let (flights, covariances) = ((&starts, &mut ends), (&before, &mut after));
    if const { MAP } {
        let field = Interpolated { grid: leg.grid, cells };
        travel::<A, F, Interpolated<F>, COVARIANCE>(acc, (&leg, &field), flights, covariances);
    } else {
        travel::<A, F, Uniform<F>, COVARIANCE>(acc, (&leg, &leg.uniform), flights, covariances);
    }
}

/// Calls a function of the kernel's form that suits a course.
macro_rules! for_course {
    ($course:expr, $function:ident $arguments:tt) => {
        match ($course.map.is_some(), $course.errors.is_some()) {
            (false, false) => rkn::$function::<F, false, false> $arguments,
            (false, true) => rkn::$function::<F, false, true> $arguments,
            (true, false) => rkn::$function::<F, true, false> $arguments,
            (true, true) => rkn::$function::<F, true, true> $arguments,
        }
    };
}

impl<F: Float> Course<F> {
    /// The kernel's IR.
    pub fn trace(&self) -> Result<ValidModule, Error> {
        for_course!(self, trace())
    }

    /// A track's covariance at the start, if one is wanted.
    pub fn covariance(&self, start: &Free<F>) -> Option<Symmetric8<F>> {
        let [position, time, angle, momentum] = self.errors?.map(|sigma| F::of(sigma * sigma));
        let (along, zero) = (start.direction, F::of(0.0));
        Some(Symmetric::from_fn(|i, j| match (i, j) {
            (0..3, _) if i == j => position,
            (3, 3) => time,
            (4..7, 4..7) => angle * (F::of(f64::from(i == j)) - along[i - 4] * along[j - 4]),
            (7, 7) => momentum * start.qop * start.qop,
            _ => zero,
        }))
    }

    fn legs(&self) -> [Leg<F>; 2] {
        let grid = self.map.as_ref().map(FieldMap::grid).unwrap_or_default();
        let leg = |max_steps, path| Leg {
            stepper: Stepper { max_steps, ..self.stepper },
            path: F::of(path),
            uniform: self.uniform,
            grid,
        };
        let limit = self.stepper.max_steps;
        let there = match self.goal {
            Goal::Steps(steps) if steps <= limit => leg(steps, f64::INFINITY),
            // Beyond any path, but finite, so that the limit shows in the status.
            Goal::Steps(_) => leg(limit, 1e30),
            Goal::Path(path) => leg(limit, path),
        };
        [there, leg(limit, 0.0)]
    }
}

/// Tracks at one point of their way, with their covariances if there are any.
pub type Snapshot<F, B> = (HostAosoa<Flight<F>, B>, HostAosoa<Symmetric8<F>, B>);

type OnDevice<F, B> = (Aosoa<Flight<F>, B>, Aosoa<Symmetric8<F>, B>);

/// Tracks on a device: at the start, at the far end, and back.
pub struct RoundTrip<'a, F: Float, B: Backend> {
    queue: &'a Queue<B>,
    course: &'a Course<F>,
    cells: Buffer<F, B>,
    points: [OnDevice<F, B>; 3],
}

impl<'a, F: Float, B: Backend> RoundTrip<'a, F, B> {
    /// Uploads the tracks and the field.
    pub fn new(
        queue: &'a Queue<B>,
        course: &'a Course<F>,
        starts: &[Free<F>],
    ) -> Result<Self, Error> {
        let device = queue.device();
        let flights: Vec<_> = starts.iter().copied().map(Flight::new).collect();
        let covariances: Vec<_> =
            starts.iter().flat_map(|start| course.covariance(start)).collect();
        let blank = || -> Result<_, Error> {
            Ok((Aosoa::zeroed(device, flights.len())?, Aosoa::zeroed(device, covariances.len())?))
        };
        let first = (
            queue.to_device(HostAosoa::from_slice(device, &flights)?)?,
            queue.to_device(HostAosoa::from_slice(device, &covariances)?)?,
        );
        let cells = queue.upload(course.map.as_ref().map_or(&[], FieldMap::cells))?;
        Ok(Self { queue, course, cells, points: [first, blank()?, blank()?] })
    }

    /// Enqueues both directions. With no `threads` that only compiles the kernel.
    pub fn launch(&mut self, threads: usize) -> Result<(), Error> {
        // The most that leave the loop its registers. A map needs more.
        let is_heavy = self.course.errors.is_some() && size_of::<F>() == 8;
        let blocks = if self.course.map.is_some() {
            0
        } else if is_heavy {
            4
        } else {
            6
        };
        for (k, leg) in self.course.legs().into_iter().enumerate() {
            let (earlier, later) = self.points.split_at_mut(k + 1);
            let ((starts, before), (ends, after)) = (&earlier[k], &mut later[0]);
            let task =
                for_course!(self.course, task(leg, &self.cells, starts, ends, before, after));
            self.queue.enqueue(WorkDiv::covering(threads).with_resident_blocks(blocks), task)?;
        }
        Ok(())
    }

    /// The tracks at the far end, and back at the start.
    pub fn finish(self) -> Result<[Snapshot<F, B>; 2], Error> {
        let [_, far, back] = self.points;
        let fetch = |(flights, covariances): OnDevice<F, B>| -> Result<_, Error> {
            Ok((self.queue.to_host(flights)?, self.queue.to_host(covariances)?))
        };
        Ok([fetch(far)?, fetch(back)?])
    }
}
