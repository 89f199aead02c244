//! A first run on machines with old and new NVIDIA GPUs and drivers, which are mocks.

mod machine;

use std::process::Command;

use anyhow::{Result, ensure};
use machine::{Machine, refusal};
use vicugna_testing::test;

const PIP_12: &str = "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib";
const PIP_13: &str = "lib/python3.12/site-packages/nvidia/cu13/lib";
const INSTALL_12: &str = "pip install nvidia-cuda-nvrtc-cu12";
const INSTALL_13: &str = "pip install 'nvidia-cuda-nvrtc==13.*'";

/// Checks that the GPU is listed if `words` is empty, and otherwise that the refusal has each.
fn expect(command: &mut Command, words: &[&str]) -> Result<()> {
    let refusal = refusal(command)?;
    ensure!(refusal.is_none() == words.is_empty(), "{refusal:?}");
    let refusal = refusal.unwrap_or_default();
    ensure!(words.iter().all(|word| refusal.contains(word)), "{refusal} lacks one of {words:?}");
    Ok(())
}

fn chooses(capability: i32, driver: i32, releases: &[i32], words: &[&str]) -> Result<()> {
    let machine = Machine::new(capability, driver)?;
    for &major in releases {
        machine.install_nvrtc(major, "toolkit/lib64")?;
    }
    expect(machine.command().env("CUDA_PATH", machine.path("toolkit")), words)
}

/// `variable` names the folder `value` of an installation that has NVRTC in `folder`.
fn finds(variable: &str, value: &str, major: i32, folder: &str) -> Result<()> {
    let machine = Machine::new(90, 13)?;
    // The brackets would be part of a pattern, if the path were taken for one.
    machine.install_nvrtc(major, &format!("my [env]/{folder}"))?;
    expect(machine.command().env(variable, machine.path("my [env]").join(value)), &[])
}

fn only_a_named_file_is_tried() -> Result<()> {
    let machine = Machine::new(70, 13)?;
    let suitable = machine.install_nvrtc(12, "driver")?;
    let unsuitable = machine.install_nvrtc(13, "other")?;
    expect(machine.command().env("VICUGNA_NVRTC", suitable), &[])?;
    expect(machine.command().env("VICUGNA_NVRTC", unsuitable), &["dropped this GPU"])?;
    expect(machine.command().env("VICUGNA_NVRTC", "absent.so"), &["absent.so cannot be loaded"])
}

/// `auto` runs on the CPU, and has one line with `words` if they are given.
fn auto_says(start: &str, words: Option<&str>) -> Result<()> {
    let machine = Machine::new(70, 12)?;
    let mut command = machine.command();
    let output =
        command.env("MOCK_START", start).args(["check", "--case", "remainder"]).output()?;
    ensure!(output.status.success(), "{output:?}");
    let said = String::from_utf8(output.stderr)?;
    let lines: Vec<_> = said.lines().filter(|line| line.contains("cuda")).collect();
    ensure!(lines.len() == words.iter().len(), "{said}");
    ensure!(words.is_none_or(|words| lines[0].contains(words)), "{said}");
    Ok(())
}

fn main() -> Result<()> {
    let mut tests = Vec::new();
    let choices: [(i32, i32, &[i32], &[&str]); 12] = [
        (70, 13, &[], &["not found", INSTALL_12]),
        (90, 12, &[], &["not found", INSTALL_12]),
        (75, 13, &[], &["not found", INSTALL_13]),
        (70, 13, &[13], &["dropped this GPU", INSTALL_12]),
        (90, 12, &[13], &["the driver is for CUDA 12", INSTALL_12]),
        (60, 13, &[13, 12], &[]),
        (90, 12, &[13, 12], &[]),
        (75, 13, &[13], &[]),
        (90, 13, &[12], &[]),
        (120, 13, &[12], &[]),
        (52, 12, &[12], &["needs 6.0"]),
        (70, 11, &[12], &["driver 525"]),
    ];
    for (capability, driver, releases, words) in choices {
        let name = format!("choice/sm_{capability}-driver-{driver}-nvrtc-{releases:?}");
        tests.push(test(name, move || chooses(capability, driver, releases, words)));
    }
    for (variable, value, major, folder) in [
        ("CUDA_HOME", "", 13, "lib64"),
        ("CONDA_PREFIX", "", 12, "lib"),
        ("VIRTUAL_ENV", "", 12, PIP_12),
        ("PATH", "bin", 13, PIP_13),
        ("HOME", "", 12, ".local/lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib"),
    ] {
        tests.push(test(format!("search/{variable}"), move || {
            finds(variable, value, major, folder)
        }));
    }
    tests.extend([
        test("search/named-file", only_a_named_file_is_tried),
        test("auto/no-nvrtc", || auto_says("0", Some(INSTALL_12))),
        test("auto/mismatched-driver", || auto_says("803", Some("nvidia-smi"))),
        test("auto/no-gpu", || auto_says("100", None)),
    ]);
    vicugna_testing::run(tests)
}
