//! What compilers get wrong: patterns of floats, long chains of branches, clamps and special floats.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, same};

pub fn float_patterns<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn classify(x: f32) -> [u32; 3] {
        let band = match x {
            ..0.0 => 0,
            0.0..0.5 => 1,
            0.5..=2.5 => 2,
            2.5.. => 3,
            _ => 4,
        };
        [matches!(x, -2.4..=2.4).into(), band, matches!(x, 0.0 | f32::INFINITY).into()]
    }
    let inputs = [-2.5, -0.5, -0.0, 0.25, 0.5, 2.25, 2.5, 2.75, f32::INFINITY, f32::NAN];
    as_on_host!(queue, classify: f32 => [u32; 3], inputs)
}

/// Defines the functions of [`long_chains`], each with a case for every pair of these numbers.
macro_rules! chains {
    (@all $($key:literal)*) => {
        #[device]
        fn by_returns(x: u32) -> u32 {
            $(if x <= $key { return x * 1000 + $key; })*
            7
        }

        #[device]
        fn by_arms(x: u32) -> u32 {
            match x {
                $($key => x * 3 + $key,)*
                _ => 7,
            }
        }

        #[device]
        fn by_branches(x: u32) -> u32 {
            $(if x == $key { x * 5 + $key } else)* { 7 }
        }

        #[device]
        fn by_assertions(x: u32) -> u32 {
            $(assert!(x != 1000 + $key);)*
            x
        }

        #[device]
        fn in_loop(x: u32) -> u32 {
            let mut sum = 0;
            for round in x..x + x % 3 {
                $(if round == $key { sum += 2 * $key + 1; continue; })*
                sum += 1000;
            }
            sum
        }
    };
}

chains!(@all
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25
    26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50
    51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75
    76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100
    101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 117 118 119 120 121 122 123 124 125
    126 127 128 129 130 131 132 133 134 135 136 137 138 139 140 141 142 143 144 145 146 147 148 149 150
);

pub fn long_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn all(x: u32) -> [u32; 5] {
        [by_returns(x), by_arms(x), by_branches(x), by_assertions(x), in_loop(x)]
    }
    as_on_host!(queue, all: u32 => [u32; 5], 0..155)
}

pub fn clamp_and_compare<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn by_methods([x, limit]: [i32; 2]) -> i32 {
        i32::from(x.min(limit).max(0) == limit).abs()
    }
    #[device]
    fn by_tests([x, limit]: [i32; 2]) -> i32 {
        let least = if x < limit { x } else { limit };
        let clamped = if least < 0 { 0 } else { least };
        i32::from(clamped == limit).abs()
    }
    #[device]
    fn narrow([x, limit]: [i32; 2]) -> i32 {
        let clamped = (x as u8 as i16).min(127).clamp(0, (limit as i16).max(0));
        i32::from(i16::from(clamped >= 0).wrapping_neg() & x as i16)
    }
    let values = [-20, -1, 0, 1, 20];
    let pairs = values.into_iter().flat_map(|x| values.map(|limit| [x, limit]));
    as_on_host!(queue, by_methods: [i32; 2] => i32, pairs.clone())?;
    as_on_host!(queue, narrow: [i32; 2] => i32, pairs.clone())?;
    as_on_host!(queue, by_tests: [i32; 2] => i32, pairs)
}

pub fn constant_zeros<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn with_zeros(x: f32) -> [u32; 7] {
        let all = [x / 0.0, x / -0.0, 0.0 / x, x * 0.0, x + 0.0, 0.0 - x, x.mul_add(0.0, 1.0)];
        all.map(|y| if y.is_nan() { 1 } else { y.to_bits() })
    }
    #[device]
    fn zero_over_zero(x: u32) -> u32 {
        // The tracer does not see that all of these are zero, but a device's compiler does.
        let mut zeros = [0.0f32; 2];
        zeros[x as usize % 2] = 0.0;
        (zeros[0] / zeros[1]).is_nan().into()
    }
    as_on_host!(queue, zero_over_zero: u32 => u32, [0, 1])?;
    let inputs = [3.0, -3.0, 0.0, -0.0, f32::INFINITY, f32::NAN];
    as_on_host!(queue, with_zeros: f32 => [u32; 7], inputs)?;
    same([computed!(queue, x: f64 = -2.0 => f64: x / 0.0)], [f64::NEG_INFINITY])
}

pub fn large_roundings<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn rounded(x: f64) -> [u64; 5] {
        [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even()].map(|y| y.to_bits())
    }
    let sizes = [0.0, 0.25, 2.5, 3.2e10 + 0.5, 3.2e10 + 0.75, 4e15 + 0.5, 1e300, f64::INFINITY];
    as_on_host!(queue, rounded: f64 => [u64; 5], sizes.into_iter().flat_map(|x| [x, -x]))
}

pub fn swapped_bytes<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn swapped(x: u32) -> [i32; 2] {
        let swapped = (x as u16).swap_bytes();
        [swapped.into(), (swapped as i16).clamp(0, 300).into()]
    }
    as_on_host!(queue, swapped: u32 => [i32; 2], [0xc5ad_e800, 0x1234, 0xff, 0])
}
