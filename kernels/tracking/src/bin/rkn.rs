//! Steps tracks through a field, and back.

use clap::Parser;
use vicugna_app::{Precision, finish};
use vicugna_tracking::app::rkn::{Options, outcome};

fn main() -> std::process::ExitCode {
    let options = Options::parse();
    let outcome = match options.precision {
        Precision::F32 => outcome::<f32>(&options),
        Precision::F64 => outcome::<f64>(&options),
    };
    finish("rkn", outcome)
}
