//! The stretch of a program in which a queue gathers its work.

use crate::RawQueue;

/// While this lives, a queue gathers its work. [`Queue::gather`](crate::Queue::gather) makes it.
#[derive(Debug)]
#[must_use = "the queue gathers only until this is dropped; bind it to a name such as `_gathering`"]
pub struct Gathering(RawQueue);

impl Gathering {
    pub(crate) fn start(queue: &RawQueue) -> Self {
        queue.timeline().count_gatherer(1);
        Self(queue.clone())
    }
}

impl Drop for Gathering {
    fn drop(&mut self) {
        self.0.timeline().count_gatherer(-1);
    }
}
