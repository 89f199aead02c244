//! The flags. Those in camel case are the ones of pixeltrack-standalone.

use std::path::PathBuf;

use clap::{Parser, ValueEnum, value_parser};
use vicugna::{BackendKind, Error};
use vicugna_app::{Format, number_in};

use crate::Detail;

/// Reconstructs pixel tracks and vertices from raw data, with many events in flight.
///
/// With no --data it simulates the Phase-1 detector of CMS. Lengths are in cm.
#[derive(Parser)]
#[command(name = "pixeltrack", version)]
pub struct Options {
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
    /// Use only this device of each backend [default: all]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// How devices get memory
    #[arg(long, default_value = "caching")]
    pub allocator: Allocator,

    /// Threads of the host; 0 for one on each core
    #[arg(long = "numberOfThreads", value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=4096))]
    threads: u16,
    /// Events in flight; 0 for one for each thread, and at least 8 with a GPU
    #[arg(long = "numberOfStreams", value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=1024))]
    pub streams: u16,
    /// Events before the timed ones [default: four for each stream with a GPU, else 0]
    #[arg(long = "warmupEvents", value_name = "N")]
    pub warmup: Option<u64>,
    /// Events to process, from the first again if there are fewer; -1 for all of --data, or 100 simulated
    #[arg(long = "maxEvents", value_name = "N", default_value_t = -1, allow_hyphen_values = true, value_parser = value_parser!(i64).range(-1..=1_000_000_000))]
    pub max_events: i64,
    /// Process events for this long instead
    #[arg(long = "runForMinutes", value_name = "MINUTES", conflicts_with = "max_events", value_parser = number_in(0.0..=1e5))]
    pub minutes: Option<f64>,

    /// The data folder of pixeltrack-standalone, with raw.bin, or one of TrackML events, with detectors.csv
    #[arg(long, value_name = "DIR", conflicts_with_all = ["pileup", "seed", "geometry", "export"])]
    pub data: Option<PathBuf>,
    /// Simulate in the modules of this cpefast.bin [default: an idealised geometry]
    #[arg(long, value_name = "FILE")]
    pub geometry: Option<PathBuf>,
    /// Write the simulated detector, the events and their counts as a data folder of pixeltrack-standalone
    #[arg(long, value_name = "DIR", conflicts_with_all = ["minutes", "empty", "print_cuts"])]
    pub export: Option<PathBuf>,
    /// The mean number of further collisions in a simulated event
    #[arg(long, value_name = "N", default_value_t = 50.0, value_parser = number_in(0.0..=1000.0))]
    pub pileup: f64,
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// A JSON file of the cuts and capacities that differ from the detector's own, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub cuts: Option<PathBuf>,
    /// Keep tracks of three hits too; many of them are fake
    #[arg(long)]
    pub triplets: bool,
    /// Print the cuts in that form instead
    #[arg(long = "printCuts")]
    pub print_cuts: bool,

    /// Copy the tracks to the host, as the next three flags do too
    #[arg(long)]
    transfer: bool,
    /// Write tracks.csv, track-hits.csv and vertices.csv to this folder, or only the tracks to a .csv or .csv.gz file, or to standard output for -
    #[arg(long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Compare with the truth, or with the counts in a data folder of pixeltrack-standalone
    #[arg(long)]
    pub validation: bool,
    /// Draw the comparison with the truth and the first event, as histograms.svg and event.svg in the folder of --output, or here
    #[arg(long)]
    pub histogram: bool,
    /// Run no reconstruction, to time the framework alone
    #[arg(long, conflicts_with_all = ["transfer", "output", "validation", "histogram"])]
    pub empty: bool,
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Allocator {
    /// Reuse the blocks of earlier events
    Caching,
    /// Ask the driver for each
    Plain,
}

impl Options {
    /// Each backend with its weight.
    pub fn backends(&self) -> Result<Vec<(BackendKind, f64)>, Error> {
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
            let kind = match name.parse()? {
                BackendKind::Rayon if name.eq_ignore_ascii_case("auto") => BackendKind::Serial,
                kind => kind,
            };
            if all.iter().all(|(known, _)| *known != kind) {
                all.push((kind, weight));
            }
        }
        Ok(all)
    }

    pub fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads.into(),
        }
    }

    pub fn validates(&self) -> bool {
        self.validation || self.histogram
    }

    pub fn detail(&self) -> Detail {
        let is_written = self.output.is_some() || self.export.is_some();
        match (self.histogram, self.transfer || self.validation || is_written) {
            (true, _) => Detail::Hits,
            (false, true) => Detail::Tracks,
            (false, false) => Detail::Counts,
        }
    }
}
