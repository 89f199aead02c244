//! `kalman-fit`: tracks through a telescope.

mod fit;
mod options;
mod results;
mod simulate;
mod tracks;

use rayon::prelude::*;
use vicugna::prelude::*;
use vicugna::{BATCH, Queue, with_backend};
use vicugna_app::{Hardware, parts};

use super::part_bytes;
use crate::Estimate;
use crate::telescope::kalman_fit;
pub use options::Options;
use results::Results;
use tracks::Track;

/// Runs the program in the precision `F`, and gives what it prints.
pub fn outcome<F: Float>(options: &Options) -> anyhow::Result<String> {
    if let Some(language) = options.emit {
        return Ok(language.write(&kalman_fit::trace::<F>()?));
    }
    with_backend!(options.placement.kind::<F>()?, B => run::<F, B>(options))
}

fn run<F: Float, B: Backend>(options: &Options) -> anyhow::Result<String> {
    let device = options.placement.open::<B>("kalman-fit")?;
    let queue = Queue::new(&device)?;
    let (layers, measured) = match &options.measurements {
        Some(path) => tracks::read(path)?,
        None => (simulate::layers(options), Vec::new()),
    };
    let mut results = Results::new(options, &layers)?;

    // This bounds a track's part of each collection, with its length.
    let bytes_for = |sites: usize| (sites + 1) * Estimate::<F>::BYTES;
    let mut process = |tracks: &[Track]| -> anyhow::Result<()> {
        let fits = fit::fit::<F, B>(&queue, options, &layers, tracks)?;
        results.time += fits.time;
        let estimates = fits.estimates.read()?;
        for (row, summary) in fits.summaries.read()?.iter().enumerate() {
            let estimates: Vec<_> = estimates.get(row).into_iter().flatten().collect();
            results.add(&tracks[row], summary, &estimates)?;
        }
        Ok(())
    };
    if options.measurements.is_some() {
        let bytes_of = |track: usize| bytes_for(measured[track].span().len());
        let all = parts(measured.len(), usize::MAX, part_bytes(&device), bytes_of);
        all.into_iter().try_for_each(|part| process(&measured[part]))?;
    } else {
        let at_once = (part_bytes(&device) / bytes_for(layers.len()) / BATCH).max(1) * BATCH;
        for first in (0..options.ntrks).step_by(at_once) {
            let numbers = (first..options.ntrks.min(first + at_once as u64)).into_par_iter();
            process(&numbers.map(|k| simulate::track(options, &layers, k)).collect::<Vec<_>>())?;
        }
    }
    Ok(results.finish(Hardware::of(&device))?)
}
