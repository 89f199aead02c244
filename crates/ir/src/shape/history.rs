//! Decides for which values of its sizes a kernel is compiled.
//!
//! Many kernels keep their shape for a whole program, and the first launch has to compile in any case. So
//! that launch gets code for its own values. When a value changes, the next code takes for granted only
//! those that have stayed.

use std::time::{Duration, Instant};

use super::KnownParam;

/// Values that have changed get code of their own again once they have lasted this long. The time doubles
/// with each set.
const TO_SETTLE: Duration = Duration::from_millis(50);
/// If the host waits for compilations, they must also have lasted for so many of those. Code of their own
/// saves about a quarter of a kernel's time, and would by then have paid for itself.
const COMPILATIONS_TO_SETTLE: u32 = 4;
const FEWEST_REPEATS: u32 = 4;
/// From this many sets of values on, any further launch gets the code that knows none.
const MAX_SETS: usize = 8;

/// The sets of values for which a kernel has code.
#[derive(Debug)]
pub struct History {
    /// The first is empty, and so suits every launch.
    sets: Vec<Vec<KnownParam>>,
    /// The values of the last launch, when they first came, and in how many launches in a row.
    last: Vec<KnownParam>,
    since: Instant,
    repeats: u32,
    /// Whether the first set has been given out, so that its code is probably there.
    is_general_used: bool,
    /// The longest that a launch has waited for the kernel's code.
    pub compile_time: Duration,
}

impl Default for History {
    fn default() -> Self {
        Self {
            sets: vec![Vec::new()],
            last: Vec::new(),
            since: Instant::now(),
            repeats: 0,
            is_general_used: false,
            compile_time: Duration::ZERO,
        }
    }
}

impl History {
    /// The values of the set with this number.
    pub fn set(&self, number: usize) -> &[KnownParam] {
        &self.sets[number]
    }

    /// The number of a set that `values` agree with. It is new if that is worth a compilation.
    pub fn choose(&mut self, values: Vec<KnownParam>, now: Instant) -> usize {
        let is_first = self.repeats == 0;
        let mut unchanged = values.clone();
        if values == self.last {
            self.repeats = self.repeats.saturating_add(1);
        } else {
            unchanged.retain(|value| is_first || self.last.contains(value));
            self.last = values;
            self.since = now;
            self.repeats = 1;
        }

        let suits = |set: &[KnownParam]| set.iter().all(|value| self.last.contains(value));
        let suitable = (0..self.sets.len()).filter(|number| suits(&self.sets[*number]));
        let best = suitable.max_by_key(|number| self.sets[*number].len()).unwrap_or(0);
        let must_compile = best == 0 && !self.is_general_used;
        let to_settle = TO_SETTLE * (1 << (self.sets.len() - 1));
        let has_settled = self.repeats >= FEWEST_REPEATS
            && now - self.since >= to_settle.max(COMPILATIONS_TO_SETTLE * self.compile_time);
        let is_better = unchanged.len() > self.sets[best].len()
            && unchanged.iter().any(|value| value.is_constant);
        if (must_compile || has_settled) && is_better && self.sets.len() < MAX_SETS {
            self.sets.push(unchanged);
            return self.sets.len() - 1;
        }
        self.is_general_used |= best == 0;
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ParamId;

    /// The sets that launches with these widths and lengths get, if one comes every so many milliseconds.
    fn sets_of(launches: impl IntoIterator<Item = [usize; 2]>, interval: u64) -> Vec<usize> {
        sets_from(History::default(), launches, interval)
    }

    fn sets_from(
        mut history: History,
        launches: impl IntoIterator<Item = [usize; 2]>,
        interval: u64,
    ) -> Vec<usize> {
        let mut now = Instant::now();
        let launch = |[width, len]: [usize; 2]| {
            let values = vec![
                KnownParam { param: ParamId(0), value: width.into(), is_constant: true },
                KnownParam { param: ParamId(1), value: len.into(), is_constant: false },
            ];
            now += Duration::from_millis(interval);
            let number = history.choose(values.clone(), now);
            assert!(history.set(number).iter().all(|value| values.contains(value)));
            number
        };
        launches.into_iter().map(launch).collect()
    }

    #[test]
    fn only_what_changes_is_given_up() {
        assert_eq!(sets_of([[8, 100], [8, 200], [8, 300], [8, 100], [9, 1]], 1), [1, 2, 2, 1, 0]);
    }

    #[test]
    fn sizes_that_always_change_compile_twice() {
        let sets = sets_of((0..100).map(|step| [step, step]), 1000);
        assert_eq!(sets, [vec![1], vec![0; 99]].concat());
    }

    #[test]
    fn a_new_size_that_lasts_gets_its_own_code() {
        let launches = || [[8, 100]].into_iter().chain([[9, 200]; 5]);
        assert_eq!(sets_of(launches(), 1), [1, 0, 0, 0, 0, 0]);
        assert_eq!(sets_of(launches(), 50), [1, 0, 0, 0, 2, 2]);
        let slow = History { compile_time: Duration::from_millis(50), ..History::default() };
        assert_eq!(sets_from(slow, launches(), 50), [1, 0, 0, 0, 0, 2]);
    }
}
