//! What buffers and collections have in common.

use std::fmt::{self, Display};
use std::marker::PhantomData;

use vicugna_kernel::Element;
use vicugna_runtime::{Access, Backend, Device, Error, Owner, Queue, Space};

use crate::sealed::Sealed;
use crate::validity::validated;

/// The arrangement and size of a collection's data.
pub trait Shape: Sealed + Copy + Display {
    /// The number of elements or rows.
    fn count(self) -> usize;

    /// The size of the allocation. Two shapes of one type with equal counts and sizes are equal.
    fn bytes(self) -> u128;

    /// Succeeds if zeros are valid contents.
    #[doc(hidden)]
    fn check_zeros() -> Result<(), Error> {
        Ok(())
    }
}

/// [`OnHost`] or [`OnDevice`].
pub trait Location: Sealed {
    /// The memory that holds the data.
    const SPACE: Space;
}

/// In the host's memory, pinned if the device is a GPU.
#[derive(Debug)]
pub enum OnHost {}

/// In the device's memory.
#[derive(Debug)]
pub enum OnDevice {}

impl Sealed for OnHost {}
impl Sealed for OnDevice {}

impl Location for OnHost {
    const SPACE: Space = Space::Host;
}

impl Location for OnDevice {
    const SPACE: Space = Space::Device;
}

/// Data of the shape `S` for the backend `B`. It goes by aliases such as [`Buffer`](crate::Buffer).
pub struct Collection<S, B: Backend, L> {
    pub(crate) region: Owner,
    pub(crate) shape: S,
    pub(crate) location: PhantomData<(L, fn() -> B)>,
}

impl<S: Shape, B: Backend, L: Location> Collection<S, B, L> {
    pub(crate) fn allocate(device: &Device<B>, shape: S) -> Result<Self, Error> {
        Ok(Self {
            region: Owner::new(device.raw(), L::SPACE, shape.bytes())?,
            shape,
            location: PhantomData,
        })
    }

    pub(crate) fn allocate_on(queue: &Queue<B>, shape: S) -> Result<Self, Error> {
        Ok(Self {
            region: Owner::on(queue.raw(), L::SPACE, shape.bytes())?,
            shape,
            location: PhantomData,
        })
    }

    /// A zeroed collection with the shape of `other`, ready to take a copy of it.
    pub fn like<M>(device: &Device<B>, other: &Collection<S, B, M>) -> Result<Self, Error> {
        S::check_zeros()?;
        Self::allocate(device, other.shape)
    }

    /// The device that it is on, or for which it is pinned.
    pub fn device(&self) -> &Device<B> {
        Device::from_raw(self.region.device())
    }

    /// The number of elements or rows.
    pub fn len(&self) -> usize {
        self.shape.count()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The size of the allocation, and so of a copy.
    pub fn bytes(&self) -> usize {
        self.region.bytes()
    }

    /// The same memory under another name. Only memory that the host can address is `OnHost`.
    pub(crate) fn relabel<M: Location>(self) -> Collection<S, B, M> {
        assert!(self.region.is_on_host());
        Collection { region: self.region, shape: self.shape, location: PhantomData }
    }

    /// Whether it needs no copy to move between the host and `device`.
    pub(crate) fn is_shared_with(&self, device: &Device<B>) -> bool {
        device.info().shares_host_memory && self.device().index() == device.index()
    }
}

impl<S: Shape, B: Backend> Collection<S, B, OnDevice> {
    /// Spares a new collection its zeroing, for an algorithm that writes all that can be read of it.
    /// Elements with a `bool` or an enum in them are zeroed all the same.
    ///
    /// # Safety
    /// No element is read before it has been written, and no zero is relied on.
    #[doc(hidden)]
    #[must_use]
    pub unsafe fn without_zeroing(self) -> Self
    where
        S: AnyContents,
    {
        if S::Element::ANY_BITS_ARE_VALID {
            // SAFETY: the caller's.
            unsafe { self.region.skip_zeroing() };
        }
        self
    }
}

/// A shape whose views check every access, whatever the memory holds.
#[doc(hidden)]
pub trait AnyContents: Shape {
    type Element: Element;
}

impl<T: Element> AnyContents for crate::Array<T> {
    type Element = T;
}

impl<T: Element> AnyContents for crate::Bounded<T> {
    type Element = T;
}

impl<S: Shape, B: Backend> Collection<S, B, OnHost> {
    /// The same memory, for kernels to use where it is. `to_host` takes it back with no copy.
    ///
    /// On a GPU each access crosses the bus, which pays only for data that is touched once.
    pub fn into_mapped(self) -> Collection<S, B, OnDevice> {
        self.relabel()
    }

    /// The start of the data, once queued writes are done.
    pub(crate) fn slice<T: Element>(&self, len: usize) -> Result<&[T], Error> {
        self.part(0, len)
    }

    /// The start of the data, once all queued uses are done.
    pub(crate) fn slice_mut<T: Element>(&mut self, len: usize) -> Result<&mut [T], Error> {
        self.part_mut(0, len)
    }

    pub(crate) fn part<T: Element>(&self, offset: usize, len: usize) -> Result<&[T], Error> {
        // SAFETY: `locate` checks the range, and the borrow of `self` keeps writers away.
        unsafe { Ok(std::slice::from_raw_parts(self.locate(offset, len, Access::Read)?, len)) }
    }

    pub(crate) fn part_mut<T: Element>(
        &mut self,
        offset: usize,
        len: usize,
    ) -> Result<&mut [T], Error> {
        // SAFETY: as in `part`, and the borrow is exclusive.
        unsafe {
            Ok(std::slice::from_raw_parts_mut(self.locate(offset, len, Access::Update)?, len))
        }
    }

    /// # Safety
    /// Unless it only reads, the caller has borrowed `self` exclusively.
    unsafe fn locate<T: Element>(
        &self,
        offset: usize,
        len: usize,
        access: Access,
    ) -> Result<*mut T, Error> {
        assert!(
            offset + len * size_of::<T>() <= self.bytes() && offset.is_multiple_of(align_of::<T>())
        );
        // SAFETY: the memory is the host's, and is long enough.
        unsafe { validated(self.region.acquire(access)?.add(offset).cast(), len) }
    }
}

impl<S: Shape, B: Backend, L: Location> fmt::Debug for Collection<S, B, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {:?} memory of {:?}", self.shape, L::SPACE, self.region.device())
    }
}

pub(crate) fn check_index(index: usize, len: usize) -> Result<(), Error> {
    if index < len { Ok(()) } else { Err(Error::OutOfRange { index, len }) }
}
