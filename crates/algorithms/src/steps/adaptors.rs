//! The steps that follow others.

use std::marker::PhantomData;

use vicugna_kernel::launch::Both;
use vicugna_macros::device;

use super::{Dense, Items, same_length};
use crate::{Apply, For};

/// What `F` makes of each item.
pub struct Map<S, F>(PhantomData<(S, F)>);

#[device]
impl<S: Items, F: Apply<S::Item>> Items for Map<S, F> {
    type Item = F::Output;
    type State = Both<'static, S::State, F::State>;
    const IS_DENSE: bool = S::IS_DENSE;

    fn places(state: &For<'_, Self::State>) -> usize {
        S::places(&state.0)
    }

    fn at<const N: usize>(
        state: &For<'_, Self::State>,
        chunk: usize,
        i: usize,
    ) -> Option<F::Output> {
        Some(F::call(&state.1, S::at::<N>(&state.0, chunk, i)?))
    }

    fn chunk<const N: usize>(state: &For<'_, Self::State>, index: usize) -> [Option<F::Output>; N] {
        S::chunk::<N>(&state.0, index).map(|item| Some(F::call(&state.1, item?)))
    }
}

/// What `F` makes of each item, where that is something.
pub struct FilterMap<S, F, T>(PhantomData<(S, F, T)>);

#[device]
impl<S: Items, F: Apply<S::Item, Output = Option<T>>, T: Copy + 'static> Items
    for FilterMap<S, F, T>
{
    type Item = T;
    type State = Both<'static, S::State, F::State>;
    const IS_DENSE: bool = false;

    fn places(state: &For<'_, Self::State>) -> usize {
        S::places(&state.0)
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<T> {
        F::call(&state.1, S::at::<N>(&state.0, chunk, i)?)
    }

    fn chunk<const N: usize>(state: &For<'_, Self::State>, index: usize) -> [Option<T>; N] {
        S::chunk::<N>(&state.0, index).map(|item| F::call(&state.1, item?))
    }
}

/// Gives its argument where `F` holds for it.
pub struct Where<F>(PhantomData<F>);

#[device]
impl<T: Copy + 'static, F: Apply<T, Output = bool>> Apply<T> for Where<F> {
    type State = F::State;
    type Output = Option<T>;

    fn call(state: &For<'_, Self::State>, item: T) -> Option<T> {
        F::call(state, item).then_some(item)
    }
}

/// The items of two chains, in pairs.
pub struct Zip<S, U>(PhantomData<(S, U)>);

#[device]
impl<S: Dense, U: Dense> Items for Zip<S, U> {
    type Item = (S::Item, U::Item);
    type State = Both<'static, S::State, U::State>;

    fn places(state: &For<'_, Self::State>) -> usize {
        same_length(S::places(&state.0), U::places(&state.1))
    }

    fn at<const N: usize>(
        state: &For<'_, Self::State>,
        chunk: usize,
        i: usize,
    ) -> Option<Self::Item> {
        Some((S::at::<N>(&state.0, chunk, i)?, U::at::<N>(&state.1, chunk, i)?))
    }

    fn chunk<const N: usize>(
        state: &For<'_, Self::State>,
        index: usize,
    ) -> [Option<Self::Item>; N] {
        let (first, second) = (S::chunk::<N>(&state.0, index), U::chunk::<N>(&state.1, index));
        std::array::from_fn(|i| Some((first[i]?, second[i]?)))
    }
}

/// Each item with its index.
pub struct Enumerate<S>(PhantomData<S>);

#[device]
impl<S: Dense> Items for Enumerate<S> {
    type Item = (usize, S::Item);
    type State = S::State;

    fn places(state: &For<'_, Self::State>) -> usize {
        S::places(state)
    }

    fn at<const N: usize>(
        state: &For<'_, Self::State>,
        chunk: usize,
        i: usize,
    ) -> Option<Self::Item> {
        Some((chunk * N + i, S::at::<N>(state, chunk, i)?))
    }

    fn chunk<const N: usize>(
        state: &For<'_, Self::State>,
        index: usize,
    ) -> [Option<Self::Item>; N] {
        let items = S::chunk::<N>(state, index);
        std::array::from_fn(|i| Some((index * N + i, items[i]?)))
    }
}

impl<S: Dense, F: Apply<S::Item>> Dense for Map<S, F> {}
impl<S: Dense, U: Dense> Dense for Zip<S, U> {}
impl<S: Dense> Dense for Enumerate<S> {}
