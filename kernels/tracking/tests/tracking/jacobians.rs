//! Jacobians against finite differences.

use std::array::from_fn;

use anyhow::{Result, ensure};
use vicugna_matrix::{Symmetric, dot, normalised};
use vicugna_testing::{Trial, reference_data, test};
use vicugna_tracking::{
    Bound, Cylinder, Direction, Estimate, Field, FieldMap, Flight, Free, Path, Plane, Stepper,
    Surface, Uniform,
};

use crate::files::{folder_with, small_map};

pub fn tests() -> Vec<Trial> {
    vec![
        test("jacobian/uniform", || all(&Uniform([0.3, -0.8, 2.0]), 1.0)),
        test("jacobian/map", || {
            let folder = folder_with(&[("map.csv", &small_map())])?;
            all(&FieldMap::read(&folder.path().join("map.csv"))?.on_host(), 1.0)
        }),
        // Out through the coil and the end caps, where the field is far from uniform.
        test("jacobian/cms-map", || {
            all(&FieldMap::read(&reference_data()?.join("field/cms-coarse.csv"))?.on_host(), 6.0)
        }),
    ]
}

fn stepper() -> Stepper<f64> {
    Stepper { tolerance: 1e-8, max_step: 5.0, max_steps: 100_000, ..Stepper::default() }
}

/// Lengths and momenta grow with `size`.
fn all(field: &impl Field<f64>, size: f64) -> Result<()> {
    let (inner, outer) = (Cylinder { radius: 30.0 }, Cylinder { radius: 700.0 * size });
    let plane = Plane::facing([0.0, 0.0, 600.0 * size], normalised([0.2, -0.1, 1.0]));
    for (theta, qop) in [(0.7, 0.9 / size), (0.9, -0.4 / size), (0.6, 0.0)] {
        let start = Bound { local: [12.0, -5.0], phi: 0.5, theta, qop, time: 1.0 };
        let on_outer = bound(field, (&inner, start), (&outer, Direction::Forward))?;
        let on_plane = bound(field, (&inner, start), (&plane, Direction::Forward))?;
        bound(field, (&outer, on_outer), (&inner, Direction::Backward))?;
        bound(field, (&plane, on_plane), (&Cylinder { radius: 200.0 }, Direction::Backward))?;
        free(field, Free { position: [0.0; 3], ..start.free(&inner).0 }, 1000.0 * size)?;
    }
    Ok(())
}

/// Compares the columns of a Jacobian with the changes of `function`, within each row's own scale.
fn compare<const N: usize>(
    columns: [[f64; N]; N],
    (start, deltas): ([f64; N], [f64; N]),
    function: impl Fn([f64; N]) -> [f64; N],
) -> Result<()> {
    for (j, column) in columns.iter().enumerate() {
        let [above, below] = [deltas[j], -deltas[j]]
            .map(|delta| function(from_fn(|i| start[i] + if i == j { delta } else { 0.0 })));
        for i in 0..N {
            let (found, numeric) = (column[i] * deltas[j], (above[i] - below[i]) / 2.0);
            let scale: f64 = (0..N).map(|k| (columns[k][i] * deltas[k]).abs()).sum();
            let error = (found - numeric).abs() / (numeric.abs() + 0.01 * scale);
            ensure!(error < 1e-3, "J[{i}, {j}] gives {found:e}, not {numeric:e}");
        }
    }
    Ok(())
}

/// Also checks the covariance, and gives the end.
fn bound(
    field: &impl Field<f64>,
    (from, start): (&impl Surface<f64>, Bound<f64>),
    to: (&impl Surface<f64>, Direction),
) -> Result<Bound<f64>> {
    let deltas = [0.1, 0.1, 1e-4, 1e-4, 1e-4, 1e-3];
    let covariance = Symmetric::diagonal(deltas.map(|delta| delta * delta));
    let arrive =
        |state| stepper().between(field, (from, &Estimate { state, covariance }), to, true);
    let arrival = arrive(start);
    ensure!(arrival.status == 0);
    let columns = vicugna_matrix::transposed(&arrival.jacobian);
    compare(columns, (start.to_array(), deltas), |all| {
        arrive(Bound::from_array(all)).estimate.state.to_array()
    })?;
    let spread = |row: usize| from_fn::<_, 6, _>(|j| arrival.jacobian[row][j] * deltas[j]);
    ensure!((arrival.estimate.covariance[(2, 0)] - dot(spread(2), spread(0))).abs() < 1e-12);
    Ok(arrival.estimate.state)
}

fn free(field: &impl Field<f64>, start: Free<f64>, path: f64) -> Result<()> {
    let jacobian = stepper().transport(field, &Path(path), &mut Flight::new(start), true);
    let columns =
        from_fn(|j| jacobian.apply(&Free::from_array(from_fn(|i| f64::from(i == j)))).to_array());
    compare(columns, (start.to_array(), [0.1, 0.1, 0.1, 1e-3, 1e-4, 1e-4, 1e-4, 1e-4]), |all| {
        let start = Free::from_array(all);
        let mut flight = Flight::new(Free { direction: normalised(start.direction), ..start });
        stepper().propagate(field, &Path(path), &mut flight, true);
        flight.state.to_array()
    })
}
