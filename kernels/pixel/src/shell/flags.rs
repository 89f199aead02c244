//! The flags for devices, streams and the number of events. Those in camel case are the ones of pixeltrack-standalone.

use clap::{Args, ValueEnum, value_parser};
use vicugna::{BackendKind, Error, Feature};
use vicugna_app::number_in;

/// What the seeder and the fit need of a device.
const NEEDS: &[Feature] = &[Feature::Float64, Feature::Atomics64];

/// Where events are processed, and how many.
#[derive(Args)]
pub struct Flags {
    /// A backend that `vicugna ls` lists, or auto for the best GPU, else serial on every core [default: auto]
    #[arg(long)]
    backend: Option<String>,
    /// Use the serial backend; streams are shared among backends by weight
    #[arg(long, value_name = "WEIGHT", num_args = 0..=1, default_missing_value = "1", value_parser = number_in(0.0..=1e6))]
    serial: Option<f64>,
    /// Use the rayon backend
    #[arg(long, visible_alias = "rayon", value_name = "WEIGHT", num_args = 0..=1, default_missing_value = "1", value_parser = number_in(0.0..=1e6))]
    tbb: Option<f64>,
    /// Use the CUDA backend
    #[arg(long, value_name = "WEIGHT", num_args = 0..=1, default_missing_value = "1", value_parser = number_in(0.0..=1e6))]
    cuda: Option<f64>,
    /// Use the HIP backend
    #[arg(long, value_name = "WEIGHT", num_args = 0..=1, default_missing_value = "1", value_parser = number_in(0.0..=1e6))]
    hip: Option<f64>,
    /// Use only this device of each backend [default: all, or a rank's share of them]
    #[arg(long, value_name = "N")]
    pub(super) device: Option<usize>,
    /// How devices get memory
    #[arg(long, default_value = "caching")]
    pub(super) allocator: Allocator,

    /// Threads of the host; 0 for one on each core
    #[arg(long = "numberOfThreads", value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=4096))]
    threads: u16,
    /// Events in flight; 0 for one for each thread, and at least 8 with a GPU
    #[arg(long = "numberOfStreams", value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=1024))]
    pub(super) streams: u16,
    /// Events before the timed ones [default: four for each stream with a GPU, else 0]
    #[arg(long = "warmupEvents", value_name = "N")]
    pub(super) warmup: Option<u64>,
    /// Events to process, from the first again if there are fewer; -1 for all of --data, or 100 simulated
    #[arg(long = "maxEvents", value_name = "N", default_value_t = -1, allow_hyphen_values = true, value_parser = value_parser!(i64).range(-1..=1_000_000_000))]
    pub(crate) max_events: i64,
    /// Process events for this long instead
    #[arg(long = "runForMinutes", value_name = "MINUTES", conflicts_with = "max_events", value_parser = number_in(0.0..=1e5))]
    pub(super) minutes: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Allocator {
    /// Reuse the blocks of earlier events
    Caching,
    /// Ask the driver for each
    Plain,
}

impl Flags {
    /// Each backend with its weight.
    pub(super) fn backends(&self) -> Result<Vec<(BackendKind, f64)>, Error> {
        let flags =
            [("serial", self.serial), ("rayon", self.tbb), ("cuda", self.cuda), ("hip", self.hip)];
        let mut named: Vec<_> =
            flags.into_iter().filter_map(|(name, weight)| Some((name, weight?))).collect();
        if named.is_empty() || self.backend.is_some() {
            named.push((self.backend.as_deref().unwrap_or("auto"), 1.0));
        }
        let mut all = Vec::new();
        for (name, weight) in named.into_iter().filter(|(_, weight)| *weight > 0.0) {
            // Cores do more with an event each than by sharing every kernel.
            let kind = match BackendKind::named(name, NEEDS)? {
                BackendKind::Rayon if name.eq_ignore_ascii_case("auto") => BackendKind::Serial,
                kind => kind,
            };
            if all.iter().all(|(known, _)| *known != kind) {
                all.push((kind, weight));
            }
        }
        Ok(all)
    }

    pub(super) fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads.into(),
        }
    }
}
