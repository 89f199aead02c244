//! ACTS's files, as they are saved and as they go wrong.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use vicugna_finding::cuts::Cuts;
use vicugna_finding::detector::Sensor;
use vicugna_finding::{Magnet, Measurement};
use vicugna_testing::{Trial, test};

use crate::finder::{SMALL, on_serial};
use crate::program::{SERIAL, tracks};

const DETECTORS: &str = "detectors.csv";
const MEASUREMENTS: &str = "event000000007-measurements.csv";
/// The first geometry id. It needs all 64 bits.
const FIRST_ID: u64 = (200 << 56) + 1;

pub fn tests() -> Vec<Trial> {
    vec![
        test("files/round-trip", the_simulation_is_read_back),
        test("files/wrong-rows", wrong_rows_are_named),
        test("files/wrong-settings", wrong_settings_are_named),
    ]
}

/// The first small event. Its ids are 1,000 more than its indices.
fn folder() -> Result<TempDir> {
    let mut detectors = "geometry_id,volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv,\
        module_t,bounds_type,bound_param0,bound_param1,bound_param2,bound_param3\n".to_owned();
    for (id, sensor) in (FIRST_ID..).zip(SMALL.detector().sensors()) {
        let Sensor {
            origin, axes, half_widths: [low, high], half_length, thickness, layer, ..
        } = *sensor;
        let frame = [origin, axes[0], axes[1]]
            .concat()
            .iter()
            .map(f32::to_string)
            .collect::<Vec<_>>()
            .join(",");
        let bounds = if low == high {
            format!("6,{},{},{high},{half_length}", -high, -half_length)
        } else {
            format!("7,{low},{high},{half_length},0")
        };
        writeln!(detectors, "{id},200,{layer},1,{frame},{thickness},{bounds}")?;
    }
    let mut measurements =
        "measurement_id,geometry_id,local0,local1,var_local0,var_local1\n".to_owned();
    for (id, measurement) in (1000..).zip(SMALL.event(0).measurements) {
        let Measurement { sensor, local: [u, v], variances } = measurement;
        let [of_u, of_v] = variances.map(|it| if it < Measurement::UNMEASURED { it } else { 0.0 });
        writeln!(measurements, "{id},{},{u},{v},{of_u},{of_v}", FIRST_ID + u64::from(sensor))?;
    }
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(DETECTORS), detectors)?;
    fs::write(folder.path().join(MEASUREMENTS), measurements)?;
    Ok(folder)
}

fn the_simulation_is_read_back() -> Result<()> {
    let folder = folder()?;
    let path = folder.path().join(MEASUREMENTS);
    fs::write(&path, format!("\u{feff}{}", fs::read_to_string(&path)?.replace('\n', "\r\n")))?;
    SERIAL.printed(folder.path(), "--data . --output out")?;
    let found = on_serial(Magnet::Uniform(2.0), Cuts::default())?;
    let ids = |hits: &[u32]| hits.iter().map(|hit| i64::from(*hit) + 1000).collect();
    let expected: BTreeSet<(i64, Vec<i64>)> =
        found.tracks.iter().map(|(track, _)| (7, ids(track.measurements()))).collect();
    ensure!(tracks(&folder.path().join("out"))? == expected);
    Ok(())
}

fn wrong_rows_are_named() -> Result<()> {
    let folder = folder()?;
    let cases = [
        (MEASUREMENTS, "1,5,0,0,1,1".to_owned(), "no such sensor"),
        (MEASUREMENTS, format!("1000,{FIRST_ID},0,0,1,1"), "its own id"),
        (MEASUREMENTS, format!("1,{FIRST_ID},500,0,1,1"), "not on its sensor"),
        (MEASUREMENTS, format!("1,{FIRST_ID},0,0,-1,1"), "var_local0"),
        (MEASUREMENTS, format!("1,{FIRST_ID},0,0,0,0"), "neither coordinate"),
        (DETECTORS, "5,1,1,1,50,0,0,0,1,0,0,1,0,0.1,6,-1,-1,1,1".to_owned(), "right angles"),
        (DETECTORS, "5,1,1,1,50,0,0,0,1,0,0,0,1,0.1,11,-1,-1,1,1".to_owned(), "trapezoid (7)"),
    ];
    for (name, row, cause) in cases {
        let path = folder.path().join(name);
        let clean = fs::read_to_string(&path)?;
        fs::write(&path, format!("{clean}{row}\n"))?;
        let output = SERIAL.run(folder.path(), "--data .")?;
        let message = String::from_utf8(output.stderr)?;
        let line = format!("line {}", clean.lines().count() + 1);
        ensure!(output.status.code() == Some(1), "{row} is accepted");
        ensure!([name, &line, cause].iter().all(|part| message.contains(part)), "{row}: {message}");
        fs::write(&path, clean)?;
    }
    Ok(())
}

fn wrong_settings_are_named() -> Result<()> {
    let folder = tempfile::tempdir()?;
    SERIAL.refuses(folder.path(), "--data .", &["measurements.csv"])?;
    for (cuts, key) in [
        (r#"{"search": {"branches": 0}}"#, "search.branches"),
        (r#"{"seeding": {"max_radius": 40}}"#, "at least 3 layers"),
        (r#"{"rounds": []}"#, "rounds"),
    ] {
        fs::write(folder.path().join("cuts.json"), cuts)?;
        SERIAL.refuses(folder.path(), "--cuts cuts.json", &[key])?;
    }
    Ok(())
}
