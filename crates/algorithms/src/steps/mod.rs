//! The steps of a chain as device code. Each is a type that holds nothing; its state is a kernel's
//! parameter.

pub mod adaptors;
pub mod jagged;
pub mod lanes;
pub mod sources;

use vicugna_kernel::{Acc, Element, ViewMut};
use vicugna_macros::device;

pub use lanes::LaneItems;

use crate::{For, State};

/// The items of a chain. There is a *place* for each index of its source, which a filter may empty.
#[device]
pub trait Items: 'static {
    /// An item.
    type Item: Copy + 'static;
    /// What its steps need.
    type State: State;
    /// Whether every place has an item.
    const IS_DENSE: bool = true;

    /// The number of places.
    #[track_caller]
    fn places(state: &For<'_, Self::State>) -> usize;

    /// The item in a place.
    #[track_caller]
    fn get(state: &For<'_, Self::State>, index: usize) -> Option<Self::Item>;

    /// Those in the `N` places from `index * N`.
    #[track_caller]
    fn chunk<const N: usize>(
        state: &For<'_, Self::State>,
        index: usize,
    ) -> [Option<Self::Item>; N] {
        std::array::from_fn(|i| Self::get(state, index * N + i))
    }

    /// Writes this thread's share to the same places of `out`.
    #[track_caller]
    fn write<A: Acc>(acc: &A, state: &For<'_, Self::State>, mut out: ViewMut<'_, Self::Item>)
    where
        Self::Item: Element,
    {
        for i in acc.elements(out.len()) {
            out[i] = Self::get(state, i.get()).unwrap();
        }
    }
}

/// Items that no filter has thinned, so that each has its index.
#[diagnostic::on_unimplemented(
    message = "a filter has left these items without their places",
    note = "`collect` them to a `List` first, and start a new chain from that"
)]
pub trait Dense: Items {}

/// Fails unless two lengths, of which the host did not know one, agree.
#[device]
#[track_caller]
pub fn same_length(first: usize, second: usize) -> usize {
    assert!(
        first == second,
        "cannot pair {} elements with {}; zipped collections and their target must have one length",
        first,
        second
    );
    first
}

/// A thread's part of a tile: `R` chunks of `N` places, from the chunk `first`, `stride` apart.
/// All reads come before any use, so that they are in flight together.
#[device]
#[track_caller]
pub fn chunks<S: Items, const N: usize, const R: usize>(
    state: &For<'_, S::State>,
    len: usize,
    first: usize,
    stride: usize,
) -> [[Option<S::Item>; N]; R] {
    if first + (R - 1) * stride < len / N {
        return std::array::from_fn(|round| S::chunk::<N>(state, first + round * stride));
    }
    std::array::from_fn(|round| {
        std::array::from_fn(|i| {
            let index = (first + round * stride) * N + i;
            if index < len { S::get(state, index) } else { None }
        })
    })
}
