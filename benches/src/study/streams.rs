//! A device's bandwidths, and BabelStream.

use anyhow::{Context, Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Error, HostBuffer};

use super::{App, Bench, Measurement};
use crate::baseline::stream::{self, GRAIN, Place};
use crate::{Rate, Timer};

const LEN: usize = 1 << 25;
/// Bandwidths are measured on arrays this much longer, which no cache holds.
const LONGER: usize = 4;

/// Sets the bandwidths of `bench`. That of a copy is the better of the driver's and a kernel's.
pub fn measure_bandwidths<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<()> {
    let (clock, queue) = (bench.clock, bench.queue);
    let len = bench.size(LONGER * LEN, GRAIN, size_of::<u32>());
    let bytes = len * size_of::<u32>();
    bench.check_memory([2 * bytes, 2 * bytes])?;
    let mut host = HostBuffer::<u32, B>::zeroed(queue.device(), len)?;
    host.write()?.iter_mut().zip(1..).for_each(|(word, number)| *word = number);
    let blank = || Buffer::zeroed(queue.device(), len);
    let repeat = |times: u32, copy: &mut dyn FnMut() -> Result<(), Error>| {
        (0..times).try_for_each(|_| copy())?;
        Ok(queue.wait()?)
    };

    // The words pass through all three copies, so that one check covers them.
    let (mut first, mut second) = (blank()?, blank()?);
    let link =
        clock.rate(bytes, &mut |times| repeat(times, &mut || queue.copy(&host, &mut first)))?;
    let by_driver = clock
        .rate(2 * bytes, &mut |times| repeat(times, &mut || queue.copy(&first, &mut second)))?;
    queue.zero(&mut first)?;
    let by_kernel = clock.rate(2 * bytes, &mut |times| {
        repeat(times, &mut || queue.iter(&second).write(&mut first))
    })?;
    ensure!(queue.to_host(first)?.read()? == host.read()?, "a copy differs from its source");
    bench.copy_bandwidth = by_kernel.mean.max(by_driver.mean);
    bench.link_bandwidth = (!bench.info().shares_host_memory).then_some(link.mean);
    Ok(())
}

/// Measures the triad, beside its baseline.
pub fn measure<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<()> {
    let len = bench.size(LEN, GRAIN, size_of::<f32>());
    let bytes = 3 * len * size_of::<f32>();
    let clock = bench.clock;
    let triad = |mut all: stream::Functions| {
        all.remove("Triad").map(|times| Rate::of(bytes, &times)).context("no times")
    };
    let ours = triad(stream::ours::<f32, B>(bench.queue, len, clock)?)?;
    let by_hand = |place| triad(stream::by_hand::<f32>(place, len, clock)?);
    let baseline = bench.baseline(
        App::Babelstream,
        ("OpenMP", |cpu| by_hand(Place::Cpu(cpu.accelerator.units))),
        |gpu| by_hand(Place::Cuda(gpu.context.ordinal())),
    )?;
    let limit = Some(bench.copy_bandwidth);
    bench.record(Measurement {
        baseline,
        limit,
        ..Measurement::new(bench.backend(), App::Babelstream, bytes, ours)
    });
    Ok(())
}
