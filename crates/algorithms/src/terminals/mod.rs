//! The algorithms that end a chain, each with its kernels.
//!
//! A CPU runs blocks of one thread over long runs of items. A GPU's block takes a tile, in which
//! each warp has consecutive items, and reads them a round at a time.

mod collect;
mod filter;
mod histogram;
mod map;
mod reduce;
mod scan;
mod sort;

pub use collect::FromChain;
pub use histogram::Association;
pub use map::Target;
pub use sort::Key;

use vicugna_kernel::Acc;
use vicugna_kernel::launch::Both;
use vicugna_macros::device;

use crate::plan::{ROUNDS, THREADS};
use crate::{For, Items, Nothing};

/// The most items of a GPU's block in a filter or a sort.
const TILE: usize = THREADS * ROUNDS;

/// A state as a kernel's parameter.
type Alone<'a, P> = Both<'a, P, Nothing>;

/// The first of this thread's chunks, if it has `rounds` of them, a warp's size apart.
#[device]
fn first_chunk<A: Acc>(acc: &A, rounds: usize) -> usize {
    (acc.global_index() - acc.warp_lane()) * rounds + acc.warp_lane()
}

/// Of `ends`, the running totals of some counts, the total before the count at `index`.
#[device]
#[track_caller]
fn start_of(ends: vicugna_kernel::View<u32>, index: usize) -> u32 {
    if index == 0 { 0 } else { ends[index - 1] }
}

/// The bits of the lanes below this thread's.
#[device]
fn lanes_below<A: Acc>(acc: &A) -> u64 {
    (1u64 << acc.warp_lane()) - 1
}

/// The first place of this block's tile.
#[device]
fn tile_start<A: Acc>(acc: &A) -> usize {
    acc.block_index() * acc.thread_count() * ROUNDS
}

/// This thread's places from the start of its tile. They are a warp's size apart.
#[device]
fn in_tile<A: Acc>(acc: &A, round: usize) -> usize {
    (acc.warp_index() * ROUNDS + round) * acc.warp_size() + acc.warp_lane()
}

/// This thread's items, with one bounds check.
#[device]
#[track_caller]
fn whole_tile<A: Acc, S: Items>(acc: &A, state: &For<'_, S::State>) -> [Option<S::Item>; ROUNDS] {
    let (chunk, first) = (tile_start(acc) / TILE, tile_start(acc) % TILE);
    std::array::from_fn(|round| S::at::<TILE>(state, chunk, first + in_tile(acc, round)))
}

/// Whether [`whole_tile`] can be read.
#[device]
fn is_whole<A: Acc>(acc: &A, places: usize) -> bool {
    tile_start(acc) / TILE < places / TILE
}
