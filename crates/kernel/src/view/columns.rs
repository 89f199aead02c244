//! Named columns: a struct like a row, with a view in the place of each number.

use std::marker::PhantomData;

use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_macros::device;

use super::access::{Access, AnyIndex};
use super::cursor::{Cursor, TracedCursor, map_columns};
use super::layout::ElementLayout;
use super::{View, traced};
use crate::SoaField;
use crate::soa::{ColumnElement, CopyFamily, Family};

/// Makes each column a `View<'a, T, L, A>`.
#[device]
#[derive(Debug)]
pub struct Views<'a, L, A> {
    /// The first row of the views.
    first: Cursor,
    len: usize,
    layout: L,
    access: PhantomData<&'a A>,
}

impl<'a, L: ElementLayout, A: Access> Family for Views<'a, L, A> {
    type Column<T: ColumnElement> = View<'a, T, L, A>;

    #[inline(always)]
    unsafe fn column<T: ColumnElement>(&self, before: usize) -> View<'a, T, L, A> {
        // SAFETY: the caller names a column, once, and `Views::new` vouches for its rows.
        unsafe { View::new(self.first.skip(before).place::<T>(), self.len, self.layout) }
    }
}

impl<'a, L: ElementLayout, A: AnyIndex> CopyFamily for Views<'a, L, A> {
    type Column<T: ColumnElement> = View<'a, T, L, A>;

    #[inline(always)]
    unsafe fn column<T: ColumnElement>(&self, before: usize) -> View<'a, T, L, A> {
        // SAFETY: the caller names a column.
        unsafe { Family::column(self, before) }
    }
}

#[device]
impl<L: ElementLayout, A: Access> Views<'_, L, A> {
    /// # Safety
    /// For the lifetime, each column has `len` rows from the cursor's on, which lie as `layout`
    /// says. Every thread keeps to the access `A` for them.
    pub(super) unsafe fn new(first: Cursor, len: usize, layout: L) -> Self {
        Self { first, len, layout, access: PhantomData }
    }

    /// # Safety
    /// The columns are those of `R`.
    #[builtin(unsafe { of_family::<R> })]
    pub(super) unsafe fn columns<R: SoaField>(self) -> R::Columns<Self> {
        // SAFETY: the caller vouches for the row's type, and `self` is used up.
        unsafe { R::columns(&self, 0) }
    }
}

#[device]
impl<L: ElementLayout, A: AnyIndex> Views<'_, L, A> {
    /// # Safety
    /// The columns are those of `R`.
    #[builtin(unsafe { of_family::<R> })]
    pub(super) unsafe fn copy_columns<R: SoaField>(self) -> R::CopyColumns<Self> {
        // SAFETY: the caller vouches for the row's type.
        unsafe { R::copy_columns(&self, 0) }
    }
}

/// The twin of the methods of [`Views`] that give the columns.
fn of_family<R: SoaField>(tracer: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    let first = tracer.field(&arguments[0], "first")?;
    let first = TracedCursor::of(tracer, &first)?;
    let len = tracer.field(&arguments[0], "len")?;
    let layout = tracer.field(&arguments[0], "layout")?;
    traced_columns::<R>(tracer, &first, &len, &layout)
}

/// The views of the columns of `R`, as the tracer holds them. The passes drop those that are not used.
pub(super) fn traced_columns<R: SoaField>(
    tracer: &mut Tracer,
    first: &TracedCursor,
    len: &Value,
    layout: &Value,
) -> Traced<Value> {
    let is_plain = *layout == Value::unit();
    map_columns::<R>(|column| {
        let memory = first.place(tracer, column)?;
        let state = match is_plain {
            true => {
                super::slice::traced_as(tracer, &memory, len, column.layout.clone(), column.bytes)?
            }
            false => layout.clone(),
        };
        Ok(traced(memory, len.clone(), state))
    })
}
