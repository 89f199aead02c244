//! Floats are IEEE's, though shading languages promise far less.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Feature, Queue};

use crate::case::{Outcome, holds};

#[device]
fn operations<F: Float>([a, b, c]: [F; 3]) -> [F; 10] {
    let sum = a + b;
    [
        a / b,
        a.sqrt(),
        a.mul_add(b, c),
        b - (sum - a),
        a + F::of(1.0) + F::of(-1.0),
        a * F::of(0.0),
        a.min(b) + a.max(c),
        a.round() + b.floor(),
        if a < b || a >= c { c } else { a },
        if a != b { -a } else { b.abs() },
    ]
}

#[kernel]
fn operate<A: Acc, F: Float>(acc: &A, inputs: View<[F; 3]>, mut outputs: ViewMut<[F; 10]>) {
    for i in acc.elements(inputs.len()) {
        outputs[i] = operations(inputs[i]);
    }
}

/// Every triple of some special values, and random ones whose exponents are at most `spread`.
fn inputs<F: Float>(spread: f64) -> Vec<[F; 3]> {
    let special = [0.0, -0.0, 1.0, -3.0, 0.1, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let special = (0..512).map(|i| [i % 8, i / 8 % 8, i / 64].map(|i| special[i]));
    let mut random = Philox::new(2, 0);
    let random = (0..4000).map(|i| {
        let spread = if i % 2 == 0 { spread } else { 3.0 };
        [(); 3].map(|()| {
            random.normal::<f64>() * (spread * (2.0 * random.uniform::<f64>() - 1.0)).exp2()
        })
    });
    special.chain(random).map(|triple| triple.map(F::of)).collect()
}

/// A zero's sign is left out where Rust does not fix it.
fn is_same(found: f64, expected: f64, is_signed: bool) -> bool {
    found.is_nan() && expected.is_nan()
        || found == expected
            && (!is_signed || found.is_sign_negative() == expected.is_sign_negative())
}

/// Each operation rounds once, and none is rearranged or dropped.
pub fn exact_arithmetic<B: Backend>(queue: &Queue<B>) -> Outcome {
    fn check<B: Backend, F: Float>(queue: &Queue<B>, spread: f64) -> Outcome {
        let inputs = inputs::<F>(spread);
        let mut outputs = Buffer::zeroed(queue.device(), inputs.len())?;
        queue.enqueue(
            WorkDiv::covering(inputs.len()),
            operate::task::<F>(&queue.upload(&inputs)?, &mut outputs),
        )?;
        inputs.into_iter().zip(queue.download(&outputs)?).try_for_each(|(input, found)| {
            let (found, expected) = (found.map(F::into), operations(input).map(F::into));
            (0..found.len()).try_for_each(|i| {
                holds(
                    is_same(found[i], expected[i], i != 6),
                    (i, input.map(F::into), found[i], expected[i]),
                )
            })
        })
    }
    check::<B, f32>(queue, 50.0).and(check::<B, f64>(queue, 480.0))
}

/// Results of normal numbers from the whole range, where a quick formula overflows or loses digits.
pub fn extreme_floats<B: Backend>(queue: &Queue<B>) -> Outcome {
    macro_rules! check {
        ($ty:ident, $spread:literal) => {{
            #[device]
            fn extreme([a, b, _]: [$ty; 3]) -> [$ty; 9] {
                [a % b, a / b, a.sqrt(), a.sin(), a.cos(), a.hypot(b), a.cbrt(), a.abs().ln(), a.atan2(b)]
            }
            let mut inputs = inputs::<$ty>($spread);
            inputs.retain(|input| !input.iter().any(|x| x.is_subnormal()));
            let outputs = mapped!(queue, extreme: [$ty; 3] => [$ty; 9], inputs);
            for (input, found) in inputs.into_iter().zip(outputs) {
                for (i, (found, expected)) in found.into_iter().zip(extreme(input)).enumerate() {
                    let slack = if i < 3 { 0.0 } else { 4.0 * $ty::EPSILON };
                    let is_near = (found - expected).abs() <= slack * expected.abs();
                    let is_right = is_near || is_same(found.into(), expected.into(), true);
                    holds(is_right || expected.is_subnormal(), (i, input, found, expected))?;
                }
            }
        }};
    }
    check!(f32, 127.0);
    check!(f64, 1023.0);
    Ok(())
}

pub fn subnormal_floats<B: Backend>(queue: &Queue<B>) -> Outcome {
    if !queue.device().info().has(Feature::Subnormals) {
        Err(Error::Unsupported {
            what: "this case".to_owned(),
            feature: Feature::Subnormals.to_string(),
            device: queue.device().info().name.clone(),
            lacks: Some(Feature::Subnormals),
        })?;
    }
    #[device]
    fn tiny((a, b): (f32, f64)) -> (f32, f64) {
        ((a * 0.25 + a).sqrt() + a / 8.0, (b * 0.25 + b).sqrt() + b / 8.0)
    }
    #[device]
    fn both([a, b]: [f64; 2]) -> [f64; 2] {
        let (a, b) = tiny((a as f32, b));
        [a.into(), b]
    }
    as_on_host!(queue, both: [f64; 2] => [f64; 2], [[2f64.powi(-140), f64::from_bits(1 << 20)]])
}
