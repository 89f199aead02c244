//! What the functions that reconstruct whole events share.

use pyo3::prelude::*;
use vicugna::prelude::*;
use vicugna::serial_sync;
use vicugna_arrays::ArrayError;
use vicugna_pixel::columns::Found;
use vicugna_python::{Call, Item, to_exception};

use crate::{Object, exception, rows};

/// The exception that ends a reconstruction: for an error of its own, or from a signal's handler.
pub struct Stop(pub PyErr);

impl From<ArrayError> for Stop {
    fn from(error: ArrayError) -> Self {
        Self(exception(error))
    }
}

impl From<vicugna::Error> for Stop {
    fn from(error: vicugna::Error) -> Self {
        ArrayError::from(error).into()
    }
}

/// Runs the handlers of signals, so that Ctrl-C ends a reconstruction.
pub fn go_on() -> Result<(), Stop> {
    Python::attach(|py| py.check_signals()).map_err(Stop)
}

/// A call whose results are arrays of NumPy's.
pub fn on_host(py: Python<'_>) -> PyResult<Call<'_, serial_sync::Backend>> {
    let host = serial_sync::Platform::device(0).map_err(to_exception)?;
    let (call, []) = Call::start(py, &host, [])?;
    Ok(call)
}

/// Values as an array where the call's arguments are.
pub fn column<'py, T: Item, B: Backend>(
    call: &Call<'py, B>,
    values: &[T],
) -> PyResult<Object<'py>> {
    rows(call, call.queue().upload(values).map_err(to_exception)?)
}

/// The offsets of the events, the tracks' numbers and vertices, and the offsets and rows of their hits.
pub fn track_columns<'py, B: Backend, const N: usize>(
    call: &Call<'py, B>,
    found: &Found<N>,
) -> PyResult<Vec<Object<'py>>> {
    let mut columns = vec![column(call, &found.track_offsets)?];
    for numbers in &found.tracks {
        columns.push(column(call, numbers)?);
    }
    columns.push(column(call, &found.track_vertex)?);
    columns.push(column(call, &found.hit_offsets)?);
    columns.push(column(call, &found.hit_rows)?);
    Ok(columns)
}

/// The offsets of the events, and the vertices' numbers.
pub fn vertex_columns<'py, B: Backend, const N: usize>(
    call: &Call<'py, B>,
    found: &Found<N>,
) -> PyResult<Vec<Object<'py>>> {
    let mut columns = vec![column(call, &found.vertex_offsets)?];
    for numbers in &found.vertices {
        columns.push(column(call, numbers)?);
    }
    columns.push(column(call, &found.vertex_tracks)?);
    Ok(columns)
}
