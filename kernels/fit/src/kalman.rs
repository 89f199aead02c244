//! The filter, and the two kernels.

use std::f64::consts::{PI, TAU};
use std::hint;

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric2, Symmetric5, add_dot, dot, vector};

use crate::surface::{Bound, Step, Surface};
use crate::track::bending;
use crate::{CylinderHit, DiskHit, Fit, State, Status, Track};

/// What the filter knows after some hits.
#[device]
#[derive(Clone, Copy, Record)]
struct Estimate<T> {
    bound: Bound<T>,
    covariance: Symmetric5<T>,
    chi2: T,
}

#[device]
impl<T: Real> Estimate<T> {
    /// A seed, bound to a surface of the kind that the hits `H` lie on.
    fn of_seed<H: Surface<T>>(seed: Track<T>, bending: T) -> Self {
        let (bound, projection) = H::bind(seed.state, bending);
        let covariance = seed.covariance.transform(|d| H::project(&projection, d));
        Self { bound, covariance, chi2: T::of(0.0) }
    }

    /// Each of these numbers is a running sum, so one that is not finite stays so.
    fn is_finite(&self) -> T::Mask {
        let (State { x, y, z, ipt, phi, theta }, trace) =
            (self.bound.state, self.covariance.trace());
        (((x + y) + (z + ipt)) + ((phi + theta) + (self.chi2 + trace))).is_finite()
    }
}

/// The estimate after a step and the hit at its end, and the lanes whose residual has a positive
/// definite covariance.
#[device]
fn update<T: Real, H: Surface<T>>(
    last: &Estimate<T>,
    step: &Step<T, H::Jacobian>,
    hit: &H,
) -> (Estimate<T>, T::Mask) {
    let c: Symmetric5<T> = last.covariance.transform(|d| H::transport(&step.jacobian, d));
    let measured = hit.measure(&step.end);
    let (r, k, v) = (measured.residual, measured.scale, measured.noise);
    // The rows of H·C.
    let hc: [[T; 5]; 2] = [vector(|i| k * c[(i, 0)]), c.row(1)];
    let s: Symmetric2<T> =
        Symmetric([k.mul_add(hc[0][0], v[(0, 0)]), hc[0][1] + v[(1, 0)], hc[1][1] + v[(1, 1)]]);
    let (weight, is_positive) = s.inverse();

    let column = |i: usize| [hc[0][i], hc[1][i]];
    let pull = weight.times(r);
    let state = H::shifted(&step.end, vector(|i| dot(column(i), pull)));
    let chi2 = add_dot(last.chi2, r, pull);
    let gain: [[T; 5]; 2] =
        [vector(|i| dot(weight.row(0), column(i))), vector(|i| dot(weight.row(1), column(i)))];
    let covariance =
        Symmetric::from_fn(|i, j| add_dot(c[(i, j)], [-gain[0][i], -gain[1][i]], column(j)));
    (Estimate { bound: Bound { state, ..step.end }, covariance, chi2 }, is_positive)
}

/// The same angle in [−π, π], where π is rounded down.
#[device]
fn principal<T: Real>(phi: T) -> T {
    let turns = (phi * T::of(1.0 / TAU)).round_ties_even();
    let pi = T::of(if T::MANTISSA_DIGITS > 24 { PI } else { 3.141_592_5 });
    turns.mul_add(T::of(-TAU), phi).min(pi).max(-pi)
}

/// Fits a track in each lane. One that fails keeps its last good state.
///
/// `in_order` gives each hit with the lanes that have it, and `hit_at` the same for any below `longest`.
/// A track that uses no hit loses the part of its covariance that lies along it.
#[device]
pub(crate) fn fit_lanes<T: Real, H: Surface<T>>(
    field: T,
    seed: impl Fn() -> Track<T>,
    in_order: impl Iterator<Item = (H, T::Mask)>,
    hit_at: impl Fn(u32) -> (H, T::Mask),
    longest: u32,
) -> Fit<T> {
    let count = |n: u32| T::U32::splat(n);
    let start = seed();
    let bending = bending(start.charge, field);
    let mut estimate = Estimate::of_seed::<H>(start, bending);

    // While every lane has a hit and reaches it, no last good state needs to be kept.
    let mut done = 0;
    let mut is_sound = T::Mask::uniform(true);
    for (hit, present) in in_order {
        let step = hit.propagate(&estimate.bound, bending);
        if (step.unreachable | !present).any() {
            break;
        }
        let (updated, is_positive) = update(&estimate, &step, &hit);
        estimate = updated;
        done += 1;
        is_sound &= is_positive;
    }
    if !(is_sound & estimate.is_finite()).all() {
        hint::cold_path();
        estimate = Estimate::of_seed::<H>(seed(), bending);
        done = 0;
    }

    // The rest, with lanes that end one by one.
    let mut used = count(done);
    let mut status = count(Status::Ok as u32);
    let mut alive = T::Mask::uniform(true);
    for k in done..longest {
        let (hit, present) = hit_at(k);
        let due = alive & present;
        let step = hit.propagate(&estimate.bound, bending);
        let (updated, is_positive) = update(&estimate, &step, &hit);
        alive = due & is_positive & updated.is_finite() & !step.unreachable;
        let cause = step
            .unreachable
            .select(count(Status::Unreachable as u32), count(Status::Diverged as u32));
        status = (due & !alive).select(cause, status);
        if !alive.any() {
            break;
        }
        estimate = alive.select(updated, estimate);
        used += alive.select(count(1), count(0));
    }

    let Estimate { bound, covariance, chi2 } = estimate;
    let covariance = covariance.transform(|d| H::unbind(&bound, d));
    let state = State { phi: principal(bound.state.phi), ..bound.state };
    Fit { state, covariance, chi2, hits: used, status }
}

/// Fits every track through its hits.
#[device]
fn fit<A: Acc, F: Float, H: Record>(
    acc: &A,
    field: F,
    seeds: AosoaView<Track<F>>,
    hits: JaggedView<H>,
    mut fits: AosoaViewMut<Fit<F>>,
) where
    H::Lanes<A>: Surface<F::Lanes<A>>,
{
    let count = |n: u32| A::U32::splat(n);
    let mut some_used_none = false;
    for lanes in acc.lanes(seeds.len()) {
        let hits = hits.rows(lanes);
        let seed = || seeds.load(lanes);
        let hit_at = |k: u32| (hits.load(k), hits.has(k));
        let fit = fit_lanes(Lanes::splat(field), seed, hits.records(), hit_at, hits.longest());
        fits.store(lanes, fit);
        some_used_none |= fit.hits.equals(count(0)).any();
    }

    // Binding loses the part of a covariance along the track, which a seed that took no hit keeps.
    // Inside the loop above, this would hold every seed in a GPU's registers.
    if some_used_none {
        for lanes in acc.lanes(seeds.len()) {
            let fit = fits.load(lanes);
            let covariance =
                fit.hits.equals(count(0)).select(seeds.load(lanes).covariance, fit.covariance);
            fits.store(lanes, Fit { covariance, ..fit });
        }
    }
}

/// Fits tracks through disks, in a field of `field` tesla.
#[kernel]
pub fn p2z<A: Acc, F: Float>(
    acc: &A,
    field: F,
    seeds: AosoaView<Track<F>>,
    hits: JaggedView<DiskHit<F>>,
    fits: AosoaViewMut<Fit<F>>,
) {
    fit(acc, field, seeds, hits, fits);
}

/// Fits tracks through cylinders, in a field of `field` tesla.
#[kernel]
pub fn p2r<A: Acc, F: Float>(
    acc: &A,
    field: F,
    seeds: AosoaView<Track<F>>,
    hits: JaggedView<CylinderHit<F>>,
    fits: AosoaViewMut<Fit<F>>,
) {
    fit(acc, field, seeds, hits, fits);
}
