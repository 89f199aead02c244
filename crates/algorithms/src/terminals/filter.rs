//! Compaction: count the items in each tile, add the counts up, and write each tile from its start.

use vicugna_kernel::{Acc, View};
use vicugna_macros::library_kernel as kernel;
use vicugna_runtime::{Backend, Error, Space};

use super::collect::Sink;
use super::reduce::totals;
use super::scan::cumulate;
use super::{Alone, ROUNDS, is_whole, lanes_below, start_of, tile_start, whole_tile};
use crate::block::{block_scan, scan_of_warps, warp_reduce};
use crate::closure::Static;
use crate::operations::Count;
use crate::plan::{self, RUN, Tiles};
use crate::steps::adaptors::Map;
use crate::{Capture, Chain, FromChain, Items, SUM, Sum};

#[kernel]
fn copy_places<A: Acc, S: Items, K: Sink<S::Item>>(
    acc: &A,
    state: Alone<'_, S::State>,
    out: Alone<'_, K::State>,
) {
    let len = S::places(&state.0);
    for i in acc.elements(len) {
        K::set(&out.0, i.get(), S::get(&state.0, i.get()).unwrap());
    }
    if acc.once_per_grid() {
        K::finish(plan::Permit(()), &out.0, len);
    }
}

#[kernel]
fn compact_runs<A: Acc, S: Items, K: Sink<S::Item>>(
    acc: &A,
    state: Alone<'_, S::State>,
    ends: View<u32>,
    out: Alone<'_, K::State>,
) {
    let block = acc.block_index();
    let (mut next, end) = (start_of(ends, block) as usize, ends[block] as usize);
    let (mut index, mut latest) = (block * RUN, None);
    // An empty place writes again what came before it, to be overwritten. That spares a branch
    // which no CPU could predict.
    while next < end {
        let item = S::get(&state.0, index);
        latest = item.or(latest);
        if let Some(value) = latest {
            K::set(&out.0, next, value);
        }
        next += usize::from(item.is_some());
        index += 1;
    }
    if block == 0 {
        K::finish(plan::Permit(()), &out.0, ends[ends.len() - 1] as usize);
    }
}

#[kernel]
fn compact_tiles<A: Acc, S: Items, K: Sink<S::Item>>(
    acc: &A,
    state: Alone<'_, S::State>,
    ends: View<u32>,
    out: Alone<'_, K::State>,
) {
    let (len, mut start) = (S::places(&state.0), start_of(ends, acc.block_index()));
    if is_whole(acc, len) {
        let items = whole_tile::<A, S>(acc, &state.0);
        let own = items.map(|item| u32::from(item.is_some())).into_iter().sum::<u32>();
        start += scan_of_warps(acc, warp_reduce(acc, own, |a, b| a + b), 0, |a, b| a + b).exclusive;
        for item in items {
            let present = acc.warp_ballot(item.is_some());
            if let Some(item) = item {
                K::set(&out.0, (start + (present & lanes_below(acc)).count_ones()) as usize, item);
            }
            start += present.count_ones();
        }
    } else {
        let (first, threads) = (tile_start(acc), acc.thread_count());
        for row in (first..len.min(first + threads * ROUNDS)).step_by(threads) {
            let index = row + acc.thread_index();
            let item = if index < len { S::get(&state.0, index) } else { None };
            let ranks = block_scan(acc, u32::from(item.is_some()), 0, |a, b| a + b);
            if let Some(item) = item {
                K::set(&out.0, (start + ranks.exclusive) as usize, item);
            }
            start += ranks.total;
        }
    }
    if acc.once_per_grid() {
        K::finish(plan::Permit(()), &out.0, ends[ends.len() - 1] as usize);
    }
}

/// Passes a chain's operands as those of a map that captures nothing.
struct WithNothing<'a, O>(&'a O);

impl<P: crate::State, O: Capture<Static<P>, B>, B: Backend> Capture<Alone<'static, P>, B>
    for WithNothing<'_, O>
{
    fn pass(&self) -> (crate::closure::Host<'_, P, B>, crate::Nothing) {
        (self.0.pass(), [])
    }
}

impl<B: Backend, S: Items, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// The items, without the empty places between them.
    pub(crate) fn compact<C: FromChain<S::Item, B>>(self) -> Result<C, Error> {
        let (queue, len) = (self.queue, self.capacity()?);
        let (mut out, state) =
            (C::allocate(queue, len, plan::Permit(()))?, (self.operands.pass(), []));
        if S::IS_DENSE {
            let division = self.division.unwrap_or_else(|| plan::covering::<B>(len.max(1)));
            queue.enqueue(
                division,
                copy_places::task::<S, C::Sink>(state, (C::pass(&mut out), [])),
            )?;
            return C::deliver(queue, out);
        }
        plan::countable(len)?;
        let tiles = Tiles::new(queue, len, RUN);
        let counts = totals::<B, Map<S, Count>, Sum>(
            queue,
            (&WithNothing(&self.operands), tiles),
            0,
            &SUM.captures,
            Space::Device,
        )?;
        let (ends, sink) = (cumulate(queue, counts)?, (C::pass(&mut out), []));
        let task = if B::IS_NATIVE {
            compact_runs::task::<S, C::Sink>(state, &ends, sink)
        } else {
            compact_tiles::task::<S, C::Sink>(state, &ends, sink)
        };
        queue.enqueue(tiles.division, task)?;
        C::deliver(queue, out)
    }
}
