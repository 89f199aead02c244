//! Timing kernels.

use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use vicugna::{Backend, Error, Queue};

/// How often a program repeats its work.
#[derive(Args, Debug)]
pub struct Runs {
    /// Timed runs [default: 10, or 1 with files]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    niter: Option<u32>,
    /// Runs before the timed ones [default: 2, or 0 with files and no --niter]
    #[arg(long, value_name = "N")]
    warmup: Option<u32>,
}

impl Runs {
    /// The runs before the timed ones, and the timed ones.
    pub fn counts(&self, has_files: bool) -> [u32; 2] {
        let [warmups, timed] = if has_files && self.niter.is_none() { [0, 1] } else { [2, 10] };
        [self.warmup.unwrap_or(warmups), self.niter.unwrap_or(timed)]
    }

    /// The mean time of a run. `launch` enqueues one over so many of the `rows`.
    pub fn time<B: Backend>(
        &self,
        has_files: bool,
        queue: &Queue<B>,
        rows: usize,
        mut launch: impl FnMut(usize) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let [warmups, timed] = self.counts(has_files);
        // A launch of no blocks compiles the kernel, which a single run should not count.
        launch(0)?;
        (0..warmups).try_for_each(|_| launch(rows))?;
        queue.wait()?;
        let start = Instant::now();
        (0..timed).try_for_each(|_| launch(rows))?;
        queue.wait()?;
        Ok(start.elapsed() / timed)
    }
}
