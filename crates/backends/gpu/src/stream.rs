//! Streams.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use vicugna_runtime::backend::{
    Allocation, Launch, Launcher, Marker, NativeJob, Pitched, Plan, Stream, Timing,
};
use vicugna_runtime::{Error, Space, lock};

use crate::Driver;
use crate::device::Gpu;
use crate::event::{GpuEvent, hold_back};
use crate::gather::{Command, Gathered, HeldLaunch, HeldMarker, Transfer};
use crate::memory::Memory;
use crate::reports::Reports;

/// A larger copy is never held back, so that the GPU's own engine does it beside other kernels.
const MAX_HELD_COPY: usize = 1 << 20;

pub struct GpuStream<D: Driver> {
    gpu: Arc<Gpu<D>>,
    handle: D::Stream,
    /// The words for which threads compete when they fail or print.
    claim: Memory<D>,
    reports: Reports<D>,
    /// Fills of new memory, which the next launch may make needless.
    fills: Vec<Transfer>,
    is_gathering: bool,
    gathered: Arc<Mutex<Gathered<D>>>,
}

impl<D: Driver> GpuStream<D> {
    pub fn new(gpu: Arc<Gpu<D>>) -> Result<Self, Error> {
        let claim = Memory::new(gpu.clone(), Space::Device, size_of::<[u64; 2]>())?;
        let handle = gpu.driver.create_stream()?;
        // SAFETY: dropping the stream submits all commands before it gives up the handle and the words.
        let gathered = unsafe { Gathered::new(gpu.clone(), handle, claim.address()) };
        let mut stream = Self {
            handle,
            claim,
            reports: Reports::new(gpu.clone()),
            fills: Vec::new(),
            is_gathering: false,
            gathered: Arc::new(Mutex::new(gathered)),
            gpu,
        };
        // SAFETY: only this stream uses the words, and freeing them waits for the device.
        unsafe { stream.zero(stream.claim.address(), size_of::<[u64; 2]>())? };
        Ok(stream)
    }

    /// Submits or holds the fills that were put off.
    fn do_fills(&mut self) -> Result<(), Error> {
        while let Some(&fill) = self.fills.last() {
            // SAFETY: the caller of `zero_for_next` has vouched for the memory.
            unsafe { self.pass_on(Command::Transfer(fill))? };
            self.fills.pop();
        }
        Ok(())
    }

    /// Hands all work so far to the driver.
    fn submit_all(&mut self) -> Result<(), Error> {
        self.do_fills()?;
        let mut gathered = lock(&self.gathered);
        gathered.submit();
        gathered.check()
    }

    /// # Safety
    /// The memory stays allocated and free of races until the work is done.
    unsafe fn transfer(&mut self, transfer: Transfer) -> Result<(), Error> {
        self.do_fills()?;
        // SAFETY: the caller vouches for the memory.
        unsafe { self.pass_on(Command::Transfer(transfer)) }
    }

    /// Holds a command back, or submits it after all that was.
    ///
    /// # Safety
    /// The memory that it names stays allocated and free of races until it is done.
    unsafe fn pass_on(&mut self, command: Command<D>) -> Result<(), Error> {
        let can_be_held = match &command {
            Command::Transfer(transfer) => {
                transfer.from.is_none() || transfer.bytes <= MAX_HELD_COPY
            }
            // A driver refuses a kernel at its first launch if at all, and the caller learns of that at once.
            Command::Launch(launch) => launch.kernel.has_run.load(Relaxed),
        };
        let mut gathered = lock(&self.gathered);
        if self.is_gathering && can_be_held {
            // SAFETY: the caller vouches for the memory.
            unsafe { gathered.push(command) };
            return Ok(());
        }
        gathered.submit();
        gathered.check()?;
        let driver = &self.gpu.driver;
        // SAFETY: the handle and the claim are this stream's own, and the caller vouches for the other memory.
        unsafe {
            match command {
                Command::Transfer(transfer) => transfer.submit(driver, self.handle),
                Command::Launch(launch) => {
                    let run = launch.run(self.claim.address());
                    driver.launch(self.handle, &launch.kernel.function, &run)?;
                    if !can_be_held {
                        launch.kernel.has_run.store(true, Relaxed);
                    }
                    Ok(())
                }
            }
        }
    }
}

impl<D: Driver> Drop for GpuStream<D> {
    fn drop(&mut self) {
        lock(&self.gathered).submit();
        // SAFETY: the handle is this stream's own, and no command is left that would use it.
        unsafe { self.gpu.driver.destroy_stream(self.handle) }
    }
}

impl<D: Driver> Stream for GpuStream<D> {
    unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.transfer(Transfer { from: Some(from), to, bytes }) }
    }

    unsafe fn copy_rows(
        &mut self,
        from: Pitched,
        to: Pitched,
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        if rows == 1 || from.pitch.max(to.pitch) > i32::MAX as usize {
            // SAFETY: the caller vouches for the memory.
            return unsafe { self.copy_each_row([from, to], bytes, rows) };
        }
        self.submit_all()?;
        // SAFETY: the handle is this stream's own, and the caller vouches for the memory.
        unsafe { self.gpu.driver.copy_rows(self.handle, [from, to], bytes, rows) }
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.transfer(Transfer { from: None, to, bytes }) }
    }

    unsafe fn zero_for_next(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        self.fills.push(Transfer { from: None, to, bytes });
        Ok(())
    }

    fn gather(&mut self, is_on: bool) {
        self.is_gathering = is_on;
        if !is_on {
            lock(&self.gathered).submit();
        }
    }

    fn call(&mut self, _: u64, job: NativeJob) -> Result<(), Error> {
        self.submit_all()?;
        self.gpu.driver.call(self.handle, job)
    }

    fn native_handle(&self) -> Option<usize> {
        Some(self.gpu.driver.interop()?.handle_of(self.handle))
    }

    fn record(&mut self, timing: Timing) -> Result<Arc<dyn Marker>, Error> {
        self.do_fills()?;
        if timing == Timing::Off
            && let Some(marker) = HeldMarker::after(&self.gathered)
        {
            return Ok(Arc::new(marker));
        }
        self.submit_all()?;
        // SAFETY: the handle is this stream's own.
        Ok(Arc::new(unsafe { GpuEvent::record(self.gpu.clone(), self.handle, timing)? }))
    }

    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        // Work that is already done need not end a run of held work.
        if self.is_gathering && marker.is_reached() {
            return marker.wait();
        }
        self.submit_all()?;
        // SAFETY: the handle is this stream's own.
        unsafe { hold_back(&self.gpu.driver, self.handle, marker) }
    }

    fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        lock(&self.gathered).retire(ticket);
        self.reports.take(ticket)
    }
}

impl<D: Driver> Launcher for GpuStream<D> {
    fn prepare(&mut self, plan: Plan) -> Result<(), Error> {
        self.gpu.plan(plan, self.gpu.traced(plan)?, None).map(drop)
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
        let arguments = traced.constants.complete(arguments.words());
        let (grid, kernel) = self.gpu.plan(plan, traced, Some(&arguments))?;
        if grid.blocks.count() == Some(0) {
            return Ok(());
        }
        // If the launch fails or is refused, the runtime poisons what it was to write.
        self.fills.retain(|fill| !traced.overwrites(&arguments, fill.to, fill.bytes));
        self.do_fills()?;
        let [failure, printed] = self.reports.lend(ticket, kernel)?;
        if kernel.prints {
            // SAFETY: the second word is this stream's own.
            unsafe { self.zero(self.claim.address() + 8, 8)? };
        }
        let launch = HeldLaunch { kernel, grid, arguments, ticket, failure, printed };
        // SAFETY: the records are this launch's own, and the caller vouches for the other memory.
        unsafe { self.pass_on(Command::Launch(launch)) }
    }
}
