//! Views and shared memory with several dimensions.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, NdBuffer, Queue};

use crate::case::{Outcome, fault, holds, same};

/// An array whose elements count from zero.
fn ramp<B: Backend, const D: usize>(
    queue: &Queue<B>,
    extent: [usize; D],
) -> Result<NdBuffer<f32, B, D>, Error> {
    let values: Vec<_> = (0..extent.iter().product()).map(|i: usize| i as f32).collect();
    NdBuffer::new(queue.upload(&values)?, extent)
}

#[kernel]
fn add_above<A: Acc>(acc: &A, u: NdView<f32, 3>, mut v: NdViewMut<f32, 3>) {
    for (i, [z, y, x]) in acc.elements_in(v.extent()) {
        v[i] = u[[z, y, x]] + u[i] + u.get([z, y.wrapping_sub(1), x]).unwrap_or(0.5);
    }
}

pub fn nd_stencil<B: Backend>(queue: &Queue<B>) -> Outcome {
    for extent in [[3, 4, 5], [1, 1, 1], [2, 0, 3]] {
        let u = ramp(queue, extent)?;
        let mut v = NdBuffer::zeroed(queue.device(), extent)?;
        queue.enqueue(WorkDiv::covering(v.len()), add_above::task(&u, &mut v))?;
        let [_, height, width] = extent;
        let above =
            |i: usize| if (i / width).is_multiple_of(height) { 0.5 } else { (i - width) as f32 };
        same(queue.download(&v)?, (0..u.len()).map(|i| 2.0 * i as f32 + above(i)))?;
    }

    // The box has its own edges, although its array goes on.
    let u = ramp(queue, [3, 4, 5])?;
    let mut v = NdBuffer::zeroed(queue.device(), [2, 2, 3])?;
    let from = u.sub_view([1..3, 1..3, 3..5])?;
    let mut to = v.sub_view_mut([0..2, 0..2, 1..3])?;
    queue.enqueue(WorkDiv::covering(8), add_above::task(&from, &mut to))?;
    same(
        queue.download(&v)?,
        [0.0, 56.5, 58.5, 0.0, 94.0, 97.0, 0.0, 96.5, 98.5, 0.0, 154.0, 157.0],
    )
}

#[kernel]
fn spread<A: Acc>(
    acc: &A,
    left: NdView<f32, 2>,
    mut middle: NdViewMut<f32, 2>,
    right: AtomicNdView<f32, 2>,
) {
    for lanes in acc.lanes(middle.len()) {
        middle.store(lanes, middle.load(lanes) - left.load(lanes));
    }
    for (_, [y, _]) in acc.elements_in(left.extent()) {
        right.fetch_add([y, 0], 1.0);
    }
}

pub fn nd_boxes<B: Backend>(queue: &Queue<B>) -> Outcome {
    for side in [0, 3, 50] {
        let width = 2 * side + 1;
        let mut u = ramp(queue, [4, width])?;
        let (left, rest) = u.sub_view_mut([1..4, 0..width])?.split_at(1, side)?;
        let (mut middle, mut right) = rest.split_at(1, side)?;
        queue.enqueue(WorkDiv::new(2, 1, 45), spread::task(&left, &mut middle, &mut right))?;
        let expected = (0..4 * width).map(|i| match (i / width, i % width) {
            (0, _) => i,
            (_, x) if x < side => i,
            (_, x) if x < 2 * side => side,
            _ => i + side,
        });
        same(queue.download(&u)?, expected.map(|value| value as f32))?;
    }
    Ok(())
}

#[kernel]
fn pick<A: Acc>(_: &A, at: [usize; 2], u: NdView<f32, 2>, out: AtomicView<f32>) {
    out.set(0, u[at]);
}

#[kernel]
fn pick_flat<A: Acc>(_: &A, extent: [usize; 2], u: View<f32>, out: AtomicView<f32>) {
    out.with_extent([1, 1]).set([0, 0], u.with_extent(extent)[[1, 1]]);
}

pub fn nd_failures<B: Backend>(queue: &Queue<B>) -> Outcome {
    let once = WorkDiv::new(1, 1, 1);
    let mut u = ramp(queue, [3, 4])?;
    let out = || Buffer::zeroed(queue.device(), 1);

    // The flat index would be in bounds.
    let outside = fault(queue, queue.enqueue(once, pick::task([0, 4], &u, &mut out()?)))?;
    holds(outside.message.contains("the len is 4 but the index is 4"), outside)?;

    let mut picked = out()?;
    queue.enqueue(once, pick_flat::task([2, 5], &u, &mut picked))?;
    same(queue.download(&picked)?, [6.0])?;
    for extent in [[2, 7], [1 << 32, 1 << 32]] {
        let large = fault(queue, queue.enqueue(once, pick_flat::task(extent, &u, &mut out()?)))?;
        holds(large.message.contains("does not fit a view of 12"), large)?;
    }

    for (axis, mid) in [(2, 0), (1, 5)] {
        let halves = u.sub_view_mut([0..3, 0..4])?.split_at(axis, mid);
        holds(halves.is_err(), halves)?;
    }

    *u = out()?;
    let shrunk = queue.enqueue(once, pick::task([2, 3], &u, &mut out()?));
    holds(matches!(shrunk, Err(Error::ShapeMismatch { .. })), shrunk)
}

#[kernel]
fn transpose<A: Acc>(acc: &A, last: usize, from: View<[u32; 3]>, to: AtomicView<[[u32; 2]; 3]>) {
    let tile = shared!(acc, [[u32; 3]; 2]);
    for (_, [y, x]) in acc.elements_in([2, 3]) {
        tile.set([y, x], from[[y, x]]);
    }
    acc.sync_block();
    if acc.once_per_block() {
        tile.fetch_add([0, last], 10);
    }
    acc.sync_block();
    for (_, [x, y]) in acc.elements_in([3, 2]) {
        to.set([0, x, y], tile.get([y, x]));
    }
}

pub fn shared_dimensions<B: Backend>(queue: &Queue<B>) -> Outcome {
    let block = WorkDiv::new(1, 4, 1);
    let from = queue.upload(&[[1, 2, 3], [4, 5, 6]])?;
    let mut to = Buffer::zeroed(queue.device(), 1)?;
    queue.enqueue(block, transpose::task(2, &from, &mut to))?;
    same(queue.download(&to)?, [[[1, 4], [2, 5], [13, 6]]])?;
    let outside = fault(queue, queue.enqueue(block, transpose::task(3, &from, &mut to)))?;
    holds(outside.message.contains("the len is 3 but the index is 3"), outside)
}
