//! The flags. Those in camel case are the ones of pixeltrack-standalone.

use std::path::PathBuf;

use clap::Parser;
use vicugna_app::{Format, number_in};

use crate::Detail;
use crate::shell::Flags;

/// Reconstructs pixel tracks and vertices from raw data, with many events in flight.
///
/// With no --data it simulates the Phase-1 detector of CMS. Lengths are in cm.
#[derive(Parser)]
#[command(name = "pixeltrack", version)]
pub struct Options {
    #[command(flatten)]
    pub flags: Flags,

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

impl Options {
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
