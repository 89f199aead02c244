//! Rewrites of a module that keep its meaning.
//!
//! They keep every check that could fail, and a thread still reports the first that does. Only what it
//! has written by then may change, and the runtime poisons that.

mod assumptions;
mod builder;
mod contract;
mod elements;
mod flatten;
mod gather;
mod hoist;
mod known;
mod merge;
mod narrow;
mod nest;
mod promote;
mod propagate;
mod prune;
mod ranges;
mod tiles;
mod totals;

pub use assumptions::{Assumptions, Rounds, SMALL, Sizes};
pub use builder::Builder;
pub use contract::contract;
pub use elements::{is_element_loop, lower_elements};
pub use gather::gather_checks;
pub use hoist::{Failures, Unrolls, hoist_checks};
pub use known::fold_known;
pub use narrow::{Narrowing, narrow};
pub use promote::promote;
pub use prune::prune;
pub use tiles::{Tileable, Tiles};

use crate::{Module, Position};

/// What one round settles lets the next see through the loops and blocks around it.
const ROUNDS: usize = 3;

/// Removes operations on constants alone, and most of the variables and blocks that inlining leaves.
pub(crate) fn simplify(
    module: &mut Module,
    known: &dyn Fn(Position) -> Option<usize>,
    folds_math: bool,
) {
    for _ in 0..ROUNDS {
        nest::nest(&mut module.body);
        merge::merge(&mut module.body);
        propagate::propagate(module, known, folds_math);
        prune(module);
    }
}

/// Folds what a pass has made constant, and removes what it has made unused.
pub fn tidy(module: &mut Module, assumptions: &Assumptions) {
    nest::nest(&mut module.body);
    propagate::propagate(module, &|position| assumptions.known(position), assumptions.folds_math);
    prune(module);
}

/// The module for the launches that meet `assumptions`, without the checks that those settle.
pub fn specialize(module: &Module, assumptions: &Assumptions) -> Module {
    let mut module = module.clone();
    simplify(&mut module, &|position| assumptions.known(position), assumptions.folds_math);
    flatten::flatten(&mut module);
    tidy(&mut module, assumptions);
    narrow::settle(&mut module, assumptions);
    tidy(&mut module, assumptions);
    module
}

/// [`specialize`], and every pass that a GPU gains from.
pub fn for_gpus(original: &Module, assumptions: &Assumptions, unrolls: Unrolls) -> Module {
    let mut module = specialize(original, assumptions);
    match assumptions.sizes.rounds {
        Rounds::One => elements::unroll(&mut module, original, |builder| {
            vec![elements::place_in_grid(builder).0]
        }),
        Rounds::Tiled(tiles) => elements::unroll(&mut module, original, |builder| {
            tiles.elements(builder, assumptions.threads[2])
        }),
        Rounds::Any | Rounds::Many => {}
    }
    fold_known(&mut module, assumptions);
    promote(&mut module);
    totals::join_totals(&mut module, assumptions);
    // With few rounds, a fast copy of a loop over elements would not pay.
    if assumptions.sizes.rounds == Rounds::Many {
        lower_elements(&mut module, assumptions.has_runs, &|_| true);
        tidy(&mut module, assumptions);
        narrow::settle(&mut module, assumptions);
        tidy(&mut module, assumptions);
    }
    // The only loop of a kernel with strips is that of its last few threads.
    if assumptions.sizes.rounds.strip() == 1 {
        hoist_checks(&mut module, Failures::MayWait, unrolls);
    }
    lower_elements(&mut module, assumptions.has_runs, &|_| true);
    tidy(&mut module, assumptions);
    narrow::settle(&mut module, assumptions);
    tidy(&mut module, assumptions);
    gather_checks(&mut module);
    narrow(&mut module, assumptions, &Narrowing { changes_indices: true, keeps: &|_| false });
    tidy(&mut module, assumptions);
    module
}
