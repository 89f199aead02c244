//! Unchecked access to rows that are stored column by column.

use vicugna_ir::trace::{Layout, Traced, Tracer, Value};
use vicugna_ir::{BinaryOp, Operand};
use vicugna_macros::device;

use super::access::Access;
use super::memory::{self, Memory};
use crate::{Acc, BATCH, Element, LaneIndex, Reader, Record, SoaField, Writer};

/// One row of some columns, which follow one another.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    /// The start of the first column.
    pub(crate) column: Memory,
    /// The rows that each column has room for.
    pub(crate) rows: usize,
    pub(crate) row: usize,
}

#[device]
impl Cursor {
    /// A row of the batch at `batch`.
    pub(crate) fn in_batch(batch: Memory, row: usize) -> Self {
        Self { column: batch, rows: BATCH, row }
    }

    /// A row of the batch at `batch`, in the host's memory.
    #[host]
    #[inline(always)]
    pub fn in_host_batch(batch: *const u8, row: usize) -> Self {
        Self::in_batch(Memory::at(batch), row)
    }

    /// The row's address in the first column, which holds `T`, in the host's memory.
    #[host]
    pub fn address<T: Element>(self) -> *const T {
        self.place::<T>().pointer(0)
    }

    /// The same row, in the column that lies `bytes` of each row further on.
    pub fn skip(self, bytes: usize) -> Self {
        Self { column: self.column.skip(bytes * self.rows), ..self }
    }

    /// The row's place in the first column, which holds `T`.
    pub(crate) fn place<T: Element>(self) -> Memory {
        self.column.skip(self.row * const { size_of::<T>() })
    }

    /// # Safety
    /// The row exists in the columns of `R`, and every thread keeps to the access `A` for it.
    #[builtin(unsafe { read_row::<R> })]
    #[track_caller]
    pub(crate) unsafe fn read<R: SoaField, A: Access>(self) -> R {
        // SAFETY: the caller vouches for the row and the access.
        unsafe { R::read_at::<A>(self) }
    }

    /// # Safety
    /// The row exists in the columns of `R`. Every thread keeps to the access `A` for it, which lets
    /// this one write.
    #[builtin(unsafe { write_row::<R> })]
    pub(crate) unsafe fn write<R: SoaField, A: Access>(self, value: R) {
        // SAFETY: the caller vouches for the row and the access.
        unsafe { value.write_at::<A>(self) }
    }

    /// Every lane from this row on, active or not.
    ///
    /// # Safety
    /// The columns of `R` have room for those rows, and nothing writes them.
    #[builtin(unsafe { read_row::<R> })]
    pub(crate) unsafe fn load_all<R: Record, A: Acc>(self) -> R::Lanes<A> {
        // SAFETY: the caller vouches for every lane.
        R::load::<A>(&mut unsafe { Reader::new::<R>(self, A::LANES, None) })
    }

    /// The active lanes from this row on.
    ///
    /// # Safety
    /// Their rows exist in the columns of `R`, and no other thread writes them.
    #[builtin(unsafe { read_row::<R> })]
    pub(crate) unsafe fn load<R: Record, A: Acc>(self, lanes: LaneIndex<A>) -> R::Lanes<A> {
        // SAFETY: the caller vouches for the active lanes.
        unsafe {
            if lanes.is_whole() {
                return self.load_all::<R, A>();
            }
            R::load::<A>(&mut Reader::new::<R>(self, A::LANES, Some(lanes.first..lanes.end)))
        }
    }

    /// Overwrites the active lanes from this row on.
    ///
    /// # Safety
    /// Their rows exist in the columns of `R`, and no other thread uses them.
    #[builtin(unsafe { write_row::<R> })]
    pub(crate) unsafe fn store<R: Record, A: Acc>(self, lanes: LaneIndex<A>, value: R::Lanes<A>) {
        // SAFETY: the caller vouches for the active lanes.
        unsafe {
            // Two calls, so that the common one is compiled without a test per column.
            if lanes.is_whole() {
                R::store::<A>(value, &mut Writer::new::<R>(self, A::LANES, None));
            } else {
                let active = Some(lanes.first..lanes.end);
                R::store::<A>(value, &mut Writer::new::<R>(self, A::LANES, active));
            }
        }
    }
}

/// A [`Cursor`] while tracing.
pub(super) struct TracedCursor {
    pub column: Value,
    pub rows: Operand,
    pub row: Operand,
}

/// A column, or a field or a row that has several: its place among the bytes of a packed row, and its type.
pub(super) struct Part<'a> {
    before: usize,
    pub(super) bytes: usize,
    pub(super) layout: &'a Layout,
}

impl TracedCursor {
    pub fn of(tracer: &mut Tracer, cursor: &Value) -> Traced<Self> {
        let rows = tracer.field(cursor, "rows")?;
        let row = tracer.field(cursor, "row")?;
        Ok(Self {
            column: tracer.field(cursor, "column")?,
            rows: tracer.operand(&rows)?,
            row: tracer.operand(&row)?,
        })
    }

    /// The row's place in one column, as a [`Memory`].
    pub fn place(&self, tracer: &mut Tracer, part: &Part<'_>) -> Traced<Value> {
        let column = tracer.unchecked(BinaryOp::Mul, self.rows, part.before.into());
        let column = memory::skipped(tracer, &[self.column.clone(), Value::scalar(column)])?;
        let within = tracer.unchecked(BinaryOp::Mul, self.row, part.bytes.into());
        memory::skipped(tracer, &[column, Value::scalar(within)])
    }

    /// A reference to the row's value in one column.
    fn reference(&self, tracer: &mut Tracer, part: &Part<'_>) -> Traced<Value> {
        let place = self.place(tracer, part)?;
        let [buffer, offset] = memory::place(tracer, &[place, Value::scalar(0usize)])?;
        tracer.element_at(&buffer, &offset, part.layout.clone())
    }

    /// The buffer, the offset of the first column and the row, if the columns are those of a batch.
    /// Their addresses then differ by constants, which a GPU adds for nothing.
    fn as_batch(&self, tracer: &mut Tracer) -> Traced<Option<[Value; 3]>> {
        if self.rows != BATCH.into() {
            return Ok(None);
        }
        let [buffer, start] = memory::place(tracer, &[self.column.clone(), Value::scalar(0usize)])?;
        Ok(Some([buffer, start, Value::scalar(self.row)]))
    }
}

impl<'a> Part<'a> {
    /// The fields or entries of a part of a row. A column has none.
    fn parts(&self) -> Vec<Self> {
        let part = |start, end: usize, layout| Part {
            before: self.before + start,
            bytes: end - start,
            layout,
        };
        match self.layout {
            Layout::Struct(fields) => {
                let ends = fields.iter().skip(1).map(|field| field.1).chain([self.bytes]);
                fields
                    .iter()
                    .zip(ends)
                    .map(|((_, start, layout), end)| part(*start, end, layout))
                    .collect()
            }
            Layout::Array { len, stride, element } => {
                (0..*len).map(|i| part(i * stride, (i + 1) * stride, &**element)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A value of this shape, which has what `column` gives in the place of each column.
    fn map(&self, column: &mut dyn FnMut(&Part<'_>) -> Traced<Value>) -> Traced<Value> {
        let parts: Vec<_> =
            self.parts().iter().map(|part| part.map(column)).collect::<Traced<_>>()?;
        match self.layout {
            Layout::Struct(fields) => {
                Ok(Value::structure(fields.iter().map(|field| field.0).zip(parts)))
            }
            Layout::Array { .. } => Ok(Value::array(parts)),
            _ => column(self),
        }
    }

    fn write(&self, tracer: &mut Tracer, cursor: &TracedCursor, value: &Value) -> Traced<()> {
        let values = match self.layout {
            Layout::Struct(fields) => {
                fields.iter().map(|field| tracer.field(value, field.0)).collect::<Traced<_>>()?
            }
            Layout::Array { .. } => tracer.elements(value)?,
            _ => {
                let reference = cursor.reference(tracer, self)?;
                return tracer.assign(&reference, value);
            }
        };
        self.parts()
            .iter()
            .zip(&values)
            .try_for_each(|(part, value)| part.write(tracer, cursor, value))
    }
}

/// A value of the shape of `R`, which has what `column` gives in the place of each column.
pub(super) fn map_columns<R: SoaField>(
    mut column: impl FnMut(&Part<'_>) -> Traced<Value>,
) -> Traced<Value> {
    Part { before: 0, bytes: R::ROW_BYTES, layout: &R::row_layout() }.map(&mut column)
}

/// The twin of the methods that read a row or its lanes.
fn read_row<R: SoaField>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    let cursor = TracedCursor::of(tracer, &arguments[0])?;
    if let Some(batch) = cursor.as_batch(tracer)? {
        return tracer.read_row(&batch, &R::row_layout(), BATCH);
    }
    map_columns::<R>(|column| {
        let reference = cursor.reference(tracer, column)?;
        tracer.referent(&reference)
    })
}

/// The twin of the methods that write their last argument to a row or its lanes.
fn write_row<R: SoaField>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    let cursor = TracedCursor::of(tracer, &arguments[0])?;
    let value = &arguments[arguments.len() - 1];
    let layout = &R::row_layout();
    if let Some([buffer, start, row]) = cursor.as_batch(tracer)? {
        return tracer.write_row(&[buffer, start, row, value.clone()], layout, BATCH);
    }
    Part { before: 0, bytes: R::ROW_BYTES, layout }
        .write(tracer, &cursor, value)
        .map(|()| Value::unit())
}
