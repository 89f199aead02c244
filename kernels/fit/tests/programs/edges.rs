//! Inputs at the edges of the mathematics.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use anyhow::{Result, ensure};
use vicugna_testing::Program;

use crate::files::{FILES, NOISE, PRIOR, fits, write_input};

/// Tracks along −x with no curvature, through hits on both sides of φ = ±π.
pub fn straight_at_pi(program: Program) -> Result<()> {
    let tracks =
        format!("1,1,-1,0,1,0,{PI},{FRAC_PI_4},{PRIOR}\n2,-1,-1,0,1,0,-{PI},{FRAC_PI_4},{PRIOR}\n");
    let hit =
        |k: i32| format!("1,-{k},0,{k},{NOISE}\n2,-{k},{},{k},{NOISE}\n", f64::from(k - 1) * 1e-4);
    let folder = write_input(&tracks, &(2..30).map(hit).collect::<String>())?;
    for flags in ["", "--field 0", "--precision f64"] {
        let (_, fits) = fits(program, folder.path(), &format!("{FILES} {flags}"))?;
        for (fit, true_phi) in fits.iter().zip([PI, PI - 1e-4]) {
            let [x, _, z, ipt, phi, _] = fit.state;
            let turn = (phi - true_phi + PI).rem_euclid(TAU) - PI;
            ensure!(fit.labels.1 == "ok" && fit.labels.2 == 28 && fit.chi2 < 0.1, "{fit:?}");
            ensure!(
                (x + 29.0).abs() < 1e-3 && (z - 29.0).abs() < 1e-3 && ipt.abs() < 1e-4,
                "{fit:?}"
            );
            ensure!(phi.abs() <= PI && turn.abs() < 1e-5, "{fit:?}");
        }
    }
    Ok(())
}

/// A seed comes back whole if it has no hit, or fails at its first.
pub fn no_hits(program: Program) -> Result<()> {
    let tracks: String = [7, 5, 9].map(|id| format!("{id},-1,1,2,3,0.5,1,0.75,{PRIOR}\n")).concat();
    let folder = write_input(
        &tracks,
        &format!("5,2,3.5,5,{NOISE}\n9,2,3.5,5,-1,0,-1,0,0,-1\n9,3,5,7,{NOISE}\n"),
    )?;
    let (report, fits) = fits(program, folder.path(), FILES)?;
    let labels: Vec<_> =
        fits.iter().map(|fit| (fit.labels.0, fit.labels.1.as_str(), fit.labels.2)).collect();
    ensure!(
        labels == [(7, "ok", 0), (5, "ok", 1), (9, "diverged", 0)] && report["failed"] == 1,
        "{labels:?}"
    );
    let prior = PRIOR.split(',').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    for fit in [&fits[0], &fits[2]] {
        ensure!(
            fit.state == [1.0, 2.0, 3.0, 0.5, 1.0, 0.75]
                && fit.covariance == prior
                && fit.chi2 == 0.0,
            "{fit:?}"
        );
    }
    Ok(())
}

pub fn no_tracks(program: Program) -> Result<()> {
    let (report, fits) = fits(program, write_input("", "")?.path(), FILES)?;
    ensure!(
        fits.is_empty() && report["tracks"] == 0 && report["tracks_per_second"] == 0.0,
        "{report:#}"
    );
    Ok(())
}
