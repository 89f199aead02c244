//! Moves the checks of a stretch of code to its start, and makes them one branch.
//!
//! The reads that follow can then be in flight together, and a short branch with no check left in it
//! becomes a predicate.

use std::collections::HashSet;

use super::builder::Builder;
use crate::{BinaryOp, Expr, Module, Operand, Scalar, Stmt, ValueId, VariableId, walk, walk_uses};

/// The most checks in one branch. The index of each takes a register until its access.
const MAX_CHECKS: usize = 12;
/// The most statements of a branch that checks can pass, or leave.
const MAX_PASSED: usize = 24;

/// Gathers the checks of every stretch that has no loop, exit or collective operation.
pub fn gather_checks(module: &mut Module) {
    Builder::rewrite(module, gather);
}

fn gather(builder: &mut Builder<'_>, body: Vec<Stmt>) -> Vec<Stmt> {
    builder.list(|builder| {
        let mut stretch = Stretch::default();
        for mut stmt in body {
            if stmt.as_check().is_none() {
                for inner in stmt.bodies_mut() {
                    *inner = gather(builder, std::mem::take(inner));
                }
            }
            for stmt in lift_check(builder, stmt) {
                stretch.push(builder, stmt);
            }
        }
        stretch.finish(builder);
    })
}

fn is_harmless(module: &Module, stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let(_, Expr::Load(_, index)) => index.known().is_some(),
        Stmt::Let(id, expr) => expr.is_harmless(module.values[id.0].ty),
        _ => false,
    }
}

/// Whether `body` is short, always comes to its end, and does nothing that a failure does not undo.
fn can_be_passed(body: &[Stmt]) -> bool {
    let mut count = 0;
    let mut is_plain = true;
    walk(body, &mut |stmt| {
        count += 1;
        is_plain &= match stmt {
            Stmt::Let(_, expr) => !expr.has_effect(),
            Stmt::Store(..) | Stmt::Write(..) | Stmt::Prefetch(_) | Stmt::If(..) => true,
            _ => false,
        };
    });
    is_plain && count <= MAX_PASSED
}

/// `if a { check(b); rest }` as `check(a && b); if a { rest }`, or any other statement as it is.
fn lift_check(builder: &mut Builder<'_>, stmt: Stmt) -> Vec<Stmt> {
    if stmt.as_check().is_some() {
        return vec![stmt];
    }
    let Stmt::If(guard, mut then, mut otherwise) = stmt else { return vec![stmt] };
    builder.list(|builder| {
        for (arm, is_taken_if) in [(&mut then, true), (&mut otherwise, false)] {
            let prefix = arm.iter().take_while(|stmt| is_harmless(builder.module, stmt)).count();
            let Some(check) = arm.get(prefix).and_then(Stmt::as_check) else { continue };
            if prefix > MAX_PASSED || !can_be_passed(&arm[prefix + 1..]) {
                continue;
            }
            builder.out.extend_from_slice(&arm[..prefix]);
            let is_taken = builder.is(guard, is_taken_if);
            let fails = builder.is(check.condition, check.fails_if);
            let fails = builder.binary(BinaryOp::And, is_taken, fails);
            builder.out.push(Stmt::If(fails, check.failure.to_vec(), Vec::new()));
            arm.drain(..=prefix);
        }
        builder.out.push(Stmt::If(guard, then, otherwise));
    })
}

/// Statements whose checks can all run before the others.
#[derive(Default)]
struct Stretch {
    checks: Vec<Stmt>,
    others: Vec<Stmt>,
    /// The values that cannot be computed before the checks.
    late: HashSet<ValueId>,
    stored: HashSet<VariableId>,
}

impl Stretch {
    fn push(&mut self, builder: &mut Builder<'_>, stmt: Stmt) {
        let alone = std::slice::from_ref(&stmt);
        let is_check = stmt.as_check().is_some();
        if !is_check && !can_be_passed(alone) {
            self.finish(builder);
            return builder.out.push(stmt);
        }
        let mut is_late = false;
        walk_uses(alone, &mut |id| is_late |= self.late.contains(&id));
        if is_check {
            if is_late || self.checks.len() == MAX_CHECKS {
                self.finish(builder);
            }
            return self.checks.push(stmt);
        }
        if let Stmt::Let(id, expr) = &stmt {
            let is_changed =
                matches!(expr, Expr::Load(variable, _) if self.stored.contains(variable));
            if is_late || is_changed || !is_harmless(builder.module, &stmt) {
                self.late.insert(*id);
            }
        }
        walk(alone, &mut |stmt| {
            if let Stmt::Store(variable, ..) = stmt {
                self.stored.insert(*variable);
            }
        });
        self.others.push(stmt);
    }

    /// Writes the stretch, and starts the next.
    fn finish(&mut self, builder: &mut Builder<'_>) {
        let Self { checks, mut others, .. } = std::mem::take(self);
        let mut needed = HashSet::new();
        walk_uses(&checks, &mut |id| _ = needed.insert(id));
        let is_needed = |stmt: &Stmt, needed: &HashSet<_>| matches!(stmt, Stmt::Let(id, _) if needed.contains(id));
        for stmt in others.iter().rev() {
            if is_needed(stmt, &needed) {
                walk_uses(std::slice::from_ref(stmt), &mut |id| _ = needed.insert(id));
            }
        }
        let early: Vec<_> = others.extract_if(.., |stmt| is_needed(stmt, &needed)).collect();
        let is_test = |stmt: &&Stmt| matches!(stmt, Stmt::Let(id, expr) if expr.is_pure() && builder.module.values[id.0].ty == Scalar::Bool);
        let tests = early.iter().filter(is_test).cloned().collect();
        builder.out.extend(early);
        write_as_one(builder, checks, tests);
        builder.out.append(&mut others);
    }
}

/// `tests` define the conditions of `checks`. The path of a failure repeats them, so that their
/// outcomes need not be kept apart.
fn write_as_one(builder: &mut Builder<'_>, mut checks: Vec<Stmt>, mut tests: Vec<Stmt>) {
    if checks.len() < 2 {
        return builder.out.append(&mut checks);
    }
    let mut any_fails = Operand::from(false);
    let mut last_failure = Vec::new();
    for check in checks.iter().filter_map(Stmt::as_check) {
        let fails = builder.is(check.condition, check.fails_if);
        any_fails = builder.binary(BinaryOp::Or, any_fails, fails);
        last_failure = check.failure.to_vec();
    }
    // If no earlier check has failed, the last one has.
    checks.pop();
    tests.append(&mut checks);
    tests.append(&mut last_failure);
    builder.rename(&mut tests);
    builder.out.push(Stmt::If(any_fails, tests, Vec::new()));
}
