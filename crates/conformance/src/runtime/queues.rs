//! The order of work among queues, events and the host.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Mutex;

use vicugna::prelude::*;
use vicugna::{Buffer, Event, HostBuffer, Queue};

use super::{add, increment};
use crate::case::{Outcome, holds, same, sibling};

/// Large enough that a missing wait shows.
const LEN: usize = 200_000;

/// Reads after writes, and writes after reads, with no wait in the program.
pub fn hazards_between_queues<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (writer, reader) = (sibling(queue)?, sibling(queue)?);
    let (mut count, mut sum) =
        (Buffer::zeroed(queue.device(), LEN)?, Buffer::zeroed(queue.device(), LEN)?);
    for _ in 0..10 {
        writer.enqueue(WorkDiv::covering(LEN), increment::task(&mut count))?;
        reader.enqueue(WorkDiv::covering(LEN), add::task(&count, &mut sum))?;
    }
    drop(count);
    same(queue.download(&sum)?, vec![55; LEN])
}

pub fn read_before_done<B: Backend>(queue: &Queue<B>) -> Outcome {
    let other = sibling(queue)?;
    let (mut host, mut device) =
        (HostBuffer::zeroed(queue.device(), LEN)?, Buffer::zeroed(queue.device(), LEN)?);
    for round in 0..3 {
        host.write()?.fill(round);
        other.copy(&host, &mut device)?;
        host.write()?.fill(99);
        other.enqueue(WorkDiv::covering(LEN), increment::task(&mut device))?;
        other.copy(&device, &mut host)?;
        same(host.read()?, vec![round + 1; LEN])?;
    }
    Ok(())
}

pub fn events_order_queues<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (first, second, early, late) =
        (sibling(queue)?, sibling(queue)?, Event::new(), Event::new());
    holds(early.is_done()?, "an event that was never recorded is not done")?;
    second.wait_for(&early)?;
    let mut values = Buffer::zeroed(queue.device(), LEN)?;
    (0..20)
        .try_for_each(|_| first.enqueue(WorkDiv::covering(LEN), increment::task(&mut values)))?;
    first.record(&early)?;
    second.wait_for(&early)?;
    second.record(&late)?;
    late.wait()?;
    holds(early.is_done()? && late.is_done()?, "the later event came first")?;
    same(queue.download(&values)?, vec![20; LEN])
}

/// Thousands of launches run although nobody waits, and the queue is dropped.
pub fn long_queue<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (other, mut values) = (sibling(queue)?, queue.upload(&[0, 5])?);
    (0..3000)
        .try_for_each(|_| other.enqueue(WorkDiv::covering(2), increment::task(&mut values)))?;
    drop(other);
    same(queue.download(&values)?, [3000, 3005])
}

pub fn any_thread<B: Backend>(queue: &Queue<B>) -> Outcome {
    fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| scope.spawn(work).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
    let mut values = elsewhere(|| queue.upload(&[1, 2, 3]))?;
    elsewhere(|| queue.enqueue(WorkDiv::covering(3), increment::task(&mut values)))?;
    same(elsewhere(move || queue.download(&{ values }))?, [2, 3, 4])
}

/// A thread ends with work in its locals. What is left in a static, the process exits with.
pub fn exit_with_work<B: Backend>(queue: &Queue<B>) -> Outcome {
    type Kept = Vec<Box<dyn Any + Send>>;
    static STATIC: Mutex<Kept> = Mutex::new(Vec::new());
    thread_local!(static LOCAL: RefCell<Kept> = RefCell::default());

    let mut result = Buffer::zeroed(queue.device(), 2)?;
    let mut busy = || -> Outcome<Box<dyn Any + Send>> {
        let (other, ones) = (sibling(queue)?, queue.upload(&[1, 1])?);
        (0..50)
            .try_for_each(|_| other.enqueue(WorkDiv::covering(2), add::task(&ones, &mut result)))?;
        Ok(Box::new((ones, other)))
    };
    let work = busy()?;
    holds(STATIC.lock().map(|mut kept| kept.push(work)).is_ok(), "the static is poisoned")?;
    let thread = || busy().map(|work| LOCAL.with_borrow_mut(|kept| kept.push(work)));
    let ended = std::thread::scope(|scope| scope.spawn(thread).join());
    holds(matches!(ended, Ok(Ok(()))), ended)?;
    same(queue.download(&result)?, [100, 100])
}
