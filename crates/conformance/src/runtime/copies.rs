//! The ways for data to reach a kernel, other than a copy of a whole buffer.

use std::ops::Range;

use vicugna::prelude::*;
use vicugna::{Buffer, Error, HostBuffer, HostNdBuffer, NdBuffer, Queue, serial_sync};

use super::{add, increment};
use crate::case::{Outcome, holds, same, sibling};

pub fn fill<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [1, 5, 10_923, 100_001] {
        let (mut device, mut host) =
            (Buffer::zeroed(queue.device(), len)?, HostBuffer::zeroed(queue.device(), len)?);
        queue.fill(&mut device, [1u16, 2, 3])?;
        queue.fill(&mut host, -0.0f64)?;
        same(queue.download(&device)?, vec![[1, 2, 3]; len])?;
        holds(host.read()?.iter().all(|value| value.to_bits() == 1 << 63), "the sign is lost")?;
    }
    Ok(())
}

fn digits(z: usize, y: usize, x: usize) -> i32 {
    (100 * z + 10 * y + x) as i32
}

fn points(extent: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    let [planes, rows, columns] = extent;
    (0..planes * rows * columns).map(move |i| [i / columns / rows, i / columns % rows, i % columns])
}

pub fn sub_view_copy<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values: Vec<_> = points([4, 5, 6]).map(|[z, y, x]| digits(z, y, x)).collect();
    let host = HostNdBuffer::new(HostBuffer::from_slice(queue.device(), &values)?, [4, 5, 6])?;
    let device = NdBuffer::new(queue.upload(&values)?, [4, 5, 6])?;
    same(device.pitches(), [120, 24, 4])?;
    // The size of the box, its corner in the source and in the target, and the target's extent.
    for (size, from, to, extent) in [
        ([2, 3, 4], [1, 1, 2], [0, 1, 1], [3, 4, 7]),
        ([2, 3, 6], [2, 2, 0], [1, 0, 0], [3, 4, 6]),
        ([2, 5, 6], [1, 0, 0], [0, 0, 0], [2, 5, 6]),
        ([4, 2, 1], [0, 3, 5], [0, 0, 0], [4, 2, 1]),
        ([1, 0, 2], [3, 5, 0], [0, 0, 0], [2, 2, 2]),
    ] {
        let at = |corner: [usize; 3]| [0, 1, 2].map(|axis| corner[axis]..corner[axis] + size[axis]);
        let mut targets = [(); 2].map(|()| NdBuffer::zeroed(queue.device(), extent));
        for (i, target) in targets.iter_mut().enumerate() {
            let target = target.as_mut().map_err(|error| error.clone())?;
            queue.fill(target, -1)?;
            let into = target.sub_view_mut(at(to))?;
            match i {
                0 => queue.copy_box(host.sub_view(at(from))?, into)?,
                _ => queue.copy_box(device.sub_view(at(from))?, into)?,
            }
            let expected = points(extent).map(|point| {
                let is_inside = at(to).iter().zip(&point).all(|(range, i)| range.contains(i));
                let [z, y, x] =
                    [0, 1, 2].map(|axis| (point[axis] + from[axis]).saturating_sub(to[axis]));
                if is_inside { digits(z, y, x) } else { -1 }
            });
            same(queue.download(target)?, expected)?;
        }
    }
    Ok(())
}

pub fn sub_view_limits<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut grid = HostNdBuffer::<u8, B, 2>::zeroed(queue.device(), [3, 3])?;
    queue.fill_box(grid.sub_view_mut([1..3, 1..2])?, 5)?;
    same(grid.read()?, [0, 0, 0, 0, 5, 0, 0, 5, 0])?;
    for ranges in [[0..4, 0..1], [0..1, Range { start: 2, end: 1 }], [0..1, 0..usize::MAX]] {
        let view = grid.sub_view(ranges);
        holds(matches!(view, Err(Error::OutsideExtent { .. })), view)?;
    }
    let mut other = NdBuffer::zeroed(queue.device(), [3, 3])?;
    let copied = queue.copy_box(grid.sub_view([0..2, 0..3])?, other.sub_view_mut([0..3, 0..2])?);
    holds(matches!(copied, Err(Error::ShapeMismatch { .. })), copied)?;
    *other = queue.upload(&[1])?;
    holds(other.sub_view([0..3, 0..3]).is_err(), "a box is larger than its memory")?;

    let (mut one, mut copy) =
        (NdBuffer::zeroed(queue.device(), [])?, NdBuffer::zeroed(queue.device(), [])?);
    queue.fill(&mut one, 2.5f32)?;
    queue.copy_box(one.sub_view([])?, copy.sub_view_mut([])?)?;
    same(queue.download(&copy)?, [2.5])?;
    let huge = NdBuffer::<u8, B, 2>::zeroed(queue.device(), [1 << 32, 1 << 32]);
    holds(matches!(huge, Err(Error::OutOfMemory { .. })), huge)
}

pub fn mapped_memory<B: Backend>(queue: &Queue<B>) -> Outcome {
    let host = HostBuffer::from_slice(queue.device(), &[1, 2, 3])?;
    let (address, mut sums) = (host.read()?.as_ptr(), queue.upload(&[10; 3])?);
    let mut mapped = host.into_mapped();
    queue.enqueue(WorkDiv::covering(3), increment::task(&mut mapped))?;
    queue.enqueue(WorkDiv::covering(3), add::task(&mapped, &mut sums))?;
    let host = queue.to_host(mapped)?;
    same(host.read()?, [2, 3, 4])?;
    holds(host.read()?.as_ptr() == address, "the memory was copied")?;
    same(queue.download(&sums)?, [12, 13, 14])
}

pub fn copy_between_backends<B: Backend>(queue: &Queue<B>) -> Outcome {
    let serial = serial_sync::Queue::new(&serial_sync::Platform::device(0)?)?;
    let mut ours = queue.import(&serial.upload(&[1, 2, 3])?)?;
    queue.enqueue(WorkDiv::covering(3), increment::task(&mut ours))?;
    let other = Queue::new(queue.device())?;
    let copy = other.import(&ours)?;
    queue.enqueue(WorkDiv::covering(3), increment::task(&mut ours))?;
    same(other.download(&copy)?, [2, 3, 4])?;
    same(serial.download(&serial.import(&ours)?)?, [3, 4, 5])
}

#[kernel]
fn double<A: Acc>(acc: &A, mut values: ViewMut<f32>) {
    for lanes in acc.lanes(values.len()) {
        values.store(lanes, values.load(lanes) * A::F32::splat(2.0));
    }
}

pub fn moved_vec<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [0, 1, 37, 1001] {
        let values: Vec<_> = (0..len).map(|i| i as f32).collect();
        let (address, mut buffer) = (values.as_ptr(), Buffer::from_vec(queue, values)?);
        queue.enqueue(WorkDiv::covering(len), double::task(&mut buffer))?;
        let values = buffer.into_vec(queue)?;
        let is_cpu = queue.device().info().shares_host_memory;
        holds(!is_cpu || values.as_ptr() == address, "the vector was copied")?;
        same(values, (0..len).map(|i| 2.0 * i as f32))?;
    }
    Ok(())
}

pub fn lent_slice<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (other, mut values) = (sibling(queue)?, [1.0; 40]);
    Buffer::with_slice(queue, &mut values[1..38], |buffer| {
        other.enqueue(WorkDiv::covering(37), double::task(buffer))
    })?;
    same(values, (0..40).map(|i| if (1..38).contains(&i) { 2.0 } else { 1.0 }))?;

    let mut kept = queue.upload(&[0.0])?;
    let swapped = Buffer::with_slice(queue, &mut values, |buffer| {
        std::mem::swap(buffer, &mut kept);
        Ok(())
    });
    holds(swapped == Err(Error::LoanEscaped), swapped)?;
    // A device that made a copy can still use it.
    let late = queue.fill(&mut kept, 9.0).and_then(|()| queue.wait());
    holds(matches!(late, Ok(()) | Err(Error::LoanEscaped)) && !values.contains(&9.0), late)
}

#[device]
#[derive(Clone, Copy, Element)]
struct Calibration {
    pedestal: f32,
    gains: [f32; 16],
}

#[kernel]
fn calibrate<A: Acc>(acc: &A, with: Calibration, mut charges: ViewMut<f32>) {
    for i in acc.elements(charges.len()) {
        charges[i] = (charges[i] - with.pedestal) * with.gains[i.get() % 16];
    }
}

/// Each launch keeps the constants that it was given, also while another has different ones.
pub fn constant_data<B: Backend>(queue: &Queue<B>) -> Outcome {
    let launch = |pedestal| {
        let (other, mut charges) = (sibling(queue)?, queue.upload(&[5.0; 100])?);
        let with = Calibration { pedestal, gains: std::array::from_fn(|i| i as f32) };
        other.enqueue(WorkDiv::covering(100), calibrate::task(with, &mut charges))?;
        Ok::<_, Error>((other, charges))
    };
    for ((other, charges), height) in [(launch(1.0)?, 4), (launch(2.0)?, 3)] {
        same(other.download(&charges)?, (0..100).map(|i| (i % 16 * height) as f32))?;
    }
    Ok(())
}

/// So much goes to a GPU and back in pieces, which the size of these elements does not divide.
pub fn large_round_trip<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values: Vec<[u32; 3]> = (0..800_001).map(|i| [i, !i, i ^ 0x5555]).collect();
    let buffer = queue.upload(&values)?;
    holds(queue.download(&buffer)? == values, "the whole differs")?;
    holds(queue.download(&*buffer.slice(7..)?)? == values[7..], "a part differs")
}
