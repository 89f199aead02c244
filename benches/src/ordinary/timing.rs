//! The best time of a launch. `native/ordinary/main.cpp` times the baselines in the same way.

use std::time::Instant;

use anyhow::Result;
use vicugna::{Backend, Error, Queue};

/// A GPU gets this many launches for each wait, so that the wait does not count.
const GPU_BATCH: u32 = 10;
/// However slow a kernel is, a phase that is not left out has this many runs.
const FEWEST_RUNS: u32 = 2;

/// How long a kernel runs, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Durations {
    /// Before it is timed. A CPU backend compiles the kernel's second form meanwhile.
    pub warm_up: f64,
    /// While it is timed.
    pub timed: f64,
}

impl Durations {
    /// Long enough for steady figures.
    pub const USUAL: Self = Self { warm_up: 0.5, timed: 0.25 };
    /// A single run, for its result alone.
    pub const ONCE: Self = Self { warm_up: 0.0, timed: 0.0 };

    /// Both durations times `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        Self { warm_up: factor * self.warm_up, timed: factor * self.timed }
    }
}

/// What a kernel or a baseline gave.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The best time of a launch, in milliseconds.
    pub ms: f64,
    /// A weighted sum of its output.
    pub checksum: f64,
}

/// Times launches on a queue.
pub struct Stopwatch<'a, B: Backend> {
    pub queue: &'a Queue<B>,
    durations: Durations,
}

type Launch<'a> = dyn FnMut() -> Result<(), Error> + 'a;

impl<'a, B: Backend> Stopwatch<'a, B> {
    pub fn new(queue: &'a Queue<B>, durations: Durations) -> Self {
        Self { queue, durations }
    }

    /// The best time of `launch` in milliseconds.
    pub fn best(&self, launch: &mut Launch<'_>) -> Result<f64> {
        let info = self.queue.device().info();
        let is_gpu = !(B::IS_NATIVE || info.is_emulated || info.accelerator.sanitizes);
        self.best_in_batches(if is_gpu { GPU_BATCH } else { 1 }, launch)
    }

    /// The best time of `launch` in milliseconds, with a wait after each `batch` of them.
    pub fn best_in_batches(&self, batch: u32, launch: &mut Launch<'_>) -> Result<f64> {
        self.queue.wait()?;
        if self.durations.warm_up > 0.0 {
            self.phase(self.durations.warm_up, batch, launch)?;
        }
        self.phase(self.durations.timed, batch, launch)
    }

    fn phase(&self, seconds: f64, batch: u32, launch: &mut Launch<'_>) -> Result<f64> {
        let fewest = if seconds > 0.0 { FEWEST_RUNS } else { 1 };
        let mut best = f64::INFINITY;
        let mut spent = 0.0;
        let mut runs = 0;
        while runs < fewest || spent < seconds {
            let start = Instant::now();
            (0..batch).try_for_each(|_| launch())?;
            self.queue.wait()?;
            let elapsed = start.elapsed().as_secs_f64();
            best = best.min(elapsed);
            spent += elapsed;
            runs += 1;
        }
        Ok(1e3 * best / f64::from(batch))
    }
}
