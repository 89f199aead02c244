//! Buffers from and to the tensors of [DLPack](https://dmlc.github.io/dlpack), with no copy.
//!
//! ```
//! use vicugna::prelude::*;
//! use vicugna::serial_sync as backend;
//! use vicugna_dlpack::{Export, Tensor, dlpark};
//!
//! let queue = backend::Queue::new(&backend::Platform::device(0)?)?;
//! let points = queue.upload(&[[1.0f32, 2.0], [3.0, 4.0]])?;
//! let managed: dlpark::versioned::Dlpack = Export::new(&queue, points, &[2])?.tensor()?;
//!
//! // SAFETY: nothing else uses the tensor.
//! let tensor = unsafe { Tensor::new(managed)? };
//! assert_eq!(tensor.shape(), [2, 2]);
//! let numbers = tensor.read::<f64, _>(&queue)?;
//! assert_eq!(queue.download(&numbers)?, [1.0, 2.0, 3.0, 4.0]);
//! # Ok::<(), vicugna_dlpack::TensorError>(())
//! ```

mod convert;
mod export;
mod number;
mod place;
mod tensor;

pub use dlpark;
pub use export::Export;
pub use number::{Item, Scalar};
pub use place::Place;
pub use tensor::Tensor;

/// Why a tensor cannot serve as a buffer, or a buffer as a tensor. Each message follows the name of the tensor.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields are")]
pub enum TensorError {
    /// Its description contradicts itself.
    #[error("is no valid tensor: {0}")]
    Invalid(String),
    /// It has numbers of a type that cannot be converted, or written in place.
    #[error("holds {found}, where {wanted} is needed")]
    Type { found: String, wanted: String },
    /// Its last axes are not those of the buffer's elements.
    #[error("has the shape {found:?}, which must end with {wanted:?}")]
    Shape { found: Vec<usize>, wanted: Vec<usize> },
    /// It is not where the queue's device can use it.
    #[error("is on {found}, and must be on {wanted}")]
    Device { found: String, wanted: String },
    /// It cannot be written in place.
    #[error("is written in place, but {0}")]
    NotWritable(&'static str),
    /// The work on it has failed.
    #[error("cannot be used: {0}")]
    Queue(#[from] vicugna::Error),
}
