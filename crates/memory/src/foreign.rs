//! Memory that is shared with other code: a user's `Vec`, and pointers for vendor libraries.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use vicugna_kernel::Element;
use vicugna_runtime::backend::Allocation;
use vicugna_runtime::{Access, Backend, Error, NativeCall, Owner, Queue, lock};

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
        let region = unsafe { Owner::adopt(queue.device(), memory, bytes) };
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
        unsafe { self.region.acquire(Access::Update)? };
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
