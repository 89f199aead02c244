//! Ranges of a buffer, which are buffers themselves.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, Range, RangeBounds};

use vicugna_kernel::Element;
use vicugna_runtime::{Backend, Error, Loan, Owner};

use crate::{Array, Buffer, Collection, OnDevice, Shape};

/// A range of a collection's elements, to be read. It dereferences to a [`Buffer`].
pub struct Part<'a, T, B: Backend> {
    buffer: Buffer<T, B>,
    parent: PhantomData<&'a ()>,
}

/// A range of a collection's elements, to be read and written. It dereferences to a [`Buffer`].
///
/// A buffer that is swapped out of it works only until the parent is next used or dropped. After
/// that, queues refuse it with [`Error::LoanEscaped`].
pub struct PartMut<'a, T, B: Backend> {
    buffer: Buffer<T, B>,
    parent: PhantomData<&'a mut ()>,
}

impl<T: Element, B: Backend> Buffer<T, B> {
    /// The elements in `range`, for a kernel or a copy to read. Nothing is copied.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Part<'_, T, B>, Error> {
        let range = inside(range, self.len())?;
        // SAFETY: the range holds elements of `T`.
        Ok(unsafe { self.part_at(range.start * size_of::<T>(), range.len()) })
    }

    /// The elements in `range`, for a kernel, a copy or a fill to write.
    pub fn slice_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<PartMut<'_, T, B>, Error> {
        let range = inside(range, self.len())?;
        // SAFETY: the range holds elements of `T`, and it is the only part.
        Ok(unsafe { self.lend().part_at(range.start * size_of::<T>(), range.len()) })
    }

    /// The elements before `mid`, and the rest. One launch can read or write both.
    #[expect(clippy::type_complexity, reason = "it is a pair, as for a slice")]
    pub fn split_at_mut(
        &mut self,
        mid: usize,
    ) -> Result<(PartMut<'_, T, B>, PartMut<'_, T, B>), Error> {
        inside(..mid, self.len())?;
        let rest = self.len() - mid;
        let lender = self.lend();
        // SAFETY: both ranges hold elements of `T`, and they do not overlap.
        Ok(unsafe { (lender.part_at(0, mid), lender.part_at(mid * size_of::<T>(), rest)) })
    }
}

/// The bounds of a range, if it lies within `len` elements.
fn inside(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>, Error> {
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(&before) => before.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    match (start, end) {
        (Some(start), Some(end)) if start <= end && end <= len => Ok(start..end),
        _ => {
            let range = start.unwrap_or(usize::MAX)..end.unwrap_or(usize::MAX);
            Err(Error::OutsideBuffer { range, len })
        }
    }
}

impl<S: Shape, B: Backend> Collection<S, B, OnDevice> {
    /// The `len` elements that start `offset` bytes into the collection.
    ///
    /// # Safety
    /// The collection holds valid values of `T` there.
    ///
    /// # Panics
    /// If they do not lie inside it, or are not aligned.
    pub(crate) unsafe fn part_at<T: Element>(&self, offset: usize, len: usize) -> Part<'_, T, B> {
        // SAFETY: a `Part` borrows the collection, and gives out only `&Buffer`.
        Part { buffer: unsafe { buffer_at(&self.region, offset, len, None) }, parent: PhantomData }
    }

    /// Starts to divide the collection into parts that can be written.
    pub(crate) fn lend(&mut self) -> Lender<'_, B> {
        Lender { loan: self.region.lend_parts(), region: &self.region, backend: PhantomData }
    }
}

/// Gives out parts of a collection that is borrowed exclusively for `'a`.
pub(crate) struct Lender<'a, B> {
    region: &'a Owner,
    loan: Loan,
    backend: PhantomData<fn() -> B>,
}

impl<B> Clone for Lender<'_, B> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, B: Backend> Lender<'a, B> {
    /// The `len` elements that start `offset` bytes into the collection.
    ///
    /// # Safety
    /// The collection holds values of `T` there, and stays valid whichever are written. No element
    /// that is written through one part of this lender is accessed through another.
    ///
    /// # Panics
    /// If they do not lie inside the collection, or are not aligned.
    pub(crate) unsafe fn part_at<T: Element>(
        &self,
        offset: usize,
        len: usize,
    ) -> PartMut<'a, T, B> {
        // SAFETY: the loan is the region's own, and the caller keeps the parts disjoint.
        let buffer = unsafe { buffer_at(self.region, offset, len, Some(self.loan)) };
        PartMut { buffer, parent: PhantomData }
    }
}

/// # Safety
/// The conditions of [`Owner::part`] hold, and the range holds valid values of `T`.
pub(crate) unsafe fn buffer_at<T: Element, B: Backend>(
    parent: &Owner,
    offset: usize,
    len: usize,
    loan: Option<Loan>,
) -> Buffer<T, B> {
    assert!(offset.is_multiple_of(align_of::<T>()), "a part that is not aligned");
    // SAFETY: this function asks the same of its caller.
    let region = unsafe { parent.part(offset, len.saturating_mul(size_of::<T>()), loan) };
    Collection { region, shape: Array::new(len), location: PhantomData }
}

impl<T, B: Backend> Deref for Part<'_, T, B> {
    type Target = Buffer<T, B>;

    fn deref(&self) -> &Buffer<T, B> {
        &self.buffer
    }
}

impl<T, B: Backend> Deref for PartMut<'_, T, B> {
    type Target = Buffer<T, B>;

    fn deref(&self) -> &Buffer<T, B> {
        &self.buffer
    }
}

impl<T, B: Backend> DerefMut for PartMut<'_, T, B> {
    fn deref_mut(&mut self) -> &mut Buffer<T, B> {
        &mut self.buffer
    }
}

impl<T: Element, B: Backend> fmt::Debug for Part<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a part with {:?}", self.buffer)
    }
}

impl<T: Element, B: Backend> fmt::Debug for PartMut<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a part with {:?}", self.buffer)
    }
}
