//! An array that a Python function has been given.

use pyo3::PyResult;
use pyo3::exceptions::{PyTypeError, PyValueError};
use vicugna_dlpack::Tensor;

/// An array, a list or `None` that a Python function has been given. A [`Call`](crate::Call) makes a buffer of it.
pub struct Argument {
    pub(crate) name: &'static str,
    tensor: Option<Tensor>,
    /// Why it cannot be written, beyond what its tensor says.
    pub(crate) obstacle: Option<&'static str>,
}

impl Argument {
    pub(crate) fn new(name: &'static str, tensor: Tensor, obstacle: Option<&'static str>) -> Self {
        Self { name, tensor: Some(tensor), obstacle }
    }

    pub(crate) fn absent(name: &'static str) -> Self {
        Self { name, tensor: None, obstacle: None }
    }

    pub(crate) fn tensor(&self) -> PyResult<&Tensor> {
        let refusal = || PyTypeError::new_err(format!("`{}` is None; pass an array", self.name));
        self.tensor.as_ref().ok_or_else(refusal)
    }

    /// Itself, unless it is `None`.
    pub fn given(&self) -> Option<&Self> {
        self.tensor.as_ref().map(|_| self)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.tensor.as_ref().map_or(&[], Tensor::shape)
    }

    /// Whether it holds floats of 64 bits, as a list of floats does.
    pub fn is_f64(&self) -> bool {
        self.tensor.as_ref().and_then(Tensor::float_bits) == Some(64)
    }

    /// Succeeds if it has the shape of `other`.
    pub fn check_shape_of(&self, other: &Self) -> PyResult<()> {
        if self.tensor()?.shape() == other.tensor()?.shape() {
            return Ok(());
        }
        Err(PyValueError::new_err(format!(
            "`{}` has the shape {:?}, but `{}` has {:?}",
            self.name,
            self.shape(),
            other.name,
            other.shape()
        )))
    }
}
