//! The command line of `p2z` and `p2r`.

mod files;
mod input;
mod options;
mod quality;
mod report;
mod timing;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use vicugna::prelude::*;
use vicugna::{DeviceOptions, Platform, with_backend};

use crate::{Geometry, Status};
use files::Output;
use input::Input;
use options::{Options, Precision};
use report::Report;

/// Runs the program of one geometry.
pub fn main<G: Geometry>() -> ExitCode {
    let options = Options::from_arguments(G::NAME);
    let outcome = match options.precision {
        Precision::F32 => dispatch::<G, f32>(&options),
        Precision::F64 => dispatch::<G, f64>(&options),
    };
    match outcome.and_then(|text| Ok(std::io::stdout().write_all(text.as_bytes())?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}: {error}", G::NAME);
            ExitCode::FAILURE
        }
    }
}

/// Returns what to print.
fn dispatch<G: Geometry, F: Float>(options: &Options) -> anyhow::Result<String> {
    if let Some(language) = options.emit {
        return Ok(language.write(&G::trace::<F>()?));
    }
    with_backend!(options.backend.parse()?, B => run::<G, F, B>(options))
}

fn run<G: Geometry, F: Float, B: Backend>(options: &Options) -> anyhow::Result<String> {
    let start = Instant::now();
    let threads = options.nthreads.and_then(|threads| usize::from(threads).try_into().ok());
    let device = Platform::<B>::device_with(
        options.device,
        &DeviceOptions { threads, ..DeviceOptions::default() },
    )?;
    if options.backend.eq_ignore_ascii_case("auto") {
        eprintln!("{}: using {device:?}", G::NAME);
    }
    let output = options.output.as_ref().map(|path| Output::create(path, options)).transpose()?;
    let (input, samples) = Input::load::<G, F, B>(&device, options)?;
    let charges = match output {
        Some(_) => input::charges(&samples)?,
        None => Vec::new(),
    };
    let (timing, parts) = timing::measure(&device, samples, options, start)?;

    let parts = parts.iter().map(|part| part.read()).collect::<Result<Vec<_>, _>>()?;
    let fits = || parts.iter().flat_map(|part| part.iter());
    if let Some(output) = output {
        output.write(
            input.ids().zip(charges).zip(fits()).map(|((id, charge), fit)| (id, charge, fit)),
        )?;
    }
    let report = Report {
        fit: G::NAME,
        backend: B::NAME,
        device: device.info(),
        options,
        tracks: input.tracks(),
        layers: input.layers,
        failed: fits().filter(|fit| fit.outcome() != Status::Ok).count(),
        timing,
        quality: input.truth().map(|truth| quality::measure(fits(), truth)),
    };
    Ok(report.render())
}
