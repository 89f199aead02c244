//! A first guess at a track, from its own hits.

use vicugna::JaggedRows;
use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, add_scaled, dot, normalised, scaled};

use crate::chord::fit_chord;
use crate::{Bound, Estimate, Field, Fitter, Free, Site};

/// A seed's variances over what they truly are, so that its hits count only once, to 0.1%.
const INFLATION: f64 = 1000.0;
/// A track whose fitted q/p is below this fraction of the beam's counts as negative, so that
/// rounding does not choose the charge of one that shows no bend.
const LEAST_BEND: f64 = 1e-4;

/// What is known about tracks before they are measured.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Beam<F> {
    /// Their momentum.
    pub momentum: F,
    /// Its relative spread. The fit measures q/p as far as the hits allow.
    pub spread: F,
    /// +1 or −1, or 0 to take the sign from the way in which each track bends.
    pub charge: F,
}

#[device]
impl<F: Float> Beam<F> {
    /// A wide prior on the first site, for tracks that turn by less than about a right angle, and
    /// the lanes that have one: those with a hit there, and enough others to give a direction.
    pub fn seed<A: Acc, B: Field<F::Lanes<A>>>(
        &self,
        fitter: &Fitter<F, B>,
        sites: &JaggedRows<Site<F>, A>,
    ) -> (Estimate<F::Lanes<A>>, A::Mask) {
        let of = |value: f64| <F::Lanes<A>>::of(value);
        if sites.longest() == 0 {
            let (state, covariance) = (Bound::from_array([of(0.0); 6]), Symmetric([of(0.0); 21]));
            return (Estimate { state, covariance }, Mask::uniform(false));
        }
        let plane = sites.load(0).plane;
        let inverse_momentum = <F::Lanes<A>>::splat(self.momentum.recip());
        let given = <F::Lanes<A>>::splat(self.charge);
        let (chord, exists) =
            fit_chord(sites, &fitter.field, given * inverse_momentum, inverse_momentum);
        let seen = chord.qop - of(LEAST_BEND) * inverse_momentum;
        let qop = inverse_momentum.copysign(given.equals(of(0.0)).select(seen, given));

        // The chord of an arc is turned by half the arc's angle.
        let turn = scaled(of(-0.5) * chord.length * qop, chord.bend);
        let sin_squared = dot(turn, turn);
        let cos = (of(1.0) - sin_squared).max(of(0.1)).sqrt();
        let direction = normalised(add_scaled(turn, cos, chord.along));
        let state = Free { position: chord.start, time: of(0.0), direction, qop }.on(&plane);

        let mass = Lanes::splat(fitter.stepper.mass);
        let mut kinks = of(0.0);
        for k in 0..sites.longest() {
            let kink = sites.load(k).kink(chord.along, mass, inverse_momentum);
            kinks += sites.has(k).select(kink, of(0.0));
        }

        // The variance of the angle by which the track may differ from the chord's parabola.
        let unmodelled = of(INFLATION) * kinks + sin_squared * sin_squared;
        let spread = <F::Lanes<A>>::splat(self.spread);
        let of_angle = of(INFLATION) * chord.angle_variance
            + unmodelled
            + of(16.0) * spread * spread * sin_squared;
        let sideways =
            of(INFLATION) * chord.start_variance + unmodelled * chord.length * chord.length;
        let incidence = dot(plane.normal(), direction);
        let of_local = sideways / (incidence * incidence).max(of(1e-4));
        let sin_theta = state.heading().sin_theta;
        let of_phi = of_angle / (sin_theta * sin_theta);
        let of_qop = (spread * inverse_momentum).powi(2);
        let covariance =
            Symmetric::diagonal([of_local, of_local, of_phi, of_angle, of_qop, of(0.0)]);
        (Estimate { state, covariance }, exists)
    }
}
