//! Grids as dispatches. A dispatch has few workgroups along each axis, so the blocks along x are
//! folded into z.

use vicugna_workdiv::{Grid, WorkDivError};

use crate::Variant;

/// A grid in the form that a shader takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// The workgroups along x, y and z.
    pub groups: [u32; 3],
    /// The end of the struct `Launch`.
    pub words: [u64; Self::FIELDS.len()],
}

impl Dispatch {
    /// Each line is a word. The compiler cannot know that `zero` is.
    pub(super) const FIELDS: [&str; 5] = [
        "elements: u64,",
        "blocks_x: u32, blocks_y: u32,",
        "blocks_z: u32, shared_bytes: u32,",
        "folds: u32, fold_width: u32,",
        "zero: u64,",
    ];

    /// For a grid that is not empty, and that has at most `max_groups` blocks along y and fewer
    /// than 2³¹ along x.
    pub fn new(grid: &Grid, max_groups: usize) -> Result<Self, WorkDivError> {
        let [z, y, x] = grid.blocks.0;
        let folds = x.div_ceil(max_groups);
        let limit = max_groups / folds;
        if z > limit {
            return Err(WorkDivError::Limit { what: "blocks along z", asked: z, limit });
        }
        let (width, pair) =
            (x.div_ceil(folds), |low: usize, high: usize| (low | high << 32) as u64);
        Ok(Self {
            groups: [width, y, z * folds].map(|count| count as u32),
            words: [
                grid.elements as u64,
                pair(x, y),
                pair(z, grid.shared_bytes),
                pair(folds, width),
                0,
            ],
        })
    }

    /// The position of the block that the workgroup `group` runs. It may lie past the grid's end in x.
    pub(super) fn block(variant: Variant) -> &'static str {
        if variant.flat {
            "vec3(group.z * launch.fold_width + group.x, 0u, 0u)"
        } else {
            "vec3(group.z % launch.folds * launch.fold_width + group.x, group.y, group.z / launch.folds)"
        }
    }
}
