//! Work on wgpu's one queue.
//!
//! A submission costs the host as much as several launches, and a GPU pauses between two for as long as a
//! small kernel runs. So work gathers in a batch until someone waits for it, or until a moment has passed and
//! the GPU would otherwise run dry.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use vicugna_runtime::{Error, Space, lock, panic_message};
use wgpu::{BufferUses, CommandEncoder, ComputePass, PollError, PollType, SubmissionIndex};

use crate::memory::Span;

/// With this many submissions ahead of it, work waits for company.
const IN_FLIGHT: usize = 2;
/// A batch with this many pieces of work does not.
const MAX_PIECES: usize = 256;
/// How long work waits for company on a GPU that has room for it.
const GRACE: Duration = Duration::from_micros(30);
/// A thread that waits for a GPU keeps looking for this long before it sleeps, as waking takes a tenth of a millisecond.
const SPIN: Duration = Duration::from_millis(10);

/// Commands that have not been submitted.
pub struct Batch {
    /// It stays open from one kernel to the next. Declared first, as it must end first.
    pass: Option<ComputePass<'static>>,
    encoder: CommandEncoder,
    /// The host memory that the commands write.
    written: Vec<wgpu::Buffer>,
    pieces: usize,
}

impl Batch {
    pub fn encoder(&mut self) -> &mut CommandEncoder {
        self.pass = None;
        &mut self.encoder
    }

    pub fn pass(&mut self) -> &mut ComputePass<'static> {
        self.pass.get_or_insert_with(|| {
            self.encoder.begin_compute_pass(&Default::default()).forget_lifetime()
        })
    }

    /// Lets the host see what the batch writes here.
    pub fn publish(&mut self, span: &Span) {
        if span.space == Space::Host && !self.written.contains(&span.buffer) {
            self.written.push(span.buffer.clone());
        }
    }

    fn finish(mut self) -> wgpu::CommandBuffer {
        self.pass = None;
        let to_host = |buffer| wgpu::BufferTransition { buffer, state: BufferUses::MAP_READ };
        self.encoder.transition_resources(self.written.iter().map(to_host), std::iter::empty());
        self.encoder.finish()
    }
}

/// The batches of one device, which are numbered from 1.
pub struct Batches {
    device: wgpu::Device,
    queue: wgpu::Queue,
    state: Mutex<State>,
    /// Tells the thread of a new batch.
    opening: Condvar,
    spin: Duration,
    /// Why nothing that the device does can be trusted any more.
    loss: Arc<OnceLock<String>>,
}

#[derive(Default)]
struct State {
    /// The number of batches that are done. Those in flight follow, and then the open one.
    done: usize,
    in_flight: VecDeque<SubmissionIndex>,
    open: Option<Batch>,
}

impl Batches {
    /// Starts the thread, which lasts as long as the process, as a device does.
    pub fn start(
        device: wgpu::Device,
        queue: wgpu::Queue,
        is_software: bool,
    ) -> Result<Arc<Self>, Error> {
        let loss = Arc::<OnceLock<String>>::default();
        let (lost, failed) = (loss.clone(), loss.clone());
        device.set_device_lost_callback(move |_, message| _ = lost.set(message));
        device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(error.to_string())));
        let batches = Arc::new(Self {
            device,
            queue,
            state: Mutex::default(),
            opening: Condvar::new(),
            // A device that is a CPU needs the core.
            spin: if is_software { Duration::ZERO } else { SPIN },
            loss,
        });
        let watched = batches.clone();
        let thread =
            std::thread::Builder::new().name("vicugna-wgpu".into()).spawn(move || watched.watch());
        thread.map(|_| batches).map_err(|error| Error::Driver {
            call: "a device's thread",
            message: error.to_string(),
        })
    }

    /// Submits each batch that nobody waits for, once the GPU has room for it.
    fn watch(&self) {
        loop {
            let state = self.opening.wait_while(lock(&self.state), |state| state.open.is_none());
            let state = state.unwrap_or_else(PoisonError::into_inner);
            let done = state.done;
            let ahead = state.in_flight.len();
            drop(state);
            if ahead >= IN_FLIGHT {
                if self.poll(done + 1, None).is_err() {
                    return;
                }
                continue;
            }
            std::thread::sleep(GRACE);
            let mut state = lock(&self.state);
            if state.done + state.in_flight.len() == done + ahead {
                self.submit(&mut state);
            }
        }
    }

    /// Runs the commands that `encode` writes, after all earlier ones.
    pub fn push(&self, encode: impl FnOnce(&mut Batch) -> Result<(), Error>) -> Result<(), Error> {
        self.check()?;
        let mut state = lock(&self.state);
        let batch = state.open.get_or_insert_with(|| {
            let encoder = self.device.create_command_encoder(&Default::default());
            Batch { pass: None, encoder, written: Vec::new(), pieces: 0 }
        });
        batch.pieces += 1;
        let encoded = encode(batch);
        let pieces = batch.pieces;
        if pieces >= MAX_PIECES {
            self.submit(&mut state);
        } else if pieces == 1 {
            self.opening.notify_one();
        }
        encoded.and(self.check())
    }

    fn submit(&self, state: &mut State) {
        let Some(batch) = state.open.take() else { return };
        match self.queue.submit([batch.finish()]) {
            Some(index) => state.in_flight.push_back(index),
            None => _ = self.loss.set("a submission was refused".to_owned()),
        }
    }

    /// The number of the batch that holds the latest work.
    pub fn latest(&self) -> usize {
        let state = lock(&self.state);
        state.done + state.in_flight.len() + usize::from(state.open.is_some())
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn is_done(&self, number: usize) -> bool {
        self.poll(number, Some(Duration::ZERO)).unwrap_or(true)
    }

    /// Blocks until a batch is done.
    pub fn wait(&self, number: usize) -> Result<(), Error> {
        let mut state = lock(&self.state);
        if number > state.done + state.in_flight.len() {
            self.submit(&mut state);
        }
        drop(state);
        let start = Instant::now();
        while start.elapsed() < self.spin {
            if self.poll(number, Some(Duration::ZERO))? {
                return Ok(());
            }
            std::thread::yield_now();
        }
        self.poll(number, None).map(drop)
    }

    /// Whether a batch is done within `timeout`. One that has not been submitted is not.
    fn poll(&self, number: usize, timeout: Option<Duration>) -> Result<bool, Error> {
        let state = lock(&self.state);
        let place = number.checked_sub(state.done + 1);
        let index = place.and_then(|place| state.in_flight.get(place).cloned());
        drop(state);
        let Some(index) = index else { return self.check_idle().map(|()| place.is_none()) };
        let poll = || self.device.poll(PollType::Wait { submission_index: Some(index), timeout });
        // wgpu panics if the device is lost.
        match catch_unwind(AssertUnwindSafe(poll)) {
            Ok(Ok(_)) => {}
            Ok(Err(PollError::Timeout)) if timeout.is_some() => return Ok(false),
            Ok(Err(error)) => _ = self.loss.set(error.to_string()),
            Err(payload) => _ = self.loss.set(panic_message(&*payload)),
        }
        self.check_idle()?;
        let mut state = lock(&self.state);
        while state.done < number {
            state.in_flight.pop_front();
            state.done += 1;
        }
        if state.in_flight.len() < IN_FLIGHT {
            self.submit(&mut state);
        }
        Ok(true)
    }

    /// wgpu may give up a device that still works, and an error must not come before its work ends.
    fn check_idle(&self) -> Result<(), Error> {
        let drain = || self.device.poll(PollType::wait_indefinitely());
        self.check().inspect_err(|_| _ = catch_unwind(AssertUnwindSafe(drain)))
    }

    fn check(&self) -> Result<(), Error> {
        let Some(cause) = self.loss.get() else { return Ok(()) };
        let message =
            format!("{cause}; a GPU that drives a display is reset if a kernel runs for seconds");
        Err(Error::Driver { call: "the wgpu device", message })
    }
}
