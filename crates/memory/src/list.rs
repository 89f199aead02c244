//! Lists: vectors of bounded size, whose length stays on the device.

use std::fmt;
use std::marker::PhantomData;

use vicugna_kernel::__private::count_offset;
use vicugna_kernel::Element;
use vicugna_runtime::{Access, Backend, Error, Queue};

use crate::sealed::Sealed;
use crate::{Array, Collection, HostBuffer, OnDevice, OnHost, Part, Shape};

/// A vector of bounded size on a device. A kernel takes it as a `ListView` or a `ListViewMut`, or as
/// an `AtomicListView` to push to it. Its `len` is the room that it has.
pub type List<T, B> = Collection<Bounded<T>, B, OnDevice>;

/// The shape of a list.
#[derive(Clone, Copy, Debug)]
pub struct Bounded<T>(usize, PhantomData<T>);

impl<T> Sealed for Bounded<T> {}

impl<T: Element> Shape for Bounded<T> {
    fn count(self) -> usize {
        self.0
    }

    fn bytes(self) -> u128 {
        let () = T::ALIGNED;
        (self.0 as u128 * size_of::<T>() as u128).next_multiple_of(4) + 4
    }
}

impl<T> fmt::Display for Bounded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "room for {} elements", self.0)
    }
}

impl<T: Element, B: Backend> List<T, B> {
    /// Room for `len` elements, of which none is filled.
    pub fn unfilled(queue: &Queue<B>, len: usize) -> Result<Self, Error> {
        if u32::try_from(len).is_err() {
            return Err(Error::TooMany { count: len, limit: u32::MAX as usize });
        }
        Self::allocate_on(queue, Bounded(len, PhantomData))
    }

    /// One number on the device: how many elements were pushed, whether they fitted or not.
    /// `queue.fetch(&list.pushed())` copies it to the host without waiting.
    pub fn pushed(&self) -> Part<'_, u32, B> {
        // SAFETY: every list has this word.
        unsafe { self.part_at(count_offset::<T>(self.len()), 1) }
    }

    /// Waits for the queue, and returns the number of elements. It is an error if more were pushed
    /// than fit.
    pub fn filled(&self, queue: &Queue<B>) -> Result<usize, Error> {
        let count = self.fetch::<u32>(queue, count_offset::<T>(self.len()), 1)?.read()?[0] as usize;
        if count <= self.len() {
            Ok(count)
        } else {
            Err(Error::TooMany { count, limit: self.len() })
        }
    }

    /// Waits for the queue, and returns the elements.
    pub fn to_vec(&self, queue: &Queue<B>) -> Result<Vec<T>, Error> {
        crate::transfer::to_vec(self.fetch(queue, 0, self.filled(queue)?)?.read()?)
    }

    fn fetch<U: Element>(
        &self,
        queue: &Queue<B>,
        offset: usize,
        len: usize,
    ) -> Result<HostBuffer<U, B>, Error> {
        let host = HostBuffer::allocate(queue.device(), Array::new(len))?;
        let (to, bytes) = ((&*host.region, Access::Overwrite), host.bytes());
        // SAFETY: the range lies in the list, and the buffer is new.
        unsafe {
            queue.raw().transfer(
                Some(&self.region),
                to,
                bytes,
                Box::new(move |stream, from, to| stream.copy(from + offset as u64, to, bytes)),
            )?;
        }
        queue.wait().map(|()| host)
    }
}

impl<T: Element, B: Backend> Collection<Bounded<T>, B, OnHost> {
    /// The elements of a list that `queue.fetch` has copied to the host. This waits for that copy. It is
    /// an error if more were pushed than fit.
    pub fn read(&self) -> Result<&[T], Error> {
        let count = self.part::<u32>(count_offset::<T>(self.len()), 1)?[0] as usize;
        if count > self.len() {
            return Err(Error::TooMany { count, limit: self.len() });
        }
        self.slice(count)
    }
}
