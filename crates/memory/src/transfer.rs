//! Copies, as methods of a queue.

use vicugna_kernel::Element;
use vicugna_runtime::backend::Pitched;
use vicugna_runtime::{Access, Backend, Error, Queue, Space};

use crate::nd::Plane;
use crate::sealed::Sealed;
use crate::validity::validated;
use crate::{
    Array, Buffer, Collection, HostBuffer, Location, NdArray, OnDevice, OnHost, Shape, SubView,
    pageable,
};

/// A fill starts from about this much on the host, and doubles it on the device.
const SEED_BYTES: usize = 1 << 16;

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

    /// Enqueues setting every element to `value`.
    fn fill<T: Element, L: Location>(
        &self,
        array: &mut Collection<Array<T>, B, L>,
        value: T,
    ) -> Result<(), Error>;

    /// Enqueues a copy between two boxes of one extent, each on the host or on the device.
    fn copy_box<T: Element, L: Location, M: Location, const D: usize>(
        &self,
        from: SubView<&NdArray<T, B, L, D>, D>,
        to: SubView<&mut NdArray<T, B, M, D>, D>,
    ) -> Result<(), Error>;

    /// Enqueues setting every element of a box to `value`.
    fn fill_box<T: Element, L: Location, const D: usize>(
        &self,
        to: SubView<&mut NdArray<T, B, L, D>, D>,
        value: T,
    ) -> Result<(), Error>;

    /// A copy on this device of a collection of any device and backend. Between GPUs it goes
    /// directly if the driver allows. Otherwise the host waits for the work that writes `from`.
    fn import<S: Shape, C: Backend, L: Location>(
        &self,
        from: &Collection<S, C, L>,
    ) -> Result<Collection<S, B, OnDevice>, Error>;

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

    /// Enqueues a copy to the host, and does not wait for it.
    fn fetch<S: Shape>(
        &self,
        device: &Collection<S, B, OnDevice>,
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

impl<S: Shape, C: Backend, L: Location> Collection<S, C, L> {
    /// Whether it is in a GPU's memory, from which `queue` can copy directly.
    #[doc(hidden)]
    pub fn is_peer_of<B: Backend>(&self, queue: &Queue<B>) -> bool {
        !queue.device().info().shares_host_memory
            && !self.region.is_on_host()
            && queue.raw().reaches(&self.region)
    }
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
        unsafe { self.raw().copy(&from.region, &to.region) }
    }

    fn zero<S: Shape, L: Location>(
        &self,
        collection: &mut Collection<S, B, L>,
    ) -> Result<(), Error> {
        S::check_zeros()?;
        // SAFETY: the collection is borrowed exclusively, and zeros are valid in it.
        unsafe { self.raw().zero(&collection.region) }
    }

    fn fill<T: Element, L: Location>(
        &self,
        array: &mut Collection<Array<T>, B, L>,
        value: T,
    ) -> Result<(), Error> {
        let seed_len = array.len().min(SEED_BYTES.div_ceil(size_of::<T>().max(1)));
        let seed = HostBuffer::from_slice(self.device(), &vec![value; seed_len])?;
        let (mut done, bytes) = (seed.bytes(), array.bytes());
        // SAFETY: the array is borrowed exclusively, and each copy reads only what is done.
        unsafe {
            self.raw().transfer(
                Some(&seed.region),
                (&array.region, Access::Overwrite),
                bytes,
                Box::new(move |stream, seed, to| {
                    stream.copy(seed, to, done)?;
                    while done < bytes {
                        stream.copy(to, to + done as u64, done.min(bytes - done))?;
                        done *= 2;
                    }
                    Ok(())
                }),
            )
        }
    }

    fn copy_box<T: Element, L: Location, M: Location, const D: usize>(
        &self,
        from: SubView<&NdArray<T, B, L, D>, D>,
        to: SubView<&mut NdArray<T, B, M, D>, D>,
    ) -> Result<(), Error> {
        let planes = from.place.planes(&to.place, size_of::<T>())?;
        let bytes = planes.iter().map(|plane| plane.bytes * plane.rows).sum();
        let is_whole = to.place.extent == to.array.extent();
        let target = (&*to.array.region, if is_whole { Access::Overwrite } else { Access::Update });
        let at = |start: u64, rows: Pitched| Pitched { address: start + rows.address, ..rows };
        // SAFETY: each box lies inside its array, and the target is borrowed exclusively.
        unsafe {
            self.raw().transfer(
                Some(&from.array.region),
                target,
                bytes,
                Box::new(move |stream, source, target| {
                    planes.into_iter().try_for_each(|Plane { from, to, bytes, rows }| {
                        stream.copy_rows(at(source, from), at(target, to), bytes, rows)
                    })
                }),
            )
        }
    }

    fn fill_box<T: Element, L: Location, const D: usize>(
        &self,
        to: SubView<&mut NdArray<T, B, L, D>, D>,
        value: T,
    ) -> Result<(), Error> {
        let extent = to.place.extent;
        let values = Buffer::repeat(self, value, extent.iter().product())?;
        self.copy_box(NdArray::new(values, extent)?.sub_view(extent.map(|side| 0..side))?, to)
    }

    fn import<S: Shape, C: Backend, L: Location>(
        &self,
        from: &Collection<S, C, L>,
    ) -> Result<Collection<S, B, OnDevice>, Error> {
        if from.is_peer_of(self) {
            let to = Collection::allocate_on(self, from.shape)?;
            // SAFETY: the queue reaches `from`, and `to` is new, on its device and of the same shape.
            unsafe { self.raw().copy_from_peer(&from.region, &to.region)? };
            return Ok(to);
        }
        let fetch = || copied::<S, C, L, OnHost>(&Queue::new(from.device())?, from);
        let fetched = (!from.region.is_on_host()).then(fetch).transpose()?;
        let source = fetched.as_ref().map_or(&from.region, |fetched| &fetched.region);
        let host = Collection::allocate(self.device(), from.shape)?;
        // SAFETY: the host can address both, and they have one shape. `host` is new and is
        // overwritten at once, and the borrow of `from` keeps writers away.
        unsafe {
            let start = source.acquire(Access::Read)?;
            host.region.acquire(Access::Overwrite)?.copy_from_nonoverlapping(start, host.bytes());
        }
        self.to_device(host)
    }

    fn to_device<S: Shape>(
        &self,
        host: Collection<S, B, OnHost>,
    ) -> Result<Collection<S, B, OnDevice>, Error> {
        if host.is_shared_with(self.device()) { Ok(host.relabel()) } else { copied(self, &host) }
    }

    fn to_host<S: Shape>(
        &self,
        device: Collection<S, B, OnDevice>,
    ) -> Result<Collection<S, B, OnHost>, Error> {
        if device.region.is_on_host() { Ok(device.relabel()) } else { copied(self, &device) }
    }

    fn fetch<S: Shape>(
        &self,
        device: &Collection<S, B, OnDevice>,
    ) -> Result<Collection<S, B, OnHost>, Error> {
        copied(self, device)
    }

    fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T, B>, Error> {
        if pageable::goes_in_pieces(self, size_of_val(values)) {
            return pageable::upload(self, values);
        }
        self.to_device(HostBuffer::from_slice(self.device(), values)?)
    }

    fn download<T: Element>(&self, buffer: &Buffer<T, B>) -> Result<Vec<T>, Error> {
        if !buffer.region.is_on_host() {
            if pageable::goes_in_pieces(self, buffer.bytes()) {
                return pageable::download(self, buffer);
            }
            let host: HostBuffer<T, B> = copied(self, buffer)?;
            self.wait()?;
            return to_vec(host.read()?);
        }
        self.wait()?;
        // SAFETY: the host can address the buffer, whose borrow keeps writers away.
        let values = unsafe {
            let first = validated(buffer.region.acquire(Access::Read)?.cast(), buffer.len())?;
            std::slice::from_raw_parts(first, buffer.len())
        };
        to_vec(values)
    }
}

/// An empty vector. Where `Vec::with_capacity` would abort, this is an error.
pub(crate) fn vec_with_room<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    let bytes = len as u128 * size_of::<T>() as u128;
    values.try_reserve_exact(len).map_err(|_| Space::Host.out_of_memory(bytes))?;
    Ok(values)
}

pub(crate) fn to_vec<T: Copy>(values: &[T]) -> Result<Vec<T>, Error> {
    let mut copy = vec_with_room(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}
