//! What the study has found, as JSON and as the lines of a table.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use vicugna::DeviceInfo;
use vicugna_app::Clock;

use super::{App, chart};
use crate::Rate;
use crate::ordinary::Row;

/// All of it.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// That of Vicugna.
    pub version: &'static str,
    /// The runs that were not counted.
    pub warmups: u32,
    /// The timed runs.
    pub runs: u32,
    /// The factor on all sizes.
    pub scale: f64,
    /// One for each backend that ran.
    pub targets: Vec<Target>,
    /// One for each mini-app, backend and kind of transfer.
    pub measurements: Vec<Measurement>,
    /// One for each ordinary kernel and backend.
    pub ordinary: Vec<Row>,
    /// What was left out, or has failed.
    pub notes: Vec<Note>,
}

impl Results {
    pub(super) fn new(clock: Clock, scale: f64) -> Self {
        let (targets, measurements, notes) = Default::default();
        let Clock { warmups, runs } = clock;
        Self {
            version: env!("CARGO_PKG_VERSION"),
            warmups,
            runs,
            scale,
            targets,
            measurements,
            ordinary: Vec::new(),
            notes,
        }
    }

    /// Its JSON.
    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Writes `results.json` and the charts.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let json = ("results.json".to_owned(), self.json()?);
        for (name, text) in [json].into_iter().chain(chart::all(self)?) {
            let path = folder.join(name);
            std::fs::write(&path, text)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// A backend's device.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    /// The backend's name.
    pub backend: &'static str,
    /// The device's.
    pub device: String,
    /// A CPU's instruction set.
    pub simd: Option<&'static str>,
    /// Its threads, or a GPU's multiprocessors.
    pub units: usize,
    /// The bytes per second that a copy reads and writes.
    pub copy_bandwidth: f64,
    /// Those of a copy from pinned memory, if the device has its own.
    pub link_bandwidth: Option<f64>,
}

impl Target {
    pub(super) fn new(
        backend: &'static str,
        info: &DeviceInfo,
        copy: f64,
        link: Option<f64>,
    ) -> Self {
        Self {
            backend,
            device: info.name.clone(),
            simd: info.accelerator.simd.map(|simd| simd.name()),
            units: info.accelerator.units,
            copy_bandwidth: copy,
            link_bandwidth: link,
        }
    }

    /// The device, with a CPU's threads and instruction set.
    pub(super) fn hardware(&self) -> String {
        let cpu = self.simd.map(|simd| format!(", {} × {simd}", self.units));
        format!("{}{}", self.device, cpu.unwrap_or_default())
    }

    pub(super) fn heading(&self) -> String {
        let link = self.link_bandwidth.map(|link| format!(", link {}B/s", short(link)));
        format!(
            "{} on {}: copy {}B/s{}\n  {:<14}{:<10}{:<28}{:<26}of the limit",
            self.backend,
            self.hardware(),
            short(self.copy_bandwidth),
            link.unwrap_or_default(),
            "",
            "transfers",
            "mean ± deviation",
            "of the baseline",
        )
    }
}

/// Whether a run copies its input to the device and its output back, and from what memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transfers {
    /// The data stays on the device.
    None,
    /// From and to host collections of the device's own backend.
    Pinned,
    /// From and to ordinary memory.
    Pageable,
}

impl Transfers {
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Hand-written code on the same hardware.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Baseline {
    /// What it is written in.
    pub code: &'static str,
    /// Its rate.
    pub rate: Rate,
}

/// A mini-app on a backend.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    /// The mini-app.
    pub app: App,
    /// The backend's name.
    pub backend: &'static str,
    /// What a run copies.
    pub transfers: Transfers,
    /// The tracks or events in the problem, or the bytes that it moves.
    pub size: usize,
    /// What the rates count.
    pub unit: &'static str,
    /// Vicugna's rate.
    pub rate: Rate,
    /// That of hand-written code.
    pub baseline: Option<Baseline>,
    /// The rate at which the necessary bytes alone could be moved.
    pub limit: Option<f64>,
}

impl Measurement {
    pub(super) fn new(backend: &'static str, app: App, size: usize, rate: Rate) -> Self {
        let transfers = Transfers::None;
        let unit = app.unit();
        Self { app, backend, transfers, size, unit, rate, baseline: None, limit: None }
    }

    pub(super) fn line(&self) -> String {
        let Rate { mean, deviation } = self.rate;
        let rate =
            format!("{} {} ± {:.1}%", short(mean).trim_end(), self.unit, 100.0 * deviation / mean);
        let baseline = |Baseline { code, rate }| format!("{:.2} of {code}", mean / rate.mean);
        let line = format!(
            "  {:<14}{:<10}{rate:<28}{:<26}{}",
            self.app.name(),
            self.transfers.name(),
            self.baseline.map(baseline).unwrap_or_default(),
            self.limit.map(|limit| format!("{:.2}", mean / limit)).unwrap_or_default(),
        );
        line.trim_end().to_owned()
    }
}

/// Why something has no figure.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    /// The backend's name.
    pub backend: &'static str,
    /// The mini-app, unless it is about all of them.
    pub app: Option<App>,
    /// Whether it ran and failed, or gave a wrong result.
    #[serde(rename = "failed")]
    pub is_failure: bool,
    /// The cause.
    pub text: String,
}

impl Note {
    pub(super) fn line(&self) -> String {
        match (self.app, self.is_failure) {
            (None, false) => format!("skipped: {}", self.text),
            (None, true) => format!("{} FAILED: {}", self.backend, self.text),
            (Some(app), false) => format!("  {:<14}{}", app.name(), self.text),
            (Some(app), true) => format!("  {:<14}FAILED: {}", app.name(), self.text),
        }
    }
}

/// Three digits, a space and any prefix of SI.
pub(super) fn short(value: f64) -> String {
    let thousands = (value.log10() / 3.0).floor().clamp(0.0, 4.0);
    let scaled = value / 1e3f64.powf(thousands);
    let decimals = (2.0 - scaled.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{scaled:.decimals$} {}", ["", "k", "M", "G", "T"][thousands as usize])
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_three_digits() {
        let found = [0.5, 13.64, 5739.0, 4.111e9, 2e15].map(super::short);
        assert_eq!(found, ["0.500 ", "13.6 ", "5.74 k", "4.11 G", "2000 T"]);
    }
}
