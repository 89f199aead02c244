//! Timing kernels.

use std::time::Duration;

use clap::{Args, value_parser};
use vicugna::{Backend, Error, Queue};

use crate::Clock;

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
    /// The runs that the flags ask for.
    pub fn clock(&self, has_files: bool) -> Clock {
        let [warmups, runs] = if has_files && self.niter.is_none() { [0, 1] } else { [2, 10] };
        Clock { warmups: self.warmup.unwrap_or(warmups), runs: self.niter.unwrap_or(runs) }
    }

    /// The mean time of a run. `launch` enqueues one over so many of the `rows`.
    pub fn time<B: Backend>(
        &self,
        has_files: bool,
        queue: &Queue<B>,
        rows: usize,
        mut launch: impl FnMut(usize) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        // A launch of no blocks compiles the kernel, which a single run should not count.
        launch(0)?;
        self.clock(has_files).back_to_back(|times| {
            (0..times).try_for_each(|_| launch(rows))?;
            queue.wait()
        })
    }
}
