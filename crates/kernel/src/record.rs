//! Rows that can be loaded in lanes.

use std::marker::PhantomData;
use std::ops::Range;
use std::{ptr, slice};

use crate::unroll::{from_fn, unrolled};
use crate::view::cursor::Cursor;
use crate::{Acc, Float, Lanes, SoaField};

/// The rows in a batch of an AoSoA collection, on every backend.
pub const BATCH: usize = vicugna_simd::MAX_LANES;

/// The bytes in a batch of records. Each column is a multiple of 32 bytes, and so stays aligned.
pub const fn batch_bytes<R: SoaField>() -> usize {
    R::ROW_BYTES * BATCH
}

/// A row that can be loaded in lanes as a whole. Derive it.
///
/// # Safety
/// Both methods take the columns of its [`SoaField`], in order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a record",
    note = "a record is `f32`, `f64`, `u32`, an array of records or a struct with `#[derive(Record)]`"
)]
pub unsafe trait Record: SoaField {
    /// The same struct with a lane type for each number.
    type Lanes<A: Acc>: Copy;
    /// The size of a row.
    const BYTES: usize = Self::ROW_BYTES;

    #[doc(hidden)]
    fn load<A: Acc>(from: &mut Reader<'_>) -> Self::Lanes<A>;
    #[doc(hidden)]
    fn store<A: Acc>(lanes: Self::Lanes<A>, to: &mut Writer<'_>);
}

macro_rules! column {
    ($lanes:ty) => {
        type Lanes<A: Acc> = $lanes;

        #[inline(always)]
        fn load<A: Acc>(from: &mut Reader<'_>) -> $lanes {
            from.column()
        }

        #[inline(always)]
        fn store<A: Acc>(lanes: $lanes, to: &mut Writer<'_>) {
            to.column(lanes);
        }
    };
}

// SAFETY: it is one column of its own size.
unsafe impl<F: Float> Record for F {
    column!(<F as Float>::Lanes<A>);
}

// SAFETY: it is one column of its own size.
unsafe impl Record for u32 {
    column!(A::U32);
}

// SAFETY: both methods take the columns of each element in turn.
unsafe impl<R: Record, const N: usize> Record for [R; N] {
    type Lanes<A: Acc> = [R::Lanes<A>; N];

    #[inline(always)]
    fn load<A: Acc>(from: &mut Reader<'_>) -> Self::Lanes<A> {
        from_fn(
            #[inline(always)]
            |_| R::load::<A>(from),
        )
    }

    #[inline(always)]
    fn store<A: Acc>(lanes: Self::Lanes<A>, to: &mut Writer<'_>) {
        unrolled::<N>(
            #[inline(always)]
            |i| R::store::<A>(lanes[i], to),
        );
    }
}

/// A position in the columns of one batch.
struct Position {
    column: *mut u8,
    /// The bytes of a row that are still to come.
    left: usize,
    /// The rows that each column has room for.
    rows: usize,
    /// The row of lane 0.
    row: usize,
    lanes: usize,
    /// The lanes that may be touched, unless all may.
    active: Option<Range<usize>>,
}

impl Position {
    /// Lane 0 of the next column. The check guards against a `Record` written by hand.
    #[inline(always)]
    fn advance<V: Lanes>(&mut self) -> *mut V::Scalar {
        let size = size_of::<V::Scalar>();
        assert!(size <= self.left && V::LANES == self.lanes, "a `Record` disagrees with itself");
        let lane = self.column.cast::<V::Scalar>().wrapping_add(self.row);
        self.column = self.column.wrapping_add(size * self.rows);
        self.left -= size;
        lane
    }
}

/// Reads some rows of a batch, column by column.
#[doc(hidden)]
pub struct Reader<'a>(Position, PhantomData<&'a ()>);

/// Writes some rows of a batch, column by column.
#[doc(hidden)]
pub struct Writer<'a>(Position, PhantomData<&'a mut ()>);

macro_rules! constructor {
    ($($ty:ident),*) => {$(
        impl $ty<'_> {
            /// # Safety
            /// In each column of `R`, the `active` ones of the `lanes` rows from the cursor's are
            /// initialised, aligned and free of races while the result lives.
            #[inline(always)]
            pub(crate) unsafe fn new<R: Record>(
                at: Cursor,
                lanes: usize,
                active: Option<Range<usize>>,
            ) -> Self {
                let Cursor { column, rows, row } = at;
                Self(Position { column: column.pointer(0), left: R::ROW_BYTES, rows, row, lanes, active }, PhantomData)
            }
        }
    )*};
}

constructor!(Reader, Writer);

impl Reader<'_> {
    #[inline(always)]
    fn column<V: Lanes>(&mut self) -> V {
        let lane = self.0.advance::<V>();
        let Some(Range { start, end }) = self.0.active else {
            // SAFETY: `new` vouches for every lane, and `advance` stayed within the columns.
            return V::load(unsafe { slice::from_raw_parts(lane, V::LANES) });
        };
        let mut values = [V::Scalar::default(); BATCH];
        // SAFETY: as above, for the active lanes.
        unsafe {
            ptr::copy_nonoverlapping(lane.add(start), values[start..end].as_mut_ptr(), end - start)
        };
        V::load(&values)
    }
}

impl Writer<'_> {
    #[inline(always)]
    fn column<V: Lanes>(&mut self, lanes: V) {
        let lane = self.0.advance::<V>();
        let Some(Range { start, end }) = self.0.active else {
            // SAFETY: `new` vouches for every lane, and `advance` stayed within the columns.
            return lanes.store(unsafe { slice::from_raw_parts_mut(lane, V::LANES) });
        };
        let mut values = [V::Scalar::default(); BATCH];
        lanes.store(&mut values);
        // SAFETY: as above, for the active lanes.
        unsafe {
            ptr::copy_nonoverlapping(values[start..end].as_ptr(), lane.add(start), end - start)
        };
    }
}
