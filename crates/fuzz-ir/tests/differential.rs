//! A seeded batch of random IR. `VICUGNA_FUZZ_SEED` and `VICUGNA_FUZZ_COUNT` choose another, and a batch
//! of one kernel also prints it.

use std::env;

use anyhow::{Context, Result, ensure};
use vicugna_fuzz_ir::{Batch, generate, serve_if_worker};
use vicugna_gang::Llvm;
use vicugna_testing::{missing_tool, test};

fn setting(name: &str, default: u64) -> Result<u64> {
    let Ok(text) = env::var(name) else { return Ok(default) };
    text.parse().with_context(|| format!("{name} is {text:?}, and must be a number"))
}

fn check(batch: &Batch) -> Result<()> {
    let counts = batch.run()?;
    println!("seeds {:?}: {counts}", batch.seeds);
    let seeds: Vec<_> = counts.differences.iter().map(|difference| difference.0).collect();
    ensure!(
        seeds.is_empty(),
        "the seeds {seeds:?} differ; see one with VICUGNA_FUZZ_SEED and VICUGNA_FUZZ_COUNT=1"
    );
    Ok(())
}

fn main() -> Result<()> {
    serve_if_worker();
    let first = setting("VICUGNA_FUZZ_SEED", 0)?;
    let count = setting("VICUGNA_FUZZ_COUNT", 100)?;
    ensure!(count > 0, "there are no kernels; raise VICUGNA_FUZZ_COUNT");
    let end = first.checked_add(count).context("the seeds overflow; lower VICUGNA_FUZZ_SEED")?;
    if count == 1 {
        eprintln!("{}", generate(first));
    }
    let passes = test("passes", move || check(&Batch { seeds: first..end, has_gangs: false }));
    let gangs = test("gangs", move || {
        Llvm::get().map_err(missing_tool)?;
        check(&Batch { seeds: first..end, has_gangs: true })
    });
    vicugna_testing::run(vec![passes, gangs])
}
