//! From buffers to the arrays of the caller's library.

use dlpark::DlpackFlags;
use dlpark::ffi::DLDevice;
use dlpark::python::ExportRequest;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use vicugna_dlpack::{Export, Place};

use crate::error::of_argument;

/// The library of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    NumPy,
    /// `numpy.ma`, whose tensors do not show their masks.
    Masked,
    CuPy,
    Torch,
    Jax,
    Unknown,
}

impl Library {
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let module = object.get_type().getattr(intern!(object.py(), "__module__"))?.str()?;
        let module = module.to_str()?;
        Ok(match module.split('.').next() {
            Some("numpy") if module.starts_with("numpy.ma.") || module == "numpy.ma" => {
                Self::Masked
            }
            Some("numpy") => Self::NumPy,
            Some("cupy") => Self::CuPy,
            Some("torch") => Self::Torch,
            Some("jax" | "jaxlib") => Self::Jax,
            _ => Self::Unknown,
        })
    }

    /// An array of this library in the memory of `export`. An unknown one gets NumPy's, or on a GPU a bare producer of DLPack.
    pub fn array_of<'py>(self, py: Python<'py>, export: Export) -> PyResult<Bound<'py, PyAny>> {
        static CONSUMERS: [PyOnceLock<Py<PyAny>>; 4] = [const { PyOnceLock::new() }; 4];
        let is_on_host = export.place() == Place::Host;
        let producer = Bound::new(py, Producer(export))?.into_any();
        let (index, module) = match self {
            Self::CuPy => (0, "cupy"),
            Self::Torch => (1, "torch"),
            Self::Jax => (2, "jax.dlpack"),
            _ if is_on_host => (3, "numpy"),
            _ => return Ok(producer),
        };
        CONSUMERS[index].import(py, module, "from_dlpack")?.call1((producer,))
    }
}

/// An array that any library takes with `from_dlpack`.
#[pyclass(frozen, module = "vicugna", name = "DLPackArray")]
struct Producer(Export);

#[pymethods]
impl Producer {
    /// The data is ready, so no stream needs to wait.
    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<&Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Py<PyAny>> {
        let refusal = |error| of_argument("result", error);
        ExportRequest::parse(stream, max_version, dl_device, copy)?.export_zero_copy(
            py,
            self.0.place().into(),
            DlpackFlags::empty(),
            || self.0.tensor().map_err(refusal),
            || self.0.tensor().map_err(refusal),
        )
    }

    fn __dlpack_device__(&self) -> (u32, i32) {
        DLDevice::from(self.0.place()).into()
    }
}
