//! Statements that hold a barrier, which WGSL wants every thread of the block to reach.
//!
//! So all threads pass through all of them, also those that have returned, failed or taken another
//! branch. Such a thread has a goal in `exit`, and skips all else until it gets there. A loop goes
//! on until a vote finds no thread that still runs it.

use std::collections::HashMap;

use vicugna_ir::{Collective, Expr, Stmt, has, walk_uses};

use super::Writer;
use super::expr::type_name;
use super::flow::exit_to;
use crate::source::is_trivial;

/// Above the exit of any block.
const FIRST_BRANCH: usize = 1_000_000_000;

/// Whether a statement is written as a barrier. WGSL has no other fence.
pub fn is_barrier(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let(_, Expr::Collective(op, ..)) => op.spans_block(),
        stmt => matches!(stmt, Stmt::Fence(_)),
    }
}

impl Writer<'_> {
    /// Whether the whole block must pass through `body`. Only the vote of a loop tells the threads
    /// that another has failed.
    pub(super) fn cooperates(&self, body: &[Stmt]) -> bool {
        has(body, &|stmt| {
            is_barrier(stmt) || matches!(stmt, Stmt::Loop(body) if self.taint.can_strand(body))
        })
    }

    pub(super) fn cooperative(&mut self, mut body: &[Stmt]) {
        while let [first, ..] = body {
            let together = body.iter().position(|stmt| self.cooperates(std::slice::from_ref(stmt)));
            let alone = self.shallow_len(&body[..together.unwrap_or(body.len())]);
            if alone == 0 {
                self.together(first);
            } else {
                self.masked(&body[..alone]);
            }
            body = &body[alone.max(1)..];
        }
    }

    /// Writes statements that only the running threads do.
    fn masked(&mut self, body: &[Stmt]) {
        let mut uses = HashMap::new();
        walk_uses(body, &mut |id| *uses.entry(id).or_default() += 1);
        for stmt in body {
            if let Stmt::Let(id, expr) = stmt
                && !is_trivial(expr)
                && self.source.uses[id.0] > uses.get(id).copied().unwrap_or(0)
            {
                self.hoisted.insert(*id);
                let (name, ty) = (self.source.declare(*id), self.module.values[id.0].ty);
                self.line(format!("var {name}: {};", type_name(ty)));
            }
        }
        if body.iter().all(|stmt| matches!(stmt, Stmt::Let(_, expr) if is_trivial(expr))) {
            return self.body(body);
        }
        self.source.open("if exit == 0u");
        if has(body, &|stmt| matches!(stmt, Stmt::Break(_) | Stmt::Fail(..))) {
            self.once(Vec::new(), body);
        } else {
            self.body(body);
        }
        self.source.close();
    }

    fn together(&mut self, stmt: &Stmt) {
        if self.memory.orders_storage(stmt) {
            self.line("storageBarrier();");
        }
        match stmt {
            Stmt::Let(id, Expr::Collective(Collective::BarrierCount, vote, _)) => {
                self.bind(*id, &format!("block_count(exit == 0u && {})", self.operand(vote[0])));
            }
            Stmt::If(condition, then, otherwise) => {
                let waits = FIRST_BRANCH + self.count();
                let condition = self.operand(*condition);
                self.line(format!("if exit == 0u && !{condition} {{ exit = {waits}u; }}"));
                self.cooperative(then);
                if !otherwise.is_empty() {
                    self.line(format!("if exit == 0u || exit == {waits}u {{ exit ^= {waits}u; }}"));
                    self.cooperative(otherwise);
                }
                self.line(format!("if exit == {waits}u {{ exit = 0u; }}"));
            }
            Stmt::Block(label, body) => {
                self.cooperative(body);
                self.line(format!("if exit == {}u {{ exit = 0u; }}", exit_to(*label)));
            }
            Stmt::Loop(body) => {
                self.source.open("while block_goes_on()");
                self.cooperative(body);
                self.source.close();
            }
            _ => self.line("workgroupBarrier();"),
        }
    }
}
