//! A stable radix sort. Each pass counts one byte of the keys in each tile, adds the counts up, and
//! moves the items. The first reads straight from the chain.

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, AtomicView, Element, Number, View, shared};
use vicugna_macros::{device, library_kernel as kernel};
use vicugna_memory::List;
use vicugna_runtime::{Backend, Error, Queue};

use super::collect::{Sink, check};
use super::scan::cumulate;
use super::{
    Alone, ROUNDS, TILE, first_chunk, in_tile, is_whole, lanes_below, start_of, tile_start,
    whole_tile,
};
use crate::block::block_scan;
use crate::closure::Static;
use crate::operations::Identity;
use crate::plan::{self, Tiles, WARPS};
use crate::steps::chunks;
use crate::steps::sources::Listed;
use crate::{Apply, Capture, Chain, Closure, For, FromChain, Items, Operation};

const DIGITS: usize = 256;
/// The items of a thread on a CPU.
const RUN: usize = 1 << 16;
/// So few items are sorted by comparing all with all, in one launch.
const FEW: usize = 64;

/// A number to sort by. Floats have the order of `total_cmp`: −0 before 0, and NaNs at the ends.
#[device]
pub trait Key: Number {
    /// An unsigned number of no more bytes, with the same order.
    fn ordered(self) -> u64;

    /// The byte of that from the bit `shift`.
    fn digit(self, shift: u32) -> usize;
}

macro_rules! keys {
    ($($($ty:ident $bits:ident),*: |$key:ident, $sign:ident| $ordered:expr;)*) => {$($(
        #[device]
        impl Key for $ty {
            fn ordered(self) -> u64 {
                let ($key, $sign): ($ty, $bits) = (self, 1 << ($bits::BITS - 1));
                ($ordered) as $bits as u64
            }

            fn digit(self, shift: u32) -> usize {
                // A GPU shifts 32 bits faster than 64.
                let bits = Self::ordered(self);
                (if $bits::BITS <= 32 { (bits as u32) >> shift } else { (bits >> shift) as u32 } & 0xff) as usize
            }
        }
    )*)*};
}

keys! {
    u8 u8, u16 u16, u32 u32, u64 u64, usize usize: |key, _sign| key;
    i8 u8, i16 u16, i32 u32, i64 u64, isize usize: |key, sign| key ^ sign as Self;
    f32 u32, f64 u64: |key, sign| if key.to_bits() & sign == 0 { key.to_bits() | sign } else { !key.to_bits() };
}

/// A function from an item to its key.
pub trait KeyOf<T>: Apply<T, Output: Key> {}

impl<T, F: Apply<T, Output: Key>> KeyOf<T> for F {}

#[device]
fn digit<T, F: KeyOf<T>>(state: &For<'_, F::State>, item: T, shift: u32) -> usize {
    <F::Output>::digit(F::call(state, item), shift)
}

#[kernel]
fn sort_few<A: Acc, S: Items, F: KeyOf<S::Item>, K: Sink<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    out: Alone<'_, K::State>,
) {
    let (len, key) =
        (S::places(&state.0), |item: S::Item| <F::Output>::ordered(F::call(&state.1, item)));
    for i in acc.elements(len) {
        let Some(item) = S::get(&state.0, i.get()) else { continue };
        let (own, mut rank) = (key(item), 0);
        for other in 0..len {
            let Some(rival) = S::get(&state.0, other).map(key) else { continue };
            rank += usize::from(rival < own || rival == own && other < i.get());
        }
        K::set(&out.0, rank, item);
    }
    if acc.once_per_grid() {
        K::finish(
            plan::Permit(()),
            &out.0,
            (0..len).map(|i| usize::from(S::get(&state.0, i).is_some())).sum::<usize>(),
        );
    }
}

/// `counts` has a number for each tile, for one digit after another.
#[kernel]
fn count_digits<A: Acc, S: Items, F: KeyOf<S::Item>, const ON_CPU: bool>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    shift: u32,
    counts: AtomicView<u32>,
) {
    let (local, len, block) = (shared!(acc, [u32; DIGITS]), S::places(&state.0), acc.block_index());
    let count = |item: Option<S::Item>| {
        if let Some(item) = item {
            local.fetch_add(digit::<S::Item, F>(&state.1, item, shift), 1);
        }
    };
    acc.independent_group_elements(DIGITS).for_each(|digit| local.set(digit, 0));
    acc.sync_block();
    if ON_CPU {
        (block * RUN..len.min((block + 1) * RUN)).for_each(|index| count(S::get(&state.0, index)));
    } else {
        chunks::<S, _, 4, { ROUNDS / 4 }>(
            &state.0,
            first_chunk(acc, ROUNDS / 4),
            acc.warp_size(),
            |chunk| {
                chunk.into_iter().for_each(count);
            },
        );
    }
    acc.sync_block();
    for digit in acc.independent_group_elements(DIGITS) {
        counts.set(digit * acc.block_count() + block, local.get(digit));
    }
}

/// Sorts the places of a run while it is in the cache, so that the items of a digit go out in a row.
#[kernel]
fn move_runs<A: Acc, S: Items, F: KeyOf<S::Item>, K: Sink<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    shift: u32,
    ends: View<u32>,
    out: Alone<'_, K::State>,
) {
    let (block, order) = (acc.block_index(), shared!(acc, [u16; RUN]));
    let targets = |digit: usize| {
        let slot = digit * acc.block_count() + block;
        start_of(ends, slot) as usize..ends[slot] as usize
    };
    let (mut next, mut taken) = ([0; DIGITS], 0);
    for (digit, start) in next.iter_mut().enumerate() {
        *start = taken;
        taken += targets(digit).end - targets(digit).start;
    }
    for index in block * RUN..S::places(&state.0).min((block + 1) * RUN) {
        let Some(item) = S::get(&state.0, index) else { continue };
        let digit = digit::<S::Item, F>(&state.1, item, shift);
        order.set(next[digit], (index % RUN) as u16);
        next[digit] += 1;
    }
    taken = 0;
    for digit in 0..DIGITS {
        for target in targets(digit) {
            K::set(
                &out.0,
                target,
                S::get(&state.0, block * RUN + usize::from(order.get(taken))).unwrap(),
            );
            taken += 1;
        }
    }
    if block == 0 {
        K::finish(plan::Permit(()), &out.0, ends[ends.len() - 1] as usize);
    }
}

/// The number of earlier items of the warp that have this digit. `seen` counts them by digit.
#[device]
fn rank_in_warp<A: Acc>(acc: &A, seen: vicugna_kernel::Shared<u32>, digit: Option<u32>) -> u32 {
    let (own, mut peers) = (digit.unwrap_or(0), acc.warp_ballot(digit.is_some()));
    for bit in 0..8 {
        let is_set = own & (1 << bit) != 0;
        peers &= acc.warp_ballot(is_set) ^ u64::from(is_set).wrapping_sub(1);
    }
    let (below, mut earlier) = ((peers & lanes_below(acc)).count_ones(), 0);
    let leader = 63 - (peers | 1).leading_zeros();
    if digit.is_some() && acc.warp_lane() == leader as usize {
        earlier = seen.fetch_add(acc.warp_index() * DIGITS + own as usize, below + 1);
    }
    acc.shuffle(earlier, leader as usize) + below
}

/// Sorts the tile in shared memory, so that the items of a digit go out side by side. That holds
/// the items if `ITEMS` is the size of a tile, and their places if `PLACES` is.
#[kernel]
fn move_tiles<
    A: Acc,
    S: Items<Item: Element>,
    F: KeyOf<S::Item>,
    K: Sink<S::Item>,
    const ITEMS: usize,
    const PLACES: usize,
>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    shift: u32,
    ends: View<u32>,
    out: Alone<'_, K::State>,
) {
    let (staged, places) = (shared!(acc, [S::Item; ITEMS]), shared!(acc, [u32; PLACES]));
    let (starts, offsets) = (shared!(acc, [u32; WARPS * DIGITS]), shared!(acc, [u32; DIGITS]));
    let (warp, threads, len) = (acc.warp_size(), acc.thread_count(), S::places(&state.0));
    let place = |round: usize| tile_start(acc) + in_tile(acc, round);
    let items = if is_whole(acc, len) {
        whole_tile::<A, S>(acc, &state.0)
    } else {
        std::array::from_fn(
            |round| if place(round) < len { S::get(&state.0, place(round)) } else { None },
        )
    };
    let digit_of = |item: S::Item| digit::<S::Item, F>(&state.1, item, shift);
    acc.independent_group_elements(threads / warp * DIGITS).for_each(|slot| starts.set(slot, 0));
    acc.sync_block();
    let ranks = items.map(|item| rank_in_warp(acc, starts, item.map(|item| digit_of(item) as u32)));
    acc.sync_block();

    // Each count becomes the place in the tile of its warp's first item with its digit.
    let mut total = 0;
    for pass in 0..DIGITS / threads {
        let digit = pass * threads + acc.thread_index();
        let count = (0..threads / warp).map(|warp| starts.get(warp * DIGITS + digit)).sum::<u32>();
        let digits = block_scan(acc, count, 0, |a, b| a + b);
        let mut start = total + digits.exclusive;
        offsets.set(
            digit,
            start_of(ends, digit * acc.block_count() + acc.block_index()).wrapping_sub(start),
        );
        for warp in 0..threads / warp {
            let count = starts.get(warp * DIGITS + digit);
            starts.set(warp * DIGITS + digit, start);
            start += count;
        }
        total += digits.total;
    }
    acc.sync_block();

    for round in 0..ROUNDS {
        let Some(item) = items[round] else { continue };
        let slot = (starts.get(acc.warp_index() * DIGITS + digit_of(item)) + ranks[round]) as usize;
        if ITEMS == TILE {
            staged.set(slot, item);
        } else {
            places.set(slot, place(round) as u32);
        }
    }
    acc.sync_block();
    for round in 0..ROUNDS {
        let slot = round * threads + acc.thread_index();
        if slot < total as usize {
            let item = if ITEMS == TILE {
                staged.get(slot)
            } else {
                S::get(&state.0, places.get(slot) as usize).unwrap()
            };
            K::set(&out.0, offsets.get(digit_of(item)).wrapping_add(slot as u32) as usize, item);
        }
    }
    if acc.once_per_grid() {
        K::finish(plan::Permit(()), &out.0, ends[ends.len() - 1] as usize);
    }
}

/// What all passes of one sort share.
struct Passes<'a, B: Backend, C> {
    queue: &'a Queue<B>,
    tiles: Tiles,
    key: &'a C,
}

impl<B: Backend, C> Passes<'_, B, C> {
    fn counts<S: Items, F: KeyOf<S::Item>>(
        &self,
        items: &impl Capture<Static<S::State>, B>,
        shift: u32,
    ) -> Result<vicugna_memory::Buffer<u32, B>, Error>
    where
        C: Capture<Static<F::State>, B>,
    {
        let (mut counts, state) = (
            plan::scratch(self.queue, DIGITS * self.tiles.count)?,
            (items.pass(), self.key.pass()),
        );
        let task = if B::IS_NATIVE {
            count_digits::task::<S, F, true>(state, shift, &mut counts)
        } else {
            count_digits::task::<S, F, false>(state, shift, &mut counts)
        };
        self.queue.enqueue(self.tiles.division, task)?;
        cumulate(self.queue, counts)
    }

    fn run<S: Items<Item: Element>, F: KeyOf<S::Item>, R: FromChain<S::Item, B>>(
        &self,
        items: &impl Capture<Static<S::State>, B>,
        shift: u32,
        out: &mut R::OnDevice,
    ) -> Result<(), Error>
    where
        C: Capture<Static<F::State>, B>,
    {
        let ends = self.counts::<S, F>(items, shift)?;
        let (state, out) = ((items.pass(), self.key.pass()), (R::pass(out), []));
        let task = if B::IS_NATIVE {
            move_runs::task::<S, F, R::Sink>(state, shift, &ends, out)
        } else if const { size_of::<S::Item>() <= 4 } {
            move_tiles::task::<S, F, R::Sink, TILE, 1>(state, shift, &ends, out)
        } else {
            move_tiles::task::<S, F, R::Sink, 1, TILE>(state, shift, &ends, out)
        };
        self.queue.enqueue(self.tiles.division, task)
    }
}

impl<B: Backend, S: Items<Item: Element>, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// The items from the least to the greatest.
    pub fn sorted<R: FromChain<S::Item, B>>(self) -> Result<R, Error>
    where
        S::Item: Key,
    {
        self.sorted_by_key(Closure::<Identity, _>::new([0u8; 0]))
    }

    /// The items in the order of their keys. Those with equal keys keep their order.
    pub fn sorted_by_key<R: FromChain<S::Item, B>>(
        self,
        key: impl Operation<S::Item, B, Output: Key>,
    ) -> Result<R, Error> {
        check::<S, B, R>();
        self.sort(key)
    }

    fn sort<R: FromChain<S::Item, B>, P: Operation<S::Item, B, Output: Key>>(
        self,
        key: P,
    ) -> Result<R, Error> {
        type Listing<S, B> = List<<S as Items>::Item, B>;
        let (queue, len, key) = (self.queue, self.capacity()?, &key.captures());
        plan::countable(len)?;
        let mut out = R::allocate(queue, len, plan::Permit(()))?;
        if len <= FEW {
            let task = sort_few::task::<S, P::Code, R::Sink>(
                (self.operands.pass(), key.pass()),
                (R::pass(&mut out), []),
            );
            queue.enqueue(plan::covering::<B>(FEW), task)?;
            return R::deliver(queue, out);
        }
        let passes = Passes { queue, tiles: Tiles::new(queue, len, RUN), key };
        let (last, list) = (8 * (size_of::<P::Output>().max(2) as u32 - 1), || {
            <Listing<S, B> as FromChain<_, B>>::allocate(queue, len, plan::Permit(()))
        });
        let mut sorted = list()?;
        passes.run::<S, P::Code, Listing<S, B>>(&self.operands, 0, &mut sorted)?;
        for shift in (8..last).step_by(8) {
            let before = std::mem::replace(&mut sorted, list()?);
            passes.run::<Listed<S::Item>, P::Code, Listing<S, B>>(&&before, shift, &mut sorted)?;
        }
        passes.run::<Listed<S::Item>, P::Code, R>(&&sorted, last, &mut out)?;
        R::deliver(queue, out)
    }
}
