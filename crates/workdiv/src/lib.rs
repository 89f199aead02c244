//! How work is divided: a grid of blocks, of threads, of elements.
#![forbid(unsafe_code)]

mod extent;
mod grid;

pub use extent::Extent;
pub use grid::{Grid, Limits, WorkDivError};

/// The work division of one launch.
///
/// ```
/// use vicugna_workdiv::WorkDiv;
///
/// let automatic = WorkDiv::covering(1_000_000);
/// let by_hand = WorkDiv::new([4, 64], [8, 32], 1);
/// assert_ne!(automatic, by_hand);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkDiv {
    request: Request,
    shared_bytes: usize,
    shared_bytes_per_thread: usize,
    is_brief: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    Covering(usize),
    Exact(Grid),
}

impl WorkDiv {
    /// Lets the backend choose a division that suits this many elements.
    pub fn covering(elements: usize) -> Self {
        Self {
            request: Request::Covering(elements),
            shared_bytes: 0,
            shared_bytes_per_thread: 0,
            is_brief: false,
        }
    }

    /// Blocks per grid, threads per block and consecutive elements per thread.
    pub fn new(blocks: impl Into<Extent>, threads: impl Into<Extent>, elements: usize) -> Self {
        let grid =
            Grid { blocks: blocks.into(), threads: threads.into(), elements, shared_bytes: 0 };
        Self {
            request: Request::Exact(grid),
            shared_bytes: 0,
            shared_bytes_per_thread: 0,
            is_brief: false,
        }
    }

    /// Gives each block this much dynamic shared memory.
    #[must_use]
    pub fn with_shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Adds this much dynamic shared memory for each thread of a block. [`Self::covering`] then
    /// chooses blocks for which it fits.
    #[must_use]
    pub fn with_shared_bytes_per_thread(self, shared_bytes_per_thread: usize) -> Self {
        Self { shared_bytes_per_thread, ..self }
    }

    /// Says that the launch takes only microseconds. An idle queue of a CPU then runs a single block
    /// at once, on the caller's thread.
    #[must_use]
    pub fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }

    /// Whether [`Self::brief`] was said.
    pub fn is_brief(&self) -> bool {
        self.is_brief
    }

    /// Whether it has no blocks, so that a launch does nothing.
    pub fn is_empty(&self) -> bool {
        match self.request {
            Request::Covering(elements) => elements == 0,
            Request::Exact(grid) => grid.blocks.0.contains(&0),
        }
    }

    /// The dynamic shared memory of a block of `threads`.
    pub fn shared_bytes(&self, threads: usize) -> usize {
        self.shared_bytes_per_thread.saturating_mul(threads).saturating_add(self.shared_bytes)
    }

    /// The grid, unless its choice is left to the backend.
    pub fn exact(&self) -> Option<&Grid> {
        match &self.request {
            Request::Covering(_) => None,
            Request::Exact(grid) => Some(grid),
        }
    }

    /// The grid to launch. A backend's `cover` makes the choice that [`Self::covering`] leaves open.
    pub fn resolve(
        self,
        limits: &Limits,
        cover: impl FnOnce(usize) -> Grid,
    ) -> Result<Grid, WorkDivError> {
        let grid = match self.request {
            Request::Covering(elements) => cover(elements),
            Request::Exact(grid) => grid,
        };
        let grid = Grid {
            shared_bytes: self.shared_bytes(grid.threads.count().unwrap_or(usize::MAX)),
            ..grid
        };
        grid.check(limits)?;
        Ok(grid)
    }
}
