//! `vicugna check`.

use std::io::Write;
use std::process::ExitCode;

use serde_json::{Value, json};
use vicugna::{Backend, Platform, with_backend};
use vicugna_conformance::{Verdict, cases};

use crate::Format;

pub fn run(
    backend: &str,
    device: usize,
    filter: &str,
    format: Format,
    out: &mut impl Write,
) -> anyhow::Result<ExitCode> {
    with_backend!(backend.parse()?, B => check::<B>(device, filter, format, out))
}

fn check<B: Backend>(
    device: usize,
    filter: &str,
    format: Format,
    out: &mut impl Write,
) -> anyhow::Result<ExitCode> {
    let mut chosen = cases::<B>();
    chosen.retain(|case| case.name.contains(filter));
    anyhow::ensure!(!chosen.is_empty(), "no case has {filter:?} in its name");
    let device = Platform::<B>::device(device)?;
    vicugna_app::note("vicugna", format_args!("checking {device:?}"));
    let mut results = Vec::new();
    for case in chosen {
        let (result, reason) = match case.run(&device) {
            Verdict::Passed => ("passed", None),
            Verdict::Failed(why) => ("failed", Some(why)),
            Verdict::Unsupported(why) => ("unsupported", Some(why)),
        };
        if let Format::Text = format {
            let reason = reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            writeln!(out, "{:<28}{result}{reason}", case.name)?;
        }
        results.push(json!({ "name": case.name, "result": result, "reason": reason }));
    }
    let [passed, failed, unsupported] = ["passed", "failed", "unsupported"]
        .map(|result| results.iter().filter(|case| case["result"] == result).count());
    match format {
        Format::Text => {
            writeln!(out, "{passed} passed, {failed} failed, {unsupported} unsupported")?
        }
        Format::Json => writeln!(out, "{:#}", Value::from(results))?,
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
