//! The `vicugna` command.
#![forbid(unsafe_code)]

mod bench;
mod check;
mod ls;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

/// Lists, checks and measures Vicugna's backends on this machine.
#[derive(Parser)]
#[command(name = "vicugna", version)]
enum Command {
    /// List each backend's devices, or why it has none
    Ls {
        /// How to print them
        #[arg(long, default_value = "text")]
        format: Format,
    },
    /// Run the conformance suite on a backend; exits with 1 if a case fails
    Check {
        /// A backend that `vicugna ls` lists, or auto
        #[arg(long, default_value = "auto")]
        backend: String,
        /// The backend's device
        #[arg(long, value_name = "N", default_value_t = 0)]
        device: usize,
        /// Run only the cases whose names contain this
        #[arg(long, value_name = "NAME", default_value = "")]
        case: String,
        /// How to print the results
        #[arg(long, default_value = "text")]
        format: Format,
    },
    /// Run the mini-apps on every backend, beside hand-written code and the limit of bandwidth
    Bench {
        #[command(flatten)]
        options: vicugna_benches::study::Options,
        /// The folder for results.json and the charts
        #[arg(long, value_name = "DIR", default_value = "vicugna-bench")]
        output: PathBuf,
        /// How to print the results
        #[arg(long, default_value = "text")]
        format: Format,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Standard output, which drops what is written once its reader has gone, as `head` goes.
///
/// The command runs on, so that its exit status still says whether every case passed.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_broken_pipe(io::stdout().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_broken_pipe(io::stdout().flush())
    }
}

fn ignore_broken_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn main() -> ExitCode {
    let mut out = Stdout;
    let outcome = match Command::parse() {
        Command::Bench { options, output, format } => {
            bench::run(&options, &output, format, &mut out)
        }
        Command::Ls { format } => ls::run(format, &mut out),
        Command::Check { backend, device, case, format } => {
            check::run(&backend, device, &case, format, &mut out)
        }
    };
    outcome.unwrap_or_else(|error| {
        vicugna_app::note("vicugna", format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
