//! A host task that holds a queue.

use std::sync::mpsc;

use vicugna::{Backend, Error, Queue};

/// Holds a queue until it is dropped. Make it after the queue, so that it is dropped first.
pub struct Gate {
    _open: mpsc::Sender<()>,
}

impl Gate {
    /// A gate, and the task that it holds.
    pub fn task() -> (Self, impl FnOnce() + Send + 'static) {
        let (open, opened) = mpsc::channel();
        (Self { _open: open }, move || _ = opened.recv())
    }

    /// Holds a queue that does not block.
    pub fn on<B: Backend>(queue: &Queue<B>) -> Result<Self, Error> {
        let (gate, task) = Self::task();
        queue.enqueue_host(task).map(|()| gate)
    }
}
