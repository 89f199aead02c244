//! Memory that is shared with other code: a user's `Vec` or slice, and pointers for vendor libraries.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use vicugna_kernel::Element;
use vicugna_runtime::backend::Allocation;
use vicugna_runtime::{Access, Backend, Error, NativeCall, Owner, Queue, Region, Worker, lock};

use crate::validity::validated;
use crate::{Array, Buffer, Collection, OnDevice, Shape, Transfer};

struct VecMemory<T> {
    values: Mutex<Vec<T>>,
    address: usize,
}

impl<T: Element> Allocation for VecMemory<T> {
    fn address(&self) -> u64 {
        self.address as u64
    }

    fn is_zeroed(&self) -> bool {
        false
    }
}

impl<T: Element, B: Backend> Buffer<T, B> {
    /// A buffer that holds `values`. On a CPU, kernels work in the vector's own memory.
    pub fn from_vec(queue: &Queue<B>, mut values: Vec<T>) -> Result<Self, Error> {
        if !queue.device().info().shares_host_memory {
            return queue.upload(&values);
        }
        let () = T::ALIGNED;
        let (shape, bytes) = (Array::new(values.len()), size_of_val(&values[..]));
        let address = values.as_mut_ptr().expose_provenance();
        let memory = Arc::new(VecMemory { values: Mutex::new(values), address });
        // SAFETY: the device is the host, and views of a plain array need only its elements' alignment.
        let region = unsafe { Owner::adopt(queue.device().raw(), memory, bytes) };
        Ok(Self { region, shape, location: PhantomData })
    }

    /// Waits for the queue, and returns the elements: in the vector that [`Self::from_vec`] took,
    /// if the buffer works in it.
    pub fn into_vec(self, queue: &Queue<B>) -> Result<Vec<T>, Error> {
        let memory = self.region.allocation().map(|memory| memory as &dyn Any);
        let Some(memory) = memory.and_then(<dyn Any>::downcast_ref::<VecMemory<T>>) else {
            return queue.download(&self);
        };
        queue.wait()?;
        // SAFETY: the memory is the host's, and this function owns the buffer.
        unsafe { validated::<T>(self.region.acquire(Access::Update)?.cast(), self.len())? };
        Ok(std::mem::take(&mut lock(&memory.values)))
    }
}

impl<S: Shape, B: Backend> Collection<S, B, OnDevice> {
    /// Its address on the device, which `call` may read.
    pub fn address<'a>(&'a self, call: &mut NativeCall<'a, B>) -> u64 {
        // SAFETY: `self` is borrowed for as long as the call.
        unsafe { call.push(&self.region, Access::Read) }
    }

    /// Its address on the device, which `call` may read and write.
    pub fn address_mut<'a>(&'a mut self, call: &mut NativeCall<'a, B>) -> u64 {
        // SAFETY: `self` is borrowed exclusively for as long as the call.
        unsafe { call.push(&self.region, Access::Update) }
    }
}

struct SliceMemory(usize);

impl Allocation for SliceMemory {
    fn address(&self) -> u64 {
        self.0 as u64
    }

    fn is_zeroed(&self) -> bool {
        false
    }
}

/// Ends a loan when its scope does, by a panic too.
struct Loan(Arc<Region>);

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.recall();
    }
}

impl<T: Element, B: Backend> Buffer<T, B> {
    /// Lends `values` to `work` as a buffer, and then waits for all that uses it and for the queue.
    /// On a CPU, kernels work in the slice itself. After an error its contents are unspecified.
    pub fn with_slice<R>(
        queue: &Queue<B>,
        values: &mut [T],
        work: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let is_in_place = can_lend(queue);
        let mut buffer = if is_in_place {
            // SAFETY: the loan below ends before the slice's exclusive borrow.
            unsafe { Self::borrowing(queue, values.as_mut_ptr(), values.len()) }
        } else {
            queue.upload(values)?
        };
        let loan = Loan(buffer.region.clone());
        let result = work(&mut buffer)?;
        if !Arc::ptr_eq(&loan.0, &buffer.region) {
            return Err(Error::LoanEscaped);
        }
        if is_in_place {
            queue.wait()?;
            // SAFETY: the memory is the host's, and only the verdict is used.
            unsafe { buffer.region.acquire(Access::Read)? };
        } else {
            values.copy_from_slice(&queue.download(&buffer)?);
        }
        Ok(result)
    }

    /// Lends `values` to `work` as a buffer that is only read, and then waits for the queue. On a
    /// CPU, kernels read the slice itself, so this also waits for all other work that uses it.
    pub fn with_shared_slice<R>(
        queue: &Queue<B>,
        values: &[T],
        work: impl FnOnce(&Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let buffer = if can_lend(queue) {
            // SAFETY: the loan below ends before the slice's borrow, and nothing writes a `&Buffer`.
            unsafe { Self::borrowing(queue, values.as_ptr(), values.len()) }
        } else {
            queue.upload(values)?
        };
        let _loan = Loan(buffer.region.clone());
        let result = work(&buffer)?;
        // A host task cannot wait for its own queue, and need not, as it has made a copy.
        if !Worker::is_current() {
            queue.wait()?;
        }
        Ok(result)
    }

    /// A buffer in the host's memory at `start`.
    ///
    /// # Safety
    /// The queue's device is the host. The `len` elements stay valid for all that is done with the
    /// buffer until its region is recalled.
    unsafe fn borrowing(queue: &Queue<B>, start: *const T, len: usize) -> Self {
        let () = T::ALIGNED;
        let memory = Arc::new(SliceMemory(start.expose_provenance()));
        // SAFETY: the device is the host, and views of a plain array need only its elements' alignment.
        let region = unsafe { Owner::borrow(queue.device().raw(), memory, len * size_of::<T>()) };
        Self { region, shape: Array::new(len), location: PhantomData }
    }
}

/// Whether kernels can work in a slice itself. A host task cannot wait for its own queue, and so
/// could not end the loan.
fn can_lend<B: Backend>(queue: &Queue<B>) -> bool {
    queue.device().info().shares_host_memory && !Worker::is_current()
}
