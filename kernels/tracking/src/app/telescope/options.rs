//! The flags of `kalman-fit`.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use vicugna_app::{Format, Language, Placement, Precision, Runs, number_in, vector_within};

use crate::telescope::MAX_PLANES;
use crate::{MUON_MASS, SILICON};

/// Fits and smooths charged tracks that cross planes of constant x, towards larger x.
///
/// With no file it simulates a telescope, and also reports pulls. Units are mm, GeV and tesla.
#[derive(Parser)]
#[command(name = "kalman-fit", version)]
pub struct Options {
    #[command(flatten)]
    pub(super) placement: Placement,
    /// The type of the fit's numbers
    #[arg(long, default_value = "f64")]
    pub precision: Precision,

    /// A CSV file with the columns track_id,plane,x,y,z,var_y,var_z; a strip leaves one variance empty
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ntrks", "planes", "efficiency", "seed"])]
    pub(super) measurements: Option<PathBuf>,
    /// Write the smoothed track at each plane to a CSV file
    #[arg(long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,

    /// The uniform field
    #[arg(long, value_name = "BX,BY,BZ", default_value = "2,0,0", value_parser = vector_within::<3>(-1e3..=1e3), allow_hyphen_values = true)]
    pub(super) field: [f64; 3],
    /// The particles' momentum, which sets their scattering
    #[arg(long, value_name = "P", default_value_t = 1.0, value_parser = number_in(1e-4..=1e6))]
    pub(super) momentum: f64,
    /// Its relative spread; q/p is fitted as far as the hits allow
    #[arg(long, value_name = "SPREAD", default_value_t = 1.0, value_parser = number_in(0.0..=10.0))]
    pub(super) momentum_spread: f64,
    /// The particles' charge, 1 or -1 [default: as each track bends; -1 in the simulation]
    #[arg(long, value_name = "Q", value_parser = charge, allow_hyphen_values = true)]
    pub(super) charge: Option<f64>,
    /// The particles' mass
    #[arg(long, value_name = "GEV", default_value_t = MUON_MASS, value_parser = number_in(0.0..=1e4))]
    pub(super) mass: f64,
    /// The thickness of each plane
    #[arg(long, value_name = "MM", default_value_t = 0.5, value_parser = number_in(0.0..=1e3))]
    pub(super) thickness: f64,
    /// The radiation length of its material; the default is silicon's
    #[arg(long, value_name = "MM", default_value_t = SILICON, value_parser = number_in(1e-3..=1e9))]
    pub(super) radiation_length: f64,

    /// Tracks to simulate
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u64).range(..=10_000_000_000))]
    pub(super) ntrks: u64,
    /// Planes to simulate
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(2..=MAX_PLANES as i64))]
    pub(super) planes: u16,
    /// The chance that a simulated plane records a hit
    #[arg(long, value_name = "FRACTION", default_value_t = 0.98, value_parser = number_in(0.0..=1.0))]
    pub(super) efficiency: f64,
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,

    #[command(flatten)]
    pub(super) runs: Runs,
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub(super) format: Format,
    /// Print the kernel's generated source instead; this needs no GPU
    #[arg(long, value_name = "LANGUAGE")]
    pub(super) emit: Option<Language>,
}

fn charge(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|charge: &f64| charge.abs() == 1.0).ok_or("expected 1 or -1")
}

impl Options {
    /// The radiation lengths in a plane.
    pub(super) fn material(&self) -> f64 {
        self.thickness / self.radiation_length
    }
}
