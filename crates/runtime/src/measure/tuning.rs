//! Finds the best work division for `WorkDiv::tuned`.
//!
//! The program's own launches are the experiments: each takes the next candidate, and runs once.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use vicugna_workdiv::WorkDiv;

use crate::{DiskCache, Feature, RawDevice, lock};

/// Each candidate is timed this often, and counts with its best time.
const ROUNDS: usize = 3;
/// A candidate must beat the usual division by more than the noise.
const MARGIN: f32 = 0.98;

/// The time of a candidate that was refused, or in which the kernel failed. JSON has no infinity.
const UNFIT: f32 = f32::MAX;

/// A way to divide work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Candidate {
    Usual,
    Elements(usize),
    Threads(usize),
    ResidentBlocks(usize),
}

const NATIVE: &[Candidate] = {
    use Candidate::*;
    &[Usual, Elements(256), Elements(2048), Elements(1 << 15), Elements(1 << 18)]
};

const TRACED: &[Candidate] = {
    use Candidate::*;
    &[
        Usual,
        Threads(64),
        Threads(256),
        Threads(512),
        ResidentBlocks(6),
        ResidentBlocks(8),
        ResidentBlocks(12),
    ]
};

impl Candidate {
    pub fn applied_to(self, work_div: WorkDiv) -> WorkDiv {
        match self {
            Self::Usual => work_div,
            Self::Elements(elements) => work_div.with_blocks_of(1, elements),
            Self::Threads(threads) => work_div.with_blocks_of(threads, 1),
            Self::ResidentBlocks(blocks) => work_div.with_resident_blocks(blocks),
        }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usual => f.write_str("as asked"),
            Self::Elements(elements) => write!(f, "{elements} elements"),
            Self::Threads(threads) => write!(f, "{threads} threads"),
            Self::ResidentBlocks(blocks) => write!(f, "{blocks} resident blocks"),
        }
    }
}

/// A kernel's name and type, the logarithm of a launch's size, a device's lanes and units, and the
/// candidates that change the launch.
type Case = (&'static str, &'static str, u32, [usize; 2], Vec<Candidate>);

/// Those of one device.
#[derive(Default)]
pub struct Tunings(Mutex<HashMap<Case, Arc<Mutex<Tuning>>>>);

impl Tunings {
    /// How to divide the next launch of a kernel, if it is tuned, and the trial that this is,
    /// unless all are done.
    pub fn choose(
        device: &RawDevice,
        [name, path]: [&'static str; 2],
        work_div: WorkDiv,
    ) -> Option<(Candidate, Option<Trial>)> {
        let (size, info) = (work_div.size_to_tune()?, device.info());
        let mut candidates = if device.backend().is_native { NATIVE } else { TRACED }.to_vec();
        candidates.retain(|it| *it == Candidate::Usual || it.applied_to(work_div) != work_div);
        if size == 0 || candidates.len() == 1 || !info.has(Feature::EventTimes) {
            return None;
        }
        let hardware = [info.accelerator.lanes, info.accelerator.units];
        let load = |case: &Case| {
            let build = DiskCache::this_build();
            let backend = device.backend().name;
            let key = format!("tuning of {case:?} on {backend} {:?}, {build}", info.name);
            Arc::new(Mutex::new(Tuning::load(key, case.4.clone())))
        };
        let case = (name, path, size.ilog2(), hardware, candidates);
        let tuning =
            lock(&device.0.resources.tunings.0).entry(case).or_insert_with_key(load).clone();
        let mut state = lock(&tuning);
        Some(match state.next_trial() {
            Some(index) => {
                (state.candidates[index], Some(Trial { tuning: tuning.clone(), index, size }))
            }
            None => (state.best(), None),
        })
    }
}

struct Tuning {
    key: String,
    candidates: Vec<Candidate>,
    /// The trials that have been launched.
    launched: usize,
    /// For each that has ended, the index of its candidate and the nanoseconds for an element.
    samples: Vec<(usize, f32)>,
}

impl Tuning {
    fn load(key: String, candidates: Vec<Candidate>) -> Self {
        let stored =
            DiskCache::of_user().get(&key).and_then(|data| serde_json::from_slice(&data).ok());
        let samples: Vec<_> = stored.unwrap_or_default();
        Self { key, candidates, launched: samples.len(), samples }
    }

    fn next_trial(&mut self) -> Option<usize> {
        while self.launched < ROUNDS * self.candidates.len() {
            let index = self.launched % self.candidates.len();
            self.launched += 1;
            if !self.samples.contains(&(index, UNFIT)) {
                return Some(index);
            }
            self.samples.push((index, UNFIT));
        }
        None
    }

    /// The usual one, until the first round has ended.
    fn best(&self) -> Candidate {
        let score = |&(index, time): &(usize, f32)| if index == 0 { time * MARGIN } else { time };
        let fit = self.samples.iter().filter(|sample| !self.samples.contains(&(sample.0, UNFIT)));
        let best = fit.min_by(|a, b| score(a).total_cmp(&score(b)));
        let best = best.filter(|_| self.samples.len() >= self.candidates.len());
        best.and_then(|best| self.candidates.get(best.0).copied()).unwrap_or(Candidate::Usual)
    }
}

/// A launch whose time tuning needs.
pub struct Trial {
    tuning: Arc<Mutex<Tuning>>,
    index: usize,
    size: usize,
}

impl Trial {
    /// Stores the time at once, so that a program with few launches is tuned over several runs.
    /// A candidate with no time is not tried again.
    pub(super) fn report(&self, time: Option<Duration>) {
        let mut tuning = lock(&self.tuning);
        let time = time.map_or(UNFIT, |time| time.as_nanos() as f32 / self.size as f32);
        tuning.samples.push((self.index, time));
        if let Ok(data) = serde_json::to_vec(&tuning.samples) {
            DiskCache::of_user().put(&tuning.key, &data);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn untried() -> Tuning {
        Tuning { key: String::new(), candidates: TRACED.to_vec(), launched: 0, samples: Vec::new() }
    }

    fn tuned(time_of: impl Fn(usize) -> f32) -> Candidate {
        let mut tuning = untried();
        while let Some(index) = tuning.next_trial() {
            // The first run of each is slow.
            let is_cold = tuning.samples.len() < TRACED.len();
            tuning.samples.push((index, if is_cold { 9.0 + index as f32 } else { time_of(index) }));
        }
        assert_eq!(tuning.samples.len(), ROUNDS * TRACED.len());
        tuning.best()
    }

    #[test]
    fn the_fastest_candidate_wins_unless_it_is_within_the_noise() {
        assert_eq!(tuned(|index| if index == 2 { 0.9 } else { 1.0 }), TRACED[2]);
        assert_eq!(tuned(|index| if index == 2 { 0.99 } else { 1.0 }), Candidate::Usual);
    }

    #[test]
    fn a_candidate_that_fails_is_tried_once() {
        let (mut tuning, mut failures) = (untried(), 0);
        while let Some(index) = tuning.next_trial() {
            failures += usize::from(index == 3);
            tuning.samples.push((index, if index == 3 { UNFIT } else { 1.0 }));
        }
        assert_eq!((failures, tuning.best()), (1, Candidate::Usual));
    }
}
