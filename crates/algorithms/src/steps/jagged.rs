//! Chains over jagged collections: row by row, or record by record.

use std::marker::PhantomData;

use vicugna_kernel::launch::Both;
use vicugna_kernel::{Element, JaggedView, SoaField, View};
use vicugna_macros::device;
use vicugna_memory::{Buffer, Jagged};
use vicugna_runtime::{Backend, Queue};

use super::{Dense, Items};
use crate::block::partition_point;
use crate::chain::Length;
use crate::{Apply, Chain, Closure, For, SUM};

/// The rows of a jagged collection, as `queue.rows` gives them.
pub struct Rows<'a, R: SoaField, B: Backend> {
    pub(crate) queue: &'a Queue<B>,
    pub(crate) rows: &'a Jagged<R, B>,
}

type Folded<'a, R, B, T, F, C> = Chain<'a, B, Fold<R, T, F>, ((&'a Jagged<R, B>, T), C)>;
type Flattened<'a, R, B> = Chain<'a, B, Flat<R>, (&'a Jagged<R, B>, Option<Buffer<usize, B>>)>;

impl<'a, R: SoaField, B: Backend> Rows<'a, R, B> {
    /// The number of records in each row.
    pub fn lengths(self) -> Chain<'a, B, Lengths<R>, &'a Jagged<R, B>> {
        Chain::new(self.queue, self.rows, Length::Exact(self.rows.len()))
    }

    /// An item for each row: `start`, as `step` changes it with each record in turn.
    pub fn fold<T: Element, F: Apply<(T, R), Output = T>, C>(
        self,
        start: T,
        step: Closure<F, C>,
    ) -> Folded<'a, R, B, T, F, C> {
        Chain::new(self.queue, ((self.rows, start), step.captures), Length::Exact(self.rows.len()))
    }

    /// The records of all rows, in order. This enqueues a scan of their lengths.
    pub fn flatten(self) -> Flattened<'a, R, B> {
        let Self { queue, rows } = self;
        let length = Length::AtMost(rows.bytes() / R::ROW_BYTES.max(1));
        Chain::owning(queue, self.lengths().inclusive_scan(0, SUM), length, |ends| (rows, ends))
    }
}

pub struct Lengths<R>(PhantomData<R>);

#[device]
impl<R: SoaField> Items for Lengths<R> {
    type Item = usize;
    type State = JaggedView<'static, R>;

    fn places(state: &For<'_, Self::State>) -> usize {
        state.len()
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<usize> {
        Some(state.len_of(chunk * N + i))
    }
}

pub struct Fold<R, T, F>(PhantomData<(R, T, F)>);

#[device]
impl<R: SoaField, T: Element, F: Apply<(T, R), Output = T>> Items for Fold<R, T, F> {
    type Item = T;
    type State = Both<'static, Both<'static, JaggedView<'static, R>, T>, F::State>;

    fn places(state: &For<'_, Self::State>) -> usize {
        state.0.0.len()
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<T> {
        let (rows, start, index) = (state.0.0, state.0.1, chunk * N + i);
        Some(
            (0..rows.len_of(index))
                .fold(start, |total, k| F::call(&state.1, (total, rows.get(index, k)))),
        )
    }
}

/// Its state has the number of records up to the end of each row.
pub struct Flat<R>(PhantomData<R>);

#[device]
impl<R: SoaField> Items for Flat<R> {
    type Item = R;
    type State = Both<'static, JaggedView<'static, R>, View<'static, usize>>;

    fn places(state: &For<'_, Self::State>) -> usize {
        if state.1.is_empty() { 0 } else { state.1[state.1.len() - 1] }
    }

    fn at<const N: usize>(state: &For<'_, Self::State>, chunk: usize, i: usize) -> Option<R> {
        let (rows, ends, index) = (state.0, state.1, chunk * N + i);
        let row = partition_point(ends.len(), |row| ends[row] <= index);
        Some(rows.get(row, rows.len_of(row) - (ends[row] - index)))
    }
}

impl<R: SoaField> Dense for Lengths<R> {}
impl<R: SoaField, T: Element, F: Apply<(T, R), Output = T>> Dense for Fold<R, T, F> {}
impl<R: SoaField> Dense for Flat<R> {}
