//! Propagation, with the adaptive steps of Lund et al., JINST 4 (2009) P04001.

use vicugna::prelude::*;
use vicugna_matrix::{cross3, dot, scaled, times, vector};

use crate::material::inverse_beta_squared;
use crate::parameters::all_finite;
use crate::scheme::{Ray, Step};
use crate::{
    Bound, CURVATURE, Crossing, Direction, Estimate, Field, Free, Jacobian, MUON_MASS, Status,
    Surface, Target, Trial,
};

/// The speed of light, in mm/ns.
const LIGHT: f64 = 299.792458;
/// A track that must leave the field in a step of this length has left it.
const EDGE: f64 = 1.0;
/// A step of this length that is still too long ends the track.
const SHORTEST: f64 = 1e-6;
/// The (ε/τ)² at which the next step is a quarter of this one.
const WORST: f64 = 65536.0;
/// What a sharp edge of the field does to a shorter step is judged after this path, in mm.
const LEVER_ARM: f64 = 25.0;

/// Integrates d²r/ds² = (q/p)·T × B(r).
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Stepper<F> {
    /// τ, in mm. A step is accepted if its estimated error is below 4τ.
    pub tolerance: F,
    /// The longest step.
    pub max_step: F,
    /// The particle's mass, which sets its speed.
    pub mass: F,
    /// The most steps in one propagation.
    pub max_steps: u32,
}

impl<F: Float> Default for Stepper<F> {
    /// τ = 0.0001 mm, at most 1,000 steps of up to 1,000 mm, and a muon.
    fn default() -> Self {
        let [tolerance, max_step, mass] = [1e-4, 1000.0, MUON_MASS].map(F::of);
        Self { tolerance, max_step, mass, max_steps: 1000 }
    }
}

/// A track on its way.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Flight<T: Real> {
    /// Where it is.
    pub state: Free<T>,
    /// The path so far. Steps backward count against it.
    pub path: T,
    /// The length of the next step, unless something constrains it.
    pub next_step: T,
    /// The steps so far.
    pub steps: T::U32,
    /// A [`Status`]. The track moves only while it is `Ok`.
    pub status: T::U32,
}

#[device]
impl<T: Real> Flight<T> {
    /// One that starts at `state`.
    pub fn new(state: Free<T>) -> Self {
        let (path, next_step) = (T::of(0.0), T::of(f64::INFINITY));
        Self { state, path, next_step, steps: Lanes::splat(0), status: Status::Ok.lanes() }
    }

    /// The lanes in which nothing has gone wrong.
    pub fn is_ok(&self) -> T::Mask {
        self.status.equals(Status::Ok as u32)
    }
}

/// The end of the way from one surface to another.
#[device]
#[derive(Clone, Copy)]
pub struct Arrival<T: Real> {
    /// The track there, if its status is `Ok`.
    pub estimate: Estimate<T>,
    /// The derivatives of its parameters, row by row, by those at the start.
    pub jacobian: [[T; 6]; 6],
    /// The length of the way.
    pub path: T,
    /// A [`Status`].
    pub status: T::U32,
}

#[device]
impl<F: Float> Stepper<F> {
    /// Moves the `active` lanes to the target, or gives them a status.
    pub fn propagate<T: Real<Scalar = F>, B: Field<T>>(
        &self,
        field: &B,
        target: &impl Target<T>,
        flight: &mut Flight<T>,
        active: T::Mask,
    ) {
        self.run(field, target, flight, active, |_| {});
    }

    /// The same, with the Jacobian. It includes the field's gradient.
    pub fn transport<T: Real<Scalar = F>, B: Field<T>>(
        &self,
        field: &B,
        target: &impl Target<T>,
        flight: &mut Flight<T>,
        active: T::Mask,
    ) -> Jacobian<T> {
        let (mut jacobian, start) = (Jacobian::new(&flight.state, B::IS_UNIFORM), flight.path);
        let slope =
            self.run(field, target, flight, active, |step| jacobian.follow(step, B::IS_UNIFORM));
        let mass_over_c = T::splat(self.mass) * T::of(1.0 / LIGHT);
        jacobian.delay =
            (flight.path - start) * mass_over_c * mass_over_c * flight.state.qop / slope.time;
        jacobian.slope = slope;
        jacobian
    }

    /// Moves an estimate from the surface `from` to where the track first meets `to`.
    pub fn between<T: Real<Scalar = F>, B: Field<T>, R: Surface<T>, S: Surface<T>>(
        &self,
        field: &B,
        (from, start): (&R, &Estimate<T>),
        (to, direction): (&S, Direction),
        active: T::Mask,
    ) -> Arrival<T> {
        let (free, changes) = start.state.free(from);
        let (target, mut flight) = (Crossing::new(*to, &free, direction), Flight::new(free));
        let jacobian = self.transport(field, &target, &mut flight, active);
        let jacobian = jacobian.bound(&changes, &flight.state, to);
        let state: Bound<T> = flight.state.on(to);
        let covariance = start.covariance.transform(|change| times(&jacobian, change));
        let estimate = Estimate { state, covariance };
        let is_finite = estimate.covariance.trace().is_finite();
        let status = Status::Diverged.mark(active & !is_finite, flight.status);
        Arrival { estimate, jacobian, path: flight.path, status }
    }

    /// Shows each step to `follow`, and gives the change of the track for each mm beyond the end.
    fn run<T: Real<Scalar = F>, B: Field<T>>(
        &self,
        field: &B,
        target: &impl Target<T>,
        flight: &mut Flight<T>,
        active: T::Mask,
        mut follow: impl FnMut(&Step<T>),
    ) -> Free<T> {
        let (zero, count) = (T::of(0.0), |n: u32| T::U32::splat(n));
        let (start, earlier_steps) = (flight.path, flight.steps);
        let bending = flight.state.qop * T::of(CURVATURE);
        let allowance = T::of(4.0) * T::splat(self.tolerance) / bending.abs();
        let mut moving = active & flight.is_ok();
        let bend = loop {
            let Free { position, direction, .. } = flight.state;
            let (ray, here) = (Ray { position, direction }, field.at(position));
            let k1 = cross3(direction, scaled(bending, here.value));
            let distance = target.distance(flight, k1, self.resolution(position));
            moving &= !distance.equals(zero);
            let tried = moving & (flight.steps - earlier_steps).less_than(count(self.max_steps));
            if !tried.any() {
                break k1;
            }

            let trial = flight.next_step.min(T::splat(self.max_step));
            let length = trial.min(distance.abs());
            let length = if const { B::IS_UNIFORM } {
                length
            } else {
                let length = tried.select(length, zero);
                field.resolving_length(&Trial { position, direction, length, allowance })
            };
            let h = length.copysign(distance);
            let mut step =
                Step { length: h, bending, directions: [direction; 4], fields: [here; 4] };
            let stages = ray.stages(h, k1, |stage, at| {
                step.directions[stage] = at.direction;
                step.fields[stage] =
                    if stage == 2 { step.fields[1] } else { field.at(at.position) };
                cross3(at.direction, scaled(bending, step.fields[stage].value))
            });
            let is_inside = here.is_known & step.fields[1].is_known & step.fields[3].is_known;
            let error = is_inside.select(self.error(&step, &stages, B::IS_UNIFORM), T::of(WORST));
            let next = length * error.rsqrt().rsqrt().rsqrt();

            let accepted = tried & error.less_than(T::of(16.0));
            // A step that the target or the field cut short says nothing against a longer one.
            let keeps_trial = !tried | (accepted & length.less_than(trial));
            flight.next_step = keeps_trial.select(flight.next_step, next);
            if (tried & !accepted).any() {
                let least = is_inside.select(T::of(SHORTEST), T::of(EDGE));
                let stuck = tried & !accepted & !length.greater_than(least);
                flight.status = Status::LeftField.mark(stuck & !is_inside, flight.status);
                flight.status = Status::Diverged.mark(stuck, flight.status);
                moving &= !stuck;
            }
            if accepted.any() {
                step.length = accepted.select(h, zero);
                follow(&step);
                let end = ray.advanced(step.length, &stages);
                let unit = accepted.select(dot(end.direction, end.direction).rsqrt(), T::of(1.0));
                flight.state.position = end.position;
                flight.state.direction = scaled(unit, end.direction);
                flight.path += step.length;
                flight.steps += accepted.select(count(1), count(0));
            }
        };

        let pace =
            inverse_beta_squared(T::splat(self.mass), flight.state.qop).sqrt() * T::of(1.0 / LIGHT);
        flight.state.time = (flight.path - start).mul_add(pace, flight.state.time);
        flight.status =
            Status::Diverged.mark(active & !all_finite(flight.state.to_array()), flight.status);
        flight.status = Status::StepLimit.mark(moving, flight.status);
        Free { position: flight.state.direction, time: pace, direction: bend, qop: zero }
    }

    /// (ε/τ)², where ε = h²·|k₁ − k₂ − k₃ + k₄|, within the range that changes a step by at most a
    /// factor of 4. NaN counts as the worst.
    fn error<T: Real<Scalar = F>>(&self, step: &Step<T>, k: &[[T; 3]; 4], is_uniform: bool) -> T {
        let h = step.length;
        let inverse_tolerance = T::splat(self.tolerance.recip());
        let excess: [T; 3] = vector(|i| (k[0][i] - k[1][i]) + (k[3][i] - k[2][i]));
        let scale = h * h * inverse_tolerance;
        let mut error = (scale * scale * dot(excess, excess)).min(T::of(WORST));
        if !is_uniform {
            // A short step over an edge ends in nearly the right place, but in the wrong direction.
            let [start, middle, _, end] = step.fields.map(|sample| sample.value);
            let edge: [T; 3] = vector(|i| (start[i] - middle[i]) + (end[i] - middle[i]));
            let scale = h * T::of(LEVER_ARM) * step.bending * inverse_tolerance;
            error = error.max((scale * scale * dot(edge, edge)).min(T::of(WORST)));
        }
        error.max(T::of(1.0 / WORST))
    }

    /// How near a surface counts as on it: well within the tolerance, if the precision allows.
    fn resolution<T: Real<Scalar = F>>(&self, position: [T; 3]) -> T {
        let size = position[0].abs() + position[1].abs() + position[2].abs();
        let rounding = T::of(4.0 / (1u64 << T::MANTISSA_DIGITS) as f64);
        rounding.mul_add(size, T::of(0.01) * T::splat(self.tolerance))
    }
}
