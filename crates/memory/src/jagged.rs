//! Jagged AoSoA collections, whose rows are lists of records. `JaggedLayout` describes the memory.

use std::fmt;
use std::marker::PhantomData;
use std::slice::from_raw_parts;

use vicugna_kernel::{BATCH, JaggedLayout, SoaField, batch_bytes};
use vicugna_runtime::{Access, Backend, Device, Error, Queue};

use crate::aosoa::{check_batch, get_row, set_row};
use crate::collection::check_index;
use crate::columns::can_be_invalid;
use crate::sealed::Sealed;
use crate::{Collection, HostBuffer, OnDevice, OnHost, Shape};

/// Lists of records on a device. A kernel takes them as a `JaggedView`, a `JaggedViewMut` or an
/// `AtomicJaggedView`.
pub type Jagged<R, B> = Collection<Lists<R>, B, OnDevice>;

/// Lists of records on the host.
pub type HostJagged<R, B> = Collection<Lists<R>, B, OnHost>;

/// The shape of a jagged collection.
#[derive(Clone, Copy, Debug)]
pub struct Lists<R> {
    len: usize,
    slots: u128,
    record: PhantomData<R>,
}

fn longest(lengths: &[u32]) -> usize {
    lengths.iter().max().map_or(0, |longest| *longest as usize)
}

impl<R> Lists<R> {
    /// The shape of rows with these lengths.
    pub fn new(lengths: &[u32]) -> Self {
        let slots = lengths.chunks(BATCH).map(|batch| longest(batch) as u128).sum();
        Self { len: lengths.len(), slots, record: PhantomData }
    }
}

impl<R> Sealed for Lists<R> {}

impl<R: SoaField> Shape for Lists<R> {
    fn count(self) -> usize {
        self.len
    }

    fn bytes(self) -> u128 {
        JaggedLayout::new(self.len).slots as u128 + self.slots * batch_bytes::<R>() as u128
    }
}

impl<R> fmt::Display for Lists<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows in {} slots", self.len, self.slots)
    }
}

/// Writes the lengths and the starts to the beginning of zeroed memory.
fn write_index<S: Shape, B: Backend>(
    memory: &mut Collection<S, B, OnHost>,
    lengths: &[u32],
) -> Result<(), Error> {
    memory.slice_mut(lengths.len())?.copy_from_slice(lengths);
    let offset = JaggedLayout::new(lengths.len()).starts;
    let starts = memory.part_mut::<usize>(offset, lengths.len().div_ceil(BATCH) + 1)?;
    for (batch, lengths) in lengths.chunks(BATCH).enumerate() {
        starts[batch + 1] = starts[batch] + longest(lengths);
    }
    Ok(())
}

impl<R: SoaField, B: Backend> Jagged<R, B> {
    /// Rows of these lengths, in which every record is zeros. Only the lengths are copied to the device.
    pub fn with_lengths_on(queue: &Queue<B>, lengths: &[u32]) -> Result<Self, Error> {
        let bytes = JaggedLayout::new(lengths.len()).slots;
        let mut index = HostBuffer::<u8, B>::zeroed(queue.device(), bytes)?;
        write_index(&mut index, lengths)?;
        let collection = Self::allocate_on(queue, Lists::new(lengths))?;
        // SAFETY: the collection is new and starts with such an index. An update zeroes the rest first.
        unsafe {
            queue.raw().transfer(
                Some(&index.region),
                (&collection.region, Access::Update),
                bytes,
                Box::new(move |stream, from, to| stream.copy(from, to, bytes)),
            )?;
        }
        Ok(collection)
    }
}

impl<R: SoaField, B: Backend> HostJagged<R, B> {
    /// Rows of these lengths, in which every record is zeros.
    pub fn with_lengths(device: &Device<B>, lengths: &[u32]) -> Result<Self, Error> {
        let mut collection = Self::allocate(device, Lists::new(lengths))?;
        write_index(&mut collection, lengths)?;
        Ok(collection)
    }

    /// The rows. This waits for queued work that writes them.
    pub fn read(&self) -> Result<ListsRef<'_, R>, Error> {
        let (index, slots) =
            self.slice::<u8>(self.bytes())?.split_at(JaggedLayout::new(self.len()).slots);
        let (lengths, starts) = parse_index(index, self.len());
        let rows = ListsRef { lengths, starts, slots, record: PhantomData };
        if can_be_invalid::<R>() {
            rows.check()?;
        }
        Ok(rows)
    }

    /// The records, to fill in place. This waits for queued work that uses them.
    pub fn write(&mut self) -> Result<ListsMut<'_, R>, Error> {
        let len = self.len();
        let (index, slots) =
            self.slice_mut::<u8>(self.bytes())?.split_at_mut(JaggedLayout::new(len).slots);
        let (lengths, starts) = parse_index(index, len);
        Ok(ListsMut { lengths, starts, slots, record: PhantomData })
    }
}

/// The lengths and the starts, from the bytes before the slots of `len` rows.
fn parse_index(index: &[u8], len: usize) -> (&[u32], &[usize]) {
    let starts = index[JaggedLayout::new(len).starts..].as_ptr().cast();
    // SAFETY: the layout puts these two arrays there, aligned, and any bits are valid in them.
    unsafe {
        (
            from_raw_parts(index.as_ptr().cast(), len),
            from_raw_parts(starts, len.div_ceil(BATCH) + 1),
        )
    }
}

/// The host's access to the rows of a jagged collection.
#[derive(Clone, Copy, Debug)]
pub struct ListsRef<'a, R> {
    lengths: &'a [u32],
    starts: &'a [usize],
    slots: &'a [u8],
    record: PhantomData<R>,
}

impl<R: SoaField> ListsRef<'_, R> {
    /// Succeeds if the `bool`s and enums of every record are valid.
    fn check(&self) -> Result<(), Error> {
        for (row, length) in self.lengths.iter().enumerate() {
            let first = self.starts[row / BATCH];
            for slot in first..first + *length as usize {
                check_batch::<R>(self.slots, slot, row % BATCH..row % BATCH + 1)?;
            }
        }
        Ok(())
    }

    /// The records of one row.
    pub fn get(self, row: usize) -> Option<impl Iterator<Item = R>> {
        let slots = 0..*self.lengths.get(row)? as usize;
        Some(slots.map(move |k| get_row(self.slots, self.starts[row / BATCH] + k, row)))
    }
}

/// The host's access to some rows of a jagged collection, for writing.
#[derive(Debug)]
pub struct ListsMut<'a, R> {
    lengths: &'a [u32],
    starts: &'a [usize],
    /// From the first of `starts` on.
    slots: &'a mut [u8],
    record: PhantomData<R>,
}

impl<R: SoaField> ListsMut<'_, R> {
    /// Overwrites record `k` of a row.
    #[inline]
    pub fn set(&mut self, row: usize, k: usize, record: R) -> Result<(), Error> {
        check_index(row, self.lengths.len())?;
        check_index(k, self.lengths[row] as usize)?;
        set_row(self.slots, self.starts[row / BATCH] - self.starts[0] + k, row, record);
        Ok(())
    }

    /// Splits into batches, which threads can fill side by side. Each counts its rows from 0.
    pub fn batches(self) -> impl Iterator<Item = Self> {
        let mut rest = self.slots;
        self.lengths.chunks(BATCH).zip(self.starts.windows(2)).map_while(
            move |(lengths, starts)| {
                let slots = rest.split_off_mut(..(starts[1] - starts[0]) * batch_bytes::<R>())?;
                Some(Self { lengths, starts, slots, record: PhantomData })
            },
        )
    }
}
