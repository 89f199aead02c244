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
mod merge;
mod narrow;
mod nest;
mod propagate;
mod prune;
mod ranges;

pub use assumptions::{Assumptions, Rounds, SMALL, Sizes};
pub use contract::contract;
pub use elements::lower_elements;
pub use gather::gather_checks;
pub use hoist::{Failures, hoist_checks};
pub use narrow::{Narrowing, narrow};
pub use prune::prune;

use crate::{Module, Position, ValidModule};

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
pub fn specialize(module: &ValidModule, assumptions: &Assumptions) -> Module {
    let mut module = Module::clone(module);
    simplify(&mut module, &|position| assumptions.known(position), assumptions.folds_math);
    flatten::flatten(&mut module);
    tidy(&mut module, assumptions);
    narrow::settle(&mut module, assumptions);
    tidy(&mut module, assumptions);
    module
}

/// [`specialize`], and every pass that a GPU gains from.
pub fn for_gpus(original: &ValidModule, assumptions: &Assumptions) -> Module {
    let mut module = specialize(original, assumptions);
    if assumptions.sizes.rounds == Rounds::One {
        elements::run_once(&mut module, original);
    }
    // With few rounds, a fast copy of a loop over elements would not pay.
    if assumptions.sizes.rounds == Rounds::Many {
        lower_elements(&mut module, assumptions.has_runs, &|_| true);
        tidy(&mut module, assumptions);
        narrow::settle(&mut module, assumptions);
        tidy(&mut module, assumptions);
    }
    hoist_checks(&mut module, Failures::MayWait);
    lower_elements(&mut module, assumptions.has_runs, &|_| true);
    tidy(&mut module, assumptions);
    narrow::settle(&mut module, assumptions);
    tidy(&mut module, assumptions);
    gather_checks(&mut module);
    narrow(&mut module, assumptions, &Narrowing { changes_indices: true, keeps: &|_| false });
    tidy(&mut module, assumptions);
    module
}
