//! Streams that run their work on the caller's thread, or on one of their own.

use std::any::Any;
use std::collections::VecDeque;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use vicugna_runtime::backend::{
    Launch, Launcher, Marker, NativeJob, Pitched, Plan, Stream, Timing,
};
use vicugna_runtime::{Error, Worker, lock};
use vicugna_workdiv::{Grid, Limits};

use crate::{CpuDevice, Executor, HostProgram};

/// Far above any GPU's, so that a size that cannot work is refused rather than exhausting memory.
pub const LIMITS: Limits =
    Limits { threads_per_block: 1 << 14, shared_bytes: 1 << 26, ..Limits::NONE };

/// A copy of this size takes about a microsecond.
const BRIEF_BYTES: usize = 32 << 10;

pub struct CpuStream<E, P> {
    device: Arc<CpuDevice<E, P>>,
    worker: Option<Worker>,
    /// The jobs that the worker has not finished.
    backlog: Arc<AtomicUsize>,
    /// The launches that failed, by ticket.
    faults: Arc<Mutex<VecDeque<(u64, Error)>>>,
}

impl<E: Executor, P: HostProgram> CpuStream<E, P> {
    pub fn new(device: Arc<CpuDevice<E, P>>, is_inline: bool) -> Result<Self, Error> {
        let worker = (!is_inline).then(Worker::spawn).transpose()?;
        Ok(Self { device, worker, backlog: Arc::default(), faults: Arc::default() })
    }

    /// The kernel of a launch, and its grid.
    fn resolve(&self, plan: Plan) -> Result<(P::Prepared, Grid), Error> {
        let kernel = P::prepare(plan.name, plan.program)?;
        let has_shared_memory = || plan.work_div.shared_bytes(1) > 0 || P::declares_shared(&kernel);
        let cover = |len| match plan.work_div.is_upper_bound() {
            true => self.device.cover_up_to(len),
            false => self.device.cover(len, has_shared_memory),
        };
        let grid = plan.work_div.resolve(&LIMITS, |len| P::cover(len, cover(len)));
        let grid = grid.map_err(|cause| Error::WorkDiv { kernel: plan.name, cause })?;
        Ok((kernel, grid))
    }

    /// A job that `is_brief` costs less than waking the worker.
    fn run(&self, is_brief: bool, job: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        let is_due = is_brief && self.backlog.load(Ordering::Acquire) == 0;
        let Some(worker) = self.worker.as_ref().filter(|_| !is_due) else {
            job();
            return Ok(());
        };
        let backlog = self.backlog.clone();
        backlog.fetch_add(1, Ordering::Relaxed);
        worker.run(move || {
            job();
            backlog.fetch_sub(1, Ordering::Release);
        })
    }
}

impl<E: Executor, P: HostProgram> Stream for CpuStream<E, P> {
    unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        self.run(bytes <= BRIEF_BYTES, move || unsafe {
            pointer::<u8>(to as usize).copy_from(pointer(from as usize), bytes)
        })
    }

    unsafe fn copy_rows(
        &mut self,
        from: Pitched,
        to: Pitched,
        bytes: usize,
        rows: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's.
        let copy = move |row| unsafe {
            pointer::<u8>(to.row(row) as usize).copy_from(pointer(from.row(row) as usize), bytes)
        };
        self.run(false, move || (0..rows).for_each(copy))
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        self.run(bytes <= BRIEF_BYTES, move || unsafe {
            pointer::<u8>(to as usize).write_bytes(0, bytes)
        })
    }

    fn call(&mut self, ticket: u64, job: NativeJob) -> Result<(), Error> {
        let faults = self.faults.clone();
        self.run(false, move || {
            if let Err(fault) = job(0) {
                lock(&faults).push_back((ticket, fault));
            }
        })
    }

    fn is_synchronous(&self) -> bool {
        self.worker.is_none()
    }

    fn record(&mut self, timing: Timing) -> Result<Arc<dyn Marker>, Error> {
        let marker = Arc::new(Flag(OnceLock::new()));
        let flag = marker.clone();
        self.run(true, move || _ = flag.0.set((timing == Timing::On).then(Instant::now)))?;
        Ok(marker)
    }

    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        let marker = marker.clone();
        // A flag's wait cannot fail.
        self.run(marker.is_reached(), move || drop(marker.wait()))
    }

    fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        lock(&self.faults).pop_front_if(|fault| fault.0 == ticket).map(|fault| fault.1)
    }
}

impl<E: Executor, P: HostProgram> Launcher for CpuStream<E, P> {
    fn prepare(&mut self, plan: Plan) -> Result<(), Error> {
        self.resolve(plan).map(drop)
    }

    unsafe fn launch(&mut self, launch: Launch) -> Result<(), Error> {
        let Launch { plan, arguments, ticket } = launch;
        let (kernel, grid) = self.resolve(plan)?;
        let is_brief = plan.work_div.is_brief() && grid.blocks.count() <= Some(1)
            || P::is_short(&kernel, &grid);
        let (device, faults) = (self.device.clone(), self.faults.clone());
        self.run(is_brief, move || {
            // SAFETY: `resolve` checked the grid, and the caller vouches for the memory.
            if let Err(fault) = unsafe { device.run(&kernel, &plan, &grid, &arguments) } {
                lock(&faults).push_back((ticket, fault));
            }
        })
    }
}

/// Set when it is reached, to the time if that was asked for.
struct Flag(OnceLock<Option<Instant>>);

impl Marker for Flag {
    fn wait(&self) -> Result<(), Error> {
        self.0.wait();
        Ok(())
    }

    fn is_reached(&self) -> bool {
        self.0.get().is_some()
    }

    fn elapsed_since(&self, start: &dyn Marker) -> Result<Duration, Error> {
        let time =
            |flag: Option<&Self>| flag.and_then(|flag| *flag.0.get()?).ok_or(Error::NotRecorded);
        Ok(time(Some(self))?.saturating_duration_since(time((start as &dyn Any).downcast_ref())?))
    }
}
