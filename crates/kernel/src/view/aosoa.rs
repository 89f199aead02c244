//! Views of AoSoA collections: batches of [`BATCH`] rows, each stored column by column.

use std::marker::PhantomData;

use vicugna_macros::device;

use super::memory::{Memory, check_index};
use crate::{Acc, BATCH, LaneIndex, Record, batch_bytes};

/// Reads the rows of an AoSoA collection.
#[derive(Clone, Copy, Debug)]
pub struct AosoaView<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a R>,
}

/// Reads and writes the thread's own rows of an AoSoA collection.
#[derive(Debug)]
pub struct AosoaViewMut<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a mut R>,
}

super::view_param!(AosoaView<Record>: ReadOnly, AosoaViewMut<Record>: Exclusive);

/// The offset of the batch that holds `lanes`, which are checked to exist, and their row in it.
#[device]
#[track_caller]
fn locate<R: Record, A: Acc>(lanes: LaneIndex<A>, len: usize) -> (usize, usize) {
    check_index(lanes.last(), len);
    (lanes.base / BATCH * const { batch_bytes::<R>() }, lanes.base % BATCH)
}

#[device]
impl<R: Record> AosoaView<'_, R> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> R::Lanes<A> {
        let (batch, row) = locate::<R, A>(lanes, self.len);
        self.memory.prefetch_batch::<R>(batch);
        // SAFETY: the lanes lie in one batch, which is stored whole, and nothing writes it.
        unsafe { self.memory.load_all::<R, A>(batch, row) }
    }

    /// One row.
    #[track_caller]
    pub fn row(&self, index: usize) -> R {
        check_index(index, self.len);
        // SAFETY: the row exists, and nothing writes it.
        unsafe {
            self.memory.load_row::<R>(index / BATCH * const { batch_bytes::<R>() }, index % BATCH)
        }
    }
}

#[device]
impl<R: Record> AosoaViewMut<'_, R> {
    /// The rows of these lanes.
    #[track_caller]
    pub fn load<A: Acc>(&self, lanes: LaneIndex<A>) -> R::Lanes<A> {
        let (batch, row) = locate::<R, A>(lanes, self.len);
        // SAFETY: `locate` checks the rows, and this thread owns the active ones.
        unsafe { self.memory.load::<R, A>(batch, row, lanes) }
    }

    /// Overwrites the rows of these lanes.
    #[track_caller]
    pub fn store<A: Acc>(&mut self, lanes: LaneIndex<A>, rows: R::Lanes<A>) {
        let (batch, row) = locate::<R, A>(lanes, self.len);
        self.memory.prefetch_batch::<R>(batch);
        // SAFETY: as in `load`.
        unsafe { self.memory.store::<R, A>(batch, row, lanes, rows) }
    }
}
