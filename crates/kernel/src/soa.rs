//! Rows that are stored with one column for each of their numbers.

use std::marker::PhantomData;
use std::rc::Rc;

use half::{bf16, f16};
use vicugna_ir::trace::Layout;
use vicugna_macros::device;

use crate::__private::Fieldless;
use crate::Element;
use crate::unroll::{from_fn, unrolled};
use crate::view::access::Access;
use crate::view::cursor::Cursor;

/// A row or a field of one: a number, a `bool`, an enum without fields, an array of fields, or a struct that derives [`Soa`] or
/// [`Record`](crate::Record).
///
/// # Safety
/// All methods take the same columns in the same order, and those have `ROW_BYTES` bytes in each row.
/// Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a column",
    note = "a column holds numbers, `bool`s, `#[device]` enums without fields, arrays of them, or structs with `#[derive(Soa)]`"
)]
pub unsafe trait SoaField: Copy + Send + Sync + 'static {
    /// The size of its numbers, without padding.
    const ROW_BYTES: usize;

    /// The same shape, with a column of the family `F` in the place of each number.
    type Columns<F: Family>;

    /// The same, for columns that can be copied.
    type CopyColumns<F: CopyFamily>: Copy;

    /// Where its numbers would lie without padding.
    #[doc(hidden)]
    fn row_layout() -> Layout;

    /// # Safety
    /// The cursor's row of these columns exists, and every thread keeps to the access `A` for it.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn read_at<A: Access>(at: Cursor) -> Self;

    /// # Safety
    /// The cursor's row of these columns exists. Every thread keeps to the access `A` for it, which
    /// lets this one write.
    #[doc(hidden)]
    unsafe fn write_at<A: Access>(self, at: Cursor);

    /// # Safety
    /// The family's rows have this field after `before` bytes of others, and it is asked for once.
    #[doc(hidden)]
    unsafe fn columns<F: Family>(family: &F, before: usize) -> Self::Columns<F>;

    /// # Safety
    /// The family's rows have this field after `before` bytes of others.
    #[doc(hidden)]
    unsafe fn copy_columns<F: CopyFamily>(family: &F, before: usize) -> Self::CopyColumns<F>;
}

/// The row of a structure of arrays. Derive it, or [`Record`](crate::Record).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the row of a structure of arrays",
    note = "a row is a struct with `#[derive(Soa)]` or `#[derive(Record)]`"
)]
pub trait Soa: SoaField {
    /// What a collection holds once, beside its rows: the type in `#[soa(scalars = …)]`.
    type Scalars: Element;
}

/// Says what stands for each column of a collection, such as a view of it.
pub trait Family {
    /// What stands for a column of `T`.
    type Column<T: ColumnElement>;

    /// # Safety
    /// The rows have a `T` after `before` bytes of other fields, and it is asked for once.
    unsafe fn column<T: ColumnElement>(&self, before: usize) -> Self::Column<T>;
}

/// A [`Family`] whose columns can be copied. A bound on `Family` cannot say that for every `T`.
pub trait CopyFamily {
    /// What stands for a column of `T`.
    type Column<T: ColumnElement>: Copy;

    /// # Safety
    /// The rows have a `T` after `before` bytes of other fields.
    unsafe fn column<T: ColumnElement>(&self, before: usize) -> Self::Column<T>;
}

/// An element that is one column.
///
/// # Safety
/// Its layout is one scalar, which has its size.
pub unsafe trait ColumnElement: Element {}

macro_rules! column_elements {
    ($($ty:ty),*) => {$(
        // SAFETY: it is one number.
        unsafe impl ColumnElement for $ty {}
    )*};
}

column_elements!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f16, bf16, f32, f64);

// SAFETY: a `bool` or an enum without fields is stored as one integer, or as nothing.
unsafe impl<T: Fieldless + Element> ColumnElement for T {}

/// Names the field of type `F` in the row `R`. The derives make a constant for each, as `Hit::X`.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Column<R, F> {
    /// The bytes of the fields before it.
    pub(crate) before: usize,
    types: PhantomData<(R, F)>,
}

impl<R, F> Column<R, F> {
    /// # Safety
    /// `R` has a field of type `F` after so many bytes of others.
    #[doc(hidden)]
    pub const unsafe fn after(before: usize) -> Self {
        Self { before, types: PhantomData }
    }
}

// SAFETY: it is one column of its own size.
#[diagnostic::do_not_recommend]
unsafe impl<T: ColumnElement> SoaField for T {
    const ROW_BYTES: usize = size_of::<T>();
    type Columns<F: Family> = F::Column<T>;
    type CopyColumns<F: CopyFamily> = F::Column<T>;

    fn row_layout() -> Layout {
        T::layout()
    }

    #[inline(always)]
    unsafe fn read_at<A: Access>(at: Cursor) -> Self {
        // SAFETY: the caller vouches for the row and the access.
        unsafe { at.place::<T>().read::<T, A>(0) }
    }

    #[inline(always)]
    unsafe fn write_at<A: Access>(self, at: Cursor) {
        // SAFETY: the caller vouches for the row and the access.
        unsafe { at.place::<T>().write::<T, A>(0, self) }
    }

    #[inline(always)]
    unsafe fn columns<F: Family>(family: &F, before: usize) -> F::Column<T> {
        // SAFETY: the caller vouches for the column.
        unsafe { family.column(before) }
    }

    #[inline(always)]
    unsafe fn copy_columns<F: CopyFamily>(family: &F, before: usize) -> F::Column<T> {
        // SAFETY: the caller vouches for the column.
        unsafe { family.column(before) }
    }
}

// SAFETY: the columns of the entries follow one another.
unsafe impl<T: SoaField, const N: usize> SoaField for [T; N] {
    const ROW_BYTES: usize = N * T::ROW_BYTES;
    type Columns<F: Family> = [T::Columns<F>; N];
    type CopyColumns<F: CopyFamily> = [T::CopyColumns<F>; N];

    fn row_layout() -> Layout {
        Layout::Array { len: N, stride: T::ROW_BYTES, element: Rc::new(T::row_layout()) }
    }

    #[inline(always)]
    unsafe fn read_at<A: Access>(at: Cursor) -> Self {
        from_fn(
            #[inline(always)]
            // SAFETY: the caller vouches for the row in the columns of every entry.
            |i| unsafe { T::read_at::<A>(at.skip(i * T::ROW_BYTES)) },
        )
    }

    #[inline(always)]
    unsafe fn write_at<A: Access>(self, at: Cursor) {
        unrolled::<N>(
            #[inline(always)]
            // SAFETY: the caller vouches for the row in the columns of every entry.
            |i| unsafe { self[i].write_at::<A>(at.skip(i * T::ROW_BYTES)) },
        );
    }

    #[inline(always)]
    unsafe fn columns<F: Family>(family: &F, before: usize) -> Self::Columns<F> {
        // SAFETY: the caller vouches for the columns of every entry, and each is asked for once.
        std::array::from_fn(|i| unsafe { T::columns(family, before + i * T::ROW_BYTES) })
    }

    #[inline(always)]
    unsafe fn copy_columns<F: CopyFamily>(family: &F, before: usize) -> Self::CopyColumns<F> {
        from_fn(
            #[inline(always)]
            // SAFETY: the caller vouches for the columns of every entry.
            |i| unsafe { T::copy_columns(family, before + i * T::ROW_BYTES) },
        )
    }
}
