//! Copies, as methods of a queue.

use vicugna_kernel::Element;
use vicugna_runtime::{Access, Backend, Error, Queue};

use crate::sealed::Sealed;
use crate::{Buffer, Collection, HostBuffer, Location, OnDevice, OnHost, Shape};

/// The methods of [`Queue`] that move data.
pub trait Transfer<B: Backend>: Sealed {
    /// Enqueues a copy between two collections of one shape, each on the host or on the device.
    fn copy<S: Shape, L: Location, M: Location>(
        &self,
        from: &Collection<S, B, L>,
        to: &mut Collection<S, B, M>,
    ) -> Result<(), Error>;

    /// Enqueues filling a collection with zeros.
    fn zero<S: Shape, L: Location>(
        &self,
        collection: &mut Collection<S, B, L>,
    ) -> Result<(), Error>;

    /// Moves a collection to the device. On a CPU nothing is copied.
    fn to_device<S: Shape>(
        &self,
        host: Collection<S, B, OnHost>,
    ) -> Result<Collection<S, B, OnDevice>, Error>;

    /// Moves a collection to the host. On a CPU nothing is copied.
    fn to_host<S: Shape>(
        &self,
        device: Collection<S, B, OnDevice>,
    ) -> Result<Collection<S, B, OnHost>, Error>;

    /// A new buffer on the device that holds `values`.
    fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T, B>, Error>;

    /// Waits for the queue, and returns what `buffer` holds.
    fn download<T: Element>(&self, buffer: &Buffer<T, B>) -> Result<Vec<T>, Error>;
}

fn copied<S: Shape, B: Backend, L: Location, M: Location>(
    queue: &Queue<B>,
    from: &Collection<S, B, L>,
) -> Result<Collection<S, B, M>, Error> {
    let mut to = Collection::allocate_on(queue, from.shape)?;
    queue.copy(from, &mut to)?;
    Ok(to)
}

impl<B: Backend> Sealed for Queue<B> {}

impl<B: Backend> Transfer<B> for Queue<B> {
    fn copy<S: Shape, L: Location, M: Location>(
        &self,
        from: &Collection<S, B, L>,
        to: &mut Collection<S, B, M>,
    ) -> Result<(), Error> {
        if (from.len(), from.bytes()) != (to.len(), to.bytes()) {
            return Err(Error::ShapeMismatch {
                from: from.shape.to_string(),
                to: to.shape.to_string(),
            });
        }
        // SAFETY: the sizes agree, and `to` is borrowed exclusively.
        unsafe { self.overwrite(Some(&from.region), &to.region) }
    }

    fn zero<S: Shape, L: Location>(
        &self,
        collection: &mut Collection<S, B, L>,
    ) -> Result<(), Error> {
        // SAFETY: the collection is borrowed exclusively, and zeros are valid in every shape.
        unsafe { self.overwrite(None, &collection.region) }
    }

    fn to_device<S: Shape>(
        &self,
        host: Collection<S, B, OnHost>,
    ) -> Result<Collection<S, B, OnDevice>, Error> {
        host.relabel(self.device()).or_else(|host| copied(self, &host))
    }

    fn to_host<S: Shape>(
        &self,
        device: Collection<S, B, OnDevice>,
    ) -> Result<Collection<S, B, OnHost>, Error> {
        device.relabel(self.device()).or_else(|device| copied(self, &device))
    }

    fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T, B>, Error> {
        self.to_device(HostBuffer::from_slice(self.device(), values)?)
    }

    fn download<T: Element>(&self, buffer: &Buffer<T, B>) -> Result<Vec<T>, Error> {
        if !buffer.region.device().info().shares_host_memory {
            let host: HostBuffer<T, B> = copied(self, buffer)?;
            self.wait()?;
            return Ok(host.read()?.to_vec());
        }
        self.wait()?;
        // SAFETY: the host can address the buffer, whose borrow keeps writers away.
        let values = unsafe {
            std::slice::from_raw_parts(buffer.region.acquire(Access::Read)?.cast(), buffer.len())
        };
        Ok(values.to_vec())
    }
}
