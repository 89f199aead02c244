//! The flags of `rkn`.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use vicugna::Float;
use vicugna_app::{Format, Language, Placement, Precision, Runs, number_in, vector_within};

use super::{Course, Goal};
use crate::{FieldMap, MUON_MASS, MapError, Stepper, Uniform};

/// Steps charged tracks through a magnetic field and back, and reports how well they close and the
/// throughput.
///
/// Units are mm, GeV, tesla, ns and radians.
#[derive(Parser)]
#[command(name = "rkn", version)]
pub struct Options {
    #[command(flatten)]
    pub(super) placement: Placement,
    /// The type of the numbers
    #[arg(long, default_value = "f32")]
    pub precision: Precision,

    /// A uniform field
    #[arg(long, value_name = "BX,BY,BZ", default_value = "0,0,2", value_parser = vector_within::<3>(-1e3..=1e3), allow_hyphen_values = true)]
    field: [f64; 3],
    /// A CSV file with the columns r_cm,z_cm,br_tesla,bz_tesla, instead of a uniform field
    #[arg(long, value_name = "FILE", conflicts_with = "field")]
    pub(super) field_map: Option<PathBuf>,

    /// A CSV file with the columns track_id,q,x,y,z,px,py,pz, instead of simulated tracks
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ntrks", "seed"])]
    pub(super) tracks: Option<PathBuf>,
    /// Write the tracks, as they are before turning back, to a CSV file
    #[arg(long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Tracks to simulate
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u64).range(..=10_000_000_000))]
    pub(super) ntrks: u64,
    /// The seed of the simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,

    /// Steps before turning back
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(..=1_000_000))]
    steps: u32,
    /// The path before turning back, instead of a number of steps; negative to go backward first
    #[arg(long, value_name = "MM", conflicts_with = "steps", value_parser = number_in(-1e9..=1e9), allow_hyphen_values = true)]
    path: Option<f64>,
    /// The longest step
    #[arg(long, value_name = "MM", default_value_t = 25.0, value_parser = number_in(1e-3..=1e6))]
    max_step: f64,
    /// The most steps in each direction, after which a track has the status step-limit
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u32).range(..=10_000_000))]
    step_limit: u32,
    /// The tolerance of each step
    #[arg(long, value_name = "MM", default_value_t = 1e-4, value_parser = number_in(1e-12..=1.0))]
    tolerance: f64,
    /// The particles' mass
    #[arg(long, value_name = "GEV", default_value_t = MUON_MASS, value_parser = number_in(0.0..=1e4))]
    mass: f64,

    /// Transport the covariance of x, y, z, t, the direction and q/p too
    #[arg(long)]
    covariance: bool,
    /// Its standard deviations at the start; that of the momentum is relative
    #[arg(long, value_name = "POSITION,TIME,ANGLE,MOMENTUM", default_value = "0.05,0.1,0.001,0.01", requires = "covariance", value_parser = vector_within::<4>(0.0..=1e6))]
    errors: [f64; 4],

    #[command(flatten)]
    pub(super) runs: Runs,
    /// How to print the report
    #[arg(long, default_value = "text")]
    pub(super) format: Format,
    /// Print the kernel's generated source instead; this needs no GPU
    #[arg(long, value_name = "LANGUAGE")]
    pub(super) emit: Option<Language>,
}

impl Options {
    pub(super) fn course<F: Float>(&self) -> Result<Course<F>, MapError> {
        let [tolerance, max_step, mass] = [self.tolerance, self.max_step, self.mass].map(F::of);
        Ok(Course {
            stepper: Stepper { tolerance, max_step, mass, max_steps: self.step_limit },
            goal: self.path.map_or(Goal::Steps(self.steps), Goal::Path),
            uniform: Uniform(self.field.map(F::of)),
            map: self.field_map.as_deref().map(FieldMap::read).transpose()?,
            errors: self.covariance.then_some(self.errors),
        })
    }
}
