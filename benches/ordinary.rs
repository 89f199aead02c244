//! Ordinary kernels beside the same algorithms in C++ with OpenMP and in CUDA. It needs g++, and
//! nvcc for a GPU. The baselines' sources are in the binary, so it runs with no checkout.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use clap::Parser;
use vicugna::{
    AnyDevice, Backend, BackendKind, Device, DeviceOptions, Form, Platform, with_backend,
};
use vicugna_app::number_in;
use vicugna_benches::ordinary::{self, Baselines, Comparison, Durations, Line, Row, Settings};

/// Times ordinary kernels beside C++ with OpenMP and CUDA
#[derive(Parser)]
struct Options {
    /// Backends, repeated or separated by commas [default: all that have a real device]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    backend: Vec<BackendKind>,
    /// Kernels, repeated or separated by commas [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// The threads of rayon and of its baseline [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The form of kernels on a CPU: rustc or gangs [default: whichever proves faster]
    #[arg(long)]
    form: Option<Form>,
    /// A factor of up to 10 on the size of every problem. One below 1 also shortens the runs
    #[arg(long, default_value_t = 1.0, value_parser = number_in(1e-6..=10.0))]
    scale: f64,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// What all backends have found so far.
#[derive(Default)]
struct Run {
    baselines: Baselines,
    rows: Vec<Row>,
    failures: usize,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let device_options =
        DeviceOptions { threads: options.threads, form: options.form, ..Default::default() };
    let durations = Durations::USUAL.scaled(options.scale.min(1.0));
    let settings = Settings { only: &options.only, scale: options.scale, durations };

    let is_default = options.backend.is_empty();
    let mut run = Run::default();
    for &kind in if is_default { BackendKind::ALL } else { &options.backend } {
        let has_real_device = || with_backend!(kind, B => B::has_real_device());
        if is_default && (kind == BackendKind::Checked || !has_real_device()) {
            println!("skipped: {kind} has no real device");
            continue;
        }
        match with_backend!(kind, B => AnyDevice::of(&Platform::<B>::device_with(0, &device_options)?))
        {
            AnyDevice::Native(device) => run.measure(&device, settings)?,
            AnyDevice::Traced(device) => run.measure(&device, settings)?,
        }
    }
    compare_wgpu_with_cuda(&run.rows);
    ensure!(run.failures == 0, "{} kernels have FAILED", run.failures);
    Ok(())
}

impl Run {
    fn measure<B: Backend>(&mut self, device: &Device<B>, settings: Settings<'_>) -> Result<()> {
        let info = device.info();
        let accelerator = info.accelerator;
        let cpu = accelerator.simd.map(|simd| format!(", {} × {}", accelerator.units, simd.name()));
        let form = accelerator.form.map(|form| format!(", form {form}"));
        let details = cpu.unwrap_or_default() + &form.unwrap_or_default();
        println!("{} on {}{details}\n{}", device.backend_name(), info.name, ordinary::heading());
        let rows = ordinary::compare(device, settings, &mut self.baselines, &mut |line| {
            self.failures += usize::from(matches!(line, Line::Failure(_)));
            println!("{line}");
        })?;
        ordinary::means(&rows).iter().for_each(|line| println!("{line}"));
        self.rows.extend(rows);
        Ok(())
    }
}

/// Prints a table whose baseline is Vicugna's own CUDA backend, if both backends have run.
fn compare_wgpu_with_cuda(all: &[Row]) {
    let on = |backend| all.iter().filter(move |row| row.backend == backend);
    let beside_cuda = |row: &Row| {
        let ms = on("cuda").find(|other| other.kernel == row.kernel)?.ms;
        Some(Row { baseline: Some(Comparison { code: "Vicugna's CUDA", ms }), ..*row })
    };
    let rows: Vec<_> = on("wgpu").filter_map(beside_cuda).collect();
    if !rows.is_empty() {
        println!("wgpu beside cuda\n{}", ordinary::heading());
        rows.iter().for_each(|row| println!("{}", Line::Row(*row)));
        ordinary::means(&rows).iter().for_each(|line| println!("{line}"));
    }
}
