//! Scans: the tiles' totals, a scan of those, and then each tile again. No block waits for another, so
//! any device can run them, and floats are added in one order.
//!
//! Items form groups of up to 32, and so do those groups, level upon level. A result is
//! `a + (b + (… + z))`, where each term is the running total of the earlier members of one level's
//! group, and a group's total is its own last result. So a long sum of floats is as accurate as a
//! reduction, and if its items are not negative it never falls. Integers take shortcuts.

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, AtomicView, Element, View, unrolled};
use vicugna_macros::{device, library_kernel as kernel};
use vicugna_memory::Buffer;
use vicugna_runtime::{Backend, Error, Queue};

use super::collect::{Sink, ToBuffer};
use super::reduce::{Combine, SQUARE, check_identity, filled, write_totals};
use super::{Alone, first_chunk};
use crate::block::{prefix, scan_of_warps};
use crate::closure::{Host, Static};
use crate::plan::{self, RUN, Tiles};
use crate::steps::chunks;
use crate::steps::sources::Values;
use crate::{Capture, Chain, Dense, For, FromChain, Items, Operation, SUM, Sum};

/// The members of a group, in the levels above the tiles, and the number of those levels.
const RADIX: usize = 32;
const LEVELS: usize = 5;
const RADIX_BITS: usize = RADIX.ilog2() as usize;
/// A CPU's run is made of rows, which have this many chunks of as many items.
const SIDE: usize = 16;

/// The length of a level above the tiles, of which the tiles' own is the first.
#[device]
fn level_len(tiles: usize, level: usize) -> usize {
    ((tiles - 1) >> (level * RADIX_BITS)) + 1
}

/// What comes before this block's tile at each level. `ends` has the levels one after another. For
/// integers, the first result has them all.
#[device]
fn before_tile<A: Acc, T: Element>(
    acc: &A,
    ends: View<T>,
    op: impl Fn(T, T) -> T,
) -> [Option<T>; LEVELS] {
    let mut before = [None; LEVELS];
    let mut start = 0;
    unrolled::<LEVELS>(|level| {
        let member = acc.block_index() >> (level * RADIX_BITS);
        if !member.is_multiple_of(RADIX) {
            let end = ends[start + member - 1];
            if T::IS_INTEGER {
                before[0] = Some(before[0].map_or(end, |nearer| op(end, nearer)));
            } else {
                before[level] = Some(end);
            }
        }
        start += level_len(acc.block_count(), level);
    });
    before
}

#[device]
fn prepend<T: Copy, const N: usize>(before: T, values: &mut [T; N], op: impl Fn(T, T) -> T) {
    unrolled::<N>(|i| values[i] = op(before, values[i]));
}

/// The scan of one chunk, and its total.
#[device]
fn scan_chunk<T: Copy, const N: usize>(
    mut items: [T; N],
    identity: T,
    is_inclusive: bool,
    op: impl Fn(T, T) -> T,
) -> ([T; N], T) {
    let mut total = identity;
    unrolled::<N>(|i| {
        let next = if i == 0 { items[0] } else { op(total, items[i]) };
        items[i] = if is_inclusive { next } else { total };
        total = next;
    });
    (items, total)
}

/// The items of a CPU's chunk, with the identity in its empty places.
#[device]
fn load_chunk<S: Items>(
    state: &For<'_, S::State>,
    chunk: usize,
    identity: S::Item,
) -> [S::Item; SIDE] {
    let mut items = [identity; SIDE];
    let len = S::places(state);
    if chunk < len / SIDE {
        for (i, item) in items.iter_mut().enumerate() {
            *item = S::at::<SIDE>(state, chunk, i).unwrap_or(identity);
        }
        return items;
    }
    let mut last = [identity; SIDE];
    for (i, item) in last.iter_mut().enumerate().take(len % SIDE) {
        *item = S::get(state, chunk * SIDE + i).unwrap_or(identity);
    }
    last
}

/// Scans a CPU's run, gives each chunk with its index to `take`, and returns the total.
#[device]
fn scan_run<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>>(
    acc: &A,
    state: &Both<'_, S::State, F::State>,
    identity: S::Item,
    is_inclusive: bool,
    mut take: impl FnMut(usize, [S::Item; SIDE]),
) -> S::Item {
    let op = |a: S::Item, b: S::Item| F::call(&state.1, (a, b));
    let start = acc.block_index() * (RUN / SIDE);
    let end = S::places(&state.0).div_ceil(SIDE).min(start + RUN / SIDE);
    let mut of_run = identity;
    for row in (start..end).step_by(SIDE) {
        let mut of_row = identity;
        for chunk in row..end.min(row + SIDE) {
            let items = load_chunk::<S>(&state.0, chunk, identity);
            let (mut values, total) = scan_chunk(items, identity, is_inclusive, op);
            prepend(of_row, &mut values, op);
            prepend(of_run, &mut values, op);
            take(chunk, values);
            of_row = op(of_row, total);
        }
        of_run = op(of_run, of_row);
    }
    of_run
}

/// Scans a GPU's tile, and returns this thread's chunks and the total.
#[device]
fn scan_tile<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>>(
    acc: &A,
    state: &Both<'_, S::State, F::State>,
    identity: S::Item,
    is_inclusive: bool,
) -> ([[S::Item; SQUARE]; SQUARE], S::Item) {
    let op = |a: S::Item, b: S::Item| F::call(&state.1, (a, b));
    let first = first_chunk(acc, SQUARE);
    let warp = acc.warp_size();
    let items = chunks::<S, _, SQUARE, SQUARE>(&state.0, first, warp, |all| filled(all, identity));
    let mut of_warp = identity;
    let rounds = items.map(|items| {
        let (mut values, total) = scan_chunk(items, identity, is_inclusive, op);
        let mut below = identity;
        let end = prefix(acc, total, &op, |lower| {
            if S::Item::IS_INTEGER {
                below = op(lower, below);
            } else {
                prepend(lower, &mut values, op);
            }
        });
        prepend(if S::Item::IS_INTEGER { op(of_warp, below) } else { of_warp }, &mut values, op);
        of_warp = op(of_warp, acc.shuffle(end, warp - 1));
        values
    });
    let warps = scan_of_warps(acc, of_warp, identity, op);
    (rounds.map(|values| values.map(|value| op(warps.exclusive, value))), warps.total)
}

/// Completes the results of a chunk with what comes before its tile, and stores those that exist.
#[device]
fn store<T: Copy, K: Sink<T>, const N: usize>(
    (out, len): (&For<'_, K::State>, usize),
    chunk: usize,
    mut values: [T; N],
    before: &[Option<T>; LEVELS],
    op: impl Fn(T, T) -> T,
) {
    unrolled::<LEVELS>(|level| {
        if let Some(before) = before[level] {
            prepend(before, &mut values, &op);
        }
    });
    if chunk < len / N {
        K::set_chunk::<N>(out, chunk, values);
    } else {
        for (i, value) in values.into_iter().enumerate() {
            if chunk * N + i < len {
                K::set(out, chunk * N + i, value);
            }
        }
    }
}

#[kernel]
fn total_runs<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    ends: AtomicView<S::Item>,
) {
    ends.set(acc.block_index(), scan_run::<A, S, F>(acc, &state, identity, true, |_, _| {}));
}

#[kernel]
fn total_tiles<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    ends: AtomicView<S::Item>,
) {
    let (_, total) = scan_tile::<A, S, F>(acc, &state, identity, true);
    if acc.once_per_block() {
        ends.set(acc.block_index(), total);
    }
}

/// One block turns the totals of the tiles into running totals within their groups, level by level.
#[kernel]
fn scan_levels<A: Acc, T: Element, F: Combine<T>>(
    acc: &A,
    state: Alone<'_, F::State>,
    identity: T,
    tiles: usize,
    ends: AtomicView<T>,
) {
    let mut start = 0;
    let mut len = tiles;
    while len > 1 {
        let groups = len.div_ceil(RADIX);
        for group in acc.independent_group_elements(groups) {
            let first = start + group * RADIX;
            let members = RADIX.min(len - group * RADIX);
            // All are read first, so that a GPU waits for its memory only once.
            let totals: [T; RADIX] = std::array::from_fn(|i| ends.get(first + i.min(members - 1)));
            let mut end = identity;
            for (i, total) in totals.into_iter().enumerate() {
                if i < members {
                    end = F::call(&state.0, (end, total));
                    ends.set(first + i, end);
                }
            }
            ends.set(start + len + group, end);
        }
        acc.sync_block();
        start += len;
        len = groups;
    }
}

#[kernel]
fn scan_runs<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>, K: Sink<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    is_inclusive: bool,
    ends: View<S::Item>,
    out: Alone<'_, K::State>,
) {
    let op = |a: S::Item, b: S::Item| F::call(&state.1, (a, b));
    check_identity(acc, identity, op);
    let len = S::places(&state.0);
    let before = before_tile(acc, ends, op);
    if S::Item::IS_INTEGER {
        let mut total = before[0].unwrap_or(identity);
        for index in acc.block_index() * RUN..len.min((acc.block_index() + 1) * RUN) {
            let next = op(total, S::get(&state.0, index).unwrap());
            K::set(&out.0, index, if is_inclusive { next } else { total });
            total = next;
        }
    } else {
        scan_run::<A, S, F>(acc, &state, identity, is_inclusive, |chunk, values| {
            store::<_, K, SIDE>((&out.0, len), chunk, values, &before, op);
        });
    }
    if acc.once_per_grid() {
        K::finish(plan::Permit(()), &out.0, len);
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
    let len = S::places(&state.0);
    let before = before_tile(acc, ends, op);
    let (rounds, _) = scan_tile::<A, S, F>(acc, &state, identity, is_inclusive);
    for (round, values) in rounds.into_iter().enumerate() {
        let chunk = first_chunk(acc, SQUARE) + round * acc.warp_size();
        store::<_, K, SQUARE>((&out.0, len), chunk, values, &before, op);
    }
    check_identity(acc, identity, op);
    if acc.once_per_grid() {
        K::finish(plan::Permit(()), &out.0, len);
    }
}

/// The levels above the tiles of some items, or nothing if they fit one tile.
fn ends<B: Backend, S: Items<Item: Element>, F: Combine<S::Item>>(
    queue: &Queue<B>,
    (items, tiles): (&impl Capture<Static<S::State>, B>, Tiles),
    identity: S::Item,
    op: &impl Capture<Static<F::State>, B>,
) -> Result<Buffer<S::Item, B>, Error> {
    if tiles.count == 1 {
        return plan::scratch(queue, 0);
    }
    let len = (0..=LEVELS).map(|level| level_len(tiles.count, level)).sum();
    let mut ends = plan::scratch(queue, len)?;
    if !S::Item::IS_INTEGER {
        let state = (items.pass(), op.pass());
        let totals = if B::IS_NATIVE {
            total_runs::task::<S, F>(state, identity, &mut ends)
        } else {
            total_tiles::task::<S, F>(state, identity, &mut ends)
        };
        queue.enqueue(tiles.division, totals)?;
    } else {
        // Integers give the same total in any order, and a reduction's is faster.
        write_totals::<B, S, F>(queue, (items, tiles.division), identity, op, &mut ends)?;
    }
    let levels = scan_levels::task::<S::Item, F>((op.pass(), []), identity, tiles.count, &mut ends);
    queue.enqueue(plan::one_block(queue, tiles.count), levels)?;
    Ok(ends)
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
    queue.enqueue(tiles(queue, len)?.division, task)
}

/// The tiles of `len` items, unless there are more than the levels can hold.
fn tiles<B: Backend>(queue: &Queue<B>, len: usize) -> Result<Tiles, Error> {
    let tiles = Tiles::fewest(queue, len);
    let most = RADIX.pow(LEVELS as u32);
    if tiles.count > most {
        return Err(Error::TooMany { count: len, limit: len.div_ceil(tiles.count) * most });
    }
    Ok(tiles)
}

/// The running totals of some counts.
pub fn cumulate<B: Backend>(
    queue: &Queue<B>,
    counts: Buffer<u32, B>,
) -> Result<Buffer<u32, B>, Error> {
    let len = counts.len();
    if len == 1 {
        return Ok(counts);
    }
    let items = &&counts;
    let op = &SUM.captures;
    let mut out = plan::scratch(queue, len)?;
    let ends = ends::<B, Values<u32>, Sum>(queue, (items, tiles(queue, len)?), 0, op)?;
    scan::<B, Values<u32>, Sum, ToBuffer<u32>>(
        queue,
        (items, len),
        (0, true),
        op,
        &ends,
        &mut out,
    )?;
    Ok(out)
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
        let tiles = tiles(queue, items.1)?;
        let mut out = R::allocate(queue, items.1, plan::Permit(()))?;
        let ends = ends::<B, S, P::Code>(queue, (items.0, tiles), kind.0, op)?;
        scan::<B, S, P::Code, R::Sink>(queue, items, kind, op, &ends, R::pass(&mut out))?;
        R::deliver(queue, out)
    }
}
