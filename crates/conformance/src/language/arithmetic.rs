//! Operators, casts and methods of numbers.

use vicugna::prelude::*;
use vicugna::{Error, Queue};

use crate::case::{Outcome, holds, same};

pub fn negative_remainder<B: Backend>(queue: &Queue<B>) -> Outcome {
    let small = computed!(queue, x: [i32; 3] = [-1, -1000, 768] => [i32; 4]: [x[0] % x[2], x[1] % x[2], x[1] % 768, x[1] / x[2]]);
    same(small, [-1, -232, -232, -1])?;
    same(
        computed!(queue, x: [i64; 2] = [-1000, -768] => [i64; 2]: [x[0] % x[1], (x[0] as i8 % 7).into()]),
        [-232, 3],
    )?;
    same(
        computed!(queue, x: [f32; 2] = [-5.5, 2.0] => [f64; 2]: [(x[0] % x[1]).into(), x[0] as f64 % -2.0]),
        [-1.5, -1.5],
    )
}

pub fn shifts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let found = computed!(queue, x: [i32; 3] = [-8, 1, 33] => [i64; 6]: {
        let [value, one, count] = x;
        [
            (value >> one).into(),
            (one as u32).wrapping_shl(count as u32).into(),
            (value as u8 >> one).into(),
            ((value as i8) << (4 * one)).into(),
            i64::from(value) << count,
            (value as i16).wrapping_shr(count as u32).into(),
        ]
    });
    same(found, [-4, 2, 124, -128, -8 << 33, -4])
}

#[device]
fn casts(x: f64) -> [i64; 12] {
    let y = x as f32;
    let narrow = [(y as i32).into(), (y as u32).into(), (y as u8).into(), (x as i16).into()];
    let [a, b, c, d]: [i64; 4] = narrow;
    let back = [(x as i64 as f32).to_bits().into(), (y as u64 as f64).to_bits() as i64];
    [
        a,
        b,
        c,
        d,
        y as i64,
        y as u64 as i64,
        (x as i32).into(),
        (x as u32).into(),
        x as i64,
        x as usize as i64,
        back[0],
        back[1],
    ]
}

pub fn saturating_casts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let found = mapped!(queue, casts: f64 => [i64; 12], [1e20, f64::NAN, -1.0]);
    same(
        [found[0][0], found[0][1], found[1][0], found[1][8], found[2][1]],
        [2_147_483_647, 4_294_967_295, 0, 0, 0],
    )?;
    let edges = [
        0.0,
        0.9,
        255.5,
        32_768.0,
        2_147_483_647.0,
        4_294_967_296.0,
        9.3e18,
        1.9e19,
        f64::INFINITY,
    ];
    as_on_host!(queue, casts: f64 => [i64; 12], edges.into_iter().flat_map(|x| [x, -x]))
}

#[kernel]
fn plus<A: Acc>(acc: &A, mut x: ViewMut<[i32; 2]>) {
    for i in acc.elements(x.len()) {
        x[i][0] += x[i][1];
    }
}

pub fn wrapping_arithmetic<B: Backend>(queue: &Queue<B>) -> Outcome {
    let found = computed!(queue, x: u64 = u64::MAX => [i64; 7]: [
        (x as u8).wrapping_add(2).into(),
        ((x as u8 >> 1) as i8).wrapping_add(1).into(),
        (x as u16).wrapping_mul(x as u16).into(),
        (x as i16).wrapping_sub(i16::MAX).wrapping_neg().into(),
        (x as u32).wrapping_add(1).into(),
        ((x >> 33) as i32).wrapping_mul(2).into(),
        ((x >> 1) as i64).wrapping_add(1),
    ]);
    same(found, [1, -128, 1, -32_768, 0, -2, i64::MIN])?;

    let mut pair = queue.upload(&[[i32::MAX, 1]])?;
    let sum = queue
        .enqueue(WorkDiv::covering(1), plus::task(&mut pair))
        .and_then(|()| queue.download(&pair));
    let accelerator = queue.device().info().accelerator;
    if accelerator.sanitizes || (accelerator.simd.is_some() && cfg!(debug_assertions)) {
        holds(
            matches!(&sum, Err(Error::Kernel(fault)) if fault.message == "attempt to add with overflow"),
            sum,
        )
    } else {
        same(sum?, [[i32::MIN, 1]])
    }
}

pub fn chained_casts<B: Backend>(queue: &Queue<B>) -> Outcome {
    let found = computed!(queue, x: i32 = 300 => [i64; 5]: [
        (x as u8 as u32).into(),
        ((x - 100) as i8 as u32).into(),
        (-x as u16 as i32).into(),
        ((x > 1) as u8).into(),
        3e9 as u32 as i64,
    ]);
    same(found, [44, 4_294_967_240, 65_236, 1, 3_000_000_000])
}

pub fn special_floats<B: Backend>(queue: &Queue<B>) -> Outcome {
    const SPECIAL: [f32; 4] = [f32::NEG_INFINITY, f32::NAN, -0.0, 1e-45];
    let bits = computed!(queue, zero: usize = 0 => [f32; 8]: {
        let [a, b, c, d] = SPECIAL;
        [a, b, c, d, SPECIAL[zero], SPECIAL[zero + 1], SPECIAL[zero + 2], SPECIAL[zero + 3]]
    });
    same(bits.map(f32::to_bits), [SPECIAL, SPECIAL].concat().into_iter().map(f32::to_bits))?;
    let tests = computed!(queue, x: [f64; 2] = [f64::NAN, 0.0] => [u8; 7]: {
        let [nan, zero] = x;
        let all = [nan.is_nan(), (zero / zero.abs()).is_nan(), nan != zero, (-zero).is_sign_negative(), 1.0 / -zero == f64::NEG_INFINITY, nan.max(zero) == zero, nan < zero || nan >= zero];
        all.map(|holds| holds.into())
    });
    same(tests, [1, 1, 1, 1, 1, 1, 0])
}

#[device]
fn exact_methods(x: f64) -> [u64; 17] {
    let y = x as f32;
    let single = [
        y.floor(),
        y.ceil(),
        y.round(),
        y.round_ties_even(),
        y.trunc(),
        y.fract(),
        y.signum(),
        y.abs().sqrt(),
        y.clamp(-1.0, 2.0),
        y.rem_euclid(2.0),
        y.div_euclid(-2.0),
        y.recip(),
        y.to_degrees(),
        y.to_radians(),
    ];
    let double =
        [x.mul_add(x, -1.0), 3f64.copysign(x), f64::from_bits(x.round().powi(3).to_bits())];
    std::array::from_fn(
        |i| if i < 14 { single[i].to_bits().into() } else { double[i - 14].to_bits() },
    )
}

pub fn float_methods<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values = [0.1, 0.499_999_97, 0.5, 1.000_000_1, 1.5, 2.5, 7.25, 4097.5];
    as_on_host!(queue, exact_methods: f64 => [u64; 17], values.into_iter().flat_map(|x| [x, -x]))
}

/// Saturation as users spell it, which compilers recognise. NVIDIA's for Vulkan then gets it wrong.
pub fn saturating_words<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    #[expect(clippy::implicit_saturating_sub, reason = "that spelling is tested")]
    fn spellings([a, b]: [u64; 2]) -> [u64; 7] {
        let (sum, low) = (a.wrapping_add(b), u64::from(a as u32));
        [
            if sum < a { u64::MAX } else { sum },
            a.min(!b) + b,
            low.saturating_add(u64::from(b as u32)),
            if a > b { a - b } else { 0 },
            a.max(b) - b,
            a.saturating_sub(5),
            (a as i64).saturating_add(b as i64) as u64,
        ]
    }
    let values = [0, 3, 7, u32::MAX.into(), 1 << 32, 1 << 63, u64::MAX - 4, u64::MAX];
    as_on_host!(queue, spellings: [u64; 2] => [u64; 7], values.into_iter().flat_map(|a| values.map(|b| [a, b])))
}

/// A loop that counts to a quotient, and ranges of `i64`, which NVIDIA's compiler for Vulkan gets wrong.
pub fn quotients_and_ranges<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn patterns([a, b]: [u64; 2]) -> [u64; 3] {
        let (mut stepped, mut taken) = (0u64, 0);
        for i in (a % 6..=7).step_by(b as usize % 6 + 1) {
            stepped = stepped.rotate_left(5) ^ i;
        }
        for i in ((a % 6) as i64..=(b % 6) as i64).take(a as usize % 6) {
            taken += i + 1;
        }
        [stepped, taken as u64, u64::from(matches!((a as i64).wrapping_mul(4), i64::MIN..=32))]
    }
    let values = [0, 1, 2, 3, 4, 5, 9, 1 << 61, u64::MAX - 2];
    as_on_host!(queue, patterns: [u64; 2] => [u64; 3], values.into_iter().flat_map(|a| values.map(|b| [a, b])))
}

/// Products with a number's lowest bit, which NVIDIA's compiler for Vulkan gets wrong.
pub fn parity_products<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn spellings([a, b]: [u32; 2]) -> [u64; 7] {
        [
            u64::from((a & 1) * b),
            u64::from(a % 2 * 3 + 2),
            u64::from(a) % 2 * u64::from(b),
            u64::from((a & 5 & 3) * b),
            u64::from((a << 31 >> 31) * b),
            (a as i32 % 2 * (b >> 1) as i32) as u64,
            ((a & 1) as f32 * b as f32) as u64,
        ]
    }
    let values = [0, 1, 2, 7, 1090, u32::MAX - 1, u32::MAX];
    as_on_host!(queue, spellings: [u32; 2] => [u64; 7], values.into_iter().flat_map(|a| values.map(|b| [a, b])))
}
