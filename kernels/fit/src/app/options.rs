//! The flags.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum, value_parser};
use vicugna::{ValidModule, emit};

use crate::DEFAULT_FIELD;

/// Fits charged tracks with a Kalman filter, and reports the throughput.
///
/// With no files it simulates tracks, and also reports pulls and chi2/ndf.
#[derive(Parser)]
#[command(version)]
pub struct Options {
    /// A backend that `vicugna ls` lists, or auto for the best GPU, else all CPU cores
    #[arg(long, default_value = "auto")]
    pub backend: String,
    /// The backend's device
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub device: usize,
    /// The magnetic field along z, in tesla
    #[arg(long, value_name = "T", default_value_t = DEFAULT_FIELD, value_parser = field, allow_hyphen_values = true)]
    pub field: f64,
    /// The type of the fit's numbers
    #[arg(long, default_value = "f32")]
    pub precision: Precision,

    /// A CSV file of seeds
    #[arg(long, value_name = "FILE", requires = "hits", conflicts_with_all = ["nevts", "ntrks", "nlayer", "seed"])]
    pub tracks: Option<PathBuf>,
    /// A CSV file of their hits
    #[arg(long, value_name = "FILE", requires = "tracks")]
    pub hits: Option<PathBuf>,
    /// Write the fitted tracks to a CSV file
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Events to simulate
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub nevts: u64,
    /// Tracks in each event
    #[arg(long, value_name = "N", default_value_t = 9600)]
    pub ntrks: u64,
    /// Hits on each track
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub nlayer: u32,
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,

    /// Timed runs [default: 10, or 1 with files]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    niter: Option<u32>,
    /// Runs before the timed ones [default: 2, or 0 with files and no --niter]
    #[arg(long, value_name = "N")]
    warmup: Option<u32>,
    /// Threads of a parallel CPU backend [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub nthreads: Option<u16>,
    /// Queues that share the tracks [default: 1, or 2 with --include-data]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    num_streams: Option<u16>,
    /// Time the copies to and from the device too
    #[arg(long)]
    pub include_data: bool,

    /// How to print the report
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Print the kernel's generated source instead; this needs no GPU
    #[arg(long, value_name = "LANGUAGE")]
    pub emit: Option<Language>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// The line that the scripts of p2z-tests read
    Formatted,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Cuda,
    Hip,
    Wgsl,
}

impl Language {
    pub fn write(self, kernel: &ValidModule) -> String {
        match self {
            Self::Cuda => emit::cuda(kernel),
            Self::Hip => emit::hip(kernel, 64),
            Self::Wgsl => emit::wgsl(kernel),
        }
    }
}

fn field(text: &str) -> Result<f64, &'static str> {
    let field = text.parse().ok().filter(|field: &f64| field.abs() <= 1e6);
    field.ok_or("expected a number of tesla, of at most a million")
}

impl Options {
    /// Exits with a message if the arguments are wrong.
    pub fn from_arguments(name: &'static str) -> Self {
        Self::from_arg_matches(&Self::command().name(name).get_matches())
            .unwrap_or_else(|error| error.exit())
    }

    fn fits_once(&self) -> bool {
        self.tracks.is_some() && self.niter.is_none()
    }

    pub fn iterations(&self) -> u32 {
        self.niter.unwrap_or(if self.fits_once() { 1 } else { 10 })
    }

    pub fn warmups(&self) -> u32 {
        self.warmup.unwrap_or(if self.fits_once() { 0 } else { 2 })
    }

    pub fn streams(&self) -> usize {
        self.num_streams.unwrap_or(if self.include_data { 2 } else { 1 }).into()
    }
}
