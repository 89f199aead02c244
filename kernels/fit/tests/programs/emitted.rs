//! The source that `--emit` prints.

use std::path::Path;

use anyhow::{Result, ensure};
use vicugna::BackendKind;
use vicugna_testing::{Compiler, Target};

use crate::program::Program;

pub fn compiles(name: &'static str, compiler: Compiler) -> Result<()> {
    let program = Program { name, target: Target { kind: BackendKind::Serial, simd: None } };
    let language = match compiler {
        Compiler::Nvrtc => "cuda",
        Compiler::Hiprtc(..) => "hip",
        Compiler::Naga => "wgsl",
    };
    for precision in ["f32", "f64"] {
        let output =
            program.run(Path::new("."), &format!("--emit {language} --precision {precision}"))?;
        let source = String::from_utf8(output.stdout)?;
        ensure!(
            source.contains(&format!("{name}_kernel(")) && source.contains("estimate_covariance")
        );
        compiler.accepts_source(name, &source)?;
    }
    Ok(())
}
