//! Events.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::timeline::Point;
use crate::{Backend, Error, lock};

/// A handle on a point in a queue, set by `Queue::record`. Until then it counts as done.
pub struct Event<B: Backend>(Arc<Mutex<Option<Point<B>>>>);

impl<B: Backend> Event<B> {
    /// An event that has not been recorded.
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// Whether the work before the latest recording is done.
    pub fn is_done(&self) -> Result<bool, Error> {
        self.point().map_or(Ok(true), |point| point.is_done())
    }

    /// Blocks until that work is done, and reports its first failure.
    pub fn wait(&self) -> Result<(), Error> {
        self.point().map_or(Ok(()), |point| point.finish())
    }

    pub(crate) fn point(&self) -> Option<Point<B>> {
        lock(&self.0).clone()
    }

    pub(crate) fn set(&self, point: Point<B>) {
        *lock(&self.0) = Some(point);
    }
}

impl<B: Backend> Default for Event<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> Clone for Event<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Backend> fmt::Debug for Event<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("is_recorded", &self.point().is_some()).finish()
    }
}
