//! Streams that run their work on the caller's thread, or on one of their own.

use std::collections::VecDeque;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use vicugna_runtime::backend::{Launch, Launcher, Marker, Stream};
use vicugna_runtime::{Backend, Error, lock};
use vicugna_workdiv::Limits;

use crate::{CpuDevice, Executor, HostProgram};

/// Far above any GPU's, so that a size that cannot work is refused rather than exhausting memory.
const LIMITS: Limits = Limits { threads_per_block: 1 << 14, shared_bytes: 1 << 26, ..Limits::NONE };

type Job = Box<dyn FnOnce() + Send>;

pub struct CpuStream<E> {
    device: Arc<CpuDevice<E>>,
    /// The stream's own thread, which ends when this is dropped.
    worker: Option<mpsc::Sender<Job>>,
    /// The launches that failed, by ticket.
    faults: Arc<Mutex<VecDeque<(u64, Error)>>>,
}

fn thread_error(error: impl ToString) -> Error {
    Error::Driver { call: "a queue's thread", message: error.to_string() }
}

impl<E: Executor> CpuStream<E> {
    pub fn new(device: Arc<CpuDevice<E>>, is_inline: bool) -> Result<Self, Error> {
        let spawn = || {
            let (sender, jobs) = mpsc::channel::<Job>();
            let thread = std::thread::Builder::new()
                .name("vicugna-queue".into())
                .stack_size(crate::STACK_BYTES);
            thread.spawn(move || jobs.into_iter().for_each(|job| job())).map(|_| sender)
        };
        let worker = (!is_inline).then(spawn).transpose().map_err(thread_error)?;
        Ok(Self { device, worker, faults: Arc::default() })
    }

    fn run(&self, job: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        match &self.worker {
            Some(worker) => worker.send(Box::new(job)).map_err(thread_error),
            None => {
                job();
                Ok(())
            }
        }
    }
}

impl<E: Executor> Stream for CpuStream<E> {
    unsafe fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        self.run(move || unsafe {
            pointer::<u8>(to as usize).copy_from(pointer(from as usize), bytes)
        })
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's.
        self.run(move || unsafe { pointer::<u8>(to as usize).write_bytes(0, bytes) })
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>, Error> {
        let marker = Arc::new(Flag(OnceLock::new()));
        let flag = marker.clone();
        self.run(move || *flag.0.get_or_init(|| ()))?;
        Ok(marker)
    }

    fn wait_for(&mut self, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        let marker = marker.clone();
        // A flag's wait cannot fail.
        self.run(move || drop(marker.wait()))
    }

    fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        lock(&self.faults).pop_front_if(|fault| fault.0 == ticket).map(|fault| fault.1)
    }
}

impl<B: Backend<Program: HostProgram>, E: Executor> Launcher<B> for CpuStream<E> {
    unsafe fn launch(&mut self, launch: Launch<B::Program>) -> Result<(), Error> {
        let Launch { name, program, work_div, arguments, ticket } = launch;
        let grid = work_div.resolve(&LIMITS, |len| B::Program::cover(len, self.device.cover(len)));
        let grid = grid.map_err(|cause| Error::WorkDiv { kernel: name, cause })?;
        let kernel = program.prepare(name)?;
        let (device, faults) = (self.device.clone(), self.faults.clone());
        self.run(move || {
            // SAFETY: `resolve` checked the grid, and the caller vouches for the memory.
            if let Err(fault) = unsafe { device.run::<B::Program>(&kernel, &grid, &arguments) } {
                lock(&faults).push_back((ticket, fault));
            }
        })
    }
}

struct Flag(OnceLock<()>);

impl Marker for Flag {
    fn wait(&self) -> Result<(), Error> {
        self.0.wait();
        Ok(())
    }

    fn is_reached(&self) -> bool {
        self.0.get().is_some()
    }
}
