//! Holds a stream's work back until something waits for it, and then submits it as one.
//!
//! Each launch keeps its own record of failure, so the runtime learns the same as from single calls. All the
//! markers in a run of work stand for its end.

mod graphs;
mod nodes;

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use vicugna_runtime::backend::{Marker, Timing};
use vicugna_runtime::{Error, lock};
use vicugna_workdiv::Grid;

use crate::device::Gpu;
use crate::event::GpuEvent;
use crate::kernel::Compiled;
use crate::{Driver, Run};
use graphs::GraphCache;

/// So much work is submitted without a wait, so that the GPU has something to do.
const MOST_COMMANDS: usize = 192;

/// A copy, or a fill with zeros.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub from: Option<u64>,
    pub to: u64,
    pub bytes: usize,
}

impl Transfer {
    /// # Safety
    /// The stream is alive, and both ranges stay allocated and free of races until the work is done.
    pub unsafe fn submit<D: Driver>(self, driver: &D, stream: D::Stream) -> Result<(), Error> {
        // SAFETY: the caller vouches for the stream and the memory.
        unsafe {
            match self.from {
                Some(from) => driver.copy(stream, from, self.to, self.bytes),
                None => driver.zero(stream, self.to, self.bytes),
            }
        }
    }
}

/// A [`Run`] that owns its arguments.
pub struct HeldLaunch<D: Driver> {
    pub kernel: &'static Compiled<D>,
    pub grid: Grid,
    pub arguments: Vec<u64>,
    pub ticket: u64,
    pub failure: u64,
    pub printed: u64,
}

impl<D: Driver> HeldLaunch<D> {
    pub fn run(&self, claim: u64) -> Run<'_> {
        let Self { grid, ticket, failure, printed, .. } = *self;
        Run {
            name: self.kernel.name,
            grid,
            arguments: &self.arguments,
            ticket,
            claim,
            failure,
            printed,
        }
    }
}

pub enum Command<D: Driver> {
    Transfer(Transfer),
    Launch(HeldLaunch<D>),
}

type End<D> = OnceLock<Result<GpuEvent<D>, Error>>;

/// The work that a stream holds back. Its markers share it, since a wait on any thread has to submit it.
pub struct Gathered<D: Driver> {
    gpu: Arc<Gpu<D>>,
    stream: D::Stream,
    claim: u64,
    commands: Vec<Command<D>>,
    /// The event after these commands, if a marker stands for it.
    end: Option<Arc<End<D>>>,
    graphs: GraphCache<D>,
    /// The driver's refusal of work that had been held back. Nothing after it can be trusted.
    broken: Option<Error>,
}

impl<D: Driver> Gathered<D> {
    /// `claim` is the address of the stream's own two words.
    ///
    /// # Safety
    /// The stream and the words outlive all commands that are pushed.
    pub unsafe fn new(gpu: Arc<Gpu<D>>, stream: D::Stream, claim: u64) -> Self {
        let graphs = GraphCache::new(gpu.clone());
        Self { gpu, stream, claim, commands: Vec::new(), end: None, graphs, broken: None }
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// # Safety
    /// The memory that the command names stays allocated and free of races until it is done.
    pub unsafe fn push(&mut self, command: Command<D>) {
        self.commands.push(command);
        if self.commands.len() == MOST_COMMANDS {
            self.submit();
        }
    }

    /// Notes that the work up to this ticket is done.
    pub fn retire(&mut self, ticket: u64) {
        self.graphs.retired = ticket;
    }

    /// Fails if the driver has refused work that was held back.
    pub fn check(&self) -> Result<(), Error> {
        self.broken.clone().map_or(Ok(()), Err)
    }

    /// Hands all commands to the driver.
    pub fn submit(&mut self) {
        if self.is_empty() {
            return;
        }
        let commands = std::mem::take(&mut self.commands);
        // SAFETY: those who pushed the commands vouch for their memory, and `new`'s caller for the stream.
        let outcome = self.check().and_then(|()| unsafe { self.submit_commands(&commands) });
        // SAFETY: `new`'s caller vouches for the stream.
        let record = || unsafe { GpuEvent::record(self.gpu.clone(), self.stream, Timing::Off) };
        if let Err(error) = outcome {
            // The runtime frees memory after an error, so what did reach the stream must have ended.
            let _ = record().and_then(|event| event.wait());
            self.broken = Some(error);
        }
        if let Some(end) = self.end.take() {
            end.get_or_init(|| self.check().and_then(|()| record()));
        }
    }

    /// # Safety
    /// The stream and the memory of the commands are alive.
    unsafe fn submit_commands(&mut self, commands: &[Command<D>]) -> Result<(), Error> {
        let driver = &self.gpu.driver;
        // SAFETY: the caller vouches for the stream and the memory.
        unsafe {
            if let Some(outcome) = self.graphs.submit(commands, self.stream, self.claim) {
                return outcome;
            }
            commands.iter().try_for_each(|command| match command {
                Command::Transfer(transfer) => transfer.submit(driver, self.stream),
                Command::Launch(launch) => {
                    driver.launch(self.stream, &launch.kernel.function, &launch.run(self.claim))
                }
            })
        }
    }
}

/// A marker after work that was being held back.
pub struct HeldMarker<D: Driver> {
    gathered: Arc<Mutex<Gathered<D>>>,
    end: Arc<End<D>>,
}

impl<D: Driver> HeldMarker<D> {
    /// A marker for the end of the held work, if there is any.
    pub fn after(gathered: &Arc<Mutex<Gathered<D>>>) -> Option<Self> {
        let mut held = lock(gathered);
        let end = (!held.is_empty()).then(|| held.end.get_or_insert_default().clone())?;
        Some(Self { gathered: gathered.clone(), end })
    }

    /// Submits the work if it is still held, and gives the event after it.
    pub fn event(&self) -> Result<&GpuEvent<D>, Error> {
        self.release();
        self.end.wait().as_ref().map_err(Error::clone)
    }
}

impl<D: Driver> Marker for HeldMarker<D> {
    fn wait(&self) -> Result<(), Error> {
        self.event()?.wait()
    }

    fn release(&self) {
        if self.end.get().is_none() {
            lock(&self.gathered).submit();
        }
    }

    fn is_reached(&self) -> bool {
        self.end.get().is_some_and(|end| end.as_ref().map_or(true, GpuEvent::is_reached))
    }

    fn elapsed_since(&self, _: &dyn Marker) -> Result<Duration, Error> {
        Err(Error::NotRecorded)
    }
}
