//! What a run prints.

use serde_json::{Value, json};
use vicugna_pixel::shell::{Throughput, rate_line};
use vicugna_pixel::validation::{Comparison, Magnitudes, Scope, Totals};

use super::NAME;
use crate::Counts;
use crate::validation::PARAMETERS;

/// The comparison with the truth: above 1 GeV, above 0.5 GeV, and for all tracks.
pub struct Validation {
    pub hard: Totals,
    soft: Totals,
    all: Totals,
}

impl Default for Validation {
    fn default() -> Self {
        let above = |min_pt| Totals {
            scope: Scope { min_pt, max_eta: f32::INFINITY },
            ..Totals::default()
        };
        Self { hard: above(1.0), soft: above(0.5), all: above(0.0) }
    }
}

impl Validation {
    pub fn add(&mut self, event: &Comparison) {
        [&mut self.hard, &mut self.soft, &mut self.all]
            .into_iter()
            .for_each(|totals| totals.add(event));
    }

    fn json(&self) -> Value {
        let above = |totals: &Totals| {
            json!({
                "particles": totals.all.efficiency.whole,
                "efficiency": totals.all.efficiency.value(),
                "median_pt_error": totals.all.pt.median(),
                "median_error": PARAMETERS.into_iter().zip(totals.residuals.iter().map(Magnitudes::median)).collect::<Value>(),
                "pull_width": PARAMETERS.into_iter().zip(totals.pulls.map(|pull| pull.width())).collect::<Value>(),
            })
        };
        json!({
            "events": self.all.events,
            "tracks": self.all.all.fakes.whole,
            "fake_rate": self.all.all.fakes.value(),
            "duplicate_rate": self.all.all.duplicates.value(),
            "above_1_gev": above(&self.hard),
            "above_0.5_gev": above(&self.soft),
        })
    }

    fn lines(&self) -> Vec<String> {
        if self.all.events == 0 {
            return vec!["validation  no event has truth".to_owned()];
        }
        let mut lines = vec![format!("validation  {} events with truth", self.all.events)];
        lines.extend(rate_line("fakes", self.all.all.fakes, "tracks"));
        lines.extend(rate_line("duplicates", self.all.all.duplicates, "tracks"));
        for totals in [&self.hard, &self.soft] {
            let above = format!("above {} GeV", totals.scope.min_pt);
            lines.extend(rate_line(
                "efficiency",
                totals.all.efficiency,
                &format!("particles {above}"),
            ));
            if totals.all.efficiency.part > 0 {
                let pt = 100.0 * totals.all.pt.median();
                let [d0, z0] = [0, 1].map(|i| 1e3 * totals.residuals[i].median());
                lines.push(format!(
                    "resolution  median errors {above}: pT {pt:.2}%, d0 {d0:.0} µm, z0 {z0:.0} µm"
                ));
                let pulls = PARAMETERS
                    .iter()
                    .zip(totals.pulls)
                    .map(|(name, pull)| format!("{name} {:.2}", pull.width()));
                lines.push(format!("pull widths {}", pulls.collect::<Vec<_>>().join(", ")));
            }
        }
        lines
    }
}

/// Sums over the events of all ranks.
pub struct Report {
    pub detector: &'static str,
    pub throughput: Throughput,
    pub counts: Counts,
    pub validation: Option<Validation>,
}

impl Report {
    pub fn json(&self) -> Value {
        let mut report = self.throughput.json(self.detector);
        report["totals"] = json!(self.counts);
        if let Some(validation) = self.validation.as_ref().filter(|it| it.all.events > 0) {
            report["validation"] = validation.json();
        }
        report
    }

    pub fn text(&self) -> String {
        let Counts { measurements, doublets, tuples, seeds, tracks, vertices } = self.counts;
        let [measurements, doublets, tuples, seeds, tracks, vertices] =
            [measurements, doublets, tuples, seeds, tracks, vertices]
                .map(|total| self.throughput.per_event(total));
        let mut lines = self.throughput.lines(NAME, self.detector);
        lines.push(format!(
            "per event   {measurements} measurements, {doublets} doublets, {tuples} n-tuplets, {seeds} seeds, {tracks} tracks, {vertices} vertices"
        ));
        lines.extend(self.validation.iter().flat_map(Validation::lines));
        lines.join("\n") + "\n"
    }
}
