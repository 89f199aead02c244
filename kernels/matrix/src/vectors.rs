//! Vectors.

use vicugna::prelude::*;

/// The vector whose element `i` is `element(i)`.
#[device]
pub fn vector<T: Real, const N: usize>(element: impl Fn(usize) -> T) -> [T; N] {
    let mut all = [T::of(0.0); N];
    unrolled::<N>(|i| all[i] = element(i));
    all
}

/// As an array's `map`, which rustc may not inline. Lanes would then lose their instruction set.
#[device]
pub fn mapped<T: Copy, U: Copy, const N: usize>(values: [T; N], each: impl Fn(T) -> U) -> [U; N] {
    let mut all = [each(values[0]); N];
    unrolled::<N>(|i| {
        if i > 0 {
            all[i] = each(values[i]);
        }
    });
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

/// The reciprocals of two numbers, for one division. Their product must be a normal number.
#[device]
pub fn reciprocals<T: Real>([a, b]: [T; 2]) -> [T; 2] {
    let both = (a * b).recip();
    [both * b, both * a]
}

/// The vector product in space.
#[device]
pub fn cross3<T: Real>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    vector(|i| cross([a[(i + 1) % 3], a[(i + 2) % 3]], [b[(i + 1) % 3], b[(i + 2) % 3]]))
}

/// `sum` plus the vector product in space.
#[device]
pub fn add_cross3<T: Real>(sum: [T; 3], a: [T; 3], b: [T; 3]) -> [T; 3] {
    vector(|i| add_dot(sum[i], [a[(i + 1) % 3], -a[(i + 2) % 3]], [b[(i + 2) % 3], b[(i + 1) % 3]]))
}

/// `factor` times `v`.
#[device]
pub fn scaled<T: Real, const N: usize>(factor: T, v: [T; N]) -> [T; N] {
    vector(|i| factor * v[i])
}

/// `sum` plus `factor` times `v`.
#[device]
pub fn add_scaled<T: Real, const N: usize>(sum: [T; N], factor: T, v: [T; N]) -> [T; N] {
    vector(|i| factor.mul_add(v[i], sum[i]))
}

/// The unit vector along `v`.
#[device]
pub fn normalised<T: Real, const N: usize>(v: [T; N]) -> [T; N] {
    scaled(dot(v, v).rsqrt(), v)
}

/// The product of a matrix and a vector.
#[device]
pub fn times<T: Real, const M: usize, const N: usize>(matrix: &[[T; N]; M], v: [T; N]) -> [T; M] {
    vector(|i| dot(matrix[i], v))
}

/// The matrix with rows and columns exchanged.
#[device]
pub fn transposed<T: Real, const M: usize, const N: usize>(matrix: &[[T; N]; M]) -> [[T; M]; N] {
    let mut rows = [[T::of(0.0); M]; N];
    unrolled::<N>(|i| rows[i] = vector(|j| matrix[j][i]));
    rows
}
