//! Rewrites of a module that keep its meaning.

mod contract;
mod merge;
mod nest;
mod propagate;
mod prune;

pub use contract::contract;
pub use prune::prune;

use crate::{Module, Position, ValidModule};

/// What one round settles lets the next see through the loops and blocks around it.
const ROUNDS: usize = 3;

/// The module for launches in which these positions are known.
///
/// It has no operation on constants alone, and few of the variables and blocks that inlining leaves.
pub fn specialize(module: &ValidModule, known: &dyn Fn(Position) -> Option<usize>) -> Module {
    let mut module = Module::clone(module);
    for _ in 0..ROUNDS {
        nest::nest(&mut module.body);
        merge::merge(&mut module.body);
        propagate::propagate(&mut module, known);
        prune(&mut module);
    }
    module
}
