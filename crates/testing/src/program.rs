//! Running a program of the workspace, as a user does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde_json::Value;
use vicugna::BackendKind;

use crate::{Compiler, Target};

/// A program, and the backend to give it.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    /// The name of its binary.
    pub name: &'static str,
    /// The backend.
    pub target: Target,
}

impl Program {
    /// One on the serial backend.
    pub const fn serial(name: &'static str) -> Self {
        Self { name, target: Target { kind: BackendKind::Serial, simd: None, has_gangs: false } }
    }

    /// Runs it in `folder` with arguments that are separated by spaces.
    pub fn run(self, folder: &Path, arguments: &str) -> Result<Output> {
        self.target.require()?;
        // Found from this test's own path, so that both can be moved to a machine with a GPU.
        let program: PathBuf =
            std::env::current_exe()?.ancestors().nth(2).unwrap_or(folder).join(self.name);
        let mut command = Command::new(program);
        command.env("VICUGNA_SIMD", self.target.simd.map_or("", |simd| simd.name()));
        command.current_dir(folder).args(["--backend", self.target.kind.name()]);
        Ok(command.args(arguments.split_whitespace()).output()?)
    }

    /// What it prints in a run that must succeed.
    pub fn printed(self, folder: &Path, arguments: &str) -> Result<String> {
        let output = self.run(folder, arguments)?;
        ensure!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Its report in JSON.
    pub fn report(self, folder: &Path, arguments: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.printed(folder, &format!("{arguments} --format json"))?)?)
    }

    /// Checks that it fails with one message that holds each of `parts`, leaves an old `out.csv`
    /// alone, and makes no file.
    pub fn refuses(self, folder: &Path, arguments: &str, parts: &[&str]) -> Result<()> {
        fs::write(folder.join("out.csv"), "old")?;
        let files = folder.read_dir()?.count();
        let output = self.run(folder, arguments)?;
        let message = String::from_utf8(output.stderr)?;
        ensure!(
            output.status.code() == Some(1) && message.lines().count() == 1,
            "{arguments}: {message}"
        );
        ensure!(
            parts.iter().all(|part| message.contains(part)),
            "{message} lacks one of {parts:?}"
        );
        ensure!(fs::read_to_string(folder.join("out.csv"))? == "old");
        ensure!(folder.read_dir()?.count() == files);
        Ok(())
    }

    /// The source that `--emit` prints for `compiler`, which is checked to accept it.
    pub fn emitted(self, compiler: Compiler, arguments: &str) -> Result<String> {
        let language = match compiler {
            Compiler::Nvrtc(_) => "cuda",
            Compiler::Hiprtc(..) => "hip",
            Compiler::Naga => "wgsl",
        };
        let source = self.printed(Path::new("."), &format!("--emit {language} {arguments}"))?;
        compiler.accepts_source(self.name, &source)?;
        Ok(source)
    }
}
