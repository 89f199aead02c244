//! A concrete division of work, and the limits that a device puts on it.

use crate::Extent;

/// A concrete division of work.
///
/// Elements are dealt to the threads in runs of `elements`, round after round: flat index `i`
/// belongs to thread `(i / elements) % threads_in_grid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Blocks per grid.
    pub blocks: Extent,
    /// Threads per block.
    pub threads: Extent,
    /// Consecutive elements per thread.
    pub elements: usize,
    /// Dynamic shared memory per block.
    pub shared_bytes: usize,
}

/// The largest grid that a device runs for one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Blocks along each axis.
    pub blocks: Extent,
    /// Threads along each axis of a block.
    pub threads: Extent,
    /// Threads in a whole block.
    pub threads_per_block: usize,
    /// Dynamic shared memory per block.
    pub shared_bytes: usize,
}

impl Limits {
    /// No limit but the range of `usize`.
    pub const NONE: Self = Self {
        blocks: Extent([usize::MAX; 3]),
        threads: Extent([usize::MAX; 3]),
        threads_per_block: usize::MAX,
        shared_bytes: usize::MAX,
    };
}

/// Why a work division cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorkDivError {
    /// A block has no threads, or a thread no elements.
    #[error("a block needs at least one thread, and a thread at least one element")]
    Idle,
    /// The grid has more elements than `usize` counts.
    #[error("blocks × threads × elements overflows; use a smaller grid, which loops over the data")]
    Overflow,
    /// A limit of the device is exceeded.
    #[error(
        "{asked} {what} exceed this device's limit of {limit}; `WorkDiv::covering` always fits"
    )]
    Limit {
        /// What is counted.
        what: &'static str,
        /// The count in the work division.
        asked: usize,
        /// The device's limit.
        limit: usize,
    },
}

impl Grid {
    /// A one-dimensional grid that covers `len` elements, in at most `max_blocks` blocks.
    pub fn covering(len: usize, threads: usize, elements: usize, max_blocks: usize) -> Self {
        let per_block = threads.saturating_mul(elements).max(1);
        let blocks = len.div_ceil(per_block).min(max_blocks).min(usize::MAX / per_block);
        Self { blocks: blocks.into(), threads: threads.into(), elements, shared_bytes: 0 }
    }

    /// The elements in one round, if that fits `usize`.
    pub fn element_count(&self) -> Option<usize> {
        self.blocks.count()?.checked_mul(self.threads.count()?)?.checked_mul(self.elements)
    }

    /// Succeeds if the grid is within `limits` and its count of elements fits `usize`.
    pub fn check(&self, limits: &Limits) -> Result<(), WorkDivError> {
        let threads = self.threads.count().ok_or(WorkDivError::Overflow)?;
        if threads == 0 || self.elements == 0 {
            return Err(WorkDivError::Idle);
        }
        self.element_count().ok_or(WorkDivError::Overflow)?;

        let within = |what, asked, limit| {
            if asked <= limit { Ok(()) } else { Err(WorkDivError::Limit { what, asked, limit }) }
        };
        within("threads per block", threads, limits.threads_per_block)?;
        within("bytes of dynamic shared memory", self.shared_bytes, limits.shared_bytes)?;
        const BLOCKS: [&str; 3] = ["blocks along z", "blocks along y", "blocks along x"];
        const THREADS: [&str; 3] = ["threads along z", "threads along y", "threads along x"];
        for axis in 0..3 {
            within(BLOCKS[axis], self.blocks.0[axis], limits.blocks.0[axis])?;
            within(THREADS[axis], self.threads.0[axis], limits.threads.0[axis])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(blocks: impl Into<Extent>, threads: impl Into<Extent>, elements: usize) -> Grid {
        Grid { blocks: blocks.into(), threads: threads.into(), elements, shared_bytes: 0 }
    }

    #[test]
    fn covering_rounds_up_and_stays_within_limits() {
        assert_eq!(Grid::covering(257, 128, 1, 100), grid(3, 128, 1));
        assert_eq!(Grid::covering(0, 128, 1, 100), grid(0, 128, 1));
        assert_eq!(Grid::covering(1 << 20, 128, 1, 100), grid(100, 128, 1));
        assert_eq!(Grid::covering(usize::MAX, 1, 4096, usize::MAX).check(&Limits::NONE), Ok(()));
    }

    #[test]
    fn a_broken_limit_is_named() {
        let limits = Limits { threads_per_block: 1024, ..Limits::NONE };
        let error = grid(1, [64, 32], 1).check(&limits).unwrap_err();
        assert_eq!(
            error,
            WorkDivError::Limit { what: "threads per block", asked: 2048, limit: 1024 }
        );
        assert_eq!(grid(1, 0, 1).check(&limits), Err(WorkDivError::Idle));
        assert_eq!(grid(usize::MAX, 2, 1).check(&limits), Err(WorkDivError::Overflow));
    }
}
