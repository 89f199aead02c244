//! Structs that are stored column by column, in batches of rows.

use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;
use std::{ptr, slice};

use vicugna_ir::trace::Layout;

use crate::unroll::{from_fn, unrolled};
use crate::{Acc, Element, Float, Lanes};

/// The rows in a batch of an AoSoA collection, on every backend.
pub const BATCH: usize = vicugna_simd::MAX_LANES;

/// The bytes in a batch of records. Each column is a multiple of 32 bytes, and so stays aligned.
pub const fn batch_bytes<R: Record>() -> usize {
    R::BYTES * BATCH
}

/// The row of an AoSoA collection. Derive it.
///
/// # Safety
/// Every method takes the same columns in the same order, and they have `BYTES` bytes in all.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a record",
    note = "a record is `f32`, `f64`, `u32`, an array of records or a struct with `#[derive(Record)]`"
)]
pub unsafe trait Record: Copy + Send + Sync + 'static {
    /// The same struct with a lane type for each number.
    type Lanes<A: Acc>: Copy;
    /// The size of a row.
    const BYTES: usize;

    #[doc(hidden)]
    fn get(from: &mut Reader<'_>) -> Self;
    #[doc(hidden)]
    fn set(self, to: &mut Writer<'_>);
    #[doc(hidden)]
    fn load<A: Acc>(from: &mut Reader<'_>) -> Self::Lanes<A>;
    #[doc(hidden)]
    fn store<A: Acc>(lanes: Self::Lanes<A>, to: &mut Writer<'_>);
    #[doc(hidden)]
    fn row_layout() -> Layout;
}

macro_rules! column {
    ($lanes:ty) => {
        type Lanes<A: Acc> = $lanes;
        const BYTES: usize = size_of::<Self>();

        #[inline(always)]
        fn get(from: &mut Reader<'_>) -> Self {
            from.column()
        }

        #[inline(always)]
        fn set(self, to: &mut Writer<'_>) {
            to.column(self);
        }

        #[inline(always)]
        fn load<A: Acc>(from: &mut Reader<'_>) -> $lanes {
            from.column()
        }

        #[inline(always)]
        fn store<A: Acc>(lanes: $lanes, to: &mut Writer<'_>) {
            to.column(lanes);
        }

        fn row_layout() -> Layout {
            Self::layout()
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

// SAFETY: every method takes the columns of each element in turn.
unsafe impl<R: Record, const N: usize> Record for [R; N] {
    type Lanes<A: Acc> = [R::Lanes<A>; N];
    const BYTES: usize = R::BYTES * N;

    #[inline(always)]
    fn get(from: &mut Reader<'_>) -> Self {
        from_fn(|_| R::get(from))
    }

    #[inline(always)]
    fn set(self, to: &mut Writer<'_>) {
        self.into_iter().for_each(|element| element.set(to));
    }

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

    fn row_layout() -> Layout {
        Layout::Array { len: N, stride: R::BYTES, element: Rc::new(R::row_layout()) }
    }
}

/// A position in the columns of one batch.
struct Cursor {
    column: *mut u8,
    /// The bytes of a row that are still to come.
    left: usize,
    /// The row of lane 0.
    row: usize,
    lanes: usize,
    /// The lanes that may be touched, unless all may.
    active: Option<Range<usize>>,
}

impl Cursor {
    /// Lane 0 of the next column. The check guards against a `Record` written by hand.
    #[inline(always)]
    fn advance<V: Lanes>(&mut self) -> *mut V::Scalar {
        let size = size_of::<V::Scalar>();
        assert!(size <= self.left && V::LANES == self.lanes, "a `Record` disagrees with itself");
        let lane = self.column.cast::<V::Scalar>().wrapping_add(self.row);
        self.column = self.column.wrapping_add(size * BATCH);
        self.left -= size;
        lane
    }
}

/// Reads some rows of a batch, column by column.
#[doc(hidden)]
pub struct Reader<'a>(Cursor, PhantomData<&'a ()>);

/// Writes some rows of a batch, column by column.
#[doc(hidden)]
pub struct Writer<'a>(Cursor, PhantomData<&'a mut ()>);

macro_rules! constructor {
    ($($ty:ident),*) => {$(
        impl $ty<'_> {
            /// # Safety
            /// In each column of a batch of `R` at `batch`, the `active` ones of the `lanes` rows
            /// from `row` are initialised, aligned and free of races while the result lives.
            #[inline(always)]
            pub unsafe fn new<R: Record>(
                batch: *mut u8,
                row: usize,
                lanes: usize,
                active: Option<Range<usize>>,
            ) -> Self {
                Self(Cursor { column: batch, left: R::BYTES, row, lanes, active }, PhantomData)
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
