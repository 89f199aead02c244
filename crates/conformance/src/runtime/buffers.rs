//! Allocation and copies.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, HostBuffer, HostNdBuffer, NdBuffer, Queue};

use super::increment;
use crate::case::{Outcome, holds, same};

pub fn round_trip<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut host = HostBuffer::<u16, B>::zeroed(queue.device(), 1001)?;
    host.write()?.iter_mut().zip(0..).for_each(|(value, i)| *value = i);
    let (first, mut second) = (queue.to_device(host)?, Buffer::zeroed(queue.device(), 1001)?);
    queue.copy(&first, &mut second)?;
    same(queue.download(&second)?, 0..1001)?;
    queue.zero(&mut second)?;
    same(queue.to_host(second)?.read()?, [0; 1001])?;
    same(queue.to_host(first)?.read()?, 0..1001)
}

#[kernel]
fn length<A: Acc>(_acc: &A, of: View<f64>, out: AtomicView<u64>) {
    out.set(0, of.len() as u64);
}

fn empty<B: Backend, const D: usize>(queue: &Queue<B>, extent: [usize; D]) -> Outcome {
    let mut host = HostNdBuffer::zeroed(queue.device(), extent)?;
    let mut device = NdBuffer::zeroed(queue.device(), extent)?;
    let whole = || extent.map(|side| 0..side);
    queue.fill(&mut host, 1.0)?;
    queue.copy(&host, &mut device)?;
    queue.copy_box(device.sub_view(whole())?, host.sub_view_mut(whole())?)?;
    queue.zero(&mut device)?;
    let mut out = queue.upload(&[9])?;
    queue.enqueue(WorkDiv::new(1, 1, 1), length::task(&device, &mut out))?;
    same(queue.download(&out)?, [0])?;
    same(queue.download(&device)?, [])
}

pub fn empty_buffers<B: Backend>(queue: &Queue<B>) -> Outcome {
    empty(queue, [0])?;
    empty(queue, [0, 5])?;
    empty(queue, [5, 0])?;
    empty(queue, [3, 0, 2])
}

/// A new buffer never shows what its memory held before.
pub fn fresh_memory<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [100, 100, 500_000, 500_000] {
        queue.download(&queue.upload(&vec![7u32; len])?)?;
        same(HostBuffer::<u32, B>::zeroed(queue.device(), len)?.read()?, vec![0; len])?;
        same(queue.download(&Buffer::<u32, B>::zeroed(queue.device(), len)?)?, vec![0; len])?;
        let mut counts = Buffer::zeroed(queue.device(), len)?;
        queue.enqueue(WorkDiv::covering(len), increment::task(&mut counts))?;
        same(queue.download(&counts)?, vec![1; len])?;
    }
    Ok(())
}

pub fn mismatched_copy<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (from, mut to) = (queue.upload(&[1u8, 2, 3])?, queue.upload(&[4, 5])?);
    let copied = queue.copy(&from, &mut to);
    holds(matches!(copied, Err(Error::ShapeMismatch { .. })), copied)?;
    same(queue.download(&to)?, [4, 5])
}

pub fn oversized_buffer<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [1 << 48, usize::MAX] {
        let buffer = Buffer::<f64, B>::zeroed(queue.device(), len);
        holds(matches!(buffer, Err(Error::OutOfMemory { .. })), buffer)?;
    }
    same(queue.download(&queue.upload(&[1.5])?)?, [1.5])
}
