//! criterion as the [`Timer`] of the benchmarks.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode, Throughput};
use vicugna_app::stopwatch;
use vicugna_benches::{Rate, Repeat, Timer};

/// The benchmarks of one program, with the settings of its command line.
pub struct Suite(RefCell<Criterion>);

impl Suite {
    pub fn new() -> Self {
        let criterion = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_millis(300))
            .measurement_time(Duration::from_secs(1));
        Self(RefCell::new(criterion.configure_from_args()))
    }

    /// The timer of the benchmark `group/name`.
    pub fn timer<'a>(&'a self, group: &'a str, name: &'a str) -> Benchmark<'a> {
        Benchmark { suite: self, group, name }
    }
}

pub struct Benchmark<'a> {
    suite: &'a Suite,
    group: &'a str,
    name: &'a str,
}

impl Timer for Benchmark<'_> {
    /// criterion prints the deviation. The mean is NaN if the command line leaves this one out.
    fn rate(&self, work: usize, repeat: &mut Repeat<'_>) -> Result<Rate> {
        // This compiles, and leaves a result to check whether or not criterion runs any more.
        repeat(1)?;
        let mut criterion = self.suite.0.borrow_mut();
        let mut group = criterion.benchmark_group(self.group);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(work as u64));
        let mut repetitions = 0;
        let mut total = Duration::ZERO;
        group.bench_function(self.name, |bencher| {
            bencher.iter_custom(|times| {
                let count = u32::try_from(times).expect("a sample is short");
                let time = stopwatch(|| repeat(count)).expect("the benchmark failed");
                repetitions += times;
                total += time;
                time
            });
        });
        group.finish();
        Ok(Rate { mean: (work as u64 * repetitions) as f64 / total.as_secs_f64(), deviation: 0.0 })
    }
}

/// Prints one rate over another, if both were measured.
pub fn print_ratio(what: &str, rate: Rate, other: Rate) {
    let ratio = rate.mean / other.mean;
    if ratio.is_finite() {
        println!("ratio: {what}: {ratio:.3} ({:.4e} and {:.4e} a second)\n", rate.mean, other.mean);
    }
}
