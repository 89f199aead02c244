//! Streams and events.

use std::any::Any;
use std::sync::Arc;

use vicugna_codegen::cpp::Grids;
use vicugna_kernel::launch::TracedKernel;
use vicugna_runtime::backend::{Allocation, Launch, Launcher, Marker, Stream};
use vicugna_runtime::{Backend, Error, Space};
use vicugna_workdiv::Grid;

use crate::device::Gpu;
use crate::memory::Memory;
use crate::reports::Reports;
use crate::{Driver, Handle};

pub struct GpuStream<D: Driver> {
    gpu: Arc<Gpu<D>>,
    handle: Handle,
    /// The words for which threads compete when they fail or print.
    claim: Memory<D>,
    reports: Reports<D>,
}

impl<D: Driver> GpuStream<D> {
    pub fn new(gpu: Arc<Gpu<D>>) -> Result<Self, Error> {
        let claim = Memory::new(gpu.clone(), Space::Device, size_of::<[u64; 2]>())?;
        let mut stream = Self {
            handle: gpu.driver.create_stream()?,
            claim,
            reports: Reports::new(gpu.clone()),
            gpu,
        };
        // SAFETY: only this stream uses the words, and freeing them waits for the device.
        unsafe { stream.zero(stream.claim.address(), size_of::<[u64; 2]>())? };
        Ok(stream)
    }
}

impl<D: Driver> Drop for GpuStream<D> {
    fn drop(&mut self) {
        // SAFETY: the handle is this stream's own.
        unsafe { self.gpu.driver.destroy_stream(self.handle) }
    }
}

impl<D: Driver> Stream for GpuStream<D> {
    unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        unsafe { self.gpu.driver.copy(self.handle, from, to, bytes) }
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        unsafe { self.gpu.driver.zero(self.handle, to, bytes) }
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>, Error> {
        let event = GpuEvent { handle: self.gpu.driver.create_event()?, gpu: self.gpu.clone() };
        // SAFETY: both handles are alive.
        unsafe { self.gpu.driver.record_event(event.handle, self.handle)? };
        Ok(Arc::new(event))
    }

    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        match (&**marker as &dyn Any).downcast_ref::<GpuEvent<D>>() {
            // SAFETY: both handles are alive, and the driver lets the event be destroyed afterwards.
            Some(event) => unsafe { self.gpu.driver.wait_for_event(self.handle, event.handle) },
            None => marker.wait(),
        }
    }

    fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        self.reports.take(ticket)
    }
}

impl<B: Backend<Program = TracedKernel>, D: Driver> Launcher<B> for GpuStream<D> {
    unsafe fn launch(&mut self, launch: Launch<TracedKernel>) -> Result<(), Error> {
        let Launch { name, program, work_div, arguments, ticket } = launch;
        let grids = work_div.exact().map_or(Grids::COVERING, Grids::of);
        let refused = |cause| Error::WorkDiv { kernel: name, cause };
        let cover = |len| Grid::covering(len, grids.threads[2], 1, self.gpu.limits.blocks.0[2]);
        // The block's shape goes into the code, so it is checked before the kernel's own limits.
        let grid = work_div.resolve(&self.gpu.limits, cover).map_err(refused)?;
        let kernel = self.gpu.compiled(name, program, grids)?;
        grid.check(&kernel.limits).map_err(refused)?;
        assert_eq!(arguments.words().len(), kernel.params, "the task of `{name}` was made by hand");
        if grid.blocks.count() == Some(0) {
            return Ok(());
        }
        let (claim, [failure, log]) = (self.claim.address(), self.reports.lend(ticket, &kernel)?);
        if kernel.prints {
            // SAFETY: the second word is this stream's own.
            unsafe { self.zero(claim + 8, 8)? };
        }
        let words = [
            arguments.words(),
            &[grid.elements as u64, grid.shared_bytes as u64, ticket, claim, failure, log],
        ]
        .concat();
        // SAFETY: the words are those that the writer declares, and the caller vouches for the memory.
        unsafe { self.gpu.driver.launch(self.handle, kernel.function, &grid, &words) }
    }
}

struct GpuEvent<D: Driver> {
    gpu: Arc<Gpu<D>>,
    handle: Handle,
}

impl<D: Driver> Marker for GpuEvent<D> {
    fn wait(&self) -> Result<(), Error> {
        // SAFETY: the handle is this event's own.
        unsafe { self.gpu.driver.synchronize_event(self.handle) }
    }

    fn is_reached(&self) -> bool {
        // SAFETY: the handle is this event's own.
        unsafe { !self.gpu.driver.is_event_pending(self.handle) }
    }
}

impl<D: Driver> Drop for GpuEvent<D> {
    fn drop(&mut self) {
        // SAFETY: the handle is this event's own.
        unsafe { self.gpu.driver.destroy_event(self.handle) }
    }
}
