//! Chooses the grid of a launch, and the variant of the kernel that runs it.

use vicugna_codegen::Variant;
use vicugna_ir::ShapeId;
use vicugna_ir::pass::{Rounds, SMALL, Sizes};
use vicugna_runtime::Error;
use vicugna_runtime::backend::Plan;
use vicugna_workdiv::{Grid, Limits};

use crate::Driver;
use crate::device::Gpu;
use crate::kernel::{Compiled, Traced};

/// What each multiprocessor gets when `WorkDiv::covering` is to use as few blocks as keep a GPU busy.
const THREADS_TO_FILL: usize = 1536;
const MOST_BLOCKS_TO_FILL: usize = 12;
/// From so many elements on, `WorkDiv::covering` gives a short kernel larger blocks, as a GPU starts only about
/// one block in a nanosecond. A long kernel needs so many registers that large blocks would leave some unused.
const MANY_ELEMENTS: u64 = 1 << 20;
const MAX_SHORT_KERNEL: usize = 600;
const LARGE_BLOCK: usize = 256;

type Planned<D> = Result<(Grid, &'static Compiled<D>), Error>;

/// A launch whose grid and code are being chosen.
struct Planner<'a, D: Driver> {
    gpu: &'a Gpu<D>,
    plan: Plan,
    traced: &'a Traced<D>,
    arguments: Option<&'a [u64]>,
    longest_loop: u64,
}

impl<D: Driver> Gpu<D> {
    /// The grid for a launch, and the kernel compiled for it. `arguments` are complete. Without
    /// them, the kernel is that for arguments of a usual size.
    ///
    /// Registers never limit a block, as the compiler is told its size. Shared memory can, and a
    /// block that the user left open is then halved until it fits.
    pub fn plan(&self, plan: Plan, traced: &Traced<D>, arguments: Option<&[u64]>) -> Planned<D> {
        let Plan { work_div, placement, .. } = plan;
        let longest_loop = arguments.map_or(0, |words| traced.constants.longest_loop(words));
        let planner = Planner { gpu: self, plan, traced, arguments, longest_loop };
        let is_covering = work_div.exact().is_none();

        let mut variant = work_div.exact().map_or(Variant::COVERING, Variant::of);
        if is_covering && longest_loop >= MANY_ELEMENTS && traced.statements <= MAX_SHORT_KERNEL {
            variant.threads[2] = LARGE_BLOCK.min(self.info.limits.threads_per_block);
        }
        variant.resident_blocks = work_div.resident_blocks();
        variant.is_misaligned = placement.is_misaligned;
        variant.has_offsets = D::BINDS_ALLOCATIONS && placement.has_offsets;
        variant.shares_allocation = D::BINDS_ALLOCATIONS && placement.shares_allocation;
        loop {
            let threads = variant.threads[2];
            let smaller_helps = is_covering
                && threads > 1
                && work_div.shared_bytes(1) < work_div.shared_bytes(threads);
            match planner.with_block_of(variant) {
                Err(Error::WorkDiv { .. }) if smaller_helps => variant.threads[2] /= 2,
                planned => return planned,
            }
        }
    }
}

impl<D: Driver> Planner<'_, D> {
    fn with_block_of(&self, variant: Variant) -> Planned<D> {
        let Self { gpu, plan, traced, arguments, .. } = *self;
        let refused = |cause| Error::WorkDiv { kernel: plan.name, cause };
        let limits = self.limits(variant.threads);
        let threads = variant.threads[2];
        let cover = |len| Grid::covering(len, threads, 1, self.max_blocks(&limits, threads));
        // The block's shape goes into the code, so it is checked before the kernel's own limits.
        let mut grid = plan.work_div.resolve(&limits, cover).map_err(refused)?;

        let elements = grid.element_count().unwrap_or(usize::MAX);
        let shape = arguments.map(|words| traced.shape.choose(words, elements)).unwrap_or_default();
        let rounds = self.rounds(&mut grid, &limits, shape);
        let sizes = Sizes {
            large_params: arguments.map_or(0, |words| traced.constants.large_params(words)),
            has_large_grid: grid.element_count() >= Some(SMALL as usize / rounds.strip()),
            rounds,
        };
        let declares = D::DECLARES_SHARED_BYTES && grid.shared_bytes > 0;
        let shared_bytes = if declares { grid.shared_bytes.next_power_of_two() } else { 0 };
        let variant = Variant { shared_bytes, sizes, ..variant };
        let kernel = traced.compiled(&gpu.driver, gpu.info.limits, variant, shape)?;
        grid.check(&kernel.limits).map_err(refused)?;
        Ok((grid, kernel))
    }

    /// The device's limits for blocks of this shape.
    fn limits(&self, threads: [usize; 3]) -> Limits {
        let mut limits = self.gpu.info.limits;
        for (blocks, threads) in limits.blocks.0.iter_mut().zip(threads) {
            *blocks = (*blocks).min(self.gpu.max_threads_along_axis / threads.max(1));
        }
        limits
    }

    /// The most blocks of a covering grid.
    fn max_blocks(&self, limits: &Limits, threads: usize) -> usize {
        if !self.traced.has_cost_per_block && !self.plan.work_div.is_upper_bound() {
            return limits.blocks.0[2];
        }
        let per_multiprocessor = (THREADS_TO_FILL / threads.max(1)).clamp(1, MOST_BLOCKS_TO_FILL);
        limits.blocks.0[2].min(per_multiprocessor * self.gpu.info.accelerator.units.max(1))
    }

    /// How the loops over elements run. A covering grid is changed to one of tiles, if the kernel gains from that.
    fn rounds(&self, grid: &mut Grid, limits: &Limits, shape: ShapeId) -> Rounds {
        let in_grid = grid.element_count().unwrap_or(0) / grid.elements;
        let rounds = Rounds::of(in_grid as u64, grid.elements as u64, self.longest_loop);
        let len = self.longest_loop as usize;
        let threads = grid.threads.0[2];
        if rounds == Rounds::One
            && self.plan.work_div.exact().is_none()
            && let Some(tiles) = self.traced.tiles(len, threads, shape)
            && tiles.blocks(len, threads) <= limits.blocks.0[2]
        {
            grid.blocks.0[2] = tiles.blocks(len, threads);
            return Rounds::Tiled(tiles);
        }
        rounds
    }
}
