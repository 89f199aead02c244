//! Buffers, as tensors for other libraries.

use std::sync::Arc;

use dlpark::ffi::{DLDataType, DLDataTypeCode};
use dlpark::metadata::Dynamic;
use dlpark::{Managed, ManagedTensorBase};
use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::{Item, Place, Scalar, TensorError};

/// A buffer that has been handed over to other libraries. Its data is ready, for every stream.
///
/// It gives any number of tensors, and the memory lives until the last is deleted.
#[derive(Clone)]
pub struct Export {
    place: Place,
    ty: DLDataType,
    shape: Vec<usize>,
    address: usize,
    memory: Arc<dyn Send + Sync>,
}

/// Memory of a GPU, on which other libraries' streams may work until the end.
struct Lent<T: Element, B: Backend>(Buffer<T, B>);

impl<T: Element, B: Backend> Drop for Lent<T, B> {
    /// A consumer deletes its tensor without waiting for its own kernels, as it would call `cudaFree`.
    /// So this waits as that does, before the allocator can reuse the memory.
    fn drop(&mut self) {
        let _ = self.0.device().wait_for_streams();
    }
}

impl Export {
    /// Waits for the buffer's work, and fails if that has. The tensor has the axes `extent`, and then those of `T`.
    pub fn new<T: Item, B: Backend>(
        queue: &Queue<B>,
        mut buffer: Buffer<T, B>,
        extent: &[usize],
    ) -> Result<Self, TensorError> {
        match Place::of(queue.device()) {
            Some(Place::Host) | None => Self::on_host(queue, buffer, extent),
            Some(place) => {
                let shape = shape_of(&buffer, extent)?;
                let address = buffer.settled_address(queue)? as usize;
                Ok(Self {
                    place,
                    ty: T::Scalar::TYPE,
                    shape,
                    address,
                    memory: Arc::new(Lent(buffer)),
                })
            }
        }
    }

    /// [`Self::new`], in the host's memory. A GPU's buffer is copied there.
    pub fn on_host<T: Item, B: Backend>(
        queue: &Queue<B>,
        buffer: Buffer<T, B>,
        extent: &[usize],
    ) -> Result<Self, TensorError> {
        let shape = shape_of(&buffer, extent)?;
        if !queue.device().info().shares_host_memory {
            // Pinned memory is scarce, and a child of `fork` may not inherit it.
            let host = Queue::new(&vicugna::serial_sync::Platform::device(0)?)?;
            return Self::on_host(&host, host.import(&buffer)?, extent);
        }
        let mut buffer = queue.to_host(buffer)?;
        let address = buffer.write()?.as_mut_ptr().expose_provenance();
        Ok(Self {
            place: Place::Host,
            ty: T::Scalar::TYPE,
            shape,
            address,
            memory: Arc::new(buffer),
        })
    }

    /// The same bits as signed integers, if they are unsigned ones. PyTorch can do little with most of those.
    #[must_use]
    pub fn signed(mut self) -> Self {
        if self.ty.code == DLDataTypeCode::UINT {
            self.ty.code = DLDataTypeCode::INT;
        }
        self
    }

    /// Where it is.
    pub fn place(&self) -> Place {
        self.place
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// A tensor of either version of DLPack.
    pub fn tensor<M: ManagedTensorBase>(&self) -> Result<Managed<M>, TensorError> {
        let mut tensor = Dynamic::compact(&self.shape[..])
            .initialize_as::<M>(Box::new(self.memory.clone()))
            .map_err(|error| TensorError::Invalid(error.to_string()))?;
        let address = if self.shape.contains(&0) { 0 } else { self.address };
        tensor.set_data(std::ptr::with_exposed_provenance_mut(address));
        tensor.set_dtype(self.ty).set_device(self.place.into());
        // SAFETY: the memory holds that shape of that type, no queue uses it any more, and the context keeps it.
        Ok(unsafe { tensor.finish() })
    }
}

fn shape_of<T: Item, B: Backend>(
    buffer: &Buffer<T, B>,
    extent: &[usize],
) -> Result<Vec<usize>, TensorError> {
    let count = extent.iter().try_fold(1usize, |count, len| count.checked_mul(*len));
    if count != Some(buffer.len()) {
        let problem = format!("{} elements cannot have the extent {extent:?}", buffer.len());
        return Err(TensorError::Invalid(problem));
    }
    Ok([extent, &T::axes()].concat())
}
