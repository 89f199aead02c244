//! Scans: the tiles' totals, a scan of those, and then each tile from its start. No block waits for
//! another, so any device can run them, and floats are added in one order.

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, Element, View};
use vicugna_macros::kernel;
use vicugna_memory::Buffer;
use vicugna_runtime::{Backend, Error, Queue, Space};

use super::collect::{Sink, ToBuffer};
use super::reduce::{Combine, SQUARE, filled, totals};
use super::{Alone, first_chunk};
use crate::block::{scan_of_warps, warp_scan};
use crate::closure::{Host, Static};
use crate::plan::{self, RUN, Tiles};
use crate::steps::chunks;
use crate::steps::sources::Values;
use crate::{Capture, Chain, Dense, FromChain, Items, Operation, SUM, Sum};

/// `ends` has the running total at the end of each run, if there are several.
#[kernel]
fn scan_runs<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>, K: Sink<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    is_inclusive: bool,
    ends: View<S::Item>,
    out: Alone<'_, K::State>,
) {
    let (block, len) = (acc.block_index(), S::places(&state.0));
    let mut total = if block == 0 { identity } else { ends[block - 1] };
    for index in block * RUN..len.min((block + 1) * RUN) {
        let next = F::call(&state.1, (total, S::get(&state.0, index).unwrap()));
        K::set(&out.0, index, if is_inclusive { next } else { total });
        total = next;
    }
    if block == 0 {
        K::finish(&out.0, len);
    }
}

#[kernel]
fn scan_tiles<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>, K: Sink<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    is_inclusive: bool,
    ends: View<S::Item>,
    out: Alone<'_, K::State>,
) {
    let op = |a: S::Item, b: S::Item| F::call(&state.1, (a, b));
    let (block, len) = (acc.block_index(), S::places(&state.0));
    let (first, warp) = (first_chunk(acc, SQUARE), acc.warp_size());
    let mut items =
        chunks::<S, _, SQUARE, SQUARE>(&state.0, first, warp, |chunk| filled(chunk, identity));
    let start = if block == 0 { identity } else { ends[block - 1] };

    // What comes before each chunk in its warp.
    let (mut before, mut of_warp) = ([identity; SQUARE], identity);
    for round in 0..SQUARE {
        for i in 1..SQUARE {
            items[round][i] = op(items[round][i - 1], items[round][i]);
        }
        let lanes = warp_scan(acc, items[round][SQUARE - 1], identity, op);
        before[round] = op(of_warp, lanes.exclusive);
        of_warp = op(of_warp, lanes.total);
    }
    let warps = scan_of_warps(acc, of_warp, identity, op);

    for round in 0..SQUARE {
        let (chunk, start) = (first + round * warp, op(start, op(warps.exclusive, before[round])));
        let inclusive = items[round].map(|item| op(start, item));
        let exclusive = std::array::from_fn(|i| if i == 0 { start } else { inclusive[i - 1] });
        let values = if is_inclusive { inclusive } else { exclusive };
        if chunk < len / SQUARE {
            K::set_chunk::<SQUARE>(&out.0, chunk, values);
        } else {
            for (i, value) in values.into_iter().enumerate() {
                if chunk * SQUARE + i < len {
                    K::set(&out.0, chunk * SQUARE + i, value);
                }
            }
        }
    }
    if acc.once_per_grid() {
        K::finish(&out.0, len);
    }
}

fn scan<'a, B: Backend, S: Items<Item: Element>, F: Combine<S::Item>, K: Sink<S::Item>>(
    queue: &Queue<B>,
    (items, len): (&'a impl Capture<Static<S::State>, B>, usize),
    (identity, is_inclusive): (S::Item, bool),
    op: &'a impl Capture<Static<F::State>, B>,
    ends: &'a Buffer<S::Item, B>,
    out: Host<'a, K::State, B>,
) -> Result<(), Error> {
    let (state, out) = ((items.pass(), op.pass()), (out, []));
    let task = if B::IS_NATIVE {
        scan_runs::task::<S, F, K>(state, identity, is_inclusive, ends, out)
    } else {
        scan_tiles::task::<S, F, K>(state, identity, is_inclusive, ends, out)
    };
    queue.enqueue(Tiles::fewest(queue, len).division, task)
}

/// The running total at the end of each tile of some items, or nothing if they fit one tile.
fn ends<B: Backend, S: Items<Item: Element>, F: Combine<S::Item>>(
    queue: &Queue<B>,
    items: (&impl Capture<Static<S::State>, B>, usize),
    identity: S::Item,
    op: &impl Capture<Static<F::State>, B>,
) -> Result<Buffer<S::Item, B>, Error> {
    let tiles = Tiles::fewest(queue, items.1);
    if tiles.count == 1 {
        return plan::scratch(queue, 0);
    }
    running::<B, S::Item, F>(
        queue,
        &totals::<B, S, F>(queue, (items.0, tiles), identity, op, Space::Device)?,
        identity,
        op,
    )
}

/// The inclusive scan of a buffer.
fn running<B: Backend, T: Element, F: Combine<T>>(
    queue: &Queue<B>,
    values: &Buffer<T, B>,
    identity: T,
    op: &impl Capture<Static<F::State>, B>,
) -> Result<Buffer<T, B>, Error> {
    let (items, mut out) = ((&values, values.len()), plan::scratch(queue, values.len())?);
    let ends = ends::<B, Values<T>, F>(queue, items, identity, op)?;
    scan::<B, Values<T>, F, ToBuffer<T>>(queue, items, (identity, true), op, &ends, &mut out)
        .map(|()| out)
}

/// The running totals of some counts.
pub fn cumulate<B: Backend>(
    queue: &Queue<B>,
    counts: Buffer<u32, B>,
) -> Result<Buffer<u32, B>, Error> {
    if counts.len() == 1 {
        Ok(counts)
    } else {
        running::<B, u32, Sum>(queue, &counts, 0, &SUM.captures)
    }
}

impl<B: Backend, S: Dense<Item: Element>, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// Gives for each item the combination of all up to it. `op` is as for [`Self::reduce`].
    pub fn inclusive_scan<R: FromChain<S::Item, B>>(
        self,
        identity: S::Item,
        op: impl Operation<(S::Item, S::Item), B, Output = S::Item>,
    ) -> Result<R, Error> {
        self.scan((identity, true), op)
    }

    /// Gives for each item the combination of all before it.
    pub fn exclusive_scan<R: FromChain<S::Item, B>>(
        self,
        identity: S::Item,
        op: impl Operation<(S::Item, S::Item), B, Output = S::Item>,
    ) -> Result<R, Error> {
        self.scan((identity, false), op)
    }

    fn scan<R: FromChain<S::Item, B>, P: Operation<(S::Item, S::Item), B, Output = S::Item>>(
        self,
        kind: (S::Item, bool),
        op: P,
    ) -> Result<R, Error> {
        let (queue, items, op) = (self.queue, (&self.operands, self.capacity()?), &op.captures());
        let (mut out, ends) =
            (R::allocate(queue, items.1)?, ends::<B, S, P::Code>(queue, items, kind.0, op)?);
        scan::<B, S, P::Code, R::Sink>(queue, items, kind, op, &ends, R::pass(&mut out))?;
        R::deliver(queue, out)
    }
}
