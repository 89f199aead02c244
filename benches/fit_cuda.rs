//! The fits on CUDA, beside the best of several tunings of `native/fit.cu`.

use anyhow::{Result, ensure};
use cudarc::driver::{LaunchConfig, PushKernelArg};
use rayon::prelude::*;
use vicugna::cuda_async as backend;
use vicugna::prelude::*;
use vicugna::{BATCH, Rows};
use vicugna_benches::{Native, batched, seconds};
use vicugna_fit::simulate::Simulation;
use vicugna_fit::{CylinderHit, Cylinders, DEFAULT_FIELD, DiskHit, Disks, Fit, Geometry, Track};

const TRACKS: usize = 960_000;
const LAYERS: u32 = 20;
const FIELD: f32 = DEFAULT_FIELD as f32;

fn main() -> Result<()> {
    let Some(native) = Native::open()? else { return Ok(()) };
    let (memory, link) = native.bandwidths()?;
    println!("copy on the device {:.0} GB/s, to the device {:.1} GB/s", memory / 1e9, link / 1e9);
    let disk = |hit: DiskHit<f32>| [&hit.position[..], &hit.covariance.0].concat();
    let cylinder = |hit: CylinderHit<f32>| [&hit.position[..], &hit.covariance.0].concat();
    compare::<Disks>(&native, "Disk", disk, [memory, link])?;
    compare::<Cylinders>(&native, "Cylinder", cylinder, [memory, link])
}

fn compare<G: Geometry>(
    native: &Native,
    surface: &str,
    numbers: fn(G::Hit<f32>) -> Vec<f32>,
    [memory, link]: [f64; 2],
) -> Result<()> {
    let device = backend::Platform::device(0)?;
    let simulation = Simulation { layers: LAYERS, field: DEFAULT_FIELD, seed: 1 };
    let sample = simulation.sample::<G, f32, _>(&device, 0, &mut vec![[0.0; 3]; TRACKS])?;
    let (rows, lists) = (sample.seeds.read()?, sample.hits.read()?);
    let seed = |track: Track<f32>| {
        [&[track.charge][..], &<[f32; 6]>::from(track.state), &track.covariance.0].concat()
    };
    let raw_seeds = batched(TRACKS, |i| rows.get(i).map(seed).unwrap_or_default());
    let raw_hits =
        batched(TRACKS, |i| lists.get(i).into_iter().flatten().flat_map(numbers).collect());

    let queue = backend::Queue::new(&device)?;
    let (seeds, hits) = (queue.to_device(sample.seeds)?, queue.to_device(sample.hits)?);
    let mut fits = backend::Aosoa::zeroed(&device, TRACKS)?;
    let ours = seconds(20, |times| {
        for _ in 0..times {
            queue.enqueue(WorkDiv::covering(TRACKS), G::task(FIELD, &seeds, &hits, &mut fits))?;
        }
        Ok(queue.wait()?)
    })?;
    let by_hand = tune(native, surface, &raw_seeds, &raw_hits, queue.to_host(fits)?.read()?)?;

    // What a fit must read, and that with the track that it must write.
    let input = (Track::<f32>::BYTES + LAYERS as usize * G::Hit::<f32>::BYTES) as f64;
    let moved = input + Track::<f32>::BYTES as f64;
    let rate = |seconds: f64| TRACKS as f64 / seconds / 1e6;
    println!(
        "{}, million tracks/s: Vicugna {:.0}, by hand {:.0}, ratio {:.3}",
        G::NAME,
        rate(ours),
        rate(by_hand),
        by_hand / ours
    );
    println!("  limits: memory {:.0}, link {:.1}", memory / moved / 1e6, link / input / 1e6);
    Ok(())
}

/// The seconds of the fastest tuning. Each must give the same fits as Vicugna.
fn tune(
    native: &Native,
    surface: &str,
    seeds: &[f32],
    hits: &[f32],
    ours: Rows<'_, Fit<f32>>,
) -> Result<f64> {
    let tunings = [(64, 1), (128, 1), (128, 6), (128, 7), (128, 8), (256, 3)].into_iter();
    let tunings: Vec<(u32, u32, u32)> = tunings
        .flat_map(|(threads, blocks)| (0..3).map(move |prefetch| (threads, blocks, prefetch)))
        .collect();
    let compile = |&(threads, blocks, prefetch): &(u32, u32, u32)| {
        let macros = [
            ("SURFACE", surface.to_owned()),
            ("THREADS", threads.to_string()),
            ("MIN_BLOCKS", blocks.to_string()),
            ("PREFETCH", prefetch.to_string()),
        ];
        native.compile(include_str!("native/fit.cu"), &macros)
    };
    let kernels = tunings.par_iter().map(compile).collect::<Result<Vec<_>>>()?;

    let stream = &native.stream;
    let (seeds, hits) = (stream.clone_htod(seeds)?, stream.clone_htod(hits)?);
    let lengths = stream.clone_htod(&vec![LAYERS; TRACKS])?;
    let (tracks, mut best) = (TRACKS as u32, f64::INFINITY);
    for ((threads, blocks, prefetch), kernel) in tunings.into_iter().zip(kernels) {
        let mut fits = stream.alloc_zeros::<f32>(TRACKS * 30)?;
        let config = LaunchConfig {
            grid_dim: (tracks.div_ceil(threads), 1, 1),
            block_dim: (threads, 1, 1),
            shared_mem_bytes: 0,
        };
        let time = native.seconds(20, || {
            let mut launch = stream.launch_builder(&kernel);
            launch
                .arg(&FIELD)
                .arg(&tracks)
                .arg(&LAYERS)
                .arg(&seeds)
                .arg(&lengths)
                .arg(&hits)
                .arg(&mut fits);
            // SAFETY: these are the kernel's parameters, with the sizes that it assumes.
            Ok(unsafe { launch.launch(config) }.map(drop)?)
        })?;
        check(&stream.clone_dtoh(&fits)?, ours)?;
        println!(
            "  {threads} threads, {blocks} blocks, prefetch {prefetch}: {} registers, {:.1} µs",
            kernel.num_regs()?,
            time * 1e6
        );
        best = best.min(time);
    }
    Ok(best)
}

fn check(native: &[f32], ours: Rows<'_, Fit<f32>>) -> Result<()> {
    for (track, fit) in ours.iter().enumerate() {
        let column = |i: usize| native[(track / BATCH * 30 + i) * BATCH + track % BATCH];
        let variance = fit.covariance[(3, 3)];
        let agrees = (column(3) - fit.state.ipt).abs() < 0.1 * variance.sqrt()
            && (column(15) / variance - 1.0).abs() < 0.02
            && (column(27) - fit.chi2).abs() < 0.02 * fit.chi2 + 0.2
            && column(28).to_bits() == LAYERS;
        ensure!(agrees, "the two versions disagree on track {track}");
    }
    Ok(())
}
