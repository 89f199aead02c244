//! Every operation against std's or libm's, on every instruction set that the CPU has.
//! With `--nocapture`, it prints the largest error that it finds for each function.
//!
//! References are computed in `f64`. The errors of `f32` are therefore true ones, and those of `f64`
//! are whole numbers that include the reference's own.

use std::any::type_name;
use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};
use std::marker::PhantomData;
use std::sync::LazyLock;

use rand::{Rng, SeedableRng};
use vicugna_simd::{FloatRegister, Floats, Integers, Isa, Job, MAX_LANES, Precision, Supported};

const SAMPLES: usize = if cfg!(debug_assertions) { 1 << 13 } else { 1 << 18 };

/// A precision under test.
trait Real: Precision {
    type Register<I: Isa>: FloatRegister<Scalar = Self>;
    fn arguments() -> &'static [Vec<Self>; 2];
}

macro_rules! reals {
    ($($ty:ident: $register:ident),*) => {$(
        impl Real for $ty {
            type Register<I: Isa> = I::$register;

            fn arguments() -> &'static [Vec<Self>; 2] {
                static ARGUMENTS: LazyLock<[Vec<$ty>; 2]> = LazyLock::new(|| {
                    arguments($ty::EPSILON.into(), $ty::MIN_POSITIVE.into(), $ty::MAX.into())
                });
                &ARGUMENTS
            }
        }
    )*};
}

reals!(f32: F32, f64: F64);

/// Every pair of special values, the places where formulas change, and random pairs.
fn arguments<T: Precision>(epsilon: f64, least: f64, greatest: f64) -> [Vec<T>; 2] {
    let mut special = vec![0.0, 0.5 - epsilon / 4.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0];
    special.extend([1.0 / epsilon - 0.5, 1.0 / epsilon + 1.0, 2.0 / epsilon]);
    special.extend([least * epsilon, least / 3.0, least, greatest, f64::INFINITY, f64::NAN]);
    let special: Vec<f64> = special.into_iter().flat_map(|x| [x, -x]).collect();
    let mut pairs: Vec<_> =
        special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y))).collect();

    let (lowest, highest) = ((least * epsilon).log2(), greatest.log2());
    let mut edges = vec![0.5, 1.0, SQRT_2, 4.0, 6.0, 20.0, 40.0, 1e19, least, greatest.sqrt()];
    for exponent in [0.5, lowest, lowest - 1.0, highest - 1.0, highest, highest + 1.0] {
        edges.extend([exponent, exponent * LN_2]);
    }
    for edge in edges.into_iter().flat_map(|x| [x, -x]) {
        pairs.extend((-3..=3).map(|step| (edge * (1.0 + f64::from(step) * epsilon / 2.0), edge)));
    }
    let zeros = (1..4000).step_by(if cfg!(debug_assertions) { 5 } else { 1 });
    pairs.extend(zeros.map(|k| (f64::from(k * (k % 7 + 1)) * FRAC_PI_2, 3.0)));

    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    while pairs.len() < SAMPLES {
        let [x, y] = [(); 2].map(|()| {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            sign * match rng.random_range(0..8) {
                0 => rng.random_range(0.0..1.0),
                1 => rng.random_range(0.0..2.0),
                2 => rng.random_range(0.0..10.0),
                3 => rng.random_range(0.0..-lowest),
                4 => f64::from(rng.random_range(0..100)) / 2.0,
                5 => 1.0 + rng.random_range(-1.0..1.0) * epsilon.powf(rng.random()),
                6 => rng.random_range(-60f64..40.0).exp2() * rng.random_range(0.5..1.0),
                _ => rng.random_range(lowest..highest).exp2() * rng.random_range(0.5..1.0),
            }
        });
        pairs.push(match pairs.len() % 4 {
            // Powers of every magnitude, and then points in every direction.
            0 => (x, rng.random_range(lowest..highest + 1.0) / x.abs().log2()),
            1 => (x, x * rng.random_range(-3.0..3.0)),
            _ => (x, y),
        });
    }
    pairs.into_iter().map(|(x, y)| (T::of(x), T::of(y))).unzip::<_, _, Vec<T>, Vec<T>>().into()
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

/// An operation on lanes. A closure could not be generic over the instruction set.
trait Function {
    fn apply<R: FloatRegister>(x: Floats<R>, y: Floats<R>) -> Floats<R>;
}

/// Applies `F` to two slices, whose length is a multiple of `MAX_LANES`.
struct Map<'a, F, T>(&'a [T], &'a [T], PhantomData<F>);

impl<F: Function, T: Real> Job for Map<'_, F, T> {
    type Output = Vec<T>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Vec<T> {
        let mut found = self.0.to_vec();
        for start in (0..found.len()).step_by(Floats::<T::Register<I>>::LANES) {
            let x = Floats::<T::Register<I>>::load(&self.0[start..]);
            F::apply(x, Floats::load(&self.1[start..])).store(&mut found[start..]);
        }
        found
    }
}

fn map<F: Function, T: Real>(level: Supported, xs: &[T], ys: &[T]) -> Vec<T> {
    level.run(Map(xs, ys, PhantomData::<F>))
}

/// The largest error on any instruction set.
fn measure<T: Real>(
    name: &str,
    bound: f64,
    lanes: fn(Supported, &[T], &[T]) -> Vec<T>,
    scalar: fn(f64, f64) -> f64,
) -> f64 {
    let [xs, ys] = T::arguments();
    let exact: Vec<f64> = xs.iter().zip(ys).map(|(&x, &y)| scalar(x.into(), y.into())).collect();
    let mut worst = 0f64;
    for level in Supported::all() {
        let place = format!("{} on {}", type_name::<T>(), level.level());
        let results = lanes(level, xs, ys);
        for i in 0..SAMPLES {
            let (x, y, found): (f64, f64, f64) = (xs[i].into(), ys[i].into(), results[i].into());
            let error = ulps::<T>(found, exact[i]);
            assert!(error <= bound, "{name}({x:e}, {y:e}) = {found:e} is {error} ulp off, {place}");
            worst = worst.max(error);
        }

        // Alone in a register, an argument has no neighbour that takes another path.
        for i in (0..SAMPLES).step_by(SAMPLES / 32 + 1) {
            let alone = lanes(level, &[xs[i]; MAX_LANES], &[ys[i]; MAX_LANES])[0];
            let change = ulps::<T>(alone.into(), results[i].into());
            assert_eq!(change, 0.0, "{name} of sample {i} depends on its neighbours, {place}");
        }
    }
    worst
}

/// Declares a `Function`.
macro_rules! function {
    ($name:ident = |$x:pat_param, $y:pat_param| $lanes:expr) => {
        struct $name;
        impl Function for $name {
            #[inline(always)]
            fn apply<R: FloatRegister>($x: Floats<R>, $y: Floats<R>) -> Floats<R> {
                $lanes
            }
        }
    };
}

/// Declares a test for each bound. The reference is std's method, unless one follows.
macro_rules! bounds {
    ($($name:ident: $bound:literal, |$x:pat_param, $y:pat_param| $lanes:expr $(, $scalar:expr)?;)*) => {$(
        #[test]
        fn $name() {
            function!(Lanes = |$x, $y| $lanes);
            let name = stringify!($name);
            let scalar: fn(f64, f64) -> f64 = first!($($scalar,)? |$x, $y| $lanes);
            let single = measure::<f32>(name, $bound, map::<Lanes, _>, scalar);
            let double = measure::<f64>(name, $bound, map::<Lanes, _>, scalar);
            println!("{name}: f32 {single:.2} ulp, f64 {double:.2} ulp, of {SAMPLES} samples");
        }
    )*};
}

macro_rules! first {
    ($first:expr $(, $other:expr)?) => {
        $first
    };
}

bounds! {
    add: 0.5, |x, y| x + y;
    sub: 0.5, |x, y| x - y;
    mul: 0.5, |x, y| x * y;
    div: 0.5, |x, y| x / y;
    neg: 0.0, |x, _| -x;
    copysign: 0.0, |x, y| x.copysign(y);
    // Adding zero hides the sign of a zero, which Rust leaves open here.
    min: 0.0, |x, y| x.min(y) + Floats::of(0.0), |x, y| x.min(y) + 0.0;
    max: 0.0, |x, y| x.max(y) + Floats::of(0.0), |x, y| x.max(y) + 0.0;
    masks: 0.0, |x, y| Floats::select(x.at_most(y) & !x.equals(y) ^ y.less_than(-x), x, y),
        |x, y| if (x < y) ^ (y < -x) { x } else { y };
    is_sign_negative: 0.0, |x, y| Floats::select(x.is_sign_negative(), y, -y),
        |x, y| if x.is_sign_negative() { y } else { -y };
    abs: 0.0, |x, _| x.abs();
    signum: 0.0, |x, _| x.signum();
    floor: 0.0, |x, _| x.floor();
    ceil: 0.0, |x, _| x.ceil();
    trunc: 0.0, |x, _| x.trunc();
    fract: 0.0, |x, _| x.fract();
    round: 0.0, |x, _| x.round();
    round_ties_even: 0.0, |x, _| x.round_ties_even();
    sqrt: 0.5, |x, _| x.sqrt();

    rsqrt: 2.0, |x, _| x.rsqrt(), |x, _| 1.0 / x.sqrt();
    cbrt: 2.0, |x, _| x.cbrt(), |x, _| libm::cbrt(x);
    hypot: 2.0, |x, y| x.hypot(y);
    powf: 2.0, |x, y| x.powf(y);
    exp: 2.0, |x, _| x.exp();
    exp2: 2.0, |x, _| x.exp2();
    exp_m1: 2.0, |x, _| x.exp_m1();
    ln: 2.0, |x, _| x.ln();
    log2: 2.0, |x, _| x.log2();
    log10: 2.0, |x, _| x.log10();
    ln_1p: 2.0, |x, _| x.ln_1p();
    erf: 2.0, |x, _| x.erf(), |x, _| libm::erf(x);

    sin: 2.0, |x, _| x.sin();
    cos: 2.0, |x, _| x.cos();
    sin_of_pair: 2.0, |x, _| x.sin_cos().0;
    cos_of_pair: 2.0, |x, _| x.sin_cos().1;
    tan: 4.0, |x, _| x.tan();
    asin: 2.0, |x, _| x.asin();
    acos: 2.0, |x, _| x.acos();
    atan: 2.0, |x, _| x.atan();
    atan2: 2.0, |x, y| x.atan2(y);

    sinh: 4.0, |x, _| x.sinh();
    cosh: 4.0, |x, _| x.cosh();
    tanh: 4.0, |x, _| x.tanh();
    asinh: 4.0, |x, _| x.asinh(), |x, _| libm::asinh(x);
    acosh: 4.0, |x, _| x.acosh(), |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) };
    atanh: 4.0, |x, _| x.atanh(), |x, _| libm::atanh(x);
}

/// Checks that `F` turns the first two numbers of each case into exactly the third.
fn check_exact<F: Function, T: Real>(cases: impl Iterator<Item = [f64; 3]>) {
    for [x, y, exact] in cases {
        for level in Supported::all() {
            let found = map::<F, T>(level, &[T::of(x); MAX_LANES], &[T::of(y); MAX_LANES])[0];
            let (function, level) = (type_name::<(F, T)>(), level.level());
            assert_eq!(found.into(), exact, "{function} of ({x:e}, {y:e}) on {level}");
        }
    }
}

#[test]
fn whole_powers_are_exact() {
    function!(Exp2 = |x, _| x.exp2());
    function!(Log2 = |x, _| x.log2());
    function!(Log10 = |x, _| x.log10());
    function!(Cbrt = |x, _| x.cbrt());

    fn check<T: Real>(twos: std::ops::Range<i32>, tens: std::ops::Range<u32>) {
        let twos = twos.map(|n| (f64::from(n), libm::ldexp(1.0, n)));
        check_exact::<Exp2, T>(twos.clone().map(|(n, power)| [n, 0.0, power]));
        check_exact::<Log2, T>(twos.map(|(n, power)| [power, 0.0, n]));
        check_exact::<Log10, T>(tens.map(|n| [10u128.pow(n) as f64, 0.0, n.into()]));
        check_exact::<Cbrt, T>((-256..256).map(f64::from).map(|n| [n * n * n, 0.0, n]));
    }
    check::<f32>(-149..128, 0..11);
    check::<f64>(-1074..1024, 0..23);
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
fn integers_and_floats_share_masks() {
    struct Masks;
    impl Job for Masks {
        type Output = ();
        fn run<I: Isa>(self) {
            check_masks::<I>();
        }
    }
    Supported::all().for_each(|level| level.run(Masks));
}
