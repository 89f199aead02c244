//! wgpu on a device that has fewer features, seen from outside the process.

use std::process::Command;

use anyhow::{Result, ensure};
use vicugna_testing::{Target, Trial, test};

/// Runs one of this program's tests without some of wgpu's features, and expects `verdict` of it.
fn without(features: &str, case: &str, verdict: &str) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command
        .env("VICUGNA_WGPU_WITHOUT", features)
        .args(["--exact", &format!("wgpu/{case}")])
        .output()?;
    let text = String::from_utf8(output.stdout)?;
    ensure!(output.status.success() && text.contains(verdict), "{text}");
    Ok(())
}

pub fn tests(targets: &[Target]) -> Vec<Trial> {
    if !targets.iter().any(|target| target.kind.name() == "wgpu") {
        return Vec::new();
    }
    const PASSED: &str = " 1 passed";
    let cases = [
        ("SHADER_F64", "scalar-arguments", "`widen` needs f64 (SHADER_F64)"),
        ("SHADER_F64", "fast-math", PASSED),
        ("SHADER_INT64_ATOMIC_ALL_OPS", "atomic-wrap", "`wrap` needs 64-bit atomics"),
        ("MEMORY_DECORATION_COHERENT", "last-block-fence", "needs fences across blocks"),
        ("TIMESTAMP_QUERY", "elapsed-time", "needs TIMESTAMP_QUERY"),
        ("SHADER_FLOAT32_ATOMIC", "atomic-contention", PASSED),
        ("SUBGROUP", "warp-width", PASSED),
        ("SUBGROUP", "warp-shuffles", PASSED),
        // As under Metal and DX12, the driver is then free to rearrange floats.
        ("PASSTHROUGH_SHADERS", "exact-arithmetic", PASSED),
        ("PASSTHROUGH_SHADERS", "extreme-floats", PASSED),
        ("PASSTHROUGH_SHADERS", "math-accuracy", PASSED),
    ];
    let trial = |(features, case, verdict)| {
        test(format!("without-{features}/{case}"), move || without(features, case, verdict))
    };
    cases.map(trial).into()
}
