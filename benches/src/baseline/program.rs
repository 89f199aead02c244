//! Baselines that are whole programs, built with the machine's own compilers.

use std::collections::HashMap;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Disagreement;

/// The command for a program in CUDA.
pub const NVCC: &str = "nvcc -O3 -std=c++17 -arch=native --extended-lambda -x cu";
/// The command for one in C.
pub const OPENMP: &str = "cc -O3 -march=native -fopenmp -x c";
/// The variables that pin each thread of OpenMP to a core, which is fastest.
pub const PINNED: [(&str, &str); 2] = [("OMP_PROC_BIND", "spread"), ("OMP_PLACES", "threads")];

/// A built program, in a folder that is removed with it.
pub struct Program(TempDir);

impl Program {
    /// Builds `source`. `compiler` is a command that ends with the language of its input.
    pub fn build(compiler: &str, source: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join("source");
        std::fs::write(&input, source)?;
        let (name, flags) = compiler.split_once(' ').unwrap_or((compiler, ""));
        let mut command = Command::new(name);
        command.args(flags.split(' ')).arg(&input).arg("-o").arg(folder.path().join("program"));
        let built = command.output().with_context(|| format!("cannot run {name}"))?;
        let log = String::from_utf8_lossy(&built.stderr);
        ensure!(built.status.success(), "{name} failed: {}", log.trim());
        Ok(Self(folder))
    }

    /// The command that runs it.
    pub fn command(&self) -> Command {
        Command::new(self.0.path().join("program"))
    }
}

/// Builds a program that prints lines of a name and seconds, runs it, and gives the seconds for each
/// name. It exits with 1 if its result is wrong. `compiler` is a command that ends with the language
/// of its input.
pub fn run_program(compiler: &str, source: &str) -> Result<HashMap<String, Vec<f64>>> {
    let program = Program::build(compiler, source)?;
    let output = program.command().envs(PINNED).output()?;
    let name = compiler.split(' ').next().unwrap_or(compiler);
    ensure!(output.status.code() != Some(1), Disagreement);
    ensure!(output.status.success(), "the program from {name} ended with {}", output.status);
    let mut all = HashMap::<_, Vec<_>>::new();
    for line in String::from_utf8(output.stdout)?.lines() {
        let (name, time) = line.split_once(' ').context("no time")?;
        all.entry(name.to_owned()).or_default().push(time.parse()?);
    }
    Ok(all)
}
