//! Arrays of structs of arrays: rows in batches of 32, each batch stored column by column.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use vicugna_kernel::__private::Cursor;
use vicugna_kernel::access::{Own, Read};
use vicugna_kernel::{BATCH, SoaField, batch_bytes};
use vicugna_runtime::{Backend, Device, Error};

use crate::collection::check_index;
use crate::columns::{check_rows, check_zero_row};
use crate::sealed::Sealed;
use crate::{Collection, Location, OnDevice, OnHost, Shape};

/// Rows in batches on a device. A kernel takes them as an `AosoaView`, an `AosoaViewMut` or an
/// `AtomicAosoaView`.
pub type Aosoa<R, B> = Collection<Batches<R>, B, OnDevice>;

/// Rows in batches on the host.
pub type HostAosoa<R, B> = Collection<Batches<R>, B, OnHost>;

/// The shape of an AoSoA collection.
#[derive(Clone, Copy, Debug)]
pub struct Batches<R>(usize, PhantomData<R>);

impl<R> Batches<R> {
    /// The shape of `len` rows.
    pub fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

impl<R> Sealed for Batches<R> {}

impl<R: SoaField> Shape for Batches<R> {
    fn count(self) -> usize {
        self.0
    }

    fn bytes(self) -> u128 {
        self.0.div_ceil(BATCH) as u128 * batch_bytes::<R>() as u128
    }

    fn check_zeros() -> Result<(), Error> {
        check_zero_row::<R>()
    }
}

impl<R> fmt::Display for Batches<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows", self.0)
    }
}

impl<R: SoaField, B: Backend, L: Location> Collection<Batches<R>, B, L> {
    /// Rows of zeros.
    pub fn zeroed(device: &Device<B>, len: usize) -> Result<Self, Error> {
        check_zero_row::<R>()?;
        Self::allocate(device, Batches::new(len))
    }
}

impl<R: SoaField, B: Backend> HostAosoa<R, B> {
    /// A copy of `rows`.
    pub fn from_slice(device: &Device<B>, rows: &[R]) -> Result<Self, Error> {
        let mut collection = Self::allocate(device, Batches::new(rows.len()))?;
        let mut target = collection.write()?;
        rows.iter().enumerate().try_for_each(|(index, row)| target.set(index, *row))?;
        Ok(collection)
    }

    /// The rows. This waits for queued work that writes them.
    pub fn read(&self) -> Result<Rows<'_, R>, Error> {
        let bytes = self.slice(self.bytes())?;
        for batch in 0..self.len().div_ceil(BATCH) {
            check_batch::<R>(bytes, batch, 0..BATCH.min(self.len() - batch * BATCH))?;
        }
        Ok(Rows { bytes, len: self.len(), record: PhantomData })
    }

    /// The rows, to fill in place. This waits for queued work that uses them.
    pub fn write(&mut self) -> Result<RowsMut<'_, R>, Error> {
        Ok(RowsMut { len: self.len(), bytes: self.slice_mut(self.bytes())?, record: PhantomData })
    }
}

/// Reads one row of a batch among `batches`, which start on a batch of a collection.
#[inline]
pub(crate) fn get_row<R: SoaField>(batches: &[u8], batch: usize, row: usize) -> R {
    let batch = &batches[batch * batch_bytes::<R>()..][..batch_bytes::<R>()];
    // SAFETY: the slice is a whole batch, aligned as its collection is, and is only read.
    unsafe { R::read_at::<Read>(Cursor::in_host_batch(batch.as_ptr(), row % BATCH)) }
}

/// Succeeds if the `bool`s and enums in some rows of a batch among `batches` are valid.
#[inline]
pub(crate) fn check_batch<R: SoaField>(
    batches: &[u8],
    batch: usize,
    rows: Range<usize>,
) -> Result<(), Error> {
    let batch = &batches[batch * batch_bytes::<R>()..][..batch_bytes::<R>()];
    assert!(rows.start <= rows.end && rows.end <= BATCH, "rows outside their batch");
    // SAFETY: the slice is a whole batch, aligned as its collection is, and has those rows.
    unsafe { check_rows::<R>(Cursor::in_host_batch(batch.as_ptr(), rows.start), rows.len()) }
}

/// Overwrites one row of a batch among `batches`, which start on a batch of a collection.
#[inline]
pub(crate) fn set_row<R: SoaField>(batches: &mut [u8], batch: usize, row: usize, value: R) {
    let batch = &mut batches[batch * batch_bytes::<R>()..][..batch_bytes::<R>()];
    // SAFETY: the slice is a whole batch, aligned as its collection is, and exclusively borrowed.
    unsafe { value.write_at::<Own>(Cursor::in_host_batch(batch.as_mut_ptr(), row % BATCH)) }
}

/// The host's access to the rows of an AoSoA collection.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, R> {
    bytes: &'a [u8],
    len: usize,
    record: PhantomData<R>,
}

impl<R: SoaField> Rows<'_, R> {
    /// One row.
    pub fn get(&self, index: usize) -> Option<R> {
        (index < self.len).then(|| get_row(self.bytes, index / BATCH, index))
    }

    /// All rows, in order.
    pub fn iter(self) -> impl Iterator<Item = R> {
        (0..self.len).map_while(move |index| self.get(index))
    }
}

/// The host's access to some rows of an AoSoA collection, for writing.
#[derive(Debug)]
pub struct RowsMut<'a, R> {
    bytes: &'a mut [u8],
    len: usize,
    record: PhantomData<R>,
}

impl<R: SoaField> RowsMut<'_, R> {
    /// Overwrites one row.
    #[inline]
    pub fn set(&mut self, index: usize, row: R) -> Result<(), Error> {
        check_index(index, self.len)?;
        set_row(self.bytes, index / BATCH, index, row);
        Ok(())
    }

    /// Splits into batches, which threads can fill side by side. Each counts its rows from 0.
    pub fn batches(self) -> impl Iterator<Item = Self> {
        let batches = self.bytes.chunks_mut(batch_bytes::<R>().max(1)).zip((0..).step_by(BATCH));
        batches.map(move |(bytes, first)| Self {
            bytes,
            len: BATCH.min(self.len - first),
            record: PhantomData,
        })
    }
}
