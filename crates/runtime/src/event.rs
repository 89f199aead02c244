//! Events.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::failures::Whose;
use crate::relay::Signal;
use crate::timeline::Point;
use crate::{Backend, Completion, Error, lock};

/// A handle on a point in a queue, set by `Queue::record`. Until then it counts as done.
pub struct Event<B: Backend> {
    pub(crate) recording: Recording,
    backend: PhantomData<fn() -> B>,
}

impl<B: Backend> Event<B> {
    /// An event that has not been recorded.
    pub fn new() -> Self {
        Self { recording: Recording::default(), backend: PhantomData }
    }

    /// Whether the work before the latest recording is done.
    pub fn is_done(&self) -> Result<bool, Error> {
        self.recording.point().map_or(Ok(true), |point| point.is_done())
    }

    /// Blocks until that work is done, and reports its first failure.
    pub fn wait(&self) -> Result<(), Error> {
        self.recording.point().map_or(Ok(()), |point| point.finish(Whose::Unclaimed))
    }

    /// [`Self::wait`] as a future.
    pub fn completion(&self) -> Completion<B> {
        Completion::new(self.recording.point())
    }

    /// Waits for both events, and gives the time on their device from `start` to this one. It is
    /// zero if `start` came later.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration, Error> {
        self.recording.elapsed_since(&start.recording)
    }
}

/// The point that an event stands for, and the timed marker that follows it.
#[derive(Clone, Default)]
pub(crate) struct Recording(Arc<Mutex<Option<(Point, Signal)>>>);

impl Recording {
    pub fn point(&self) -> Option<Point> {
        lock(&self.0).as_ref().map(|recording| recording.0.clone())
    }

    pub fn set(&self, point: Point, signal: Signal) {
        *lock(&self.0) = Some((point, signal));
    }

    fn elapsed_since(&self, start: &Self) -> Result<Duration, Error> {
        let reach = |event: &Self| {
            let (point, signal) = lock(&event.0).clone().ok_or(Error::NotRecorded)?;
            point.finish(Whose::Unclaimed)?;
            signal.wait()?;
            signal.marker().cloned()
        };
        let start = reach(start)?;
        reach(self)?.elapsed_since(&*start)
    }
}

impl<B: Backend> Default for Event<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> Clone for Event<B> {
    fn clone(&self) -> Self {
        Self { recording: self.recording.clone(), backend: PhantomData }
    }
}

impl<B: Backend> fmt::Debug for Event<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("is_recorded", &self.recording.point().is_some()).finish()
    }
}
