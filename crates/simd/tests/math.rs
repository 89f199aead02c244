//! Every operation against std's, on every instruction set that the CPU has.
//! With `--nocapture`, it prints the largest error that it finds for each function.

use std::f64::consts::FRAC_PI_2;

use rand::{Rng, SeedableRng};
use vicugna_simd::{FloatRegister, Floats, Integers, Isa, Job, Precision, Supported};

/// Special values, angles at the zeros of sine and cosine, and random ones of every magnitude.
fn arguments(seed: u64) -> Vec<f64> {
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
    let special = [0.0, 0.5, 1.0, 1.5, 2.5, 1e-42, 1e-310, f64::MAX, f64::INFINITY, f64::NAN];
    let special: Vec<f64> = special.into_iter().flat_map(|x| [x, -x]).collect();
    let pick = |i: usize| special[if seed == 0 { i } else { i / special.len() } % special.len()];
    let mut values: Vec<f64> = (0..special.len().pow(2)).map(pick).collect();
    values.extend((1..4000).map(|k| f64::from(k * (k % 7 + 1)) * FRAC_PI_2));
    let count = if cfg!(debug_assertions) { 1 << 14 } else { 1 << 20 };
    while values.len() < count {
        let scale = [2.0, 10.0, 10f64.powf(rng.random_range(-12.0..12.0))][values.len() % 3];
        values.push(rng.random_range(-1.0..1.0) * scale);
    }
    values
}

fn ulps<T: Precision>(found: f64, exact: f64) -> f64 {
    let rounded: f64 = T::of(exact).into();
    if !rounded.is_finite() || !found.is_finite() || exact == 0.0 {
        let same = found.to_bits() == rounded.to_bits() || (found.is_nan() && exact.is_nan());
        return if same { 0.0 } else { f64::INFINITY };
    }
    let (epsilon, least) = match size_of::<T>() {
        4 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
    (found - exact).abs() / (binade.max(least) * epsilon)
}

fn check<R: FloatRegister>(
    name: &str,
    bound: f64,
    lanes: impl Fn(Floats<R>, Floats<R>) -> Floats<R>,
    scalar: impl Fn(f64, f64) -> f64,
) {
    let [xs, ys] =
        [0, 1].map(|seed| arguments(seed).into_iter().map(R::Scalar::of).collect::<Vec<_>>());
    let mut worst = 0f64;
    for (x, y) in xs.chunks(Floats::<R>::LANES).zip(ys.chunks(Floats::<R>::LANES)) {
        let found = lanes(Floats::load(x), Floats::load(y)).to_array();
        for ((&x, &y), found) in x.iter().zip(y).zip(found) {
            let (x, y, found) = (x.into(), y.into(), found.into());
            let error = ulps::<R::Scalar>(found, scalar(x, y));
            assert!(error <= bound, "{name}({x:e}, {y:e}) = {found:e} is {error} ulp off");
            worst = worst.max(error);
        }
    }
    println!("{name} f{} × {}: {worst:.2} ulp", size_of::<R::Scalar>() * 8, Floats::<R>::LANES);
}

fn check_floats<R: FloatRegister>() {
    macro_rules! functions {
        ($($bound:literal: $($name:ident),*;)*) => {
            $($(check::<R>(stringify!($name), $bound, |x, _| x.$name(), |x, _| x.$name());)*)*
        };
    }
    functions! {
        0.0: abs, floor, ceil, round_ties_even;
        0.5: sqrt;
        2.0: sin, cos, atan;
        4.0: tan;
    }
    check::<R>("sin_cos.0", 2.0, |x, _| x.sin_cos().0, |x, _| x.sin());
    check::<R>("sin_cos.1", 2.0, |x, _| x.sin_cos().1, |x, _| x.cos());
    check::<R>("add", 0.5, |x, y| x + y, |x, y| x + y);
    check::<R>("sub", 0.5, |x, y| x - y, |x, y| x - y);
    check::<R>("mul", 0.5, |x, y| x * y, |x, y| x * y);
    check::<R>("div", 0.5, |x, y| x / y, |x, y| x / y);
    check::<R>("neg", 0.0, |x, _| -x, |x, _| -x);
    check::<R>("copysign", 0.0, Floats::copysign, f64::copysign);
    // Adding zero hides the sign of a zero, which Rust leaves open here.
    check::<R>("min", 0.0, |x, y| x.min(y) + Floats::of(0.0), |x, y| x.min(y) + 0.0);
    check::<R>("max", 0.0, |x, y| x.max(y) + Floats::of(0.0), |x, y| x.max(y) + 0.0);
    check::<R>(
        "masks",
        0.0,
        |x, y| Floats::select(x.at_most(y) & !x.equals(y) ^ y.less_than(x * x), x, y),
        |x, y| if (x < y) ^ (y < R::Scalar::of(x * x).into()) { x } else { y },
    );
}

/// The two kinds of lanes share their masks, in order.
fn check_masks<I: Isa>() {
    let ramp: Vec<u32> = (0..32).map(|i| i * 0x0800_0000).collect();
    let lanes = Integers::<I::U32>::load(&ramp);
    for (i, &value) in ramp.iter().enumerate() {
        let pivot = Integers::splat(value);
        assert_eq!(lanes.equals(pivot).any(), i < Integers::<I::U32>::LANES);
        let (one, zero) = (Floats::<I::F64>::of(1.0), Floats::of(0.0));
        let below = Floats::select(lanes.less_than(pivot), one, zero);
        let next = Integers::select(lanes.at_most(pivot), lanes * pivot, lanes - pivot);
        for (lane, &own) in ramp.iter().enumerate().take(Integers::<I::U32>::LANES) {
            assert_eq!(below.lane(lane), f64::from(lane < i));
            let expected = if lane <= i { own.wrapping_mul(value) } else { own - value };
            assert_eq!(next.lane(lane), expected);
        }
    }
}

#[test]
fn lanes_agree_with_std() {
    struct All;
    impl Job for All {
        type Output = ();
        fn run<I: Isa>(self) {
            check_masks::<I>();
            check_floats::<I::F32>();
            check_floats::<I::F64>();
        }
    }
    Supported::all().for_each(|level| level.run(All));
}
