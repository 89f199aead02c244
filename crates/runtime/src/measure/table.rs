//! The totals that `VICUGNA_PROFILE` prints.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::time::Duration;

use super::profile::{Activity, Label};

#[derive(Default)]
pub struct Table {
    /// By device, and by what was done.
    totals: BTreeMap<String, HashMap<Label, Totals>>,
    /// By kernel.
    pub remarks: BTreeMap<&'static str, String>,
}

#[derive(Default)]
struct Totals {
    count: u64,
    time: Duration,
    bytes: f64,
    compilation: Duration,
}

impl Table {
    fn totals(&mut self, device: &str, label: Label) -> &mut Totals {
        self.totals.entry(device.to_owned()).or_default().entry(label).or_default()
    }

    pub fn add_work(&mut self, device: &str, activity: Activity, time: Duration) {
        let totals = self.totals(device, activity.label);
        totals.count += 1;
        totals.time += time;
        totals.bytes += activity.bytes as f64;
    }

    pub fn add_compilation(&mut self, device: &str, label: Label, time: Duration) {
        self.totals(device, label).compilation += time;
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let over =
            |dividend: f64, divisor: f64| if divisor > 0.0 { dividend / divisor } else { 0.0 };
        for (device, all) in &self.totals {
            let mut lines: Vec<_> = all.iter().map(|(label, it)| (label.to_string(), it)).collect();
            lines.sort_by_key(|(name, totals)| (Reverse(totals.time), name.clone()));
            let width = lines.iter().map(|line| line.0.chars().count()).max().unwrap_or(0);
            let whole: f64 = all.values().map(|totals| totals.time.as_secs_f64()).sum();
            writeln!(f, "Profile of {device}")?;
            writeln!(
                f,
                "{:width$}     count    total ms   share     mean µs      GB/s  compile ms",
                ""
            )?;
            for (name, Totals { count, time, bytes, compilation }) in lines {
                let seconds = time.as_secs_f64();
                writeln!(
                    f,
                    "{name:width$} {count:9} {:11.3} {:6.1}% {:11.1} {:9.1} {:11.1}",
                    seconds * 1e3,
                    over(100.0 * seconds, whole),
                    over(seconds * 1e6, *count as f64),
                    over(bytes / 1e9, seconds),
                    compilation.as_secs_f64() * 1e3,
                )?;
            }
        }
        self.remarks.iter().try_for_each(|(kernel, remark)| writeln!(f, "`{kernel}`: {remark}"))
    }
}
