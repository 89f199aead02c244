//! Removes what no effect depends on. Tracing leaves much of that: it stores to every variable,
//! and reads every field of a struct.

use std::collections::{HashMap, HashSet};

use crate::{Expr, Module, Operand, Stmt, ValueId, VariableId, walk};

/// Removes the statements that no effect depends on.
pub fn prune(module: &mut Module) {
    // Removing an empty `if` can make its condition dead in turn.
    loop {
        let live = Live::find(&module.body);
        if !live.sweep(&mut module.body) {
            break;
        }
    }
}

#[derive(Default)]
struct Live {
    values: HashSet<ValueId>,
    /// The indices at which each variable is read; `None` is one computed at run time.
    loads: HashMap<VariableId, HashSet<Option<i128>>>,
}

impl Live {
    fn find(body: &[Stmt]) -> Self {
        let mut pending = Vec::new();
        walk(body, &mut |stmt| pending.push(stmt));
        // Backwards, one pass finds everything but what a loop carries round.
        pending.reverse();
        let mut live = Self::default();
        loop {
            let before = pending.len();
            pending.retain(|stmt| {
                let needed = live.needs(stmt);
                if needed {
                    live.mark_inputs(stmt);
                }
                !needed
            });
            if pending.len() == before {
                return live;
            }
        }
    }

    fn needs(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Let(id, expr) => expr.has_effect() || self.values.contains(id),
            Stmt::Store(variable, index, _) => self.loads.get(variable).is_some_and(|read| {
                index.known().is_none() || read.contains(&None) || read.contains(&index.known())
            }),
            Stmt::If(_, then, otherwise) => !then.is_empty() || !otherwise.is_empty(),
            _ => true,
        }
    }

    fn mark_inputs(&mut self, stmt: &Stmt) {
        if let Stmt::Let(_, Expr::Load(variable, index)) = stmt {
            self.loads.entry(*variable).or_default().insert(index.known());
        }
        for operand in stmt.operands() {
            if let Operand::Value(id) = operand {
                self.values.insert(id);
            }
        }
    }

    /// Returns whether anything was removed.
    fn sweep(&self, body: &mut Vec<Stmt>) -> bool {
        let before = body.len();
        body.retain(|stmt| self.needs(stmt));
        let mut removed = body.len() != before;
        for stmt in body {
            removed |= match stmt {
                Stmt::If(_, then, otherwise) => self.sweep(then) | self.sweep(otherwise),
                Stmt::Block(_, body) | Stmt::Loop(body) => self.sweep(body),
                _ => false,
            };
        }
        removed
    }
}
