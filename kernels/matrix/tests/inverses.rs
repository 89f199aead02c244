//! The inversions, on the host for every size and in a kernel on every backend.

use std::array::from_fn;

use anyhow::{Result, ensure};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vicugna::prelude::*;
use vicugna::{Aosoa, HostAosoa, Queue, with_backend};
use vicugna_matrix::{Inverse, Symmetric, by_cholesky, by_cofactors, by_gauss_jordan};
use vicugna_testing::{Compiler, Target, test};

type Square<T, const N: usize> = [[T; N]; N];

/// A symmetric matrix of this rank that is positive where it is not zero, and the units of its rows.
fn covariance<const N: usize>(random: &mut Pcg64Mcg, rank: usize) -> (Square<f64, N>, [f64; N]) {
    let root: Square<f64, N> =
        from_fn(|i| from_fn(|k| random.random_range(-1.0..1.0) + f64::from(i == k) * N as f64));
    let units = from_fn(|_| 10f64.powf(random.random_range(-6.0..6.0)));
    let sum = |i: usize, j: usize| (0..rank).map(|k| root[i][k] * root[j][k]).sum::<f64>();
    (from_fn(|i| from_fn(|j| units[i] * units[j] * sum(i, j))), units)
}

/// The results of Cholesky's method, and of the other two for the rows in reverse, which needs pivots.
#[device]
fn all_methods<T: Real, const N: usize, const LEN: usize>(
    matrix: Square<T, N>,
) -> [Inverse<T, Square<T, N>>; 3] {
    let symmetric = by_cholesky(&Symmetric::<T, N, LEN>::from_fn(|i, j| matrix[i][j]));
    let (mut full, mut reversed) = (matrix, matrix);
    for i in 0..N {
        full[i] = symmetric.matrix.row(i);
        reversed[i] = matrix[N - 1 - i];
    }
    let full = Inverse { matrix: full, exists: symmetric.exists };
    [full, by_cofactors(reversed), by_gauss_jordan(reversed)]
}

fn check<F: Float, const N: usize>(
    (matrix, units): &(Square<f64, N>, [f64; N]),
    is_regular: bool,
    found: [(Square<F, N>, bool); 3],
) -> Result<()> {
    let limit = 2f64.powi(9 - F::MANTISSA_DIGITS as i32);
    for (method, (inverse, exists)) in found.into_iter().enumerate() {
        ensure!(exists == is_regular, "method {method} says {exists} of {matrix:?}");
        ensure!(exists || inverse == [[F::of(0.0); N]; N]);
        for (i, j) in (0..N * N).map(|k| (k / N, k % N)).filter(|_| exists) {
            let row = |k: usize| matrix[if method == 0 { k } else { N - 1 - k }];
            let product: f64 = (0..N).map(|k| inverse[i][k].into() * row(k)[j]).sum();
            let error = product * units[i] / units[j] - f64::from(i == j);
            ensure!(error.abs() < limit, "method {method} is off by {error} for {matrix:?}");
        }
    }
    Ok(())
}

fn on_host<F: Float, const N: usize, const LEN: usize>() -> Result<()> {
    let mut random = Pcg64Mcg::seed_from_u64(N as u64);
    let invert = |matrix: Square<f64, N>| {
        let all = all_methods::<F, N, LEN>(matrix.map(|row| row.map(F::of)));
        all.map(|inverse| (inverse.matrix, inverse.exists))
    };
    for rank in (0..=N).cycle().take(20 * (N + 1)) {
        let case = covariance::<N>(&mut random, rank);
        check(&case, rank == N, invert(case.0))?;
    }
    for bad in [f64::NAN, f64::INFINITY] {
        let mut case = covariance::<N>(&mut random, N);
        case.0[N - 1][N - 1] = bad;
        check(&case, false, invert(case.0))?;
    }
    let negative = covariance::<N>(&mut random, N).0.map(|row| row.map(|x| -x));
    ensure!(invert(negative).map(|(_, exists)| exists) == [false, true, true]);
    Ok(())
}

#[device]
#[derive(Clone, Copy, Record)]
struct Found<T: Real, const N: usize> {
    inverses: [[[T; N]; N]; 3],
    exist: [T::U32; 3],
}

#[kernel]
fn invert<A: Acc, const N: usize, const LEN: usize>(
    acc: &A,
    matrices: AosoaView<Square<f32, N>>,
    mut found: AosoaViewMut<Found<f32, N>>,
) {
    for lanes in acc.lanes(matrices.len()) {
        let all = all_methods::<A::F32, N, LEN>(matrices.load(lanes));
        let exist = all.map(|one| one.exists.select(A::U32::splat(1), A::U32::splat(0)));
        found.store(lanes, Found { inverses: all.map(|one| one.matrix), exist });
    }
}

fn in_kernel<B: Backend, const N: usize, const LEN: usize>(target: Target) -> Result<()> {
    let (queue, mut random) = (Queue::<B>::new(&target.device()?)?, Pcg64Mcg::seed_from_u64(1));
    let cases: Vec<_> = (0..35).map(|i| covariance::<N>(&mut random, N - i % 3)).collect();
    let rows: Vec<_> = cases.iter().map(|case| case.0.map(|row| row.map(|x| x as f32))).collect();
    let matrices = queue.to_device(HostAosoa::from_slice(queue.device(), &rows)?)?;
    let mut found = Aosoa::zeroed(queue.device(), rows.len())?;
    queue.enqueue(WorkDiv::covering(rows.len()), invert::task::<N, LEN>(&matrices, &mut found))?;
    for (i, row) in queue.to_host(found)?.read()?.iter().enumerate() {
        check(&cases[i], i % 3 == 0, from_fn(|k| (row.inverses[k], row.exist[k] == 1)))?;
    }
    Ok(())
}

fn main() {
    let mut tests = Vec::new();
    macro_rules! sizes {
        ($($n:literal: $len:literal),*) => {$(
            tests.push(test(format!("host/f32/{}", $n), on_host::<f32, $n, $len>));
            tests.push(test(format!("host/f64/{}", $n), on_host::<f64, $n, $len>));
        )*};
    }
    sizes!(1: 1, 2: 3, 3: 6, 4: 10, 5: 15, 6: 21, 7: 28, 8: 36);
    for target in Target::all() {
        tests.push(test(
            format!("{target}/3"),
            move || with_backend!(target.kind, B => in_kernel::<B, 3, 6>(target)),
        ));
        tests.push(test(
            format!("{target}/8"),
            move || with_backend!(target.kind, B => in_kernel::<B, 8, 36>(target)),
        ));
    }
    for compiler in Compiler::all() {
        tests.push(test(compiler.to_string(), move || compiler.accepts(&invert::trace::<3, 6>()?)));
    }
    vicugna_testing::run(tests)
}
