//! The collections that algorithms can give.

use std::marker::PhantomData;

use vicugna_kernel::{AtomicListView, AtomicSoaView, AtomicView, Element, Soa};
use vicugna_macros::device;
use vicugna_memory::{Buffer, List, SoaBuffer, Transfer};
use vicugna_runtime::{Backend, Error, Queue};

use crate::closure::{Host, Static};
use crate::plan::Permit;
use crate::{Capture, Chain, For, Items, State, plan};

/// A collection as the kernels see it that fill it, in any order.
#[device]
pub trait Sink<T: Copy>: 'static {
    type State: State;

    #[track_caller]
    fn set(state: &For<'_, Self::State>, index: usize, value: T);

    /// Sets the `N` elements from `index * N`.
    #[track_caller]
    fn set_chunk<const N: usize>(state: &For<'_, Self::State>, index: usize, values: [T; N]) {
        for (i, value) in values.into_iter().enumerate() {
            Self::set(state, index * N + i, value);
        }
    }

    /// Notes the number of elements. One thread calls it, in an algorithm that sets so many.
    #[track_caller]
    fn finish(_: Permit, state: &For<'_, Self::State>, len: usize);
}

pub struct ToBuffer<T>(PhantomData<T>);

#[device]
impl<T: Element> Sink<T> for ToBuffer<T> {
    type State = AtomicView<'static, T>;

    fn set(state: &For<'_, Self::State>, index: usize, value: T) {
        state.set(index, value);
    }

    fn set_chunk<const N: usize>(state: &For<'_, Self::State>, index: usize, values: [T; N]) {
        state.chunks::<N>().set(index, values);
    }

    fn finish(_: Permit, state: &For<'_, Self::State>, len: usize) {
        assert!(
            len == state.len(),
            "{} items cannot fill a buffer of {}; collect them to a `List`",
            len,
            state.len()
        );
    }
}

pub struct ToList<T>(PhantomData<T>);

#[device]
#[expect(unsafe_code, reason = "a list that an algorithm fills is not zeroed")]
impl<T: Element> Sink<T> for ToList<T> {
    type State = AtomicListView<'static, T>;

    fn set(state: &For<'_, Self::State>, index: usize, value: T) {
        // SAFETY: no slot is read.
        unsafe { state.slots() }.set(index, value);
    }

    fn set_chunk<const N: usize>(state: &For<'_, Self::State>, index: usize, values: [T; N]) {
        // SAFETY: no slot is read.
        unsafe { state.slots() }.chunks::<N>().set(index, values);
    }

    fn finish(_: Permit, state: &For<'_, Self::State>, len: usize) {
        // SAFETY: the permit shows that an algorithm of this crate calls it, having set so many slots.
        unsafe { state.set_filled(len as u32) };
    }
}

pub struct ToRows<R>(PhantomData<R>);

#[device]
impl<R: Soa> Sink<R> for ToRows<R> {
    type State = AtomicSoaView<'static, R>;

    fn set(state: &For<'_, Self::State>, index: usize, row: R) {
        state.set_row(index, row);
    }

    fn finish(_: Permit, state: &For<'_, Self::State>, len: usize) {
        state.set_filled(len);
    }
}

/// What an algorithm can give its items `T` as.
///
/// | | |
/// |---|---|
/// | `Buffer` | There must be an item for every place: no filter, and no source that is only partly filled |
/// | `List`, `SoaBuffer` | They have room for all places, and their filled length stays on the device |
/// | `Vec` | The host waits for it |
#[diagnostic::on_unimplemented(message = "items of the type `{T}` cannot be collected to `{Self}`")]
pub trait FromChain<T: Copy + 'static, B: Backend>: Sized {
    #[doc(hidden)]
    type OnDevice;
    #[doc(hidden)]
    type Sink: Sink<T>;
    #[doc(hidden)]
    const NEEDS_EVERY_PLACE: bool = false;

    #[doc(hidden)]
    fn allocate(queue: &Queue<B>, room: usize, _: Permit) -> Result<Self::OnDevice, Error>;
    #[doc(hidden)]
    fn pass(output: &mut Self::OnDevice) -> Host<'_, <Self::Sink as Sink<T>>::State, B>;
    #[doc(hidden)]
    fn deliver(queue: &Queue<B>, output: Self::OnDevice) -> Result<Self, Error>;

    #[doc(hidden)]
    fn collect<S: Items<Item = T>, O: Capture<Static<S::State>, B>>(
        chain: Chain<'_, B, S, O>,
    ) -> Result<Self, Error> {
        chain.compact()
    }
}

/// Refuses, while compiling, to collect filtered items to a buffer.
pub(super) fn check<S: Items, B: Backend, C: FromChain<S::Item, B>>() {
    const {
        assert!(
            S::IS_DENSE || !C::NEEDS_EVERY_PLACE,
            "filtered items cannot fill a `Buffer`; ask for a `List`"
        )
    }
}

impl<T: Element, B: Backend> FromChain<T, B> for Buffer<T, B> {
    type OnDevice = Self;
    type Sink = ToBuffer<T>;
    const NEEDS_EVERY_PLACE: bool = true;

    fn allocate(queue: &Queue<B>, room: usize, _: Permit) -> Result<Self, Error> {
        plan::scratch(queue, room)
    }

    fn pass(output: &mut Self) -> &mut Self {
        output
    }

    fn deliver(_: &Queue<B>, output: Self) -> Result<Self, Error> {
        Ok(output)
    }

    fn collect<S: Items<Item = T>, O: Capture<Static<S::State>, B>>(
        chain: Chain<'_, B, S, O>,
    ) -> Result<Self, Error> {
        let mut output = plan::scratch(chain.queue, chain.capacity()?)?;
        chain.write_all(&mut output).map(|()| output)
    }
}

impl<T: Element, B: Backend> FromChain<T, B> for List<T, B> {
    type OnDevice = Self;
    type Sink = ToList<T>;

    fn allocate(queue: &Queue<B>, room: usize, _: Permit) -> Result<Self, Error> {
        plan::scratch_list(queue, room)
    }

    fn pass(output: &mut Self) -> &mut Self {
        output
    }

    fn deliver(_: &Queue<B>, output: Self) -> Result<Self, Error> {
        Ok(output)
    }
}

impl<R: Soa, B: Backend> FromChain<R, B> for SoaBuffer<R, B> {
    type OnDevice = Self;
    type Sink = ToRows<R>;

    fn allocate(queue: &Queue<B>, room: usize, _: Permit) -> Result<Self, Error> {
        match Self::zeroed(queue.device(), room) {
            Err(Error::ZeroIsInvalid { .. }) => Self::unfilled(queue, room),
            rows => rows,
        }
    }

    fn pass(output: &mut Self) -> &mut Self {
        output
    }

    fn deliver(_: &Queue<B>, output: Self) -> Result<Self, Error> {
        Ok(output)
    }
}

impl<T: Element, B: Backend> FromChain<T, B> for Vec<T> {
    type OnDevice = List<T, B>;
    type Sink = ToList<T>;

    fn allocate(queue: &Queue<B>, room: usize, _: Permit) -> Result<List<T, B>, Error> {
        plan::scratch_list(queue, room)
    }

    fn pass(output: &mut List<T, B>) -> &mut List<T, B> {
        output
    }

    fn deliver(queue: &Queue<B>, output: List<T, B>) -> Result<Self, Error> {
        output.to_vec(queue)
    }

    fn collect<S: Items<Item = T>, O: Capture<Static<S::State>, B>>(
        chain: Chain<'_, B, S, O>,
    ) -> Result<Self, Error> {
        if S::IS_DENSE && matches!(chain.length, Ok(crate::chain::Length::Exact(_))) {
            return chain.queue.download(&<Buffer<T, B> as FromChain<T, B>>::collect(chain)?);
        }
        chain.compact()
    }
}

impl<B: Backend, S: Items, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// The items, in order.
    pub fn collect<C: FromChain<S::Item, B>>(self) -> Result<C, Error> {
        check::<S, B, C>();
        C::collect(self)
    }
}
