//! Lists that come as offsets and values, as Awkward Array and Arrow hold them.

use std::ops::Range;

use vicugna::prelude::*;
use vicugna::{Buffer, Queue};

use crate::ArrayError;

/// Where each list lies among the values. The lists need not start at the first value, or end at the last.
pub struct Spans<B: Backend> {
    /// The index of its first value.
    pub firsts: Buffer<u32, B>,
    /// The number of its values.
    pub counts: Buffer<u32, B>,
}

#[kernel]
fn offsets_to_spans<A: Acc>(
    acc: &A,
    offsets: View<i64>,
    values: i64,
    mut firsts: ViewMut<u32>,
    mut counts: ViewMut<u32>,
) {
    for i in acc.elements(firsts.len()) {
        let first = offsets[i];
        let end = offsets[i + 1];
        assert!(first >= 0, "`offsets` is {first} at index {i}; none can be negative");
        assert!(first <= end, "`offsets` falls from {first} to {end} after index {i}");
        assert!(
            end <= values,
            "`offsets` reaches {end}, but the arrays of values have {values} rows"
        );
        firsts[i] = first as u32;
        counts[i] = (end - first) as u32;
    }
}

impl<B: Backend> Spans<B> {
    /// Enqueues the check that `offsets` rise, and lie within so many `values`.
    pub fn new(
        queue: &Queue<B>,
        offsets: &Buffer<i64, B>,
        values: usize,
    ) -> Result<Self, ArrayError> {
        let Some(lists) = offsets.len().checked_sub(1) else {
            return Err(ArrayError::Argument("`offsets` is empty; for no lists, pass [0]".into()));
        };
        let Ok(values) = u32::try_from(values) else {
            let message =
                format!("`offsets` indexes {values} rows; pass fewer than 2^32 at a time");
            return Err(ArrayError::Argument(message));
        };
        let mut firsts = Buffer::zeroed_on(queue, lists)?;
        let mut counts = Buffer::zeroed_on(queue, lists)?;
        let task = offsets_to_spans::task(offsets, values.into(), &mut firsts, &mut counts);
        queue.enqueue(WorkDiv::covering(lists), task)?;
        Ok(Self { firsts, counts })
    }

    /// [`Self::new`], for a list of hits on each of so many `tracks`.
    pub fn of_tracks(
        queue: &Queue<B>,
        offsets: &Buffer<i64, B>,
        tracks: usize,
        hits: usize,
    ) -> Result<Self, ArrayError> {
        crate::check_rows(tracks + 1, "track and one more", &[("offsets", offsets.len())])?;
        Self::new(queue, offsets, hits)
    }

    /// Waits for the queue, and gives the range of each list.
    pub fn download(&self, queue: &Queue<B>) -> Result<Vec<Range<usize>>, ArrayError> {
        let firsts = queue.download(&self.firsts)?;
        let counts = queue.download(&self.counts)?;
        let range = |(first, count): (u32, u32)| first as usize..(first + count) as usize;
        Ok(firsts.into_iter().zip(counts).map(range).collect())
    }
}
