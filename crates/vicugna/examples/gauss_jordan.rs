//! Inverts one large matrix by Gauss-Jordan elimination. For each column, one block finds the pivot,
//! and then a thread for each entry eliminates.
//!
//! `cargo run --release --example gauss_jordan [backend]`
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use vicugna::algorithms::block::block_reduce;
use vicugna::prelude::*;
use vicugna::{Device, Error, NdBuffer, Platform, Queue, with_backend};

/// What the search leaves for the elimination, and at the end for the host.
#[device]
#[derive(Clone, Copy, Element)]
struct Pivots {
    /// The row of the latest.
    row: usize,
    /// The reciprocal of the latest.
    scale: f64,
    /// The smallest magnitude so far.
    least: f64,
}

/// Finds the largest element of column `k` on or below the diagonal.
#[kernel]
fn search<A: Acc>(acc: &A, k: usize, a: NdView<f64, 2>, mut pivots: ViewMut<Pivots>) {
    let [n, _] = a.extent();
    let larger = |a: (f64, usize), b: (f64, usize)| if b.0 > a.0 { b } else { a };
    let own = acc
        .independent_group_elements(n - k)
        .map(|below| (a[[k + below, k]].abs(), k + below))
        .fold((0.0, k), larger);
    let (size, row) = block_reduce(acc, own, (0.0, k), larger);
    for only in acc.elements(1) {
        let least = pivots[only].least.min(size);
        pivots[only] = Pivots { row, scale: a[[row, k]].recip(), least };
    }
}

/// Moves the pivot to row `k`, and clears the rest of its column.
#[kernel]
fn eliminate<A: Acc>(
    acc: &A,
    k: usize,
    pivots: View<Pivots>,
    a: NdView<f64, 2>,
    mut next: NdViewMut<f64, 2>,
) {
    let Pivots { row: pivot, scale, .. } = pivots[0];
    for (entry, [i, j]) in acc.elements_in(next.extent()) {
        let source = if i == pivot { k } else { i };
        let scaled = a[[pivot, j]] * scale;
        next[entry] = if i == k { scaled } else { a[[source, j]] - a[[source, k]] * scaled };
    }
}

/// The inverse of `n` rows of similar size, or `None` if they are singular to within rounding.
fn invert<B: Backend>(
    queue: &Queue<B>,
    n: usize,
    matrix: &[f64],
) -> Result<Option<Vec<f64>>, Error> {
    // Each row beside that of the identity.
    let widened = |(i, row): (usize, &[f64])| {
        row.iter().copied().chain((0..n).map(|j| f64::from(i == j))).collect::<Vec<_>>()
    };
    let entries: Vec<_> = matrix.chunks(n).enumerate().flat_map(widened).collect();
    let mut rows = NdBuffer::new(queue.upload(&entries)?, [n, 2 * n])?;
    let mut next = NdBuffer::zeroed(queue.device(), rows.extent())?;
    let mut pivots = queue.upload(&[Pivots { row: 0, scale: 0.0, least: f64::INFINITY }])?;
    for k in 0..n {
        queue.enqueue(WorkDiv::groups(1, 128), search::task(k, &rows, &mut pivots))?;
        queue.enqueue(
            WorkDiv::covering(next.len()),
            eliminate::task(k, &pivots, &rows, &mut next),
        )?;
        std::mem::swap(&mut rows, &mut next);
    }

    let largest = matrix.iter().fold(0.0, |largest, element| element.abs().max(largest));
    let is_regular = queue.download(&pivots)?[0].least > largest * (n * n) as f64 * f64::EPSILON;
    let rows = queue.download(&rows)?;
    Ok(is_regular.then(|| rows.chunks(2 * n).flat_map(|row| &row[n..]).copied().collect()))
}

/// Inverts a matrix with zeros on its diagonal, and then fails to with two equal rows.
pub fn run<B: Backend>(device: &Device<B>) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let (queue, n) = (Queue::new(device)?, if small { 13 } else { 500 });
    let element = |k: usize| if k / n == k % n { 0.0 } else { ((k * k) as f64).sin() };
    let mut matrix: Vec<_> = (0..n * n).map(element).collect();

    let Some(inverse) = invert(&queue, n, &matrix)? else { anyhow::bail!("no inverse was found") };
    let product =
        |i: usize, j: usize| (0..n).map(|k| matrix[i * n + k] * inverse[k * n + j]).sum::<f64>();
    let errors = (0..n * n).map(|k| (product(k / n, k % n) - f64::from(k / n == k % n)).abs());
    let error = errors.max_by(f64::total_cmp).unwrap_or(0.0);
    ensure!(error < 1e-9, "the product differs from the identity by {error}");

    matrix.copy_within(0..n, 5 * n);
    ensure!(invert(&queue, n, &matrix)?.is_none(), "a singular matrix was inverted");
    println!("{}: inverted {n} × {n} elements to within {error:.1e}", B::NAME);
    Ok(())
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    with_backend!(kind, B => run(&Platform::<B>::device(0)?))
}
