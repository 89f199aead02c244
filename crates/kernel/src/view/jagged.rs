//! Views of jagged AoSoA collections, whose rows are lists of records.

use std::marker::PhantomData;

use vicugna_macros::device;

use super::memory::{Memory, check_index};
use crate::{Acc, BATCH, LaneIndex, Lanes, Mask, Record, batch_bytes};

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

super::view_param!(JaggedView<Record>: ReadOnly);

#[device]
impl<'a, R: Record> JaggedView<'a, R> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn rows<A: Acc>(&self, lanes: LaneIndex<A>) -> JaggedRows<'a, R, A> {
        check_index(lanes.last(), self.len);
        let layout = JaggedLayout::new(self.len);
        let start = layout.starts + lanes.base / BATCH * 8;
        // SAFETY: the batch exists, so its lengths and its start do. Nothing writes them.
        let (lengths, start): (_, &usize) =
            unsafe { (self.memory.load_all::<u32, A>(0, lanes.base), self.memory.get(start)) };
        let lengths = lanes.active().select(lengths, A::U32::splat(0));
        JaggedRows {
            memory: self.memory,
            first_slot: layout.slots + start * const { batch_bytes::<R>() },
            row: lanes.base % BATCH,
            lengths,
            longest: greatest(lengths),
            element: PhantomData,
        }
    }
}

#[device]
#[builtin(crate::__private::builtin::identity)]
fn greatest<U: Lanes<Scalar = u32>>(lanes: U) -> u32 {
    let mut values = [0; BATCH];
    lanes.store(&mut values);
    values.iter().fold(0, |greatest, value| greatest.max(*value))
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

    /// Record `k` of each row, for `k` below [`Self::longest`]. A row that has none gives zeros.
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
    pub fn records(self) -> JaggedRecords<'a, R, A> {
        JaggedRecords { slot: self.first_slot, k: 0, rows: self }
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
