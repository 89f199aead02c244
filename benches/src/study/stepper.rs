//! `rkn`, which bandwidth does not limit.

use anyhow::Result;
use vicugna::{BATCH, Backend, Record};
use vicugna_tracking::Flight;

use super::{App, Bench, Measurement};
use crate::baseline::rkn::Trip;

/// The scalar baseline takes a tenth of a second for these.
const TRACKS_PER_THREAD: usize = 10_000;
const TRACKS_ON_A_GPU: usize = 1_000_000;

pub fn measure<B: Backend>(bench: &mut Bench<'_, '_, B>) -> Result<()> {
    let (clock, units, bytes) = (bench.clock, bench.info().accelerator.units, Flight::<f32>::BYTES);
    let usual = if B::IS_NATIVE { TRACKS_PER_THREAD * units } else { TRACKS_ON_A_GPU };
    let tracks = bench.size(usual, BATCH, bytes);
    // The baseline in CUDA has room for covariances.
    bench.check_memory([8 * tracks * bytes, 15 * tracks * bytes])?;
    let trip = Trip::<f32>::new(tracks, false);
    let (rate, ours) = trip.ours(&clock, bench.queue)?;
    let baseline = bench.baseline(
        App::Rkn,
        ("scalar Rust", |cpu| trip.in_scalars(&clock, cpu, &ours)),
        |gpu| trip.on_cuda(&clock, gpu, &ours),
    )?;
    bench.record(Measurement {
        baseline,
        ..Measurement::new(bench.backend(), App::Rkn, tracks, rate)
    });
    Ok(())
}
