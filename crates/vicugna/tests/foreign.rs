//! Memory and streams that another library owns. A buffer and a queue that the test keeps stand for that library.

use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::Arc;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Device, Error, Queue, QueueKind};
use vicugna_testing::{Target, on_device, test};

#[kernel]
fn add<A: Acc>(acc: &A, x: View<u32>, mut y: ViewMut<u32>) {
    for i in acc.elements(y.len()) {
        y[i] += x[i];
    }
}

/// Numbers on a device, which the other library lends by a pointer.
struct Foreign<B: Backend> {
    queue: Queue<B>,
    memory: Buffer<u32, B>,
    start: *mut u32,
}

impl<B: Backend> Foreign<B> {
    /// The numbers from 0 up to `len`.
    fn new(device: &Device<B>, len: u32) -> Result<Self> {
        let queue = Queue::with_kind(device, QueueKind::NonBlocking)?;
        let mut memory = queue.upload(&Vec::from_iter(0..len))?;
        let start = with_exposed_provenance_mut(memory.settled_address(&queue)? as usize);
        Ok(Self { queue, memory, start })
    }

    /// # Safety
    /// The numbers exist, and the work on the buffer ends before this library's next.
    unsafe fn lend(&self, first: usize, len: usize) -> Result<Buffer<u32, B>, Error> {
        // SAFETY: the caller vouches for the numbers.
        unsafe { Buffer::from_raw(self.queue.device(), self.start.wrapping_add(first), len, ()) }
    }

    fn values(&self) -> Result<Vec<u32>, Error> {
        self.queue.download(&self.memory)
    }
}

fn any_alignment<B: Backend>(device: &Device<B>) -> Result<()> {
    let queue = Queue::new(device)?;
    for first in 0..5 {
        let foreign = Foreign::new(device, 3000)?;
        // SAFETY: the numbers exist, and the queue is waited for.
        let (x, mut y) =
            unsafe { (foreign.lend(first + 1, 1001)?, foreign.lend(first + 1500, 1001)?) };
        queue.enqueue(WorkDiv::covering(1001), add::task(&x, &mut y))?;
        queue.wait()?;

        let mut expected = Vec::from_iter(0..3000);
        (0..1001).for_each(|i| expected[first + 1500 + i] += (first + 1 + i) as u32);
        ensure!(foreign.values()? == expected, "from number {first}");
    }
    Ok(())
}

fn overlaps<B: Backend>(device: &Device<B>) -> Result<()> {
    let foreign = Foreign::new(device, 20)?;
    let queue = Queue::new(device)?;
    // SAFETY: the numbers exist, the two buffers meet only in launches and copies, and the queue is waited for.
    let (x, mut y) = unsafe { (foreign.lend(0, 10)?, foreign.lend(9, 10)?) };
    ensure!(queue.enqueue(WorkDiv::covering(10), add::task(&x, &mut y)) == Err(Error::Overlap));
    ensure!(queue.copy(&x, &mut y) == Err(Error::Overlap));
    queue.enqueue(WorkDiv::covering(9), add::task(&*x.slice(..9)?, &mut *y.slice_mut(..9)?))?;

    let mut sums = Buffer::zeroed_on(&queue, 10)?;
    queue.enqueue(WorkDiv::covering(10), add::task(&x, &mut sums))?;
    ensure!(queue.download(&sums)? == Vec::from_iter(0..10));
    ensure!(foreign.values()?[9..12] == [9, 11, 13]);
    Ok(())
}

fn wrong_pointers<B: Backend>(device: &Device<B>) -> Result<()> {
    let foreign = Foreign::new(device, 4)?;
    for (start, len) in
        [(null_mut(), 1), (foreign.start.wrapping_byte_add(2), 1), (foreign.start, usize::MAX / 4)]
    {
        // SAFETY: no work uses the buffer.
        let lent = unsafe { Buffer::<u32, B>::from_raw(device, start, len, ()) };
        ensure!(matches!(lent, Err(Error::ForeignMemory(_))), "{len} at {start:?}");
    }
    // SAFETY: it has no elements.
    ensure!(unsafe { Buffer::<u32, B>::from_raw(device, null_mut(), 0, ()) }?.is_empty());
    Ok(())
}

fn keeper_outlives_the_work<B: Backend>(device: &Device<B>) -> Result<()> {
    let foreign = Foreign::new(device, 4)?;
    let queue = Queue::with_kind(device, QueueKind::NonBlocking)?;
    let keeper = Arc::new(());
    // SAFETY: the numbers exist, and nothing writes them.
    let x = unsafe { Buffer::from_raw_const(device, foreign.start, 4, keeper.clone()) }?;
    let mut y = Buffer::zeroed_on(&queue, 4)?;

    let (open, gate) = std::sync::mpsc::channel::<()>();
    queue.enqueue_host(move || _ = gate.recv())?;
    queue.enqueue(WorkDiv::covering(4), add::task(&x, &mut y))?;
    drop(x);
    let keepers_meanwhile = Arc::strong_count(&keeper);
    drop(open);
    ensure!(queue.download(&y)? == [0, 1, 2, 3]);
    ensure!(keepers_meanwhile == 2 && Arc::strong_count(&keeper) == 1);
    Ok(())
}

fn streams_order_the_work<B: Backend>(device: &Device<B>) -> Result<()> {
    let len = 100_000;
    let foreign = Foreign::new(device, len)?;
    let stream = foreign.queue.native_stream()?.unwrap_or_default();
    let queue = Queue::with_kind(device, QueueKind::NonBlocking)?;
    let ones = Buffer::repeat(&queue, 1, len as usize)?;
    // SAFETY: the numbers exist, the stream is alive, and it orders the work.
    unsafe {
        let mut y = foreign.lend(0, len as usize)?;
        queue.start_after(stream)?;
        for _ in 0..5 {
            queue.enqueue(WorkDiv::covering(y.len()), add::task(&ones, &mut y))?;
        }
        queue.finish_before(stream)?;
    }
    ensure!(foreign.values()? == Vec::from_iter(5..len + 5));

    if stream.is_null() {
        // SAFETY: a device without streams does not look at it.
        let refused = unsafe { queue.start_after(std::ptr::dangling_mut()) };
        ensure!(matches!(refused, Err(Error::NoStreams(_))));
    }
    Ok(queue.wait()?)
}

fn pointers_are_refused<B: Backend>(device: &Device<B>) -> Result<()> {
    let values = [1u32];
    // SAFETY: no work uses the buffer.
    let lent = unsafe { Buffer::<u32, B>::from_raw_const(device, values.as_ptr(), 1, ()) };
    ensure!(matches!(lent, Err(Error::ForeignMemory(_))));
    Ok(())
}

#[cfg(feature = "ndarray")]
fn ndarrays<B: Backend>(device: &Device<B>) -> Result<()> {
    use ndarray::{array, s};
    use vicugna::NdBuffer;

    let queue = Queue::new(device)?;
    let add_to = |x: &ndarray::ArrayRef2<u32>, y: &mut ndarray::ArrayRef2<u32>| {
        NdBuffer::with_shared_array(&queue, x, |x| {
            NdBuffer::with_array(&queue, y, |y| {
                queue.enqueue(WorkDiv::covering(x.len()), add::task(x, y))?;
                Ok(x.extent())
            })
        })
    };
    let x = array![[1, 2, 3], [4, 5, 6]];
    let mut y = array![[10, 10, 10], [20, 20, 20]];
    ensure!(add_to(&x, &mut y)? == [2, 3] && y == array![[11, 12, 13], [24, 25, 26]]);
    ensure!(add_to(&x.slice(s![.., 1..]).t(), &mut y.slice_mut(s![.., ..;-2]))? == [2, 2]);
    ensure!(y == array![[16, 12, 15], [30, 25, 29]], "{y}");
    Ok(())
}

fn main() {
    let mut tests = Vec::new();
    for target in Target::each_backend() {
        macro_rules! add {
            ($($body:ident),*) => {{$(
                let name = format!("{}/{}", target.kind, stringify!($body));
                tests.push(test(name, move || on_device!(target, device => $body(device))));
            )*}};
        }
        match target.kind.name() {
            "wgpu" => add!(pointers_are_refused),
            _ => add!(
                any_alignment,
                overlaps,
                wrong_pointers,
                keeper_outlives_the_work,
                streams_order_the_work
            ),
        }
        #[cfg(feature = "ndarray")]
        add!(ndarrays);
    }
    vicugna_testing::run(tests)
}
