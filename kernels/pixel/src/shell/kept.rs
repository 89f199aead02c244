//! Events that stay in memory, so that the clock does not see them being loaded.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;

/// The first events of a source. Further ones are loaded when they are due.
pub struct Kept<T> {
    period: u64,
    events: Vec<OnceLock<T>>,
}

impl<T: Clone + Send + Sync> Kept<T> {
    /// Room for the first `most` events of a source that repeats after `period`.
    pub fn new(period: u64, most: u64) -> Self {
        Self { period, events: vec![OnceLock::new(); most.min(period) as usize] }
    }

    /// The event with this number. `load` takes its index in the source.
    pub fn get(&self, number: u64, load: impl Fn(u64) -> T) -> T {
        let index = number % self.period;
        match self.events.get(index as usize) {
            Some(kept) => kept.get_or_init(|| load(index)).clone(),
            None => load(index),
        }
    }

    /// Loads those of these events that are kept, on all cores.
    pub fn preload(&self, numbers: impl Iterator<Item = u64>, load: impl Fn(u64) -> T + Sync) {
        let indices = numbers.take(self.period as usize).map(|number| number % self.period);
        let kept: BTreeSet<_> = indices.filter(|index| *index < self.events.len() as u64).collect();
        kept.into_par_iter().for_each(|index| _ = self.get(index, &load));
    }
}
