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
    resident_blocks: usize,
    is_brief: bool,
    is_tuned: bool,
    is_upper_bound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    Covering(usize),
    Exact(Grid),
    /// The same, but with blocks of one thread where the backend prefers those.
    Groups(Grid),
}

impl WorkDiv {
    /// Lets the backend choose a division that suits this many elements.
    pub fn covering(elements: usize) -> Self {
        Self {
            request: Request::Covering(elements),
            shared_bytes: 0,
            shared_bytes_per_thread: 0,
            resident_blocks: 0,
            is_brief: false,
            is_tuned: false,
            is_upper_bound: false,
        }
    }

    /// For a kernel that takes the number of its elements from the device's memory, as in
    /// `acc.elements(list.values().len())`. That number is at most `capacity`, and the host need not wait for it.
    ///
    /// The grid is just large enough to fill the device, and all its blocks share the elements that there are.
    pub fn up_to(capacity: usize) -> Self {
        Self { is_upper_bound: true, ..Self::covering(capacity) }
    }

    /// Whether it is from [`Self::up_to`].
    pub fn is_upper_bound(&self) -> bool {
        self.is_upper_bound
    }

    /// Blocks per grid, threads per block and consecutive elements per thread.
    pub fn new(blocks: impl Into<Extent>, threads: impl Into<Extent>, elements: usize) -> Self {
        let grid =
            Grid { blocks: blocks.into(), threads: threads.into(), elements, shared_bytes: 0 };
        Self { request: Request::Exact(grid), ..Self::covering(0) }
    }

    /// A block for each of `groups`, for a kernel that works with any number of threads in a block.
    /// That is `threads` on a GPU, and one on a CPU, where barriers then cost nothing. That one takes
    /// `threads` consecutive elements at a time, so a block has the same elements on both.
    pub fn groups(groups: usize, threads: usize) -> Self {
        let grid =
            Grid { blocks: groups.into(), threads: threads.into(), elements: 1, shared_bytes: 0 };
        Self { request: Request::Groups(grid), ..Self::covering(0) }
    }

    /// Has CUDA's compiler ration registers so that this many blocks, up to 32, fit in a
    /// multiprocessor at once. Other backends ignore it, and 0 leaves it to the compiler.
    #[must_use]
    pub fn with_resident_blocks(self, blocks: usize) -> Self {
        Self { resident_blocks: blocks.min(32), ..self }
    }

    /// What [`Self::with_resident_blocks`] asked for.
    pub fn resident_blocks(&self) -> usize {
        self.resident_blocks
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

    /// Lets the first launches of a kernel try other divisions, and later ones take the fastest.
    ///
    /// Each launch still runs once. The kernel must work with any block of up to 512 threads for
    /// [`Self::covering`], and with any smaller one for [`Self::groups`]. Those of [`Self::new`] are
    /// kept. The result is remembered for the device until the program is built again.
    #[must_use]
    pub fn tuned(self) -> Self {
        Self { is_tuned: true, ..self }
    }

    /// The elements in all, if it is [`Self::tuned`].
    #[doc(hidden)]
    #[inline]
    pub fn size_to_tune(&self) -> Option<usize> {
        match self.request {
            _ if !self.is_tuned => None,
            Request::Covering(elements) => Some(elements),
            Request::Exact(grid) | Request::Groups(grid) => grid.element_count(),
        }
    }

    /// The same work in such blocks, as far as the constructor left them open.
    #[doc(hidden)]
    #[must_use]
    pub fn with_blocks_of(self, threads: usize, elements: usize) -> Self {
        let request = match self.request {
            Request::Covering(len) => {
                Request::Exact(Grid::covering(len, threads, elements, usize::MAX))
            }
            // The kernel's shared memory may have room for no more.
            Request::Groups(grid) if elements == 1 && Some(threads) < grid.threads.count() => {
                Request::Groups(Grid { threads: threads.into(), ..grid })
            }
            fixed => fixed,
        };
        Self { request, ..self }
    }

    /// Whether it has no blocks, so that a launch does nothing.
    pub fn is_empty(&self) -> bool {
        match self.request {
            Request::Covering(elements) => elements == 0,
            Request::Exact(grid) | Request::Groups(grid) => grid.blocks.0.contains(&0),
        }
    }

    /// The dynamic shared memory of a block of `threads`.
    pub fn shared_bytes(&self, threads: usize) -> usize {
        self.shared_bytes_per_thread.saturating_mul(threads).saturating_add(self.shared_bytes)
    }

    /// The grid on a GPU, unless its choice is left to the backend.
    pub fn exact(&self) -> Option<&Grid> {
        match &self.request {
            Request::Covering(_) => None,
            Request::Exact(grid) | Request::Groups(grid) => Some(grid),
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
            Request::Groups(grid) => match cover(1).threads {
                one if one.count() == Some(1) => {
                    Grid { threads: one, elements: grid.threads.0[2].max(1), ..grid }
                }
                _ => grid,
            },
        };
        let grid = Grid {
            shared_bytes: self.shared_bytes(grid.threads.count().unwrap_or(usize::MAX)),
            ..grid
        };
        grid.check(limits)?;
        Ok(grid)
    }
}
