//! Maps that a CPU runs on whole vector registers.

use std::marker::PhantomData;

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, Float, LaneIndex, ViewMut};
use vicugna_macros::device;

use super::adaptors::Zip;
use super::sources::Values;
use super::{Dense, Items};
use crate::{ApplyToLanes, Arity, For, One};

/// Items that are floats of the type `F`, or zipped ones, and that can be loaded as lanes.
#[device]
#[diagnostic::on_unimplemented(
    message = "these items cannot be loaded as lanes",
    note = "`map_lanes` follows zipped buffers of one float type, or another `map_lanes`"
)]
pub trait LaneItems<F: Float>: Dense {
    /// The floats in an item.
    type Arity: Arity;

    /// An item as its floats.
    fn floats(item: Self::Item) -> <Self::Arity as Arity>::Of<F>;

    /// The items of these lanes.
    #[track_caller]
    fn load<A: Acc>(
        state: &For<'_, Self::State>,
        lanes: LaneIndex<'_, A>,
    ) -> <Self::Arity as Arity>::Of<F::Lanes<A>>;
}

#[device]
impl<F: Float> LaneItems<F> for Values<F> {
    type Arity = One;

    fn floats(item: F) -> F {
        item
    }

    fn load<A: Acc>(state: &For<'_, Self::State>, lanes: LaneIndex<'_, A>) -> F::Lanes<A> {
        state.load(lanes)
    }
}

#[device]
impl<F: Float, S: LaneItems<F>, U: LaneItems<F>> LaneItems<F> for Zip<S, U> {
    type Arity = (S::Arity, U::Arity);

    fn floats(item: Self::Item) -> <Self::Arity as Arity>::Of<F> {
        (S::floats(item.0), U::floats(item.1))
    }

    fn load<A: Acc>(
        state: &For<'_, Self::State>,
        lanes: LaneIndex<'_, A>,
    ) -> <Self::Arity as Arity>::Of<F::Lanes<A>> {
        (S::load(&state.0, lanes), U::load(&state.1, lanes))
    }
}

/// What `G` makes of each item: on lanes if they go to a buffer, and otherwise one by one.
pub struct LaneMap<S, G, F>(PhantomData<(S, G, F)>);

#[device]
impl<F: Float, S: LaneItems<F>, G: ApplyToLanes<F, S::Arity>> Items for LaneMap<S, G, F> {
    type Item = F;
    type State = Both<'static, S::State, G::State>;

    fn places(state: &For<'_, Self::State>) -> usize {
        S::places(&state.0)
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<F> {
        Some(G::call::<F>(&state.1, S::floats(S::at::<N>(&state.0, chunk, i)?)))
    }

    fn chunk<const N: usize>(state: &For<'_, Self::State>, index: usize) -> [Option<F>; N] {
        S::chunk::<N>(&state.0, index).map(|item| Some(G::call::<F>(&state.1, S::floats(item?))))
    }

    fn write<A: Acc>(acc: &A, state: &For<'_, Self::State>, mut out: ViewMut<'_, F>) {
        for lanes in acc.lanes(out.len()) {
            out.store(lanes, Self::load(state, lanes));
        }
    }
}

#[device]
impl<F: Float, S: LaneItems<F>, G: ApplyToLanes<F, S::Arity>> LaneItems<F> for LaneMap<S, G, F> {
    type Arity = One;

    fn floats(item: F) -> F {
        item
    }

    fn load<A: Acc>(state: &For<'_, Self::State>, lanes: LaneIndex<'_, A>) -> F::Lanes<A> {
        G::call::<F::Lanes<A>>(&state.1, S::load(&state.0, lanes))
    }
}

impl<F: Float, S: LaneItems<F>, G: ApplyToLanes<F, S::Arity>> Dense for LaneMap<S, G, F> {}
