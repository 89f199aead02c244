//! Takes the checks out of counted loops. A device's compiler does not unroll a loop with several
//! exits, nor keep a value of memory in a register across one.
//!
//! An innermost loop gets a fast copy in front of it. The copy runs the rounds that are known to pass
//! the checks, and so needs none. The original does whatever is left, which is usually only to find
//! that it has ended. If a check could fail, it runs all the rounds, and so fails where it always did.

mod lines;

use std::collections::{BTreeSet, HashSet};

use super::SMALL;
use super::builder::Builder;
use crate::{
    BinaryOp, Expr, Label, Module, Operand, Scalar, Stmt, ValueId, VariableId, has, size, walk,
};
use lines::{Line, Lines};

/// A longer loop is not copied. Its checks are a small part of it.
const MAX_STATEMENTS: usize = 600;
/// The rounds in one of an unrolled loop, a power of two, and the most statements that each may have.
const COPIES: i128 = 4;
const MAX_UNROLLED: usize = 64;
const MAX_SHORT_ROUNDS: i128 = 32;

/// What becomes of the checks that depend on data, in a loop that only reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failures {
    /// They stay exits.
    AtOnce,
    /// One that fails only ends its round and sets a flag. The original loop then starts again.
    MayWait,
}

/// Which loops the compiler that follows unrolls by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrolls {
    /// Those with one exit and a constant step.
    Counted,
    /// Only those with a small constant count.
    Short,
}

/// Gives each innermost counted loop a copy without checks.
pub fn hoist_checks(module: &mut Module, failures: Failures, unrolls: Unrolls) {
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| {
            if let Stmt::Loop(body) = &stmt
                && can_be_copied(body)
            {
                write_fast_copy(builder, body, failures, unrolls);
            }
            builder.out.push(stmt);
        })
    });
}

fn can_be_copied(body: &[Stmt]) -> bool {
    // Threads that meet in a loop must all be in the same copy.
    let is_obstacle = |stmt: &Stmt| {
        matches!(
            stmt,
            Stmt::Loop(_) | Stmt::Fence(_) | Stmt::Let(_, Expr::Collective(..) | Expr::Element(_))
        )
    };
    size(body) <= MAX_STATEMENTS && !has(body, &is_obstacle)
}

/// Appends the fast copy, if that gains anything. If not, it appends only values that nothing uses.
fn write_fast_copy(
    builder: &mut Builder<'_>,
    body: &[Stmt],
    failures: Failures,
    unrolls: Unrolls,
) -> Option<()> {
    let mut lines = Lines::find(builder, body);
    let mut copy = body.to_vec();
    let mut bounds = Vec::new();
    copy.retain(|stmt| {
        let rounds = as_exit(stmt)
            .and_then(|(condition, stays_if)| lines.rounds_while(builder, condition, stays_if));
        bounds.extend(rounds);
        rounds.is_none()
    });
    let exits = bounds.len();
    let rounds = bounds.into_iter().reduce(|a, b| builder.binary(BinaryOp::Min, a, b))?;
    let rounds = builder.with_number(BinaryOp::Min, rounds, SMALL.into());
    lines.set_rounds(builder, rounds);

    let mut provisos = Vec::new();
    remove_checks(builder, &mut lines, &mut copy, false, &mut provisos);
    let failures_wait =
        failures == Failures::MayWait && can_start_again(builder.module, &lines, &copy);
    // A compiler cannot count the rounds of a loop whose step is not a constant.
    let is_counted = exits == 1
        && lines.counters.iter().any(|counter| counter.1.slope.known().is_some())
        && (unrolls == Unrolls::Counted || size(&copy) > MAX_UNROLLED || is_short(body));
    if provisos.is_empty() && is_counted && !failures_wait {
        return None;
    }
    let replaced = lines.replaced(builder);
    provisos.extend(replaced.iter().map(|(_, line)| line.proviso));
    let all_pass =
        provisos.into_iter().fold(true.into(), |a, b| builder.binary(BinaryOp::And, a, b));
    let rounds = builder.select(all_pass, rounds, 0usize.into());
    remove(
        &mut copy,
        &|stmt| matches!(stmt, Stmt::Let(id, _) if replaced.iter().any(|it| it.0 == *id)),
    );

    // A GPU's compiler unrolls only the plainest loops by itself.
    let is_unrolled = failures == Failures::MayWait
        && (failures_wait || !is_counted)
        && size(&copy) <= MAX_UNROLLED;
    let copies = if is_unrolled { COPIES } else { 1 };
    let rounds = builder.with_number(BinaryOp::And, rounds, -copies);
    let restart = failures_wait.then(|| defer_failures(builder, &mut copy));
    let counter = builder.variable("round", 0usize.into());
    let done = builder.label();
    let fast = builder.list(|builder| {
        let first = builder.load(counter);
        let has_more = builder.binary(BinaryOp::Lt, first, rounds);
        builder.out.push(Stmt::If(has_more, Vec::new(), vec![Stmt::Break(done)]));
        let next = builder.with_number(BinaryOp::Add, first, copies);
        builder.store(counter, next);
        for offset in 0..copies {
            write_round(builder, first, offset, &replaced, &copy);
        }
    });
    builder.out.push(Stmt::Block(done, vec![Stmt::Loop(fast)]));
    builder.out.extend(restart.into_iter().flatten());
    Some(())
}

/// Appends a copy of `body`, in which the `replaced` values are computed for the round `first + offset`.
/// So they are right even after a round that was cut short.
fn write_round(
    builder: &mut Builder<'_>,
    first: Operand,
    offset: i128,
    replaced: &[(ValueId, Line)],
    body: &[Stmt],
) {
    let mut copy = builder.list(|builder| {
        for (id, line) in replaced {
            let round = builder.cast(first, builder.type_of(line.slope));
            let rise = builder.binary(BinaryOp::Mul, round, line.slope);
            let value = builder.binary(BinaryOp::Add, line.start, rise);
            let further = builder.with_number(BinaryOp::Mul, line.slope, offset);
            let value = builder.binary(BinaryOp::Add, value, further);
            builder.alias(*id, value);
        }
        builder.out.extend_from_slice(body);
    });
    builder.rename(&mut copy);
    builder.out.append(&mut copy);
}

/// Whether a loop goes on only while something is below a small constant.
fn is_short(body: &[Stmt]) -> bool {
    body.windows(2).any(|pair| {
        matches!(pair[0], Stmt::Let(_, Expr::Binary(BinaryOp::Lt, _, Operand::Constant(bound)))
            if bound.as_integer() <= MAX_SHORT_ROUNDS && as_exit(&pair[1]).is_some())
    })
}

fn remove(body: &mut Vec<Stmt>, is_removed: &impl Fn(&Stmt) -> bool) {
    body.retain(|stmt| !is_removed(stmt));
    body.iter_mut().flat_map(Stmt::bodies_mut).for_each(|inner| remove(inner, is_removed));
}

/// The condition of a branch that either leaves the loop or does nothing, and the value for which it stays.
fn as_exit(stmt: &Stmt) -> Option<(Operand, bool)> {
    let Stmt::If(condition, then, otherwise) = stmt else { return None };
    match (&then[..], &otherwise[..]) {
        ([], [.., Stmt::Break(_)]) => Some((*condition, true)),
        ([.., Stmt::Break(_)], []) => Some((*condition, false)),
        _ => None,
    }
}

/// Removes the checks that can be made for all rounds at once, and adds those tests to `provisos`.
///
/// A check that `is_guarded` by a branch often fails in just the rounds that skip it, as that of
/// `x[k - 1]` does. It is taken only if its index is a counter itself.
fn remove_checks(
    builder: &mut Builder<'_>,
    lines: &mut Lines<'_>,
    body: &mut Vec<Stmt>,
    mut is_guarded: bool,
    provisos: &mut Vec<Operand>,
) {
    body.retain_mut(|stmt| {
        if let Some(check) = stmt.as_check() {
            let is_likely = !is_guarded || lines.tests_a_counter(check.condition);
            let proviso = is_likely
                .then(|| lines.always(builder, check.condition, !check.fails_if))
                .flatten();
            provisos.extend(proviso);
            return proviso.is_none();
        }
        let is_branch = matches!(stmt, Stmt::If(..));
        for inner in stmt.bodies_mut() {
            remove_checks(builder, lines, inner, is_guarded || is_branch, provisos);
        }
        is_guarded |= is_branch && stmt.has(&|stmt| matches!(stmt, Stmt::Break(_)));
        true
    });
}

/// Whether `body` has checks as its only exits, changes only variables, and stays safe if a round is
/// cut short. For that, nothing that it carries between rounds may decide what it accesses.
fn can_start_again(module: &Module, lines: &Lines<'_>, body: &[Stmt]) -> bool {
    let mut labels = HashSet::new();
    let mut carried = HashSet::new();
    let mut can = has(body, &|stmt| matches!(stmt, Stmt::Fail(..)));
    walk(body, &mut |stmt| {
        let depends = stmt.operands().iter().any(|operand| carried.contains(operand));
        can &= match stmt {
            Stmt::Let(id, expr) => {
                let is_counter = lines.counters.iter().any(|counter| counter.0 == *id);
                let is_loaded =
                    matches!(expr, Expr::Load(variable, _) if lines.stored.contains(variable));
                if depends || is_loaded && !is_counter {
                    carried.insert(Operand::Value(*id));
                }
                !expr.has_effect() && (!depends || expr.is_harmless(module.values[id.0].ty))
            }
            Stmt::Store(_, index, _) => index.known().is_some(),
            Stmt::If(_, then, otherwise) => {
                let only_computes = |stmt: &Stmt| match stmt {
                    Stmt::Let(id, expr) => expr.is_harmless(module.values[id.0].ty),
                    other => matches!(other, Stmt::Store(..)),
                };
                !depends || then.iter().chain(otherwise).all(only_computes)
            }
            Stmt::Block(label, _) => labels.insert(*label),
            Stmt::Break(label) => labels.contains(label),
            Stmt::Fail(..) | Stmt::Prefetch(_) => true,
            Stmt::Write(..) | Stmt::Print(..) | Stmt::Loop(_) | Stmt::Fence(_) => false,
        };
    });
    can
}

/// Makes each failure of `body` set a flag and end the round. Returns the statements that then put
/// the variables back as they were before the loop.
fn defer_failures(builder: &mut Builder<'_>, body: &mut Vec<Stmt>) -> Vec<Stmt> {
    let mut elements = BTreeSet::new();
    walk(body, &mut |stmt| {
        if let Stmt::Store(variable, index, _) = stmt {
            elements.extend(index.known().map(|index| (variable.0, index as usize)));
        }
    });
    let save = |(variable, index): (usize, usize)| {
        let variable = VariableId(variable);
        Stmt::Store(variable, index.into(), builder.load_element(variable, index.into()))
    };
    let restore = elements.into_iter().map(save).collect();
    let flag = builder.variable("has_failed", false.into());
    let round = builder.label();
    replace_failures(body, flag, round);
    *body = vec![Stmt::Block(round, std::mem::take(body))];
    builder.list(|builder| {
        let has_failed = builder.define(Scalar::Bool, Expr::Load(flag, 0usize.into()));
        builder.out.push(Stmt::If(has_failed, restore, Vec::new()));
    })
}

fn replace_failures(body: &mut Vec<Stmt>, flag: VariableId, round: Label) {
    if body.pop_if(|last| matches!(last, Stmt::Fail(..))).is_some() {
        body.extend([Stmt::Store(flag, 0usize.into(), true.into()), Stmt::Break(round)]);
    }
    body.iter_mut()
        .flat_map(Stmt::bodies_mut)
        .for_each(|inner| replace_failures(inner, flag, round));
}
