//! Errors, as Python's exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use vicugna::Error;
use vicugna_dlpack::TensorError;

/// The exception for an error of Vicugna.
pub fn to_exception(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        Error::Overlap => PyValueError::new_err(error.to_string()),
        Error::Forked => {
            PyRuntimeError::new_err(format!("{error}; or start workers with \"spawn\""))
        }
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// The exception for a fault of the array with this name.
pub fn of_argument(name: &str, error: TensorError) -> PyErr {
    match error {
        TensorError::Type { .. } => PyTypeError::new_err(format!("`{name}` {error}")),
        TensorError::Queue(Error::Kernel(fault)) => {
            PyValueError::new_err(format!("`{name}`: {}", fault.message))
        }
        TensorError::Queue(Error::ForeignMemory(_)) => {
            PyValueError::new_err(format!("`{name}` {error}"))
        }
        TensorError::Queue(error) => to_exception(error),
        _ => PyValueError::new_err(format!("`{name}` {error}")),
    }
}
