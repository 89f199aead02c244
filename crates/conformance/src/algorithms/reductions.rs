//! The known faults of reductions and scans.

use vicugna::algorithms::{MAX, MIN, SUM};
use vicugna::prelude::*;
use vicugna::{Error, Queue};

use super::affordable;
use crate::case::{Outcome, holds, same};

pub fn empty_reduction<B: Backend>(queue: &Queue<B>) -> Outcome {
    // This leaves other values in the memory that the next results get.
    same([queue.iter(&[3.0f32, 4.0]).sum()?], [7.0])?;
    let nothing: &[f32] = &[];
    same([queue.iter(nothing).sum()?, queue.iter(nothing).product()?], [0.0, 1.0])?;
    same([queue.iter(&[0u32; 0]).arg_min()?], [None])
}

pub fn reduction_identity<B: Backend>(queue: &Queue<B>) -> Outcome {
    same([queue.iter(&[f32::INFINITY; 10]).reduce(f32::INFINITY, MIN)?], [f32::INFINITY])?;
    same([queue.iter(&[u32::MAX; 10]).arg_min()?], [Some((0, u32::MAX))])?;
    let negatives = [-3.0f32, -2.0, -4.0];
    same([queue.iter(&negatives).product()?], [-24.0])?;
    same([queue.iter(&negatives).reduce(f32::NEG_INFINITY, MAX)?], [-2.0])?;
    same([queue.iter(&[f32::NAN, -2.0, -1.0, f32::NAN, -1.0]).arg_max()?], [Some((2, -1.0))])
}

pub fn long_float_sum<B: Backend>(queue: &Queue<B>) -> Outcome {
    let len = affordable(queue, 1 << 25).min(queue.device().info().max_view_bytes / 4);
    let value = closure!(|i: usize| -> f32 { 0.1 + (i % 1024) as f32 / 4096.0 });
    let values: vicugna::Buffer<f32, B> = queue.iter(0..len).map(value).collect()?;
    let exact = (0..len.min(1024))
        .map(|i| f64::from(0.1 + i as f32 / 4096.0).powi(2) * (len - i).div_ceil(1024) as f64);
    let exact: f64 = exact.sum();
    let times = closure!(|x: f32, y: f32| -> f32 { x * y });
    let dot = || queue.iter(&values).zip(&values).map(times).sum();
    let found = dot()?;
    holds((f64::from(found) / exact - 1.0).abs() < 1e-6, (found, exact))?;
    same([dot()?.to_bits()], [found.to_bits()])
}

pub fn start_is_no_identity<B: Backend>(queue: &Queue<B>) -> Outcome {
    let ones = || queue.iter(&[1.0f32; 3]);
    let scanned = ones().exclusive_scan::<Vec<f32>>(10.0, SUM);
    for found in [ones().reduce(10.0, SUM).map(drop), scanned.map(drop)] {
        let explains = |error: &Error| error.to_string().contains("an identity must leave");
        holds(found.as_ref().is_err_and(explains), found)?;
    }
    // A NaN is an identity of the minimum.
    same([ones().reduce(f32::NAN, MIN)?], [1.0])
}

pub fn long_float_scan<B: Backend>(queue: &Queue<B>) -> Outcome {
    let len = affordable(queue, 1_200_003);
    let uneven = super::random(1, len).into_iter().map(|word| (word % 1000).pow(3) as f32 / 1e9);
    let mostly_zeros = (0..len).map(|i| if i % 100 == 7 { 0.3 } else { 0.0 });
    for values in [vec![0.1f32; len], uneven.collect(), mostly_zeros.collect()] {
        let running: Vec<f32> = queue.iter(&values[..]).inclusive_scan(0.0, SUM)?;
        holds(running.is_sorted(), "a running sum falls")?;
        let mut exact = 0.0;
        for (value, found) in values.iter().zip(&running) {
            exact += f64::from(*value);
            holds((f64::from(*found) - exact).abs() <= 1.5e-6 * exact, (found, exact))?;
        }
        let before: Vec<f32> = queue.iter(&values[..]).exclusive_scan(0.0, SUM)?;
        holds(before[1..] == running[..len - 1], "the two kinds of scan differ")?;
    }
    Ok(())
}
