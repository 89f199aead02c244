//! What a specialised module may take for granted about its launches.

use super::Tiles;
use crate::Position;

/// A size below this is small. A sum of a few small numbers fits 32 bits.
pub const SMALL: u64 = 1 << 30;

/// Which numbers of a launch may not be [`SMALL`], and how its loops compare with its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sizes {
    /// A bit for each such parameter of type `u64`. Those after the 64th all count as large.
    pub large_params: u64,
    /// Whether the product of blocks, threads and elements may be large.
    pub has_large_grid: bool,
    /// The rounds of its loops over elements.
    pub rounds: Rounds,
}

/// How many rounds a thread has in the loops over elements whose lengths are parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounds {
    /// At most one: the grid has a thread for each element, and no runs.
    One,
    /// The kernel is [`Tileable`](super::Tileable), and the grid is a flat one with a block for each tile.
    Tiled(Tiles),
    /// Nothing is known.
    Any,
    /// Probably so many that the loop is worth unrolling.
    Many,
}

impl Rounds {
    /// For a grid with so many threads and consecutive elements for each, and the length of the longest loop.
    pub fn of(threads: u64, run: u64, longest_loop: u64) -> Self {
        match longest_loop.div_ceil(threads.max(1)) {
            0 | 1 if run == 1 => Self::One,
            8.. if run == 1 => Self::Many,
            _ => Self::Any,
        }
    }

    /// The elements that tiles give each thread, or 1 without tiles.
    pub fn strip(self) -> usize {
        if let Self::Tiled(tiles) = self { tiles.strip } else { 1 }
    }
}

impl Sizes {
    /// None is large.
    pub const SMALL: Self = Self { large_params: 0, has_large_grid: false, rounds: Rounds::Any };
}

/// What holds for every launch of a specialised module.
#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    /// The threads in a block.
    pub threads: [usize; 3],
    /// The threads in a warp.
    pub warp_size: usize,
    /// Whether all blocks lie along x.
    pub has_one_axis: bool,
    /// Whether a thread may take several consecutive elements at once.
    pub has_runs: bool,
    /// Which numbers may be large.
    pub sizes: Sizes,
    /// Whether a math function of constants may be rounded otherwise than at run time.
    pub folds_math: bool,
}

impl Assumptions {
    /// The value of a position, if it is a constant.
    pub(super) fn known(&self, position: Position) -> Option<usize> {
        match position {
            Position::Block(0 | 1) if self.has_one_axis => Some(0),
            Position::Blocks(0 | 1) if self.has_one_axis => Some(1),
            Position::Elements if !self.has_runs => Some(1),
            Position::Thread(axis) if self.threads[axis] == 1 => Some(0),
            Position::Threads(axis) => Some(self.threads[axis]),
            Position::WarpSize => Some(self.warp_size),
            _ => None,
        }
    }

    /// The greatest value of a position.
    pub(super) fn most(&self, position: Position) -> u64 {
        let in_block = self.threads.iter().product::<usize>() * self.sizes.rounds.strip();
        match position {
            Position::Thread(axis) => self.threads[axis] as u64 - 1,
            Position::DynamicSharedBytes => SMALL,
            _ if self.sizes.has_large_grid => u64::MAX,
            Position::Block(_) | Position::Blocks(_) | Position::Elements => {
                SMALL / in_block as u64
            }
            Position::Threads(_) | Position::WarpSize => SMALL,
        }
    }
}
