//! The program `trackfind`.

mod context;
mod options;
mod report;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Parser;
use vicugna_app::Format;
use vicugna_pixel::cuts::file;
use vicugna_pixel::shell::{self, Chain, Job, Output, Runner, draw_pictures};

use crate::cuts::Cuts;
use crate::events::Origin;
use crate::{Counts, Finder, Magnet};
use context::{COLUMNS, Context, Shared};
use options::Options;
use report::{Report, Validation};

const NAME: &str = "trackfind";

/// Runs the program.
pub fn main() -> ExitCode {
    let options = Options::parse();
    shell::main(NAME, |job, failed| run(job, options, failed))
}

/// Returns what to print.
fn run(job: &Job, options: Options, failed: &mut u64) -> Result<String> {
    let cuts = match &options.cuts {
        Some(path) => file::read(path, &Cuts::default(), Cuts::check)?,
        None => Cuts::default(),
    };
    if options.print_cuts {
        return Ok(serde_json::to_string_pretty(&cuts)? + "\n");
    }
    let origin = Origin::open(options.data.as_deref(), options.pileup, options.seed)?;
    let magnet = match (&options.field_map, options.field) {
        (Some(path), _) => Magnet::read(path)?,
        (None, Some(tesla)) => Magnet::Uniform(tesla as f32),
        (None, None) => origin.usual_magnet(),
    };
    let finder = Finder::new(origin.detector().clone(), magnet, cuts)?;
    let chain = Shared(Arc::new(Context::new(options, origin, finder)));
    let Context { options, origin, .. } = &*chain.0;

    let runner = Runner::new(job, &options.flags, &chain)?;
    let output = options.output.as_deref().filter(|_| job.index() == 0);
    let mut output = output.map(|path| Output::create(path, &COLUMNS)).transpose()?;
    let mut counts = Counts::default();
    let mut validation = options.validates().then(Validation::default);
    let mut display = None;
    let throughput = runner.run(job, |number, summary| {
        counts += summary.counts;
        if let (Some(validation), Some(comparison)) = (&mut validation, &summary.comparison) {
            validation.add(comparison);
        }
        if let (Some(output), Some(rows)) = (&mut output, &summary.rows) {
            output.write(chain.id(number), rows)?;
        }
        display = display.take().or(summary.display);
        Ok(())
    })?;
    *failed = throughput.failed;
    if job.index() != 0 {
        return Ok(String::new());
    }

    ensure!(throughput.events > 0 || throughput.failed == 0, "every event failed");
    output.map(Output::finish).transpose()?;
    if options.histogram {
        draw_pictures(
            options.output.as_deref(),
            validation.as_ref().map(|it| &it.hard),
            display.as_ref(),
        )?;
    }
    let report = Report { detector: origin.name(), throughput, counts, validation };
    Ok(match options.format {
        Format::Text => report.text(),
        Format::Json => format!("{:#}\n", report.json()),
    })
}
