//! What programs print.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Value, json};
use vicugna::{Backend, Device, DeviceInfo};

use crate::files::table_is_on_stdout;

/// Prints a program's report, or its error.
///
/// The report goes to standard output, or to standard error if a table went there. A reader that
/// stops early, as `head` does, ends the program with no message and with success.
pub fn finish(program: &str, outcome: anyhow::Result<String>) -> ExitCode {
    match outcome.and_then(|report| print(&report).context("cannot print the report")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_unread_table(&error) => ExitCode::SUCCESS,
        Err(error) => {
            note(program, format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Prints a line to standard error. Unlike `eprintln!`, it does not panic if nobody reads that.
pub fn note(program: &str, message: impl fmt::Display) {
    _ = writeln!(io::stderr(), "{program}: {message}");
}

fn print(report: &str) -> io::Result<()> {
    let stream: &mut dyn Write =
        if table_is_on_stdout() { &mut io::stderr() } else { &mut io::stdout() };
    match stream.write_all(report.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Whether `error` only says that the reader of the table on standard output has gone.
fn is_unread_table(error: &anyhow::Error) -> bool {
    let Some(vicugna_table::Error::Write { cause, .. }) = error.downcast_ref() else {
        return false;
    };
    cause.kind() == io::ErrorKind::BrokenPipe && table_is_on_stdout()
}

/// What a program ran on.
#[derive(Clone, Copy, Debug)]
pub struct Hardware<'a> {
    backend: &'static str,
    info: &'a DeviceInfo,
}

impl<'a> Hardware<'a> {
    /// That of a device.
    pub fn of<B: Backend>(device: &'a Device<B>) -> Self {
        Self { backend: device.backend_name(), info: device.info() }
    }

    /// The threads of a CPU backend.
    pub fn threads(self) -> Option<usize> {
        self.info.accelerator.simd.map(|_| self.info.accelerator.units)
    }

    /// The object `report`, with the keys `backend`, `device`, `simd` and `threads`.
    pub fn add_to(self, mut report: Value) -> Value {
        report["backend"] = json!(self.backend);
        report["device"] = json!(self.info.name);
        report["simd"] = json!(self.info.accelerator.simd.map_or("none", |simd| simd.name()));
        report["threads"] = json!(self.threads());
        report
    }
}

impl fmt::Display for Hardware<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.backend, self.info.name)?;
        let cpu = self.info.accelerator.simd.zip(self.threads());
        cpu.map_or(Ok(()), |(simd, threads)| write!(f, ", {threads} × {simd}"))
    }
}

/// The mean and the width of some numbers. Both are NaN if there are none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    /// Takes in a number.
    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.squares += value * value;
    }

    /// The mean.
    pub fn mean(self) -> f64 {
        self.sum / self.count
    }

    /// The standard deviation.
    pub fn width(self) -> f64 {
        (self.squares / self.count - self.mean().powi(2)).abs().sqrt()
    }
}
