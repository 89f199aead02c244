//! Views of jagged AoSoA collections, whose rows are lists of records.

use std::marker::PhantomData;

use vicugna_macros::device;

use super::memory::{Memory, check_index};
use crate::lanes::greatest;
use crate::{Acc, BATCH, ElementIndex, LaneIndex, Lanes, Mask, Record, batch_bytes};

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

/// Reads a jagged AoSoA collection.
#[derive(Clone, Copy, Debug)]
pub struct JaggedView<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a R>,
}

/// Reads and writes the records of the thread's own rows of a jagged collection.
#[derive(Debug)]
pub struct JaggedViewMut<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a mut R>,
}

super::view_param!(JaggedView<Record>: ReadOnly, JaggedViewMut<Record>: Exclusive);

/// The length of a row of a collection that has `len`.
#[device]
#[track_caller]
fn length(memory: Memory, len: usize, row: usize) -> usize {
    check_index(row, len);
    // SAFETY: the row exists, so its length does. No kernel writes it.
    unsafe { *memory.get::<u32>(row * 4) as usize }
}

/// The offset of the slot with record `k` of a row, which is checked to exist.
#[device]
#[track_caller]
fn slot<R: Record>(memory: Memory, len: usize, row: usize, k: usize) -> usize {
    check_index(k, length(memory, len, row));
    let layout = JaggedLayout::new(len);
    // SAFETY: the batch exists, so its start does. No kernel writes it.
    let start = unsafe { *memory.get::<usize>(layout.starts + row / BATCH * 8) };
    layout.slots + (start + k) * const { batch_bytes::<R>() }
}

/// The offset of the first slot for these lanes, which are checked to exist, and their lengths.
#[device]
#[track_caller]
fn locate<R: Record, A: Acc>(memory: Memory, len: usize, lanes: LaneIndex<A>) -> (usize, A::U32) {
    check_index(lanes.last(), len);
    let layout = JaggedLayout::new(len);
    let start = layout.starts + lanes.base / BATCH * 8;
    // SAFETY: the batch exists, so its lengths and its start do. No kernel writes them.
    let (lengths, start): (_, &usize) =
        unsafe { (memory.load_all::<u32, A>(0, lanes.base), memory.get(start)) };
    let lengths = lanes.active().select(lengths, A::U32::splat(0));
    (layout.slots + start * const { batch_bytes::<R>() }, lengths)
}

#[device]
impl<R: Record> JaggedView<'_, R> {
    /// The number of records in a row.
    #[track_caller]
    pub fn len_of(&self, row: usize) -> usize {
        length(self.memory, self.len, row)
    }

    /// Record `k` of a row.
    #[track_caller]
    pub fn get(&self, row: usize, k: usize) -> R {
        // SAFETY: `slot` checks the record, and nothing writes it.
        unsafe { self.memory.load_row::<R>(slot::<R>(self.memory, self.len, row, k), row % BATCH) }
    }
}

#[device]
impl<R: Record> JaggedViewMut<'_, R> {
    /// The number of records in a row.
    #[track_caller]
    pub fn len_of(&self, row: ElementIndex<'_>) -> usize {
        length(self.memory, self.len, row.get())
    }

    /// Record `k` of a row.
    #[track_caller]
    pub fn get(&self, row: ElementIndex<'_>, k: usize) -> R {
        let slot = slot::<R>(self.memory, self.len, row.get(), k);
        // SAFETY: `slot` checks the record, and the token shows that no other thread uses it.
        unsafe { self.memory.load_row::<R>(slot, row.get() % BATCH) }
    }

    /// Overwrites record `k` of a row.
    #[track_caller]
    pub fn set(&mut self, row: ElementIndex<'_>, k: usize, record: R) {
        let slot = slot::<R>(self.memory, self.len, row.get(), k);
        // SAFETY: as in `get`.
        unsafe { self.memory.store_row::<R>(slot, row.get() % BATCH, record) }
    }

    /// The offset of slot `k` for these lanes, of which one is checked to have a record there.
    #[track_caller]
    fn slot_of<A: Acc>(&self, lanes: LaneIndex<A>, k: u32) -> usize {
        let (first_slot, lengths) = locate::<R, A>(self.memory, self.len, lanes);
        check_index(k as usize, greatest(lengths) as usize);
        first_slot + k as usize * const { batch_bytes::<R>() }
    }

    /// Record `k` of the rows of these lanes. One of them must have it, and the others give
    /// unspecified numbers.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>, k: u32) -> R::Lanes<A> {
        // SAFETY: `slot_of` checks the slot, and this thread owns the active rows of it.
        unsafe { self.memory.load::<R, A>(self.slot_of(lanes, k), lanes.base % BATCH, lanes) }
    }

    /// Overwrites record `k` in those rows of these lanes that have it. One of them must.
    #[track_caller]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, k: u32, records: R::Lanes<A>) {
        let slot = self.slot_of(lanes, k);
        // SAFETY: as in `load`.
        unsafe { self.memory.store::<R, A>(slot, lanes.base % BATCH, lanes, records) }
    }
}

#[device]
impl<'a, R: Record> JaggedView<'a, R> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn rows<A: Acc>(&self, lanes: LaneIndex<A>) -> JaggedRows<'a, R, A> {
        let (first_slot, lengths) = locate::<R, A>(self.memory, self.len, lanes);
        JaggedRows {
            memory: self.memory,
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
        // SAFETY: the caller's.
        unsafe { self.memory.load_all::<R, A>(slot, self.row) }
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
