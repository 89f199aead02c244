//! The error of each math function, on scalars and on lanes.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Feature, Philox, Queue};

use crate::case::{Outcome, holds};

/// The largest error found in one function, in units in the last place.
#[derive(Clone, Copy, Debug)]
pub struct MathError {
    /// The function.
    pub name: &'static str,
    /// The documented bound.
    pub bound: f64,
    /// In `f32`, against the host's `f64`.
    pub single: f64,
    /// In `f64`, against the host's, which can itself be off by a unit.
    pub double: f64,
}

struct Function {
    name: &'static str,
    bound: f64,
    /// Arguments are spread over this range, evenly and by magnitude.
    domain: [f64; 2],
    reference: fn(f64, f64) -> f64,
}

macro_rules! functions {
    ($($index:literal $name:ident($($second:ident)?) within $bound:literal on $domain:expr, $reference:expr;)*) => {
        const FUNCTIONS: &[Function] = &[$(Function { name: stringify!($name), bound: $bound, domain: $domain, reference: $reference }),*];

        #[device]
        fn apply<T: Real>(function: usize, x: T, other: T) -> T {
            match function {
                $($index => x.$name($({ let $second = other; $second })?),)*
                _ => x,
            }
        }
    };
}

functions! {
    0 sqrt() within 0.5 on [0.0, 1e6], |x, _| x.sqrt();
    1 rsqrt() within 2.0 on [0.0, 1e6], |x, _| x.sqrt().recip();
    2 cbrt() within 2.0 on [-1e6, 1e6], |x, _| x.cbrt();
    3 hypot(y) within 3.0 on [-1e6, 1e6], f64::hypot;
    4 exp() within 2.0 on [-80.0, 80.0], |x, _| x.exp();
    5 exp2() within 2.0 on [-120.0, 120.0], |x, _| x.exp2();
    6 exp_m1() within 2.0 on [-20.0, 80.0], |x, _| x.exp_m1();
    7 ln() within 2.0 on [0.0, 100.0], |x, _| x.ln();
    8 log2() within 2.0 on [0.0, 100.0], |x, _| x.log2();
    9 log10() within 3.0 on [0.0, 100.0], |x, _| x.log10();
    10 ln_1p() within 2.0 on [-1.0, 100.0], |x, _| x.ln_1p();
    11 powf(y) within 4.0 on [-1.0, 20.0], f64::powf;
    12 sin() within 2.0 on [-1e6, 1e6], |x, _| x.sin();
    13 cos() within 2.0 on [-1e6, 1e6], |x, _| x.cos();
    14 tan() within 4.0 on [-1e6, 1e6], |x, _| x.tan();
    15 asin() within 2.0 on [-1.0, 1.0], |x, _| x.asin();
    16 acos() within 2.0 on [-1.0, 1.0], |x, _| x.acos();
    17 atan() within 2.0 on [-100.0, 100.0], |x, _| x.atan();
    18 atan2(y) within 3.0 on [-100.0, 100.0], f64::atan2;
    19 sinh() within 4.0 on [-80.0, 80.0], |x, _| x.sinh();
    20 cosh() within 4.0 on [-80.0, 80.0], |x, _| x.cosh();
    21 tanh() within 4.0 on [-20.0, 20.0], |x, _| x.tanh();
    22 asinh() within 4.0 on [-100.0, 100.0], |x, _| libm::asinh(x);
    23 acosh() within 4.0 on [0.9, 10.0], |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) };
    24 atanh() within 4.0 on [-1.0, 1.0], |x, _| libm::atanh(x);
    25 erf() within 2.0 on [-6.0, 6.0], |x, _| libm::erf(x);
}

#[kernel]
fn evaluate<A: Acc, F: Float>(
    acc: &A,
    function: usize,
    x: View<F>,
    y: View<F>,
    mut scalars: ViewMut<F>,
    mut vectors: ViewMut<F>,
) {
    for i in acc.elements(x.len()) {
        scalars[i] = apply(function, x[i], y[i]);
    }
    for lanes in acc.lanes(x.len()) {
        vectors.store(lanes, apply(function, x.load(lanes), y.load(lanes)));
    }
}

fn ulps<F: Float>(found: F, exact: f64, flushes: bool) -> f64 {
    let (found, rounded): (f64, f64) = (found.into(), F::of(exact).into());
    if !rounded.is_finite() || !found.is_finite() {
        return if found == rounded || (found.is_nan() && exact.is_nan()) {
            0.0
        } else {
            f64::INFINITY
        };
    }
    let least = if F::MANTISSA_DIGITS > 24 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
    if flushes && found == 0.0 && exact.abs() < least {
        return 0.0;
    }
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()).max(least);
    (found - exact).abs() / binade * 2f64.powi(F::MANTISSA_DIGITS as i32 - 1)
}

fn worst<B: Backend, F: Float>(
    queue: &Queue<B>,
    index: usize,
    samples: usize,
) -> Result<f64, Error> {
    let Function { domain: [least, most], reference, .. } = FUNCTIONS[index];
    let [x, y] = [0, 1].map(|stream| {
        let mut rng = Philox::new(1, stream);
        let random = (0..samples).map(|i| {
            let value = least + (most - least) * rng.uniform::<f64>();
            if i % 2 == 0 { value } else { value * 1e-8f64.powf(rng.uniform()) }
        });
        let special = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        let special = (0..49).map(|i| special[if stream == 0 { i % 7 } else { i / 7 }]);
        special.chain(random).map(F::of).collect::<Vec<_>>()
    });
    let (mut scalars, mut vectors) =
        (Buffer::zeroed(queue.device(), x.len())?, Buffer::zeroed(queue.device(), x.len())?);
    queue.enqueue(
        WorkDiv::covering(x.len()),
        evaluate::task::<F>(
            index,
            &queue.upload(&x)?,
            &queue.upload(&y)?,
            &mut scalars,
            &mut vectors,
        ),
    )?;
    let exact = x.into_iter().zip(y).map(|(x, y)| reference(x.into(), y.into()));
    let found = queue.download(&scalars)?.into_iter().zip(queue.download(&vectors)?);
    let error = |found, exact| ulps(found, exact, !queue.device().info().has(Feature::Subnormals));
    Ok(found
        .zip(exact)
        .fold(0.0, |worst, ((a, b), exact)| error(a, exact).max(error(b, exact)).max(worst)))
}

/// Measures every math function on this many random arguments, and on the special values.
pub fn math_errors<B: Backend>(queue: &Queue<B>, samples: usize) -> Result<Vec<MathError>, Error> {
    let measure = |(index, &Function { name, bound, .. })| {
        Ok(MathError {
            name,
            bound,
            single: worst::<B, f32>(queue, index, samples)?,
            double: worst::<B, f64>(queue, index, samples)?,
        })
    };
    FUNCTIONS.iter().enumerate().map(measure).collect()
}

pub fn math_accuracy<B: Backend>(queue: &Queue<B>) -> Outcome {
    let errors = math_errors(queue, 2000)?;
    errors.into_iter().try_for_each(|error| {
        holds(error.single <= error.bound && error.double <= error.bound + 1.0, error)
    })
}

#[kernel(fast_math)]
fn approximate<A: Acc>(acc: &A, mut x: ViewMut<f32>) {
    for i in acc.elements(x.len()) {
        x[i] = x[i].sin() / x[i].exp().sqrt();
    }
}

pub fn fast_math<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values: Vec<f32> = (0..300).map(|i| i as f32 / 100.0).collect();
    let mut buffer = queue.upload(&values)?;
    queue.enqueue(WorkDiv::covering(values.len()), approximate::task(&mut buffer))?;
    let found = queue.download(&buffer)?;
    values
        .into_iter()
        .zip(found)
        .try_for_each(|(x, y)| holds((y - x.sin() / x.exp().sqrt()).abs() < 1e-5, (x, y)))
}
