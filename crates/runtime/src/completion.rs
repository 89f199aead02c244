//! Waiting for work without blocking a thread of the user's.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use crate::failures::Whose;
use crate::fork::Process;
use crate::timeline::Point;
use crate::{Backend, Error, Worker, lock};

/// Threads that have watched a future, and wait for the next. Each pending future has its own, so
/// that none is held up by another queue.
static WATCHERS: Mutex<Vec<(Process, Arc<Worker>)>> = Mutex::new(Vec::new());
const MAX_IDLE_WATCHERS: usize = 32;

/// The end of some work, as a future for any executor. It gives what a wait would.
#[must_use = "a future does nothing until it is awaited"]
pub struct Completion<B: Backend> {
    point: Option<Point>,
    /// Whether it reports the work's failure, or leaves that for the next wait.
    takes_failure: bool,
    /// The waker of the latest poll, once a thread watches.
    waker: Option<Arc<Mutex<Waker>>>,
    backend: PhantomData<fn() -> B>,
}

impl<B: Backend> Completion<B> {
    pub(crate) fn new(point: Option<Point>) -> Self {
        point.iter().for_each(Point::mark);
        Self { point, takes_failure: true, waker: None, backend: PhantomData }
    }

    pub(crate) fn leaving_failure(self) -> Self {
        Self { takes_failure: false, ..self }
    }

    /// Blocks until the future is ready, which saves waking two threads. It returns at once if a host task
    /// has yet to run first, as that could be waiting for the caller.
    #[doc(hidden)]
    pub fn block_on_device(&self) {
        if let Some(point) = self.point.as_ref().filter(|point| !point.is_behind_host_task()) {
            // The next poll reports an error.
            let _ = point.wait();
        }
    }
}

fn watch(point: Point, waker: Arc<Mutex<Waker>>) -> Result<(), Error> {
    let idle = lock(&WATCHERS).pop_if(|(process, _)| !process.is_ancestor()).map(|idle| idle.1);
    let watcher = idle.map_or_else(|| Worker::spawn().map(Arc::new), Ok)?;
    watcher.clone().run(move || {
        // The poll reports an error.
        let _ = point.wait();
        let waker = lock(&waker).clone();
        waker.wake();
        let mut idle = lock(&WATCHERS);
        if idle.iter().filter(|(process, _)| !process.is_ancestor()).count() < MAX_IDLE_WATCHERS {
            idle.push((Process::current(), watcher));
        }
    })
}

impl<B: Backend> Future for Completion<B> {
    type Output = Result<(), Error>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { point: Some(point), takes_failure, waker, .. } = self.get_mut() else {
            return Poll::Ready(Ok(()));
        };
        // The waker is renewed before the test, so that no wake is lost between the two.
        if let Some(waker) = waker {
            lock(waker).clone_from(context.waker());
        }
        if point.is_done()? {
            return Poll::Ready(if *takes_failure {
                point.finish(Whose::All)
            } else {
                point.wait()
            });
        }
        if waker.is_none() {
            let shared = Arc::new(Mutex::new(context.waker().clone()));
            watch(point.clone(), shared.clone())?;
            *waker = Some(shared);
        }
        Poll::Pending
    }
}

impl<B: Backend> fmt::Debug for Completion<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").finish_non_exhaustive()
    }
}
