//! The fit of a track through planes.

use vicugna::prelude::*;
use vicugna::{JaggedRows, LaneIndex};
use vicugna_matrix::{Symmetric, add_scaled, dot, mapped, vector};

use crate::anchor::{Anchor, Prior};
use crate::hit::Weight;
use crate::leg::{Curving, Leg};
use crate::parameters::all_finite;
use crate::root::{Root, has_variances, roundings};
use crate::slopes::{Sloped, SlopedEstimate};
use crate::{
    Arrival, Direction, Estimate, Field, Hit, Plane, Smoother, Status, Stepper, Surface,
    scattering_variance,
};

/// The most fits of one track. Most tracks need one.
const MOST_FITS: u32 = 8;
/// A repeated fit has converged if it moves by less than so many standard deviations.
const CONVERGED: f64 = 0.1;
/// An anchor within so many standard deviations of the result does not disturb it.
const NEAR: f64 = 3.0;

/// A plane that a track crosses.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Site<T: Real> {
    /// Where it is.
    pub plane: Plane<T>,
    /// Its thickness, in radiation lengths. It scatters the track after measuring it.
    pub material: T,
    /// What it measured.
    pub hit: Hit<T>,
    /// 1 if there is a hit, and 0 for a hole.
    pub hits: T::U32,
}

#[device]
impl<T: Real> Site<T> {
    /// The lanes in which it is no hole.
    pub fn has_hit(&self) -> T::Mask {
        self.hits.greater_than(0)
    }

    /// The variance of the kink that it gives a track, in each projection.
    pub fn kink(&self, direction: [T; 3], mass: T, qop: T) -> T {
        scattering_variance(self.material / dot(self.plane.normal(), direction).abs(), mass, qop)
    }

    /// The lanes in which a point at the hit is rounded by much less than the hit's errors.
    fn is_resolved(&self, track: &Sloped<T>, weight: &Weight<T>) -> T::Mask {
        let position = mapped(self.plane.place(track.local), |part| part.abs());
        let extent = |axis: [T; 3]| dot(mapped(axis, |part| part.abs()), position);
        let depth = extent(self.plane.normal());
        let [u, v] = vector(|i| track.slopes[i].abs().mul_add(depth, extent(self.plane.axes[i])));
        let size = (u * weight.inverse_errors[0]).max(v * weight.inverse_errors[1]);
        (roundings::<T>(10.0) * size).less_than(T::of(1.0))
    }
}

/// How the smoothing of a track went.
#[device]
#[derive(Clone, Copy)]
struct Verdict<T: Real> {
    /// An anchor at the result.
    anchor: Anchor<T>,
    /// The lanes in which all results are finite.
    is_finite: T::Mask,
    /// The lanes in which rounding did no harm.
    is_sound: T::Mask,
    /// The lanes in which the filtered estimates were near enough to the smoothed ones to be
    /// expanded around.
    is_linear: T::Mask,
}

/// How a fit went.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Summary<T: Real> {
    /// The χ² of the hits and the kinks.
    pub chi2: T,
    /// The number of hits.
    pub hits: T::U32,
    /// A [`Status`]. Unless it is `Ok`, the rest and the estimates are unspecified.
    pub status: T::U32,
}

/// A Kalman filter and smoother, with multiple scattering.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Fitter<F, B> {
    /// Moves tracks from plane to plane.
    pub stepper: Stepper<F>,
    /// The field in which it does so.
    pub field: B,
}

#[device]
impl<F: Float, B> Fitter<F, B> {
    /// Scatters an estimate at the site `from`, as a particle of this `qop`, and moves it on to `to`.
    pub fn predict<T: Real<Scalar = F>>(
        &self,
        (from, estimate): (&Site<T>, &Estimate<T>),
        to: &Plane<T>,
        qop: T,
        active: T::Mask,
    ) -> Arrival<T>
    where
        B: Field<T>,
    {
        let c = &estimate.covariance;
        let heading = estimate.state.heading();
        let of_theta = from.kink(heading.direction, T::splat(self.stepper.mass), qop);
        let of_phi = of_theta / (heading.sin_theta * heading.sin_theta);
        let covariance = Symmetric::from_fn(|i, j| match (i, j) {
            (2, 2) => c[(i, j)] + of_phi,
            (3, 3) => c[(i, j)] + of_theta,
            _ => c[(i, j)],
        });
        let scattered = Estimate { state: estimate.state, covariance };
        self.stepper.between(
            &self.field,
            (&from.plane, &scattered),
            (to, Direction::Forward),
            active,
        )
    }

    /// Fits the `active` lanes through their sites, in the order in which each track meets them,
    /// and stores the smoothed estimate for each site. `seed` is the prior on the first, and its
    /// q/p sets the scattering.
    ///
    /// A fit is repeated if the filter's estimates were too far from the result for it to be right.
    pub fn fit<A: Acc>(
        &self,
        sites: &JaggedRows<Site<F>, A>,
        seed: &Estimate<F::Lanes<A>>,
        active: A::Mask,
        (estimates, lanes): (&mut JaggedViewMut<Estimate<F>>, LaneIndex<A>),
    ) -> Summary<F::Lanes<A>>
    where
        B: Field<F::Lanes<A>>,
    {
        let ok: A::U32 = Status::Ok.lanes();
        if sites.longest() == 0 {
            return Summary { chi2: Real::of(0.0), hits: Lanes::splat(0), status: ok };
        }
        let qop = seed.state.qop;
        let mut anchor = Anchor::none();
        let mut is_open = active;
        let mut fits = 1;
        // A lane that is done keeps its anchor, and so gets the same result again.
        loop {
            let mut summary = self.filter(sites, seed, &anchor, active, (&mut *estimates, lanes));
            let is_filtered = active & summary.status.equals(ok);
            let verdict = self.smooth(sites, qop, is_filtered, (&mut *estimates, lanes));
            let is_finite = verdict.is_finite & summary.chi2.is_finite();

            let moved = anchor.distance_to(&verdict.anchor);
            let is_right = verdict.is_sound & verdict.is_linear & moved.less_than(F::of(NEAR));
            let has_converged = A::Mask::uniform(fits > 1) & moved.less_than(F::of(CONVERGED));
            is_open &= is_filtered & is_finite & !is_right & !has_converged;
            if !is_open.any() || fits == MOST_FITS {
                let is_good = is_finite & verdict.is_sound & has_variances(&seed.covariance);
                summary.status =
                    Status::Diverged.mark(active & (is_open | !is_good), summary.status);
                return summary;
            }
            anchor = is_open.select(verdict.anchor, anchor);
            fits += 1;
        }
    }

    /// Stores the filtered estimate for each site, as [`SlopedEstimate::packed`] gives it.
    fn filter<A: Acc>(
        &self,
        sites: &JaggedRows<Site<F>, A>,
        seed: &Estimate<F::Lanes<A>>,
        anchor: &Anchor<F::Lanes<A>>,
        active: A::Mask,
        (estimates, lanes): (&mut JaggedViewMut<Estimate<F>>, LaneIndex<A>),
    ) -> Summary<F::Lanes<A>>
    where
        B: Field<F::Lanes<A>>,
    {
        let count = |n: u32| A::U32::splat(n);
        let zero = <F::Lanes<A>>::of(0.0);
        let ok: A::U32 = Status::Ok.lanes();
        let (start, covariance) = Sloped::of_estimate(&sites.load(0).plane, seed);
        let prior =
            anchor.applied_to(Prior { parameters: start.to_array(), covariance, chi2: zero });
        let state = Sloped::from_array(prior.parameters, start.sense);
        let mut estimate = SlopedEstimate { state, root: Root(prior.covariance.root()) };
        let mut summary = Summary { chi2: prior.chi2, hits: count(0), status: ok };

        for k in 0..sites.longest() {
            let site = sites.load(k);
            let is_alive = active & sites.has(k) & summary.status.equals(ok);
            if k > 0 {
                let from = (&sites.load(k - 1), &estimate.state);
                let leg =
                    Leg::new(&self.stepper, &self.field, from, &site.plane, start.qop, is_alive);
                summary.status = is_alive.select(leg.status, summary.status);
                let root = estimate.root.propagated(&leg.kinks, &leg.jacobian);
                estimate = SlopedEstimate { state: leg.end, root };
            }
            let weight = Weight::of(&site.hit.covariance);
            let residual = site.hit.offset_from(&site.plane, estimate.state.local);
            let correction = estimate.root.updated(&weight, residual);
            let state = estimate.state.shifted(correction.shift);
            let is_hit = is_alive & site.has_hit();
            estimate = is_hit.select(SlopedEstimate { state, root: correction.root }, estimate);
            summary.chi2 += is_hit.select(correction.chi2, zero);
            summary.hits += is_hit.select(count(1), count(0));
            let is_sound = weight.is_sound & site.is_resolved(&state, &weight);
            summary.status = Status::Diverged.mark(is_hit & !is_sound, summary.status);
            estimates.store(lanes, k, estimate.packed());
        }
        summary
    }

    /// Replaces each filtered estimate by the smoothed one. `qop` sets the scattering.
    fn smooth<A: Acc>(
        &self,
        sites: &JaggedRows<Site<F>, A>,
        qop: F::Lanes<A>,
        active: A::Mask,
        (estimates, lanes): (&mut JaggedViewMut<Estimate<F>>, LaneIndex<A>),
    ) -> Verdict<F::Lanes<A>>
    where
        B: Field<F::Lanes<A>>,
    {
        let all = A::Mask::uniform(true);
        let mut verdict: Verdict<F::Lanes<A>> =
            Verdict { anchor: Anchor::none(), is_finite: all, is_sound: all, is_linear: all };
        let mut later = Smoother::default();
        let mut onward = Curving::none();
        for k in (0..sites.longest()).rev() {
            let site = sites.load(k);
            let is_alive = active & sites.has(k);
            let filtered = SlopedEstimate::unpacked(&estimates.load(lanes, k));
            let smoothing = later.combined_with(&filtered.root);
            let state = filtered.state.shifted(smoothing.shift);
            let smoothed = state.estimate(&site.plane, &smoothing.covariance);
            estimates.store(lanes, k, smoothed);

            let variances: [F::Lanes<A>; 5] = vector(|i| smoothing.covariance[(i, i)]);
            let is_finite = all_finite(state.to_array()) & smoothed.covariance.trace().is_finite();
            verdict.is_finite &= is_finite | !is_alive;
            verdict.is_sound &= smoothing.is_sound | !is_alive;
            verdict.is_linear &= onward.allows(smoothing.shift, variances[4]) | !is_alive;
            if k == 0 {
                verdict.anchor =
                    is_alive.select(Anchor::at(state.to_array(), variances), verdict.anchor);
                break;
            }

            // Each prediction is made again. Keeping it, with its Jacobian, would treble the memory.
            let start = SlopedEstimate::unpacked(&estimates.load(lanes, k - 1)).state;
            let from = (&sites.load(k - 1), &start);
            let leg = Leg::new(&self.stepper, &self.field, from, &site.plane, qop, is_alive);
            let before_hit = later.before_update(
                &Weight::of(&site.hit.covariance),
                site.hit.offset_from(&site.plane, leg.end.local),
                add_scaled(filtered.state.to_array(), Real::of(-1.0), leg.end.to_array()),
            );
            later = is_alive.select(leg.back(&site.has_hit().select(before_hit, later)), later);
            onward = is_alive.select(leg.curving(variances[2].min(variances[3])), onward);
        }
        verdict
    }
}
