//! Simulated tracks, whose truth is known.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use vicugna_testing::Program;
use vicugna_testing::Skip;

use crate::files::fits;

fn check_statistics(report: &Value) -> Result<()> {
    let is_near =
        |value: &Value, goal: f64| value.as_f64().is_some_and(|x| (x - goal).abs() < 0.05);
    let has_good_pull = |name| {
        is_near(&report["pull_mean"][name], 0.0) && is_near(&report["pull_width"][name], 1.0)
    };
    let is_good = ["ipt", "phi", "theta"].into_iter().all(has_good_pull)
        && is_near(&report["chi2_per_ndf"], 1.0);
    ensure!(is_good && report["failed"] == 0, "{report:#}");
    Ok(())
}

fn require_release() -> Result<(), Skip> {
    if cfg!(debug_assertions) { Err(Skip("too slow without --release".to_owned())) } else { Ok(()) }
}

pub fn default_sample(program: Program) -> Result<()> {
    require_release()?;
    let report = program.report(Path::new("."), "--niter 1 --warmup 0")?;
    ensure!(report["tracks"] == 960_000 && report["layers"] == 20, "{report:#}");
    ensure!(report["backend"] == program.target.kind.name(), "{report:#}");
    ensure!(program.target.simd.is_none_or(|simd| report["simd"] == simd.name()), "{report:#}");
    check_statistics(&report)
}

pub fn any_field(program: Program) -> Result<()> {
    require_release()?;
    for flags in ["--field 0", "--field -2", "--field 20 --precision f64", "--nlayer 35 --seed 7"] {
        check_statistics(
            &program.report(Path::new("."), &format!("--nevts 2 --niter 1 {flags}"))?,
        )?;
    }
    Ok(())
}

/// A track's result does not depend on how many there are, nor on the queues.
pub fn any_count(program: Program) -> Result<()> {
    let fits = |count, flags| {
        fits(
            program,
            Path::new("."),
            &format!("--nevts 1 --ntrks {count} --niter 1 --warmup 1 {flags}"),
        )
    };
    let (_, all) = fits(131, "")?;
    for (count, flags) in [
        (0, ""),
        (1, "--num-streams 5"),
        (31, ""),
        (33, "--include-data"),
        (100, "--num-streams 3"),
        (131, "--tune"),
    ] {
        let (report, some) = fits(count, flags)?;
        ensure!(
            some == all[..count] && report["tracks"] == count,
            "{count} tracks with {flags:?} differ"
        );
    }
    Ok(())
}
