//! The tracks to fit, from files or the simulation, in one part for each queue.

use std::ops::Range;

use vicugna::prelude::*;
use vicugna::{BATCH, Device, Error, HostAosoa, HostJagged, Lists, Shape};

use super::files::{self, Tracks};
use super::options::Options;
use crate::simulate::{Sample, Simulation};
use crate::{Fit, Geometry, Track};

/// One sample for each queue.
pub type Samples<G, F, B> = Vec<Sample<G, F, B>>;

/// What stays on the host.
pub struct Input {
    origin: Origin,
    /// The most hits on a track.
    pub layers: u32,
}

enum Origin {
    /// Each track's id.
    Files(Vec<i64>),
    /// Each track's true 1/pT, φ and θ.
    Simulation(Vec<[f64; 3]>),
}

impl Input {
    pub fn load<G: Geometry, F: Float, B: Backend>(
        device: &Device<B>,
        options: &Options,
    ) -> anyhow::Result<(Self, Samples<G, F, B>)> {
        if let (Some(tracks), Some(hits)) = (&options.tracks, &options.hits) {
            return Self::from_tracks(device, options, files::read(tracks, hits)?);
        }
        let tracks = u128::from(options.nevts) * u128::from(options.ntrks);
        let hit_bytes = tracks as f64 * f64::from(options.nlayer) * G::Hit::<F>::BYTES as f64;
        // A few tracks still take a whole batch.
        let padding = tracks.next_multiple_of(BATCH as u128) as f64 / tracks.max(1) as f64;
        check_memory::<F, B>(device, options, tracks, hit_bytes * padding)?;

        let simulation =
            Simulation { layers: options.nlayer, field: options.field, seed: options.seed };
        let mut truth = vec![[0.0; 3]; usize::try_from(tracks)?];
        let parts = parts::<G, F, B>(device, options, truth.len(), |_| options.nlayer)
            .into_iter()
            .map(|part| simulation.sample(device, part.start, &mut truth[part]));
        let samples = parts.collect::<Result<_, _>>()?;
        Ok((Self { origin: Origin::Simulation(truth), layers: options.nlayer }, samples))
    }

    fn from_tracks<G: Geometry, F: Float, B: Backend>(
        device: &Device<B>,
        options: &Options,
        Tracks { ids, seeds, hits }: Tracks<F>,
    ) -> anyhow::Result<(Self, Samples<G, F, B>)> {
        let lengths =
            hits.iter().map(|hits| u32::try_from(hits.len())).collect::<Result<Vec<_>, _>>()?;
        let hit_bytes = Lists::<G::Hit<F>>::new(&lengths).bytes();
        check_memory::<F, B>(device, options, ids.len() as u128, hit_bytes as f64)?;

        let sample = |part: Range<usize>| -> Result<_, Error> {
            let mut packed = HostJagged::with_lengths(device, &lengths[part.clone()])?;
            let mut lists = packed.write()?;
            for (row, hits) in hits[part.clone()].iter().enumerate() {
                hits.iter()
                    .enumerate()
                    .try_for_each(|(k, hit)| lists.set(row, k, G::pack(*hit)))?;
            }
            Ok(Sample { seeds: HostAosoa::from_slice(device, &seeds[part])?, hits: packed })
        };
        let parts = parts::<G, F, B>(device, options, ids.len(), |track| lengths[track]);
        let samples = parts.into_iter().map(sample).collect::<Result<_, _>>()?;
        Ok((
            Self { origin: Origin::Files(ids), layers: lengths.into_iter().max().unwrap_or(0) },
            samples,
        ))
    }

    pub fn tracks(&self) -> usize {
        match &self.origin {
            Origin::Files(ids) => ids.len(),
            Origin::Simulation(truth) => truth.len(),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = i64> {
        (0..self.tracks()).map(|index| match &self.origin {
            Origin::Files(ids) => ids[index],
            Origin::Simulation(_) => index as i64,
        })
    }

    pub fn truth(&self) -> Option<&[[f64; 3]]> {
        match &self.origin {
            Origin::Files(_) => None,
            Origin::Simulation(truth) => Some(truth),
        }
    }
}

/// The charge of each track, which the device does not send back.
pub fn charges<G: Geometry, F: Float, B: Backend>(
    samples: &[Sample<G, F, B>],
) -> Result<Vec<i8>, Error> {
    let mut all = Vec::new();
    for sample in samples {
        all.extend(sample.seeds.read()?.iter().map(|seed| seed.charge.into() as i8));
    }
    Ok(all)
}

/// The tracks of each queue, in whole batches. There are more than asked for if a kernel could not
/// take so much at once.
fn parts<G: Geometry, F: Float, B: Backend>(
    device: &Device<B>,
    options: &Options,
    tracks: usize,
    hits_on: impl Fn(usize) -> u32,
) -> Vec<Range<usize>> {
    let share = tracks.div_ceil(options.streams()).next_multiple_of(BATCH);
    // This bounds a row's part of each collection, with its length.
    vicugna_app::parts(tracks, share, device.info().max_view_bytes, |track| {
        let hits = hits_on(track) as usize * G::Hit::<F>::BYTES;
        (hits + size_of::<[u32; 2]>()).max(Track::<F>::BYTES).max(Fit::<F>::BYTES)
    })
}

fn check_memory<F: Float, B: Backend>(
    device: &Device<B>,
    options: &Options,
    tracks: u128,
    hit_bytes: f64,
) -> anyhow::Result<()> {
    let data =
        tracks as f64 * (Track::<F>::BYTES + Fit::<F>::BYTES + size_of::<u32>()) as f64 + hit_bytes;
    let copies = if options.include_data && device.info().shares_host_memory { 2.0 } else { 1.0 };
    let host = data * copies + tracks as f64 * size_of::<[f64; 4]>() as f64;
    let (what, advice) =
        (format!("{tracks} tracks with their hits"), "fit fewer tracks or layers at a time");
    vicugna_app::check_memory(device, &what, [host, data], advice)
}
