//! Symmetric matrices.

use std::ops::Index;

use vicugna::prelude::*;

use crate::{cross, dot, vector};

/// A symmetric `N`×`N` matrix, as the `LEN` elements of its lower triangle, row by row.
///
/// ```
/// use vicugna_matrix::{Symmetric, Symmetric2};
///
/// let covariance: Symmetric2<f64> = Symmetric([4.0, 1.0, 9.0]);
/// let of_sum: Symmetric<f64, 1, 1> = covariance.transform(|[x, y]| [x + y]);
/// assert_eq!(of_sum[(0, 0)], 15.0);
/// ```
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Symmetric<T, const N: usize, const LEN: usize>(pub [T; LEN]);

/// A symmetric 2×2 matrix.
pub type Symmetric2<T> = Symmetric<T, 2, 3>;
/// A symmetric 3×3 matrix.
pub type Symmetric3<T> = Symmetric<T, 3, 6>;
/// A symmetric 5×5 matrix.
pub type Symmetric5<T> = Symmetric<T, 5, 15>;
/// A symmetric 6×6 matrix.
pub type Symmetric6<T> = Symmetric<T, 6, 21>;
/// A symmetric 8×8 matrix.
pub type Symmetric8<T> = Symmetric<T, 8, 36>;

#[device]
impl<T, const N: usize, const LEN: usize> Index<(usize, usize)> for Symmetric<T, N, LEN> {
    type Output = T;

    fn index(&self, (i, j): (usize, usize)) -> &T {
        let row = i.max(j);
        &self.0[row * (row + 1) / 2 + i.min(j)]
    }
}

#[device]
impl<T: Real, const N: usize, const LEN: usize> Symmetric<T, N, LEN> {
    /// The row and column of each stored element.
    pub const POSITIONS: [(usize, usize); LEN] = {
        assert!(LEN == N * (N + 1) / 2, "LEN must be the size of the lower triangle");
        let (mut all, mut k) = ([(0, 0); LEN], 1);
        while k < LEN {
            let (i, j) = all[k - 1];
            all[k] = if j < i { (i, j + 1) } else { (i + 1, 0) };
            k += 1;
        }
        all
    };

    /// The matrix whose element in row `i` and column `j <= i` is `element(i, j)`.
    pub fn from_fn(element: impl Fn(usize, usize) -> T) -> Self {
        Self(vector(|k| element(Self::POSITIONS[k].0, Self::POSITIONS[k].1)))
    }

    /// The matrix with this diagonal, and zeros elsewhere.
    pub fn diagonal(diagonal: [T; N]) -> Self {
        Self::from_fn(|i, j| if i == j { diagonal[i] } else { T::of(0.0) })
    }

    /// A row, which is also a column.
    pub fn row(&self, i: usize) -> [T; N] {
        vector(|j| self[(i, j)])
    }

    /// The sum of the diagonal.
    pub fn trace(&self) -> T {
        let mut sum = self[(0, 0)];
        for i in 1..N {
            sum += self[(i, i)];
        }
        sum
    }

    /// The product with a vector.
    pub fn times(&self, v: [T; N]) -> [T; N] {
        vector(|i| dot(self.row(i), v))
    }

    /// Cholesky's lower triangular L, with L·Lᵀ = `self`, for a covariance. A parameter that the
    /// earlier ones fix, to within rounding, has a column of zeros.
    pub fn root(&self) -> [[T; N]; N] {
        let (zero, rounding) = (T::of(0.0), T::of(2.0 / (1u64 << T::MANTISSA_DIGITS) as f64));
        let mut root = [[zero; N]; N];
        unrolled::<N>(|j| {
            let mut column = self.row(j);
            for (k, factor) in root[j].iter().enumerate().take(j) {
                column = vector(|i| (-*factor).mul_add(root[i][k], column[i]));
            }
            let scale = column[j].at_most(rounding * self[(j, j)]).select(zero, column[j].rsqrt());
            for i in j..N {
                root[i][j] = scale * column[i];
            }
        });
        root
    }

    /// J·self·Jᵀ, where `jacobian` multiplies a vector by J. A sparse J is never formed densely.
    pub fn transform<const M: usize, const OUT: usize>(
        &self,
        jacobian: impl Fn([T; N]) -> [T; M],
    ) -> Symmetric<T, M, OUT> {
        let mut half = [[T::of(0.0); M]; N];
        unrolled::<N>(|i| half[i] = jacobian(self.row(i)));
        let mut whole = [[T::of(0.0); M]; M];
        unrolled::<M>(|j| whole[j] = jacobian(vector(|i| half[i][j])));
        Symmetric::from_fn(|i, j| whole[i][j])
    }
}

#[device]
impl<T: Real> Symmetric2<T> {
    /// The inverse, and the lanes in which the matrix is positive definite.
    pub fn inverse(&self) -> (Self, T::Mask) {
        let determinant = cross(self.row(0), self.row(1));
        let (scale, zero) = (determinant.recip(), T::of(0.0));
        let inverse = Self([self[(1, 1)] * scale, -self[(1, 0)] * scale, self[(0, 0)] * scale]);
        (inverse, determinant.greater_than(zero) & self[(0, 0)].greater_than(zero))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transform_equals_the_dense_product() {
        let c = Symmetric3::from_fn(|i, j| (1 + i * i + 3 * j) as f64);
        let jacobian = [[1.0, -2.0, 0.5], [0.0, 3.0, 4.0]];
        let found: Symmetric2<f64> = c.transform(|v| jacobian.map(|row| dot(row, v)));
        for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let terms = (0..9).map(|k| jacobian[i][k / 3] * c[(k / 3, k % 3)] * jacobian[j][k % 3]);
            assert_eq!(found[(i, j)], terms.sum::<f64>());
        }
        assert_eq!(c.trace(), 1.0 + 5.0 + 11.0);
    }

    #[test]
    fn root_passes_over_a_parameter_that_others_fix() {
        let c: Symmetric3<f64> = Symmetric([4.0, 2.0, 1.0, 6.0, 3.0, 25.0]);
        assert_eq!(c.root(), [[2.0, 0.0, 0.0], [1.0, 0.0, 0.0], [3.0, 0.0, 4.0]]);
    }

    #[test]
    fn inverse_reports_what_is_not_positive_definite() {
        assert_eq!(Symmetric([2.0, 1.0, 1.0]).inverse(), (Symmetric([1.0, -1.0, 2.0]), true));
        for bad in [[1.0, 2.0, 1.0], [-1.0, 0.0, -1.0], [0.0; 3], [f64::NAN, 0.0, 1.0]] {
            assert!(!Symmetric(bad).inverse().1, "{bad:?}");
        }
    }
}
