//! What only structures of arrays have: columns as fields, scalars and a filled length.

use std::ops::Deref;
use std::ptr;

use vicugna_ir::trace::{Tracer, Value};
use vicugna_ir::{AtomicOp, BinaryOp, ParamKind};
use vicugna_macros::device;

use super::access::{Access, AnyIndex, Atomic, Granted};
use super::columns::{Views, traced_columns};
use super::cursor::{Cursor, TracedCursor};
use super::layout::{ByColumn, Height, Passed, Plain};
use super::memory::{self, Memory};
use super::{AtomicSoaView, View};
use crate::sealed::Sealed;
use crate::{Column, Soa};

/// Every part of a collection starts on a GPU's cache line.
const LINE: usize = 128;
/// The offset of the scalars. Before them lies a `usize`: the number of rows that are not filled.
pub const SOA_SCALARS: usize = LINE;

/// The offset of the first column.
const fn header<R: Soa>() -> usize {
    SOA_SCALARS + size_of::<R::Scalars>().next_multiple_of(LINE)
}

/// The size of a collection of `len` rows.
pub fn soa_bytes<R: Soa>(len: usize) -> u128 {
    let rows = (len as u128).next_multiple_of(LINE as u128);
    rows.saturating_mul(R::ROW_BYTES as u128).saturating_add(header::<R>() as u128)
}

impl Cursor {
    /// A row of the structure of `len` rows at `start`, in the host's memory.
    pub fn in_host_soa<R: Soa>(start: *const u8, len: usize, row: usize) -> Self {
        <AllRows as Height<R>>::locate(Memory::at(start), len, row)
    }

    /// The offset of its column in the collection.
    pub fn column_offset(self) -> usize {
        self.column.start
    }
}

impl<R: Soa, F> Column<R, F> {
    /// Where it starts in a structure of `len` rows.
    #[doc(hidden)]
    pub fn offset(self, len: usize) -> usize {
        Cursor::in_host_soa::<R>(ptr::null(), len, 0).skip(self.before).column_offset()
    }
}

/// Each column holds all rows: a structure of arrays.
#[derive(Debug)]
pub enum AllRows {}

impl Sealed for AllRows {}

// SAFETY: `soa_bytes` gives each column the same room, a multiple of `LINE` rows, after the header.
#[device]
unsafe impl<R: Soa> Height<R> for AllRows {
    type Column = Plain;
    // With the view's own lifetime here, the view would not be covariant.
    type State<A: Access> = R::CopyColumns<Views<'static, Plain, A::OfColumns>>;

    fn locate(memory: Memory, len: usize, row: usize) -> Cursor {
        let rows = len.div_ceil(LINE) * LINE;
        Cursor { column: memory.skip(const { header::<R>() }), rows, row }
    }

    fn column_layout() -> Plain {
        Plain
    }

    fn prefetch_after(_: Cursor) {}
}

// SAFETY: both methods take no words, and give the same state.
unsafe impl<R: Soa> Passed<R> for ByColumn<AllRows> {
    #[inline(always)]
    unsafe fn state<A: Granted>(
        memory: Memory,
        len: usize,
        _: impl FnMut() -> u64,
    ) -> Self::State<A> {
        let first = <AllRows as Height<R>>::locate(memory, len, 0);
        // SAFETY: the host passed these columns. They are reached only through `deref`, which gives
        // them the view's lifetime, and only if they have the view's access.
        unsafe { Views::new(first, len, Plain).copy_columns::<R>() }
    }

    fn declare<A: Granted>(tracer: &mut Tracer, _: &str, memory: &Value, len: &Value) -> Value {
        if A::KIND == ParamKind::Exclusive {
            return Value::unit();
        }
        let mut columns = || {
            let count = tracer.operand(len)?;
            let padded = tracer.unchecked(BinaryOp::Add, count, (LINE - 1).into());
            let lines = tracer.unchecked(BinaryOp::Div, padded, LINE.into());
            let first = TracedCursor {
                column: memory::skipped(tracer, &[memory.clone(), Value::scalar(header::<R>())])?,
                rows: tracer.unchecked(BinaryOp::Mul, lines, LINE.into()),
                row: 0usize.into(),
            };
            traced_columns::<R>(tracer, &first, len, &Value::unit())
        };
        let Ok(columns) = columns() else {
            unreachable!("the parameters are a buffer and a number")
        };
        columns
    }
}

/// Makes each column a field of the view, as `hits.x[i]`.
impl<'a, R: Soa, A: AnyIndex> Deref for View<'a, R, ByColumn<AllRows>, A> {
    type Target = R::CopyColumns<Views<'a, Plain, A::OfColumns>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: the two types differ only in a lifetime, and the columns live as long as the view.
        unsafe { &*ptr::from_ref(&self.__target).cast() }
    }
}

#[device]
impl<R: Soa, A: Access> View<'_, R, ByColumn<AllRows>, A> {
    /// The number of leading rows that are in use.
    #[track_caller]
    pub fn filled(&self) -> usize {
        // SAFETY: every collection has the word, and only an atomic view writes it.
        self.len().saturating_sub(unsafe { self.memory().read::<usize, A>(0) })
    }

    /// The collection's scalars.
    #[track_caller]
    pub fn scalars(&self) -> R::Scalars {
        // SAFETY: every collection has them, and only an atomic view writes them.
        unsafe { self.memory().read::<R::Scalars, A>(SOA_SCALARS) }
    }
}

#[device]
impl<R: Soa> AtomicSoaView<'_, R> {
    /// Fills the next row, and returns its index. It fails if there is no room.
    #[track_caller]
    pub fn push(&self, row: R) -> usize {
        // SAFETY: every collection has the word, and every view of it is atomic.
        let room =
            unsafe { self.memory().atomic::<usize, { AtomicOp::Sub as usize }, Atomic>(0, 1, 1) };
        let index = self.len().wrapping_sub(room);
        self.set_row(index, row);
        index
    }

    /// Sets the number of leading rows that are in use. It fails if there are fewer.
    #[track_caller]
    pub fn set_filled(&self, filled: usize) {
        assert!(filled <= self.len(), "cannot fill {} rows of {}", filled, self.len());
        // SAFETY: every collection has the word, and every view of it is atomic.
        unsafe { self.memory().write::<usize, Atomic>(0, self.len() - filled) }
    }

    /// Overwrites the scalars.
    #[track_caller]
    pub fn set_scalars(&self, scalars: R::Scalars) {
        // SAFETY: every collection has them, and every view of them is atomic.
        unsafe { self.memory().write::<R::Scalars, Atomic>(SOA_SCALARS, scalars) }
    }
}
