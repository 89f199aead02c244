//! How well fits agree with the truth.

use std::f64::consts::{PI, TAU};

use vicugna::prelude::*;

use crate::{Fit, Status};

/// The parameters that have pulls.
pub const PULLED: [&str; 3] = ["ipt", "phi", "theta"];

/// Over the tracks whose status is `ok`. A figure is NaN if there is nothing to base it on.
pub struct Quality {
    pub chi2_per_ndf: f64,
    pub pull_mean: [f64; 3],
    pub pull_width: [f64; 3],
}

pub fn measure<F: Float>(fits: impl Iterator<Item = Fit<F>>, truth: &[[f64; 3]]) -> Quality {
    let (mut count, mut chi2, mut ndf, mut sums, mut squares) = (0.0, 0.0, 0.0, [0.0; 3], [0.0; 3]);
    for (fit, [ipt, phi, theta]) in fits.zip(truth).filter(|(fit, _)| fit.outcome() == Status::Ok) {
        count += 1.0;
        chi2 += fit.chi2.into();
        ndf += 2.0 * f64::from(fit.hits);
        let turn = (fit.state.phi.into() - phi + PI).rem_euclid(TAU) - PI;
        for (i, error) in
            [fit.state.ipt.into() - ipt, turn, fit.state.theta.into() - theta].iter().enumerate()
        {
            let pull = error / f64::sqrt(fit.covariance[(3 + i, 3 + i)].into());
            sums[i] += pull;
            squares[i] += pull * pull;
        }
    }
    let pull_mean = sums.map(|sum| sum / count);
    let pull_width = std::array::from_fn(|i| (squares[i] / count - pull_mean[i].powi(2)).sqrt());
    Quality { chi2_per_ndf: chi2 / ndf, pull_mean, pull_width }
}
