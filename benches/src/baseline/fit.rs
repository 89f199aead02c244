//! The fits by hand, in CUDA and on x86 intrinsics.

use anyhow::{Result, ensure};
use cudarc::driver::PushKernelArg;
use rayon::prelude::*;
use vicugna::{Backend, Rows};
use vicugna_fit::simulate::Sample;
use vicugna_fit::{CylinderHit, Cylinders, DEFAULT_FIELD, DiskHit, Disks, Fit, Geometry, Track};

use super::cuda::covering;
use super::{Native, batched, position};
use crate::{Rate, Timer, best_rate};

/// The hits of each track.
pub const LAYERS: u32 = 20;
/// The field.
pub const FIELD: f32 = DEFAULT_FIELD as f32;
/// The numbers in a seed, and in a fit.
pub(super) const SEED: usize = 28;
pub(super) const FIT: usize = 30;

/// A geometry that the baselines know.
pub trait Known: Geometry {
    /// Its type in `fit.cu`.
    const SURFACE: &str;

    /// A hit's numbers.
    fn numbers(hit: Self::Hit<f32>) -> Vec<f32>;
}

impl Known for Disks {
    const SURFACE: &str = "Disk";

    fn numbers(hit: DiskHit<f32>) -> Vec<f32> {
        [&hit.position[..], &hit.covariance.0].concat()
    }
}

impl Known for Cylinders {
    const SURFACE: &str = "Cylinder";

    fn numbers(hit: CylinderHit<f32>) -> Vec<f32> {
        [&hit.position[..], &hit.covariance.0].concat()
    }
}

/// Whole batches of tracks as plain numbers.
pub struct Plain {
    surface: &'static str,
    seeds: Vec<f32>,
    hits: Vec<f32>,
}

impl Plain {
    /// Those of a sample, which has whole batches of tracks with [`LAYERS`] hits.
    pub fn of<G: Known, B: Backend>(sample: &Sample<G, f32, B>) -> Result<Self> {
        let (rows, lists, tracks) = (sample.seeds.read()?, sample.hits.read()?, sample.seeds.len());
        let seed = |track: Track<f32>| {
            [&[track.charge][..], &<[f32; 6]>::from(track.state), &track.covariance.0].concat()
        };
        let hits = |i| lists.get(i).into_iter().flatten().flat_map(G::numbers).collect();
        Ok(Self {
            surface: G::SURFACE,
            seeds: batched(tracks, |i| rows.get(i).map(seed).unwrap_or_default()),
            hits: batched(tracks, hits),
        })
    }

    /// The rate of the best of 18 tunings of `fit.cu`, which must agree with `ours`.
    pub fn on_cuda(
        &self,
        timer: &dyn Timer,
        gpu: &Native,
        ours: Rows<'_, Fit<f32>>,
    ) -> Result<Rate> {
        let bounds = [(64u32, 1), (128, 1), (128, 6), (128, 7), (128, 8), (256, 3)];
        let tunings =
            bounds.into_par_iter().flat_map_iter(|bounds| [0, 1, 2].map(|ahead| (bounds, ahead)));
        let compile = |((threads, blocks), ahead): ((u32, u32), u32)| {
            let numbers = [("THREADS", threads), ("MIN_BLOCKS", blocks), ("PREFETCH", ahead)];
            let mut macros = numbers.map(|(name, number)| (name, number.to_string())).to_vec();
            macros.push(("SURFACE", self.surface.to_owned()));
            Ok((threads, gpu.compile(include_str!("../../native/fit.cu"), &macros)?))
        };
        let kernels = tunings.map(compile).collect::<Result<Vec<_>>>()?;

        let (stream, tracks) = (&gpu.stream, self.seeds.len() / SEED);
        let (seeds, hits) = (stream.clone_htod(&self.seeds)?, stream.clone_htod(&self.hits)?);
        let (lengths, count) = (stream.clone_htod(&vec![LAYERS; tracks])?, u32::try_from(tracks)?);
        // The kernel's offsets have 32 bits.
        ensure!(u32::try_from(self.hits.len()).is_ok(), "it cannot take so many tracks");
        let mut fits = stream.alloc_zeros::<f32>(tracks * FIT)?;
        let rate = best_rate(timer, tracks, &kernels, |(threads, kernel), times| {
            gpu.repeat(times, || {
                let mut launch = stream.launch_builder(kernel);
                launch.arg(&FIELD).arg(&count).arg(&LAYERS);
                launch.arg(&seeds).arg(&lengths).arg(&hits).arg(&mut fits);
                // SAFETY: these are the kernel's parameters, with the sizes that it assumes.
                Ok(unsafe { launch.launch(covering(count, *threads)) }.map(drop)?)
            })
        })?;
        check(&stream.clone_dtoh(&fits)?, ours).map(|()| rate)
    }

    /// The rate of the better form of `fit.rs` on the threads and the instruction set of `cpu`.
    #[cfg(target_arch = "x86_64")]
    pub fn on_intrinsics(
        &self,
        timer: &dyn Timer,
        cpu: &vicugna::DeviceInfo,
        ours: Rows<'_, Fit<f32>>,
    ) -> Result<Rate> {
        use vicugna::{BATCH, serial_sync};

        use super::registers::forms;

        let forms = if self.surface == Disks::SURFACE { forms::<true> } else { forms::<false> };
        let forms = cpu.accelerator.simd.map(forms).unwrap_or_default();
        ensure!(!forms.is_empty(), "it is written only for AVX2 and AVX-512");
        // This memory is aligned, and in huge pages, as that of Vicugna's fit is.
        let (host, tracks) = (serial_sync::Platform::device(0)?, self.seeds.len() / SEED);
        let seeds = serial_sync::HostBuffer::from_slice(&host, &self.seeds)?;
        let hits = serial_sync::HostBuffer::from_slice(&host, &self.hits)?;
        let mut fits = serial_sync::HostBuffer::<f32>::zeroed(&host, tracks * FIT)?;
        let (seeds, hits, fits) = (seeds.read()?, hits.read()?, fits.write()?);

        let (pool, piece) = (super::pool(cpu)?, 32 * BATCH);
        let rate = best_rate(timer, tracks, &forms, |fit, times| {
            for _ in 0..times {
                let input = hits.par_chunks(piece * hits.len() / tracks);
                let pieces = seeds.par_chunks(piece * SEED).zip(input);
                let pieces = pieces.zip(fits.par_chunks_mut(piece * FIT));
                pool.install(|| {
                    pieces.for_each(|(input, fits)| fit(FIELD, input.0, input.1, fits))
                });
            }
            Ok(())
        })?;
        check(fits, ours).map(|()| rate)
    }

    /// There is no baseline for this kind of CPU.
    #[cfg(not(target_arch = "x86_64"))]
    pub fn on_intrinsics(
        &self,
        _: &dyn Timer,
        _: &vicugna::DeviceInfo,
        _: Rows<'_, Fit<f32>>,
    ) -> Result<Rate> {
        anyhow::bail!("it is written only for AVX2 and AVX-512")
    }
}

fn check(native: &[f32], ours: Rows<'_, Fit<f32>>) -> Result<()> {
    for (track, fit) in ours.iter().enumerate() {
        let column = |i: usize| native[position(FIT, track, i)];
        let variance = fit.covariance[(3, 3)];
        let agrees = (column(3) - fit.state.ipt).abs() < 0.1 * variance.sqrt()
            && (column(15) / variance - 1.0).abs() < 0.02
            && (column(27) - fit.chi2).abs() < 0.02 * fit.chi2 + 0.2
            && [column(28), column(29)].map(f32::to_bits) == [LAYERS, 0];
        ensure!(agrees, super::Disagreement);
    }
    Ok(())
}
