//! Device memory and pinned host memory.

use std::sync::Arc;

use vicugna_runtime::backend::Allocation;
use vicugna_runtime::{Error, Space};

use crate::Driver;
use crate::device::Gpu;

pub struct Memory<D: Driver> {
    gpu: Arc<Gpu<D>>,
    space: Space,
    address: u64,
}

impl<D: Driver> Memory<D> {
    pub fn new(gpu: Arc<Gpu<D>>, space: Space, bytes: usize) -> Result<Self, Error> {
        Ok(Self { address: gpu.driver.allocate(space, bytes)?, gpu, space })
    }
}

impl<D: Driver> Allocation for Memory<D> {
    fn address(&self) -> u64 {
        self.address
    }

    fn is_zeroed(&self) -> bool {
        false
    }
}

impl<D: Driver> Drop for Memory<D> {
    fn drop(&mut self) {
        // SAFETY: this driver allocated the address, and queued work keeps its memory alive.
        unsafe { self.gpu.driver.free(self.space, self.address) }
    }
}
