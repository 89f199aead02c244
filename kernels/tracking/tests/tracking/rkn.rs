//! The program `rkn`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use vicugna_matrix::{dot, scaled};
use vicugna_testing::{Compiler, Program};
use vicugna_tracking::Free;

use crate::files::{columns, folder_with, is_slow, small_map, statuses};
use crate::helix::{distance, helix};

pub const HEADER: &str = "track_id,q,x,y,z,px,py,pz\n";

pub fn closes(program: Program, precision: &str) -> Result<()> {
    let (size, tracks) = if is_slow(program) { ("--ntrks 37", 37) } else { ("", 10_000) };
    for flags in ["", "--covariance"] {
        let arguments = format!("{size} {flags} --precision {precision} --niter 1 --warmup 0");
        let report = program.report(Path::new("."), &arguments)?;
        let number = |key: &str| report[key].as_f64().context(key.to_owned());
        ensure!(report["tracks"] == tracks && report["failed"] == 0, "{report}");
        ensure!((number("mean_steps")? - 201.0).abs() < 2.0, "{report}");
        ensure!(
            number("max_closure_mm")? < if precision == "f32" { 0.02 } else { 1e-3 },
            "{report}"
        );
        ensure!(flags.is_empty() || number("max_covariance_closure")? < 1e-4, "{report}");
    }
    Ok(())
}

pub fn own_tracks(program: Program, precision: &str) -> Result<()> {
    let tracks =
        format!("{HEADER}7,1,1,2,3,0.3,0.4,1.2\n-3,-1,0,0,0,0,0,-5\n7,-1,9,9,9,0.00001,0,0\n");
    let (folder, field) = (folder_with(&[("in.csv", &tracks)])?, [0.0, 0.0, -3.0]);
    let flags =
        "--tracks in.csv --output out.csv --path -800 --field 0,0,-3 --covariance --step-limit 200";
    let report = program.report(folder.path(), &format!("{flags} --precision {precision}"))?;
    let output = folder.path().join("out.csv");
    ensure!(
        statuses(&output)? == ["ok", "ok", "step-limit"] && report["failures"]["step-limit"] == 1
    );

    let rows = columns::<10>(&output, "track_id,q,x,y,z,px,py,pz,c00,closure")?;
    for (row, given) in
        rows.iter().zip(columns::<8>(&folder.path().join("in.csv"), HEADER.trim())?).take(2)
    {
        let momentum = [given[5], given[6], given[7]];
        let [position, direction] =
            helix(&Free::new([given[2], given[3], given[4]], momentum, given[1]), field, -800.0);
        ensure!(row[..2] == given[..2] && row[9] < 2e-3, "{row:?}");
        ensure!(distance([row[2], row[3], row[4]], position) < 2e-3, "{row:?}");
        ensure!(
            distance([row[5], row[6], row[7]], scaled(dot(momentum, momentum).sqrt(), direction))
                < 1e-5
        );
    }
    // Along the field, a kink makes a small helix whose chord is nearly the path.
    let rate = 0.299792458e-3 * 3.0 / 5.0;
    let variance = 0.05f64.powi(2) + (1e-3 * 2.0 * (400.0f64 * rate).sin() / rate).powi(2);
    ensure!((rows[1][8] / variance - 1.0).abs() < 1e-4, "{:?}", rows[1]);

    let folder = folder_with(&[("in.csv", HEADER)])?;
    ensure!(program.report(folder.path(), "--tracks in.csv --output out.csv")?["tracks"] == 0);
    ensure!(statuses(&folder.path().join("out.csv"))?.is_empty());
    Ok(())
}

pub fn in_a_map(program: Program, precision: &str) -> Result<()> {
    let tracks = format!("{HEADER}0,1,0,0,0,0.3,0.1,0.5\n1,-1,0,0,0,20,0,1\n2,1,0,0,5000,0,0,1\n");
    let folder = folder_with(&[("in.csv", &tracks), ("map.csv", &small_map())])?;
    let mut ends = Vec::new();
    for (program, flags) in [(Program::serial("rkn"), ""), (program, ""), (program, "--covariance")]
    {
        let files = "--tracks in.csv --field-map map.csv --output out.csv --path 1500";
        let report =
            program.report(folder.path(), &format!("{files} {flags} --precision {precision}"))?;
        ensure!(
            report["max_closure_mm"].as_f64().is_some_and(|closure| closure < 0.02),
            "{report}"
        );
        ensure!(
            flags.is_empty()
                || report["max_covariance_closure"].as_f64().is_some_and(|error| error < 1e-3)
        );
        ensure!(statuses(&folder.path().join("out.csv"))? == ["ok", "left-field", "left-field"]);
        ends.push(columns::<3>(&folder.path().join("out.csv"), "x,y,z")?[0]);
    }
    ensure!(ends.iter().all(|end| distance(*end, ends[0]) < 0.01), "{ends:?}");
    Ok(())
}

pub fn compiles(compiler: Compiler) -> Result<()> {
    let folder = folder_with(&[("map.csv", &small_map())])?;
    let map = format!("--field-map {}", folder.path().join("map.csv").display());
    for (field, covariance) in
        [("", ""), ("", "--covariance"), (&*map, ""), (&*map, "--covariance")]
    {
        for precision in ["f32", "f64"] {
            let flags = format!("{field} {covariance} --precision {precision}");
            ensure!(Program::serial("rkn").emitted(compiler, &flags)?.contains("rkn_kernel("));
        }
    }
    Ok(())
}
