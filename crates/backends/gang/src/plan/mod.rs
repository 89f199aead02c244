//! Decides what goes into the lanes, and prepares the module for that.
#![forbid(unsafe_code)]

mod counters;
mod elements;
mod liveness;
mod prefetch;
mod shapes;

use vicugna_ir::pass::{self, Assumptions, Failures, Narrowing, Unrolls};
use vicugna_ir::{Expr, Module, Scalar, Stmt, has};
use vicugna_simd::Level;

use crate::{Source, Unsuited, Variant};
pub use elements::{ElementLoops, Role, ignores_grid};
pub use liveness::Liveness;
pub use shapes::{Shape, Shapes, runs_first};

/// What a gang is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// Consecutive threads of a block. Unless it `spans_rows`, they differ only in x.
    Threads { spans_rows: bool },
    /// Consecutive elements of a block's only thread, in the loops that allow it. If it `merges_threads`,
    /// that thread takes the elements of all that the launch asked for.
    Elements { merges_threads: bool },
}

impl Lanes {
    /// The position of the first thread of each gang in a block.
    pub fn gangs(
        self,
        [depth, height, length]: [usize; 3],
        width: usize,
    ) -> impl Iterator<Item = [u64; 3]> {
        let [depth, height, length] = match self {
            Self::Threads { spans_rows: false } => [depth, height, length],
            Self::Threads { spans_rows: true } => [1, 1, depth * height * length],
            Self::Elements { .. } => [1; 3],
        };
        let in_row =
            move |row| (0..length).step_by(width).map(move |x| [row / height, row % height, x]);
        (0..depth * height).flat_map(in_row).map(|place| place.map(|coordinate| coordinate as u64))
    }
}

/// A module that is ready to be written.
pub struct Plan {
    pub module: Module,
    pub variant: Variant,
    pub lanes: Lanes,
    /// The number of lanes, a power of two.
    pub width: usize,
    pub loops: ElementLoops,
}

impl Plan {
    pub fn new(source: &Source, variant: Variant) -> Result<Self, Unsuited> {
        let Variant { threads, warp_size, has_one_axis, has_runs, sizes, .. } = variant;
        let usual_width = usual_width(&source.module, variant.level)?;
        let thread_count: usize = threads.iter().product();
        // A math function of constants must round as it does at run time.
        let as_launched =
            Assumptions { threads, warp_size, has_one_axis, has_runs, sizes, folds_math: false };
        let plan = |module, assumptions, lanes, width, loops| {
            Self { module, variant, lanes, width, loops }.optimised(&assumptions)
        };

        let shaped = source.shape.applied(variant.shape, &source.module);
        let specialize = |assumptions: &Assumptions| {
            let mut module = pass::specialize(&shaped, assumptions);
            pass::fold_known(&mut module, assumptions);
            pass::promote(&mut module);
            if variant.has_far_rounds {
                prefetch::prefetch_later_rounds(&mut module);
            }
            pass::tidy(&mut module, assumptions);
            module
        };

        if source.ignores_grid {
            let merged = Assumptions { threads: [1; 3], has_runs: true, ..as_launched };
            let module = specialize(&merged);
            let neighbours_are_apart =
                variant.is_covering || !has_runs && thread_count >= usual_width;
            let loops = ElementLoops::find(&module, variant, neighbours_are_apart);
            if loops.are_all_independent() {
                let lanes = Lanes::Elements { merges_threads: true };
                return Ok(plan(module, merged, lanes, usual_width, loops));
            }
        }
        let module = specialize(&as_launched);
        if thread_count == 1 {
            let loops = ElementLoops::find(&module, variant, false);
            let width = if loops.by_index.is_empty() { 1 } else { usual_width };
            let lanes = Lanes::Elements { merges_threads: false };
            let in_lanes = plan(module.clone(), as_launched, lanes, width, loops);
            // A branch that folds only now can join two updates of a total.
            if in_lanes.loops.totals_hold_in(&in_lanes.module, variant) {
                return Ok(in_lanes);
            }
            return Ok(plan(module, as_launched, lanes, 1, ElementLoops::default()));
        }
        let (lanes, width) = for_threads(&module, variant, usual_width);
        Ok(plan(module, as_launched, lanes, width, ElementLoops::default()))
    }

    fn optimised(mut self, assumptions: &Assumptions) -> Self {
        let Self { module, loops, width, .. } = &mut self;
        if *width == 1 {
            pass::hoist_checks(module, Failures::AtOnce, Unrolls::Counted);
        }
        pass::lower_elements(module, assumptions.has_runs, &|index| {
            !loops.by_index.contains_key(&index)
        });
        pass::tidy(module, assumptions);
        // A narrow counter would hide that it rises from lane to lane.
        let narrowing =
            Narrowing { changes_indices: false, keeps: &|id| loops.roles.contains_key(&id) };
        pass::narrow(module, assumptions, &narrowing);
        pass::tidy(module, assumptions);
        pass::gather_checks(module);
        if *width > 1 && !loops.has_totals() {
            counters::save_counters_at_exits(module);
            pass::prune(module);
        }
        loops.forget_unused_rows(module);
        self
    }
}

/// Two registers of the kernel's widest float. Their instructions hide each other's latency.
fn usual_width(module: &Module, level: Level) -> Result<usize, Unsuited> {
    let register_bytes = match level {
        Level::Avx512 => 64,
        Level::Avx2 => 32,
        Level::Neon => 16,
        Level::Portable => return Err(Unsuited::Portable),
    };
    let is_double =
        |stmt: &Stmt| matches!(stmt, Stmt::Let(id, _) if module.values[id.0].ty == Scalar::F64);
    Ok(2 * register_bytes / if has(&module.body, &is_double) { 8 } else { 4 })
}

/// How to cut a block of several threads into gangs.
fn for_threads(module: &Module, variant: Variant, usual_width: usize) -> (Lanes, usize) {
    let [depth, height, length] = variant.threads;
    let has_rows = depth * height > 1;
    let uses_warps = has(
        &module.body,
        &|stmt| matches!(stmt, Stmt::Let(_, Expr::Collective(op, ..)) if !op.spans_block()),
    );
    if uses_warps {
        let spans_rows = has_rows && !length.is_multiple_of(variant.warp_size);
        return (Lanes::Threads { spans_rows }, variant.warp_size);
    }
    let spans_rows = has_rows && length < 8;
    let consecutive = if spans_rows { depth * height * length } else { length };
    (Lanes::Threads { spans_rows }, usual_width.min(consecutive.next_power_of_two()))
}
