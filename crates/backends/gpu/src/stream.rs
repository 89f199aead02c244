//! Streams.

use std::any::Any;
use std::sync::Arc;

use vicugna_runtime::backend::{
    Allocation, Launch, Launcher, Marker, NativeJob, Pitched, Plan, Stream, Timing,
};
use vicugna_runtime::{Error, Space};

use crate::device::Gpu;
use crate::event::GpuEvent;
use crate::memory::Memory;
use crate::reports::Reports;
use crate::{Driver, Run};

pub struct GpuStream<D: Driver> {
    gpu: Arc<Gpu<D>>,
    handle: D::Stream,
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

    unsafe fn copy_rows(
        &mut self,
        from: Pitched,
        to: Pitched,
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        if rows == 1 || from.pitch.max(to.pitch) > i32::MAX as usize {
            // SAFETY: the caller's.
            return unsafe { self.copy_each_row([from, to], bytes, rows) };
        }
        // SAFETY: the caller's.
        unsafe { self.gpu.driver.copy_rows(self.handle, [from, to], bytes, rows) }
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        unsafe { self.gpu.driver.zero(self.handle, to, bytes) }
    }

    fn call(&mut self, _: u64, job: NativeJob) -> Result<(), Error> {
        job(self.gpu.driver.native_stream(self.handle)?)
    }

    fn record(&mut self, timing: Timing) -> Result<Arc<dyn Marker>, Error> {
        // SAFETY: the handle is this stream's own.
        Ok(Arc::new(unsafe { GpuEvent::record(self.gpu.clone(), self.handle, timing)? }))
    }

    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        match (&**marker as &dyn Any).downcast_ref::<GpuEvent<D>>() {
            // SAFETY: both handles are alive, and the driver lets the event be reused afterwards.
            Some(event) => unsafe { self.gpu.driver.wait_for_event(self.handle, event.handle()) },
            None => marker.wait(),
        }
    }

    fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        self.reports.take(ticket)
    }
}

impl<D: Driver> Launcher for GpuStream<D> {
    fn prepare(&mut self, plan: Plan) -> Result<(), Error> {
        self.gpu.plan(plan, &*self.gpu.traced(plan)?, None).map(drop)
    }

    unsafe fn launch(&mut self, launch: Launch) -> Result<(), Error> {
        let Launch { plan, arguments, ticket } = launch;
        let name = plan.name;
        let traced = self.gpu.traced(plan)?;
        assert_eq!(
            arguments.words().len(),
            traced.arguments,
            "the task of `{name}` was made by hand"
        );
        let arguments = &traced.constants.complete(arguments.words());
        let (grid, kernel) = self.gpu.plan(plan, &traced, Some(arguments))?;
        if grid.blocks.count() == Some(0) {
            return Ok(());
        }
        let (claim, [failure, printed]) =
            (self.claim.address(), self.reports.lend(ticket, &kernel)?);
        if kernel.prints {
            // SAFETY: the second word is this stream's own.
            unsafe { self.zero(claim + 8, 8)? };
        }
        let run = Run { name, grid, arguments, ticket, claim, failure, printed };
        // SAFETY: the records are this launch's own, and the caller vouches for the other memory.
        unsafe { self.gpu.driver.launch(self.handle, &kernel.function, &run) }
    }
}
