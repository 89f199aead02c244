//! Views of structures of arrays. Reading a row costs only the fields that are then used.

use std::marker::PhantomData;

use vicugna_ir::AtomicOp;
use vicugna_macros::device;

use super::memory::{Memory, check_index};
use crate::soa::{Cursor, SOA_SCALARS};
use crate::{Atomic, Column, ElementIndex, Soa, SoaField};

/// Reads any row of a structure of arrays.
#[derive(Clone, Copy, Debug)]
pub struct SoaView<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a R>,
}

/// Reads and writes the thread's own rows of a structure of arrays.
#[derive(Debug)]
pub struct SoaViewMut<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a mut R>,
}

/// Writes any row of a structure of arrays, its scalars and its filled length, from any thread.
///
/// A race gives a mixture of the values written, never undefined behaviour.
#[derive(Clone, Copy, Debug)]
pub struct AtomicSoaView<'a, R> {
    memory: Memory,
    len: usize,
    element: PhantomData<&'a R>,
}

super::view_param!(SoaView<Soa>: ReadOnly, SoaViewMut<Soa>: Exclusive, AtomicSoaView<Soa>: Atomic);

/// The first column of a row, which is checked to exist.
#[device]
#[track_caller]
fn locate<R: Soa>(memory: Memory, len: usize, row: usize) -> Cursor {
    check_index(row, len);
    Cursor::new::<R>(memory, len, row)
}

macro_rules! header {
    ($($view:ident),*) => {$(
        #[device]
        impl<R: Soa> $view<'_, R> {
            /// The number of leading rows that are in use.
            pub fn filled(&self) -> usize {
                // SAFETY: every collection has the word, and this launch cannot write it.
                self.len.saturating_sub(unsafe { *self.memory.get::<usize>(0) })
            }

            /// The collection's scalars.
            pub fn scalars(&self) -> R::Scalars {
                // SAFETY: as in `filled`.
                unsafe { *self.memory.get::<R::Scalars>(SOA_SCALARS) }
            }
        }
    )*};
}

header!(SoaView, SoaViewMut);

#[device]
impl<R: Soa> SoaView<'_, R> {
    /// A row.
    #[track_caller]
    pub fn row(&self, index: usize) -> R {
        // SAFETY: `locate` checks the row, and nothing writes the collection.
        unsafe { R::read_at(locate::<R>(self.memory, self.len, index)) }
    }
}

#[device]
impl<R: Soa> SoaViewMut<'_, R> {
    /// One of the thread's rows.
    #[track_caller]
    pub fn row(&self, index: ElementIndex<'_>) -> R {
        // SAFETY: `locate` checks the row, and the token shows that no other thread uses it.
        unsafe { R::read_at(locate::<R>(self.memory, self.len, index.get())) }
    }

    /// Overwrites a row.
    #[track_caller]
    pub fn set_row(&mut self, index: ElementIndex<'_>, row: R) {
        // SAFETY: as in `row`.
        unsafe { row.write_at::<true>(locate::<R>(self.memory, self.len, index.get())) }
    }

    /// Overwrites one field of a row.
    #[track_caller]
    pub fn set<F: SoaField>(&mut self, index: ElementIndex<'_>, column: Column<R, F>, value: F) {
        let at = locate::<R>(self.memory, self.len, index.get()).skip(column.before);
        // SAFETY: as in `row`, and the column is one of `R`'s.
        unsafe { value.write_at::<true>(at) }
    }
}

#[device]
impl<R: Soa> AtomicSoaView<'_, R> {
    /// Overwrites a row.
    #[track_caller]
    pub fn set_row(&self, index: usize, row: R) {
        // SAFETY: `locate` checks the row, and this type is the only way to the memory.
        unsafe { row.write_at::<false>(locate::<R>(self.memory, self.len, index)) }
    }

    /// Overwrites one field of a row.
    #[track_caller]
    pub fn set<F: SoaField>(&self, index: usize, column: Column<R, F>, value: F) {
        let at = locate::<R>(self.memory, self.len, index).skip(column.before);
        // SAFETY: as in `set_row`, and the column is one of `R`'s.
        unsafe { value.write_at::<false>(at) }
    }

    /// Adds to one field of a row, and returns its old value.
    #[track_caller]
    pub fn fetch_add<F: Atomic>(&self, index: usize, column: Column<R, F>, value: F) -> F {
        let start = locate::<R>(self.memory, self.len, index).skip(column.before).column;
        let at = start + index * const { size_of::<F>() };
        // SAFETY: as in `set`; a number is one column.
        unsafe { self.memory.atomic::<F, { AtomicOp::Add as usize }, false>(at, value, value) }
    }

    /// Fills the next row, and returns its index. It fails if there is no room.
    #[track_caller]
    pub fn push(&self, row: R) -> usize {
        // SAFETY: every collection has the word, and this type is the only way to it.
        let room =
            unsafe { self.memory.atomic::<usize, { AtomicOp::Sub as usize }, false>(0, 1, 1) };
        let index = self.len.wrapping_sub(room);
        self.set_row(index, row);
        index
    }

    /// Sets the number of leading rows that are in use. It fails if there are fewer.
    #[track_caller]
    pub fn set_filled(&self, filled: usize) {
        assert!(filled <= self.len, "cannot fill {} rows of {}", filled, self.len);
        // SAFETY: as in `push`.
        unsafe { self.memory.write::<usize, false>(0, self.len - filled) }
    }

    /// Overwrites the scalars.
    #[track_caller]
    pub fn set_scalars(&self, scalars: R::Scalars) {
        // SAFETY: as in `push`.
        unsafe { self.memory.write::<R::Scalars, false>(SOA_SCALARS, scalars) }
    }
}
