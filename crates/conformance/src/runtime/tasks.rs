//! Host tasks, and the ways to learn that work is done.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Waker};

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Event, HostBuffer, Queue, QueueKind};

use super::gate::Gate;
use super::{add, increment};
use crate::case::{Outcome, holds, same, sibling};

/// A task sees the work before it, may use the device, and comes before the work after it.
pub fn host_tasks<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (other, mut values) = (sibling(queue)?, queue.upload(&[1, 2])?);
    let (sender, seen) = mpsc::channel();
    for _ in 0..3 {
        let mut host = HostBuffer::zeroed(queue.device(), 2)?;
        other.enqueue(WorkDiv::covering(2), increment::task(&mut values))?;
        other.copy(&values, &mut host)?;
        let (sender, queue) = (sender.clone(), queue.clone());
        let echo = move || queue.download(&queue.upload(host.read()?)?);
        other.enqueue_host(move || _ = sender.send(echo()))?;
    }
    other.wait()?;
    same(seen.try_iter().collect::<Result<Vec<_>, _>>()?.concat(), [2, 3, 3, 4, 4, 5])
}

pub fn host_task_panic<B: Backend>(queue: &Queue<B>) -> Outcome {
    // This unwinds without the panic hook, which would print.
    let failing = || std::panic::resume_unwind(Box::new("no conditions"));
    let outcome = queue.enqueue_host(failing).and_then(|()| queue.wait());
    holds(outcome == Err(Error::HostTask("no conditions".into())), outcome)?;
    same(queue.download(&queue.upload(&[7])?)?, [7])
}

pub fn wait_in_own_task<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (own, (sender, waited)) = (queue.clone(), mpsc::channel());
    queue.enqueue_host(move || _ = sender.send(own.wait()))?;
    same([waited.recv()], [Ok(Err(Error::WaitInOwnTask))])
}

pub fn busy_queue<B: Backend>(queue: &Queue<B>) -> Outcome {
    for kind in [QueueKind::Blocking, QueueKind::NonBlocking] {
        let other = Queue::with_kind(queue.device(), kind)?;
        holds(other.is_idle()?, "a new queue is busy")?;
        let was_idle = std::thread::scope(|scope| {
            let ((_gate, hold), (start, started)) = (Gate::task(), mpsc::channel());
            scope.spawn(|| {
                other.enqueue_host(move || {
                    let _ = start.send(());
                    hold();
                })
            });
            started.recv().map(|()| other.is_idle())
        });
        same([was_idle], [Ok(Ok(false))])?;
        other.wait()?;
        holds(other.is_idle()?, "a queue is busy after a wait")?;
    }
    Ok(())
}

/// Work behind a host task does not hold back those who need the work before it.
pub fn work_before_gate<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (gated, waiting, event) = (sibling(queue)?, sibling(queue)?, Event::new());
    let (mut a, mut b) = (Buffer::zeroed(queue.device(), 2)?, Buffer::zeroed(queue.device(), 2)?);
    gated.enqueue(WorkDiv::covering(2), increment::task(&mut a))?;
    waiting.enqueue(WorkDiv::covering(2), increment::task(&mut b))?;
    let _gate = Gate::on(&gated)?;
    gated.record(&event)?;
    waiting.wait_for(&event)?;
    same([queue.download(&a)?, queue.download(&b)?].concat(), [1; 4])
}

pub fn refusal_behind_gate<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (other, mut values) = (sibling(queue)?, queue.upload(&[1])?);
    let gate = Gate::on(&other)?;
    let launched = other.enqueue(WorkDiv::new(1, 0, 1), increment::task(&mut values));
    drop(gate);
    holds(matches!(launched, Err(Error::WorkDiv { .. })), launched)?;
    other.wait()?;
    let read = queue.download(&values);
    holds(matches!(read, Err(Error::Poisoned(_))), read)
}

pub fn drop_while_queued<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (a, b) = (sibling(queue)?, sibling(queue)?);
    let (ones, mut seen) = (a.upload(&[1; 1000])?, Buffer::zeroed(queue.device(), 1000)?);
    let gate = Gate::on(&a)?;
    a.enqueue(WorkDiv::covering(1000), add::task(&ones, &mut seen))?;
    drop(ones);
    let twos = b.upload(&[2u32; 1000])?;
    same(b.download(&twos)?, [2; 1000])?;
    // This one can take the place of the ones, and yet is used on the other queue.
    let mut heir = Buffer::zeroed_on(&a, 1000)?;
    b.enqueue(WorkDiv::covering(1000), add::task(&twos, &mut heir))?;
    drop(gate);
    same(a.download(&seen)?, [1; 1000])?;
    same(b.download(&heir)?, [2; 1000])
}

pub fn drop_queue<B: Backend>(queue: &Queue<B>) -> Outcome {
    for by_own_task in [false, true] {
        let (other, mut count) = (sibling(queue)?, queue.upload(&[0])?);
        let (gate, token) = (Gate::on(&other)?, Arc::new(()));
        let (last, held) = (by_own_task.then(|| other.clone()), token.clone());
        other.enqueue_host(move || drop((last, held)))?;
        (0..100)
            .try_for_each(|_| other.enqueue(WorkDiv::covering(1), increment::task(&mut count)))?;
        if by_own_task {
            drop((other, gate))
        } else {
            drop((gate, other))
        }
        same(queue.download(&count)?, [100])?;
        holds(Arc::strong_count(&token) == 1, "the task never ran")?;
    }
    Ok(())
}

pub fn completion_future<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (other, event) = (sibling(queue)?, Event::new());
    let (short, mut values) = (queue.upload(&[1])?, queue.upload(&[0; 2])?);
    let first = Gate::on(&other)?;
    other.record(&event)?;
    let mut done = pin!(other.completion());
    let second = Gate::on(&other)?;
    let early = done.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    holds(early.is_pending(), early)?;
    drop(first);
    pollster::block_on(done)?;
    pollster::block_on(event.completion())?;
    other.enqueue(WorkDiv::covering(2), add::task(&short, &mut values))?;
    drop(second);
    let failed = pollster::block_on(other.completion());
    holds(matches!(failed, Err(Error::Kernel(_))), failed)
}

pub fn device_wait<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (queues, (sender, ran)) = ([sibling(queue)?, sibling(queue)?], mpsc::channel());
    for (other, sender) in queues.iter().zip([sender.clone(), sender]) {
        other.enqueue_host(move || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            let _ = sender.send(());
        })?;
    }
    // Other cases may be failing on this device on purpose.
    let waited = queue.device().wait();
    holds(!matches!(waited, Err(Error::Driver { .. })), waited)?;
    same([ran.try_iter().count()], [2])
}
