//! The flags.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum, value_parser};
use vicugna_app::{Clock, Language, Placement, Precision, Runs, number_in};

use crate::DEFAULT_FIELD;

/// The most launches that tuning takes.
const TRIALS: u32 = 21;

/// Fits charged tracks with a Kalman filter, and reports the throughput.
///
/// With no files it simulates tracks, and also reports pulls and chi2/ndf.
#[derive(Parser)]
#[command(version)]
pub struct Options {
    #[command(flatten)]
    pub placement: Placement,
    /// The magnetic field along z, in tesla
    #[arg(long, value_name = "T", default_value_t = DEFAULT_FIELD, value_parser = number_in(-1e6..=1e6), allow_hyphen_values = true)]
    pub field: f64,
    /// The type of the fit's numbers
    #[arg(long, default_value = "f32")]
    pub precision: Precision,

    /// A CSV file of seeds, or - for standard input
    #[arg(long, value_name = "FILE", requires = "hits", conflicts_with_all = ["nevts", "ntrks", "nlayer", "seed"])]
    pub tracks: Option<PathBuf>,
    /// A CSV file of their hits, or - for standard input
    #[arg(long, value_name = "FILE", requires = "tracks")]
    pub hits: Option<PathBuf>,
    /// Write the fitted tracks to a CSV file (gzipped if named .gz), or to standard output for -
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

    #[command(flatten)]
    runs: Runs,
    /// Queues that share the tracks [default: 1, or 2 with --include-data]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    num_streams: Option<u16>,
    /// Time the copies to and from the device too
    #[arg(long)]
    pub include_data: bool,
    /// Let the warm-ups try other work divisions, and remember the fastest
    #[arg(long)]
    pub tune: bool,

    /// How to print the report
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Print the kernel's generated source instead; this needs no GPU
    #[arg(long, value_name = "LANGUAGE")]
    pub emit: Option<Language>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// The line that the scripts of p2z-tests read
    Formatted,
}

impl Options {
    /// Exits with a message if the arguments are wrong.
    pub fn from_arguments(name: &'static str) -> Self {
        Self::from_arg_matches(&Self::command().name(name).get_matches())
            .unwrap_or_else(|error| error.exit())
    }

    pub fn clock(&self) -> Clock {
        let clock = self.runs.clock(self.tracks.is_some());
        Clock { warmups: clock.warmups.max(if self.tune { TRIALS } else { 0 }), ..clock }
    }

    pub fn streams(&self) -> usize {
        self.num_streams.unwrap_or(if self.include_data { 2 } else { 1 }).into()
    }
}
