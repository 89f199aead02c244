//! Keeps a loop's counter the same in all active lanes, though they leave it in different rounds.
//!
//! Each exit saves the counter in a second variable, from which it is restored after the loop. Lanes
//! that have left then do not need the counter itself, so it stays one scalar.

use std::collections::HashMap;

use vicugna_ir::{BinaryOp, Expr, Label, Module, Operand, Stmt, ValueId, VariableId, walk};

pub fn save_counters_at_exits(module: &mut Module) {
    let mut body = std::mem::take(&mut module.body);
    rewrite(module, &mut body);
    module.body = body;
}

fn rewrite(module: &mut Module, body: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(body) {
        stmt.bodies_mut().into_iter().for_each(|inner| rewrite(module, inner));
        let mut restores = Vec::new();
        if let Stmt::Block(label, inner) = &mut stmt
            && let [Stmt::Loop(round)] = &mut inner[..]
            && !matches!(round.first(), Some(Stmt::Let(_, Expr::Element(_))))
        {
            for (counter, like) in counters(module, round) {
                module.variables.push(module.variables[counter.0].clone());
                let saved = VariableId(module.variables.len() - 1);
                before_exits(round, *label, &mut || copy(module, counter, saved, like));
                restores.extend(copy(module, saved, counter, like));
            }
        }
        body.push(stmt);
        body.append(&mut restores);
    }
}

/// The integers of one element to which each round adds a constant, each with one of its values.
fn counters(module: &Module, round: &[Stmt]) -> Vec<(VariableId, ValueId)> {
    let mut definitions = HashMap::new();
    walk(round, &mut |stmt| {
        if let Stmt::Let(id, expr) = stmt {
            definitions.insert(Operand::Value(*id), expr);
        }
    });
    let counter = |stmt: &Stmt| {
        let Stmt::Store(variable, index, value @ Operand::Value(id)) = *stmt else { return None };
        let Expr::Binary(BinaryOp::Add | BinaryOp::Sub, before, Operand::Constant(step)) =
            **definitions.get(&value)?
        else {
            return None;
        };
        let is_counter = **definitions.get(&before)? == Expr::Load(variable, index);
        (is_counter && step.ty().is_integer() && module.variables[variable.0].len == 1)
            .then_some((variable, id))
    };
    round.iter().filter_map(counter).collect()
}

/// The statements that copy one variable to another. The value between them is described as `like` is.
fn copy(module: &mut Module, from: VariableId, to: VariableId, like: ValueId) -> [Stmt; 2] {
    module.values.push(module.values[like.0].clone());
    let value = ValueId(module.values.len() - 1);
    [
        Stmt::Let(value, Expr::Load(from, 0usize.into())),
        Stmt::Store(to, 0usize.into(), Operand::Value(value)),
    ]
}

fn before_exits(body: &mut Vec<Stmt>, label: Label, stmts: &mut impl FnMut() -> [Stmt; 2]) {
    body.iter_mut().flat_map(Stmt::bodies_mut).for_each(|inner| before_exits(inner, label, stmts));
    if let Some(exit) = body.pop_if(|last| *last == Stmt::Break(label)) {
        body.extend(stmts());
        body.push(exit);
    }
}
