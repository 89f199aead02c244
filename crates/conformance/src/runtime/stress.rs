//! Random work from many threads on many queues, beside a model that runs it in order.

use std::sync::{Mutex, MutexGuard, PoisonError};

use vicugna::prelude::*;
use vicugna::{Buffer, Device, Event, HostBuffer, Queue, QueueKind};

use super::{add, increment};
use crate::case::{Outcome, same};

const THREADS: u64 = 8;
const QUEUES: usize = 16;
const LENS: [usize; 4] = [1, 70, 100, 3000];

/// Three buffers of one length, and what each will hold.
struct Group<B: Backend> {
    buffers: [(Buffer<u32, B>, Vec<u32>); 3],
    host: (HostBuffer<u32, B>, Vec<u32>),
}

impl<B: Backend> Group<B> {
    fn new(device: &Device<B>, len: usize) -> Outcome<Self> {
        let zeros = || Buffer::zeroed(device, len).map(|buffer| (buffer, vec![0; len]));
        let host = (HostBuffer::zeroed(device, len)?, vec![0; len]);
        Ok(Self { buffers: [zeros()?, zeros()?, zeros()?], host })
    }

    fn step(&mut self, queue: &Queue<B>, event: &Event<B>, rng: &mut Philox) -> Outcome {
        self.buffers.swap(0, below(rng, 3));
        self.buffers.swap(1, 1 + below(rng, 2));
        let ([(to, model), (from, source), _], (host, on_host)) =
            (&mut self.buffers, &mut self.host);
        let (len, value) = (to.len(), below(rng, 100) as u32);
        match below(rng, 16) {
            0..=2 => {
                queue.enqueue(WorkDiv::covering(len), increment::task(to))?;
                model.iter_mut().for_each(|value| *value += 1);
            }
            3 => {
                queue.enqueue(WorkDiv::covering(len), add::task(from, to))?;
                model.iter_mut().zip(source).for_each(|(value, term)| *value += *term);
            }
            4 => queue.copy(from, to).map(|()| model.clone_from(source))?,
            5 => queue.copy(host, to).map(|()| model.clone_from(on_host))?,
            6 => queue.copy(to, host).map(|()| on_host.clone_from(model))?,
            7 => (*to, *model) = (Buffer::zeroed_on(queue, len)?, vec![0; len]),
            8 => (*to, *model) = (queue.upload(&vec![value; len])?, vec![value; len]),
            9 => same(queue.download(to)?, model.iter().copied())?,
            10 => {
                same(host.read()?, on_host.iter().copied())?;
                host.write()?.fill(value);
                on_host.fill(value);
            }
            11 => queue.enqueue_host(std::thread::yield_now)?,
            12 => queue.record(event)?,
            13 => queue.wait_for(event)?,
            14 => queue.zero(to).map(|()| model.fill(0))?,
            _ => queue.wait()?,
        }
        Ok(())
    }
}

fn below(rng: &mut Philox, bound: usize) -> usize {
    (rng.uniform::<f64>() * bound as f64) as usize % bound
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs random copies, launches, drops and waits from 8 threads on 16 queues, and checks each read.
///
/// The seed fixes what each thread does, though not how the threads interleave.
pub fn stress<B: Backend>(device: &Device<B>, seed: u64, operations: u64) -> Outcome {
    let kind = |i| if i < 4 { QueueKind::Blocking } else { QueueKind::NonBlocking };
    let queues: Vec<_> =
        (0..QUEUES).map(|i| Queue::with_kind(device, kind(i))).collect::<Result<_, _>>()?;
    let groups = LENS.repeat(4).into_iter().map(|len| Group::new(device, len).map(Mutex::new));
    let (groups, event) = (groups.collect::<Outcome<Vec<_>>>()?, Event::new());
    let work = |thread| {
        let rng = &mut Philox::new(seed, thread);
        (0..operations / THREADS).try_for_each(|_| {
            let (queue, group) = (&queues[below(rng, QUEUES)], &groups[below(rng, groups.len())]);
            lock(group).step(queue, &event, rng)
        })
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..THREADS).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })?;
    for group in &groups {
        for (buffer, model) in &lock(group).buffers {
            same(queues[0].download(buffer)?, model.iter().copied())?;
        }
    }
    Ok(())
}

pub fn random_work<B: Backend>(queue: &Queue<B>) -> Outcome {
    stress(queue.device(), 1, 2000)
}
