//! Which loops are unrolled. That keeps small arrays in registers, but a device's compiler needs
//! time for every copy, so the copies have a budget.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::syntax::Expr;
use super::{Traced, Tracer};
use crate::Stmt;

/// The most rounds of a loop that is unrolled.
pub(super) const MAX_ROUNDS: usize = 32;
/// The most that one loop may cost when it is unrolled, with the loops inside it.
const LOOP_BUDGET: usize = 10_000;
/// Once a kernel has cost this much, a loop may cost only [`SMALL_LOOP_BUDGET`].
const KERNEL_BUDGET: usize = 60_000;
const SMALL_LOOP_BUDGET: usize = 250;
/// An operation costs 1. A branch takes a compiler far longer.
const BRANCH_COST: usize = 16;

#[derive(Default)]
pub(super) struct Unrolling {
    /// The cost of the statements so far.
    cost: usize,
    /// A hash of the calls and statements that lead to the expression that is being traced.
    path: u64,
    /// The paths of the loops that have proved too costly, and are not tried again.
    too_costly: HashSet<u64>,
}

impl Unrolling {
    pub fn count(&mut self, stmt: &Stmt) {
        self.cost += match stmt {
            // Nearly all of these go once the variables are in registers.
            Stmt::Store(..) | Stmt::Let(_, crate::Expr::Load(..)) => 0,
            Stmt::If(..) | Stmt::Loop(_) => BRANCH_COST,
            _ => 1,
        };
    }

    /// Extends the path by `expr`, and returns the old one for [`Self::leave`].
    pub fn enter(&mut self, expr: &Expr) -> u64 {
        let step = (self.path, std::ptr::from_ref(expr).addr());
        std::mem::replace(&mut self.path, BuildHasherDefault::<DefaultHasher>::new().hash_one(step))
    }

    pub fn leave(&mut self, outer: u64) {
        self.path = outer;
    }
}

/// A point of the trace to which the tracer can go back.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    emitted: usize,
    known: usize,
    cost: usize,
}

impl Tracer {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        let emitted = self.module.body.len();
        Checkpoint { emitted, known: self.known.position(), cost: self.unrolling.cost }
    }

    /// Takes back what has been emitted since `checkpoint`, in the same list of statements.
    pub(super) fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.module.body.truncate(checkpoint.emitted);
        self.known.undo(checkpoint.known);
        self.unrolling.cost = checkpoint.cost;
    }

    /// Traces `round` for each of `0..=last`, and returns true. If that proves too costly, it takes
    /// back what it has emitted and returns false.
    pub(super) fn unroll(
        &mut self,
        last: i128,
        mut round: impl FnMut(&mut Self, usize) -> Traced<()>,
    ) -> Traced<bool> {
        let Unrolling { cost: start, path, ref too_costly } = self.unrolling;
        if last >= MAX_ROUNDS as i128 || too_costly.contains(&path) {
            return Ok(false);
        }
        let rounds = last as usize + 1;
        let budget = if start < KERNEL_BUDGET { LOOP_BUDGET } else { SMALL_LOOP_BUDGET };
        let checkpoint = self.checkpoint();
        for done in 1..=rounds {
            round(self, done - 1)?;
            let expected = (self.unrolling.cost - start) / done * rounds;
            if expected > budget && done < rounds {
                self.roll_back(checkpoint);
                self.unrolling.too_costly.insert(path);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
