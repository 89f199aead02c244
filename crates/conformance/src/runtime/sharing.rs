//! A queue that several threads use, or that one thread floods.

use std::sync::Barrier;

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue, QueueKind};

use super::gate::Gate;
use super::increment;
use crate::case::{Outcome, holds, same, sibling};

#[kernel]
fn fail_if<A: Acc>(_acc: &A, fails: bool) {
    assert!(!fails, "as asked");
}

pub fn own_errors<B: Backend>(queue: &Queue<B>) -> Outcome {
    for kind in [QueueKind::Blocking, QueueKind::NonBlocking] {
        let shared = Queue::with_kind(queue.device(), kind)?;
        let all_wait = Barrier::new(3);
        let errors = |fails: bool| {
            let launch = || shared.enqueue(WorkDiv::new(1, 1, 1), fail_if::task(fails));
            // This shows that the thread waits for its own work.
            let first = shared.wait();
            all_wait.wait();
            let outcomes = (0..100).map(|_| launch().and_then(|()| shared.wait()));
            outcomes.chain([first]).filter(Result::is_err).count()
        };
        let counts = std::thread::scope(|scope| {
            let threads = [true, false, false].map(|fails| scope.spawn(move || errors(fails)));
            threads.map(|thread| thread.join().ok())
        });
        same(counts, [Some(100), Some(0), Some(0)])?;
    }
    Ok(())
}

/// A thread that waits for the work of another learns how that went.
pub fn error_of_helper<B: Backend>(queue: &Queue<B>) -> Outcome {
    let shared = sibling(queue)?;
    let launch = |fails| shared.enqueue(WorkDiv::new(1, 1, 1), fail_if::task(fails));
    launch(false)?;
    let launched = std::thread::scope(|scope| scope.spawn(|| launch(true)).join().ok());
    same([launched], [Some(Ok(()))])?;
    let waited = shared.wait();
    holds(matches!(waited, Err(Error::Kernel(_))), waited)?;
    Ok(shared.wait()?)
}

/// More work than a queue lets the host get ahead by, behind a task that waits for that host.
pub fn flood_behind_gate<B: Backend>(queue: &Queue<B>) -> Outcome {
    let other = sibling(queue)?;
    let mut count = Buffer::zeroed(queue.device(), 1)?;
    let gate = Gate::on(&other)?;
    for _ in 0..5000 {
        other.enqueue(WorkDiv::new(1, 1, 1), increment::task(&mut count))?;
    }
    drop(gate);
    same(other.download(&count)?, [5000])
}
