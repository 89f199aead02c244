//! The launches for which one piece of code is written.

use vicugna_ir::pass::{self, Assumptions, Rounds, Sizes, Unrolls};
use vicugna_ir::{Module, ValidModule};
use vicugna_workdiv::Grid;

/// The launches that generated code can run. The narrower they are, the better the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Their grids have blocks along one axis, and one element per thread.
    pub flat: bool,
    /// The threads in a block.
    pub threads: [usize; 3],
    /// The most dynamic shared memory, in a language that must declare it.
    pub shared_bytes: usize,
    /// The blocks that should fit in a multiprocessor at once, or 0 to leave that to the compiler.
    pub resident_blocks: usize,
    /// Which of their numbers may be too large for arithmetic in 32 bits.
    pub sizes: Sizes,
    /// A buffer may be aligned only as its elements are, and not to 16 bytes.
    pub is_misaligned: bool,
    /// In a language that binds buffers, one may start after the start of its binding.
    pub has_offsets: bool,
    /// In such a language, a buffer that is read may lie in one allocation with one that is written.
    pub shares_allocation: bool,
}

impl Variant {
    /// Those of `WorkDiv::covering` with a thread for each element. Small blocks fill a multiprocessor evenly.
    pub const COVERING: Self = Self {
        flat: true,
        threads: [1, 1, 128],
        shared_bytes: 0,
        resident_blocks: 0,
        sizes: Sizes { rounds: Rounds::One, ..Sizes::SMALL },
        is_misaligned: false,
        has_offsets: false,
        shares_allocation: false,
    };

    /// The class of a grid, without room for dynamic shared memory.
    pub fn of(grid: &Grid) -> Self {
        Self {
            flat: matches!((grid.blocks.0, grid.elements), ([1, 1, _], 1)),
            threads: grid.threads.0,
            ..Self::COVERING
        }
    }

    /// The number of threads in a block.
    pub fn thread_count(&self) -> usize {
        self.threads.iter().product()
    }

    /// If it `fuses`, products are fused with their sums before anything else, and so alike in all variants.
    pub(crate) fn specialize(
        self,
        module: &ValidModule,
        warp_size: usize,
        fuses: bool,
        unrolls: Unrolls,
    ) -> Module {
        let mut module = Module::clone(module);
        if fuses {
            pass::contract(&mut module);
        }
        let assumptions = Assumptions {
            threads: self.threads,
            warp_size,
            has_one_axis: self.flat,
            has_runs: !self.flat,
            sizes: self.sizes,
            folds_math: module.known.is_none(),
        };
        pass::for_gpus(&module, &assumptions, unrolls)
    }
}
