//! A kernel with all that a launch of it needs.

use vicugna_ir::{Constant, Scalar, ValidModule};
use vicugna_workdiv::Grid;

/// One kernel and one launch.
#[derive(Clone, Debug)]
pub struct Case {
    /// The kernel. A failure in a loop over elements sends its element last.
    pub module: ValidModule,
    /// The division of work.
    pub grid: Grid,
    /// The threads in a warp.
    pub warp_size: usize,
    /// One for each parameter of the module.
    pub arguments: Vec<Argument>,
    /// What gangs are told: that the backend chose the grid.
    pub is_covering: bool,
    /// Whether its gangs get the optimisations of a large launch.
    pub is_as_if_large: bool,
    /// What gangs are told: that blocks may run at once.
    pub is_parallel: bool,
    /// What gangs are told: that offsets may not fit 31 bits.
    pub has_large_buffer: bool,
}

/// What a launch passes for a parameter.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A number.
    Scalar(Constant),
    /// The type of a buffer's numbers, and those that it holds before the launch.
    Buffer(Scalar, Vec<Constant>),
}
