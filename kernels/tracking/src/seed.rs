//! A first guess at a track, from its own hits.

use vicugna::JaggedRows;
use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, add_scaled, cross3, dot, normalised, scaled};

use crate::{Bound, CURVATURE, Estimate, Field, Fitter, Free, Site, Surface};

/// A seed's variances over what they truly are, so that its hits count only once, to 0.1%.
const INFLATION: f64 = 1000.0;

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
    /// the lanes that have one: those with a hit there, and another.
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
        let (first, mass) = (sites.load(0), Lanes::splat(fitter.stepper.mass));
        let origin = first.plane.place(first.hit.local);
        let offset = |site: &Site<F::Lanes<A>>| {
            add_scaled(site.plane.place(site.hit.local), of(-1.0), origin)
        };
        let (mut chord, mut noise) = ([of(0.0); 3], of(0.0));
        for k in 1..sites.longest() {
            let site = sites.load(k);
            let last = (offset(&site), site.hit.covariance.trace());
            let last = (sites.has(k) & site.has_hit()).select(last, (chord, noise));
            chord = last.0;
            noise = last.1;
        }
        let (length, along) = (dot(chord, chord).sqrt(), normalised(chord));

        // A positive track sags against the force on it.
        let inverse_momentum = Lanes::splat(self.momentum.recip());
        let field = fitter.field.at(add_scaled(origin, of(0.5), chord)).value;
        let bend = cross3(along, scaled(of(CURVATURE), field));
        let (mut sag, mut kinks) = (of(0.0), of(0.0));
        for k in 0..sites.longest() {
            let site = sites.load(k);
            let (path, aside) = (dot(offset(&site), along), dot(offset(&site), bend));
            sag += (sites.has(k) & site.has_hit()).select(path * (length - path) * aside, of(0.0));
            kinks += sites.has(k).select(site.kink(along, mass, inverse_momentum), of(0.0));
        }
        let given = <F::Lanes<A>>::splat(self.charge);
        let qop = inverse_momentum.copysign(given.equals(of(0.0)).select(-sag, given));

        // The chord of an arc is turned by half the arc's angle.
        let turn = scaled(of(-0.5) * length * qop, bend);
        let sin_squared = dot(turn, turn);
        let cos = (of(1.0) - sin_squared).max(of(0.1)).sqrt();
        let direction = normalised(add_scaled(turn, cos, along));
        let state = Free { position: origin, time: of(0.0), direction, qop }.on(&first.plane);

        let (spread, at_first) = (Lanes::splat(self.spread), first.hit.covariance.trace());
        let angle = of(INFLATION) * ((at_first + noise) / (length * length) + kinks)
            + of(16.0) * spread * spread * sin_squared;
        let (position, of_qop) = (of(INFLATION * INFLATION) * at_first, spread * inverse_momentum);
        let of_phi = angle / dot([direction[0], direction[1]], [direction[0], direction[1]]);
        let covariance =
            Symmetric::diagonal([position, position, of_phi, angle, of_qop * of_qop, of(0.0)]);
        (
            Estimate { state, covariance },
            sites.has(0) & first.has_hit() & length.greater_than(of(0.0)),
        )
    }
}
