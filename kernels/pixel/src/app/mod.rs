//! The program `pixeltrack`.

mod counts;
mod job;
mod options;
mod output;
mod plots;
mod report;
mod routes;
mod source;
mod summary;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use vicugna::pipeline::{Finished, Pipeline};
use vicugna::with_backend;
use vicugna_app::{Format, finish, note};

use crate::Setup;
use crate::patatrack::EventCounts;
use crate::validation::Totals;
use counts::{Agreement, Exporter};
use job::Job;
use options::Options;
use output::Output;
use report::Report;
use routes::{Context, Routes};
use source::Source;
use summary::{Display, Summary};

const NAME: &str = "pixeltrack";
/// Between two lines of progress.
const PROGRESS: Duration = Duration::from_secs(3);
/// Streams keep a GPU busy while others wait for the host.
const GPU_STREAMS: usize = 8;

/// Runs the program.
pub fn main() -> ExitCode {
    let options = Arc::new(Options::parse());
    let job = match Job::join() {
        Ok(job) => job,
        Err(error) => return finish(NAME, Err(error)),
    };
    let mut failed = 0;
    let outcome = run(&job, options, &mut failed);
    let ran_to_the_end = outcome.is_ok();
    let status = finish(NAME, outcome);
    // After an error or a closed pipe, dropping the job ends the other ranks too.
    if ran_to_the_end {
        job.leave();
    }
    if failed > 0 { ExitCode::FAILURE } else { status }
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
        Some(path) => crate::cuts::file::read(path, &own_cuts, detector.layers)?,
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
    let (backends, mut routes, threads) =
        (options.backends()?, Routes::default(), options.threads());
    for &(kind, weight) in &backends {
        with_backend!(kind, B => routes.add::<B>(&context, weight))?;
    }
    let streams = match options.streams {
        0 => threads.max(if routes.has_gpu { GPU_STREAMS } else { 1 }),
        streams => streams.into(),
    };
    let pipeline = Pipeline::new(threads, streams, routes.weighted)?;
    let backends = backends.iter().map(|(kind, _)| kind.name()).collect::<Vec<_>>().join(",");
    let mut report = Report {
        detector: name,
        backends,
        threads,
        validation: (options.validates() && !source.has_counts()).then(Totals::default),
        agreement: source.has_counts().then(Agreement::default),
        ..Report::default()
    };
    pipeline.streams().for_each(|route| report.routes.entry(route.into()).or_default()[0] += 1);
    let export = options.export.as_deref().filter(|_| job.index() == 0);
    let exporter = export.map(|folder| Exporter::create(folder, &options)).transpose()?;
    let output =
        options.output.as_deref().filter(|_| job.index() == 0).map(Output::create).transpose()?;

    let count = u64::try_from(options.max_events).unwrap_or(source.usual_count());
    let numbers = || job.share(if options.minutes.is_some() { u64::MAX } else { count });
    source.preload(numbers());
    // These compile the kernels, and fill the allocator's cache. One that fails will do so again, and be reported then.
    let warmup = options.warmup.unwrap_or(if routes.has_gpu {
        4 * pipeline.streams().len() as u64
    } else {
        0
    });
    let first: Vec<_> = numbers().take(source.period().min(warmup) as usize).collect();
    pipeline.run(first.into_iter().cycle().take(warmup as usize)).for_each(drop);

    job.barrier();
    let start = Instant::now();
    let is_in_time = |_: &u64| {
        options.minutes.is_none_or(|minutes| start.elapsed().as_secs_f64() < 60.0 * minutes)
    };
    let mut sink = Sink {
        context: &context,
        report,
        output,
        exporter,
        display: None,
        start,
        shown: Duration::ZERO,
        due: options.minutes.is_none().then_some(count),
    };
    let ranks =
        job.merge(pipeline.run(numbers().take_while(is_in_time)), |event| sink.take(event))?;
    *failed = sink.report.failed + sink.report.agreement.as_ref().map_or(0, |counts| counts.failed);
    if job.index() == 0 { sink.finish(ranks) } else { Ok(String::new()) }
}

/// Takes the events of all ranks.
struct Sink<'a> {
    context: &'a Context,
    report: Report,
    output: Option<Output>,
    exporter: Option<Exporter>,
    display: Option<Display>,
    start: Instant,
    /// When progress was last shown.
    shown: Duration,
    /// The number of events, if that is known.
    due: Option<u64>,
}

impl Sink<'_> {
    fn take(&mut self, Finished { number, route, result }: Finished<Summary>) -> Result<()> {
        let (id, report) = (self.context.source.id(number), &mut self.report);
        match result {
            Ok(summary) => {
                report.events += 1;
                report.routes.entry(route).or_default()[1] += 1;
                report.counts += summary.counts;
                if let (Some(totals), Some(comparison)) =
                    (&mut report.validation, &summary.comparison)
                {
                    totals.add(comparison);
                }
                if let Some(counts) = summary.event_counts {
                    self.take_counts(number, counts);
                }
                self.output.as_mut().map(|output| output.write(id, &summary)).transpose()?;
                self.display = self.display.take().or(summary.display);
            }
            Err(failure) => {
                report.failed += 1;
                note(NAME, vicugna::pipeline::Failure { event: id, ..failure });
            }
        }
        let report = &mut self.report;
        report.time = self.start.elapsed();
        if report.time > self.shown + PROGRESS {
            self.shown = report.time;
            let due = self.due.map(|due| format!(" of {due}")).unwrap_or_default();
            let done = report.events + report.failed;
            note(NAME, format_args!("{done}{due} events after {:.0?}", report.time));
        }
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

    fn finish(self, ranks: Vec<(u64, Duration)>) -> Result<String> {
        let (Context { options, source, .. }, mut report) = (self.context, self.report);
        ensure!(report.events > 0 || report.failed == 0, "every event failed");
        self.output.map(Output::finish).transpose()?;
        if let Some(exporter) = self.exporter {
            ensure!(report.failed == 0, "nothing is exported, as {} events failed", report.failed);
            exporter.finish(source)?;
        }
        report.ranks = ranks;
        report.distinct = report.events.min(source.period());
        if options.histogram {
            let folder = options.output.as_deref().filter(|path| output::is_folder(path));
            let folder = folder.unwrap_or(Path::new(""));
            if let Some(totals) = report.validation.as_ref().filter(|totals| totals.events > 0) {
                plots::histograms(&folder.join("histograms.svg"), totals)?;
            }
            if let Some(display) = &self.display {
                plots::event(&folder.join("event.svg"), source.id(0), display)?;
            }
        }
        Ok(match options.format {
            Format::Text => report.text(),
            Format::Json => format!("{:#}\n", report.json()),
        })
    }
}
