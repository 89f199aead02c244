//! The reference cases, against their expected results.

use std::f64::consts::{PI, TAU};

use anyhow::{Context, Result, ensure};
use vicugna_testing::Program;
use vicugna_testing::reference_data;

use crate::files::{FILES, Fitted, fits, read_fits};

pub fn matches_expected(program: Program) -> Result<()> {
    let mut cases = 0;
    for entry in reference_data()?.join("fit").read_dir()? {
        let entry = entry?;
        if !entry.file_name().to_string_lossy().starts_with(program.name) {
            continue;
        }
        cases += 1;
        let expected = read_fits(&entry.path().join("expected.csv"))?;
        for flags in ["--precision f32", "--precision f64 --include-data --num-streams 3"] {
            let (_, found) = fits(program, &entry.path(), &format!("{FILES} {flags}"))?;
            ensure!(found.len() == expected.len(), "{entry:?} gave {} rows", found.len());
            for (found, expected) in found.iter().zip(&expected) {
                let place = || format!("{entry:?} {flags}, track {}", expected.labels.0);
                compare(found, expected, program.name == "p2z").with_context(place)?;
            }
        }
    }
    ensure!(cases > 0, "the reference data has no case for {}", program.name);
    Ok(())
}

/// The tolerances of `docs/track-fit.md`.
fn compare(found: &Fitted, expected: &Fitted, on_disk: bool) -> Result<()> {
    ensure!(found.labels == expected.labels, "{:?} is not {:?}", found.labels, expected.labels);
    ensure!(
        (found.chi2 - expected.chi2).abs() <= 0.02 * expected.chi2 + 0.2,
        "chi2 is {}",
        found.chi2
    );
    ensure!(found.state[4].abs() <= PI, "phi is {}", found.state[4]);

    let element = |fit: &Fitted, i: usize, j: usize| fit.covariance[i * (i + 1) / 2 + j];
    let sigma = |fit: &Fitted, i: usize| element(fit, i, i).abs().sqrt();
    let has_error = |i: &usize| !(on_disk && *i == 2);
    let distance = expected.state[..3].iter().map(|x| x * x).sum::<f64>().sqrt();
    for i in 0..6 {
        let difference = found.state[i] - expected.state[i];
        let difference = if i == 4 { (difference + PI).rem_euclid(TAU) - PI } else { difference };
        let allowed = 0.1 * sigma(expected, i) + 2e-6 * if i < 3 { distance } else { 1.0 };
        ensure!(difference.abs() <= allowed, "parameter {i} is off by {difference}");
    }
    for i in (0..6).filter(has_error) {
        let ratio = sigma(found, i) / sigma(expected, i);
        ensure!((ratio - 1.0).abs() <= 0.02, "sigma {i} is {ratio} times the expected");
        for j in (0..i).filter(has_error) {
            let [a, b] =
                [found, expected].map(|fit| element(fit, i, j) / (sigma(fit, i) * sigma(fit, j)));
            ensure!((a - b).abs() <= 0.02, "correlation {i}, {j} is {a}, not {b}");
        }
    }
    Ok(())
}
