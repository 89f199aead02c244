//! Fits and smooths tracks through a telescope.

use clap::Parser;
use vicugna_app::{Precision, finish};
use vicugna_tracking::app::telescope::{Options, outcome};

fn main() -> std::process::ExitCode {
    let options = Options::parse();
    let outcome = match options.precision {
        Precision::F32 => outcome::<f32>(&options),
        Precision::F64 => outcome::<f64>(&options),
    };
    finish("kalman-fit", outcome)
}
