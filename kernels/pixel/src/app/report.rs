//! What a run prints.

use serde_json::{Value, json};

use super::NAME;
use super::counts::Agreement;
use crate::Counts;
use crate::shell::{Throughput, rate_line};
use crate::validation::{MIN_PT, Magnitudes, PARAMETERS, Totals};

/// Sums over the events of all ranks.
#[derive(Default)]
pub struct Report {
    pub detector: &'static str,
    pub throughput: Throughput,
    pub counts: Counts,
    pub validation: Option<Totals>,
    /// The comparison with a folder's counts, which takes the place of that with the truth.
    pub agreement: Option<Agreement>,
}

impl Report {
    pub fn json(&self) -> Value {
        let mut report = self.throughput.json(self.detector);
        report["totals"] = json!(self.counts);
        if let Some(totals) = self.validation.as_ref().filter(|totals| totals.events > 0) {
            report["validation"] = json!({
                "events": totals.events,
                "particles": totals.all.efficiency.whole,
                "tracks": totals.all.fakes.whole,
                "efficiency": totals.all.efficiency.value(),
                "fake_rate": totals.all.fakes.value(),
                "duplicate_rate": totals.all.duplicates.value(),
                "median_pt_error": totals.all.pt.median(),
                "median_error": PARAMETERS.into_iter().zip(totals.residuals.iter().map(Magnitudes::median)).collect::<Value>(),
                "pull_width": PARAMETERS.into_iter().zip(totals.pulls.map(|pull| pull.width())).collect::<Value>(),
                "hard_vertex_rate": totals.hard_vertex.value(),
            });
        }
        if let Some(agreement) = &self.agreement {
            report["validation"] = agreement.json();
        }
        report
    }

    pub fn text(&self) -> String {
        let Counts {
            digis,
            hits,
            doublets,
            tuples,
            tracks,
            vertices,
            corrupt_words,
            corrupt_payloads,
            masked_words,
        } = self.counts;
        let mut lines = self.throughput.lines(NAME, self.detector);
        let [digis, hits, doublets, tuples, tracks, vertices] =
            [digis, hits, doublets, tuples, tracks, vertices]
                .map(|count| self.throughput.per_event(count));
        lines.extend([
            format!("per event   {digis} digis, {hits} hits, {doublets} doublets, {tuples} n-tuplets, {tracks} tracks, {vertices} vertices"),
            format!("raw data    {corrupt_words} corrupt words, {corrupt_payloads} corrupt payloads, {masked_words} masked words"),
        ]);
        match &self.validation {
            Some(totals) if totals.events > 0 => lines.extend(validation(totals)),
            Some(_) => lines.push("validation  no event has truth".to_owned()),
            None => {}
        }
        lines.extend(self.agreement.as_ref().map(Agreement::text));
        lines.join("\n") + "\n"
    }
}

fn validation(totals: &Totals) -> Vec<String> {
    let [phi, tip, _, slope, zip] = totals.residuals.each_ref().map(Magnitudes::median);
    let (pt, tip, zip, phi) = (100.0 * totals.all.pt.median(), 1e4 * tip, 1e4 * zip, 1e3 * phi);
    let pulls = PARAMETERS
        .iter()
        .zip(totals.pulls)
        .map(|(name, pull)| format!("{name} {:.2}", pull.width()));
    let lines = [
        Some(format!("validation  {} events with truth, above {MIN_PT} GeV", totals.events)),
        rate_line("efficiency", totals.all.efficiency, "particles"),
        rate_line("fakes", totals.all.fakes, "tracks"),
        rate_line("duplicates", totals.all.duplicates, "tracks"),
        pt.is_finite().then(|| format!("resolution  median errors: pT {pt:.2}%, tip {tip:.0} µm, zip {zip:.0} µm, φ {phi:.2} mrad, cot θ {slope:.4}")),
        pt.is_finite().then(|| format!("pull widths {}", pulls.collect::<Vec<_>>().join(", "))),
        rate_line("hard vertex", totals.hard_vertex, "events within 0.3 mm"),
    ];
    lines.into_iter().flatten().collect()
}
