//! The methods of floats that work on their representation, and powers.

use vicugna::Queue;
use vicugna::prelude::*;

use super::table::{Table, Words};
use crate::case::Outcome;

pub fn float_representations<B: Backend>(queue: &Queue<B>) -> Outcome {
    macro_rules! edges {
        ($ty:ident) => {{
            let least = $ty::from_bits(1);
            let sizes = [
                0.0,
                least,
                $ty::MIN_POSITIVE - least,
                $ty::MIN_POSITIVE,
                1.0,
                3.3,
                $ty::MAX,
                $ty::INFINITY,
            ];
            [&sizes[..], &sizes.map(|size| -size), &[$ty::NAN]].concat()
        }};
    }
    table!(queue, N in [f32, f64], edges!(N), [0], (a, b, _) {
        (a.is_normal(), a.is_subnormal());
        (!a.next_up().is_nan()).then(|| a.next_up().to_bits());
        (!a.next_down().is_nan()).then(|| a.next_down().to_bits());
        (!a.is_nan()).then(|| a.to_be_bytes());
        (!a.is_nan()).then(|| N::from_le_bytes(a.to_ne_bytes()).to_bits());
        (!a.is_nan()).then(|| N::from_be_bytes(a.to_be_bytes()).to_bits());
        // Some devices take subnormal numbers for zero in a sum.
        (a.abs().min(b.abs()) >= 1.0 && !a.midpoint(b).is_nan()).then(|| a.midpoint(b).to_bits());
    });
    Ok(())
}

pub fn constant_powers<B: Backend>(queue: &Queue<B>) -> Outcome {
    // Every power of these is exact, so the order of the products does not matter.
    table!(queue, N in [f32], [-2.0, 0.5, 4.0], [0, 1, 6, 13], (a, _, n) {
        (a.powi(0).to_bits(), a.powi(1).to_bits());
        (a.powi(2).to_bits(), a.powi(7).to_bits());
        (a.powi(-3).to_bits(), a.powi(n as i32 - 6).to_bits());
    });
    table!(queue, N in [i32], [-3, 0, 7], [0], (a, _, _) {
        (a.pow(0), a.pow(1));
        (a.pow(2), a.pow(11));
    });
    Ok(())
}
