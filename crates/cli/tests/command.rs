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
        ("check --backend serial", "mmx", "VICUGNA_SIMD"),
    ] {
        let output = vicugna(arguments, simd);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}
