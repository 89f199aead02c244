//! The fit on a device.

use std::time::Duration;

use vicugna::prelude::*;
use vicugna::{Aosoa, Error, HostAosoa, HostJagged, Queue};

use super::options::Options;
use super::tracks::{Layer, Track};
use crate::telescope::kalman_fit;
use crate::{Beam, Estimate, Stepper, Summary, Uniform};

/// The results for some tracks.
pub struct Fits<F: Float, B: Backend> {
    /// Relative to each track's origin.
    pub estimates: HostJagged<Estimate<F>, B>,
    pub summaries: HostAosoa<Summary<F>, B>,
    /// For one run.
    pub time: Duration,
}

pub fn fit<F: Float, B: Backend>(
    queue: &Queue<B>,
    options: &Options,
    layers: &[Layer],
    tracks: &[Track],
) -> Result<Fits<F, B>, Error> {
    let device = queue.device();
    let lengths: Vec<_> = tracks.iter().map(|track| track.span().len() as u32).collect();
    let mut sites = HostJagged::with_lengths(device, &lengths)?;
    let mut lists = sites.write()?;
    for (row, track) in tracks.iter().enumerate() {
        let mut sites = track.sites::<F>(layers, options.material()).enumerate();
        sites.try_for_each(|(k, site)| lists.set(row, k, site))?;
    }
    let sites = queue.to_device(sites)?;
    let mut estimates = queue.to_device(HostJagged::with_lengths(device, &lengths)?)?;
    let mut summaries = Aosoa::zeroed(device, tracks.len())?;

    let [momentum, spread, charge, mass] =
        [options.momentum, options.momentum_spread, options.charge.unwrap_or(0.0), options.mass]
            .map(F::of);
    let (stepper, beam) =
        (Stepper { mass, ..Stepper::default() }, Beam { momentum, spread, charge });
    let field = Uniform(options.field.map(F::of));
    let time = options.runs.time(options.measurements.is_some(), queue, tracks.len(), |rows| {
        let task =
            kalman_fit::task::<F>(stepper, field, beam, &sites, &mut estimates, &mut summaries);
        queue.enqueue(WorkDiv::covering(rows), task)
    })?;
    Ok(Fits { estimates: queue.to_host(estimates)?, summaries: queue.to_host(summaries)?, time })
}
