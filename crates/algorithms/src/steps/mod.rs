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

    /// The item in the place `chunk * N + i`. All `N` places of the chunk exist, so that a loop over
    /// `i` needs only one bounds check.
    #[track_caller]
    fn at<const N: usize>(
        state: &For<'_, Self::State>,
        chunk: usize,
        i: usize,
    ) -> Option<Self::Item>;

    /// The item in a place.
    #[track_caller]
    fn get(state: &For<'_, Self::State>, index: usize) -> Option<Self::Item> {
        Self::at::<1>(state, index, 0)
    }

    /// Those in the `N` places from `index * N`, which a GPU reads in one access.
    #[track_caller]
    fn chunk<const N: usize>(
        state: &For<'_, Self::State>,
        index: usize,
    ) -> [Option<Self::Item>; N] {
        std::array::from_fn(|i| Self::at::<N>(state, index, i))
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

/// What `each` makes of a thread's part of a tile: `R` chunks of `N` places, from the chunk `first`,
/// `stride` apart. All reads come before any use, so that they are in flight together.
#[device]
#[track_caller]
pub fn chunks<S: Items, U, const N: usize, const R: usize>(
    state: &For<'_, S::State>,
    first: usize,
    stride: usize,
    each: impl Fn([Option<S::Item>; N]) -> U,
) -> [U; R] {
    let len = S::places(state);
    if first + (R - 1) * stride < len / N {
        let all: [_; R] = std::array::from_fn(|round| S::chunk::<N>(state, first + round * stride));
        return all.map(each);
    }
    std::array::from_fn(|round| {
        each(std::array::from_fn(|i| {
            let index = (first + round * stride) * N + i;
            if index < len { S::get(state, index) } else { None }
        }))
    })
}
