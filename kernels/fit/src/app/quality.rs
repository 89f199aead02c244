//! How well fits agree with the truth.

use std::f64::consts::{PI, TAU};

use vicugna::prelude::*;
use vicugna_app::Moments;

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
    let (mut chi2, mut ndf, mut pulls) = (0.0, 0.0, [Moments::default(); 3]);
    for (fit, [ipt, phi, theta]) in fits.zip(truth).filter(|(fit, _)| fit.outcome() == Status::Ok) {
        chi2 += fit.chi2.into();
        ndf += 2.0 * f64::from(fit.hits);
        let turn = (fit.state.phi.into() - phi + PI).rem_euclid(TAU) - PI;
        for (i, error) in
            [fit.state.ipt.into() - ipt, turn, fit.state.theta.into() - theta].iter().enumerate()
        {
            pulls[i].add(error / f64::sqrt(fit.covariance[(3 + i, 3 + i)].into()));
        }
    }
    Quality {
        chi2_per_ndf: chi2 / ndf,
        pull_mean: pulls.map(Moments::mean),
        pull_width: pulls.map(Moments::width),
    }
}
