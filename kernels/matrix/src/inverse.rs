//! Inverses. Each method tells a singular matrix by its own rounding errors, whatever the units of
//! the rows and columns.

use vicugna::prelude::*;

use crate::{Symmetric, add_scaled, scaled, transposed, vector};

/// The most rows of a matrix that can be inverted. More is an error at compile time.
pub const MAX_SIZE: usize = 8;

/// The result of an inversion.
///
/// ```
/// use vicugna_matrix::by_gauss_jordan;
///
/// assert_eq!(by_gauss_jordan([[0.0, 2.0], [4.0, 0.0]]).matrix, [[0.0, 0.25], [0.5, 0.0]]);
/// assert!(!by_gauss_jordan([[0.1f64, 0.2], [0.3, 0.6]]).exists);
/// ```
#[device]
#[derive(Clone, Copy)]
#[must_use = "the inverse may not exist"]
pub struct Inverse<T: Real, M> {
    /// The inverse, or zeros where there is none.
    pub matrix: M,
    /// The lanes in which it is finite, and the matrix is further from singular than its rounding.
    pub exists: T::Mask,
}

/// A few roundings, for a matrix of `N` rows.
struct Rounding<const N: usize>;

impl<const N: usize> Rounding<N> {
    const COUNT: f64 = {
        assert!(N >= 1 && N <= MAX_SIZE, "only matrices of 1 to 8 rows can be inverted");
        N as f64
    };
}

/// Whether some digits survive rounding errors that grow by `amplification`.
#[device]
fn is_resolved<T: Real, const N: usize>(amplification: T) -> T::Mask {
    let limit = (1u64 << T::MANTISSA_DIGITS) as f64 / (4.0 * const { Rounding::<N>::COUNT });
    amplification.less_than(T::of(limit))
}

/// The sum of the magnitudes.
#[device]
fn magnitude<T: Real, const N: usize>(matrix: &[[T; N]; N]) -> T {
    let mut sum = T::of(0.0);
    for row in matrix {
        unrolled::<N>(|j| sum += row[j].abs());
    }
    sum
}

/// Scales each row to a largest magnitude of 1, and gives the factors.
#[device]
fn level_rows<T: Real, const N: usize>(matrix: &mut [[T; N]; N]) -> [T; N] {
    let mut factors = [T::of(0.0); N];
    for i in 0..N {
        let mut largest = T::of(0.0);
        unrolled::<N>(|j| largest = largest.max(matrix[i][j].abs()));
        factors[i] = largest.recip();
        matrix[i] = scaled(factors[i], matrix[i]);
    }
    factors
}

/// Lets `invert` work on a matrix whose rows and columns have similar sizes, so that units neither
/// choose the pivots nor overflow a determinant. It gives the amplification of its errors too.
#[device]
fn levelled<T: Real, const N: usize>(
    mut matrix: [[T; N]; N],
    invert: impl Fn([[T; N]; N]) -> ([[T; N]; N], T),
) -> Inverse<T, [[T; N]; N]> {
    let of_rows = level_rows(&mut matrix);
    matrix = transposed(&matrix);
    let of_columns = level_rows(&mut matrix);
    let (mut inverse, amplification) = invert(transposed(&matrix));
    for i in 0..N {
        inverse[i] = vector(|j| of_columns[i] * inverse[i][j] * of_rows[j]);
    }
    let exists = is_resolved::<T, N>(amplification) & magnitude(&inverse).is_finite();
    Inverse { matrix: exists.select(inverse, [[T::of(0.0); N]; N]), exists }
}

/// The inverse of any matrix, by Gauss-Jordan elimination with partial pivoting.
#[device]
pub fn by_gauss_jordan<T: Real, const N: usize>(matrix: [[T; N]; N]) -> Inverse<T, [[T; N]; N]> {
    levelled(matrix, |matrix| {
        // Each row beside that of the identity.
        let mut rows = [([T::of(0.0); N], [T::of(0.0); N]); N];
        for i in 0..N {
            rows[i].0 = matrix[i];
            rows[i].1[i] = T::of(1.0);
        }
        for k in 0..N {
            // Lanes choose different pivots, so rows are exchanged by selection.
            let mut pivot = rows[k];
            for row in rows.iter_mut().skip(k + 1) {
                let is_larger = row.0[k].abs().greater_than(pivot.0[k].abs());
                let exchanged = is_larger.select((*row, pivot), (pivot, *row));
                pivot = exchanged.0;
                *row = exchanged.1;
            }
            let factor = pivot.0[k].recip();
            pivot = (scaled(factor, pivot.0), scaled(factor, pivot.1));
            for row in rows.iter_mut() {
                let factor = -row.0[k];
                *row = (add_scaled(row.0, factor, pivot.0), add_scaled(row.1, factor, pivot.1));
            }
            rows[k] = pivot;
        }
        let mut inverse = matrix;
        unrolled::<N>(|i| inverse[i] = rows[i].1);
        (inverse, magnitude(&inverse))
    })
}

/// The inverse of any matrix, by cofactors. The work doubles with each row, and beyond four rows
/// [`by_gauss_jordan`] also loses fewer digits.
#[device]
pub fn by_cofactors<T: Real, const N: usize>(matrix: [[T; N]; N]) -> Inverse<T, [[T; N]; N]> {
    levelled(matrix, |matrix| {
        if const { N <= 2 } {
            expand::<T, N, 4>(matrix)
        } else if const { N <= 4 } {
            expand::<T, N, 16>(matrix)
        } else {
            expand::<T, N, 256>(matrix)
        }
    })
}

/// Calls `visit` for each term in the expansion of a minor along its last row, with the element's
/// row and column, and its sign. The minor has the columns in `set`, and as many of the first rows.
#[device]
fn terms<const N: usize>(set: usize, mut visit: impl FnMut(usize, usize, f64)) {
    unrolled::<N>(|column| {
        if set >> N == 0 && (set >> column) % 2 == 1 {
            let sign = if (set >> column).count_ones() % 2 == 1 { 1.0 } else { -1.0 };
            visit(set.count_ones() as usize - 1, column, sign);
        }
    });
}

/// Laplace's expansion, which shares the minors among its terms. `SETS` is at least 2ᴺ.
#[device]
fn expand<T: Real, const N: usize, const SETS: usize>(a: [[T; N]; N]) -> ([[T; N]; N], T) {
    let (zero, all) = (T::of(0.0), (1usize << N).min(SETS) - 1);
    // Each minor, and the sum of the magnitudes of its terms, which bounds its error.
    let (mut minors, mut bounds) = ([zero; SETS], [zero; SETS]);
    minors[0] = T::of(1.0);
    bounds[0] = T::of(1.0);
    unrolled::<SETS>(|set| {
        terms::<N>(set, |i, j, sign| {
            minors[set] = (T::of(sign) * a[i][j]).mul_add(minors[set ^ (1 << j)], minors[set]);
            bounds[set] = a[i][j].abs().mul_add(bounds[set ^ (1 << j)], bounds[set]);
        });
    });

    // A cofactor is a derivative of the determinant, so a pass in reverse gives them all.
    let (mut weights, mut inverse) = ([zero; SETS], [[zero; N]; N]);
    let scale = minors[all].recip();
    weights[all] = scale;
    unrolled::<SETS>(|k| {
        let set = SETS - 1 - k;
        terms::<N>(set, |i, j, sign| {
            let (weight, rest) = (T::of(sign) * weights[set], set ^ (1 << j));
            inverse[j][i] = weight.mul_add(minors[rest], inverse[j][i]);
            weights[rest] = weight.mul_add(a[i][j], weights[rest]);
        });
    });
    (inverse, bounds[all] * scale.abs())
}

/// The inverse of a positive definite matrix, such as a covariance, by Cholesky's method. It does
/// not exist for any other.
#[device]
pub fn by_cholesky<T: Real, const N: usize, const LEN: usize>(
    matrix: &Symmetric<T, N, LEN>,
) -> Inverse<T, Symmetric<T, N, LEN>> {
    let zero = T::of(0.0);
    // The inverse of the factor L, where L·Lᵀ is the matrix. Each row follows from those above.
    let mut root = [[zero; N]; N];
    unrolled::<N>(|i| {
        let (mut row, mut pivot) = ([zero; N], matrix[(i, i)]);
        row[i] = T::of(1.0);
        for (k, above) in root.iter().enumerate().take(i) {
            let mut factor = zero;
            for j in 0..k + 1 {
                factor = above[j].mul_add(matrix[(i, j)], factor);
            }
            pivot = (-factor).mul_add(factor, pivot);
            for j in 0..k + 1 {
                row[j] = (-factor).mul_add(above[j], row[j]);
            }
        }
        // A pivot that is not positive makes the result not finite.
        root[i] = scaled(pivot.rsqrt(), row);
    });
    let inverse = Symmetric::from_fn(|i, j| {
        let mut sum = zero;
        for row in root.iter().skip(i) {
            sum = row[i].mul_add(row[j], sum);
        }
        sum
    });
    let mut amplification = zero;
    unrolled::<N>(|i| amplification = matrix[(i, i)].mul_add(inverse[(i, i)], amplification));
    let exists = is_resolved::<T, N>(amplification);
    Inverse { matrix: exists.select(inverse, Symmetric([zero; LEN])), exists }
}
