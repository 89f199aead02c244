//! Structures of arrays.

use std::fmt;
use std::marker::PhantomData;

use vicugna_kernel::__private::{ColumnElement, Cursor, SOA_SCALARS, soa_bytes};
use vicugna_kernel::access::{Own, Read};
use vicugna_kernel::{Column, Element, Soa};
use vicugna_runtime::{Access, Backend, Device, Error, Queue};

use crate::columns::{check_rows, check_zero_row};
use crate::sealed::Sealed;
use crate::transfer::vec_with_room;
use crate::{Collection, HostBuffer, Location, OnDevice, OnHost, Shape};

/// Rows on a device, column by column. A kernel takes it as a `SoaView`, a `SoaViewMut` or an
/// `AtomicSoaView`.
pub type SoaBuffer<R, B> = Collection<Columns<R>, B, OnDevice>;

/// Rows on the host, column by column.
pub type HostSoa<R, B> = Collection<Columns<R>, B, OnHost>;

/// The shape of a structure of arrays.
#[derive(Clone, Copy, Debug)]
pub struct Columns<R>(usize, PhantomData<R>);

impl<R> Sealed for Columns<R> {}

impl<R: Soa> Shape for Columns<R> {
    fn count(self) -> usize {
        self.0
    }

    fn bytes(self) -> u128 {
        let () = R::Scalars::ALIGNED;
        soa_bytes::<R>(self.0)
    }

    fn check_zeros() -> Result<(), Error> {
        check_zero_row::<R>()
    }
}

impl<R> fmt::Display for Columns<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows", self.0)
    }
}

impl<R: Soa, B: Backend, L: Location> Collection<Columns<R>, B, L> {
    /// `len` rows of zeros, which all count as filled.
    pub fn zeroed(device: &Device<B>, len: usize) -> Result<Self, Error> {
        check_zero_row::<R>()?;
        Self::allocate(device, Columns(len, PhantomData))
    }

    /// The same, allocated in the order of `queue`: it can take the place of a dropped collection
    /// on which that queue is still working.
    pub fn zeroed_on(queue: &Queue<B>, len: usize) -> Result<Self, Error> {
        check_zero_row::<R>()?;
        Self::allocate_on(queue, Columns(len, PhantomData))
    }

    /// Room for `len` rows, of which none is filled, for a kernel to `push` to.
    pub fn unfilled(queue: &Queue<B>, len: usize) -> Result<Self, Error> {
        let rows = Self::allocate_on(queue, Columns(len, PhantomData))?;
        let room = HostBuffer::from_slice(queue.device(), &[len])?;
        // SAFETY: the collection is new, and starts with this word.
        unsafe {
            queue.raw().transfer(
                Some(&room.region),
                (&rows.region, Access::Update),
                size_of::<usize>(),
                Box::new(|stream, from, to| stream.copy(from, to, size_of::<usize>())),
            )?;
        }
        Ok(rows)
    }
}

/// Each method waits for the queued work that it must.
impl<R: Soa, B: Backend> HostSoa<R, B> {
    /// A copy of `rows`, with scalars of zeros.
    pub fn from_slice(device: &Device<B>, rows: &[R]) -> Result<Self, Error> {
        let host = Self::allocate(device, Columns(rows.len(), PhantomData))?;
        // SAFETY: the memory is the host's, and nothing else has the collection.
        let start = unsafe { host.region.acquire(Access::Update)? };
        for (index, row) in rows.iter().enumerate() {
            // SAFETY: the row exists, and nothing else has the collection.
            unsafe { row.write_at::<Own>(Cursor::in_host_soa::<R>(start, rows.len(), index)) }
        }
        Ok(host)
    }

    /// The number of leading rows that are in use.
    pub fn filled(&self) -> Result<usize, Error> {
        Ok(self.len().saturating_sub(self.slice::<usize>(1)?[0]))
    }

    /// Those rows.
    pub fn to_vec(&self) -> Result<Vec<R>, Error> {
        // Not as a slice of bytes, which padding is not.
        // SAFETY: the memory is the host's, and is only read.
        let start = unsafe { self.region.acquire(Access::Read)? };
        // SAFETY: the row exists, and the borrow of `self` keeps writers away.
        let row = |index| unsafe {
            R::read_at::<Read>(Cursor::in_host_soa::<R>(start, self.len(), index))
        };
        let filled = self.filled()?;
        // SAFETY: the rows exist, and the borrow of `self` keeps writers away.
        unsafe { check_rows::<R>(Cursor::in_host_soa::<R>(start, self.len(), 0), filled) }?;
        let mut rows = vec_with_room(filled)?;
        rows.extend((0..filled).map(row));
        Ok(rows)
    }

    /// The scalars.
    pub fn scalars(&self) -> Result<R::Scalars, Error> {
        Ok(self.part(SOA_SCALARS, 1)?[0])
    }

    /// The scalars, to change in place.
    pub fn scalars_mut(&mut self) -> Result<&mut R::Scalars, Error> {
        Ok(&mut self.part_mut(SOA_SCALARS, 1)?[0])
    }

    /// The filled rows of a column of numbers, `bool`s or enums.
    pub fn column<F: ColumnElement>(&self, column: Column<R, F>) -> Result<&[F], Error> {
        self.part(column.offset(self.len()), self.filled()?)
    }

    /// The same, to fill in place.
    pub fn column_mut<F: ColumnElement>(
        &mut self,
        column: Column<R, F>,
    ) -> Result<&mut [F], Error> {
        self.part_mut(column.offset(self.len()), self.filled()?)
    }
}
