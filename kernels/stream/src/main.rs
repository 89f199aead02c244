//! The command line of `babelstream`.
#![forbid(unsafe_code)]

use std::fmt::Write;
use std::process::ExitCode;

use clap::{Parser, value_parser};
use vicugna::{Backend, Float, Platform, Queue, with_backend};
use vicugna_app::{Placement, Times, check_memory, finish};
use vicugna_stream::{Function, Timing, measure, measure_in_turn};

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
    /// Run only triad
    #[arg(long, conflicts_with = "nstream_only")]
    triad_only: bool,
    /// Run only nstream
    #[arg(long)]
    nstream_only: bool,
    /// Count in units of 2^20 bytes rather than 10^6
    #[arg(long)]
    mibibytes: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let placement = &options.placement;
    let kind = if options.float { placement.kind::<f32>() } else { placement.kind::<f64>() };
    let report = || with_backend!(kind?, B => run::<B>(&options));
    finish("babelstream", report())
}

/// Times the functions that the options ask for.
fn time<F: Float, B: Backend>(
    options: &Options,
    queue: &Queue<B>,
    len: usize,
) -> Result<Vec<Timing>, vicugna_stream::Error> {
    if options.triad_only {
        measure_in_turn::<F, B>(queue, &[Function::Triad], len, options.numtimes)
    } else if options.nstream_only {
        measure_in_turn::<F, B>(queue, &[Function::Nstream], len, options.numtimes)
    } else {
        measure::<F, B>(queue, len, options.numtimes)
    }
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
    let len = usize::try_from(options.arraysize)?;
    let times = options.numtimes;
    let size = if options.float { 4 } else { 8 };
    let bytes = len as f64 * f64::from(size);
    let (unit, symbol, rate_name) = if options.mibibytes {
        (f64::from(1 << 20), "MiB", "MiBytes")
    } else {
        (1e6, "MB", "MBytes")
    };
    let megabytes = bytes / unit;
    let what = format!("three arrays of {megabytes:.0} {symbol}");
    check_memory(queue.device(), &what, [0.0, 3.0 * bytes], "lower --arraysize")?;
    let timings = if options.float {
        time::<f32, B>(options, &queue, len)?
    } else {
        time::<f64, B>(options, &queue, len)?
    };

    if options.csv {
        writeln!(
            out,
            "function,num_times,n_elements,sizeof,max_{}_per_sec,min_runtime,max_runtime,avg_runtime",
            rate_name.to_lowercase()
        )?;
    } else {
        writeln!(
            out,
            "Running kernels {times} times\nPrecision: {}",
            if options.float { "float" } else { "double" }
        )?;
        writeln!(out, "Array size: {megabytes:.1} {symbol}")?;
        writeln!(out, "Total size: {:.1} {symbol}", 3.0 * megabytes)?;
        let rate = format!("{rate_name}/sec");
        writeln!(out, "Function    {rate:<12}Min (sec)   Max         Average")?;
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
