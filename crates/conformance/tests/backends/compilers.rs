//! The suite's kernels, given to real compilers.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use vicugna::ValidModule;
use vicugna_conformance::{Verdict, cases};
use vicugna_testing::{Compiler, record};

pub fn compile_suite(compiler: Compiler) -> Result<()> {
    static SUITE: LazyLock<Result<Vec<ValidModule>>> = LazyLock::new(trace_suite);
    let kernels = SUITE.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    if compiler != Compiler::Naga {
        let (name, source) = vicugna_codegen::cpp::transfer_kernel();
        compiler.accepts_source(name, &source)?;
    }
    // hiprtc is slow, so its architectures take turns.
    let is_hip = |compiler: &Compiler| matches!(compiler, Compiler::Hiprtc(..));
    let mut sharing = Compiler::for_the_suite();
    sharing.retain(|other| *other == compiler || is_hip(other) && is_hip(&compiler));
    let turns = kernels.iter().zip(sharing.iter().cycle());
    turns
        .filter(|(_, turn)| **turn == compiler)
        .try_for_each(|(kernel, _)| compiler.accepts(kernel))
}

fn trace_suite() -> Result<Vec<ValidModule>> {
    record(|queue| {
        // The kernel of that case is meant to be refused.
        for case in cases().into_iter().filter(|case| case.name != "failed-compile") {
            let verdict = case.run(queue.device());
            ensure!(verdict == Verdict::Passed, "{}: {verdict:?}", case.name);
        }
        Ok(())
    })
}
