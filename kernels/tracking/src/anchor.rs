//! What makes a repeated fit better than the first.
//!
//! The filter is linear around its own estimates, and under a wide prior the early ones can be far
//! from the track. A repeated fit ties the track loosely to the last result on the first site. That
//! keeps the estimates close, and does not move the result once it is right.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric6, add_scaled, vector};

/// An anchor's variances over those of the fit, which it therefore lowers by 0.1% or so.
const LOOSENESS: f64 = 1000.0;

/// Weak measurements of a track's parameters on its first site, apart from the time.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Anchor<T> {
    values: [T; 5],
    /// The inverse of each variance.
    weights: [T; 5],
}

/// What the filter starts from.
#[device]
#[derive(Clone, Copy)]
pub struct Prior<T> {
    /// The parameters on the first site.
    pub parameters: [T; 6],
    /// Their covariance.
    pub covariance: Symmetric6<T>,
    /// The χ² so far.
    pub chi2: T,
}

#[device]
impl<T: Real> Anchor<T> {
    /// One that has no effect.
    pub fn none() -> Self {
        Self { values: [T::of(0.0); 5], weights: [T::of(0.0); 5] }
    }

    /// One at the result of a fit.
    pub fn at(parameters: [T; 6], variances: [T; 5]) -> Self {
        let weights = vector(|i| T::of(LOOSENESS).mul_add(variances[i], T::of(1e-24)).recip());
        Self { values: vector(|i| parameters[i]), weights }
    }

    /// The distance to another, in standard deviations of the fit that gave this one.
    pub fn distance_to(&self, other: &Self) -> T {
        let mut sum = T::of(0.0);
        for i in 0..5 {
            let difference = other.values[i] - self.values[i];
            sum = (self.weights[i] * difference).mul_add(difference, sum);
        }
        (T::of(LOOSENESS) * sum).sqrt()
    }

    /// The prior after a Kalman update for each of these measurements.
    pub fn applied_to(&self, mut prior: Prior<T>) -> Prior<T> {
        unrolled::<5>(|k| {
            let old = prior.covariance;
            let row = old.row(k);
            let kept = self.weights[k].mul_add(row[k], T::of(1.0)).recip();
            let weight = kept * self.weights[k];
            let residual = self.values[k] - prior.parameters[k];
            prior.parameters = add_scaled(prior.parameters, weight * residual, row);
            prior.chi2 += weight * residual * residual;
            prior.covariance = Symmetric::from_fn(|i, j| {
                if i == k || j == k {
                    kept * old[(i, j)]
                } else {
                    (-weight * row[i]).mul_add(row[j], old[(i, j)])
                }
            });
        });
        prior
    }
}
