//! The cost of a loop and of a barrier on a CPU, and the error of each math function on every backend.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{BackendKind, Platform, Queue, serial_sync, with_backend};
use vicugna_benches::seconds;
use vicugna_conformance::math_errors;

const ROUNDS: u32 = 200;
const BLOCKS: usize = 16;

#[kernel]
fn count<A: Acc>(acc: &A, synchronize: bool, mut sums: ViewMut<u32>) {
    let mut sum = 0;
    for round in 0..if synchronize { ROUNDS } else { 0 } {
        sum += acc.sync_block_count(round.is_multiple_of(2));
    }
    for i in acc.elements(sums.len()) {
        sums[i] = sum + 1;
    }
}

fn barriers() -> Result<()> {
    let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    for threads in [32, 256, 1024] {
        let mut sums = queue.upload(&vec![0; BLOCKS * threads])?;
        let mut time = |synchronize, expected| -> Result<f64> {
            let division = WorkDiv::new(BLOCKS, threads, 1);
            let time = seconds(3, |times| {
                Ok((0..times).try_for_each(|_| {
                    queue.enqueue(division, count::task(synchronize, &mut sums))
                })?)
            })?;
            ensure!(
                queue.download(&sums)?.iter().all(|sum| *sum == expected),
                "the count is wrong"
            );
            Ok(time * 1e9 / (BLOCKS * threads) as f64)
        };
        let (with, without) =
            (time(true, threads as u32 * ROUNDS / 2 + 1)? / f64::from(ROUNDS), time(false, 1)?);
        println!(
            "{threads} threads: {with:.1} ns per thread and barrier; {without:.1} ns per thread with none"
        );
    }
    Ok(())
}

#[kernel]
fn axpy<A: Acc>(acc: &A, a: f32, x: View<f32>, mut y: ViewMut<f32>) {
    for i in acc.elements(y.len()) {
        y[i] += a * x[i];
    }
}

#[kernel]
fn axpy_by_lanes<A: Acc>(acc: &A, a: f32, x: View<f32>, mut y: ViewMut<f32>) {
    for lanes in acc.lanes(y.len()) {
        y.store(lanes, y.load(lanes) + A::F32::splat(a) * x.load(lanes));
    }
}

/// Shows whether rustc vectorises a loop over elements.
fn loops() -> Result<()> {
    let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    for len in [1 << 16, 1 << 24] {
        let x = queue.upload(&vec![1.0; len])?;
        let time = |by_lanes| -> Result<f64> {
            let (mut y, mut expected) = (queue.upload(&vec![0.0; len])?, 0.0);
            let time = seconds(((1 << 26) / len) as u32, |times| {
                expected += 2.0 * times as f32;
                Ok((0..times).try_for_each(|_| {
                    let task = match by_lanes {
                        true => axpy_by_lanes::task(2.0, &x, &mut y),
                        false => axpy::task(2.0, &x, &mut y),
                    };
                    queue.enqueue(WorkDiv::covering(len), task)
                })?)
            })?;
            ensure!(queue.download(&y)?.iter().all(|y| *y == expected), "the sum is wrong");
            Ok(time * 1e9 / len as f64)
        };
        let (elements, lanes) = (time(false)?, time(true)?);
        println!("axpy of {len}: {elements:.3} ns for each by elements, and {lanes:.3} by lanes");
    }
    Ok(())
}

fn main() -> Result<()> {
    loops()?;
    barriers()?;
    for &kind in BackendKind::ALL
        .iter()
        .filter(|kind| ![BackendKind::Checked, BackendKind::Serial].contains(kind))
    {
        if let Err(error) = kind.device_count() {
            println!("skipped: {error}");
            continue;
        }
        println!("{kind}: largest error in ulp, for f32 and f64");
        for error in with_backend!(kind, B => math_errors(&Queue::new(&Platform::<B>::device(0)?)?, 200_000))?
        {
            println!("  {:<8}{:5.2} {:5.2}", error.name, error.single, error.double);
        }
    }
    Ok(())
}
