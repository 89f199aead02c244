//! The `vicugna` command.
#![forbid(unsafe_code)]

mod ls;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};

/// Inspects Vicugna's backends on this machine.
#[derive(Parser)]
#[command(name = "vicugna", version)]
enum Command {
    /// List each backend's devices, or why it has none
    Ls {
        /// How to print them
        #[arg(long, default_value = "text")]
        format: Format,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

fn main() -> ExitCode {
    let mut out = std::io::stdout().lock();
    let outcome = match Command::parse() {
        Command::Ls { format } => ls::run(format, &mut out),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("vicugna: {error:#}");
        ExitCode::FAILURE
    })
}
