//! The table of times and ratios.

use std::fmt;

use serde::Serialize;

use super::Set;

/// The time of other code for the same problem on the same hardware.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    /// What it is written in, or built with.
    pub code: &'static str,
    /// The best time of a launch, in milliseconds.
    pub ms: f64,
}

/// A kernel on a backend.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Row {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The mean that it counts towards.
    pub set: Set,
    /// The backend's name.
    pub backend: &'static str,
    /// The items in the problem, or the side of its grid.
    pub size: usize,
    /// The best time of a launch, in milliseconds.
    pub ms: f64,
    /// The fastest baseline.
    pub baseline: Option<Comparison>,
}

impl Row {
    /// Vicugna's speed over the baseline's.
    pub fn ratio(&self) -> Option<f64> {
        self.baseline.map(|baseline| baseline.ms / self.ms)
    }
}

/// A line of the table.
#[derive(Clone, Debug)]
pub enum Line {
    /// A kernel's figures.
    Row(Row),
    /// Why something has no figure.
    Note(String),
    /// A kernel or a baseline has failed, or they disagree.
    Failure(String),
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(row) => {
                write!(f, "  {:<22}{:>11.4}", row.kernel, row.ms)?;
                match row.baseline.zip(row.ratio()) {
                    Some((Comparison { code, ms }, ratio)) => {
                        write!(f, "{ms:>13.4}{ratio:>8.2} of {code}")
                    }
                    None => Ok(()),
                }
            }
            Self::Note(text) => write!(f, "  note: {text}"),
            Self::Failure(text) => write!(f, "  FAILED: {text}"),
        }
    }
}

/// The titles of the table's columns.
pub fn heading() -> String {
    format!("  {:<22}{:>11}{:>13}{:>8}", "ordinary kernel", "ms", "baseline ms", "speed")
}

/// A line for each set that has ratios, with their geometric mean and the lowest.
pub fn means(rows: &[Row]) -> Vec<String> {
    let line = |(set, title)| {
        let of_set = rows.iter().filter(|row| row.set == set);
        let ratios: Vec<_> = of_set.filter_map(|row| Some((row.ratio()?, row.kernel))).collect();
        let (lowest, kernel) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let count = ratios.len();
        let mean = (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / count as f64).exp();
        let title = format!("geometric mean of {count} in the {title} set");
        Some(format!("  {title:<46}{mean:>8.2}, lowest {lowest:.2} ({kernel})"))
    };
    [(Set::First, "first"), (Set::Second, "second")].into_iter().filter_map(line).collect()
}
