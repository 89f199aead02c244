//! The known faults of reductions.

use vicugna::Queue;
use vicugna::algorithms::{MAX, MIN};
use vicugna::prelude::*;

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
