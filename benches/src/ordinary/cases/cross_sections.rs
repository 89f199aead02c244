//! Neutron cross sections in the manner of XSBench: a binary search, then scattered loads.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, hash, table, unit};

const NUCLIDES: usize = 32;
/// The tables grow with the problem: each nuclide has a point for so many look-ups.
const LOOKUPS_PER_POINT: usize = 128;

/// A nuclide's cross sections for five reactions at one energy.
#[device]
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct GridPoint {
    energy: f64,
    sections: [f64; 5],
}

/// `index` has, for each of `energies` and each nuclide, the point of `grid` below that energy.
#[kernel]
#[allow(clippy::needless_range_loop)]
fn cross_sections<A: Acc>(
    acc: &A,
    nuclides: u32,
    points: u32,
    energies: View<f64>,
    index: View<u32>,
    grid: View<GridPoint>,
    mut out: ViewMut<f64>,
) {
    for i in acc.elements(out.len()) {
        let energy = unit(30, i.get() as u32) as f64;
        let material = hash(31, i.get() as u32) % 12;
        let (mut low, mut high) = (0, energies.len() - 1);
        while high - low > 1 {
            let middle = (low + high) / 2;
            if energies[middle] > energy { high = middle } else { low = middle }
        }
        let mut total = [0.0; 5];
        for j in 0..4 + material {
            let nuclide = (material * 7 + j * 5) % nuclides;
            let at =
                (nuclide * points + index[low * nuclides as usize + nuclide as usize]) as usize;
            let (below, above) = (&grid[at], &grid[at + 1]);
            let fraction = (above.energy - energy) / (above.energy - below.energy);
            for k in 0..5 {
                total[k] += above.sections[k] - fraction * (above.sections[k] - below.sections[k]);
            }
        }
        out[i] = total.iter().sum();
    }
}

fn index_of(energies: &[f64], grid: &[GridPoint], points: usize) -> Vec<u32> {
    let mut index = Vec::with_capacity(energies.len() * NUCLIDES);
    let mut below = [0; NUCLIDES];
    for &energy in energies {
        for (at, own) in below.iter_mut().zip(grid.chunks(points)) {
            while *at < points - 2 && own[*at + 1].energy <= energy {
                *at += 1;
            }
            index.push(*at as u32);
        }
    }
    index
}

pub fn measure<B: Backend>(stopwatch: &Stopwatch<'_, B>, lookups: usize) -> Result<Outcome> {
    let points = lookups / LOOKUPS_PER_POINT;
    let all = NUCLIDES * points;
    let jittered = |seed, i: u32, count: usize| {
        ((i as usize % count) as f64 + 0.5 * f64::from(unit(seed, i))) / count as f64
    };
    let energies = table(all, |i| jittered(15, i, all));
    let grid = table(all, |i| GridPoint {
        energy: jittered(16, i, points),
        sections: std::array::from_fn(|k| unit(17, i * 5 + k as u32).into()),
    });

    let queue = stopwatch.queue;
    let index = queue.upload(&index_of(&energies, &grid, points))?;
    let energies = queue.upload(&energies)?;
    let grid = queue.upload(&grid)?;
    let mut out = Buffer::zeroed(queue.device(), lookups)?;
    let nuclides = NUCLIDES as u32;
    let ms = stopwatch.best(&mut || {
        let task =
            cross_sections::task(nuclides, points as u32, &energies, &index, &grid, &mut out);
        queue.enqueue(WorkDiv::covering(lookups), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&out)?) })
}
