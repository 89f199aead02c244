//! The command line of `babelstream`.
#![forbid(unsafe_code)]

use std::fmt::Write;
use std::process::ExitCode;

use clap::{Parser, value_parser};
use vicugna::{Backend, Platform, Queue, with_backend};
use vicugna_app::{Placement, Times, check_memory, finish};
use vicugna_stream::{Timing, measure};

/// Measures memory bandwidth with copy, mul, add, triad, dot and nstream, and validates the results.
#[derive(Parser)]
#[command(name = "babelstream", version)]
struct Options {
    #[command(flatten)]
    placement: Placement,
    /// List the backend's devices instead
    #[arg(long)]
    list: bool,
    /// Elements in each of the three arrays
    #[arg(long, short = 's', value_name = "N", default_value_t = 1 << 25, value_parser = value_parser!(u64).range(1..))]
    arraysize: u64,
    /// Runs of each function; the first is not timed
    #[arg(long, short = 'n', value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(2..=10_000_000))]
    numtimes: u32,
    /// Use f32 rather than f64
    #[arg(long)]
    float: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let report = || with_backend!(options.placement.backend.parse()?, B => run::<B>(&options));
    finish("babelstream", report())
}

/// Returns what to print.
fn run<B: Backend>(options: &Options) -> anyhow::Result<String> {
    let mut out = String::new();
    if options.list {
        for index in 0..B::device_count()? {
            writeln!(out, "{index}: {}", Platform::<B>::device(index)?.info().name)?;
        }
        return Ok(out);
    }
    let queue = Queue::new(&options.placement.open::<B>("babelstream")?)?;
    let (len, times, size) =
        (usize::try_from(options.arraysize)?, options.numtimes, if options.float { 4 } else { 8 });
    let megabytes = 1e-6 * len as f64 * f64::from(size);
    let what = format!("three arrays of {megabytes:.0} MB");
    check_memory(queue.device(), &what, [0.0, 3e6 * megabytes], "lower --arraysize")?;
    let timings = if options.float {
        measure::<f32, B>(&queue, len, times)?
    } else {
        measure::<f64, B>(&queue, len, times)?
    };

    if options.csv {
        writeln!(
            out,
            "function,num_times,n_elements,sizeof,max_mbytes_per_sec,min_runtime,max_runtime,avg_runtime"
        )?;
    } else {
        writeln!(
            out,
            "Running kernels {times} times\nPrecision: {}",
            if options.float { "float" } else { "double" }
        )?;
        writeln!(out, "Array size: {megabytes:.1} MB\nTotal size: {:.1} MB", 3.0 * megabytes)?;
        writeln!(out, "Function    MBytes/sec  Min (sec)   Max         Average")?;
    }
    for Timing { function, seconds } in timings {
        let timed = || seconds.iter().skip(1).copied();
        let (min, max) = (timed().fold(f64::INFINITY, f64::min), timed().fold(0.0, f64::max));
        let average = Times(timed().collect()).mean();
        let (name, rate) = (format!("{function:?}"), function.accesses() as f64 * megabytes / min);
        if options.csv {
            writeln!(out, "{name},{times},{len},{size},{rate},{min},{max},{average}")?;
        } else {
            writeln!(out, "{name:<12}{rate:<12.3}{min:<12.6}{max:<12.6}{average:.6}")?;
        }
    }
    Ok(out)
}
