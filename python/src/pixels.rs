//! Pixel tracking.

use std::path::PathBuf;

use pyo3::prelude::*;
use vicugna::Queue;
use vicugna::prelude::*;
use vicugna_pixel::arrays::{self, Data};
use vicugna_pixel::columns::Found;
use vicugna_python::{Argument, Call, with_arrays};

use crate::columns::{column, go_on, on_host, track_columns, vertex_columns};
use crate::{Object, exception};

/// A detector with its cuts.
#[pyclass(frozen, module = "vicugna._native")]
pub struct Tracker(arrays::Tracker);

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
        column(&on_host(py)?, &pixels)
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
    ) -> PyResult<Found<7>> {
        let pixels = call.read_rows(pixels)?;
        let offsets = offsets.given().map(|given| call.read_rows(given)).transpose()?;
        let work = |queue: &Queue<B>| self.0.reconstruct(queue, pixels, offsets.as_deref(), go_on);
        call.try_run(work)?.map_err(|stop| stop.0)
    }
}
