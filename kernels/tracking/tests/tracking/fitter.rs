//! The program `kalman-fit`.

use std::array::from_fn;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use vicugna_app::Moments;
use vicugna_matrix::{Symmetric8, by_cholesky, dot};
use vicugna_testing::{Program, reference_data};
use vicugna_tracking::{MUON_MASS, SILICON, scattering_variance};

use crate::files::{columns, folder_with, is_slow, statuses};

pub const HEADER: &str = "track_id,plane,x,y,z,var_y,var_z\n";

/// Whether pulls from so many tracks have |mean| < 0.05 and a width within 6% of 1. A small sample
/// is allowed its statistical errors.
fn are_unit(mean: f64, width: f64, tracks: usize) -> bool {
    let error = if tracks < 5000 { 3.0 / (tracks as f64).sqrt() } else { 0.0 };
    mean.abs() < 0.05 + error && (width - 1.0).abs() < 0.06 + error
}

pub fn pulls_on_reference_data(program: Program, precision: &str) -> Result<()> {
    let (data, tracks) =
        (reference_data()?.join("telescope"), if is_slow(program) { 100 } else { 5000 });
    let text = std::fs::read_to_string(data.join("measurements.csv"))?;
    let folder = folder_with(&[(
        "in.csv",
        &text.split_inclusive('\n').take(1 + 9 * tracks).collect::<String>(),
    )])?;
    let flags = "--measurements in.csv --output out.csv --field 2,0,0 --momentum 1 --thickness 0.5";
    let report = program.report(folder.path(), &format!("{flags} --precision {precision}"))?;
    ensure!(report["tracks"] == tracks && report["failed"] == 0, "{report}");

    let fitted =
        columns::<6>(&folder.path().join("out.csv"), "track_id,plane,y,z,sigma_y,sigma_z")?;
    let mut pulls = [[Moments::default(); 2]; 9];
    for (fit, truth) in
        fitted.iter().zip(columns::<4>(&data.join("truth.csv"), "track_id,plane,y,z")?)
    {
        ensure!(fit[..2] == truth[..2]);
        (0..2)
            .for_each(|i| pulls[fit[1] as usize][i].add((fit[2 + i] - truth[2 + i]) / fit[4 + i]));
    }
    let all =
        pulls.as_flattened().iter().map(|pull| (pull.mean(), pull.width())).collect::<Vec<_>>();
    ensure!(all.iter().all(|&(mean, width)| are_unit(mean, width, tracks)), "{all:?}");
    // What a least-squares fit gives at the ends, and in the middle.
    for (plane, sigma) in [(0, 0.0373), (4, 0.0237), (8, 0.0373)] {
        ensure!((fitted[plane][4] / sigma - 1.0).abs() < 0.01, "{:?}", fitted[plane]);
    }
    Ok(())
}

pub fn pulls_when_simulated(program: Program, precision: &str) -> Result<()> {
    let tracks = if is_slow(program) { 70 } else { 10_000 };
    // The degrees of freedom are exact when q/p is either known, or measured well.
    let known = "--charge -1 --momentum-spread 0";
    for (flags, bias) in
        [("", -0.025), (known, 0.0), ("--field 0.5,-1,2 --momentum 0.4 --efficiency 0.85", 0.0)]
    {
        let arguments =
            format!("--ntrks {tracks} --precision {precision} --niter 1 --warmup 0 {flags}");
        let report = program.report(Path::new("."), &arguments)?;
        ensure!(
            report["failed"] == 0 && report["planes"] == 10 && report["holes"] != 0,
            "{report}"
        );
        let chi2 = report["chi2_per_ndf"].as_f64().context("no chi2")?;
        ensure!((chi2 - 1.0 - bias).abs() < 0.01 + 1.0 / (tracks as f64).sqrt(), "{report}");
        for (axis, plane) in (0..20).map(|k| (["y", "z"][k % 2], k / 2)) {
            let number = |key: &str| report[key][axis][plane].as_f64().unwrap_or(f64::NAN);
            ensure!(are_unit(number("pull_mean"), number("pull_width"), tracks), "{report}");
        }
    }
    Ok(())
}

/// A broken line through all 8 planes in one projection: its places, their errors and its χ².
pub fn broken_line(
    x: [f64; 8],
    hits: [Option<f64>; 8],
    noise: f64,
    kink: f64,
) -> ([f64; 8], [f64; 8], f64) {
    let kink_at = |k: usize| -> [f64; 8] {
        let (before, after) = ((x[k] - x[k - 1]).recip(), (x[k + 1] - x[k]).recip());
        from_fn(|i| {
            [(k - 1, before), (k, -before - after), (k + 1, after)]
                .iter()
                .find(|term| term.0 == i)
                .map_or(0.0, |term| term.1)
        })
    };
    let normal = Symmetric8::from_fn(|i, j| {
        f64::from(i == j && hits[i].is_some()) / noise
            + (1..7).map(|k| kink_at(k)[i] * kink_at(k)[j] / kink).sum::<f64>()
    });
    let covariance = by_cholesky(&normal).matrix;
    let places = covariance.times(hits.map(|hit| hit.unwrap_or(0.0) / noise));
    let of_hits = (0..8).flat_map(|i| hits[i].map(|hit| (hit - places[i]).powi(2) / noise));
    let chi2 = of_hits.chain((1..7).map(|k| dot(kink_at(k), places).powi(2) / kink)).sum();
    (places, from_fn(|i| covariance[(i, i)].sqrt()), chi2)
}

/// With no field the smoother is a least-squares fit. The planes are precise, unevenly spaced, far
/// from the origin and not numbered in order, the rows are mixed, and there are holes.
pub fn equals_least_squares(program: Program, precision: &str) -> Result<()> {
    let x = [0.0, 2.0, 150.0, 300.0, 301.0, 800.0, 950.0, 1100.0].map(|x| x + 5e4);
    let (noise, kink) = (4e-6, scattering_variance(0.1 / SILICON, MUON_MASS, 0.25));
    let hits = |track: usize, axis: usize| -> [Option<f64>; 8] {
        let wiggle = |k: usize| ((k * k + track + 5 * axis) as f64).sin() * 2e-3;
        from_fn(|k| (track == 0 || k != track).then(|| 300.0 + 2e-3 * x[k] + wiggle(k)))
    };
    let mut text = format!("{HEADER}9,0,{},1,2,1,1\n", x[0]);
    for (k, track) in (0..56).map(|row| (row / 7 * 3 % 8, row % 7)) {
        if let (Some(y), Some(z)) = (hits(track, 0)[k], hits(track, 1)[k]) {
            text += &format!("{track},{},{},{y},{z},{noise},{noise}\n", k * 5 % 8, x[k]);
        }
    }
    let folder = folder_with(&[("in.csv", &text)])?;
    let flags = "--measurements in.csv --output out.csv --field 0,0,0 --momentum 4 --thickness 0.1";
    let report = program.report(folder.path(), &format!("{flags} --precision {precision}"))?;
    let output = folder.path().join("out.csv");
    ensure!(
        report["holes"] == 6 && report["failed"] == 1 && statuses(&output)?[0] == "too-few-hits"
    );

    let rows = columns::<9>(&output, "track_id,plane,y,z,sigma_y,sigma_z,hole,chi2,ndf")?;
    ensure!(rows.len() == 57 && rows[0][2].is_nan());
    for (track, rows) in rows[1..].chunks(8).enumerate() {
        let lines = [0, 1].map(|axis| broken_line(x, hits(track, axis), noise, kink));
        for (k, row) in rows.iter().enumerate() {
            let is_hole = hits(track, 0)[k].is_none();
            ensure!(
                [row[0], row[1], row[6]] == [track as f64, (k * 5 % 8) as f64, f64::from(is_hole)]
            );
            ensure!(
                (row[7] - lines[0].2 - lines[1].2).abs() < 0.01
                    && row[8] == if track == 0 { 12.0 } else { 10.0 },
                "{row:?}"
            );
            for (axis, (places, sigmas, _)) in lines.iter().enumerate() {
                let errors =
                    [(row[2 + axis] - places[k]) / sigmas[k], row[4 + axis] / sigmas[k] - 1.0];
                ensure!(errors.iter().all(|error| error.abs() < 5e-3), "{row:?}: {errors:?}");
            }
        }
    }
    Ok(())
}
