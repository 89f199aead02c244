//! One module's work on one event.

use std::any::Any;
use std::sync::{Arc, Mutex};

use vicugna_runtime::{Backend, Completion, Device, Error, Gathering, Queue, lock};

use crate::{Boxed, Failure, pool};

/// What a module knows of the event that it is processing.
pub struct Step<B: Backend> {
    pub(crate) module: Arc<str>,
    pub(crate) work: Arc<Work<B>>,
}

impl<B: Backend> Step<B> {
    /// The event's number.
    pub fn number(&self) -> u64 {
        self.work.number
    }

    /// The event's queue on this module's device, which it inherits from the earlier modules there.
    pub fn queue(&self) -> &Queue<B> {
        &self.work.queue
    }

    /// Ends when the work on that queue is done, and meanwhile frees the thread for events that have none.
    /// The host can then read what was copied to it. A failure names the module whose work it was.
    pub async fn wait(&self) -> Result<(), Failure> {
        self.work.settle(&self.module).await
    }
}

/// An event's work on one device.
pub(crate) struct Work<B: Backend> {
    number: u64,
    pub queue: Queue<B>,
    /// Where the work of each module ends, until it is known to be done.
    ends: Mutex<Vec<(Arc<str>, Completion<B>)>>,
    _gathering: Gathering,
}

impl<B: Backend> Work<B> {
    pub fn new(number: u64, device: &Device<B>) -> Result<Self, Error> {
        let queue = Queue::new(device)?;
        Ok(Self { number, _gathering: queue.gather(), queue, ends: Mutex::default() })
    }

    /// Notes that all that `module` has to do is in the queue.
    pub fn end(&self, module: &Arc<str>) {
        lock(&self.ends).push((module.clone(), self.queue.completion()));
    }
}

/// [`Work`] of any backend.
pub(crate) trait AnyWork: Any + Send + Sync {
    /// Waits for it all. What no module's end covers belongs to `current`.
    fn settle<'a>(&'a self, current: &'a str) -> Boxed<'a, Result<(), Failure>>;
}

impl<B: Backend> AnyWork for Work<B> {
    fn settle<'a>(&'a self, current: &'a str) -> Boxed<'a, Result<(), Failure>> {
        Box::pin(async move {
            let failure = |module: &str, error: Error| Failure {
                event: self.number,
                module: module.to_owned(),
                cause: error.into(),
            };
            let idle = self.queue.idle();
            if pool::may_block() {
                idle.block_on_device();
            }
            let reached = idle.await;
            let ends = std::mem::take(&mut *lock(&self.ends));
            // These end at once, each with the failure up to its own point. Unlike blocking waits,
            // they report the work of all the threads that the event has been on.
            let mut earlier = Ok(());
            for (module, end) in ends {
                if earlier.is_ok() {
                    earlier = end.await.map_err(|error| failure(&module, error));
                }
            }
            let rest = self.queue.completion().await;
            earlier.and(reached.and(rest).map_err(|error| failure(current, error)))
        })
    }
}
