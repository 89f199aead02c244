//! The smoother, which combines each filtered estimate with an information filter running backward.
//!
//! It never subtracts from a wide prior's variance, as those of Rauch and of Bryson do, which in
//! `f32` leaves no digits at the first hit. Like the forward filter, it works with square roots.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric6, add_dot, add_scaled, dot, scaled, transposed, vector};

use crate::hit::Weight;
use crate::root::{Root, has_variances, roundings, triangle};
use crate::{Bound, Estimate, Hit, Surface};

/// The most by which rounding may move a smoothed parameter, in standard deviations.
const MOST_ERROR: f64 = 0.1;

/// What the later hits of a track say about a change of an estimate. It moves from the last hit to
/// the first.
///
/// However many they are, they amount to five independent measurements with a variance of 1. None
/// depends on the time.
#[device]
#[derive(Clone, Copy, Debug, Record)]
pub struct Smoother<T> {
    /// For each parameter, how much a unit of it changes each measurement.
    effects: [[T; 5]; 5],
    /// What is measured, less what the estimate predicts.
    residuals: [T; 5],
}

/// What the later hits do to a filtered estimate.
#[device]
#[derive(Clone, Copy)]
pub struct Smoothing<T: Real> {
    /// The change of the parameters.
    pub shift: [T; 6],
    /// Their covariance after it.
    pub covariance: Symmetric6<T>,
    /// The lanes in which rounding has changed neither by much.
    pub is_sound: T::Mask,
}

#[device]
impl<T: Real> Default for Smoother<T> {
    /// At the end of a track, with nothing later.
    fn default() -> Self {
        Self { effects: [[T::of(0.0); 5]; 5], residuals: [T::of(0.0); 5] }
    }
}

#[device]
impl<T: Real> Smoother<T> {
    /// The estimate from all hits, given that from the earlier ones, and the lanes where it is sound.
    pub fn smooth<S: Surface<T>>(
        &self,
        surface: &S,
        filtered: &Estimate<T>,
    ) -> (Estimate<T>, T::Mask) {
        let smoothing = self.combined_with(&Root(filtered.covariance.root()));
        let state = filtered.state.shifted(surface, smoothing.shift);
        let covariance = filtered.state.covariance_at(&state, &smoothing.covariance);
        (Estimate { state, covariance }, smoothing.is_sound & has_variances(&filtered.covariance))
    }

    /// From the state that a hit gave to the one that it updated.
    pub fn before_hit<S: Surface<T>>(
        &self,
        surface: &S,
        hit: &Hit<T>,
        filtered: &Bound<T>,
        predicted: &Bound<T>,
    ) -> Self {
        let [of_phi, of_theta] = transposed(&predicted.heading().jacobian_to(&filtered.heading()));
        let mut turned = *self;
        turned.effects[2] = self.effect_of_turn(of_phi);
        turned.effects[3] = self.effect_of_turn(of_theta);
        turned.before_update(
            &Weight::of(&hit.covariance),
            hit.residual(surface, predicted),
            predicted.shift_to(surface, filtered),
        )
    }

    /// From the end of a propagation to its start.
    pub fn before_propagation(&self, jacobian: &[[T; 6]; 6]) -> Self {
        let mut effects = self.effects;
        unrolled::<5>(|j| effects[j] = self.effect_of(vector(|i| jacobian[i][j])));
        Self { effects, residuals: self.residuals }
    }

    /// From after a random change of one parameter, with this variance, to before it.
    pub fn before_noise(&self, parameter: usize, variance: T) -> Self {
        let sigma = variance.sqrt();
        self.blurred(self.effect_of(vector(|i| if i == parameter { sigma } else { T::of(0.0) })))
    }

    /// From after a random turn to before it. `kink` is the change of the direction's two
    /// parameters by one standard deviation.
    pub fn before_kink(&self, kink: [T; 2]) -> Self {
        self.blurred(self.effect_of_turn(kink))
    }

    /// From after the update for a hit, which was `residual` from the prediction and changed it by
    /// `shift`, to before it.
    pub fn before_update(&self, weight: &Weight<T>, residual: [T; 2], shift: [T; 6]) -> Self {
        let zero = T::of(0.0);
        let one = T::of(1.0);
        let joined = |later: [T; 5], own: [T; 2]| -> [T; 7] {
            vector(|k| if k < 5 { later[k] } else { own[k - 5] })
        };
        let [u, v, first, second, qop] = self.effects;
        let residuals = add_scaled(self.residuals, one, self.effect_of(shift));
        // The hit makes seven measurements, which a rotation reduces to five again.
        let [u, v, first, second, qop, residuals] = triangle([
            joined(u, weight.standardised([one, zero])),
            joined(v, [zero, weight.inverse_errors[1]]),
            joined(first, [zero; 2]),
            joined(second, [zero; 2]),
            joined(qop, [zero; 2]),
            joined(residuals, weight.standardised(residual)),
        ]);
        let five = |row: [T; 6]| -> [T; 5] { vector(|k| row[k]) };
        let effects = [five(u), five(v), five(first), five(second), five(qop)];
        Self { effects, residuals: five(residuals) }
    }

    /// Adds the later hits to a filtered estimate, even if that knows a parameter exactly.
    pub fn combined_with(&self, filtered: &Root<T>) -> Smoothing<T> {
        let zero = T::of(0.0);
        let one = T::of(1.0);
        let mut rows = filtered.0;
        let mut shift = [zero; 6];
        // Potter's update of the root, for each measurement in turn.
        for (gradient, residual) in transposed(&self.effects).iter().zip(self.residuals.iter()) {
            let mut spread = [zero; 6];
            unrolled::<5>(|i| spread = add_scaled(spread, gradient[i], rows[i]));
            let variance = add_dot(one, spread, spread);
            let covariances: [T; 6] = vector(|i| dot(rows[i], spread));
            let left = *residual - dot(*gradient, vector(|i| shift[i]));
            shift = add_scaled(shift, left / variance, covariances);
            let gain = potter_gain(variance);
            unrolled::<6>(|i| rows[i] = add_scaled(rows[i], gain * covariances[i], spread));
        }
        let covariance: Symmetric6<T> = Symmetric::from_fn(|i, j| dot(rows[i], rows[j]));

        // The result keeps rounding errors of the size of the filtered errors, and of the shift.
        let weights: [T; 5] = vector(|i| (covariance[(i, i)] + T::of(1e-30)).recip());
        let narrowing = dot(weights, vector(|i| dot(filtered.0[i], filtered.0[i]))).sqrt();
        let distance = add_dot(one, weights, vector(|i| shift[i] * shift[i])).sqrt();
        let is_sound = (roundings::<T>(16.0) * (narrowing + distance)).less_than(T::of(MOST_ERROR));
        Smoothing { shift, covariance, is_sound }
    }

    /// What a change of the parameters does to the measurements.
    fn effect_of(&self, change: [T; 6]) -> [T; 5] {
        let mut sum = scaled(change[0], self.effects[0]);
        unrolled::<4>(|i| sum = add_scaled(sum, change[i + 1], self.effects[i + 1]));
        sum
    }

    /// What a change of the direction's two parameters does to the measurements.
    fn effect_of_turn(&self, turn: [T; 2]) -> [T; 5] {
        add_scaled(scaled(turn[0], self.effects[2]), turn[1], self.effects[3])
    }

    /// Gives the measurements a common error, of one standard deviation `noise`, and then combines
    /// them so that they are independent with a variance of 1 again.
    fn blurred(&self, noise: [T; 5]) -> Self {
        let gain = potter_gain(add_dot(T::of(1.0), noise, noise));
        let damped = |changes: [T; 5]| add_scaled(changes, gain * dot(noise, changes), noise);
        let mut effects = self.effects;
        unrolled::<5>(|i| effects[i] = damped(effects[i]));
        Self { effects, residuals: damped(self.residuals) }
    }
}

/// The g for which 1 + g·f·fᵀ is the inverse square root of 1 + f·fᵀ, where `variance` is 1 + f².
#[device]
fn potter_gain<T: Real>(variance: T) -> T {
    -(variance + variance.sqrt()).recip()
}
