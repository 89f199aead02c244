//! `p2z` and `p2r`, with and without transfers.

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Aosoa, BATCH, HostAosoa, Jagged, Queue, Rows, serial_sync};
use vicugna_fit::simulate::{Sample, Simulation};
use vicugna_fit::{DEFAULT_FIELD, Fit, Geometry, Status, Track};

use super::{App, Bench, Measurement, Transfers};
use crate::baseline::fit::{FIELD, Known, LAYERS, Plain};
use crate::{Rate, Timer};

const TRACKS: usize = 960_000;
const SIMULATION: Simulation = Simulation { layers: LAYERS, field: DEFAULT_FIELD, seed: 1 };
/// One queue copies in while the other copies out.
const QUEUES: usize = 2;

/// Each track's true 1/pT, φ and θ.
type Truth = [[f64; 3]];

pub fn measure<G: Known, B: Backend>(bench: &mut Bench<'_, '_, B>, app: App) -> Result<()> {
    let (clock, queue, hit_bytes) =
        (bench.clock, bench.queue, LAYERS as usize * G::Hit::<f32>::BYTES);
    let tracks = bench.size(TRACKS, QUEUES * BATCH, hit_bytes + size_of::<[u32; 2]>());
    // What a fit must read, and that with the track that it must write.
    let input = Track::<f32>::BYTES + hit_bytes;
    let moved = input + Track::<f32>::BYTES;
    bench.check_memory([3 * tracks * moved, 2 * tracks * moved])?;

    let mut truth = vec![[0.0; 3]; tracks];
    let sample = SIMULATION.sample::<G, f32, B>(queue.device(), 0, &mut truth)?;
    let plain = Plain::of(&sample)?;
    let (seeds, hits) = (queue.to_device(sample.seeds)?, queue.to_device(sample.hits)?);
    let mut fits = Aosoa::zeroed(queue.device(), tracks)?;
    let rate = clock.rate(tracks, &mut |times| {
        for _ in 0..times {
            queue.enqueue(WorkDiv::covering(tracks), G::task(FIELD, &seeds, &hits, &mut fits))?;
        }
        Ok(queue.wait()?)
    })?;
    drop((seeds, hits));
    let fits = queue.to_host(fits)?;
    let ours = fits.read()?;
    check(ours, &truth)?;
    let baseline = bench.baseline(
        app,
        ("intrinsics", |cpu| plain.on_intrinsics(&clock, cpu, ours)),
        |gpu| plain.on_cuda(&clock, gpu, ours),
    )?;
    let limit = Some(bench.copy_bandwidth / moved as f64);
    bench.record(Measurement {
        baseline,
        limit,
        ..Measurement::new(bench.backend(), app, tracks, rate)
    });
    drop(plain);

    let Some(limit) = bench.link_bandwidth.map(|link| link / input as f64) else { return Ok(()) };
    for transfers in [Transfers::Pinned, Transfers::Pageable] {
        let rate = with_transfers::<G, B>(bench, transfers, &mut truth)?;
        let alone = Measurement::new(bench.backend(), app, tracks, rate);
        bench.record(Measurement { transfers, limit: Some(limit), ..alone });
    }
    Ok(())
}

/// One queue's share of the tracks, in ordinary memory, in pinned memory and on the device.
struct Share<G: Geometry, B: Backend> {
    queue: Queue<B>,
    pageable: Option<Sample<G, f32, serial_sync::Backend>>,
    pinned: Sample<G, f32, B>,
    seeds: Aosoa<Track<f32>, B>,
    hits: Jagged<G::Hit<f32>, B>,
    fits: Aosoa<Fit<f32>, B>,
    fetched: HostAosoa<Fit<f32>, B>,
}

impl<G: Geometry, B: Backend> Share<G, B> {
    fn enqueue(&mut self) -> Result<()> {
        let Self { queue, seeds, hits, fits, .. } = self;
        if let Some(sample) = &self.pageable {
            (*seeds, *hits) = (queue.import(&sample.seeds)?, queue.import(&sample.hits)?);
        } else {
            queue.copy(&self.pinned.seeds, seeds)?;
            queue.copy(&self.pinned.hits, hits)?;
        }
        queue.enqueue(WorkDiv::covering(seeds.len()), G::task(FIELD, seeds, hits, fits))?;
        Ok(queue.copy(fits, &mut self.fetched)?)
    }
}

fn with_transfers<G: Geometry, B: Backend>(
    bench: &Bench<'_, '_, B>,
    transfers: Transfers,
    truth: &mut Truth,
) -> Result<Rate> {
    let (device, tracks, is_pageable) =
        (bench.queue.device(), truth.len(), transfers == Transfers::Pageable);
    let host = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    let mut shares = Vec::new();
    for (k, truth) in truth.chunks_mut(tracks / QUEUES).enumerate() {
        let first = k * truth.len();
        let pinned = SIMULATION.sample::<G, f32, B>(device, first, truth)?;
        let fits = Aosoa::zeroed(device, truth.len())?;
        shares.push(Share {
            queue: Queue::new(device)?,
            pageable: is_pageable
                .then(|| SIMULATION.sample(host.device(), first, truth))
                .transpose()?,
            seeds: Aosoa::like(device, &pinned.seeds)?,
            hits: Jagged::like(device, &pinned.hits)?,
            fetched: HostAosoa::like(device, &fits)?,
            pinned,
            fits,
        });
    }
    let rate = bench.clock.rate(tracks, &mut |times| {
        for _ in 0..times {
            shares.iter_mut().try_for_each(Share::enqueue)?;
            if is_pageable {
                shares.iter().try_for_each(|share| host.import(&share.fetched).map(drop))?;
            }
        }
        Ok(shares.iter().try_for_each(|share| share.queue.wait())?)
    })?;
    for (share, truth) in shares.iter().zip(truth.chunks(tracks / QUEUES)) {
        check(share.fetched.read()?, truth)?;
    }
    Ok(rate)
}

fn check(fits: Rows<'_, Fit<f32>>, truth: &Truth) -> Result<()> {
    for (track, (fit, [ipt, ..])) in fits.iter().zip(truth).enumerate() {
        let pull = (fit.state.ipt - *ipt as f32) / fit.covariance[(3, 3)].sqrt();
        let is_right = fit.outcome() == Status::Ok && fit.hits == LAYERS && pull.abs() < 8.0;
        ensure!(is_right, "the fit of track {track} is wrong");
    }
    Ok(())
}
