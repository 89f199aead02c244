//! The program `pixeltrack`.

mod context;
mod counts;
mod options;
mod report;
mod source;
mod summary;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Parser;
use vicugna_app::{Format, note};

use crate::Setup;
use crate::patatrack::EventCounts;
use crate::shell::{self, Display, Job, Output, Runner, draw_pictures};
use crate::validation::Totals;
use context::Context;
use counts::{Agreement, Exporter};
use options::Options;
use report::Report;
use source::Source;
use summary::{COLUMNS, Summary};

const NAME: &str = "pixeltrack";

/// Runs the program.
pub fn main() -> ExitCode {
    let options = Arc::new(Options::parse());
    shell::main(NAME, |job, failed| run(job, options, failed))
}

/// What the program prints for these flags, which are separated by spaces. It joins no other rank.
pub fn report(flags: &str) -> Result<String> {
    run(&Job::Alone, Arc::new(vicugna_app::parse(flags)?), &mut 0)
}

/// Returns what to print.
fn run(job: &Job, options: Arc<Options>, failed: &mut u64) -> Result<String> {
    let source = Arc::new(Source::open(&options)?);
    let (name, detector, own_cuts) = source.detector();
    let mut cuts = match &options.cuts {
        Some(path) => crate::cuts::file::read(path, &own_cuts, |cuts| cuts.check(detector.layers))?,
        None => own_cuts,
    };
    if options.triplets {
        cuts.pattern.min_hits = 3;
    }
    if options.print_cuts {
        return Ok(serde_json::to_string_pretty(&cuts)? + "\n");
    }

    if source.has_counts() || options.export.is_some() {
        counts::count_triplets(&mut cuts);
    }

    let context = Context {
        options: options.clone(),
        source: source.clone(),
        setup: Setup::new(detector.clone(), cuts)?,
    };
    let runner = Runner::new(job, &options.flags, &context)?;
    let report = Report {
        detector: name,
        validation: (options.validates() && !source.has_counts()).then(Totals::default),
        agreement: source.has_counts().then(Agreement::default),
        ..Report::default()
    };
    let export = options.export.as_deref().filter(|_| job.index() == 0);
    let exporter = export.map(|folder| Exporter::create(folder, &options)).transpose()?;
    let output = options.output.as_deref().filter(|_| job.index() == 0);
    let output = output.map(|path| Output::create(path, &COLUMNS)).transpose()?;

    let mut sink = Sink { context: &context, report, output, exporter, display: None };
    sink.report.throughput = runner.run(job, |number, summary| sink.take(number, summary))?;
    let Report { throughput, agreement, .. } = &sink.report;
    *failed = throughput.failed + agreement.as_ref().map_or(0, |counts| counts.failed);
    if job.index() == 0 { sink.finish() } else { Ok(String::new()) }
}

/// Takes the events of all ranks.
struct Sink<'a> {
    context: &'a Context,
    report: Report,
    output: Option<Output>,
    exporter: Option<Exporter>,
    display: Option<Display>,
}

impl Sink<'_> {
    fn take(&mut self, number: u64, summary: Summary) -> Result<()> {
        self.report.counts += summary.counts;
        if let (Some(totals), Some(comparison)) = (&mut self.report.validation, &summary.comparison)
        {
            totals.add(comparison);
        }
        if let Some(counts) = summary.event_counts {
            self.take_counts(number, counts);
        }
        if let Some(output) = &mut self.output {
            output.write(self.context.source.id(number), &summary.rows)?;
        }
        self.display = self.display.take().or(summary.display);
        Ok(())
    }

    /// Compares an event's counts with its folder's, or keeps them for the export.
    fn take_counts(&mut self, number: u64, counts: EventCounts) {
        let source = &self.context.source;
        if let Some(agreement) = &mut self.report.agreement
            && let Some(expected) = source.expected_counts(number)
        {
            let mismatches = agreement.add(&counts, expected).join(", ");
            if !mismatches.is_empty() {
                let id = source.id(number);
                note(NAME, format_args!("event {id} fails validation, with {mismatches}"));
            }
        }
        if let Some(exporter) = &mut self.exporter {
            exporter.add(number, counts);
        }
    }

    fn finish(self) -> Result<String> {
        let Context { options, source, .. } = self.context;
        let report = self.report;
        let failed = report.throughput.failed;
        ensure!(report.throughput.events > 0 || failed == 0, "every event failed");
        self.output.map(Output::finish).transpose()?;
        if let Some(exporter) = self.exporter {
            ensure!(failed == 0, "nothing is exported, as {failed} events failed");
            exporter.finish(source)?;
        }
        if options.histogram {
            draw_pictures(
                options.output.as_deref(),
                report.validation.as_ref(),
                self.display.as_ref(),
            )?;
        }
        Ok(match options.format {
            Format::Text => report.text(),
            Format::Json => format!("{:#}\n", report.json()),
        })
    }
}
