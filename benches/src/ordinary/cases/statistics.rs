//! Rejection sampling, whose loops diverge, and the assignment step of k-means.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, uniform};

const SEED: u64 = 2718;
const SAMPLES: u32 = 16;
const DIMENSIONS: usize = 8;
const CLUSTERS: usize = 32;

/// Sums the radii of so many random points in the unit ball.
#[kernel]
fn rejection<A: Acc>(acc: &A, seed: u64, samples: u32, mut out: ViewMut<f32>) {
    for i in acc.elements(out.len()) {
        let mut rng = Philox::new(seed, i.get() as u64);
        let mut sum = 0.0;
        let mut accepted = 0;
        while accepted < samples {
            let x = 2.0 * rng.uniform::<f32>() - 1.0;
            let y = 2.0 * rng.uniform::<f32>() - 1.0;
            let z = 2.0 * rng.uniform::<f32>() - 1.0;
            let r2 = x * x + y * y + z * z;
            if r2 < 1.0 {
                sum += r2.sqrt();
                accepted += 1;
            }
        }
        out[i] = sum;
    }
}

pub fn measure_rejection<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let mut out = Buffer::zeroed(queue.device(), len)?;
    let ms = stopwatch.best(&mut || {
        queue.enqueue(WorkDiv::covering(len), rejection::task(SEED, SAMPLES, &mut out))
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&out)?) })
}

/// Labels each point with its nearest centre. Both are stored point by point.
#[kernel]
fn k_means<A: Acc>(
    acc: &A,
    dimensions: usize,
    clusters: usize,
    points: View<f32>,
    centres: View<f32>,
    mut labels: ViewMut<u32>,
) {
    for i in acc.elements(labels.len()) {
        let mut nearest = 0;
        let mut least = f32::MAX;
        for cluster in 0..clusters {
            let mut distance = 0.0;
            for axis in 0..dimensions {
                let difference =
                    points[i * dimensions + axis] - centres[cluster * dimensions + axis];
                distance += difference * difference;
            }
            if distance < least {
                least = distance;
                nearest = cluster;
            }
        }
        labels[i] = nearest as u32;
    }
}

pub fn measure_k_means<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let points = queue.upload(&uniform(45, len * DIMENSIONS, 0.0, 1.0))?;
    let centres = queue.upload(&uniform(46, CLUSTERS * DIMENSIONS, 0.0, 1.0))?;
    let mut labels = Buffer::zeroed(queue.device(), len)?;
    let ms = stopwatch.best(&mut || {
        let task = k_means::task(DIMENSIONS, CLUSTERS, &points, &centres, &mut labels);
        queue.enqueue(WorkDiv::covering(len), task)
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&labels)?) })
}
