//! The part of a report that says where events ran, and how fast.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::validation::Rate;

/// How a run went, on all ranks.
#[derive(Default)]
pub struct Throughput {
    pub(super) backends: String,
    pub(super) threads: usize,
    /// The streams of this rank on each route, and the events of all ranks.
    pub(super) routes: BTreeMap<Arc<str>, [u64; 2]>,
    /// The events and the time of each rank.
    pub(super) ranks: Vec<(u64, Duration)>,
    pub(super) time: Duration,
    pub(super) distinct: u64,
    /// The events that were reconstructed.
    pub events: u64,
    /// The others.
    pub failed: u64,
}

impl Throughput {
    fn events_per_second(&self) -> f64 {
        self.events as f64 / self.time.as_secs_f64().max(1e-9)
    }

    fn streams(&self) -> u64 {
        self.routes.values().map(|[streams, _]| streams).sum()
    }

    /// A sum over all events, as a rounded mean.
    pub fn per_event(&self, total: usize) -> f64 {
        (total as f64 / self.events.max(1) as f64).round()
    }

    /// An object, to which a program adds its own keys.
    pub fn json(&self, detector: &str) -> Value {
        let route = |(name, [streams, events]): (&Arc<str>, &[u64; 2])| json!({"device": **name, "streams": streams, "events": events});
        let rank = |(events, time): &(u64, Duration)| json!({"events": events, "seconds": time.as_secs_f64()});
        json!({
            "detector": detector,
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
        })
    }

    /// The first lines of a program's report.
    pub fn lines(&self, program: &str, detector: &str) -> Vec<String> {
        let Self { threads, events, distinct, failed, .. } = self;
        let mut lines = vec![format!(
            "{program} on {detector}, with {threads} threads and {} streams",
            self.streams()
        )];
        lines.extend(self.routes.iter().map(|(name, [streams, events])| {
            format!("device      {name}: {streams} streams, {events} events")
        }));
        for (rank, (events, time)) in self.ranks.iter().enumerate().filter(|_| self.ranks.len() > 1)
        {
            lines.push(format!("rank {rank:<7}{events} events in {time:.2?}"));
        }
        lines.push(format!("events      {events}, of {distinct} distinct ones; {failed} failed"));
        lines.push(format!(
            "throughput  {:.1} events/s, over {:.2?}",
            self.events_per_second(),
            self.time
        ));
        lines
    }
}

/// A rate as a line of a report, unless it is out of none.
pub fn rate_line(name: &str, rate: Rate, what: &str) -> Option<String> {
    let percent = 100.0 * rate.value();
    (rate.whole > 0)
        .then(|| format!("{name:<12}{percent:.2}%: {} of {} {what}", rate.part, rate.whole))
}
