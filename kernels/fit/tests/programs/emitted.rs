//! The source that `--emit` prints.

use anyhow::{Result, ensure};
use vicugna_testing::{Compiler, Program};

pub fn compiles(name: &'static str, compiler: Compiler) -> Result<()> {
    for precision in ["f32", "f64"] {
        let source =
            Program::serial(name).emitted(compiler, &format!("--precision {precision}"))?;
        ensure!(
            source.contains(&format!("{name}_kernel(")) && source.contains("estimate_covariance")
        );
    }
    Ok(())
}
