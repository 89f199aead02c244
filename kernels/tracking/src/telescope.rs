//! The fit of tracks through a telescope, which `kalman-fit` and the function of arrays share.

use vicugna::prelude::*;

use crate::{Beam, Estimate, Fitter, Site, Status, Stepper, Summary, Uniform};

/// The most planes on a track.
pub const MAX_PLANES: usize = 1000;
/// The least variance of a measured coordinate, in mm².
pub const MIN_VARIANCE: f64 = 1e-12;
/// A coordinate with a larger variance, in mm², is not measured.
pub const MAX_VARIANCE: f64 = 1e12;
/// The largest coordinate, in mm.
pub const MAX_COORDINATE: f64 = 1e9;

#[kernel]
pub fn kalman_fit<A: Acc, F: Float>(
    acc: &A,
    stepper: Stepper<F>,
    field: Uniform<F>,
    beam: Beam<F>,
    sites: JaggedView<Site<F>>,
    mut estimates: JaggedViewMut<Estimate<F>>,
    mut summaries: AosoaViewMut<Summary<F>>,
) {
    let fitter = Fitter { stepper, field };
    for lanes in acc.lanes(sites.len()) {
        let sites = sites.rows(lanes);
        let (seed, is_seeded) = beam.seed(&fitter, &sites);
        let summary = fitter.fit(&sites, &seed, is_seeded, (&mut estimates, lanes));
        let status = Status::TooFewHits.mark(!is_seeded, summary.status);
        summaries.store(lanes, Summary { status, ..summary });
    }
}

/// Four parameters are fitted, and q/p counts as a fifth if the hits at least halve its variance.
#[device]
pub fn degrees_of_freedom(beam: Beam<f64>, measured_coordinates: u32, qop_variance: f64) -> u32 {
    let prior = (beam.spread / beam.momentum).powi(2);
    let fitted = if qop_variance < prior / 2.0 { 5 } else { 4 };
    measured_coordinates.saturating_sub(fitted)
}
