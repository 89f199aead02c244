//! The command line of `p2z` and `p2r`.

mod files;
mod input;
mod options;
mod quality;
mod report;
mod timing;

use std::process::ExitCode;
use std::time::Instant;

use vicugna::prelude::*;
use vicugna::with_backend;
use vicugna_app::{Hardware, Precision, finish};

use crate::{Geometry, Status};
use input::Input;
use options::Options;
use report::Report;

/// Runs the program of one geometry.
pub fn main<G: Geometry>() -> ExitCode {
    let options = Options::from_arguments(G::NAME);
    let outcome = match options.precision {
        Precision::F32 => dispatch::<G, f32>(&options),
        Precision::F64 => dispatch::<G, f64>(&options),
    };
    finish(G::NAME, outcome)
}

/// Returns what to print.
fn dispatch<G: Geometry, F: Float>(options: &Options) -> anyhow::Result<String> {
    if let Some(language) = options.emit {
        return Ok(language.write(&G::trace::<F>()?));
    }
    with_backend!(options.placement.kind::<F>()?, B => run::<G, F, B>(options))
}

fn run<G: Geometry, F: Float, B: Backend>(options: &Options) -> anyhow::Result<String> {
    let start = Instant::now();
    let device = options.placement.open::<B>(G::NAME)?;
    let output = files::create(options)?;
    let (input, samples) = Input::load::<G, F, B>(&device, options)?;
    let charges = match output {
        Some(_) => input::charges(&samples)?,
        None => Vec::new(),
    };
    let (timing, parts) = timing::measure(&device, samples, options, start)?;

    let parts = parts.iter().map(|part| part.read()).collect::<Result<Vec<_>, _>>()?;
    let fits = || parts.iter().flat_map(|part| part.iter());
    if let Some(output) = output {
        files::write(
            output,
            input.ids().zip(charges).zip(fits()).map(|((id, charge), fit)| (id, charge, fit)),
        )?;
    }
    let report = Report {
        fit: G::NAME,
        hardware: Hardware::of(&device),
        options,
        tracks: input.tracks(),
        layers: input.layers,
        failed: fits().filter(|fit| fit.outcome() != Status::Ok).count(),
        timing,
        quality: input.truth().map(|truth| quality::measure(fits(), truth)),
    };
    Ok(report.render())
}
