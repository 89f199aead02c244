//! A device's bandwidths, and BabelStream.

use anyhow::{Context, Result};
use vicugna::prelude::*;
use vicugna::{Buffer, HostBuffer};
use vicugna_stream::Function;

use super::{App, Bench, Measurement};
use crate::Rate;
use crate::baseline::stream::{self, GRAIN, Place};

const LEN: usize = 1 << 25;
/// A copy by the driver is of arrays this much longer, so that its start does not count.
const LONGER: usize = 4;

fn len<B: Backend>(bench: &Bench<'_, '_, B>) -> usize {
    bench.size(LEN, GRAIN, size_of::<f32>())
}

/// One run that compiles, the warm-ups, and the timed ones.
fn times<B: Backend>(bench: &Bench<'_, '_, B>) -> u32 {
    1 + bench.clock.warmups + bench.clock.runs
}

fn bytes<B: Backend>(bench: &Bench<'_, '_, B>, function: Function) -> usize {
    function.accesses() * len(bench) * size_of::<f32>()
}

/// The rate of the timed runs among `seconds`.
fn rate(bytes: usize, runs: u32, seconds: &[f64]) -> Rate {
    Rate::of(seconds.iter().rev().take(runs as usize).map(|seconds| bytes as f64 / seconds))
}

/// Sets the bandwidths of `bench`, and gives the triad's rate. The copy bandwidth is the better of
/// the driver's and a kernel's.
pub fn measure<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<Rate> {
    let (queue, size) = (bench.queue, LONGER * len(bench) * size_of::<f32>());
    bench.check_memory([size, 2 * size])?;
    let timings = vicugna_stream::measure::<f32, B>(queue, len(bench), times(bench))?;
    let rate_of = |function: Function| {
        let found = timings.iter().find(|timing| timing.function == function);
        found.map(|timing| rate(bytes(bench, function), bench.clock.runs, &timing.seconds))
    };
    let (by_kernel, triad) =
        rate_of(Function::Copy).zip(rate_of(Function::Triad)).context("no times")?;

    let size = size.min(bench.info().max_view_bytes / GRAIN * GRAIN);
    let mut host = HostBuffer::<u8, B>::zeroed(queue.device(), size)?;
    host.write()?.fill(1);
    let (mut from, mut to) =
        (Buffer::zeroed(queue.device(), size)?, Buffer::zeroed(queue.device(), size)?);
    let link = bench.clock.rate(size, |times| {
        (0..times).try_for_each(|_| queue.copy(&host, &mut from))?;
        Ok(queue.wait()?)
    })?;
    let by_driver = bench.clock.rate(2 * size, |times| {
        (0..times).try_for_each(|_| queue.copy(&from, &mut to))?;
        Ok(queue.wait()?)
    })?;
    anyhow::ensure!(queue.to_host(to)?.read()? == host.read()?, "a copy differs from its source");
    bench.copy_bandwidth = by_kernel.mean.max(by_driver.mean);
    bench.link_bandwidth = (!bench.info().shares_host_memory).then_some(link.mean);
    Ok(triad)
}

/// Records the triad beside its baseline.
pub fn compare<B: Backend>(bench: &mut Bench<'_, '_, B>, triad: Rate) -> Result<()> {
    let (len, times, runs) = (len(bench), times(bench), bench.clock.runs);
    let bytes = bytes(bench, Function::Triad);
    let by_hand = |place| {
        let all = stream::measure::<f32>(place, len, times)?;
        let tunings = all.get("Triad").into_iter().flat_map(|all| all.chunks(times as usize));
        let rates = tunings.map(|seconds| rate(bytes, runs, seconds));
        rates.max_by(|a, b| a.mean.total_cmp(&b.mean)).context("no times")
    };
    let baseline = bench.baseline(
        App::Babelstream,
        ("OpenMP", |cpu| by_hand(Place::Cpu(cpu.accelerator.units))),
        |gpu| by_hand(Place::Cuda(gpu.context.ordinal())),
    )?;
    let limit = Some(bench.copy_bandwidth);
    bench.record(Measurement {
        baseline,
        limit,
        ..Measurement::new::<B>(App::Babelstream, bytes, triad)
    });
    Ok(())
}
