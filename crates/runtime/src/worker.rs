//! Threads that run jobs in order.

use std::cell::Cell;
use std::sync::mpsc;

use crate::Error;

/// The stack of a thread that runs kernels. Lanes make their frames large.
pub const STACK_BYTES: usize = 16 << 20;

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// A thread, which ends when this is dropped and its jobs are done.
pub struct Worker(mpsc::Sender<Box<dyn FnOnce() + Send>>);

fn failed(error: impl ToString) -> Error {
    Error::Driver { call: "a queue's thread", message: error.to_string() }
}

impl Worker {
    /// Starts the thread.
    pub fn spawn() -> Result<Self, Error> {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        let thread = std::thread::Builder::new().name("vicugna-queue".into());
        let run = move || {
            IS_WORKER.set(true);
            jobs.into_iter().for_each(|job| job());
        };
        thread.stack_size(STACK_BYTES).spawn(run).map(|_| Self(sender)).map_err(failed)
    }

    /// Runs `job` after all earlier ones.
    pub fn run(&self, job: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        self.0.send(Box::new(job)).map_err(failed)
    }

    /// Whether the caller is a job on such a thread, as a host task is.
    pub fn is_current() -> bool {
        IS_WORKER.get()
    }
}
