//! The Kalman update, and the smoother that combines it with an information filter running backward.
//!
//! That smoother never subtracts from a wide prior, as those of Rauch and of Bryson do, which in
//! `f32` leaves no digits at the first hit. H picks the two local coordinates.

use vicugna::prelude::*;
use vicugna_matrix::{
    Symmetric, Symmetric2, Symmetric6, add_dot, add_scaled, by_cholesky, dot, times, transposed,
    vector,
};

use crate::{Bound, Estimate};

/// A measurement of a surface's two coordinates.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Hit<T> {
    /// The coordinates.
    pub local: [T; 2],
    /// Their covariance, V, which is positive definite.
    pub covariance: Symmetric2<T>,
}

/// What a hit makes of a prediction.
#[device]
#[derive(Clone, Copy)]
pub struct Update<T: Real> {
    /// The estimate after it.
    pub filtered: Estimate<T>,
    /// What it adds to the track's χ².
    pub chi2: T,
    /// The lanes in which the covariances are positive, and rounding has left six bits of each.
    pub is_sound: T::Mask,
}

#[device]
impl<T: Real> Hit<T> {
    /// Its coordinates less those of `state`.
    pub fn residual(&self, state: &Bound<T>) -> [T; 2] {
        vector(|i| self.local[i] - state.local[i])
    }

    /// Weighs it against a prediction on its surface.
    pub fn update(&self, predicted: &Estimate<T>) -> Update<T> {
        let (c, state) = (&predicted.covariance, predicted.state.to_array());
        let (residual, noise) = (self.residual(&predicted.state), self.covariance);
        let (weight, is_positive) = Symmetric2::from_fn(|i, j| c[(i, j)] + noise[(i, j)]).inverse();
        let mut gain = [[T::of(0.0); 2]; 6];
        unrolled::<6>(|i| gain[i] = weight.times([c[(i, 0)], c[(i, 1)]]));

        let state = Bound::from_array(vector(|i| add_dot(state[i], gain[i], residual)));
        // The local columns of C − K·H·C equal K·V, in which a wide prior does not cancel.
        let covariance: Symmetric6<T> = Symmetric::from_fn(|i, j| {
            if j < 2 {
                dot(gain[i], noise.row(j))
            } else {
                add_dot(c[(i, j)], gain[i], [-c[(j, 0)], -c[(j, 1)]])
            }
        });
        let mut is_sound = is_positive & noise.inverse().1;
        let least = T::of(64.0 / (1u64 << T::MANTISSA_DIGITS) as f64);
        for i in 2..6 {
            is_sound &= covariance[(i, i)].at_least(least * c[(i, i)]);
        }
        let chi2 = dot(residual, weight.times(residual));
        Update { filtered: Estimate { state, covariance }, chi2, is_sound }
    }
}

/// What the later hits of a track say about a change δ of an estimate: their χ² is
/// δᵀ·W·δ − 2·wᵀ·δ and a constant. It moves from the last hit to the first.
#[device]
#[derive(Clone, Copy, Debug, Record)]
pub struct Smoother<T> {
    /// w.
    pull: [T; 6],
    /// W.
    information: Symmetric6<T>,
}

#[device]
impl<T: Real> Default for Smoother<T> {
    /// At the end of a track, with nothing later.
    fn default() -> Self {
        Self { pull: [T::of(0.0); 6], information: Symmetric([T::of(0.0); 21]) }
    }
}

#[device]
impl<T: Real> Smoother<T> {
    /// The estimate from all hits, given that from the earlier ones, and the lanes where it is sound.
    pub fn smooth(&self, filtered: &Estimate<T>) -> (Estimate<T>, T::Mask) {
        // (C⁻¹ + W)⁻¹ is L·(1 + Lᵀ·W·L)⁻¹·Lᵀ for C = L·Lᵀ, even if a parameter is known exactly.
        let root = filtered.covariance.root();
        let columns = transposed(&root);
        let mut sum: Symmetric6<T> =
            self.information.transform(|v| vector(|i| part_of_dot(columns[i], v, i, 6)));
        unrolled::<6>(|i| sum.0[i * (i + 3) / 2] += T::of(1.0));
        let inverse = by_cholesky(&sum);
        let covariance: Symmetric6<T> =
            inverse.matrix.transform(|v| vector(|i| part_of_dot(root[i], v, 0, i + 1)));
        let state = filtered.state.to_array();
        let state = Bound::from_array(vector(|i| add_dot(state[i], covariance.row(i), self.pull)));
        (Estimate { state, covariance }, inverse.exists)
    }

    /// From the state that a hit gave to the one that it updated.
    pub fn before_hit(&self, hit: &Hit<T>, filtered: &Bound<T>, predicted: &Bound<T>) -> Self {
        let (w, weight) = (&self.information, hit.covariance.inverse().0);
        let shift = add_scaled(filtered.to_array(), T::of(-1.0), predicted.to_array());
        let own = weight.times(hit.residual(predicted));
        Self {
            pull: vector(|i| {
                add_dot(if i < 2 { self.pull[i] + own[i] } else { self.pull[i] }, w.row(i), shift)
            }),
            information: Symmetric::from_fn(|i, j| {
                if i < 2 { w[(i, j)] + weight[(i, j)] } else { w[(i, j)] }
            }),
        }
    }

    /// From the end of a propagation to its start.
    pub fn before_propagation(&self, jacobian: &[[T; 6]; 6]) -> Self {
        let back = transposed(jacobian);
        let information = self.information.transform(|v| times(&back, v));
        Self { pull: times(&back, self.pull), information }
    }

    /// From after a random change of one parameter, with this variance, to before it.
    pub fn before_noise(&self, parameter: usize, variance: T) -> Self {
        let (w, row) = (&self.information, self.information.row(parameter));
        let kept = variance.mul_add(row[parameter], T::of(1.0)).recip();
        let lost: [T; 6] = vector(|i| -variance * kept * row[i]);
        Self {
            pull: add_scaled(self.pull, self.pull[parameter], lost),
            information: Symmetric::from_fn(|i, j| {
                if i == parameter || j == parameter {
                    kept * w[(i, j)]
                } else {
                    lost[i].mul_add(row[j], w[(i, j)])
                }
            }),
        }
    }
}

/// The scalar product over the elements `first..end`, outside which a triangle has zeros.
#[device]
fn part_of_dot<T: Real>(a: [T; 6], b: [T; 6], first: usize, end: usize) -> T {
    let mut sum = a[first] * b[first];
    for k in first + 1..end {
        sum = a[k].mul_add(b[k], sum);
    }
    sum
}
