//! The host's view of single columns: as parts of a collection, and to check what they hold.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::marker::PhantomData;

use vicugna_kernel::__private::{ColumnElement, Cursor, Family, check_elements};
use vicugna_kernel::{Soa, SoaField};
use vicugna_runtime::{Backend, Error};

use crate::part::Lender;
use crate::validity::check_zeros;
use crate::{Part, PartMut, SoaBuffer};

impl<R: Soa, B: Backend> SoaBuffer<R, B> {
    /// Each column as a buffer to read, under the name of its field. It has all rows, filled or not.
    pub fn columns(&self) -> R::Columns<Parts<'_, R, B>> {
        // SAFETY: the rows are `R`.
        unsafe { R::columns(&Parts(self), 0) }
    }

    /// Each column as a buffer to read or write, under the name of its field. One launch can read
    /// some at any row and write others: `density::task(&columns.x, &mut columns.rho)`.
    pub fn columns_mut(&mut self) -> R::Columns<PartsMut<'_, R, B>> {
        let parts = PartsMut { len: self.len(), lender: self.lend(), row: PhantomData };
        // SAFETY: the rows are `R`, and the lender gives out no other parts.
        unsafe { R::columns(&parts, 0) }
    }
}

/// Makes each column of a structure of arrays a [`Part`].
#[derive(Debug)]
pub struct Parts<'a, R: Soa, B: Backend>(&'a SoaBuffer<R, B>);

impl<'a, R: Soa, B: Backend> Family for Parts<'a, R, B> {
    type Column<T: ColumnElement> = Part<'a, T, B>;

    unsafe fn column<T: ColumnElement>(&self, before: usize) -> Part<'a, T, B> {
        let len = self.0.len();
        // SAFETY: the caller names a column of `T`.
        unsafe { self.0.part_at(offset_of::<R>(before, len), len) }
    }
}

/// Makes each column of a structure of arrays a [`PartMut`].
pub struct PartsMut<'a, R, B> {
    lender: Lender<'a, B>,
    len: usize,
    row: PhantomData<R>,
}

impl<'a, R: Soa, B: Backend> Family for PartsMut<'a, R, B> {
    type Column<T: ColumnElement> = PartMut<'a, T, B>;

    unsafe fn column<T: ColumnElement>(&self, before: usize) -> PartMut<'a, T, B> {
        // SAFETY: the caller names a column of `T`, once, and columns do not overlap.
        unsafe { self.lender.part_at(offset_of::<R>(before, self.len), self.len) }
    }
}

impl<R, B> fmt::Debug for PartsMut<'_, R, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the columns of {} rows", self.len)
    }
}

/// Where the column after `before` bytes of other fields starts, in a structure of `len` rows.
fn offset_of<R: Soa>(before: usize, len: usize) -> usize {
    Cursor::in_host_soa::<R>(std::ptr::null(), len, 0).skip(before).column_offset()
}

/// Notes whether a column holds `bool`s or enums.
struct Survey(Cell<bool>);

impl Family for Survey {
    type Column<T: ColumnElement> = ();

    unsafe fn column<T: ColumnElement>(&self, _: usize) {
        self.0.set(self.0.get() || !T::ANY_BITS_ARE_VALID);
    }
}

/// Whether a row has a `bool` or an enum in it.
pub(crate) fn can_be_invalid<R: SoaField>() -> bool {
    let survey = Survey(Cell::new(false));
    // SAFETY: no memory is read.
    unsafe { R::columns(&survey, 0) };
    survey.0.get()
}

/// Checks some rows of each column, or else a row of zeros, and keeps the first error.
struct Check {
    rows: Option<(Cursor, usize)>,
    outcome: RefCell<Result<(), Error>>,
}

impl Family for Check {
    type Column<T: ColumnElement> = ();

    unsafe fn column<T: ColumnElement>(&self, before: usize) {
        if T::ANY_BITS_ARE_VALID || self.outcome.borrow().is_err() {
            return;
        }
        *self.outcome.borrow_mut() = match self.rows {
            Some((first, len)) => {
                let first = first.skip(before).address();
                // SAFETY: the caller names a column of `T`, whose rows the caller of `check_rows` vouches for.
                unsafe { check_elements::<T, false>(first, len) }.map_err(Error::InvalidValue)
            }
            None => check_zeros::<T>(),
        };
    }
}

/// Succeeds if a row of zeros is valid.
pub(crate) fn check_zero_row<R: SoaField>() -> Result<(), Error> {
    let check = Check { rows: None, outcome: RefCell::new(Ok(())) };
    // SAFETY: no memory is read.
    unsafe { R::columns(&check, 0) };
    check.outcome.into_inner()
}

/// Succeeds if the `bool`s and enums in the `len` rows from `first` on are valid.
///
/// # Safety
/// The host can read those rows in each column of `R`, and nothing writes them meanwhile.
pub(crate) unsafe fn check_rows<R: SoaField>(first: Cursor, len: usize) -> Result<(), Error> {
    let check = Check { rows: Some((first, len)), outcome: RefCell::new(Ok(())) };
    // SAFETY: the caller vouches for the rows.
    unsafe { R::columns(&check, 0) };
    check.outcome.into_inner()
}
