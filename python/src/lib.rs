//! The native part of the Python package. `package/vicugna` gives each function its defaults, its
//! documentation and its named results.

mod columns;
mod finding;
mod fits;
mod pixels;
mod tracking;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use vicugna::{Backend, BackendKind, Buffer, with_device};
use vicugna_arrays::ArrayError;
use vicugna_python::{Argument, Call, Item, to_exception};

/// An object of Python's.
type Object<'py> = Bound<'py, PyAny>;

fn exception(error: ArrayError) -> PyErr {
    match error {
        ArrayError::Argument(message) => PyValueError::new_err(message),
        ArrayError::Other(cause) => match cause.downcast::<vicugna::Error>() {
            Ok(error) => to_exception(*error),
            Err(cause) => PyRuntimeError::new_err(cause.to_string()),
        },
    }
}

/// Whether to compute in `f64`: as `precision` says, or else if any of the arguments is in that.
fn wants_f64(precision: Option<&str>, arguments: &[&Argument]) -> PyResult<bool> {
    match precision {
        None => Ok(arguments.iter().any(|argument| argument.is_f64())),
        Some("f32") => Ok(false),
        Some("f64") => Ok(true),
        Some(other) => {
            Err(PyValueError::new_err(format!("`precision` is {other:?}; use \"f32\" or \"f64\"")))
        }
    }
}

/// A buffer as an array with a row for each element. Counts and statuses become signed integers.
fn rows<'py, T: Item, B: Backend>(
    call: &Call<'py, B>,
    buffer: Buffer<T, B>,
) -> PyResult<Object<'py>> {
    let len = buffer.len();
    call.array_of(call.export(buffer, &[len])?.signed())
}

/// A buffer that is not zeroed.
///
/// # Safety
/// Every element is written before anything reads it.
unsafe fn unwritten<T: Item, B: Backend>(call: &Call<B>, len: usize) -> PyResult<Buffer<T, B>> {
    // SAFETY: the two functions have one contract.
    Ok(unsafe { call.zeroed(len)?.without_zeroing() })
}

/// The backend, index, name and bytes of memory of each device that can be opened.
#[pyfunction]
fn devices(py: Python<'_>) -> Vec<(&'static str, usize, String, usize)> {
    py.detach(|| {
        let mut all = Vec::new();
        for kind in BackendKind::ALL.iter().rev() {
            for index in 0..kind.device_count().unwrap_or(0) {
                let Ok(device) = kind.device(index) else { continue };
                let info = with_device!(device, device => device.info().clone());
                all.push((kind.name(), index, info.name, info.memory));
            }
        }
        all
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::devices;
    #[pymodule_export]
    use super::finding::Finder;
    #[pymodule_export]
    use super::fits::fit;
    #[pymodule_export]
    use super::pixels::Tracker;
    #[pymodule_export]
    use super::tracking::{FieldMap, kalman_fit, propagate};
}
