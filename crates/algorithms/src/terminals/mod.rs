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

use crate::Nothing;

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
