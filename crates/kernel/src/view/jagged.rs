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
        // SAFETY: the batch exists, so its lengths and both its starts do. Nothing writes them.
        let (lengths, first, end): (_, &usize, &usize) = unsafe {
            (
                self.memory.load_all::<u32, A>(0, lanes.base),
                self.memory.get(start),
                self.memory.get(start + 8),
            )
        };
        JaggedRows {
            memory: self.memory,
            first_slot: layout.slots + first * const { batch_bytes::<R>() },
            slots: (end - first) as u32,
            row: lanes.base % BATCH,
            lengths: lanes.active().select(lengths, A::U32::splat(0)),
            element: PhantomData,
        }
    }
}

/// One row of a jagged collection in each lane.
#[device]
pub struct JaggedRows<'a, R, A: Acc> {
    memory: Memory,
    first_slot: usize,
    slots: u32,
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

    /// A bound for loops: no row is longer than this.
    pub fn capacity(&self) -> u32 {
        self.slots
    }

    /// The lanes whose row has a record `k`.
    pub fn has(&self, k: u32) -> A::Mask {
        A::U32::splat(k).less_than(self.lengths)
    }

    /// Record `k` of each row, for `k` below [`Self::capacity`]. A row that has none gives zeros.
    #[track_caller]
    pub fn load(&self, k: u32) -> R::Lanes<A> {
        check_index(k as usize, self.slots as usize);
        let slot = self.first_slot + k as usize * const { batch_bytes::<R>() };
        self.memory.prefetch::<R>(slot, 3);
        // SAFETY: the slot is one of this batch's, by starts that the host computed.
        unsafe { self.memory.load_all::<R, A>(slot, self.row) }
    }
}
