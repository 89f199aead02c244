//! Control flow: branches, loops, and scopes that can be left early.

use std::collections::HashSet;
use std::mem;

use super::known::{Key, Known};
use super::storage::{Growth, Local};
use super::{Stop, Traced, Tracer, Value};
use crate::{Label, Operand, Stmt};

/// A loop is traced at most this often while its variables gain storage.
const MAX_ATTEMPTS: usize = 64;

/// A construct that is open.
#[expect(clippy::large_enum_variant, reason = "they live on one short stack")]
pub(super) enum Region {
    /// A loop, or one side of a branch that is decided at run time.
    Dynamic,
    Scope(Scope),
}

pub(super) struct Scope {
    label: Label,
    join: Join,
    /// The scope's value, if the only way out is certain to be taken.
    direct: Option<Value>,
}

/// The point where several paths meet.
struct Join {
    result: Local,
    /// Where the paths parted.
    start: usize,
    /// What any path that has arrived has stored to.
    stored: HashSet<Key>,
    reached: bool,
}

/// Turns divergence into `None`, and lets errors pass.
pub(super) fn survived<T>(result: Traced<T>) -> Traced<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(error) => Err(error),
    }
}

impl Join {
    fn arrive(&mut self, known: &Known) {
        known.add_stores(self.start, &mut self.stored);
        self.reached = true;
    }
}

impl Tracer {
    fn join(&mut self) -> Join {
        let result = self.new_cell("result");
        Join { result, start: self.known.position(), stored: HashSet::new(), reached: false }
    }

    fn resume(&mut self, join: Join) -> Traced<Value> {
        if !join.reached {
            return Err(Stop::Diverged);
        }
        self.known.undo(join.start);
        join.stored.into_iter().for_each(|key| self.known.forget(key));
        self.load_local(&join.result)
    }

    /// Runs `body` inside `region`, and returns the region and the statements that it emitted.
    fn inside(
        &mut self,
        region: Region,
        body: impl FnOnce(&mut Self) -> Traced<()>,
    ) -> Traced<(Region, Vec<Stmt>)> {
        let outer = mem::take(&mut self.module.body);
        self.regions.push(region);
        survived(body(self))?;
        let region = self.regions.pop().expect("pushed above");
        Ok((region, mem::replace(&mut self.module.body, outer)))
    }

    /// Traces `side(true)` where `condition` holds, and `side(false)` where it does not.
    pub(super) fn branch(
        &mut self,
        condition: Operand,
        mut side: impl FnMut(&mut Self, bool) -> Traced<Value>,
    ) -> Traced<Value> {
        if let Some(known) = condition.known() {
            return side(self, known != 0);
        }
        let mut join = self.join();
        let start = join.start;
        let mut trace_side = |tracer: &mut Self, taken| {
            tracer.inside(Region::Dynamic, |tracer| {
                let value = side(tracer, taken)?;
                tracer.store_local(&join.result, &value)?;
                join.arrive(&tracer.known);
                Ok(())
            })
        };
        let (_, then) = trace_side(self, true)?;
        self.known.undo(start);
        let (_, otherwise) = trace_side(self, false)?;
        self.emit(Stmt::If(condition, then, otherwise));
        self.resume(join)
    }

    /// Traces `body`, which gets the handle with which [`Self::exit`] leaves it.
    pub(super) fn scope(
        &mut self,
        body: impl FnOnce(&mut Self, usize) -> Traced<Value>,
    ) -> Traced<Value> {
        let handle = self.regions.len();
        self.labels += 1;
        let scope = Scope { label: Label(self.labels), join: self.join(), direct: None };
        let (region, mut stmts) = self.inside(Region::Scope(scope), |tracer| {
            let value = body(tracer, handle)?;
            tracer.exit(handle, value)
        })?;
        let Region::Scope(scope) = region else { unreachable!("pushed above") };
        if !scope.join.reached {
            self.module.body.append(&mut stmts);
            return scope.direct.ok_or(Stop::Diverged);
        }
        stmts.pop_if(|last| *last == Stmt::Break(scope.label));
        self.emit(Stmt::Block(scope.label, stmts));
        self.resume(scope.join)
    }

    /// Leaves a scope, giving it `value`.
    pub(super) fn exit<T>(&mut self, handle: usize, value: Value) -> Traced<T> {
        let is_certain = self.regions[handle..]
            .iter()
            .all(|region| matches!(region, Region::Scope(scope) if !scope.join.reached));
        let Region::Scope(scope) = &mut self.regions[handle] else {
            unreachable!("a scope's handle")
        };
        if is_certain {
            scope.direct = Some(value);
        } else {
            scope.join.arrive(&self.known);
            let (label, result) = (scope.label, scope.join.result.clone());
            self.store_local(&result, &value)?;
            self.emit(Stmt::Break(label));
        }
        Err(Stop::Diverged)
    }

    /// Traces a loop, which only an exit ends.
    pub(super) fn repeat<T>(&mut self, mut body: impl FnMut(&mut Self) -> Traced<()>) -> Traced<T> {
        let outer_cells = self.cells.len();
        for _ in 0..MAX_ATTEMPTS {
            let grown = self.grown.len();
            let start = self.checkpoint();
            let position = self.known.position();
            let mut carried = HashSet::new();
            self.known.loops += 1;
            let traced = self.inside(Region::Dynamic, |tracer| {
                body(tracer)?;
                tracer.known.add_stores(position, &mut carried);
                Ok(())
            });
            self.known.loops -= 1;
            let (_, stmts) = traced?;
            // An `Option` that has been `None` so far is taken to be `None`, and a reference to
            // refer to what it has so far. If the body adds to that, it must be traced again.
            if self.grown[grown..].iter().any(|growth| self.reaches_next_round(growth, outer_cells))
            {
                self.roll_back(start);
                continue;
            }
            self.known.undo(position);
            // What earlier rounds have stored is there at every exit.
            for region in &mut self.regions {
                if let Region::Scope(scope) = region {
                    scope.join.stored.extend(&carried);
                }
            }
            self.emit(Stmt::Loop(stmts));
            return Err(Stop::Diverged);
        }
        self.error("a reference in this loop refers to something new in each round; keep an index")
    }

    /// Whether the next round of a loop can see `growth`. Cells from `outer_cells` on are its own.
    fn reaches_next_round(&self, growth: &Growth, outer_cells: usize) -> bool {
        let is_result = |region: &Region| matches!(region, Region::Scope(scope) if scope.join.result.cell == growth.cell);
        // Rust ends a reference to a variable of the loop with the round.
        let is_dead = growth.referent.is_some_and(|referent| referent >= outer_cells);
        growth.cell < outer_cells && !is_dead && !self.regions.iter().any(is_result)
    }
}
