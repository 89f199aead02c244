//! The timing of the programs and of the study. Its one statistic is the mean time of a run.

use std::time::{Duration, Instant};

/// The time that `work` takes.
pub fn stopwatch<E>(work: impl FnOnce() -> Result<(), E>) -> Result<Duration, E> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed())
}

/// The seconds of each of some runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Times(pub Vec<f64>);

impl Times {
    /// The mean. Work divided by it is all the work over all the time.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// The standard deviation of one run.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.0.iter().map(|seconds| (seconds - mean).powi(2)).sum();
        (squares / (self.0.len().max(2) - 1) as f64).sqrt()
    }
}

/// How often to run.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The runs that are not counted.
    pub warmups: u32,
    /// Those that are.
    pub runs: u32,
}

impl Clock {
    /// The times of runs that each give their own seconds.
    pub fn collect<E>(self, mut run: impl FnMut() -> Result<f64, E>) -> Result<Times, E> {
        for _ in 0..self.warmups {
            run()?;
        }
        (0..self.runs).map(|_| run()).collect::<Result<_, _>>().map(Times)
    }

    /// The mean time of runs with no wait between them. `repeat` does so many, and waits for them.
    pub fn back_to_back<E>(
        self,
        mut repeat: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<Duration, E> {
        repeat(self.warmups)?;
        Ok(stopwatch(|| repeat(self.runs))? / self.runs.max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warmups_are_not_counted() {
        let mut seconds = [100.0, 100.0, 1.0, 2.0, 3.0].into_iter();
        let clock = Clock { warmups: 2, runs: 3 };
        let times = clock.collect(|| seconds.next().ok_or("too many runs")).unwrap();
        assert_eq!((times.mean(), times.deviation()), (2.0, 1.0));
    }

    #[test]
    fn one_run_has_no_deviation() {
        assert_eq!(Times(vec![5.0]).deviation(), 0.0);
    }
}
