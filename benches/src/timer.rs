//! Rates, from the clock that the programs use or from criterion.

use anyhow::{Context, Result};
use serde::Serialize;
use vicugna_app::{Clock, Times, stopwatch};

/// A run is repeated until it takes this many seconds, so that the wait at its end does not count.
const SHORTEST_RUN: f64 = 0.01;

/// Does so many repetitions of some work, and waits for them.
pub type Repeat<'a> = dyn FnMut(u32) -> Result<()> + 'a;

/// Work done in a second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    /// The work of a run over its mean time.
    pub mean: f64,
    /// The standard deviation of one run.
    pub deviation: f64,
}

impl Rate {
    /// That of runs which each do `work`.
    pub fn of(work: usize, times: &Times) -> Self {
        let mean = work as f64 / times.mean();
        Self { mean, deviation: mean * times.deviation() / times.mean() }
    }
}

/// What measures a rate: the study's [`Clock`], or criterion under `cargo bench`.
pub trait Timer {
    /// The rate of `repeat`, each of whose repetitions does `work`.
    fn rate(&self, work: usize, repeat: &mut Repeat<'_>) -> Result<Rate>;
}

impl Timer for Clock {
    fn rate(&self, work: usize, repeat: &mut Repeat<'_>) -> Result<Rate> {
        // The first repetition may compile.
        repeat(1)?;
        let once = stopwatch(|| repeat(1))?.as_secs_f64();
        let repetitions = (SHORTEST_RUN / once).ceil().clamp(1.0, 1e4) as u32;
        let run = || anyhow::Ok(stopwatch(|| repeat(repetitions))?.as_secs_f64());
        Ok(Rate::of(work * repetitions as usize, &self.collect(run)?))
    }
}

/// The rate of the fastest of some tunings, which is the last to run.
pub fn best_rate<T>(
    timer: &dyn Timer,
    work: usize,
    tunings: &[T],
    mut repeat: impl FnMut(&T, u32) -> Result<()>,
) -> Result<Rate> {
    let trial = Clock { warmups: 0, runs: 3 };
    let mut rates = Vec::new();
    for tuning in tunings {
        rates.push((trial.rate(work, &mut |times| repeat(tuning, times))?.mean, tuning));
    }
    let fastest = rates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("no tuning")?;
    timer.rate(work, &mut |times| repeat(fastest.1, times))
}
