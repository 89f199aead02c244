//! Printing from a kernel, seen from outside the process.

use std::process::Command;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{BackendKind, Platform, Queue, with_backend};
use vicugna_testing::Target;

/// Makes this program run the kernel on the backend named, in place of the tests.
pub const CHILD: &str = "VICUGNA_TEST_PRINTS_ON";

#[kernel]
fn chatty<A: Acc>(acc: &A, values: View<f32>) {
    for i in acc.elements(values.len()) {
        let value = values[i];
        println!("{}: {value} {value:8.2e} {:?} 100%d \"φ\"", i.get(), value < 0.0);
    }
}

pub fn child(backend: BackendKind) -> Result<()> {
    with_backend!(backend, B => {
        let queue = Queue::new(&Platform::<B>::device(0)?)?;
        queue.enqueue(WorkDiv::covering(3), chatty::task(&queue.upload(&[0.1, -1e10, f32::NAN])?))?;
        Ok(queue.wait()?)
    })
}

pub fn prints_as_rust(target: Target) -> Result<()> {
    target.require()?;
    let output = Command::new(std::env::current_exe()?).env(CHILD, target.kind.name()).output()?;
    let text = String::from_utf8(output.stdout)?;
    let mut lines: Vec<_> = text.lines().map(|line| line.strip_suffix(" 100%d \"φ\"")).collect();
    lines.sort_unstable();
    ensure!(
        lines
            == ["0: 0.1  1.00e-1 false", "1: -10000000000 -1.00e10 true", "2: NaN      NaN false"]
                .map(Some),
        "{text}"
    );
    Ok(())
}
