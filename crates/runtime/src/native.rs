//! Calls to vendor libraries, as work on a queue.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::{Access, Backend, Region};

/// The buffers that a call to a vendor library uses, borrowed for `'a`. `Queue::enqueue_native`
/// orders the call among their other uses.
pub struct NativeCall<'a, B: Backend> {
    pub(crate) regions: Vec<(Arc<Region>, Access)>,
    buffers: PhantomData<&'a mut ()>,
    backend: PhantomData<fn() -> B>,
}

impl<B: Backend> NativeCall<'_, B> {
    /// One that uses no buffer yet.
    pub fn new() -> Self {
        Self { regions: Vec::new(), buffers: PhantomData, backend: PhantomData }
    }

    /// Adds a region, and gives its address.
    ///
    /// # Safety
    /// Its owner is borrowed for as long as the call: exclusively, unless it is only read.
    #[doc(hidden)]
    pub unsafe fn push(&mut self, region: &Arc<Region>, access: Access) -> u64 {
        self.regions.push((region.clone(), access));
        region.address()
    }
}

impl<B: Backend> Default for NativeCall<'_, B> {
    fn default() -> Self {
        Self::new()
    }
}
