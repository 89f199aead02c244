//! Hands work to a stream: at once, or from the queue's own thread if a host task comes first.
//!
//! A device thus never waits for the host. If it did, every driver call that waits for the whole
//! device, such as freeing memory or loading a kernel, could deadlock with a host task.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::backend::{Launcher, Marker, Plan, Timing};
use crate::{Error, Worker, lock, panic_message};

thread_local! {
    /// The address of the `Shared` whose host task this thread runs.
    static RUNS_TASK_OF: Cell<usize> = const { Cell::new(0) };
}

type Recorded = Result<Arc<dyn Marker>, Error>;

/// A marker, or the promise of one.
#[derive(Clone)]
pub enum Signal {
    Recorded(Arc<dyn Marker>),
    Promised { marker: Arc<OnceLock<Recorded>>, by: usize },
}

impl Signal {
    /// Blocks until the host tasks before it have run.
    pub fn marker(&self) -> Result<&Arc<dyn Marker>, Error> {
        match self {
            Self::Recorded(marker) => Ok(marker),
            Self::Promised { marker, .. } => marker.wait().as_ref().map_err(Error::clone),
        }
    }

    pub fn is_behind_host_task(&self) -> bool {
        matches!(self, Self::Promised { marker, .. } if marker.get().is_none())
    }

    /// Whether it lies behind the host task that is asking.
    pub fn is_behind_caller(&self) -> bool {
        self.is_behind_host_task()
            && matches!(self, Self::Promised { by, .. } if *by == RUNS_TASK_OF.get())
    }

    /// Starts any work before it that is held back.
    pub fn release(&self) {
        if !self.is_behind_host_task() {
            self.marker().iter().for_each(|marker| marker.release());
        }
    }

    pub fn is_reached(&self) -> bool {
        !self.is_behind_host_task() && self.marker().map_or(true, |marker| marker.is_reached())
    }

    pub fn wait(&self) -> Result<(), Error> {
        self.marker()?.wait()
    }
}

pub struct Relay {
    shared: Arc<Shared>,
    worker: Option<Worker>,
    is_synchronous: bool,
}

struct Shared {
    stream: Mutex<Box<dyn Launcher>>,
    /// The jobs that the worker has not finished. While there are any, new work goes behind them.
    backlog: AtomicUsize,
    /// The jobs that failed, by ticket.
    faults: Mutex<VecDeque<(u64, Error)>>,
}

impl Relay {
    pub fn new(stream: Box<dyn Launcher>) -> Self {
        let is_synchronous = stream.is_synchronous();
        let (stream, backlog) = (Mutex::new(stream), AtomicUsize::new(0));
        Self {
            shared: Arc::new(Shared { stream, backlog, faults: Mutex::default() }),
            worker: None,
            is_synchronous,
        }
    }

    fn is_clear(&self) -> bool {
        self.shared.backlog.load(Ordering::Acquire) == 0
    }

    /// Whether all work is known to be done, without a marker.
    pub fn is_done(&self) -> bool {
        self.is_synchronous && self.is_clear()
    }

    /// Runs `job` on the queue's thread, after all that is there already.
    pub fn later(&mut self, job: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        self.worker()?.run(job)
    }

    fn worker(&mut self) -> Result<&Worker, Error> {
        let worker = self.worker.take().map_or_else(Worker::spawn, Ok)?;
        Ok(self.worker.insert(worker))
    }

    fn defer(
        &mut self,
        ticket: u64,
        job: impl FnOnce(&Shared) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let shared = self.shared.clone();
        shared.backlog.fetch_add(1, Ordering::Relaxed);
        let sent = self.later(move || {
            // Were the thread to end, later work would be retired without its waits.
            let outcome =
                catch_unwind(AssertUnwindSafe(|| job(&shared))).unwrap_or_else(|payload| {
                    let message = panic_message(&*payload);
                    // Dropping it may panic too.
                    std::mem::forget(payload);
                    Err(Error::HostTask(message))
                });
            if let Err(error) = outcome {
                lock(&shared.faults).push_back((ticket, error));
            }
            shared.backlog.fetch_sub(1, Ordering::Release);
        });
        sent.inspect_err(|_| _ = self.shared.backlog.fetch_sub(1, Ordering::Relaxed))
    }

    /// Submits work that waits for `after`. Whether it has to be deferred is a matter of timing, so
    /// a launch's `plan` is refused at once in either case. Any other error of deferred work becomes
    /// a fault.
    pub fn submit(
        &mut self,
        ticket: u64,
        after: Vec<Signal>,
        plan: Option<Plan>,
        submit: impl FnOnce(&mut dyn Launcher, u64) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let is_ready = self.is_clear() && !after.iter().any(Signal::is_behind_host_task);
        let verdict = match plan {
            Some(plan) if !is_ready => lock(&self.shared.stream).prepare(plan),
            _ => Ok(()),
        };
        let is_refused = verdict.is_err();
        let job = move |shared: &Shared| {
            for signal in &after {
                let marker = signal.marker()?;
                lock(&shared.stream).wait_for(marker)?;
            }
            if is_refused { Ok(()) } else { submit(&mut **lock(&shared.stream), ticket) }
        };
        // Work must never skip `after`, so if no thread can be had, the caller waits.
        let is_direct = is_ready || self.worker().is_err();
        verdict.and(if is_direct { job(&self.shared) } else { self.defer(ticket, job) })
    }

    /// Runs `task` once `before` is reached, and holds later work back until it returns.
    pub fn call(
        &mut self,
        ticket: u64,
        before: Signal,
        task: impl FnOnce() + Send + 'static,
    ) -> Result<(), Error> {
        self.defer(ticket, move |shared| {
            before.wait()?;
            RUNS_TASK_OF.set(std::ptr::from_ref(shared).addr());
            let outcome = catch_unwind(AssertUnwindSafe(task));
            RUNS_TASK_OF.set(0);
            outcome.map_err(|payload| Error::HostTask(panic_message(&*payload)))
        })
    }

    pub fn record(&mut self, timing: Timing) -> Result<Signal, Error> {
        if self.is_clear() {
            return lock(&self.shared.stream).record(timing).map(Signal::Recorded);
        }
        let marker = Arc::new(OnceLock::new());
        let promise = marker.clone();
        self.defer(0, move |shared| {
            promise.get_or_init(|| lock(&shared.stream).record(timing));
            Ok(())
        })?;
        Ok(Signal::Promised { marker, by: Arc::as_ptr(&self.shared).addr() })
    }

    pub fn gather(&mut self, is_on: bool) {
        lock(&self.shared.stream).gather(is_on);
    }

    pub fn native_handle(&self) -> Option<usize> {
        lock(&self.shared.stream).native_handle()
    }

    pub fn take_fault(&mut self, ticket: u64) -> Option<Error> {
        let own = |_| lock(&self.shared.faults).pop_front_if(|fault| fault.0 == ticket);
        let deferred = self.worker.as_ref().and_then(own).map(|fault| fault.1);
        lock(&self.shared.stream).take_fault(ticket).or(deferred)
    }
}
