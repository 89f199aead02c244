//! `vicugna ls`.

use std::io::Write;
use std::process::ExitCode;

use serde_json::{Value, json};
use vicugna::{BackendKind, DeviceInfo, Error, Llvm, Platform, with_backend};

use crate::Format;

type Devices = Result<Vec<DeviceInfo>, Error>;

pub fn run(format: Format, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let backends = BackendKind::ALL.iter().map(|&kind| (kind, devices(kind)));
    match format {
        Format::Json => writeln!(out, "{:#}", backends.map(as_json).collect::<Value>())?,
        Format::Text => {
            write!(out, "{}", backends.map(as_text).collect::<String>())?;
            writeln!(out, "{}", gangs_as_text())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn gangs_as_text() -> String {
    match Llvm::get() {
        Ok(llvm) => format!(
            "On CPUs, kernels can run in gangs, by LLVM {} at {}",
            llvm.version(),
            llvm.path().display()
        ),
        Err(error) => format!(
            "On CPUs, kernels cannot run in gangs, which are often several times as fast: {error}"
        ),
    }
}

fn devices(kind: BackendKind) -> Devices {
    with_backend!(kind, B => Ok(Platform::<B>::devices()?.iter().map(|device| device.info().clone()).collect()))
}

fn reason(error: Error) -> String {
    match error {
        Error::Unavailable { reason, .. } => reason,
        error => error.to_string(),
    }
}

fn lacks(info: &DeviceInfo) -> Vec<String> {
    info.lacks.iter().map(ToString::to_string).collect()
}

fn as_json((kind, devices): (BackendKind, Devices)) -> Value {
    let described = devices.iter().flatten().enumerate().map(|(index, info)| {
        json!({
            "index": index,
            "name": info.name,
            "memory_bytes": info.memory,
            "simd": info.accelerator.simd.map(|simd| simd.name()),
            "llvm": info.accelerator.simd.and_then(|_| Llvm::get().ok()).map(Llvm::version),
            "lanes": info.accelerator.lanes,
            "warp_size": info.accelerator.warp_size,
            "units": info.accelerator.units,
            "emulated": info.is_emulated,
            "lacks": lacks(info),
        })
    });
    let described: Value = described.collect();
    json!({ "backend": kind.name(), "available": devices.is_ok(), "devices": described, "reason": devices.err().map(reason) })
}

fn as_text((kind, devices): (BackendKind, Devices)) -> String {
    let line = |(index, info): (usize, &DeviceInfo)| {
        let (units, lanes) = (info.accelerator.units, info.accelerator.lanes);
        let hardware = match info.accelerator.simd {
            Some(simd) if units == 1 => format!("1 thread, {simd} with {lanes} lanes"),
            Some(simd) => format!("{units} threads, {simd} with {lanes} lanes"),
            None if info.accelerator.sanitizes => "an interpreter that looks for faults".to_owned(),
            None if info.is_emulated => "a program that imitates a GPU".to_owned(),
            None => format!("{units} multiprocessors"),
        };
        let gib = info.memory as f64 / f64::from(1 << 30);
        let lacks = if info.lacks.is_empty() {
            String::new()
        } else {
            format!("; no {}", lacks(info).join(", no "))
        };
        format!("{kind:<8}{index}: {}, {hardware}, {gib:.1} GiB{lacks}\n", info.name)
    };
    match devices {
        Ok(devices) => devices.iter().enumerate().map(line).collect(),
        Err(error) => format!("{kind:<8}no device: {}\n", reason(error)),
    }
}
