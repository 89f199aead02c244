//! Threads that own a row or a chunk, whose width the host chooses.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, NdBuffer, Queue};

use crate::case::{Outcome, fault, holds, same};

#[kernel]
fn running_sums<A: Acc>(acc: &A, x: RowsView<u32>, mut y: RowsViewMut<u32>) {
    for i in acc.elements(y.len()) {
        let mut sum = 0;
        for (y, x) in y[i].iter_mut().zip(&x[i]) {
            sum += x;
            *y = sum;
        }
    }
}

pub fn owned_chunks<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (len, width) in [(0, 3), (12, 4), (200, 7), (5, usize::MAX)] {
        let values: Vec<u32> = (0..len).collect();
        let x = queue.upload(&values)?;
        let mut y = Buffer::zeroed(queue.device(), values.len())?;
        let mut chunks = y.chunks_mut(width)?;
        let each = WorkDiv::covering(chunks.len());
        queue.enqueue(each, running_sums::task(&x.chunks(width)?, &mut chunks))?;
        let expected = (0..values.len()).map(|i| values[i - i % width..=i].iter().sum());
        same(queue.download(&y)?, expected)?;
    }
    Ok(())
}

pub fn owned_rows<B: Backend>(queue: &Queue<B>) -> Outcome {
    let values: Vec<u32> = (0..15).collect();
    for (width, expected) in [
        (2, [0, 1, 2, 3, 4, 5, 6, 5, 11, 9, 10, 11, 10, 21, 14]),
        (0, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]),
    ] {
        let mut u = NdBuffer::new(queue.upload(&values)?, [3, 5])?;
        let (left, mut right) = u.sub_view_mut([1..3, 0..2 * width])?.split_at(1, width)?;
        queue.enqueue(WorkDiv::covering(2), running_sums::task(&left, &mut right))?;
        same(queue.download(&u)?, expected)?;
    }
    Ok(())
}

#[kernel]
fn mark<A: Acc>(acc: &A, rows: usize, column: usize, mut y: RowsViewMut<u32>) {
    for i in acc.elements(rows) {
        y[i][column] = y.width() as u32;
    }
}

pub fn chunk_failures<B: Backend>(queue: &Queue<B>) -> Outcome {
    let launch = |rows, column| {
        let mut y = Buffer::zeroed(queue.device(), 7)?;
        queue.enqueue(WorkDiv::covering(rows), mark::task(rows, column, &mut y.chunks_mut(4)?))
    };
    // The next row starts there; the last chunk is shorter; there is no third.
    for (rows, column, len) in [(1, 4, 4), (2, 3, 3), (3, 0, 2)] {
        let outside = fault(queue, launch(rows, column))?;
        holds(
            outside.message.contains(&format!("the len is {len} but the index is {len}")),
            outside,
        )?;
    }
    let y = queue.upload(&[1])?;
    holds(matches!(y.chunks(0), Err(Error::EmptyChunks)), "chunks of no elements")
}
