//! Rows that are stored with one column for each of their numbers.

use std::marker::PhantomData;

use vicugna_macros::device;

use crate::Element;
use crate::view::memory::Memory;

/// Every part of a collection starts on a GPU's cache line.
const LINE: usize = 128;
/// The offset of the scalars. Before them lies a `usize`: the number of rows that are not filled.
pub const SOA_SCALARS: usize = LINE;

/// A field of a [`Soa`] row: a number, an array of fields, or another such row.
///
/// # Safety
/// The methods touch only the cursor's row, in the columns that `BYTES` covers. Derive [`Soa`].
#[device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a column",
    note = "a column holds numbers, arrays of them, or structs with `#[derive(Soa)]`"
)]
pub unsafe trait SoaField: Copy + 'static {
    /// The size of its numbers, without padding.
    const BYTES: usize;

    /// # Safety
    /// The cursor's row of these columns exists, and nothing writes it meanwhile.
    #[doc(hidden)]
    unsafe fn read_at(at: Cursor) -> Self;

    /// # Safety
    /// The row exists, and the thread either owns it, if `OWN`, or all use of it is atomic.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn write_at<const OWN: bool>(self, at: Cursor);
}

/// The row of a structure of arrays. Derive it.
pub trait Soa: SoaField {
    /// What a collection holds once, beside its rows: the type in `#[soa(scalars = …)]`.
    type Scalars: Element;
}

/// Names the field of type `F` in the row `R`. The derive makes a constant for each, as `Hit::X`.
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

    /// Where it starts in a collection of `len` rows.
    #[doc(hidden)]
    pub fn offset(self, len: usize) -> usize
    where
        R: Soa,
    {
        Cursor::new::<R>(Memory::at_address(0), len, 0).skip(self.before).column
    }
}

/// One row of one column.
#[doc(hidden)]
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    memory: Memory,
    pub(crate) column: usize,
    /// The rows that each column has room for.
    rows: usize,
    row: usize,
}

/// The offset of the first column.
const fn header<R: Soa>() -> usize {
    SOA_SCALARS + size_of::<R::Scalars>().next_multiple_of(LINE)
}

/// The size of a collection of `len` rows.
pub fn soa_bytes<R: Soa>(len: usize) -> u128 {
    let rows = (len as u128).next_multiple_of(LINE as u128);
    rows.saturating_mul(R::BYTES as u128).saturating_add(header::<R>() as u128)
}

#[device]
impl Cursor {
    pub(crate) fn new<R: Soa>(memory: Memory, len: usize, row: usize) -> Self {
        Self { memory, column: const { header::<R>() }, rows: len.div_ceil(LINE) * LINE, row }
    }

    /// A row of the collection of `len` rows at `start`, in the host's memory.
    #[host]
    pub fn on_host<R: Soa>(start: *const u8, len: usize, row: usize) -> Self {
        Self::new::<R>(Memory::at_address(start.expose_provenance() as u64), len, row)
    }

    /// The same row, in the column that lies `bytes` of each row further on.
    pub fn skip(self, bytes: usize) -> Self {
        Self { column: self.column + bytes * self.rows, ..self }
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        // SAFETY: a number is one column.
        #[device]
        unsafe impl SoaField for $ty {
            const BYTES: usize = size_of::<$ty>();

            unsafe fn read_at(at: Cursor) -> Self {
                // SAFETY: the caller's.
                unsafe { *at.memory.get::<$ty>(at.column + at.row * Self::BYTES) }
            }

            #[track_caller]
            unsafe fn write_at<const OWN: bool>(self, at: Cursor) {
                // SAFETY: the caller's.
                unsafe { at.memory.write::<$ty, OWN>(at.column + at.row * Self::BYTES, self) }
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

// SAFETY: the columns of the entries follow one another.
#[device]
unsafe impl<T: SoaField, const N: usize> SoaField for [T; N] {
    const BYTES: usize = N * T::BYTES;

    unsafe fn read_at(at: Cursor) -> Self {
        // SAFETY: the caller's.
        std::array::from_fn(|i| unsafe { T::read_at(at.skip(i * T::BYTES)) })
    }

    #[track_caller]
    unsafe fn write_at<const OWN: bool>(self, at: Cursor) {
        for (i, entry) in self.into_iter().enumerate() {
            // SAFETY: the caller's.
            unsafe { entry.write_at::<OWN>(at.skip(i * T::BYTES)) }
        }
    }
}
