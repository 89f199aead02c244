//! Functions whose closed forms are 0/0 for a straight track. Near zero, each is its Taylor series,
//! with the terms that the precision needs.

use std::hint;

use vicugna::prelude::*;

/// The sum of `coefficient(k)·zᵏ` over `k < terms`.
#[device]
fn series<T: Real>(z: T, terms: usize, coefficient: impl Fn(usize) -> f64) -> T {
    let mut sum = T::of(coefficient(terms - 1));
    for k in 1..terms {
        sum = sum.mul_add(z, T::of(coefficient(terms - 1 - k)));
    }
    sum
}

/// The coefficients of sin(h)/h in powers of h².
const SINC: [f64; 10] = {
    let (mut all, mut k) = ([1.0; 10], 1);
    while k < all.len() {
        all[k] = -all[k - 1] / (2 * k * (2 * k + 1)) as f64;
        k += 1;
    }
    all
};

/// sin(h)/h and its derivative.
#[device]
pub fn sinc<T: Real>(h: T) -> (T, T) {
    let (z, terms) = (h * h, if T::MANTISSA_DIGITS > 24 { 9 } else { 5 });
    let value = series(z, terms, |k| SINC[k]);
    let slope = h * series(z, terms - 1, |k| SINC[k + 1] * (2 * k + 2) as f64);
    let large = z.greater_than(T::of(0.5));
    if !large.any() {
        return (value, slope);
    }
    hint::cold_path();
    let ((sin, cos), inverse) = (h.sin_cos(), h.recip());
    large.select((sin * inverse, (cos - sin * inverse) * inverse), (value, slope))
}

/// (atan(u)/u − 1)/u².
#[device]
pub fn atan_excess<T: Real>(u: T) -> T {
    let (z, terms) = (u * u, if T::MANTISSA_DIGITS > 24 { 12 } else { 5 });
    let near_zero = series(z, terms, |k| if k % 2 == 0 { -1.0 } else { 1.0 } / (2 * k + 3) as f64);
    let large = z.greater_than(T::of(0.0625));
    if !large.any() {
        return near_zero;
    }
    hint::cold_path();
    large.select((u.atan() - u) / (u * z), near_zero)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn series_and_closed_forms_agree_in_both_precisions() {
        for x in (1..400).map(|i| f64::from(i - 200) / 128.0).filter(|x| x.abs() > 0.1) {
            let exact = [x.sin() / x, (x.cos() - x.sin() / x) / x, (x.atan() / x - 1.0) / x];
            let double = [sinc(x).0, sinc(x).1, atan_excess(x) * x];
            let single = [sinc(x as f32).0, sinc(x as f32).1, atan_excess(x as f32) * x as f32];
            for i in 0..3 {
                assert!((double[i] - exact[i]).abs() < 4e-15, "f64 function {i} at {x}");
                assert!((f64::from(single[i]) - exact[i]).abs() < 4e-7, "f32 function {i} at {x}");
            }
        }
        assert_eq!((sinc(0.0), atan_excess(0.0)), ((1.0, 0.0), -1.0 / 3.0));
    }
}
