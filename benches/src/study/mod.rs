//! The portability study: every mini-app on every backend, beside hand-written code and the limit
//! that bandwidth sets.

mod chart;
mod fits;
mod ordinary;
mod programs;
mod results;
mod stepper;
mod streams;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use serde::Serialize;
use vicugna::{AnyDevice, Backend, BackendKind, Device, DeviceInfo, Platform, Queue, with_backend};
use vicugna_app::{Clock, number_in};
use vicugna_fit::{Cylinders, Disks};

use crate::baseline::Disagreement;
use crate::ordinary::Baselines;
use crate::{Native, Rate};
pub use results::{Baseline, Measurement, Note, Results, Target, Transfers};

/// A device that only imitates one gets this share of the work.
const SLOW_SHARE: f64 = 0.01;

/// A mini-app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum App {
    /// BabelStream's triad
    Babelstream,
    /// The fit through disks
    P2z,
    /// The fit through cylinders
    P2r,
    /// The stepper
    Rkn,
    /// The fitter and smoother
    KalmanFit,
    /// Pixel tracks and vertices
    Pixeltrack,
    /// Kernels as a user first writes them
    Ordinary,
}

impl App {
    /// The name of its program.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// What its rates count.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Babelstream => "bytes/s",
            Self::Pixeltrack => "events/s",
            Self::Ordinary => "launches/s",
            _ => "tracks/s",
        }
    }
}

/// What to measure.
#[derive(Args, Debug)]
pub struct Options {
    /// Backends, separated by commas [default: all that have a device, but for checked]
    #[arg(long, value_delimiter = ',')]
    backend: Vec<BackendKind>,
    /// The device of each GPU backend
    #[arg(long, value_name = "N", default_value_t = 0)]
    device: usize,
    /// Mini-apps, separated by commas [default: all]
    #[arg(long, value_delimiter = ',')]
    app: Vec<App>,
    /// A factor of up to 10 on the size of every problem
    #[arg(long, default_value_t = 1.0, value_parser = number_in(1e-6..=10.0))]
    scale: f64,
    /// Timed runs
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=200))]
    runs: u32,
    /// Runs before the timed ones
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(..=100))]
    warmups: u32,
}

/// Runs the study, and shows each line of its table as soon as that is known. The files in `folder`
/// are renewed after each backend, so that a study that is cut short leaves what it has.
pub fn run(options: &Options, folder: &Path, show: &mut dyn FnMut(String)) -> Result<Results> {
    options.backend.iter().try_for_each(|kind| kind.device_count().map(drop))?;
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let clock = Clock { warmups: options.warmups, runs: options.runs };
    let mut results = Results::new(clock, options.scale);
    let mut baselines = Baselines::default();
    let is_wanted = |kind: &&BackendKind| match &options.backend[..] {
        [] => **kind != BackendKind::Checked,
        named => named.contains(kind),
    };
    for &kind in BackendKind::ALL.iter().rev().filter(is_wanted) {
        let mut log = Log { results: &mut results, show };
        if let Err(error) = kind.device_count() {
            log.note(kind.name(), None, false, error.to_string());
        } else if let Err(error) = open_and_measure(kind, options, clock, &mut baselines, &mut log)
        {
            log.note(kind.name(), None, true, format!("{error:#}"));
        }
        results.write(folder)?;
    }
    Ok(results)
}

fn open_and_measure(
    kind: BackendKind,
    options: &Options,
    clock: Clock,
    baselines: &mut Baselines,
    log: &mut Log<'_>,
) -> Result<()> {
    let is_cpu = kind == BackendKind::Checked || with_backend!(kind, B => B::IS_NATIVE);
    let index = if is_cpu { 0 } else { options.device };
    match with_backend!(kind, B => AnyDevice::of(&Platform::<B>::device(index)?)) {
        AnyDevice::Native(device) => measure(&device, options, clock, baselines, log),
        AnyDevice::Traced(device) => measure(&device, options, clock, baselines, log),
    }
}

fn measure<B: Backend>(
    device: &Device<B>,
    options: &Options,
    clock: Clock,
    baselines: &mut Baselines,
    log: &mut Log<'_>,
) -> Result<()> {
    let queue = Queue::new(device)?;
    let info = queue.device().info();
    let is_slow = info.is_emulated || info.accelerator.sanitizes;
    let mut bench = Bench {
        clock,
        scale: options.scale * if is_slow { SLOW_SHARE } else { 1.0 },
        gpu: if info.shares_host_memory { None } else { Native::like(device.index(), info)? },
        queue: &queue,
        copy_bandwidth: 0.0,
        link_bandwidth: None,
        baselines,
        log,
    };
    streams::measure_bandwidths(&mut bench)?;
    let target = Target::new(bench.backend(), info, bench.copy_bandwidth, bench.link_bandwidth);
    (bench.log.show)(target.heading());
    bench.log.results.targets.push(target);

    let is_wanted = |app: &&App| options.app.is_empty() || options.app.contains(app);
    for &app in App::value_variants().iter().filter(is_wanted) {
        let outcome = match app {
            App::Babelstream => streams::measure(&mut bench),
            App::P2z => fits::measure::<Disks, B>(&mut bench, app),
            App::P2r => fits::measure::<Cylinders, B>(&mut bench, app),
            App::Rkn => stepper::measure(&mut bench),
            App::KalmanFit => programs::kalman_fit(&mut bench),
            App::Pixeltrack => programs::pixeltrack(&mut bench),
            App::Ordinary => ordinary::measure(&mut bench),
        };
        if let Err(error) = outcome {
            let is_lacking = error.downcast_ref().is_some_and(|cause| info.explains(cause));
            bench.log.note(device.backend_name(), Some(app), !is_lacking, format!("{error:#}"));
        }
    }
    Ok(())
}

struct Log<'a> {
    results: &'a mut Results,
    show: &'a mut dyn FnMut(String),
}

impl Log<'_> {
    fn note(&mut self, backend: &'static str, app: Option<App>, is_failure: bool, text: String) {
        let note = Note { backend, app, is_failure, text };
        (self.show)(note.line());
        self.results.notes.push(note);
    }
}

/// One backend's part of the study.
struct Bench<'a, 'b, B: Backend> {
    clock: Clock,
    scale: f64,
    queue: &'a Queue<B>,
    /// The same GPU, for the baselines in CUDA.
    gpu: Option<Native>,
    /// In bytes per second, read and written.
    copy_bandwidth: f64,
    /// From pinned memory to a device that has its own.
    link_bandwidth: Option<f64>,
    /// Those of the ordinary kernels, which all backends share.
    baselines: &'a mut Baselines,
    log: &'a mut Log<'b>,
}

impl<B: Backend> Bench<'_, '_, B> {
    fn backend(&self) -> &'static str {
        self.queue.device().backend_name()
    }

    fn info(&self) -> &DeviceInfo {
        self.queue.device().info()
    }

    /// A size in whole grains, with so many bytes for each item in its largest view.
    fn size(&self, usual: usize, grain: usize, bytes: usize) -> usize {
        let scaled = (usual as f64 * self.scale) as usize;
        (scaled.min(self.info().max_view_bytes / bytes) / grain).max(1) * grain
    }

    /// Refuses a problem that needs more than is free, on the host or on the device.
    fn check_memory(&self, [host, device]: [usize; 2]) -> Result<()> {
        let host = if self.info().shares_host_memory { host + device } else { host };
        let bytes = [host as f64, device as f64];
        vicugna_app::check_memory(self.queue.device(), "its data", bytes, "lower --scale")
    }

    /// A baseline's rate, or a note on why there is none. One that disagrees is an error.
    fn baseline(
        &mut self,
        app: App,
        on_cpu: (&'static str, impl FnOnce(&DeviceInfo) -> Result<Rate>),
        on_cuda: impl FnOnce(&Native) -> Result<Rate>,
    ) -> Result<Option<Baseline>> {
        let (code, rate) = match &self.gpu {
            Some(gpu) => ("CUDA", on_cuda(gpu)),
            None if B::IS_NATIVE => (on_cpu.0, on_cpu.1(self.info())),
            None => return Ok(None),
        };
        if let Err(error) = &rate {
            ensure!(!error.is::<Disagreement>(), "{error}");
            self.log.note(
                self.queue.device().backend_name(),
                Some(app),
                false,
                format!("no baseline: {error:#}"),
            );
        }
        Ok(rate.ok().map(|rate| Baseline { code, rate }))
    }

    fn record(&mut self, measurement: Measurement) {
        (self.log.show)(measurement.line());
        self.log.results.measurements.push(measurement);
    }
}
