//! Where chains start.

use std::marker::PhantomData;

use vicugna_kernel::{AosoaView, Element, ListView, Soa, SoaField, SoaView, View};
use vicugna_macros::device;

use super::{Dense, Items};
use crate::For;

/// The elements of a buffer.
pub struct Values<T>(PhantomData<T>);

#[device]
impl<T: Element> Items for Values<T> {
    type Item = T;
    type State = View<'static, T>;

    fn places(state: &For<'_, Self::State>) -> usize {
        state.len()
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<T> {
        Some(state.chunk::<N>(chunk)[i])
    }

    fn chunk<const N: usize>(state: &For<'_, Self::State>, index: usize) -> [Option<T>; N] {
        (*state.chunk::<N>(index)).map(|value| Some(value))
    }
}

/// The elements of a list.
pub struct Listed<T>(PhantomData<T>);

#[device]
impl<T: Element> Items for Listed<T> {
    type Item = T;
    type State = ListView<'static, T>;

    fn places(state: &For<'_, Self::State>) -> usize {
        state.values().len()
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<T> {
        <Values<T>>::at::<N>(&state.values(), chunk, i)
    }

    fn chunk<const N: usize>(state: &For<'_, Self::State>, index: usize) -> [Option<T>; N] {
        <Values<T>>::chunk::<N>(&state.values(), index)
    }
}

/// The filled rows of a structure of arrays.
pub struct SoaRows<R>(PhantomData<R>);

#[device]
impl<R: Soa> Items for SoaRows<R> {
    type Item = R;
    type State = SoaView<'static, R>;

    fn places(state: &For<'_, Self::State>) -> usize {
        state.filled()
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<R> {
        Some(state.row(chunk * N + i))
    }
}

/// The rows of an AoSoA collection.
pub struct Records<R>(PhantomData<R>);

#[device]
impl<R: SoaField> Items for Records<R> {
    type Item = R;
    type State = AosoaView<'static, R>;

    fn places(state: &For<'_, Self::State>) -> usize {
        state.len()
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<R> {
        Some(state.row(chunk * N + i))
    }
}

/// Consecutive numbers. The state is the first and their count.
pub enum Numbers {}

#[device]
impl Items for Numbers {
    type Item = usize;
    type State = [usize; 2];

    fn places(state: &For<'_, Self::State>) -> usize {
        state[1]
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<usize> {
        Some(state[0] + chunk * N + i)
    }
}

impl<T: Element> Dense for Values<T> {}
impl<T: Element> Dense for Listed<T> {}
impl<R: Soa> Dense for SoaRows<R> {}
impl<R: SoaField> Dense for Records<R> {}
impl Dense for Numbers {}
