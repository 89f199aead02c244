//! From Python's objects to tensors, by DLPack's protocol or else through NumPy.

use std::sync::Arc;

use dlpark::python::{ImportRequest, ImportedDlpack, from_dlpack};
use pyo3::exceptions::{PyException, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCapsule};
use vicugna::Backend;
use vicugna_dlpack::{Place, Tensor, TensorError};

use crate::Argument;
use crate::consumer::Consumer;
use crate::error::of_argument;
use crate::output::Library;

/// An argument whose place is known, but which has not been taken yet.
pub struct Offer<'py> {
    pub(crate) name: &'static str,
    /// A list or `None` is nowhere.
    pub(crate) place: Option<Place>,
    pub(crate) library: Library,
    object: Bound<'py, PyAny>,
    request: Option<ImportRequest<'py>>,
    /// Why it cannot be written, beyond what its tensor says.
    obstacle: Option<&'static str>,
}

/// A tensor that a capsule keeps alive. A deleter may need the interpreter, so no other thread must run it.
/// PyO3 puts the release of a capsule off until the interpreter is at hand.
fn to_tensor(py: Python<'_>, name: &str, imported: ImportedDlpack) -> PyResult<Tensor> {
    let imported = Arc::new(imported);
    let keeper = PyCapsule::new_with_value(py, imported.clone(), c"vicugna.tensor")?.unbind();
    let description = imported.validate().map_err(|error| TensorError::Invalid(error.to_string()));
    // SAFETY: the producer has described its memory, which lives as long as the capsule. As with NumPy's own
    // functions, it is up to the Python program that no other thread writes an argument during a call.
    let tensor = description
        .and_then(|it| unsafe { Tensor::described(&it, imported.flags(), Arc::new(keeper)) });
    tensor.map_err(|error| of_argument(name, error))
}

/// PyTorch can negate a tensor by a flag, as in `z.conj().imag`, and DLPack does not show that.
fn is_negated_view(object: &Bound<'_, PyAny>, library: Library) -> PyResult<bool> {
    // A subclass of PyTorch's tensors can be in any module.
    if !matches!(library, Library::Torch | Library::Unknown) {
        return Ok(false);
    }
    match object.getattr_opt(intern!(object.py(), "is_neg"))? {
        Some(is_negated) => is_negated.call0()?.is_truthy(),
        None => Ok(false),
    }
}

impl<'py> Offer<'py> {
    /// Asks an object where it is.
    pub fn new(name: &'static str, object: &Bound<'py, PyAny>) -> PyResult<Self> {
        let library = Library::of(object)?;
        if library == Library::Masked && object.getattr("mask")?.call_method0("any")?.is_truthy()? {
            return Err(PyValueError::new_err(format!(
                "`{name}` has masked values; fill or remove them"
            )));
        }
        let mut object = object.clone();
        let mut obstacle = (library == Library::Jax).then_some("JAX's arrays cannot be changed");
        if is_negated_view(&object, library)? {
            object = object.call_method0("resolve_neg")?;
            obstacle = Some("is a negated view");
        }
        // An array that cannot say where it is may still become one of NumPy's.
        let request = ImportRequest::new(object.as_borrowed()).ok();
        let device = request.as_ref().and_then(|request| request.device().ok());
        let place =
            device.map(Place::try_from).transpose().map_err(|error| of_argument(name, error))?;
        Ok(Self {
            name,
            place,
            library,
            object,
            obstacle,
            request: request.filter(|_| place.is_some()),
        })
    }

    /// Takes the tensor, and orders the queue after the work that produces it.
    pub(crate) fn accept<B: Backend>(mut self, consumer: &mut Consumer<B>) -> PyResult<Argument> {
        let py = self.object.py();
        let name = self.name;
        if self.object.is_none() {
            return Ok(Argument::absent(name));
        }
        let direct = match (self.request.take(), self.place) {
            (Some(request), Some(Place::Host)) => self.on_host(request.import(None, None)),
            (Some(request), _) => {
                let imported =
                    self.on_gpu(request, consumer).map_err(|cause| self.refusal(cause))?;
                Some(to_tensor(py, name, imported)?)
            }
            (None, _) => None,
        };
        if let Some(tensor) = direct {
            return Ok(Argument::new(name, tensor, self.obstacle));
        }
        let tensor = self.through_numpy().map_err(|cause| self.refusal(cause))?;
        Ok(Argument::new(name, tensor, Some("is no array that can be used where it is")))
    }

    /// The tensor, if the import has worked and the host can read its numbers.
    fn on_host(&self, imported: PyResult<ImportedDlpack>) -> Option<Tensor> {
        to_tensor(self.object.py(), self.name, imported.ok()?).ok().filter(Tensor::is_aligned)
    }

    fn on_gpu<B: Backend>(
        &self,
        request: ImportRequest<'py>,
        consumer: &mut Consumer<B>,
    ) -> PyResult<ImportedDlpack> {
        let py = self.object.py();
        consumer.turn_to(self.library);
        match request.import(Some(consumer), None) {
            // The protocol asks for a second try, for a producer that knows no versions.
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                let options = [("stream", consumer.stream()?.addr())].into_py_dict(py)?;
                let capsule = self.object.call_method("__dlpack__", (), Some(&options))?;
                from_dlpack(capsule.as_borrowed(), None, None)
            }
            imported => imported,
        }
    }

    /// For lists, and for arrays that DLPack cannot describe: those of another byte order, or of `longdouble`.
    fn through_numpy(&self) -> PyResult<Tensor> {
        let py = self.object.py();
        let numpy = py.import(intern!(py, "numpy"))?;
        let array = numpy.call_method1(intern!(py, "asarray"), (&self.object,))?;
        if let Some(tensor) = self.on_host(from_dlpack(array.as_borrowed(), None, None)) {
            return Ok(tensor);
        }
        let mut ty = array.getattr("dtype")?.call_method1("newbyteorder", ("=",))?;
        if ty.eq(numpy.getattr("longdouble")?)? {
            ty = numpy.getattr("float64")?;
        }
        let copy = array.call_method1("astype", (ty, "C"))?;
        to_tensor(py, self.name, from_dlpack(copy.as_borrowed(), None, None)?)
    }

    /// The exception for an object that gives no tensor.
    fn refusal(&self, cause: PyErr) -> PyErr {
        let py = self.object.py();
        if !cause.is_instance_of::<PyException>(py) {
            return cause;
        }
        let message =
            format!("`{}` cannot be read as an array of numbers: {}", self.name, cause.value(py));
        let refusal = match cause.is_instance_of::<PyValueError>(py) {
            true => PyValueError::new_err(message),
            false => PyTypeError::new_err(message),
        };
        refusal.set_cause(py, Some(cause));
        refusal
    }
}
