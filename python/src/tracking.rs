//! The stepper and the Kalman fitter.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use vicugna::{Backend, Float};
use vicugna_python::{Argument, Call, Scalar, with_arrays};
use vicugna_tracking::arrays::propagation::{self, Destination};
use vicugna_tracking::arrays::telescope;
use vicugna_tracking::{Beam, MapError, Stepper};

use crate::{Object, exception, rows, wants_f64};

/// A map of a field that is symmetric around the z axis, from a table with the columns
/// `r_cm,z_cm,br_tesla,bz_tesla`. Its nodes must fill an evenly spaced grid.
#[pyclass(frozen, module = "vicugna")]
pub struct FieldMap {
    path: PathBuf,
    single: vicugna_tracking::FieldMap<f32>,
    double: vicugna_tracking::FieldMap<f64>,
}

#[pymethods]
impl FieldMap {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let read = || -> Result<_, MapError> {
            let double = vicugna_tracking::FieldMap::read(&path)?;
            Ok(Self { single: double.rounded(), double, path })
        };
        py.detach(read).map_err(|error| PyValueError::new_err(format!("`path`: {error}")))
    }

    /// A copy for another process reads the file again.
    fn __getnewargs__(&self) -> (PathBuf,) {
        (self.path.clone(),)
    }
}

/// A dictionary with what all tracks of a propagation share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Course<'py> {
    path: Option<f64>,
    radius: Option<f64>,
    z: Option<f64>,
    field: [f64; 3],
    map: Option<Bound<'py, FieldMap>>,
    mass: f64,
    tolerance: f64,
    max_step: f64,
    max_steps: u32,
}

impl Course<'_> {
    fn settings<'a, F>(
        &self,
        map: Option<&'a vicugna_tracking::FieldMap<F>>,
    ) -> PyResult<propagation::Settings<'a, F>> {
        let destination = match (self.path, self.radius, self.z) {
            (Some(path), None, None) => Destination::Path(path),
            (None, Some(radius), None) => Destination::Radius(radius),
            (None, None, Some(z)) => Destination::Z(z),
            _ => return Err(PyValueError::new_err("give just one of `path`, `radius` and `z`")),
        };
        let Self { field, mass, tolerance, max_step, max_steps, .. } = *self;
        let stepper = Stepper { tolerance, max_step, mass, max_steps };
        Ok(propagation::Settings { destination, stepper, field, map })
    }
}

/// Gives the positions, momenta, times, paths, statuses and covariances.
#[pyfunction]
pub fn propagate<'py>(
    py: Python<'py>,
    arrays: [Object<'py>; 4],
    course: Course<'py>,
    precision: Option<&str>,
    backend: Option<&str>,
) -> PyResult<[Object<'py>; 6]> {
    let map = course.map.as_ref().map(Bound::get);
    let [charge, position, momentum, covariance] = &arrays;
    with_arrays!(py, [charge, position, momentum, covariance], backend, call => {
        let is_f64 = wants_f64(precision, &[&position, &momentum, &covariance])?;
        let arguments = [charge, position, momentum, covariance];
        if is_f64 {
            propagate_in(&call, &course.settings(map.map(|map| &map.double))?, arguments)
        } else {
            propagate_in(&call, &course.settings(map.map(|map| &map.single))?, arguments)
        }
    })
}

fn propagate_in<'py, F: Float + Scalar, B: Backend>(
    call: &Call<'py, B>,
    settings: &propagation::Settings<F>,
    [charge, position, momentum, covariance]: [Argument; 4],
) -> PyResult<[Object<'py>; 6]> {
    let start_covariance = covariance.given().map(|given| call.read_rows(given)).transpose()?;
    let input = propagation::Input::<F, B> {
        charge: &*call.read_rows(&charge)?,
        position: &*call.read_rows(&position)?,
        momentum: &*call.read_rows(&momentum)?,
        covariance: start_covariance.as_deref(),
    };
    let tracks = input.position.len();
    let mut position = call.zeroed(tracks)?;
    let mut momentum = call.zeroed(tracks)?;
    let mut time = call.zeroed(tracks)?;
    let mut path = call.zeroed(tracks)?;
    let mut status = call.zeroed(tracks)?;
    let mut covariance = call.zeroed(if input.covariance.is_some() { tracks } else { 0 })?;
    let output = propagation::Output {
        position: &mut position,
        momentum: &mut momentum,
        time: &mut time,
        path: &mut path,
        status: &mut status,
        covariance: &mut covariance,
    };
    call.try_run(|queue| propagation::propagate(queue, settings, input, output))?
        .map_err(exception)?;
    Ok([
        rows(call, position)?,
        rows(call, momentum)?,
        rows(call, time)?,
        rows(call, path)?,
        rows(call, status)?,
        rows(call, covariance)?,
    ])
}

/// A dictionary with what all tracks in a telescope share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Telescope {
    field: [f64; 3],
    momentum: f64,
    momentum_spread: f64,
    charge: f64,
    mass: f64,
    thickness: f64,
    radiation_length: f64,
}

/// Gives the states and covariances on each plane, and each track's χ², degrees of freedom and status.
#[pyfunction]
pub fn kalman_fit<'py>(
    py: Python<'py>,
    arrays: [Object<'py>; 3],
    telescope: Telescope,
    backend: Option<&str>,
) -> PyResult<[Object<'py>; 5]> {
    let Telescope { field, momentum, momentum_spread, charge, mass, thickness, radiation_length } =
        telescope;
    let beam = Beam { momentum, spread: momentum_spread, charge };
    let settings = telescope::Settings { field, beam, mass, thickness, radiation_length };
    let [offsets, hit_position, hit_variance] = &arrays;
    with_arrays!(py, [offsets, hit_position, hit_variance], backend, call => {
        kalman_fit_on(&call, &settings, [offsets, hit_position, hit_variance])
    })
}

fn kalman_fit_on<'py, B: Backend>(
    call: &Call<'py, B>,
    settings: &telescope::Settings,
    [offsets, hit_position, hit_variance]: [Argument; 3],
) -> PyResult<[Object<'py>; 5]> {
    let input = telescope::Input {
        offsets: &*call.read_rows(&offsets)?,
        hit_position: &*call.read_rows(&hit_position)?,
        hit_variance: &*call.read_rows(&hit_variance)?,
    };
    let tracks = input.offsets.len().saturating_sub(1);
    let mut state = call.zeroed(input.hit_position.len())?;
    let mut covariance = call.zeroed(input.hit_position.len())?;
    let mut chi2 = call.zeroed(tracks)?;
    let mut ndf = call.zeroed(tracks)?;
    let mut status = call.zeroed(tracks)?;
    let output = telescope::Output {
        state: &mut state,
        covariance: &mut covariance,
        chi2: &mut chi2,
        ndf: &mut ndf,
        status: &mut status,
    };
    call.try_run(|queue| telescope::fit(queue, settings, input, output))?.map_err(exception)?;
    Ok([
        rows(call, state)?,
        rows(call, covariance)?,
        rows(call, chi2)?,
        rows(call, ndf)?,
        rows(call, status)?,
    ])
}
