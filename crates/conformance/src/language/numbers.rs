//! Half-precision and complex numbers.

use vicugna::prelude::*;
use vicugna::{Complex, Queue, bf16, f16};

use crate::case::{Outcome, holds};

pub fn half_precision<B: Backend>(queue: &Queue<B>) -> Outcome {
    macro_rules! check {
        ($($ty:ident),*) => {$({
            #[device]
            fn arithmetic([a, b]: [$ty; 2]) -> [u16; 9] {
                let mut sum = $ty::ONE;
                sum += a;
                let ordered = u16::from(a < b) + 2 * u16::from(a == b) + 4 * u16::from(a >= b);
                let rounded = $ty::from_f32(f32::from(a) * 1.000_7);
                [a + b, a - b, a * b, a / b, -a, sum, rounded, $ty::from_bits(ordered), $ty::from_f32(b.to_f64() as f32)].map(|x| x.to_bits())
            }
            let values = [0.1, -1.0, 3.0, 3.1e-6, -1000.3, 65_504.0].map($ty::from_f32);
            as_on_host!(queue, arithmetic: [$ty; 2] => [u16; 9], values.into_iter().flat_map(|a| values.map(|b| [a, b])))?;
        })*};
    }
    check!(f16, bf16);
    Ok(())
}

#[device]
fn formulas([a, b]: [Complex<f64>; 2]) -> [Complex<f64>; 12] {
    let mut c = Complex::new(a.norm(), b.arg());
    c *= b;
    c -= 1.5;
    let equal = Complex { re: f64::from(u8::from(a == b)), im: a.norm_sqr() };
    [
        a + b,
        a - b,
        a * b,
        a / b,
        -a.conj(),
        2.0 * a + 1.0,
        1.0 / b - b.inv() / 2.0,
        a.exp(),
        b.ln(),
        Complex::from_polar(a.re, b.im),
        c,
        equal,
    ]
}

pub fn complex_numbers<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values = [Complex::new(1.0, -2.0), Complex::new(-0.3, 0.7), Complex::new(0.0, 4.0)];
    let pairs: Vec<_> = values.into_iter().flat_map(|a| values.map(|b| [a, b])).collect();
    let found = mapped!(queue, formulas: [Complex<f64>; 2] => [Complex<f64>; 12], pairs);
    let expected = pairs.into_iter().flat_map(formulas);
    found
        .into_iter()
        .flatten()
        .zip(expected)
        .try_for_each(|pair| holds((pair.0 - pair.1).norm() < 1e-13, pair))
}
