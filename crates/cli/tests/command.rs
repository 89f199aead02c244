//! The `vicugna` command, as a user runs it.

use std::process::{Command, Output};

use serde_json::Value;

fn vicugna(arguments: &str, simd: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vicugna"));
    command.env("VICUGNA_SIMD", simd).args(arguments.split(' ')).output().unwrap()
}

fn json(arguments: &str) -> Vec<Value> {
    let output = vicugna(arguments, "");
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn ls_gives_each_backend_devices_or_a_reason() {
    let backends = json("ls --format json");
    assert!(
        backends
            .iter()
            .any(|backend| backend["backend"] == "serial" && backend["available"] == true)
    );
    for backend in backends {
        assert_ne!(
            backend["devices"][0]["name"].is_string(),
            backend["reason"].is_string(),
            "{backend}"
        );
    }
}

#[test]
fn check_names_each_case_with_its_result() {
    let cases = json("check --backend serial --format json");
    assert!(cases.iter().any(|case| case["name"] == "negative-remainder"));
    assert!(cases.iter().all(|case| case["result"] == "passed"), "{cases:?}");
}

#[test]
fn what_cannot_run_is_an_error_that_says_why() {
    for (arguments, simd, cause) in [
        ("check --backend tpu", "", "use one of auto, "),
        ("bench --backend serial --output Cargo.toml/results", "", "cannot create Cargo.toml"),
        ("check --backend serial", "mmx", "VICUGNA_SIMD"),
    ] {
        let output = vicugna(arguments, simd);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "too slow without --release")]
fn bench_writes_a_figure_and_a_chart_for_each_program() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "bench --scale 0.01 --runs 2 --warmups 0 --format json".split(' ');
    let output = Command::new(env!("CARGO_BIN_EXE_vicugna"))
        .current_dir(&folder)
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |name: &str| std::fs::read(folder.path().join("vicugna-bench").join(name)).unwrap();
    assert_eq!(read("results.json"), output.stdout);

    let results: Value = serde_json::from_slice(&output.stdout).unwrap();
    let all = |key: &str| results[key].as_array().unwrap();
    let present = json("ls --format json").into_iter().filter(|kind| kind["available"] == true);
    assert_eq!(all("targets").len(), present.filter(|kind| kind["backend"] != "checked").count());
    for target in all("targets") {
        let is_its = |row: &&Value| row["backend"] == target["backend"];
        let rows: Vec<_> = all("ordinary").iter().filter(is_its).collect();
        assert!(rows.iter().any(|row| row["kernel"] == "mandelbrot"), "{target}");
        assert!(rows.iter().all(|row| row["ms"].as_f64() > Some(0.0)));
    }
    for app in ["babelstream", "p2z", "p2r", "rkn", "kalman-fit", "pixeltrack"] {
        assert!(read(&format!("{app}.svg")).starts_with(b"<svg"));
        for target in all("targets") {
            let is_its = |row: &&Value| row["app"] == app && row["backend"] == target["backend"];
            let rows: Vec<_> = all("measurements").iter().filter(is_its).collect();
            let has_transfers = app.starts_with("p2") && target["link_bandwidth"].is_number();
            assert_eq!(rows.len(), if has_transfers { 3 } else { 1 }, "{app} on {target}");
            assert!(rows.iter().all(|row| row["rate"]["mean"].as_f64() > Some(0.0)));
            let is_x86 = target["simd"].as_str().is_some_and(|simd| simd.starts_with("avx"));
            if is_x86 && (app.starts_with("p2") || app == "rkn") {
                assert!(rows[0]["baseline"]["rate"]["mean"].as_f64() > Some(0.0), "{}", rows[0]);
            }
        }
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_vicugna"));
    let output = command.arg("ls").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
