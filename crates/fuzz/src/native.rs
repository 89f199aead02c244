//! The inputs of a program, and what rustc makes of them.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

use crate::support::Views;
use crate::{Input, Output, Program};

#[expect(dead_code, reason = "the generator uses the rest")]
#[path = "../generator/random.rs"]
mod random;

/// More than a warp, so that threads diverge both within one and between two.
const INPUTS: usize = 40;

/// A result, or the message of a panic.
pub type Outcome = Result<Output, String>;

pub fn inputs(seed: u64) -> Vec<Input> {
    let mut random = random::Random(!seed);
    let mut word = || match random.below(8) {
        0 | 1 => random.below(12) as u64,
        2 => (random.below(4) as u64).wrapping_neg(),
        3 => (1u64 << random.pick(&[7, 8, 15, 16, 31, 32, 63])) - random.below(2) as u64,
        4 => u64::from((random.word() as i16 as f32 / 4.0).to_bits()),
        5 => (random.word() as i16 as f64 / 4.0).to_bits(),
        _ => random.word(),
    };
    (0..INPUTS).map(|_| [(); 4].map(|()| word())).collect()
}

pub fn run(program: &Program, input: Input) -> Outcome {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_EXPECTED.get() {
                previous(info);
            }
        }));
    });
    IS_EXPECTED.set(true);
    let outcome = panic::catch_unwind(|| (program.native)(input, Views::on_host()));
    IS_EXPECTED.set(false);
    outcome.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or_default().to_owned(),
    })
}

/// Whether only a build with overflow checks fails in this way. A division always does.
pub fn is_overflow(outcome: &Outcome) -> bool {
    outcome.as_ref().is_err_and(|message| {
        message.ends_with("with overflow")
            && !message.contains("divide")
            && !message.contains("remainder")
    })
}
