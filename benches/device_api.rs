//! The cost of a loop and of a barrier on a CPU, and the error of each math function on every backend.

mod support;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{BackendKind, Platform, Queue, serial_sync, with_backend};
use vicugna_benches::Timer;
use vicugna_conformance::math_errors;

use support::{Suite, print_ratio};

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

/// The throughput counts threads, or with barriers each thread at each barrier.
fn barriers(suite: &Suite) -> Result<()> {
    let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    for threads in [32, 256, 1024] {
        let mut sums = queue.upload(&vec![0; BLOCKS * threads])?;
        for (group, rounds) in [("barriers", ROUNDS), ("no-barrier", 0)] {
            let division = WorkDiv::new(BLOCKS, threads, 1);
            let work = BLOCKS * threads * rounds.max(1) as usize;
            suite.timer(group, &threads.to_string()).rate(work, &mut |times| {
                for _ in 0..times {
                    queue.enqueue(division, count::task(rounds > 0, &mut sums))?;
                }
                Ok(())
            })?;
            let expected = threads as u32 * rounds / 2 + 1;
            ensure!(
                queue.download(&sums)?.iter().all(|sum| *sum == expected),
                "the count is wrong"
            );
        }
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
fn loops(suite: &Suite) -> Result<()> {
    let queue = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    for len in [1 << 16, 1 << 24] {
        let x = queue.upload(&vec![1.0; len])?;
        let group = format!("axpy/{len}");
        let time = |name, by_lanes| -> Result<_> {
            let mut y = queue.upload(&vec![0.0; len])?;
            let mut expected = 0.0;
            let rate = suite.timer(&group, name).rate(len, &mut |times| {
                for _ in 0..times {
                    let task = match by_lanes {
                        true => axpy_by_lanes::task(2.0, &x, &mut y),
                        false => axpy::task(2.0, &x, &mut y),
                    };
                    queue.enqueue(WorkDiv::covering(len), task)?;
                    expected += 2.0;
                }
                Ok(())
            })?;
            ensure!(queue.download(&y)?.iter().all(|y| *y == expected), "the sum is wrong");
            Ok(rate)
        };
        let elements = time("elements", false)?;
        print_ratio(&format!("{group}, elements over lanes"), elements, time("lanes", true)?);
    }
    Ok(())
}

fn main() -> Result<()> {
    let suite = Suite::new();
    loops(&suite)?;
    barriers(&suite)?;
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
