//! What a run prints.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::counts::Agreement;
use crate::Counts;
use crate::validation::{MIN_PT, Magnitudes, PARAMETERS, Rate, Totals};

/// Sums over the events of all ranks.
#[derive(Default)]
pub struct Report {
    pub detector: &'static str,
    pub backends: String,
    pub threads: usize,
    /// The streams of this rank on each route, and the events of all ranks.
    pub routes: BTreeMap<Arc<str>, [u64; 2]>,
    /// The events and the time of each rank.
    pub ranks: Vec<(u64, Duration)>,
    pub time: Duration,
    /// Those that were reconstructed.
    pub events: u64,
    pub distinct: u64,
    pub failed: u64,
    pub counts: Counts,
    pub validation: Option<Totals>,
    /// The comparison with a folder's counts, which takes the place of that with the truth.
    pub agreement: Option<Agreement>,
}

impl Report {
    fn events_per_second(&self) -> f64 {
        self.events as f64 / self.time.as_secs_f64().max(1e-9)
    }

    fn streams(&self) -> u64 {
        self.routes.values().map(|[streams, _]| streams).sum()
    }

    pub fn json(&self) -> Value {
        let route = |(name, [streams, events]): (&Arc<str>, &[u64; 2])| json!({"device": **name, "streams": streams, "events": events});
        let rank = |(events, time): &(u64, Duration)| json!({"events": events, "seconds": time.as_secs_f64()});
        let mut report = json!({
            "detector": self.detector,
            "backend": self.backends,
            "threads": self.threads,
            "streams": self.streams(),
            "devices": self.routes.iter().map(route).collect::<Value>(),
            "ranks": self.ranks.iter().map(rank).collect::<Value>(),
            "events": self.events,
            "distinct_events": self.distinct,
            "failed": self.failed,
            "seconds": self.time.as_secs_f64(),
            "events_per_second": self.events_per_second(),
            "totals": self.counts,
        });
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
        let Self { detector, threads, events, distinct, failed, .. } = self;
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
        let mut lines = vec![format!(
            "pixeltrack on {detector}, with {threads} threads and {} streams",
            self.streams()
        )];
        lines.extend(self.routes.iter().map(|(name, [streams, events])| {
            format!("device      {name}: {streams} streams, {events} events")
        }));
        for (rank, (events, time)) in self.ranks.iter().enumerate().filter(|_| self.ranks.len() > 1)
        {
            lines.push(format!("rank {rank:<7}{events} events in {time:.2?}"));
        }
        let [digis, hits, doublets, tuples, tracks, vertices] =
            [digis, hits, doublets, tuples, tracks, vertices]
                .map(|count| (count as f64 / (*events).max(1) as f64).round());
        lines.extend([
            format!("events      {events}, of {distinct} distinct ones; {failed} failed"),
            format!("throughput  {:.1} events/s, over {:.2?}", self.events_per_second(), self.time),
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
    let line = |name: &str, rate: Rate, what: &str| {
        (rate.whole > 0).then(|| {
            format!(
                "{name:<12}{:.2}%: {} of {} {what}",
                100.0 * rate.value(),
                rate.part,
                rate.whole
            )
        })
    };
    let [phi, tip, _, slope, zip] = totals.residuals.each_ref().map(Magnitudes::median);
    let (pt, tip, zip, phi) = (100.0 * totals.all.pt.median(), 1e4 * tip, 1e4 * zip, 1e3 * phi);
    let pulls = PARAMETERS
        .iter()
        .zip(totals.pulls)
        .map(|(name, pull)| format!("{name} {:.2}", pull.width()));
    let lines = [
        Some(format!("validation  {} events with truth, above {MIN_PT} GeV", totals.events)),
        line("efficiency", totals.all.efficiency, "particles"),
        line("fakes", totals.all.fakes, "tracks"),
        line("duplicates", totals.all.duplicates, "tracks"),
        pt.is_finite().then(|| format!("resolution  median errors: pT {pt:.2}%, tip {tip:.0} µm, zip {zip:.0} µm, φ {phi:.2} mrad, cot θ {slope:.4}")),
        pt.is_finite().then(|| format!("pull widths {}", pulls.collect::<Vec<_>>().join(", "))),
        line("hard vertex", totals.hard_vertex, "events within 0.3 mm"),
    ];
    lines.into_iter().flatten().collect()
}
