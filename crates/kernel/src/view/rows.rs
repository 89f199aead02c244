//! Rows that are stored column by column, in an SoA or an AoSoA collection.
//!
//! Reading a row costs only the fields that are then used.

use std::marker::PhantomData;

use vicugna_ir::AtomicOp;
use vicugna_macros::device;

use super::access::{self, Access, AnyIndex, Granted, Own, Read};
use super::columns::Views;
use super::cursor::Cursor;
use super::layout::{ElementLayout, Layout, Passed, Strided};
use super::memory::{Memory, check_index};
use super::{Atomic, RowIndex, View};
use crate::sealed::Sealed;
use crate::{Acc, BATCH, Column, LaneIndex, Record, SoaField, batch_bytes};

/// A column for each number of a row. `H` says how many rows a column holds before the next starts.
#[derive(Debug)]
pub struct ByColumn<H>(PhantomData<H>);

impl<H> Sealed for ByColumn<H> {}

/// How many rows of `R` lie together in a column: [`AllRows`](super::layout::AllRows) or [`Batches`].
///
/// # Safety
/// The methods describe the collection that the host passes. A column has room for a whole number
/// of batches.
#[device]
pub unsafe trait Height<R: SoaField>: Sealed + 'static {
    /// The layout of one column.
    type Column: ElementLayout;

    /// What a view keeps beside its address and its length.
    #[doc(hidden)]
    type State<A: Access>: Copy;

    /// A row of the collection of `len` rows at `memory`.
    #[doc(hidden)]
    fn locate(memory: Memory, len: usize, row: usize) -> Cursor;

    #[doc(hidden)]
    fn column_layout() -> Self::Column;

    /// Asks for the rows after those at the cursor, if a CPU would not foresee their use.
    #[doc(hidden)]
    fn prefetch_after(at: Cursor);
}

impl<R: SoaField, H: Height<R>> Layout<R> for ByColumn<H> {
    type State<A: Access> = H::State<A>;
}

/// Batches of 32 rows, each stored column by column: an AoSoA collection.
#[derive(Debug)]
pub enum Batches {}

impl Sealed for Batches {}

// SAFETY: the collection is whole batches, one after another.
#[device]
unsafe impl<R: SoaField> Height<R> for Batches {
    type Column = Strided<BATCH>;
    type State<A: Access> = ();

    fn locate(memory: Memory, _: usize, row: usize) -> Cursor {
        Cursor::in_batch(memory.skip(row / BATCH * const { batch_bytes::<R>() }), row % BATCH)
    }

    fn column_layout() -> Strided<BATCH> {
        Strided { step: const { batch_bytes::<R>() } }
    }

    fn prefetch_after(at: Cursor) {
        at.column.prefetch_batch::<R>(0);
    }
}

// SAFETY: both methods take no words, and give the same state.
unsafe impl<R: SoaField> Passed<R> for ByColumn<Batches> {
    #[inline(always)]
    unsafe fn state<A: Granted>(_: Memory, _: usize, _: impl FnMut() -> u64) {}
}

#[device]
impl<R: SoaField, H: Height<R>, A: Access> View<'_, R, ByColumn<H>, A> {
    /// A row. In a race with a write, each of its numbers is the old or the new.
    #[track_caller]
    pub fn row(&self, index: impl RowIndex<A>) -> R {
        // SAFETY: `cursor` checks the row, and the index suits the access.
        unsafe { self.cursor(index.row_number()).read::<R, A>() }
    }

    /// The place of a row, which is checked to exist.
    #[track_caller]
    fn cursor(&self, row: usize) -> Cursor {
        check_index(row, self.len());
        H::locate(self.memory(), self.len(), row)
    }

    /// The place of the row of lane 0. The active lanes are checked to exist.
    #[track_caller]
    fn cursor_of<C: Acc>(&self, lanes: LaneIndex<C>) -> Cursor {
        check_index(lanes.last(), self.len());
        H::locate(self.memory(), self.len(), lanes.base)
    }

    /// # Safety
    /// During `'b`, the rows are used only as the access `A` allows.
    unsafe fn views<'b>(&self) -> Views<'b, H::Column, A> {
        // SAFETY: the height describes the columns, and the caller vouches for the access.
        unsafe {
            Views::new(H::locate(self.memory(), self.len(), 0), self.len(), H::column_layout())
        }
    }
}

#[device]
impl<'a, R: SoaField, H: Height<R>, A: AnyIndex> View<'a, R, ByColumn<H>, A> {
    /// A view of each column, under the name of its field: `tracks.columns().pt[i]`.
    pub fn columns(&self) -> R::CopyColumns<Views<'a, H::Column, A>> {
        // SAFETY: the columns are those of `R`, and have this view's access and lifetime.
        unsafe { self.views().copy_columns::<R>() }
    }
}

#[device]
impl<R: SoaField, H: Height<R>> View<'_, R, ByColumn<H>, Own> {
    /// A view of each column, under the name of its field, to write by token:
    /// `let mut out = out.columns_mut();` and then `out.rho[i] = …`.
    pub fn columns_mut(&mut self) -> R::Columns<Views<'_, H::Column, Own>> {
        // SAFETY: the columns are those of `R`, and borrow the thread's only view of them.
        unsafe { self.views().columns::<R>() }
    }

    /// Overwrites a row.
    #[track_caller]
    pub fn set_row(&mut self, index: impl RowIndex<Own>, row: R) {
        // SAFETY: `cursor` checks the row, and the thread owns it.
        unsafe { self.cursor(index.row_number()).write::<R, Own>(row) }
    }

    /// Overwrites one field of a row.
    #[track_caller]
    pub fn set<F: SoaField>(&mut self, index: impl RowIndex<Own>, column: Column<R, F>, value: F) {
        // SAFETY: `cursor` checks the row, the thread owns it, and the column is one of `R`'s.
        unsafe { self.cursor(index.row_number()).skip(column.before).write::<F, Own>(value) }
    }
}

#[device]
impl<R: SoaField, H: Height<R>> View<'_, R, ByColumn<H>, access::Atomic> {
    /// Overwrites a row.
    #[track_caller]
    pub fn set_row(&self, index: impl RowIndex<access::Atomic>, row: R) {
        // SAFETY: `cursor` checks the row, and every view of it is atomic.
        unsafe { self.cursor(index.row_number()).write::<R, access::Atomic>(row) }
    }

    /// Overwrites one field of a row.
    #[track_caller]
    pub fn set<F: SoaField>(
        &self,
        index: impl RowIndex<access::Atomic>,
        column: Column<R, F>,
        value: F,
    ) {
        let at = self.cursor(index.row_number()).skip(column.before);
        // SAFETY: `cursor` checks the row, every view of it is atomic, and the column is one of `R`'s.
        unsafe { at.write::<F, access::Atomic>(value) }
    }

    /// Adds to one field of a row, and returns its old value. A named column has the other atomics.
    #[track_caller]
    pub fn fetch_add<F: Atomic>(
        &self,
        index: impl RowIndex<access::Atomic>,
        column: Column<R, F>,
        value: F,
    ) -> F {
        let at = self.cursor(index.row_number()).skip(column.before).place::<F>();
        // SAFETY: `cursor` checks the row, every view of it is atomic, and a number is one column.
        unsafe { at.atomic::<F, { AtomicOp::Add as usize }, access::Atomic>(0, value, value) }
    }
}

#[device]
impl<R: Record, H: Height<R>> View<'_, R, ByColumn<H>, Read> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> R::Lanes<A> {
        let at = self.cursor_of(lanes);
        H::prefetch_after(at);
        // SAFETY: the lanes lie in one batch, which is stored whole, and nothing writes it.
        unsafe { at.load_all::<R, A>() }
    }
}

#[device]
impl<R: Record, H: Height<R>> View<'_, R, ByColumn<H>, Own> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> R::Lanes<A> {
        // SAFETY: `cursor_of` checks the active rows, and the thread owns them.
        unsafe { self.cursor_of(lanes).load::<R, A>(lanes) }
    }

    /// Overwrites the rows of these lanes.
    #[track_caller]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, rows: R::Lanes<A>) {
        let at = self.cursor_of(lanes);
        H::prefetch_after(at);
        // SAFETY: `cursor_of` checks the active rows, and the thread owns them.
        unsafe { at.store::<R, A>(lanes, rows) }
    }
}
