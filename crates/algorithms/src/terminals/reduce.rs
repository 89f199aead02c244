//! Reductions. No value is combined with more than 64 others in a row, which keeps long sums of
//! floats accurate.

use std::ops::{Add, Mul};

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, AtomicView, Element, same_bits, unrolled};
use vicugna_macros::{device, library_kernel as kernel};
use vicugna_memory::{Buffer, HostBuffer, Transfer};
use vicugna_runtime::{Backend, Error, Queue, Space};
use vicugna_workdiv::WorkDiv;

use super::first_chunk;
use crate::block::{scan_of_warps, warp_reduce};
use crate::closure::Static;
use crate::operations::{Count, Extreme};
use crate::plan::{self, RUN, Tiles};
use crate::steps::adaptors::Enumerate;
use crate::steps::chunks;
use crate::steps::sources::Values;
use crate::{Apply, Capture, Chain, Closure, Dense, Items, PRODUCT, SUM};

/// A GPU's thread reads this many chunks of as many items at once.
pub const SQUARE: usize = plan::ROUNDS.isqrt();
/// The items that a CPU combines side by side, and the chunks of them in a row.
const WIDTH: usize = 64;
const ROW: usize = 32;

/// An operation on two of `T`, which must be associative.
pub trait Combine<T>: Apply<(T, T), Output = T> {}

impl<T, F: Apply<(T, T), Output = T>> Combine<T> for F {}

/// Fails if `identity` is a value to start from, as C++ takes in its place. The algorithms combine it
/// any number of times, so that would give a result that depends on the device.
#[device]
pub fn check_identity<A: Acc, T: Element>(acc: &A, identity: T, op: impl Fn(T, T) -> T) {
    if acc.once_per_grid() {
        // The first combination may change the sign of a zero, or the bits of a NaN.
        let twice = op(identity, identity);
        assert!(
            same_bits(op(twice, identity), twice),
            "an identity must leave every value as it is, as 0 does in a sum; combine a value to start from with the result instead"
        );
    }
}

/// The combination of some values in order, as a tree. `N` is a power of two, up to 64.
#[device]
pub fn tree<T: Copy, const N: usize>(mut values: [T; N], op: impl Fn(T, T) -> T) -> T {
    unrolled::<6>(|level| {
        for i in 0..N >> (level + 1) {
            values[i] = op(values[2 * i], values[2 * i + 1]);
        }
    });
    values[0]
}

/// The items of a chunk, with the identity in its empty places.
#[device]
pub fn filled<T: Copy, const N: usize>(chunk: [Option<T>; N], identity: T) -> [T; N] {
    chunk.map(|item| item.unwrap_or(identity))
}

/// The combination of the whole chunks in a range, which a CPU's vector units can share.
#[device]
fn row_total<S: Items, F: Combine<S::Item>>(
    state: &Both<'_, S::State, F::State>,
    identity: S::Item,
    first: usize,
    end: usize,
) -> S::Item {
    let op = |a: S::Item, b: S::Item| F::call(&state.1, (a, b));
    let mut columns = [identity; WIDTH];
    for chunk in first..end {
        let item = |i: usize| S::at::<WIDTH>(&state.0, chunk, i).unwrap_or(identity);
        if F::COMMUTES {
            for (i, column) in columns.iter_mut().enumerate() {
                *column = op(*column, item(i));
            }
        } else {
            columns[0] = op(columns[0], tree::<_, WIDTH>(std::array::from_fn(item), op));
        }
    }
    if !F::COMMUTES {
        return columns[0];
    }
    unrolled::<6>(|level| {
        for i in 0..WIDTH >> (level + 1) {
            columns[i] = op(columns[i], columns[i + (WIDTH >> (level + 1))]);
        }
    });
    columns[0]
}

#[kernel]
fn run_totals<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    totals: AtomicView<S::Item>,
) {
    check_identity(acc, identity, |a, b| F::call(&state.1, (a, b)));
    let start = acc.block_index() * RUN;
    let end = S::places(&state.0).clamp(start, start + RUN);
    let (mut total, mut rest) = (identity, identity);
    for first in (start / WIDTH..end / WIDTH).step_by(ROW) {
        let row = row_total::<S, F>(&state, identity, first, (first + ROW).min(end / WIDTH));
        total = F::call(&state.1, (total, row));
    }
    for index in end / WIDTH * WIDTH..end {
        rest = F::call(&state.1, (rest, S::get(&state.0, index).unwrap_or(identity)));
    }
    totals.set(acc.block_index(), F::call(&state.1, (total, rest)));
}

#[kernel]
fn tile_totals<A: Acc, S: Items<Item: Element>, F: Combine<S::Item>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    identity: S::Item,
    totals: AtomicView<S::Item>,
) {
    let op = |a: S::Item, b: S::Item| F::call(&state.1, (a, b));
    let own = |chunk: [Option<S::Item>; SQUARE]| tree(filled(chunk, identity), op);
    let rounds =
        chunks::<S, _, SQUARE, SQUARE>(&state.0, first_chunk(acc, SQUARE), acc.warp_size(), own);
    let total = if F::COMMUTES {
        warp_reduce(acc, tree(rounds, op), op)
    } else {
        tree(rounds.map(|own| warp_reduce(acc, own, op)), op)
    };
    let total = scan_of_warps(acc, total, identity, op).total;
    if acc.once_per_block() {
        totals.set(acc.block_index(), total);
    }
    check_identity(acc, identity, op);
}

/// The combination of the items in each of the tiles.
pub fn totals<B: Backend, S: Items<Item: Element>, F: Combine<S::Item>>(
    queue: &Queue<B>,
    (items, Tiles { count, division }): (&impl Capture<Static<S::State>, B>, Tiles),
    identity: S::Item,
    op: &impl Capture<Static<F::State>, B>,
    reader: Space,
) -> Result<Buffer<S::Item, B>, Error> {
    // A single result goes straight to the host's memory, which saves the time of a copy.
    let mut totals = match (count, reader) {
        (1, Space::Host) if !B::IS_NATIVE && S::Item::ZERO_IS_VALID => {
            HostBuffer::zeroed(queue.device(), 1)?.into_mapped()
        }
        _ => plan::scratch(queue, count)?,
    };
    write_totals::<B, S, F>(queue, (items, division), identity, op, &mut totals)?;
    Ok(totals)
}

/// Writes the combination of each block's items to the start of `totals`.
pub fn write_totals<B: Backend, S: Items<Item: Element>, F: Combine<S::Item>>(
    queue: &Queue<B>,
    (items, division): (&impl Capture<Static<S::State>, B>, WorkDiv),
    identity: S::Item,
    op: &impl Capture<Static<F::State>, B>,
    totals: &mut Buffer<S::Item, B>,
) -> Result<(), Error> {
    let state = (items.pass(), op.pass());
    let task = if B::IS_NATIVE {
        run_totals::task::<S, F>(state, identity, totals)
    } else {
        tile_totals::task::<S, F>(state, identity, totals)
    };
    queue.enqueue(division, task)
}

impl<B: Backend, S: Items, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// Combines the items with `op`, which must be associative and leave a value as it is if the
    /// other is `identity`. It keeps their order, and gives the same bits on every run on one device.
    pub fn reduce<F, C>(self, identity: S::Item, op: Closure<F, C>) -> Result<S::Item, Error>
    where
        S::Item: Element,
        F: Apply<(S::Item, S::Item), Output = S::Item>,
        C: Capture<Static<F::State>, B>,
    {
        Ok(self.queue.download(&self.reduce_for(Space::Host, identity, op)?)?[0])
    }

    /// [`Self::reduce`] to a buffer of one element, with no wait.
    pub fn reduce_on_device<F, C>(
        self,
        identity: S::Item,
        op: Closure<F, C>,
    ) -> Result<Buffer<S::Item, B>, Error>
    where
        S::Item: Element,
        F: Apply<(S::Item, S::Item), Output = S::Item>,
        C: Capture<Static<F::State>, B>,
    {
        self.reduce_for(Space::Device, identity, op)
    }

    fn reduce_for<F: Combine<S::Item>, C: Capture<Static<F::State>, B>>(
        self,
        reader: Space,
        identity: S::Item,
        op: Closure<F, C>,
    ) -> Result<Buffer<S::Item, B>, Error>
    where
        S::Item: Element,
    {
        let (queue, op) = (self.queue, &op.captures);
        let mut all = totals::<B, S, F>(
            queue,
            (&self.operands, Tiles::fewest(queue, self.capacity()?)),
            identity,
            op,
            reader,
        )?;
        while all.len() > 1 {
            all = totals::<B, Values<S::Item>, F>(
                queue,
                (&&all, Tiles::fewest(queue, all.len())),
                identity,
                op,
                reader,
            )?;
        }
        Ok(all)
    }

    /// The sum of the items.
    pub fn sum(self) -> Result<S::Item, Error>
    where
        S::Item: Element + Default + Add<Output = S::Item>,
        crate::Sum: Apply<(S::Item, S::Item), Output = S::Item, State = crate::Nothing>,
    {
        self.reduce(S::Item::default(), SUM)
    }

    /// Their product.
    pub fn product(self) -> Result<S::Item, Error>
    where
        S::Item: Element + From<bool> + Mul<Output = S::Item>,
        crate::Product: Apply<(S::Item, S::Item), Output = S::Item, State = crate::Nothing>,
    {
        self.reduce(true.into(), PRODUCT)
    }

    /// Their number.
    pub fn count(self) -> Result<usize, Error> {
        plan::countable(self.capacity()?)?;
        Ok(self.map(Closure::<Count, _>::new([0u8; 0])).reduce(0, SUM)? as usize)
    }
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $method:ident: $greatest:literal;)*) => {
        impl<B: Backend, S: Dense<Item: Element>, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {$(
            $(#[$doc])*
            pub fn $method(self) -> Result<Option<(usize, S::Item)>, Error>
            where
                Extreme<$greatest>: Apply<((usize, S::Item), (usize, S::Item)), Output = (usize, S::Item), State = crate::Nothing>,
            {
                let indexed: Chain<'_, B, Enumerate<S>, O> = self.enumerate();
                let found = indexed.reduce((usize::MAX, plan::filler()), Closure::<Extreme<$greatest>, _>::new([0u8; 0]))?;
                Ok((found.0 != usize::MAX).then_some(found))
            }
        )*}
    };
}

extremes! {
    /// The first index of the least item, and that item. A NaN loses.
    arg_min: false;
    /// The first index of the greatest item, and that item. A NaN loses.
    arg_max: true;
}
