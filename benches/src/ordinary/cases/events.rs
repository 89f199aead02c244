//! The analysis of collisions: masses of pairs from a structure of arrays, and a likelihood.

use anyhow::Result;
use vicugna::prelude::*;
use vicugna::{Buffer, HostSoa, SoaBuffer};

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, hash, table, unit};

/// Two massless particles.
#[device]
#[derive(Clone, Copy, Soa)]
struct Pair {
    pt1: f32,
    eta1: f32,
    phi1: f32,
    charge1: i32,
    pt2: f32,
    eta2: f32,
    phi2: f32,
    charge2: i32,
}

/// The particle that has decayed into a pair.
#[device]
#[derive(Clone, Copy, Soa)]
struct Parent {
    mass: f32,
    pt: f32,
    pz: f32,
    charge: i32,
}

#[kernel]
fn pair_mass<A: Acc>(acc: &A, pairs: SoaView<Pair>, mut out: SoaViewMut<Parent>) {
    for i in acc.elements(pairs.len()) {
        let p = pairs.row(i.get());
        let cosine = (p.phi1 - p.phi2).cos();
        let product = 2.0 * p.pt1 * p.pt2;
        out.set_row(
            i,
            Parent {
                mass: (product * ((p.eta1 - p.eta2).cosh() - cosine)).max(0.0).sqrt(),
                pt: (p.pt1 * p.pt1 + p.pt2 * p.pt2 + product * cosine).max(0.0).sqrt(),
                pz: p.pt1 * p.eta1.sinh() + p.pt2 * p.eta2.sinh(),
                charge: p.charge1 + p.charge2,
            },
        );
    }
}

pub fn measure_pair_mass<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let pairs = table(len, |i| Pair {
        pt1: 8.0 + 64.0 * unit(18, i),
        eta1: -2.0 + 4.0 * unit(19, i),
        phi1: -4.0 + 8.0 * unit(20, i),
        charge1: (hash(21, i) & 2) as i32 - 1,
        pt2: 8.0 + 64.0 * unit(22, i),
        eta2: -2.0 + 4.0 * unit(23, i),
        phi2: -4.0 + 8.0 * unit(24, i),
        charge2: (hash(25, i) & 2) as i32 - 1,
    });
    let queue = stopwatch.queue;
    let pairs = queue.to_device(HostSoa::from_slice(queue.device(), &pairs)?)?;
    let mut out = SoaBuffer::zeroed(queue.device(), len)?;
    let ms = stopwatch
        .best(&mut || queue.enqueue(WorkDiv::covering(len), pair_mass::task(&pairs, &mut out)))?;
    let out = queue.to_host(out)?;
    let checksum = checksum(out.column(Parent::MASS)?)
        + checksum(out.column(Parent::PT)?)
        + checksum(out.column(Parent::PZ)?)
        + checksum(out.column(Parent::CHARGE)?);
    Ok(Outcome { ms, checksum })
}

/// A Gaussian peak over an exponential background.
#[device]
#[derive(Clone, Copy, Element)]
struct Model {
    signal_fraction: f64,
    mean: f64,
    sigma: f64,
    slope: f64,
}

/// Adds the negative logarithm of the likelihood to `total`.
#[kernel]
fn likelihood<A: Acc>(acc: &A, model: Model, masses: View<f64>, total: AtomicView<f64>) {
    let mut sum = 0.0;
    for i in acc.elements(masses.len()) {
        let pull = (masses[i] - model.mean) / model.sigma;
        let signal = (-0.5 * pull * pull).exp() / (model.sigma * std::f64::consts::TAU.sqrt());
        let background = model.slope * (-model.slope * masses[i]).exp();
        sum -= (model.signal_fraction * signal + (1.0 - model.signal_fraction) * background).ln();
    }
    total.fetch_add(0, sum);
}

pub fn measure_likelihood<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let model = Model { signal_fraction: 0.2, mean: 3.1, sigma: 0.4, slope: 0.5 };
    let masses = queue.upload(&table(len, |i| 8.0 * f64::from(unit(58, i))))?;
    let mut total = Buffer::zeroed(queue.device(), 1)?;
    let ms = stopwatch.best(&mut || {
        queue.zero(&mut total)?;
        queue.enqueue(WorkDiv::covering(len), likelihood::task(model, &masses, &mut total))
    })?;
    Ok(Outcome { ms, checksum: checksum(&queue.download(&total)?) })
}
