//! Which shared arrays are the same.

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, same};

#[device]
fn scratch<A: Acc, const SLOT: usize>(acc: &A) -> Shared<'_, u32> {
    shared!(acc, [u32; 4])
}

#[kernel]
fn two_instantiations<A: Acc>(acc: &A, out: AtomicView<u32>) {
    scratch::<A, 0>(acc).set(0, 1);
    scratch::<A, 1>(acc).set(0, 2);
    out.set(0, scratch::<A, 0>(acc).get(0));
}

pub fn shared_per_instantiation<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    queue.enqueue(WorkDiv::new(1, 1, 1), two_instantiations::task(&mut out))?;
    same(queue.download(&out)?, [1])
}

#[kernel]
fn as_two_types<A: Acc>(acc: &A, places: View<u32>, out: AtomicView<u32>) {
    let floats = shared!(acc, [f32; 64]);
    let bits = floats.cast::<u32>();
    bits.set(places[0] as usize, 0);
    floats.set(places[1] as usize, 1.0);
    out.set(0, bits.get(places[0] as usize));
}

pub fn shared_cast<B: Backend>(queue: &Queue<B>) -> Outcome {
    let places = queue.upload(&[1, 1])?;
    let mut out = Buffer::zeroed(queue.device(), 1)?;
    queue.enqueue(WorkDiv::new(1, 1, 1), as_two_types::task(&places, &mut out))?;
    same(queue.download(&out)?, [1.0f32.to_bits()])
}
