//! Compares the two forms of a kernel on samples of the program's own work.

use std::time::Duration;

use vicugna_runtime::Form;

/// With so many samples of each form, the faster wins by any margin.
const ENOUGH: usize = 24;
/// With fewer, it must be this many times as fast.
const CLEAR_MARGINS: [(usize, f64); 2] = [(2, 2.5), (6, 1.3)];

#[derive(Default)]
pub struct Trial {
    turns: u32,
    /// For rustc's form and for gangs, the seconds for an element in each sample.
    samples: [Vec<f64>; 2],
    totals: [Duration; 2],
    last_winner: Option<Form>,
}

#[derive(Debug, PartialEq)]
pub struct Verdict {
    pub winner: Form,
    /// The loser's time over the winner's.
    pub ratio: f64,
    /// The time of all the loser's samples.
    pub loser_time: Duration,
    /// Whether the last trial had another winner, or there was none.
    pub is_new: bool,
}

impl Trial {
    /// The turns follow the Thue–Morse sequence, so that neither a trend nor a short cycle in the work
    /// favours one form.
    pub fn next_turn(&mut self) -> Form {
        self.turns = self.turns.wrapping_add(1);
        if self.turns.count_ones() % 2 == 1 { Form::Gangs } else { Form::Rustc }
    }

    /// Takes a sample. If that decides the trial, the next sample starts another.
    pub fn report(&mut self, form: Form, time: Duration, elements: usize) -> Option<Verdict> {
        let index = usize::from(form == Form::Gangs);
        self.samples[index].push(time.as_secs_f64() / elements.max(1) as f64);
        self.totals[index] += time;
        let count = self.samples[0].len().min(self.samples[1].len());
        let [rustc, gangs] = self.samples.each_mut().map(|samples| typical(samples));
        let ratio = rustc.max(gangs) / rustc.min(gangs);
        if count < ENOUGH
            && !CLEAR_MARGINS.iter().any(|(least, margin)| count >= *least && ratio >= *margin)
        {
            return None;
        }
        let winner = if gangs < rustc { Form::Gangs } else { Form::Rustc };
        let loser_time = self.totals[usize::from(winner == Form::Rustc)];
        let is_new = self.last_winner != Some(winner);
        *self = Self { turns: self.turns, last_winner: Some(winner), ..Self::default() };
        Some(Verdict { winner, ratio, loser_time, is_new })
    }
}

/// The mean without the slowest eighth, in which a thread may have been held up. A median would
/// overlook a kernel's few heavy blocks among many empty ones.
fn typical(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    let kept = &samples[..samples.len() - samples.len().div_ceil(8)];
    kept.iter().sum::<f64>() / kept.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict, and the number of samples that it took.
    fn decide(microseconds: impl Fn(Form, u64) -> u64) -> (Form, u64) {
        let mut trial = Trial::default();
        let decides = |sample| {
            let form = trial.next_turn();
            let verdict =
                trial.report(form, Duration::from_micros(microseconds(form, sample)), 1000)?;
            Some((verdict.winner, sample + 1))
        };
        (0..100).find_map(decides).expect("a trial ends")
    }

    #[test]
    fn a_clear_winner_needs_few_samples() {
        assert_eq!(decide(|form, _| if form == Form::Gangs { 100 } else { 900 }), (Form::Gangs, 5));
    }

    #[test]
    fn a_sample_that_was_held_up_does_not_decide() {
        let time = |form, sample| {
            if sample == 0 { 50_000 } else { 100 + 10 * u64::from(form == Form::Rustc) }
        };
        assert_eq!(decide(time).0, Form::Gangs);
    }

    #[test]
    fn work_that_alternates_favours_neither_form() {
        let time = |form, sample| (100 + 20 * u64::from(form == Form::Gangs)) * (2 + sample % 2);
        assert_eq!(decide(time).0, Form::Rustc);
    }
}
