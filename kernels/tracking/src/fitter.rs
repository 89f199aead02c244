//! The fit of a track through planes.

use vicugna::prelude::*;
use vicugna::{JaggedRows, LaneIndex};
use vicugna_matrix::{Symmetric, dot};

use crate::parameters::all_finite;
use crate::{
    Arrival, Bound, Direction, Estimate, Field, Hit, Plane, Smoother, Status, Stepper,
    scattering_variance,
};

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
        self.hits.greater_than(Lanes::splat(0))
    }

    /// The variance of the kink that it gives a track, in each projection.
    pub fn kink(&self, direction: [T; 3], mass: T, qop: T) -> T {
        scattering_variance(self.material / dot(self.plane.normal(), direction).abs(), mass, qop)
    }
}

/// What the kink at a site adds to the variances of φ and θ.
#[device]
fn kinks<T: Real>(site: &Site<T>, state: &Bound<T>, mass: T, qop: T) -> [T; 2] {
    let [x, y, z] = state.free(&site.plane).0.direction;
    let kink = site.kink([x, y, z], mass, qop);
    [kink / dot([x, y], [x, y]), kink]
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
        let (c, mass) = (&estimate.covariance, T::splat(self.stepper.mass));
        let [of_phi, of_theta] = kinks(from, &estimate.state, mass, qop);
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
        let (count, qop) = (|n: u32| A::U32::splat(n), seed.state.qop);
        let ok: A::U32 = Status::Ok.lanes();
        let mut summary: Summary<F::Lanes<A>> =
            Summary { chi2: Real::of(0.0), hits: count(0), status: ok };
        let mut estimate = *seed;
        for k in 0..sites.longest() {
            let (site, is_alive) =
                (sites.load(k), active & sites.has(k) & summary.status.equals(ok));
            if k > 0 {
                let arrival =
                    self.predict((&sites.load(k - 1), &estimate), &site.plane, qop, is_alive);
                summary.status = is_alive.select(arrival.status, summary.status);
                estimate = arrival.estimate;
            }
            let (update, is_hit) = (site.hit.update(&estimate), is_alive & site.has_hit());
            estimate = is_hit.select(update.filtered, estimate);
            summary.chi2 += is_hit.select(update.chi2, Real::of(0.0));
            summary.hits += is_hit.select(count(1), count(0));
            summary.status = Status::Diverged.mark(is_hit & !update.is_sound, summary.status);
            estimates.store(lanes, k, estimate);
        }

        // Each prediction is made again. Keeping it, with its Jacobian, would treble the memory.
        let mut later = Smoother::default();
        for k in (0..sites.longest()).rev() {
            let is_alive = active & sites.has(k) & summary.status.equals(ok);
            let filtered = estimates.load(lanes, k);
            let (smoothed, is_sound) = later.smooth(&filtered);
            let is_sound = is_sound & all_finite(smoothed.state.to_array());
            summary.status = Status::Diverged.mark(is_alive & !is_sound, summary.status);
            estimates.store(lanes, k, smoothed);
            if k > 0 {
                let (site, from, start) =
                    (sites.load(k), sites.load(k - 1), estimates.load(lanes, k - 1));
                let arrival = self.predict((&from, &start), &site.plane, qop, is_alive);
                let before = later.before_hit(&site.hit, &filtered.state, &arrival.estimate.state);
                let before =
                    site.has_hit().select(before, later).before_propagation(&arrival.jacobian);
                let [of_phi, of_theta] =
                    kinks(&from, &start.state, Lanes::splat(self.stepper.mass), qop);
                later = is_alive
                    .select(before.before_noise(2, of_phi).before_noise(3, of_theta), later);
            }
        }
        summary.status = Status::Diverged.mark(active & !summary.chi2.is_finite(), summary.status);
        summary
    }
}
