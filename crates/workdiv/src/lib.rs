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
pub struct WorkDiv(Request);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    Covering(usize),
    Exact(Grid),
}

impl WorkDiv {
    /// Lets the backend choose a division that suits this many elements.
    pub fn covering(elements: usize) -> Self {
        Self(Request::Covering(elements))
    }

    /// Blocks per grid, threads per block and consecutive elements per thread.
    pub fn new(blocks: impl Into<Extent>, threads: impl Into<Extent>, elements: usize) -> Self {
        Self(Request::Exact(Grid { blocks: blocks.into(), threads: threads.into(), elements }))
    }

    /// The grid, unless its choice is left to the backend.
    pub fn exact(&self) -> Option<&Grid> {
        match &self.0 {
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
        let grid = match self.0 {
            Request::Covering(elements) => cover(elements),
            Request::Exact(grid) => grid,
        };
        grid.check(limits)?;
        Ok(grid)
    }
}
