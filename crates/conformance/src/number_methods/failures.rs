//! Methods of integers that panic, with std's messages.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, fault, holds};

/// Writes a kernel that evaluates one of the expressions, and the list of their messages.
macro_rules! failures {
    ($least:ident, $most:ident; $($row:literal: $failing:expr => $message:literal,)*) => {
        #[kernel]
        fn failing<A: Acc>(_acc: &A, row: u32, $least: i32, $most: u32) {
            match row {
                $($row => { let _ = $failing; })*
                _ => {}
            }
        }

        const MESSAGES: &[(u32, &str)] = &[$(($row, $message)),*];
    };
}

failures! { least, most;
    0: most.strict_add(1) => "attempt to add with overflow",
    1: least.strict_sub(1) => "attempt to subtract with overflow",
    2: least.strict_mul(2) => "attempt to multiply with overflow",
    3: most.strict_neg() => "attempt to negate with overflow",
    4: least.strict_abs() => "attempt to negate with overflow",
    5: least.strict_shl(most) => "attempt to shift left with overflow",
    6: least.strict_shr(most) => "attempt to shift right with overflow",
    7: most.strict_pow(2) => "attempt to multiply with overflow",
    8: most.strict_add_signed(1) => "attempt to add with overflow",
    9: most.strict_sub_signed(least) => "attempt to subtract with overflow",
    10: 0i32.strict_add_unsigned(most) => "attempt to add with overflow",
    11: least.strict_sub_unsigned(1) => "attempt to subtract with overflow",
    12: least.strict_div(-1) => "attempt to divide with overflow",
    13: least.strict_div_euclid(-1) => "attempt to divide with overflow",
    14: least.strict_rem(-1) => "attempt to calculate the remainder with overflow",
    15: least.strict_rem_euclid(-1) => "attempt to calculate the remainder with overflow",
    16: most.wrapping_div(!most) => "attempt to divide by zero",
    17: most.saturating_div(!most) => "attempt to divide by zero",
    18: most.overflowing_rem_euclid(!most) => "attempt to calculate the remainder with a divisor of zero",
    19: least.isqrt() => "argument of integer square root cannot be negative",
    20: least.ilog10() => "argument of integer logarithm must be positive",
    21: least.ilog(3) => "argument of integer logarithm must be positive",
    22: least.ilog(1) => "base of integer logarithm must be at least 2",
}

pub fn failing_methods<B: Backend>(queue: &Queue<B>) -> Outcome {
    for &(row, message) in MESSAGES {
        let launched = queue.enqueue(WorkDiv::new(1, 1, 1), failing::task(row, i32::MIN, u32::MAX));
        let fault = fault(queue, launched)?;
        holds(fault.message == message, (row, fault))?;
    }
    Ok(())
}
