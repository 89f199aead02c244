//! Maps: the algorithms that write each item to its own place.

use std::marker::PhantomData;

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Acc, AtomicView, Element, JaggedViewMut, Soa, SoaField, SoaViewMut, ViewMut};
use vicugna_macros::{device, library_kernel as kernel};
use vicugna_memory::{Buffer, Jagged, SoaBuffer};
use vicugna_runtime::{Backend, Error, Queue};
use vicugna_workdiv::WorkDiv;

use super::Alone;
use crate::chain::Length;
use crate::closure::Static;
use crate::steps::same_length;
use crate::{Apply, Capture, Chain, Closure, Dense, For, Items, Nothing, plan};

impl<B: Backend, S: Dense, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// Overwrites `target`, which has as many elements as there are items.
    pub fn write(self, target: &mut Buffer<S::Item, B>) -> Result<(), Error>
    where
        S::Item: Element,
    {
        self.write_all(target)
    }

    /// Replaces each element of `target` with what `f` makes of an item and that element. In a
    /// jagged collection an item goes with each record of its row.
    pub fn update<T: Copy + 'static, F, C>(
        self,
        target: &mut (impl Target<T, B> + ?Sized),
        f: Closure<F, C>,
    ) -> Result<(), Error>
    where
        F: Apply<(S::Item, T), Output = T>,
        C: Capture<Static<F::State>, B>,
    {
        target.update(self, f)
    }
}

impl<B: Backend, S: Items, O: Capture<Static<S::State>, B>> Chain<'_, B, S, O> {
    /// The division for a target of this length.
    fn division_for(&self, target: Length) -> Result<WorkDiv, Error> {
        let len = self.length.clone()?.with(target)?.most();
        // Even with no room, a kernel must compare the lengths that only the device knows.
        Ok(self.division.unwrap_or_else(|| plan::covering::<B>(len.max(1))))
    }

    /// [`Self::write`], for items that are known to be dense.
    pub(crate) fn write_all(&self, target: &mut Buffer<S::Item, B>) -> Result<(), Error>
    where
        S::Item: Element,
    {
        let (len, state) = (target.len(), (self.operands.pass(), []));
        let division = self.division_for(Length::Exact(len))?;
        if B::IS_NATIVE || self.division.is_some() {
            self.queue.enqueue(division, write_each::task::<S>(state, target))
        } else if const { size_of::<S::Item>() <= 4 } {
            self.queue.enqueue(chunked(len, 4), write_chunks::task::<S, 4>(state, target))
        } else {
            self.queue.enqueue(chunked(len, 2), write_chunks::task::<S, 2>(state, target))
        }
    }
}

#[kernel]
fn write_each<A: Acc, S: Items<Item: Element>>(
    acc: &A,
    state: Alone<'_, S::State>,
    out: ViewMut<S::Item>,
) {
    same_length(S::places(&state.0), out.len());
    S::write(acc, &state.0, out);
}

/// The threads in a block of [`in_chunks`]. Larger blocks leave a multiprocessor idle as they end.
const THREADS: usize = 128;

/// The division for [`in_chunks`] of `chunk` elements.
fn chunked(len: usize, chunk: usize) -> WorkDiv {
    WorkDiv::new(len.div_ceil(2 * chunk * THREADS).max(1), THREADS, 1)
}

/// Sets this thread's two chunks of `N`. One would be too few reads in flight to keep a GPU's memory busy.
#[device]
fn in_chunks<A: Acc, T: Element, const N: usize>(
    acc: &A,
    target: AtomicView<T>,
    whole: impl Fn(usize) -> [T; N],
    single: impl Fn(usize) -> T,
) {
    let first = acc.block_index() * 2 * THREADS + acc.thread_index();
    if first + THREADS < target.len() / N {
        let values = [whole(first), whole(first + THREADS)];
        target.chunks::<N>().set(first, values[0]);
        target.chunks::<N>().set(first + THREADS, values[1]);
    } else {
        for chunk in [first, first + THREADS] {
            (chunk * N..target.len().min(chunk * N + N))
                .for_each(|index| target.set(index, single(index)));
        }
    }
}

#[kernel]
fn write_chunks<A: Acc, S: Items<Item: Element>, const N: usize>(
    acc: &A,
    state: Alone<'_, S::State>,
    out: AtomicView<S::Item>,
) {
    same_length(S::places(&state.0), out.len());
    let whole = |chunk: usize| S::chunk::<N>(&state.0, chunk).map(|item| item.unwrap());
    in_chunks::<A, S::Item, N>(acc, out, whole, |index| S::get(&state.0, index).unwrap());
}

/// What holds `T` and can be changed in place: a buffer, a structure of arrays, a jagged collection, or a slice
/// on the host.
pub trait Target<T: Copy + 'static, B: Backend> {
    #[doc(hidden)]
    fn room(&self) -> Length;

    #[doc(hidden)]
    fn update<S: Dense, O, F, C>(
        &mut self,
        chain: Chain<'_, B, S, O>,
        f: Closure<F, C>,
    ) -> Result<(), Error>
    where
        O: Capture<Static<S::State>, B>,
        F: Apply<(S::Item, T), Output = T>,
        C: Capture<Static<F::State>, B>;

    #[doc(hidden)]
    fn update_alone<F, C>(&mut self, queue: &Queue<B>, f: Closure<F, C>) -> Result<(), Error>
    where
        F: Apply<T, Output = T>,
        C: Capture<Static<F::State>, B>,
    {
        let chain = Chain::<B, Endless, _>::new(queue, [], self.room());
        self.update(chain, Closure::<Second<F>, C>::new(f.captures))
    }
}

/// As many empty items as a target has elements.
enum Endless {}

#[device]
impl Items for Endless {
    type Item = Nothing;
    type State = Nothing;

    fn places(_: &For<'_, Nothing>) -> usize {
        usize::MAX
    }

    fn at<const N: usize>(_: &For<'_, Nothing>, _: usize, _: usize) -> Option<Nothing> {
        Some([])
    }
}

impl Dense for Endless {}

/// The length of a target, which is checked against that of the items.
#[device]
#[track_caller]
fn checked_len<S: Items>(state: &For<'_, S::State>, len: usize) -> usize {
    let places = S::places(state);
    if places == usize::MAX { len } else { same_length(places, len) }
}

/// Applies `F` to the second of a pair.
struct Second<F>(PhantomData<F>);

#[device]
impl<T, F: Apply<T>> Apply<(Nothing, T)> for Second<F> {
    type State = F::State;
    type Output = F::Output;

    fn call(state: &For<'_, Self::State>, (_, element): (Nothing, T)) -> F::Output {
        F::call(state, element)
    }
}

macro_rules! targets {
    ($($collection:ty: $bound:ident, $room:ident, |$target:ident, $chain:ident, $f:ident| $update:expr;)*) => {$(
        impl<T: $bound, B: Backend> Target<T, B> for $collection {
            fn room(&self) -> Length {
                Length::$room(self.len())
            }

            fn update<S: Dense, O, F, C>(&mut self, $chain: Chain<'_, B, S, O>, $f: Closure<F, C>) -> Result<(), Error>
            where
                O: Capture<Static<S::State>, B>,
                F: Apply<(S::Item, T), Output = T>,
                C: Capture<Static<F::State>, B>,
            {
                let $target = self;
                $update
            }
        }
    )*};
}

targets! {
    Buffer<T, B>: Element, Exact, |target, chain, f| {
        let (len, state) = (target.len(), (chain.operands.pass(), f.captures.pass()));
        let division = chain.division_for(Target::<T, B>::room(target))?;
        if B::IS_NATIVE || chain.division.is_some() {
            chain.queue.enqueue(division, update_each::task::<S, T, F>(state, target))
        } else if const { size_of::<T>() <= 4 } {
            chain.queue.enqueue(chunked(len, 4), update_chunks::task::<S, T, F, 4>(state, target))
        } else {
            chain.queue.enqueue(chunked(len, 2), update_chunks::task::<S, T, F, 2>(state, target))
        }
    };
    SoaBuffer<T, B>: Soa, AtMost, |target, chain, f| {
        let (division, state) = (chain.division_for(Target::<T, B>::room(target))?, (chain.operands.pass(), f.captures.pass()));
        chain.queue.enqueue(division, update_rows::task::<S, T, F>(state, target))
    };
    Jagged<T, B>: SoaField, Exact, |target, chain, f| {
        let (division, state) = (chain.division_for(Target::<T, B>::room(target))?, (chain.operands.pass(), f.captures.pass()));
        chain.queue.enqueue(division, update_records::task::<S, T, F>(state, target))
    };
    [T]: Element, Exact, |target, chain, f| Buffer::with_slice(chain.queue, target, |buffer| buffer.update(chain, f));
    Vec<T>: Element, Exact, |target, chain, f| target.as_mut_slice().update(chain, f);
}

#[kernel]
fn update_each<A: Acc, S: Items, T: Element, F: Apply<(S::Item, T), Output = T>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    mut target: ViewMut<T>,
) {
    for i in acc.elements(checked_len::<S>(&state.0, target.len())) {
        target[i] = F::call(&state.1, (S::get(&state.0, i.get()).unwrap(), target[i]));
    }
}

#[kernel]
fn update_chunks<
    A: Acc,
    S: Items,
    T: Element,
    F: Apply<(S::Item, T), Output = T>,
    const N: usize,
>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    target: AtomicView<T>,
) {
    checked_len::<S>(&state.0, target.len());
    let whole = |chunk: usize| {
        let (old, items) = (target.chunks::<N>().get(chunk), S::chunk::<N>(&state.0, chunk));
        std::array::from_fn(|i| F::call(&state.1, (items[i].unwrap(), old[i])))
    };
    let single =
        |index: usize| F::call(&state.1, (S::get(&state.0, index).unwrap(), target.get(index)));
    in_chunks::<A, T, N>(acc, target, whole, single);
}

#[kernel]
fn update_rows<A: Acc, S: Items, R: Soa, F: Apply<(S::Item, R), Output = R>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    mut target: SoaViewMut<R>,
) {
    for i in acc.elements(checked_len::<S>(&state.0, target.filled())) {
        let row = F::call(&state.1, (S::get(&state.0, i.get()).unwrap(), target.row(i)));
        target.set_row(i, row);
    }
}

#[kernel]
fn update_records<A: Acc, S: Items, R: SoaField, F: Apply<(S::Item, R), Output = R>>(
    acc: &A,
    state: Both<'_, S::State, F::State>,
    mut target: JaggedViewMut<R>,
) {
    for row in acc.elements(checked_len::<S>(&state.0, target.len())) {
        let item = S::get(&state.0, row.get()).unwrap();
        for k in 0..target.len_of(row) {
            let record = F::call(&state.1, (item, target.get(row, k)));
            target.set(row, k, record);
        }
    }
}
