//! The program `pixeltrack`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde_json::Value;
use vicugna::BackendKind;
use vicugna_testing::{Program, Skip, missing_tool, reference_data};

use crate::tables::tracks;

pub const SERIAL: Program = Program::serial("pixeltrack");
const SMALL: &str = "--pileup 2 --maxEvents 6";

/// Checks that each figure of the validation is in its range.
fn ensure_within(report: &Value, limits: &[(&str, f64, f64)]) -> Result<()> {
    for (key, least, most) in limits {
        let figure = report["validation"].pointer(&format!("/{key}")).and_then(Value::as_f64);
        ensure!(
            figure.is_some_and(|figure| (*least..=*most).contains(&figure)),
            "{key} in {report}"
        );
    }
    Ok(())
}

fn skip_if_slow(program: Program) -> Result<()> {
    let is_slow = program.target.kind == BackendKind::Checked;
    if is_slow {
        Err(Skip("whole events take the interpreter too long".into()).into())
    } else {
        Ok(())
    }
}

pub fn trackml(program: Program) -> Result<()> {
    skip_if_slow(program)?;
    let (folder, data) = (tempfile::tempdir()?, reference_data()?.join("trackml"));
    let report = program
        .report(folder.path(), &format!("--data {} --validation --output own", data.display()))?;
    let limits = [
        ("efficiency", 0.97, 1.0),
        ("fake_rate", 0.0, 0.01),
        ("duplicate_rate", 0.0, 0.01),
        ("median_pt_error", 0.0, 0.035),
    ];
    ensure_within(&report, &limits)?;
    ensure!(
        report["totals"]["hits"] == 65_956 && report["validation"]["particles"] == 1348,
        "{report}"
    );

    // The truth plays no part.
    for name in ["detectors.csv", "event000021000-cells.csv.gz", "event000021000-hits.csv.gz"] {
        fs::copy(data.join(name), folder.path().join(name))?;
    }
    SERIAL.printed(folder.path(), "--data . --output serial")?;
    let (own, serial) =
        (tracks(&folder.path().join("own"))?, tracks(&folder.path().join("serial"))?);
    ensure!(
        200 * own.symmetric_difference(&serial).count() <= serial.len()
            && own.iter().all(|track| track.0 == 21_000)
    );
    Ok(())
}

pub fn cms(program: Program) -> Result<()> {
    skip_if_slow(program)?;
    let events = if cfg!(debug_assertions) { 3 } else { 40 };
    let report = program
        .report(Path::new("."), &format!("--validation --maxEvents {events} --warmupEvents 0"))?;
    let total = |key: &str| report["totals"][key].as_u64().unwrap_or(0);
    ensure!(total("digis") >= 40_000 * events && total("hits") >= 10_000 * events, "{report}");
    ensure_within(
        &report,
        &[
            ("efficiency", 0.9, 1.0),
            ("fake_rate", 0.0, 0.05),
            ("duplicate_rate", 0.0, 0.05),
            ("hard_vertex_rate", 0.95, 1.0),
        ],
    )?;
    ensure_within(
        &report,
        &["pull_width/phi", "pull_width/tip", "pull_width/qopt", "pull_width/zip"]
            .map(|key| (key, 0.75, 1.35)),
    )
}

pub fn flags() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let report = |flags: &str| SERIAL.report(folder.path(), flags);
    let mixed = report(&format!(
        "{SMALL} --tbb 3 --numberOfThreads 2 --numberOfStreams 4 --warmupEvents 2 --output mixed"
    ))?;
    ensure!(
        mixed["devices"][0]["streams"] == 3
            && mixed["devices"][1]["streams"] == 1
            && mixed["events"] == 6,
        "{mixed}"
    );
    let plain = report(&format!("{SMALL} --allocator plain --output plain"))?;
    ensure!(
        plain["totals"] == mixed["totals"]
            && tracks(&folder.path().join("plain"))? == tracks(&folder.path().join("mixed"))?
    );
    ensure!(report(&format!("{SMALL} --transfer"))?["totals"] == plain["totals"]);
    ensure!(
        report(&format!("{SMALL} --triplets"))?["totals"]["tracks"].as_u64()
            > plain["totals"]["tracks"].as_u64()
    );

    let timed = report("--pileup 0 --empty --runForMinutes 0.002")?;
    ensure!(timed["events"].as_u64() > Some(0) && timed["totals"]["digis"] == 0, "{timed}");
    ensure!(report("--maxEvents 0")?["events"] == 0);

    let cuts = SERIAL.printed(folder.path(), "--printCuts")?;
    fs::write(folder.path().join("cuts.json"), format!("\u{feff}{cuts}"))?;
    ensure!(report(&format!("{SMALL} --cuts cuts.json"))?["totals"] == plain["totals"]);
    for (from, to, message) in
        [("\"z0\"", "\"z_0\"", "z_0"), ("\"min_hits\": 4", "\"min_hits\": 40", "min_hits")]
    {
        fs::write(folder.path().join("cuts.json"), cuts.replace(from, to))?;
        SERIAL.refuses(folder.path(), "--cuts cuts.json", &[message])?;
    }
    Ok(())
}

pub fn pictures() -> Result<()> {
    let folder = tempfile::tempdir()?;
    SERIAL.printed(folder.path(), &format!("{SMALL} --histogram"))?;
    for (name, text) in [("histograms.svg", "Efficiency"), ("event.svg", "Event 0: ")] {
        let svg = fs::read_to_string(folder.path().join(name))?;
        ensure!(
            svg.starts_with("<svg") && svg.contains(text) && svg.matches("<polyline").count() > 100,
            "{name}"
        );
    }
    Ok(())
}

/// Runs one rank for each set of arguments.
fn mpirun(folder: &Path, ranks: &[&str]) -> Result<Output> {
    if !cfg!(feature = "mpi") {
        return Err(Skip("this build lacks the feature `mpi`".into()).into());
    }
    let mut command = Command::new("mpirun");
    command.current_dir(folder).args([
        "--allow-run-as-root",
        "--oversubscribe",
        "--bind-to",
        "none",
        "--timeout",
        "100",
    ]);
    for (rank, arguments) in ranks.iter().enumerate() {
        command.args((rank > 0).then_some(":")).args([
            "-n",
            "1",
            env!("CARGO_BIN_EXE_pixeltrack"),
            "--serial",
        ]);
        command.args(arguments.split(' '));
    }
    command.output().map_err(|error| missing_tool(format!("mpirun: {error}")))
}

pub fn two_ranks() -> Result<()> {
    let (folder, flags) = (tempfile::tempdir()?, "--pileup 2 --maxEvents 7 --validation");
    let output = mpirun(folder.path(), &[&*format!("{flags} --format json --output two"); 2])?;
    ensure!(output.status.success(), "{output:?}");
    let (one, two) = (
        SERIAL.report(folder.path(), &format!("{flags} --output one"))?,
        serde_json::from_slice::<Value>(&output.stdout)?,
    );
    ensure!(two["ranks"][0]["events"] == 4 && two["ranks"][1]["events"] == 3, "{two}");
    ensure!(
        one["totals"] == two["totals"]
            && one["validation"]["efficiency"] == two["validation"]["efficiency"]
    );
    let expected = tracks(&folder.path().join("one"))?;
    ensure!(expected.len() > 300 && tracks(&folder.path().join("two"))? == expected);
    Ok(())
}

/// Processes that Slurm has started, and that no MPI joins, would each do the whole job.
pub fn unjoined_ranks() -> Result<()> {
    let run_as_one_of = |tasks| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pixeltrack"));
        command.env("SLURM_STEP_NUM_TASKS", tasks).arg("--serial").args(SMALL.split(' ')).output()
    };
    let alone = run_as_one_of("1")?;
    ensure!(alone.status.success(), "{alone:?}");
    let among_others = run_as_one_of("4")?;
    let message = String::from_utf8(among_others.stderr)?;
    ensure!(among_others.status.code() == Some(1), "{message}");
    ensure!(message.contains("SLURM_STEP_NUM_TASKS"), "{message}");
    Ok(())
}

/// One rank cannot start, or cannot do its events.
pub fn failing_rank() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut cuts: Value = serde_json::from_str(&SERIAL.printed(folder.path(), "--printCuts")?)?;
    cuts["capacities"]["limit"] = 5.into();
    fs::write(folder.path().join("cuts.json"), cuts.to_string())?;
    for (flags, message) in [
        ("--cuts absent.json", "absent.json"),
        ("--cuts cuts.json", "event 5 failed in module `clusters`"),
    ] {
        let output = mpirun(folder.path(), &[SMALL, &format!("{SMALL} {flags}")])?;
        ensure!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains(message),
            "{output:?}"
        );
    }
    Ok(())
}
