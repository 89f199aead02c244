//! Track finding in a whole detector.

use std::path::PathBuf;

use pyo3::prelude::*;
use vicugna::prelude::*;
use vicugna_finding::arrays::{Field, Input, TrackFinder};
use vicugna_pixel::arrays::Data;
use vicugna_python::{Argument, Call, with_arrays};

use crate::columns::{column, go_on, on_host, track_columns, vertex_columns};
use crate::{Object, exception};

/// A detector with its field and its cuts.
#[pyclass(frozen, module = "vicugna._native")]
pub struct Finder(TrackFinder);

/// The argument `field`.
#[derive(FromPyObject)]
enum GivenField {
    Tesla(f64),
    Path(PathBuf),
}

#[pymethods]
impl Finder {
    #[new]
    fn new(
        py: Python<'_>,
        data: Option<PathBuf>,
        field: Option<GivenField>,
        cuts: &str,
        pileup: f64,
        seed: u64,
    ) -> PyResult<Self> {
        let data = data.as_deref().map_or(Data::Simulation { pileup, seed }, Data::Folder);
        let field = match &field {
            None => Field::Usual,
            Some(GivenField::Tesla(tesla)) => Field::Uniform(*tesla),
            Some(GivenField::Path(path)) => Field::Map(path),
        };
        py.detach(|| TrackFinder::new(data, field, Some(cuts))).map(Self).map_err(exception)
    }

    /// Gives the sensors, coordinates and variances of an event, as arrays of NumPy's.
    fn event<'py>(&self, py: Python<'py>, index: usize) -> PyResult<[Object<'py>; 3]> {
        let event = py.detach(|| self.0.event(index)).map_err(exception)?;
        let call = on_host(py)?;
        Ok([
            column(&call, &event.sensor)?,
            column(&call, &event.local)?,
            column(&call, &event.variance)?,
        ])
    }

    /// Gives the columns of the tracks, and those of the vertices.
    fn reconstruct<'py>(
        &self,
        py: Python<'py>,
        arrays: [Object<'py>; 4],
        backend: Option<&str>,
    ) -> PyResult<[Vec<Object<'py>>; 2]> {
        let [sensor, local, variance, offsets] = &arrays;
        with_arrays!(py, [sensor, local, variance, offsets], backend, call => {
            self.reconstruct_on(&call, [sensor, local, variance, offsets])
        })
    }
}

impl Finder {
    fn reconstruct_on<'py, B: Backend>(
        &self,
        call: &Call<'py, B>,
        [sensor, local, variance, offsets]: [Argument; 4],
    ) -> PyResult<[Vec<Object<'py>>; 2]> {
        let offsets = offsets.given().map(|given| call.read_rows(given)).transpose()?;
        let input = Input {
            sensor: &*call.read_rows(&sensor)?,
            local: &*call.read_rows(&local)?,
            variance: &*call.read_rows(&variance)?,
            offsets: offsets.as_deref(),
        };
        let found = call
            .try_run(|queue| self.0.reconstruct(queue, input, go_on))?
            .map_err(|stop| stop.0)?;
        let mut tracks = track_columns(call, &found.columns)?;
        tracks.extend([column(call, &found.ndf)?, column(call, &found.holes)?]);
        Ok([tracks, vertex_columns(call, &found.columns)?])
    }
}
