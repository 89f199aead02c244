//! A seeded batch of random IR. `VICUGNA_FUZZ_SEED` and `VICUGNA_FUZZ_COUNT` choose another, and a batch
//! of one kernel also prints it.

use std::env;

use anyhow::{Context, Result, ensure};
use vicugna_fuzz_ir::{Batch, generate, serve_if_worker};
use vicugna_gang::Llvm;
use vicugna_testing::{missing_tool, test};

/// Cases that are too rare for a small batch. Any change to the generator gives them other seeds.
const RARE: [(&str, u64); 5] = [
    ("a_variable_serves_in_a_loop_over_elements_and_outside", 51),
    ("a_late_fold_joins_two_updates_of_a_total", 513),
    ("lanes_leave_before_a_total_is_stored", 1618),
    ("both_arms_of_a_divergent_branch_have_barriers", 100_283),
    ("a_local_array_is_read_after_a_scatter", 609),
];

fn setting(name: &str, default: u64) -> Result<u64> {
    let Ok(text) = env::var(name) else { return Ok(default) };
    text.parse().with_context(|| format!("{name} is {text:?}, and must be a number"))
}

fn check(batch: &Batch) -> Result<()> {
    if batch.has_gangs {
        Llvm::get().map_err(missing_tool)?;
    }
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
    let test_of = |name: &str, seeds, has_gangs| {
        let batch = Batch { seeds, has_gangs };
        test(name, move || check(&batch))
    };
    let mut tests = vec![test_of("passes", first..end, false), test_of("gangs", first..end, true)];
    tests.extend(RARE.map(|(name, seed)| test_of(name, seed..seed + 1, true)));
    vicugna_testing::run(tests)
}
