//! A wait that Ctrl-C can end.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use pyo3::{PyResult, Python};
use vicugna::{Backend, Queue};

/// How long a wait polls before it sleeps. On a CPU it takes a core from the work.
const POLL_CPU: Duration = Duration::from_micros(50);
const POLL_GPU: Duration = Duration::from_millis(10);
/// How often a sleeping wait lets Python handle signals.
const NAP: Duration = Duration::from_millis(50);

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Blocks until the queue is idle or has broken, or until a signal's handler raises an exception. The caller has released the interpreter.
pub fn until_idle<B: Backend>(queue: &Queue<B>) -> PyResult<()> {
    let patience = if queue.device().info().shares_host_memory { POLL_CPU } else { POLL_GPU };
    let start = Instant::now();
    while start.elapsed() < patience {
        if queue.is_idle() != Ok(false) {
            return Ok(());
        }
        thread::yield_now();
    }

    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut context = Context::from_waker(&waker);
    let mut idle = pin!(queue.idle());
    while idle.as_mut().poll(&mut context).is_pending() {
        thread::park_timeout(NAP);
        if let Err(exception) = Python::attach(|py| py.check_signals()) {
            // The last handle on a queue waits for its work, so another thread holds one until then.
            let queue = queue.clone();
            let _ = thread::Builder::new().spawn(move || queue.wait());
            return Err(exception);
        }
    }
    Ok(())
}
