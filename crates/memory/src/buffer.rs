//! Plain arrays.

use std::fmt;
use std::marker::PhantomData;

use vicugna_kernel::Element;
use vicugna_runtime::{Access, Backend, Device, Error, Queue};

use crate::sealed::Sealed;
use crate::validity::check_zeros;
use crate::{Collection, Location, OnDevice, OnHost, Shape, Transfer};

/// An array on a device. A kernel takes it as a `View`, a `ViewMut` or an `AtomicView`.
pub type Buffer<T, B> = Collection<Array<T>, B, OnDevice>;

/// An array on the host, which copies to and from its device at full speed.
pub type HostBuffer<T, B> = Collection<Array<T>, B, OnHost>;

/// The shape of a plain array.
#[derive(Clone, Copy, Debug)]
pub struct Array<T>(usize, PhantomData<T>);

impl<T: Element> Array<T> {
    pub(crate) fn new(len: usize) -> Self {
        let () = T::ALIGNED;
        Self(len, PhantomData)
    }
}

impl<T> Sealed for Array<T> {}

impl<T: Element> Shape for Array<T> {
    fn count(self) -> usize {
        self.0
    }

    fn bytes(self) -> u128 {
        self.0 as u128 * size_of::<T>() as u128
    }

    fn check_zeros() -> Result<(), Error> {
        check_zeros::<T>()
    }
}

impl<T> fmt::Display for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} elements", self.0)
    }
}

impl<T: Element, B: Backend, L: Location> Collection<Array<T>, B, L> {
    /// An array of zeros.
    pub fn zeroed(device: &Device<B>, len: usize) -> Result<Self, Error> {
        check_zeros::<T>()?;
        Self::allocate(device, Array::new(len))
    }

    /// An array of zeros, allocated in the order of `queue`: it can take the place of a dropped
    /// buffer on which that queue is still working.
    pub fn zeroed_on(queue: &Queue<B>, len: usize) -> Result<Self, Error> {
        check_zeros::<T>()?;
        Self::allocate_on(queue, Array::new(len))
    }

    /// An array that holds `value` `len` times, allocated and filled in the order of `queue`.
    pub fn repeat(queue: &Queue<B>, value: T, len: usize) -> Result<Self, Error> {
        let mut array = Self::allocate_on(queue, Array::new(len))?;
        queue.fill(&mut array, value)?;
        Ok(array)
    }
}

impl<T: Element, B: Backend> HostBuffer<T, B> {
    /// A copy of `values`.
    pub fn from_slice(device: &Device<B>, values: &[T]) -> Result<Self, Error> {
        let buffer = Self::allocate(device, Array::new(values.len()))?;
        // SAFETY: the buffer is new, on the host and as long as `values`, and is overwritten at once.
        unsafe {
            let start = buffer.region.acquire(Access::Overwrite)?;
            start.cast::<T>().copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
        Ok(buffer)
    }

    /// The elements. This waits for queued work that writes them.
    pub fn read(&self) -> Result<&[T], Error> {
        self.slice(self.len())
    }

    /// The elements, to fill in place. This waits for queued work that uses them.
    pub fn write(&mut self) -> Result<&mut [T], Error> {
        self.slice_mut(self.len())
    }
}
