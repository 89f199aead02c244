//! Accesses outside a view.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, fault, holds, same};

#[kernel]
fn stray<A: Acc>(
    acc: &A,
    kind: u32,
    at: usize,
    from: View<u32>,
    mut to: ViewMut<u32>,
    any: AtomicView<u32>,
) {
    let mut local = [1, 2, 3, 4];
    match kind {
        0 => any.set(0, from[at]),
        1 => any.set(at, 9),
        2 => local[at] = 9,
        _ => {
            for i in acc.elements(at + 1) {
                to[i] = 9;
            }
        }
    }
    any.set(1, local[3]);
}

pub fn out_of_bounds<B: Backend>(queue: &Queue<B>) -> Outcome {
    let accesses = [
        (0, 4, "from[at]"),
        (0, usize::MAX, "from[at]"),
        (1, 1 << 40, "any.set(at"),
        (2, 4, "local[at]"),
        (3, 4, "to[i] ="),
    ];
    for (kind, at, source) in accesses {
        let mut buffers = [
            queue.upload(&[5; 4])?,
            queue.upload(&[5; 4])?,
            queue.upload(&[5; 4])?,
            queue.upload(&[5; 4])?,
        ];
        let [from, to, any, neighbour] = &mut buffers;
        let fault = fault(
            queue,
            queue.enqueue(WorkDiv::new(1, 1, 1), stray::task(kind, at, from, to, any)),
        )?;
        let line = include_str!("bounds.rs").lines().position(|line| line.contains(source));
        holds(
            fault.kernel == "stray"
                && fault.message
                    == format!("index out of bounds: the len is 4 but the index is {at}"),
            &fault,
        )?;
        holds(fault.location == line.map(|line| (file!().to_owned(), line as u32 + 1)), &fault)?;
        same([queue.download(from)?, queue.download(neighbour)?].concat(), [5; 8])?;

        queue.zero(to)?;
        queue.zero(any)?;
        queue.enqueue(WorkDiv::new(1, 1, 1), stray::task(0, 3, from, to, any))?;
        same(queue.download(any)?, [5, 4, 0, 0])?;
    }
    Ok(())
}
