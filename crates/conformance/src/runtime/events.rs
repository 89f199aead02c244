//! What an event stands for, and when.

use std::time::Duration;

use vicugna::prelude::*;
use vicugna::{Error, Event, Queue};

use super::gate::Gate;
use crate::case::{Outcome, holds, sibling};

pub fn event_rerecord<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (a, b, event) = (sibling(queue)?, sibling(queue)?, Event::new());
    let (gate_a, gate_b) = (Gate::on(&a)?, Gate::on(&b)?);
    a.record(&event)?;
    b.wait_for(&event)?;
    b.record(&event)?;
    drop(gate_a);
    a.wait()?;
    holds(!event.is_done()?, "the event kept its first recording")?;
    drop(gate_b);
    b.wait()?;
    holds(event.is_done()?, "the event outlasts its queue's work")
}

pub fn event_binding<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (a, b, e, f) = (sibling(queue)?, sibling(queue)?, Event::new(), Event::new());
    let first = Gate::on(&a)?;
    a.record(&e)?;
    b.wait_for(&e)?;
    b.record(&f)?;
    let second = Gate::on(&a)?;
    a.record(&e)?;
    holds(!f.is_done()?, "the wait was skipped")?;
    drop(first);
    f.wait()?;
    holds(!e.is_done()?, "the event passed the second gate")?;
    drop(second);
    Ok(e.wait()?)
}

/// The time is only checked against a sleep, which cannot be shorter.
pub fn elapsed_time<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (start, end) = (Event::new(), Event::new());
    queue.record(&start)?;
    let early = end.elapsed_since(&start);
    holds(early == Err(Error::NotRecorded), early)?;
    queue.enqueue_host(|| std::thread::sleep(Duration::from_millis(20)))?;
    queue.record(&end)?;
    let (forward, backward) = (end.elapsed_since(&start)?, start.elapsed_since(&end)?);
    holds(forward > Duration::from_millis(19) && backward.is_zero(), (forward, backward))
}
