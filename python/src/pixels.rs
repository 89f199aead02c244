//! Pixel tracking.

use std::path::PathBuf;

use pyo3::prelude::*;
use vicugna::Queue;
use vicugna::prelude::*;
use vicugna_arrays::ArrayError;
use vicugna_pixel::arrays::{self, Data, Found};
use vicugna_python::{Argument, Call, Item, to_exception, with_arrays};

use crate::{Object, exception, rows};

/// A detector with its cuts.
#[pyclass(frozen, module = "vicugna._native")]
pub struct Tracker(arrays::Tracker);

/// The exception that ends a reconstruction: for an error of its own, or from a signal's handler.
struct Stop(PyErr);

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

#[pymethods]
impl Tracker {
    #[new]
    fn new(
        py: Python<'_>,
        data: Option<PathBuf>,
        cuts: &str,
        triplets: bool,
        pileup: f64,
        seed: u64,
    ) -> PyResult<Self> {
        let data = data.as_deref().map_or(Data::Simulation { pileup, seed }, Data::Folder);
        py.detach(|| arrays::Tracker::new(data, Some(cuts), triplets)).map(Self).map_err(exception)
    }

    /// Gives the pixels of an event, as an array of NumPy's.
    fn event<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Object<'py>> {
        let pixels = py.detach(|| self.0.pixels_of_event(index)).map_err(exception)?;
        let host = vicugna::serial_sync::Platform::device(0).map_err(to_exception)?;
        let (call, []) = Call::start(py, &host, [])?;
        column(&call, &pixels)
    }

    /// Gives the columns of the tracks, and those of the vertices.
    fn reconstruct<'py>(
        &self,
        py: Python<'py>,
        pixels: &Object<'py>,
        offsets: &Object<'py>,
        backend: Option<&str>,
    ) -> PyResult<[Vec<Object<'py>>; 2]> {
        with_arrays!(py, [pixels, offsets], backend, call => {
            let found = self.reconstruct_on(&call, &pixels, &offsets)?;
            Ok([track_columns(&call, &found)?, vertex_columns(&call, &found)?])
        })
    }
}

impl Tracker {
    fn reconstruct_on<B: Backend>(
        &self,
        call: &Call<B>,
        pixels: &Argument,
        offsets: &Argument,
    ) -> PyResult<Found> {
        let pixels = call.read_rows(pixels)?;
        let offsets = offsets.given().map(|given| call.read_rows(given)).transpose()?;
        let go_on = || Python::attach(|py| py.check_signals()).map_err(Stop);
        let work = |queue: &Queue<B>| self.0.reconstruct(queue, pixels, offsets.as_deref(), go_on);
        call.try_run(work)?.map_err(|stop| stop.0)
    }
}

fn column<'py, T: Item, B: Backend>(call: &Call<'py, B>, values: &[T]) -> PyResult<Object<'py>> {
    rows(call, call.queue().upload(values).map_err(to_exception)?)
}

fn track_columns<'py, B: Backend>(
    call: &Call<'py, B>,
    found: &Found,
) -> PyResult<Vec<Object<'py>>> {
    let mut columns = vec![column(call, &found.track_offsets)?];
    for numbers in &found.tracks {
        columns.push(column(call, numbers)?);
    }
    columns.push(column(call, &found.track_vertex)?);
    columns.push(column(call, &found.hit_offsets)?);
    columns.push(column(call, &found.hit_pixel)?);
    Ok(columns)
}

fn vertex_columns<'py, B: Backend>(
    call: &Call<'py, B>,
    found: &Found,
) -> PyResult<Vec<Object<'py>>> {
    let mut columns = vec![column(call, &found.vertex_offsets)?];
    for numbers in &found.vertices {
        columns.push(column(call, numbers)?);
    }
    columns.push(column(call, &found.vertex_tracks)?);
    Ok(columns)
}
