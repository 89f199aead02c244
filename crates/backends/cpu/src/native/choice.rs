//! The choice between the two forms of a kernel, for one variant.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use vicugna_gang::{Gang, LlvmError, Source, Variant};
use vicugna_runtime::{DiskCache, Form, lock, note_in_profile};

use super::background::{self, TO_LOAD, Wait};
use super::trial::{Trial, Verdict};

/// If gangs lost in an earlier run of the program, they are tried again only after this much work.
const AFTER_A_LOSS: Duration = Duration::from_secs(2);
/// A trial is repeated when the winner has run for this many times as long as the loser did in it, and for
/// as long again as before it. So it costs little, and a wrong verdict does not last.
const TRIAL_INTERVAL: u32 = 30;
/// About what LLVM takes for a line of its assembly language.
const TIME_PER_LINE: Duration = Duration::from_micros(20);

/// The values of [`Choice::state`].
const COMPILING: u8 = 0;
const ON_TRIAL: u8 = 1;
const RUSTC_WON: u8 = 2;
const GANGS_WON: u8 = 3;

pub struct Choice {
    kernel: &'static str,
    /// Under which the speed of the gangs, over that of rustc's form, is kept on disk.
    key: String,
    /// Until the gangs are compiled.
    pub wait: Wait,
    /// Nothing, if this variant can have none.
    gang: OnceLock<Result<Option<Gang>, LlvmError>>,
    state: AtomicU8,
    trial: Mutex<Trial>,
    /// The nanoseconds of its launches so far, and the number at which the next trial starts.
    spent: AtomicU64,
    next_trial: AtomicU64,
}

impl Choice {
    pub fn new(kernel: &'static str, key: String) -> Self {
        Self {
            kernel,
            key: format!("{key}, {}", DiskCache::this_build()),
            wait: Wait::default(),
            gang: OnceLock::new(),
            state: AtomicU8::new(COMPILING),
            trial: Mutex::default(),
            spent: AtomicU64::new(0),
            next_trial: AtomicU64::new(u64::MAX),
        }
    }

    pub fn gang(&self) -> Option<&Gang> {
        self.gang.get()?.as_ref().ok()?.as_ref()
    }

    /// Compiles the gangs once. There are none if the variant does not suit them.
    pub fn compile(&self, source: &Source, variant: Variant) -> &Result<Option<Gang>, LlvmError> {
        self.gang.get_or_init(|| {
            let explain = |reason: &dyn std::fmt::Display| {
                note_in_profile(self.kernel, format_args!("no gangs, as {reason}"))
            };
            let Ok(code) = source.write(variant).inspect_err(|unsuited| explain(unsuited)) else {
                return Ok(None);
            };
            let compiled = background::with_llvm(|llvm| Gang::compile(llvm, code));
            compiled.inspect_err(|error| explain(error))
        })
    }

    /// Compiles the gangs and opens their trial, or takes the verdict of an earlier run.
    pub fn prepare(&self, source: &Source, variant: Variant, disk: &DiskCache) {
        let speedup: Option<f64> =
            disk.get(&self.key).and_then(|text| String::from_utf8(text).ok()?.parse().ok());
        let has_lost = speedup.is_some_and(|speedup| speedup <= 1.0);
        if has_lost && self.wait.extend_to(AFTER_A_LOSS) {
            let remark = "runs as rustc compiled it, which was faster in an earlier run";
            return note_in_profile(self.kernel, remark);
        }
        let lines = source.write(variant).map_or(0, |code| code.text.lines().count());
        if !has_lost && self.wait.extend_to(work_to_repay(lines, speedup)) {
            let remark =
                "runs as rustc compiled it, as gangs would not yet repay their compilation";
            return note_in_profile(self.kernel, remark);
        }

        let has_gangs = matches!(self.compile(source, variant), Ok(Some(_)));
        let state = if !has_gangs {
            RUSTC_WON
        } else if speedup.is_some() && !has_lost {
            note_in_profile(self.kernel, "runs in gangs, which were faster in an earlier run");
            self.schedule_trial(AFTER_A_LOSS);
            GANGS_WON
        } else {
            ON_TRIAL
        };
        let _ = self.state.compare_exchange(COMPILING, state, Release, Relaxed);
    }

    pub fn winner(&self) -> Option<Form> {
        match self.state.load(Acquire) {
            RUSTC_WON => Some(Form::Rustc),
            GANGS_WON => Some(Form::Gangs),
            _ => None,
        }
    }

    /// The form to time next, if a trial is open.
    pub fn next_turn(&self) -> Option<Form> {
        (self.state.load(Acquire) == ON_TRIAL).then(|| lock(&self.trial).next_turn())
    }

    /// Takes the time that a form has needed for so many elements.
    pub fn report(&self, form: Form, time: Duration, elements: usize) {
        let mut trial = lock(&self.trial);
        if self.state.load(Acquire) != ON_TRIAL {
            return;
        }
        let Some(Verdict { winner, ratio, loser_time, is_new }) =
            trial.report(form, time, elements)
        else {
            return;
        };
        self.schedule_trial(loser_time * TRIAL_INTERVAL);
        self.state.store(if winner == Form::Gangs { GANGS_WON } else { RUSTC_WON }, Release);
        drop(trial);
        let width = self.gang().map_or(0, Gang::width);
        let remark = match winner {
            Form::Gangs => {
                format!("runs in gangs of {width}, {ratio:.1} times as fast as rustc's form")
            }
            Form::Rustc => format!(
                "runs as rustc compiled it, {ratio:.1} times as fast as in gangs of {width}"
            ),
        };
        note_in_profile(self.kernel, remark);
        if is_new {
            let speedup = if winner == Form::Gangs { ratio } else { ratio.recip() };
            DiskCache::of_user().put(&self.key, speedup.to_string().as_bytes());
        }
    }

    fn schedule_trial(&self, delay: Duration) {
        self.next_trial.store(2 * self.spent.load(Relaxed) + delay.as_nanos() as u64, Relaxed);
    }

    /// Counts the time of a launch, and opens the next trial if that is due.
    pub fn count_launch(&self, time: Duration) {
        let spent = self.spent.fetch_add(time.as_nanos() as u64, Relaxed);
        if spent > self.next_trial.load(Relaxed) {
            self.next_trial.store(u64::MAX, Relaxed);
            self.state.store(ON_TRIAL, Release);
        }
    }
}

/// The further work of a kernel on which gangs would save as much time as compiling them takes. If all
/// cores are busy, the compiler's time is taken from the program.
fn work_to_repay(lines: usize, speedup: Option<f64>) -> Duration {
    let share_saved = speedup.map_or(1.0, |speedup| 1.0 - speedup.recip());
    let seconds = TIME_PER_LINE.as_secs_f64() * lines as f64 / share_saved;
    let work = Duration::try_from_secs_f64(seconds).unwrap_or(AFTER_A_LOSS);
    work.min(AFTER_A_LOSS).saturating_sub(TO_LOAD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_kernel_or_a_small_gain_waits() {
        assert_eq!(work_to_repay(1000, None), Duration::ZERO);
        assert_eq!(work_to_repay(1000, Some(10.0)), Duration::ZERO);
        assert!(work_to_repay(10_000, None) > Duration::from_millis(100));
        assert!(work_to_repay(1000, Some(1.1)) > Duration::from_millis(100));
        assert_eq!(work_to_repay(1000, Some(1.000_001)), AFTER_A_LOSS - TO_LOAD);
    }
}
