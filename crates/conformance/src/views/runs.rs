//! A loop over the elements of a thread that has several runs of them.

use std::ops::Range;

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::case::{Outcome, same};

/// Its method has the name of the accelerator's, and yields no tokens.
#[device]
struct Counter;

#[device]
impl Counter {
    fn elements(&self, count: u32) -> Range<u32> {
        1..count + 1
    }
}

#[kernel]
fn mark<A: Acc>(acc: &A, stop: usize, mut marks: ViewMut<u32>) {
    'elements: for i in acc.elements(marks.len()) {
        for term in Counter.elements(9) {
            if i % 3 == 0 {
                continue 'elements;
            } else if term > 2 {
                break;
            }
            marks[i] += term;
        }
        if i == stop {
            break;
        }
    }
}

pub fn exits_across_runs<B: Backend>(queue: &Queue<B>) -> Outcome {
    // Of two threads, the first has 0..4, 8..12 and 16..19. It stops inside a run, or at its end.
    for stop in [1, 10, 11, 99] {
        let mut marks = Buffer::zeroed(queue.device(), 19)?;
        queue.enqueue(WorkDiv::new(1, 2, 4), mark::task(stop, &mut marks))?;
        let is_reached = |i: usize| i / 4 % 2 == 1 || i <= stop;
        let mark = |i: usize| if is_reached(i) && !i.is_multiple_of(3) { 3 } else { 0 };
        same(queue.download(&marks)?, (0..19).map(mark))?;
    }
    Ok(())
}
