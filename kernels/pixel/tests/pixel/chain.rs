//! The chain on each backend.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use rand::{Rng, SeedableRng};
use vicugna::pipeline::{Graph, Host, Pipeline};
use vicugna::{Backend, Device, serial_sync};
use vicugna_pixel::cuts::Cuts;
use vicugna_pixel::events::{Event, Simulation};
use vicugna_pixel::raw::Payload;
use vicugna_pixel::{Capacities, Detail, Reconstruction, Setup, add_chain};
use vicugna_testing::{Compiler, record};

use crate::tables::Toy;

static CMS: LazyLock<Simulation> = LazyLock::new(|| Simulation::new(3.0, 1));

pub fn reconstruct<B: Backend, C: Backend>(
    devices: (&Device<B>, &Device<C>),
    setup: &Arc<Setup>,
    event: &Event,
) -> Result<Reconstruction> {
    let (mut graph, event) = (Graph::new(), Arc::new(event.clone()));
    let event = graph
        .add("source", devices.0, (), move |_, ()| std::future::ready(Ok(Host(event.clone()))));
    let found = add_chain(&mut graph, devices, (setup, Detail::Hits), event);
    let pipeline = Pipeline::new(1, 1, vec![(1.0, graph.finish("test", found))])?;
    Ok(pipeline.run([0]).next().context("no event")?.result?)
}

fn cms(capacities: Capacities) -> Result<Arc<Setup>> {
    Ok(Setup::new(CMS.detector().clone(), Cuts { capacities, ..Cuts::cms() })?)
}

type Sets = (BTreeSet<(u32, u32)>, BTreeSet<Vec<u32>>);

/// Its clusters, and its tracks.
fn sets(found: &Reconstruction) -> Sets {
    let tracks = found.tracks.iter().map(|(track, _)| track.words().to_vec());
    (found.hits.iter().map(|hit| (hit.word, hit.charge)).collect(), tracks.collect())
}

fn ensure_alike(found: &Reconstruction, expected: &Reconstruction) -> Result<()> {
    let ((clusters, tracks), (their_clusters, their_tracks)) = (sets(found), sets(expected));
    ensure!(clusters == their_clusters && their_tracks.len() > 50);
    ensure!(200 * tracks.symmetric_difference(&their_tracks).count() <= their_tracks.len());
    ensure!((found.vertices[0].z - expected.vertices[0].z).abs() < 1e-3);
    Ok(())
}

/// Also with the hits made on one device, and the tracks on the other.
pub fn agrees_with_serial<B: Backend>(device: &Device<B>) -> Result<()> {
    let (serial, setup) = (&serial_sync::Platform::device(0)?, cms(Capacities::default())?);
    let is_slow = cfg!(debug_assertions) || device.info().accelerator.sanitizes;
    let event = Simulation::new(if is_slow { 3.0 } else { 50.0 }, 1).event(0);
    let expected = reconstruct((serial, serial), &setup, &event)?;
    ensure_alike(&reconstruct((device, device), &setup, &event)?, &expected)?;
    ensure_alike(&reconstruct((serial, device), &setup, &event)?, &expected)?;
    let nothing = reconstruct((device, device), &setup, &Event::default())?;
    ensure!(nothing.counts == Default::default());
    Ok(())
}

pub fn grows_or_fails<B: Backend>(device: &Device<B>) -> Result<()> {
    let (serial, event) = (&serial_sync::Platform::device(0)?, CMS.event(1));
    let expected = reconstruct((serial, serial), &cms(Capacities::default())?, &event)?;
    let tiny = Capacities { clusters: 7, doublets: 0, links: 3, tuples: 1, limit: 1 << 20 };
    ensure_alike(&reconstruct((device, device), &cms(tiny)?, &event)?, &expected)?;

    let refused = reconstruct((device, device), &cms(Capacities { limit: 99, ..tiny })?, &event);
    let message = refused.err().context("it fitted")?.to_string();
    ensure!(
        message.contains("event 0 failed in module `clusters`") && message.contains("99 clusters"),
        "{message}"
    );
    Ok(())
}

pub fn counts_corrupt_words<B: Backend>(device: &Device<B>) -> Result<()> {
    let (setup, mut event) = (cms(Capacities::default())?, CMS.event(2));
    let clean = reconstruct((device, device), &setup, &event)?;
    // An error word, a double column and a link that do not exist, and padding.
    let good = 1 << 26 | 1 << 21 | 2 << 8 | 99;
    event
        .payloads
        .push(Payload::new(9, &[1 << 26 | 29 << 21, good | 26 << 16, good | 62 << 26, 0]));
    // A FED that does not exist, a wrong checksum, a payload cut short, and an empty one.
    event.payloads.extend([500, 9].map(|fed| Payload::new(fed, &[good; 4])));
    event.payloads.push(Payload::new(9, &[0, 0, 1 << 26 | 29 << 21, 0]));
    let last = event.payloads.len() - 1;
    event.payloads[last - 1].data[3] |= 4;
    event.payloads[last].data.remove(1);
    event.payloads.push(Payload { sender: 9, data: Vec::new() });

    let found = reconstruct((device, device), &setup, &event)?;
    ensure!((clean.counts.corrupt_words, clean.counts.corrupt_payloads) == (0, 0));
    ensure!(
        (found.counts.corrupt_words, found.counts.corrupt_payloads) == (3 + 4 + 4 + 1, 3),
        "{:?}",
        found.counts
    );
    ensure!(sets(&found) == sets(&clean));
    Ok(())
}

/// Flipped bits, random words and cut payloads. `VICUGNA_FUZZ_COUNT` sets the number of events.
pub fn accounts_for_every_damaged_word<B: Backend>(device: &Device<B>) -> Result<()> {
    let (serial, toy) = (&serial_sync::Platform::device(0)?, Toy::new()?);
    let (layouts, clean) =
        ([cms(Capacities::default())?, toy.setup], Simulation::new(0.0, 1).event(0));
    for seed in 0..std::env::var("VICUGNA_FUZZ_COUNT").map_or(Ok(4), |count| count.parse())? {
        let (mut rng, mut event) = (rand_pcg::Pcg64Mcg::seed_from_u64(seed), clean.clone());
        let rate = rng.random_range(0.0..0.6f64).powi(2);
        for Payload { data: words, .. } in &mut event.payloads {
            for word in words.iter_mut() {
                let damage = if rng.random() { rng.random() } else { 1 << rng.random_range(0..64) };
                *word ^= if rng.random_bool(rate) { damage } else { 0 };
            }
            if rng.random_bool(rate) {
                words.truncate(rng.random_range(0..words.len()));
            }
        }
        let pairs = event.payloads.iter().flat_map(Payload::body);
        let words = pairs.flat_map(|pair| [*pair as u32, (pair >> 32) as u32]);
        let setup = &layouts[seed as usize % 2];
        let [found, expected] = [
            reconstruct((device, device), setup, &event).context(seed)?,
            reconstruct((serial, serial), setup, &event).context(seed)?,
        ];
        let counted = found.counts.digis + found.counts.corrupt_words + found.counts.masked_words;
        ensure!(counted == words.filter(|word| *word != 0).count(), "{seed}: {:?}", found.counts);
        ensure!(sets(&found).0 == sets(&expected).0, "{seed}: the clusters differ");
    }
    Ok(())
}

pub fn compiles(compiler: Compiler) -> Result<()> {
    let kernels = record(|queue| {
        let (toy, devices) = (Toy::new()?, (queue.device(), queue.device()));
        reconstruct(devices, &cms(Capacities::default())?, &CMS.event(0))?;
        reconstruct(devices, &toy.setup, &Event::default()).map(drop)
    })?;
    ensure!(kernels.len() == 19, "{} kernels", kernels.len());
    kernels.iter().try_for_each(|kernel| compiler.accepts(kernel))
}
