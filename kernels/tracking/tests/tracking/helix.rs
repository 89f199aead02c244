//! The exact track in a uniform field.

use vicugna_matrix::{add_scaled, cross3, dot, normalised, scaled};
use vicugna_tracking::Free;

/// The position and direction after a path.
pub fn helix(start: &Free<f64>, field: [f64; 3], path: f64) -> [[f64; 3]; 2] {
    let (axis, rate) = (normalised(field), rate(start, field));
    let along = scaled(dot(start.direction, axis), axis);
    let (across, side) = (add_scaled(start.direction, -1.0, along), cross3(start.direction, axis));
    let (sin, cos) = (rate * path).sin_cos();
    let sum = |base, a: f64, b: f64| add_scaled(add_scaled(base, a, across), b, side);
    [
        sum(add_scaled(start.position, path, along), sin / rate, (1.0 - cos) / rate),
        sum(along, cos, sin),
    ]
}

/// The angle by which it turns in a mm.
pub fn rate(start: &Free<f64>, field: [f64; 3]) -> f64 {
    0.299792458e-3 * start.qop * dot(field, field).sqrt()
}

pub fn distance<F: Into<f64> + Copy>(a: [F; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|i| (a[i].into() - b[i]).powi(2)).sum::<f64>().sqrt()
}
