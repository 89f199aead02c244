//! The square root of a track's covariance.
//!
//! A variance that hits lower by a factor of a million has one digit left in `f32`, and its root
//! has four. Strips need those, since a wide prior lasts through several of them.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric6, add_scaled, dot, vector};

use crate::hit::Weight;

/// The lower triangular L, row by row, for which L·Lᵀ is the covariance of six parameters: two
/// local coordinates, two for the direction, q/p and the time.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Root<T>(pub [[T; 6]; 6]);

/// What a hit does to a prediction.
#[device]
#[derive(Clone, Copy)]
pub struct Correction<T> {
    /// The change of the parameters.
    pub shift: [T; 6],
    /// The root of their covariance after it.
    pub root: Root<T>,
    /// What the hit adds to the track's χ².
    pub chi2: T,
}

#[device]
impl<T: Real> Root<T> {
    /// L·Lᵀ.
    pub fn covariance(&self) -> Symmetric6<T> {
        Symmetric::from_fn(|i, j| part_of_dot(self.0[i], self.0[j], 0, j + 1))
    }

    /// The Kalman update, for a hit that is `residual` from the prediction.
    ///
    /// The parameters change by L·y, where each element of y has a prior variance of 1. Only y₀ and
    /// y₁ move the local coordinates, so this minimises y₀² + y₁² + (r₀ − a·y₀)² + (r₁ − b·y₀ − c·y₁)²,
    /// where r is the residual in units of the hit's errors.
    pub fn updated(&self, weight: &Weight<T>, residual: [T; 2]) -> Correction<T> {
        let old = &self.0;
        let one = T::of(1.0);
        let [r0, r1] = weight.standardised(residual);
        let [a, b] = weight.standardised([old[0][0], old[1][0]]);
        let c = weight.inverse_errors[1] * old[1][1];

        // The standard deviation of y₁ for a fixed y₀, and that of y₀.
        let sigma1 = c.mul_add(c, one).rsqrt();
        let variance1 = sigma1 * sigma1;
        let sigma0 = (b * variance1).mul_add(b, a.mul_add(a, one)).rsqrt();
        let y0 = sigma0 * sigma0 * dot([a, b * variance1], [r0, r1]);
        let left0 = r0 - a * y0;
        let left1 = r1 - b * y0;
        let y1 = c * variance1 * left1;

        let mut new = *old;
        let y1_by_y0 = -b * (c * variance1);
        new[0][0] = sigma0 * old[0][0];
        // This equals what the other rows get, in a form in which a wide prior does not cancel.
        new[1][0] = sigma0 * variance1 * (c * c * weight.slope).mul_add(old[0][0], old[1][0]);
        new[1][1] = sigma1 * old[1][1];
        unrolled::<4>(|k| {
            let row = old[k + 2];
            new[k + 2][0] = sigma0 * y1_by_y0.mul_add(row[1], row[0]);
            new[k + 2][1] = sigma1 * row[1];
        });
        Correction {
            shift: vector(|i| dot([old[i][0], old[i][1]], [y0, y1])),
            root: Self(new),
            chi2: dot([y0, left0, variance1 * left1], [y0, left0, left1]),
        }
    }

    /// The root after two independent `kinks`, which are changes of the direction's parameters by
    /// one standard deviation, and a propagation in which nothing else depends on the time.
    pub fn propagated(&self, kinks: &[[T; 2]; 2], jacobian: &[[T; 6]; 6]) -> Self {
        let zero = T::of(0.0);
        // How each parameter changes with the first five columns of L, and with each kink.
        let mut rows = [[zero; 7]; 6];
        unrolled::<6>(|i| {
            let end = if i == 5 { 6 } else { 5 };
            rows[i] = vector(|j| {
                if j < 5 {
                    part_of_dot(jacobian[i], vector(|k| self.0[k][j]), j, end)
                } else {
                    dot([jacobian[i][2], jacobian[i][3]], kinks[j - 5])
                }
            });
        });
        let mut new = triangle(rows);
        new[5][5] = dot([new[5][5], self.0[5][5]], [new[5][5], self.0[5][5]]).sqrt();
        Self(new)
    }
}

/// The lower triangle whose rows have the same scalar products with each other as these, by the
/// modified method of Gram and Schmidt.
#[device]
pub fn triangle<T: Real>(mut rows: [[T; 7]; 6]) -> [[T; 6]; 6] {
    let mut triangle = [[T::of(0.0); 6]; 6];
    unrolled::<6>(|j| {
        let pivot = rows[j];
        let square = dot(pivot, pivot);
        let inverse = square.max(T::of(1e-36)).rsqrt();
        triangle[j][j] = square * inverse;
        for i in j + 1..6 {
            triangle[i][j] = inverse * dot(rows[i], pivot);
            rows[i] = add_scaled(rows[i], -inverse * triangle[i][j], pivot);
        }
    });
    triangle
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

/// The lanes in which no variance is negative or NaN.
#[device]
pub fn has_variances<T: Real>(covariance: &Symmetric6<T>) -> T::Mask {
    let mut all = covariance[(0, 0)].at_least(T::of(0.0));
    for i in 1..6 {
        all &= covariance[(i, i)].at_least(T::of(0.0));
    }
    all
}

/// The relative size of so many rounding errors.
#[device]
pub fn roundings<T: Real>(count: f64) -> T {
    T::of(count / (1u64 << T::MANTISSA_DIGITS) as f64)
}
