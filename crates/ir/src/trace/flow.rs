//! Control flow: branches, loops, and scopes that can be left early.

use std::mem;

use super::storage::Local;
use super::tracer::Known;
use super::{Stop, Traced, Tracer, Value};
use crate::{Label, Operand, Stmt};

/// A construct that is open.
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
    /// What was known before the paths parted, and on every path that has arrived.
    known: Known,
    reached: bool,
}

/// Turns divergence into `None`, and lets errors pass.
fn survived<T>(result: Traced<T>) -> Traced<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(error) => Err(error),
    }
}

impl Join {
    fn arrive(&mut self, known: &Known) {
        self.known.retain(|key, operand| known.get(key) == Some(operand));
        self.reached = true;
    }
}

impl Tracer {
    fn join(&mut self) -> Join {
        Join { result: self.new_cell("result"), known: self.known.clone(), reached: false }
    }

    fn resume(&mut self, join: Join) -> Traced<Value> {
        if !join.reached {
            return Err(Stop::Diverged);
        }
        self.known = join.known;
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
        let before = self.known.clone();
        let mut trace_side = |tracer: &mut Self, taken| {
            tracer.inside(Region::Dynamic, |tracer| {
                let value = side(tracer, taken)?;
                tracer.store_local(&join.result, &value)?;
                join.arrive(&tracer.known);
                Ok(())
            })
        };
        let (_, then) = trace_side(self, true)?;
        self.known = before;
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
        loop {
            let grown = self.grown.len();
            self.known.clear();
            let (_, stmts) = self.inside(Region::Dynamic, &mut body)?;
            // An `Option` that has been `None` so far is taken to be `None`. If the body gave it a
            // payload, that does not hold for later rounds.
            let is_result = |cell: usize| {
                let is_it =
                    |r: &Region| matches!(r, Region::Scope(s) if s.join.result.cell == cell);
                self.regions.iter().any(is_it)
            };
            if self.grown[grown..].iter().all(|&cell| cell >= outer_cells || is_result(cell)) {
                self.emit(Stmt::Loop(stmts));
                return Err(Stop::Diverged);
            }
        }
    }
}
