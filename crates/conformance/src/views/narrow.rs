//! Numbers that share a word or a vector of memory, which a GPU may be unable to write apart.

use std::fmt::Debug;

use vicugna::prelude::*;
use vicugna::{Buffer, NdBuffer, Queue};

use crate::case::{Outcome, same};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Mixed {
    wide: i64,
    bytes: [i8; 2],
    half: u16,
    single: f32,
}

#[device]
fn mixed(i: usize) -> Mixed {
    Mixed { wide: -(i as i64) << 33, bytes: [i as i8, -1], half: (i * 77) as u16, single: i as f32 }
}

#[kernel]
fn neighbours<A: Acc>(
    acc: &A,
    mut bytes: ViewMut<u8>,
    halves: AtomicView<i16>,
    mut all: ViewMut<Mixed>,
    any: AtomicView<Mixed>,
) {
    for i in acc.elements(bytes.len()) {
        bytes[i] ^= i.get() as u8;
        halves.set(halves.len() - 1 - i.get(), -(i.get() as i16));
        all[i] = mixed(i.get());
        any.set(i.get(), all[i]);
    }
}

pub fn narrow_neighbours<B: Backend>(queue: &Queue<B>) -> Outcome {
    const LEN: usize = 1001;
    let (mut bytes, mut halves) = (queue.upload(&[0x5a; LEN])?, queue.upload(&[7; LEN])?);
    let (mut all, mut any) =
        (Buffer::zeroed(queue.device(), LEN)?, Buffer::zeroed(queue.device(), LEN)?);
    queue.enqueue(
        WorkDiv::covering(LEN),
        neighbours::task(&mut bytes, &mut halves, &mut all, &mut any),
    )?;
    same(queue.download(&bytes)?, (0..LEN).map(|i| i as u8 ^ 0x5a))?;
    same(queue.download(&halves)?, (0..LEN as i16).rev().map(|i| -i))?;
    same(queue.download(&all)?, (0..LEN).map(mixed))?;
    same(queue.download(&any)?, (0..LEN).map(mixed))
}

/// The first `whole` chunks are copied as such, and each later element by a thread of its own.
#[kernel]
fn chunkwise<A: Acc, T: Element>(acc: &A, whole: usize, from: View<T>, to: AtomicView<T>) {
    let thread = acc.global_index();
    if thread < whole {
        to.chunks::<4>().set(thread, *from.chunk::<4>(thread));
    }
    let index = 4 * whole + thread;
    if index < to.len() {
        to.set(index, from[index]);
    }
}

pub fn chunks_beside_elements<B: Backend>(queue: &Queue<B>) -> Outcome {
    fn copy<T: Element + From<u16> + PartialEq + Debug, B: Backend>(
        queue: &Queue<B>,
        len: u16,
    ) -> Outcome {
        let values = Vec::from_iter((1..=len).map(T::from));
        let (from, mut to) = (queue.upload(&values)?, Buffer::zeroed(queue.device(), len.into())?);
        let division = WorkDiv::new(values.len().div_ceil(64), 64, 1);
        queue.enqueue(division, chunkwise::task::<T>(values.len() / 16, &from, &mut to))?;
        same(queue.download(&to)?, values)
    }
    for len in [1, 2, 3, 21, 8_191] {
        copy::<u16, B>(queue, len)?;
        copy::<f32, B>(queue, len)?;
        copy::<u64, B>(queue, len)?;
    }
    Ok(())
}

pub fn unaligned_copies<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [1, 3, 7, 70_001] {
        let mut triples = Buffer::zeroed(queue.device(), len)?;
        queue.fill(&mut triples, [1u8, 2, 3])?;
        same(queue.download(&triples)?, vec![[1, 2, 3]; len])?;
        queue.zero(&mut triples)?;
        same(queue.download(&triples)?, vec![[0; 3]; len])?;
    }
    let from = NdBuffer::new(queue.upload(&Vec::from_iter(0..=254u8))?, [15, 17])?;
    for (start, width) in [(0, 1), (1, 2), (3, 9), (2, 11)] {
        let mut to = NdBuffer::new(queue.upload(&[255u8; 6 * 13])?, [6, 13])?;
        queue.copy_box(
            from.sub_view([9..14, 5..5 + width])?,
            to.sub_view_mut([1..6, start..start + width])?,
        )?;
        let expected = (0..6 * 13).map(|i| match (i / 13, i % 13) {
            (y @ 1.., x) if (start..start + width).contains(&x) => {
                (17 * (y + 8) + 5 + x - start) as u8
            }
            _ => 255,
        });
        same(queue.download(&to)?, expected)?;
    }
    Ok(())
}
