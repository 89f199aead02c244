//! `kalman-fit` and `pixeltrack`, which have no baseline. Each run is a whole run of the program.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use vicugna::Backend;
use vicugna_tracking::app::telescope;

use super::{App, Bench, Measurement, Transfers};
use crate::Rate;

const TRACKS: usize = 100_000;
const EVENTS_PER_CORE: usize = 8;
const EVENTS_ON_A_GPU: usize = 1000;

/// Runs a program, and gives its report.
fn run<B: Backend>(
    bench: &Bench<'_, '_, B>,
    program: fn(&str) -> Result<String>,
    flags: &str,
) -> Result<Value> {
    let backend = bench.backend();
    let device = bench.queue.device().index();
    let printed = program(&format!("--backend {backend} --device {device} --format json {flags}"))?;
    let report: Value = serde_json::from_str(&printed)?;
    ensure!(report["failed"] == 0, "{} have failed", report["failed"]);
    Ok(report)
}

fn fit_in_f32(flags: &str) -> Result<String> {
    telescope::outcome::<f32>(&vicugna_app::parse(flags)?)
}

pub fn kalman_fit<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<()> {
    let (tracks, times) = (bench.size(TRACKS, 100, 1), if B::IS_NATIVE { 1 } else { 10 });
    let flags = format!("--precision f32 --ntrks {tracks} --warmup 1 --niter {times}");
    let seconds = bench.clock.collect(|| {
        let report = run(bench, fit_in_f32, &flags)?;
        let quality = report["chi2_per_ndf"].as_f64().unwrap_or(f64::NAN);
        ensure!((quality - 1.0).abs() < 0.3, "chi2/ndf is {quality}");
        Ok(tracks as f64 / report["tracks_per_second"].as_f64().context("no rate")?)
    })?;
    let rate = Rate::of(tracks, &seconds);
    bench.record(Measurement::new(bench.backend(), App::KalmanFit, tracks, rate));
    Ok(())
}

/// Raw data always goes to the device, and here the tracks come back.
pub fn pixeltrack<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let events =
        bench.size(if B::IS_NATIVE { EVENTS_PER_CORE * cores } else { EVENTS_ON_A_GPU }, 1, 1);
    let flags = format!("--transfer --maxEvents {events} --warmupEvents {}", events.div_ceil(8));
    let seconds = bench.clock.collect(|| {
        let report = run(bench, vicugna_pixel::app::report, &flags)?;
        let tracks = report["totals"]["tracks"].as_u64().unwrap_or(0);
        ensure!(tracks > 50 * events as u64, "it found only {tracks} tracks");
        Ok(events as f64 / report["events_per_second"].as_f64().context("no rate")?)
    })?;
    let rate = Rate::of(events, &seconds);
    let transfers =
        if bench.link_bandwidth.is_some() { Transfers::Pinned } else { Transfers::None };
    bench.record(Measurement {
        transfers,
        ..Measurement::new(bench.backend(), App::Pixeltrack, events, rate)
    });
    Ok(())
}
