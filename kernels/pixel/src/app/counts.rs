//! The counts of the standalone program: compared with a folder's, or exported with the events.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::options::Options;
use super::source::Source;
use crate::cuts::Cuts;
use crate::patatrack::{self, EventCounts, Export};

/// Makes the chain count n-tuplets of three hits, as the standalone program does, without adding
/// them to the tracks.
pub fn count_triplets(cuts: &mut Cuts) {
    if cuts.pattern.min_hits == 4 {
        cuts.pattern.min_hits = 3;
        cuts.selection.pt[0] = f32::INFINITY;
    }
}

/// How events have agreed with the counts of their folder.
#[derive(Default)]
pub struct Agreement {
    events: u64,
    /// The events with a count that is too far off.
    pub failed: u64,
    /// The sum of the relative differences in n-tuplets.
    tuple_difference: f64,
    /// The sum of the differences in vertices.
    vertex_difference: f64,
}

impl Agreement {
    /// Takes in an event, and returns its mismatches.
    pub fn add(&mut self, found: &EventCounts, expected: &EventCounts) -> Vec<String> {
        let mismatches = found.mismatches(expected);
        self.events += 1;
        self.failed += u64::from(!mismatches.is_empty());
        self.tuple_difference += found.tuple_difference(expected);
        self.vertex_difference += f64::from(found.vertices.abs_diff(expected.vertices));
        mismatches
    }

    fn mean(&self, sum: f64) -> f64 {
        sum / self.events.max(1) as f64
    }

    pub fn json(&self) -> Value {
        json!({
            "events": self.events,
            "failed": self.failed,
            "mean_tuple_difference": self.mean(self.tuple_difference),
            "mean_vertex_difference": self.mean(self.vertex_difference),
        })
    }

    pub fn text(&self) -> String {
        format!(
            "validation  {} of {} events agree with the folder's counts; \
             on average n-tuplets are off by {:.2}%, and vertices by {:.2}",
            self.events - self.failed,
            self.events,
            100.0 * self.mean(self.tuple_difference),
            self.mean(self.vertex_difference)
        )
    }
}

/// What `--export` collects. Events finish in any order, so they are written after the last.
pub struct Exporter {
    export: Export,
    /// By the number of the event.
    counts: BTreeMap<u64, EventCounts>,
}

impl Exporter {
    pub fn create(folder: &Path, options: &Options) -> Result<Self> {
        ensure!(options.flags.max_events != 0, "--export needs at least one event");
        if let Some(geometry) = &options.geometry {
            let target = folder.join(patatrack::GEOMETRY).canonicalize().ok();
            ensure!(
                target.is_none() || target != geometry.canonicalize().ok(),
                "{} is an input file; export to another folder",
                geometry.display()
            );
        }
        Ok(Self { export: Export::create(folder)?, counts: BTreeMap::new() })
    }

    pub fn add(&mut self, number: u64, counts: EventCounts) {
        self.counts.insert(number, counts);
    }

    pub fn finish(mut self, source: &Source) -> Result<()> {
        for (number, counts) in self.counts {
            self.export.add(&*source.event(number)?, counts)?;
        }
        let simulation = source.simulation().context("only a simulation can be exported")?;
        Ok(self.export.finish(simulation)?)
    }
}
