//! Least squares for a line with kinks.
//!
//! It minimises Σ w·(y − u)² + Σ β²/V over the offsets u at the hits, where β is the kink at an inner
//! hit. Only the innermost offsets are wanted, so each of the others is eliminated as soon as its last
//! term is in. That takes a fixed few registers, however many hits there are.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric3, by_cholesky, dot, vector};

/// A hit in one projection.
#[device]
#[derive(Clone, Copy)]
pub struct Point {
    /// Along the reference track.
    pub path: f64,
    /// From that track.
    pub offset: f64,
    /// 1 over the offset's variance.
    pub weight: f64,
}

/// The χ² so far, as a function of the last two offsets and of a change in the curvature.
#[device]
#[derive(Clone, Copy)]
pub struct BrokenLine {
    /// Of the last point, and of the one before.
    paths: [f64; 2],
    /// 1 if the curvature is fitted, and 0 if not.
    bends: f64,
    normal: Symmetric3<f64>,
    pull: [f64; 3],
    constant: f64,
}

/// The track at the last point: its offset, its angle, and the change in its curvature.
#[device]
pub struct Solution {
    pub values: [f64; 3],
    pub covariance: Symmetric3<f64>,
    pub chi2: f64,
}

#[device]
impl BrokenLine {
    /// One through the outermost two points.
    pub fn new(inner: Point, outer: Point, bends: bool) -> Self {
        let pull = [inner.weight * inner.offset, outer.weight * outer.offset, 0.0];
        Self {
            paths: [inner.path, outer.path],
            bends: f64::from(u8::from(bends)),
            normal: Symmetric::diagonal([inner.weight, outer.weight, f64::from(u8::from(!bends))]),
            pull,
            constant: dot(pull, [inner.offset, outer.offset, 0.0]),
        }
    }

    /// Goes on inward to `point`, with a kink of this variance at the last one.
    pub fn extend(&mut self, point: Point, kink: f64) {
        let (near, far) = (self.paths[0] - point.path, self.paths[1] - self.paths[0]);
        let (before, after, stiffness) = (near.recip(), far.recip(), kink.recip());
        // Of the new offset, the last, the curvature, and the offset that now goes.
        let angle = [before, -before - after, -0.5 * self.bends * (near + far), after];
        let (old, place) = (self.normal, [0, 0, 2, 1]);
        let whole = |i: usize, j: usize| {
            let known = if i == 0 && j == 0 {
                point.weight
            } else if i == 0 || j == 0 {
                0.0
            } else {
                old[(place[i], place[j])]
            };
            (stiffness * angle[i]).mul_add(angle[j], known)
        };
        let pull = [point.weight * point.offset, self.pull[0], self.pull[2], self.pull[1]];
        let scale = whole(3, 3).recip();
        self.normal = Symmetric::from_fn(|i, j| whole(i, j) - whole(i, 3) * scale * whole(j, 3));
        self.pull = vector(|i| pull[i] - whole(i, 3) * scale * pull[3]);
        self.constant += pull[0] * point.offset - pull[3] * scale * pull[3];
        self.paths = [point.path, self.paths[0]];
    }

    /// The track before a last kink of this variance, if the points fix it.
    pub fn solve(&self, kink: f64) -> Option<Solution> {
        let (inverse, step) = (by_cholesky(&self.normal), self.paths[1] - self.paths[0]);
        let at_last = |[first, second, bend]: [f64; 3]| {
            [first, (second - first) / step - 0.5 * self.bends * step * bend, bend]
        };
        let (offsets, mut covariance): (_, Symmetric3<f64>) =
            (inverse.matrix.times(self.pull), inverse.matrix.transform(at_last));
        covariance.0[2] += kink;
        let chi2 = (self.constant - dot(offsets, self.pull)).max(0.0);
        inverse.exists.then_some(Solution { values: at_last(offsets), covariance, chi2 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same sum, minimised over all its unknowns at once.
    #[test]
    fn elimination_equals_the_whole_system() {
        let (paths, offsets, kink) =
            ([0.0, 4.0, 7.0, 13.0, 14.0], [0.0, 0.003, -0.002, 0.01, 0.0], 1e-6);
        let point =
            |i: usize| Point { path: paths[i], offset: offsets[i], weight: 1e5 * (i + 1) as f64 };
        let mut line = BrokenLine::new(point(3), point(4), true);
        (0..3).rev().for_each(|i| line.extend(point(i), kink));
        let found = line.solve(0.0).unwrap();

        let angle = |k: usize| {
            let (near, far, mut all) = (paths[k] - paths[k - 1], paths[k + 1] - paths[k], [0.0; 6]);
            all[k - 1..=k + 1].copy_from_slice(&[1.0 / near, -1.0 / near - 1.0 / far, 1.0 / far]);
            all[5] = -(near + far) / 2.0;
            all
        };
        let normal = vicugna_matrix::Symmetric6::from_fn(|i, j| {
            let own = if i == j && i < 5 { point(i).weight } else { 0.0 };
            own + (1..4).map(|k| angle(k)[i] * angle(k)[j] / kink).sum::<f64>()
        });
        let covariance = by_cholesky(&normal).matrix;
        let best =
            covariance.times(vector(|i| if i < 5 { point(i).weight * offsets[i] } else { 0.0 }));
        let chi2 = (0..5).map(|i| point(i).weight * (offsets[i] - best[i]).powi(2)).sum::<f64>()
            + (1..4).map(|k| dot(angle(k), best).powi(2) / kink).sum::<f64>();
        let pairs = [
            (found.values[0], best[0]),
            (found.values[2], best[5]),
            (found.covariance[(2, 2)], covariance[(5, 5)]),
            (found.chi2, chi2),
        ];
        assert!(pairs.iter().all(|(found, exact)| (found / exact - 1.0).abs() < 1e-9), "{pairs:?}");
    }
}
