//! Runs many seeds, in copies of this program.
//!
//! A process compiles one kernel at a time, never frees its code, and does not survive all that wrong
//! code can do. So each worker takes only a few seeds, and writes a line for each.

use std::ops::Range;
use std::process::{Command, Stdio, exit};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fmt, thread};

use anyhow::{Context, Result};
use vicugna_gang::Llvm;

use crate::{compare, generate};

/// Holds a worker's first seed, the end of its seeds, and 1 if it runs gangs.
const WORKER: &str = "VICUGNA_FUZZ_WORKER";
const SEEDS_PER_WORKER: u64 = 50;
/// A smaller batch takes one core, as other tests may run beside it.
const LARGE_BATCH: u64 = 200;
/// A case that takes longer counts as one that never ends.
const PATIENCE: Duration = Duration::from_secs(60);

/// The cases to run.
#[derive(Clone, Debug)]
pub struct Batch {
    /// One for each case.
    pub seeds: Range<u64>,
    /// Whether to run gangs too, which needs LLVM.
    pub has_gangs: bool,
}

/// What became of a batch.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// The cases on which all agree.
    pub passed: usize,
    /// Those of them in which a thread fails.
    pub failing: usize,
    /// Their compilations to gangs.
    pub gangs: usize,
    /// Those of these with more than one lane.
    pub wide_gangs: usize,
    /// The other seeds, each with what went wrong.
    pub differences: Vec<(u64, String)>,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { passed, failing, gangs, wide_gangs, differences } = self;
        write!(
            f,
            "{passed} kernels agree ({failing} by failing) and {} differ; {gangs} compiled to gangs, \
             {wide_gangs} with several lanes",
            differences.len()
        )
    }
}

impl Batch {
    /// Runs the batch, and writes each difference to standard error as it is found. The program's `main`
    /// must start with [`serve_if_worker`].
    pub fn run(&self) -> Result<Counts> {
        let is_large = self.seeds.end - self.seeds.start >= LARGE_BATCH;
        let cores = if is_large { thread::available_parallelism()?.get() } else { 1 };
        let starts = Mutex::new(self.seeds.clone().step_by(SEEDS_PER_WORKER as usize));
        let counts = Mutex::new(Counts::default());
        let next_start = || starts.lock().expect("no thread panics").next();
        let work = || {
            while let Some(mut start) = next_start() {
                let end = start.saturating_add(SEEDS_PER_WORKER).min(self.seeds.end);
                while start < end {
                    start = self.run_worker(start..end, &counts)?;
                }
            }
            anyhow::Ok(())
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
        })?;
        let mut counts = counts.into_inner()?;
        counts.differences.sort();
        Ok(counts)
    }

    /// Gives the first seed that the worker has not begun.
    fn run_worker(&self, mut seeds: Range<u64>, counts: &Mutex<Counts>) -> Result<u64> {
        let output = Command::new(env::current_exe()?)
            .env(WORKER, format!("{} {} {}", seeds.start, seeds.end, u8::from(self.has_gangs)))
            .stderr(Stdio::inherit())
            .output()
            .context("a worker could not be started")?;
        let mut counts = counts.lock().expect("no thread panics");
        let mut differences = Vec::new();
        for (line, seed) in String::from_utf8_lossy(&output.stdout).lines().zip(&mut seeds) {
            let Some([failing, gangs, wide_gangs]) = numbers(line) else {
                differences.push((seed, line.to_owned()));
                continue;
            };
            counts.passed += 1;
            counts.failing += failing as usize;
            counts.gangs += gangs as usize;
            counts.wide_gangs += wide_gangs as usize;
        }
        let last_words = format!("the worker ended with {}", output.status);
        differences.extend(seeds.next().map(|seed| (seed, last_words)));
        for (seed, difference) in &differences {
            eprintln!("seed {seed}: {difference}");
        }
        counts.differences.append(&mut differences);
        Ok(seeds.start)
    }
}

fn numbers(line: &str) -> Option<[u64; 3]> {
    let numbers: Option<Vec<_>> = line.split(' ').map(|word| word.parse().ok()).collect();
    numbers?.try_into().ok()
}

/// If [`Batch::run`] has started this process, runs its seeds and exits.
pub fn serve_if_worker() {
    let Some([start, end, has_gangs]) = env::var(WORKER).ok().as_deref().and_then(numbers) else {
        return;
    };
    let llvm = (has_gangs == 1).then(|| Llvm::get().expect("the caller has found LLVM"));
    let (progress, watched) = mpsc::channel();
    thread::spawn(move || {
        while watched.recv_timeout(PATIENCE).is_ok() {}
        eprintln!("a kernel has not ended after {PATIENCE:?}");
        exit(1)
    });
    for seed in start..end {
        match compare(&generate(seed), llvm) {
            Ok(it) => println!("{} {} {}", u8::from(it.fails), it.gangs, it.wide_gangs),
            Err(error) => println!("{}", format!("{error:#}").replace('\n', " ")),
        }
        progress.send(()).expect("the watcher ends only with the process");
    }
    exit(0)
}
