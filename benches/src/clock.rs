//! Timing.

use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;

/// A run is repeated until it takes this many seconds, so that the wait at its end does not count.
const SHORTEST_RUN: f64 = 0.01;

/// Seconds for one repetition. `run` does so many, and waits for them.
fn time(repetitions: u32, run: &mut impl FnMut(u32) -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    run(repetitions)?;
    Ok(start.elapsed().as_secs_f64() / f64::from(repetitions))
}

/// The repetitions that make a run long enough. The first one may compile.
fn repetitions(run: &mut impl FnMut(u32) -> Result<()>) -> Result<u32> {
    run(1)?;
    Ok((SHORTEST_RUN / time(1, run)?).ceil().clamp(1.0, 1e4) as u32)
}

/// The median seconds for one repetition. `run` does that many, and waits for them.
pub fn seconds(repetitions: u32, mut run: impl FnMut(u32) -> Result<()>) -> Result<f64> {
    run(2)?;
    let mut samples = (0..7).map(|_| time(repetitions, &mut run)).collect::<Result<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[samples.len() / 2])
}

/// Work done in a second, over several runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    /// The mean.
    pub mean: f64,
    /// The standard deviation of one run.
    pub deviation: f64,
}

impl Rate {
    /// That of these runs' rates.
    pub fn of(rates: impl IntoIterator<Item = f64>) -> Self {
        let rates: Vec<_> = rates.into_iter().collect();
        let mean = rates.iter().sum::<f64>() / rates.len() as f64;
        let squares: f64 = rates.iter().map(|rate| (rate - mean).powi(2)).sum();
        Self { mean, deviation: (squares / (rates.len().max(2) - 1) as f64).sqrt() }
    }
}

/// How often to run.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Clock {
    /// The runs that are not counted.
    pub warmups: u32,
    /// Those that are.
    pub runs: u32,
}

impl Clock {
    /// The rate of runs that time themselves.
    pub fn collect(self, mut rate: impl FnMut() -> Result<f64>) -> Result<Rate> {
        (0..self.warmups).try_for_each(|_| rate().map(drop))?;
        Ok(Rate::of((0..self.runs).map(|_| rate()).collect::<Result<Vec<_>>>()?))
    }

    /// The rate of `run`, which does so many repetitions of `work`, and waits for them.
    pub fn rate(self, work: usize, mut run: impl FnMut(u32) -> Result<()>) -> Result<Rate> {
        let repetitions = repetitions(&mut run)?;
        self.collect(|| Ok(work as f64 / time(repetitions, &mut run)?))
    }

    /// The rate of the fastest of some tunings, which is the last to run.
    pub fn best<T>(
        self,
        work: usize,
        tunings: &[T],
        mut run: impl FnMut(&T, u32) -> Result<()>,
    ) -> Result<Rate> {
        let trial = Self { warmups: 0, runs: self.runs.min(3) };
        let mut rates = Vec::new();
        for tuning in tunings {
            rates.push((trial.rate(work, |times| run(tuning, times))?.mean, tuning));
        }
        let fastest = rates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("no tuning")?;
        self.rate(work, |times| run(fastest.1, times))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warmups_are_not_counted() {
        let mut rates = [100.0, 100.0, 1.0, 2.0, 3.0].into_iter();
        let rate = Clock { warmups: 2, runs: 3 }.collect(|| rates.next().context("too many runs"));
        assert_eq!(rate.unwrap(), Rate { mean: 2.0, deviation: 1.0 });
        assert_eq!(Rate::of([5.0]), Rate { mean: 5.0, deviation: 0.0 });
    }
}
