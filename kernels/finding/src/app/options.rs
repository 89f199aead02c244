//! The flags.

use std::path::PathBuf;

use clap::Parser;
use vicugna_app::{Format, number_in};
use vicugna_pixel::shell::Flags;

/// Finds tracks and vertices in a whole detector, with many events in flight.
///
/// With no --data it simulates one of pixels and strips. Lengths are in mm.
#[derive(Parser)]
#[command(name = "trackfind", version)]
pub struct Options {
    #[command(flatten)]
    pub flags: Flags,

    /// A folder with detectors.csv, and with ACTS's event*-measurements.csv or TrackML's event*-hits.csv
    #[arg(long, value_name = "DIR", conflicts_with_all = ["pileup", "seed"])]
    pub data: Option<PathBuf>,
    /// The uniform field along z that the events of --data have [default: 2, or for TrackML a solenoid of 2 T]
    #[arg(long, value_name = "TESLA", requires = "data", allow_hyphen_values = true, value_parser = number_in(-100.0..=100.0))]
    pub field: Option<f64>,
    /// A map of their field instead, with the columns r_cm,z_cm,br_tesla,bz_tesla or x_cm,y_cm,z_cm,bx_tesla,by_tesla,bz_tesla
    #[arg(long, value_name = "FILE", requires = "data", conflicts_with = "field")]
    pub field_map: Option<PathBuf>,
    /// The mean number of further collisions in a simulated event
    #[arg(long, value_name = "N", default_value_t = 50.0, value_parser = number_in(0.0..=1000.0))]
    pub pileup: f64,
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// A JSON file of the cuts that differ from the usual ones, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub cuts: Option<PathBuf>,
    /// Print the cuts in that form instead
    #[arg(long = "printCuts")]
    pub print_cuts: bool,

    /// Write tracks.csv, track-hits.csv and vertices.csv to this folder, or only the tracks to a .csv or .csv.gz file, or to standard output for -
    #[arg(long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Compare with the truth
    #[arg(long)]
    pub validation: bool,
    /// Draw that comparison and the first event, as histograms.svg and event.svg in the folder of --output, or here
    #[arg(long)]
    pub histogram: bool,
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub format: Format,
}

impl Options {
    pub fn validates(&self) -> bool {
        self.validation || self.histogram
    }
}
