//! The program `trackfind`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use vicugna_table::Reader;
use vicugna_testing::{Program, Skip, reference_data};

pub const SERIAL: Program = Program::serial("trackfind");

/// The event and the hits of each track in a folder of results.
pub fn tracks(folder: &Path) -> Result<BTreeSet<(i64, Vec<i64>)>> {
    let columns = ["event_id", "track_id", "hit_id"];
    let mut reader = Reader::open(&folder.join("track-hits.csv"), &columns)?;
    let mut all = BTreeMap::<_, Vec<_>>::new();
    while let Some(row) = reader.next_row()? {
        all.entry([row.i64(0)?, row.i64(1)?]).or_default().push(row.i64(2)?);
    }
    Ok(all.into_iter().map(|([event, _], hits)| (event, hits)).collect())
}

fn ensure_within(report: &Value, key: &str, range: RangeInclusive<f64>) -> Result<()> {
    let figure = report["validation"].pointer(&format!("/{key}")).and_then(Value::as_f64);
    ensure!(figure.is_some_and(|figure| range.contains(&figure)), "{key} in {report}");
    Ok(())
}

/// What the finder must reach where its field and its material are right.
fn ensure_sound(report: &Value) -> Result<()> {
    ensure_within(report, "fake_rate", 0.0..=0.01)?;
    ensure_within(report, "duplicate_rate", 0.0..=0.01)?;
    ensure_within(report, "above_1_gev/efficiency", 0.97..=1.0)?;
    ensure_within(report, "above_0.5_gev/efficiency", 0.94..=1.0)?;
    for scope in ["above_1_gev", "above_0.5_gev"] {
        ensure_within(report, &format!("{scope}/median_pt_error"), 0.0..=0.01)?;
        for parameter in ["d0", "z0", "phi", "theta", "qop"] {
            ensure_within(report, &format!("{scope}/pull_width/{parameter}"), 0.85..=1.15)?;
        }
    }
    Ok(())
}

fn whole_event(name: &str) -> Result<PathBuf> {
    if cfg!(debug_assertions) {
        return Err(Skip("whole events take a debug build too long".into()).into());
    }
    Ok(reference_data()?.join(name))
}

pub fn simulation() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let flags = "--pileup 10 --maxEvents 6 --histogram --output out";
    let report = SERIAL.report(folder.path(), flags)?;
    ensure_sound(&report)?;

    let out = folder.path().join("out");
    ensure!(report["totals"]["tracks"] == tracks(&out)?.len());
    let header = "event_id,track_id,q,pt,eta,phi,d0,z0,chi2,ndf,n_hits,n_holes,vertex_id,sigma_d0";
    ensure!(fs::read_to_string(out.join("tracks.csv"))?.starts_with(header));
    let vertices = fs::read_to_string(out.join("vertices.csv"))?.lines().count() - 1;
    ensure!(report["totals"]["vertices"] == vertices && vertices > 40);
    ensure!(fs::read_to_string(out.join("event.svg"))?.matches("<polyline").count() > 100);
    Ok(())
}

pub fn acts() -> Result<()> {
    let data = whole_event("acts")?;
    let folder = tempfile::tempdir()?;
    let flags = format!("--data {} --validation --output with", data.display());
    let report = SERIAL.report(folder.path(), &flags)?;
    ensure_sound(&report)?;
    ensure!(report["validation"]["above_1_gev"]["particles"] == 1045, "{report}");

    // The truth plays no part.
    for name in ["detectors.csv.gz", "event000000000-measurements.csv.gz"] {
        fs::copy(data.join(name), folder.path().join(name))?;
    }
    SERIAL.printed(folder.path(), "--data . --output without")?;
    ensure!(tracks(&folder.path().join("with"))? == tracks(&folder.path().join("without"))?);
    Ok(())
}

pub fn agrees_on_acts(program: Program) -> Result<()> {
    let flags = format!("--data {} --output", whole_event("acts")?.display());
    let folder = tempfile::tempdir()?;
    program.printed(folder.path(), &format!("{flags} own"))?;
    SERIAL.printed(folder.path(), &format!("{flags} serial"))?;
    let own = tracks(&folder.path().join("own"))?;
    let serial = tracks(&folder.path().join("serial"))?;
    ensure!(200 * own.difference(&serial).count() <= serial.len());
    ensure!(200 * serial.difference(&own).count() <= serial.len());
    Ok(())
}

pub fn trackml() -> Result<()> {
    let flags = format!("--data {} --validation", whole_event("trackml")?.display());
    let report = SERIAL.report(Path::new("."), &flags)?;
    ensure_within(&report, "fake_rate", 0.0..=0.01)?;
    ensure_within(&report, "above_1_gev/efficiency", 0.95..=1.0)?;
    ensure_within(&report, "above_1_gev/median_pt_error", 0.0..=0.015)
}
