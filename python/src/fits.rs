//! p2z and p2r.

use pyo3::prelude::*;
use vicugna::{Backend, Float};
use vicugna_fit::arrays::{self, Input, Output, Surfaces};
use vicugna_python::{Argument, Call, Scalar, with_arrays};

use crate::{Object, exception, rows, unwritten, wants_f64};

/// Gives the states, covariances, χ², numbers of hits and statuses.
#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    are_disks: bool,
    arrays: [Object<'py>; 6],
    field: f64,
    precision: Option<&str>,
    backend: Option<&str>,
) -> PyResult<[Object<'py>; 5]> {
    let surfaces = if are_disks { Surfaces::Disks } else { Surfaces::Cylinders };
    let [charge, state, covariance, offsets, hit_position, hit_covariance] = &arrays;
    with_arrays!(py, [charge, state, covariance, offsets, hit_position, hit_covariance], backend, call => {
        let is_f64 = wants_f64(precision, &[&state, &covariance, &hit_position, &hit_covariance])?;
        let arguments = [charge, state, covariance, offsets, hit_position, hit_covariance];
        let run = if is_f64 { fit_in::<f64, _> } else { fit_in::<f32, _> };
        run(&call, surfaces, field, arguments)
    })
}

fn fit_in<'py, F: Float + Scalar, B: Backend>(
    call: &Call<'py, B>,
    surfaces: Surfaces,
    field: f64,
    [charge, state, covariance, offsets, hit_position, hit_covariance]: [Argument; 6],
) -> PyResult<[Object<'py>; 5]> {
    let input = Input::<F, B> {
        charge: &*call.read_rows(&charge)?,
        state: &*call.read_rows(&state)?,
        covariance: &*call.read_rows(&covariance)?,
        offsets: &*call.read_rows(&offsets)?,
        hit_position: &*call.read_rows(&hit_position)?,
        hit_covariance: &*call.read_rows(&hit_covariance)?,
    };
    let tracks = input.state.len();
    // SAFETY: a fit writes every row before it reads any, and after a failure they are dropped.
    let mut state = unsafe { unwritten(call, tracks)? };
    // SAFETY: the fit writes every row of these too.
    let mut covariance = unsafe { unwritten(call, tracks)? };
    let mut chi2 = call.zeroed(tracks)?;
    let mut hits = call.zeroed(tracks)?;
    let mut status = call.zeroed(tracks)?;
    let output = Output {
        state: &mut state,
        covariance: &mut covariance,
        chi2: &mut chi2,
        hits: &mut hits,
        status: &mut status,
    };
    call.try_run(|queue| arrays::fit(queue, surfaces, field, input, output))?.map_err(exception)?;
    Ok([
        rows(call, state)?,
        rows(call, covariance)?,
        rows(call, chi2)?,
        rows(call, hits)?,
        rows(call, status)?,
    ])
}
