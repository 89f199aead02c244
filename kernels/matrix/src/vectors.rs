//! Vectors.

use vicugna::prelude::*;

/// The vector whose element `i` is `element(i)`.
#[device]
pub fn vector<T: Real, const N: usize>(element: impl Fn(usize) -> T) -> [T; N] {
    let mut all = [T::of(0.0); N];
    unrolled::<N>(|i| all[i] = element(i));
    all
}

/// The scalar product.
#[device]
pub fn dot<T: Real, const N: usize>(a: [T; N], b: [T; N]) -> T {
    let mut sum = a[0] * b[0];
    for i in 1..N {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

/// `sum` plus the scalar product, in one chain of fused operations.
#[device]
pub fn add_dot<T: Real, const N: usize>(mut sum: T, a: [T; N], b: [T; N]) -> T {
    for i in 0..N {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

/// The vector product in a plane.
#[device]
pub fn cross<T: Real>(a: [T; 2], b: [T; 2]) -> T {
    dot([a[0], -a[1]], [b[1], b[0]])
}
