//! Views of jagged AoSoA collections, whose rows are lists of records.

use std::marker::PhantomData;

use vicugna_macros::device;

use super::access::{Access, AnyIndex, Atomic, Granted, Own, Unraced};
use super::columns::Views;
use super::cursor::Cursor;
use super::layout::{Layout, Passed, Strided};
use super::memory::{Memory, check_index};
use super::{AtomicJaggedView, JaggedView, JaggedViewMut, RowIndex, View};
use crate::lanes::greatest;
use crate::sealed::Sealed;
use crate::{Acc, BATCH, LaneIndex, Lanes, Mask, Record, SoaField, batch_bytes};

/// The parts of a jagged collection's one allocation, as offsets in bytes.
///
/// A batch of [`BATCH`] rows has as many *slots* as its longest row has records. Slot `k` holds
/// record `k` of each row, column by column. The allocation starts with a `u32` length per row, zero
/// for the rows that pad the last batch. Only the host writes lengths and starts.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct JaggedLayout {
    /// A `usize` per batch and one more: the number of slots before it.
    pub starts: usize,
    /// The slots of all batches.
    pub slots: usize,
}

#[device]
impl JaggedLayout {
    /// The layout for this many rows, which must be below 2⁶⁰.
    pub fn new(rows: usize) -> Self {
        let batches = rows.div_ceil(BATCH);
        let starts = batches * BATCH * 4;
        // Columns start on the boundaries of a GPU's cache lines.
        Self { starts, slots: starts + (batches / 16 + 1) * 128 }
    }
}

/// A list of records in each row, as [`JaggedLayout`] describes it.
#[derive(Debug)]
pub enum Jagged {}

impl Sealed for Jagged {}

impl<R> Layout<R> for Jagged {
    type State<A: Access> = ();
}

// SAFETY: both methods take no words, and give the same state.
unsafe impl<R: SoaField> Passed<R> for Jagged {
    #[inline(always)]
    unsafe fn state<A: Granted>(_: Memory, _: usize, _: impl FnMut() -> u64) {}
}

#[device]
impl<R: SoaField, A: Access> View<'_, R, Jagged, A> {
    /// The number of records in a row.
    #[track_caller]
    pub fn len_of(&self, row: impl RowIndex<A>) -> usize {
        self.length(row.row_number())
    }

    /// Record `k` of a row.
    #[track_caller]
    pub fn get(&self, row: impl RowIndex<A>, k: usize) -> R {
        // SAFETY: `record` checks that it exists, and the index suits the access.
        unsafe { self.record(row.row_number(), k).read::<R, A>() }
    }

    #[track_caller]
    fn length(&self, row: usize) -> usize {
        check_index(row, self.len());
        // SAFETY: the row exists, so its length does. No kernel writes it.
        unsafe { *self.memory().get::<u32>(row * 4) as usize }
    }

    /// The place of record `k` of a row, which is checked to exist.
    #[track_caller]
    fn record(&self, row: usize, k: usize) -> Cursor {
        check_index(k, self.length(row));
        // SAFETY: `length` has checked the row.
        Cursor::in_batch(self.memory().skip(unsafe { self.slot(row, k) }), row % BATCH)
    }

    /// The offset of slot `k` of a row's batch.
    ///
    /// # Safety
    /// The row exists.
    unsafe fn slot(&self, row: usize, k: usize) -> usize {
        let layout = JaggedLayout::new(self.len());
        // SAFETY: the batch exists, so its start does. No kernel writes it.
        let start = unsafe { *self.memory().get::<usize>(layout.starts + row / BATCH * 8) };
        layout.slots + (start + k) * const { batch_bytes::<R>() }
    }
}

#[device]
impl<'a, R: SoaField, A: AnyIndex> View<'a, R, Jagged, A> {
    /// The columns of one row's records, by name: `hits.columns(row).x[k]`.
    #[track_caller]
    pub fn columns(&self, row: impl RowIndex<A>) -> R::CopyColumns<Views<'a, Strided<1>, A>> {
        let row = row.row_number();
        let len = self.length(row);
        // SAFETY: `length` has checked the row, whose batch has a slot for each of its records.
        unsafe {
            let first = Cursor::in_batch(self.memory().skip(self.slot(row, 0)), row % BATCH);
            Views::new(first, len, Strided { step: const { batch_bytes::<R>() } })
                .copy_columns::<R>()
        }
    }
}

#[device]
impl<R: SoaField> JaggedViewMut<'_, R> {
    /// Overwrites record `k` of a row.
    #[track_caller]
    pub fn set(&mut self, row: impl RowIndex<Own>, k: usize, record: R) {
        // SAFETY: `record` checks that it exists, and the thread owns the row.
        unsafe { self.record(row.row_number(), k).write::<R, Own>(record) }
    }
}

#[device]
impl<R: SoaField> AtomicJaggedView<'_, R> {
    /// Overwrites record `k` of a row.
    #[track_caller]
    pub fn set(&self, row: impl RowIndex<Atomic>, k: usize, record: R) {
        // SAFETY: `record` checks that it exists, and every view of it is atomic.
        unsafe { self.record(row.row_number(), k).write::<R, Atomic>(record) }
    }
}

#[device]
impl<R: Record, Mode: Unraced> View<'_, R, Jagged, Mode> {
    /// Record `k` of the rows of these lanes. One of them must have it, and the others give
    /// unspecified numbers.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>, k: u32) -> R::Lanes<A> {
        // SAFETY: `records` checks the slot, and no other thread writes the active rows of it.
        unsafe { self.records(lanes, k).load::<R, A>(lanes) }
    }

    /// The offset of the first slot for these lanes, which are checked to exist, and their lengths.
    #[track_caller]
    fn locate<A: Acc>(&self, lanes: LaneIndex<A>) -> (usize, A::U32) {
        check_index(lanes.last(), self.len());
        // SAFETY: the batch exists, so its lengths do. No kernel writes them.
        let lengths = unsafe { Cursor::in_batch(self.memory(), lanes.base).load_all::<u32, A>() };
        // SAFETY: the row of lane 0 exists, as that of the last active lane does.
        let first_slot = unsafe { self.slot(lanes.base, 0) };
        (first_slot, lanes.active().select(lengths, A::U32::splat(0)))
    }

    /// The place of record `k` for these lanes, of which one is checked to have it.
    #[track_caller]
    fn records<A: Acc>(&self, lanes: LaneIndex<A>, k: u32) -> Cursor {
        let (first_slot, lengths) = self.locate(lanes);
        check_index(k as usize, greatest(lengths) as usize);
        let slot = first_slot + k as usize * const { batch_bytes::<R>() };
        Cursor::in_batch(self.memory().skip(slot), lanes.base % BATCH)
    }
}

#[device]
impl<R: Record> JaggedViewMut<'_, R> {
    /// Overwrites record `k` in those rows of these lanes that have it. One of them must.
    #[track_caller]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, k: u32, records: R::Lanes<A>) {
        // SAFETY: `records` checks the slot, and the thread owns the active rows of it.
        unsafe { self.records(lanes, k).store::<R, A>(lanes, records) }
    }
}

#[device]
impl<'a, R: Record> JaggedView<'a, R> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn rows<A: Acc>(&self, lanes: LaneIndex<A>) -> JaggedRows<'a, R, A> {
        let (first_slot, lengths) = self.locate(lanes);
        JaggedRows {
            memory: self.memory(),
            first_slot,
            row: lanes.base % BATCH,
            lengths,
            longest: greatest(lengths),
            element: PhantomData,
        }
    }
}

/// One row of a jagged collection in each lane.
#[device]
pub struct JaggedRows<'a, R, A: Acc> {
    memory: Memory,
    first_slot: usize,
    longest: u32,
    row: usize,
    lengths: A::U32,
    element: PhantomData<&'a R>,
}

#[device]
impl<R: Record, A: Acc> JaggedRows<'_, R, A> {
    /// The length of each row; zero in idle lanes.
    pub fn lengths(&self) -> A::U32 {
        self.lengths
    }

    /// The length of the longest row.
    pub fn longest(&self) -> u32 {
        self.longest
    }

    /// The lanes whose row has a record `k`.
    pub fn has(&self, k: u32) -> A::Mask {
        A::U32::splat(k).less_than(self.lengths)
    }

    /// Record `k` of each row, for `k` below [`Self::longest`]. A row that has none gives
    /// unspecified numbers.
    #[track_caller]
    pub fn load(&self, k: u32) -> R::Lanes<A> {
        check_index(k as usize, self.longest as usize);
        // SAFETY: the host gave the batch a slot for each record of its longest row.
        unsafe { self.load_slot(self.first_slot + k as usize * const { batch_bytes::<R>() }) }
    }

    /// # Safety
    /// The slot at this offset is one of the batch's.
    unsafe fn load_slot(&self, slot: usize) -> R::Lanes<A> {
        self.memory.prefetch_slot::<R>(slot, self.row);
        // SAFETY: a slot is stored whole, and nothing writes it.
        unsafe { Cursor::in_batch(self.memory.skip(slot), self.row).load_all::<R, A>() }
    }
}

#[device]
impl<'a, R: Record, A: Acc> JaggedRows<'a, R, A> {
    /// The records in order, each with the lanes whose row has it. This checks no bounds, as it
    /// needs none.
    pub fn records(&self) -> JaggedRecords<'a, R, A> {
        JaggedRecords { slot: self.first_slot, k: 0, rows: JaggedRows { ..*self } }
    }
}

/// The loop of [`JaggedRows::records`].
#[device]
pub struct JaggedRecords<'a, R, A: Acc> {
    rows: JaggedRows<'a, R, A>,
    slot: usize,
    k: u32,
}

#[device]
impl<R: Record, A: Acc> Iterator for JaggedRecords<'_, R, A> {
    type Item = (R::Lanes<A>, A::Mask);

    fn next(&mut self) -> Option<Self::Item> {
        if self.k >= self.rows.longest {
            return None;
        }
        let present = if A::LANES == 1 { A::Mask::uniform(true) } else { self.rows.has(self.k) };
        // SAFETY: as in `JaggedRows::load`.
        let record = unsafe { self.rows.load_slot(self.slot) };
        self.k += 1;
        self.slot += const { batch_bytes::<R>() };
        Some((record, present))
    }
}
