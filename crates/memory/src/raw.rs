//! Buffers in memory that another library has allocated, and knows by a pointer.

use std::marker::PhantomData;
use std::ops::Deref;

use vicugna_kernel::Element;
use vicugna_runtime::{Backend, Device, Error, NativeCall, Owner, Queue};

use crate::{Array, Buffer, Collection, Location};

/// A collection that nothing can write. It dereferences to that collection.
#[derive(Debug)]
pub struct ReadOnly<C>(C);

impl<C> From<C> for ReadOnly<C> {
    fn from(collection: C) -> Self {
        Self(collection)
    }
}

impl<C> Deref for ReadOnly<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.0
    }
}

impl<T: Element, B: Backend, L: Location> Collection<Array<T>, B, L> {
    /// The `len` elements at `start`, with no copy. `keeper` is dropped, on any thread, once the buffer is
    /// gone and the host knows that its work is done.
    ///
    /// On a GPU, a [`Buffer`] takes device memory or pinned memory, and a
    /// [`HostBuffer`](crate::HostBuffer) pinned memory. On a CPU both take any host memory.
    ///
    /// # Safety
    /// The memory is of such a kind, and holds `len` initialised elements for as long as the buffer or its work
    /// uses them. All other accesses to it are ordered before or after that work, as by
    /// [`Queue::start_after`]. Those through another buffer are too,
    /// unless both are arguments of one launch or copy.
    pub unsafe fn from_raw(
        device: &Device<B>,
        start: *mut T,
        len: usize,
        keeper: impl Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let Some(bytes) =
            len.checked_mul(size_of::<T>()).filter(|bytes| *bytes <= isize::MAX as usize)
        else {
            return Err(Error::ForeignMemory(format!("no memory holds {len} elements")));
        };
        if bytes > 0 && !start.is_aligned() {
            let reason = format!("its address is no multiple of {} bytes", align_of::<T>());
            return Err(Error::ForeignMemory(reason));
        }
        let address = start.expose_provenance() as u64;
        // SAFETY: the caller vouches for the memory, and views of a plain array need only its elements' alignment.
        let region =
            unsafe { Owner::foreign(device.raw(), L::SPACE, address, bytes, Box::new(keeper))? };
        Ok(Self { region, shape: Array::new(len), location: PhantomData })
    }

    /// [`Self::from_raw`] for memory that must not be written.
    ///
    /// # Safety
    /// The conditions of [`Self::from_raw`] hold, except that others may read the memory at any time.
    pub unsafe fn from_raw_const(
        device: &Device<B>,
        start: *const T,
        len: usize,
        keeper: impl Send + Sync + 'static,
    ) -> Result<ReadOnly<Self>, Error> {
        // SAFETY: the caller vouches for the memory, and only `&mut` of a collection writes it.
        unsafe { Self::from_raw(device, start.cast_mut(), len, keeper) }.map(ReadOnly)
    }
}

impl<T: Element, B: Backend> Buffer<T, B> {
    /// Waits until it is zeroed or written and no work uses it, and gives its address on the device.
    /// That stays valid for as long as the buffer lives.
    pub fn settled_address(&mut self, queue: &Queue<B>) -> Result<u64, Error> {
        if self.region.is_borrowed() {
            return Err(Error::LoanEscaped);
        }
        if let Some(address) = self.region.address_if_settled() {
            return Ok(address);
        }
        let mut call = NativeCall::new();
        let address = self.address_mut(&mut call);
        // SAFETY: the call does nothing.
        unsafe { queue.enqueue_native(call, |_| Ok(()))? };
        queue.wait()?;
        Ok(address)
    }

    /// The same memory, with each `size_of::<A>()` bytes as one element.
    ///
    /// # Safety
    /// `A` is `T`, or an array of such, and the size of the buffer is a multiple of its size.
    #[doc(hidden)]
    pub unsafe fn into_arrays<A: Element>(self) -> Buffer<A, B> {
        let len = self.bytes().checked_div(size_of::<A>()).unwrap_or(0);
        Collection { region: self.region, shape: Array::new(len), location: PhantomData }
    }
}
