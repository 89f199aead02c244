//! The cost of a barrier on a CPU, and the error of each math function on every backend.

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

fn main() -> Result<()> {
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
