//! Prices of European options by Black and Scholes's formula: a map with much math.

use anyhow::Result;
use vicugna::Buffer;
use vicugna::prelude::*;

use super::{Outcome, Stopwatch};
use crate::ordinary::inputs::{checksum, uniform};

const RATE: f32 = 0.02;
const VOLATILITY: f32 = 0.3;

#[device]
fn normal_cdf(x: f32) -> f32 {
    0.5 * (1.0 + Real::erf(x * std::f32::consts::FRAC_1_SQRT_2))
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn black_scholes<A: Acc>(
    acc: &A,
    r: f32,
    v: f32,
    spot: View<f32>,
    strike: View<f32>,
    years: View<f32>,
    mut call: ViewMut<f32>,
    mut put: ViewMut<f32>,
) {
    for i in acc.elements(call.len()) {
        let s = spot[i];
        let k = strike[i];
        let t = years[i];
        let vt = v * t.sqrt();
        let d1 = ((s / k).ln() + (r + 0.5 * v * v) * t) / vt;
        let n1 = normal_cdf(d1);
        let n2 = normal_cdf(d1 - vt);
        let discounted = k * (-r * t).exp();
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1.0 - n2) - s * (1.0 - n1);
    }
}

#[device]
fn normal_cdf_lanes<T: Real>(x: T) -> T {
    T::of(0.5) * (T::of(1.0) + (x * T::of(std::f64::consts::FRAC_1_SQRT_2)).erf())
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn black_scholes_lanes<A: Acc>(
    acc: &A,
    r: f32,
    v: f32,
    spot: View<f32>,
    strike: View<f32>,
    years: View<f32>,
    mut call: ViewMut<f32>,
    mut put: ViewMut<f32>,
) {
    let r = A::F32::splat(r);
    let v = A::F32::splat(v);
    let one = A::F32::of(1.0);
    for i in acc.lanes(call.len()) {
        let s = spot.load(i);
        let k = strike.load(i);
        let t = years.load(i);
        let vt = t.sqrt() * v;
        let d1 = ((s / k).ln() + t * (r + A::F32::of(0.5) * v * v)) / vt;
        let n1 = normal_cdf_lanes(d1);
        let n2 = normal_cdf_lanes(d1 - vt);
        let discounted = k * (t * -r).exp();
        call.store(i, s * n1 - discounted * n2);
        put.store(i, discounted * (one - n2) - s * (one - n1));
    }
}

pub fn measure_plain<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    measure(stopwatch, len, false)
}

pub fn measure_lanes<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize) -> Result<Outcome> {
    measure(stopwatch, len, true)
}

fn measure<B: Backend>(stopwatch: &Stopwatch<'_, B>, len: usize, lanes: bool) -> Result<Outcome> {
    let queue = stopwatch.queue;
    let spot = queue.upload(&uniform(1, len, 16.0, 32.0))?;
    let strike = queue.upload(&uniform(2, len, 16.0, 32.0))?;
    let years = queue.upload(&uniform(3, len, 0.25, 4.0))?;
    let mut call = Buffer::zeroed(queue.device(), len)?;
    let mut put = Buffer::zeroed(queue.device(), len)?;
    let ms = stopwatch.best(&mut || {
        let task = if lanes {
            black_scholes_lanes::task(RATE, VOLATILITY, &spot, &strike, &years, &mut call, &mut put)
        } else {
            black_scholes::task(RATE, VOLATILITY, &spot, &strike, &years, &mut call, &mut put)
        };
        queue.enqueue(WorkDiv::covering(len), task)
    })?;
    let checksum = checksum(&queue.download(&call)?) + 2.0 * checksum(&queue.download(&put)?);
    Ok(Outcome { ms, checksum })
}
