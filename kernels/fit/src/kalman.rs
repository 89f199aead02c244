//! The filter, and the two kernels.

use std::f64::consts::{PI, TAU};
use std::hint;

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric2, Symmetric5, add_dot, dot, vector};

use crate::surface::{Bound, Surface};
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

/// The estimate after a hit on its own surface, and the lanes in which that is sound.
#[device]
fn update<T: Real, H: Surface<T>>(prior: &Estimate<T>, hit: &H) -> (Estimate<T>, T::Mask) {
    let (c, measured) = (&prior.covariance, hit.measure(&prior.bound));
    let (r, k, v) = (measured.residual, measured.scale, measured.noise);
    // The rows of H·C.
    let hc: [[T; 5]; 2] = [vector(|i| k * c[(i, 0)]), c.row(1)];
    let s: Symmetric2<T> =
        Symmetric([k.mul_add(hc[0][0], v[(0, 0)]), hc[0][1] + v[(1, 0)], hc[1][1] + v[(1, 1)]]);
    let (weight, is_positive) = s.inverse();

    let column = |i: usize| [hc[0][i], hc[1][i]];
    let pull = weight.times(r);
    let state = H::shifted(&prior.bound, vector(|i| dot(column(i), pull)));
    let chi2 = add_dot(prior.chi2, r, pull);
    let gain: [[T; 5]; 2] =
        [vector(|i| dot(weight.row(0), column(i))), vector(|i| dot(weight.row(1), column(i)))];
    let covariance =
        Symmetric::from_fn(|i, j| add_dot(c[(i, j)], [-gain[0][i], -gain[1][i]], column(j)));

    let State { x, y, z, ipt, phi, theta } = state;
    let is_finite =
        (((x + y) + (z + ipt)) + ((phi + theta) + (chi2 + covariance.trace()))).is_finite();
    (Estimate { bound: Bound { state, ..prior.bound }, covariance, chi2 }, is_positive & is_finite)
}

/// The same angle in [−π, π], where π is rounded down.
#[device]
fn principal<T: Real>(phi: T) -> T {
    let turns = (phi * T::of(1.0 / TAU)).round_ties_even();
    let pi = T::of(if T::MANTISSA_DIGITS > 24 { PI } else { 3.141_592_5 });
    turns.mul_add(T::of(-TAU), phi).min(pi).max(-pi)
}

/// Fits every track through its hits. A track that fails keeps its last good state.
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
        let (seed, hits) = (seeds.load(lanes), hits.rows(lanes));
        let bending = bending(seed.charge, Lanes::splat(field));
        let (bound, projection) = <H::Lanes<A>>::bind(seed.state, bending);
        let covariance = seed.covariance.transform(|d| <H::Lanes<A>>::project(&projection, d));
        let mut estimate = Estimate { bound, covariance, chi2: Real::of(0.0) };
        let (mut used, mut status) = (count(0), count(Status::Ok as u32));

        let mut alive = A::Mask::uniform(true);
        for (hit, present) in hits.records() {
            let step = hit.propagate(&estimate.bound, bending);
            let covariance =
                estimate.covariance.transform(|d| <H::Lanes<A>>::transport(&step.jacobian, d));
            let (updated, is_sound) =
                update(&Estimate { bound: step.end, covariance, ..estimate }, &hit);

            let good = alive & present & is_sound & !step.unreachable;
            // As a branch, this lets a CPU start on the next hit before the checks have finished.
            if good.all() {
                estimate = updated;
                used += count(1);
            } else {
                hint::cold_path();
                let cause = step
                    .unreachable
                    .select(count(Status::Unreachable as u32), count(Status::Diverged as u32));
                status = (alive & present & !good).select(cause, status);
                if !good.any() {
                    break;
                }
                estimate = good.select(updated, estimate);
                used += good.select(count(1), count(0));
                alive = good;
            }
        }

        let Estimate { bound, covariance, chi2 } = estimate;
        let covariance = covariance.transform(|d| <H::Lanes<A>>::unbind(&bound, d));
        let state = State { phi: principal(bound.state.phi), ..bound.state };
        fits.store(lanes, Fit { state, covariance, chi2, hits: used, status });
        some_used_none |= used.equals(count(0)).any();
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
