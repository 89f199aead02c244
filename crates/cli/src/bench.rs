//! `vicugna bench`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use vicugna_app::note;
use vicugna_benches::study::{self, Options};

use crate::Format;

pub fn run(
    options: &Options,
    folder: &Path,
    format: Format,
    out: &mut impl Write,
) -> anyhow::Result<ExitCode> {
    if cfg!(debug_assertions) {
        note("vicugna", "this is a debug build, so its figures say nothing; use --release");
    }
    // The files are worth having even if nobody reads the table.
    let results = study::run(options, folder, &mut |line| match format {
        Format::Text => _ = writeln!(out, "{line}"),
        Format::Json => _ = writeln!(std::io::stderr(), "{line}"),
    })?;
    note("vicugna", format_args!("results.json and the charts are in {}", folder.display()));
    if let Format::Json = format {
        write!(out, "{}", results.json()?)?;
    }
    let has_failed = results.notes.iter().any(|note| note.is_failure);
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
