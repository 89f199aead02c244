//! Turns the short branches of index logic, such as `a && b` or a choice of two indices, into plain
//! operations. Later passes can then see what they mean.

use super::builder::Builder;
use crate::{BinaryOp, Expr, MathFn, Module, Operand, Scalar, Stmt, VariableId};

/// The most statements in an arm. Every thread runs those of both.
const MAX_ARM: usize = 8;

pub fn flatten(module: &mut Module) {
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| {
            if flatten_branch(builder, &stmt).is_none() {
                builder.out.push(stmt);
            }
        })
    });
}

/// An arm that only computes one value, and stores it.
struct Arm<'a> {
    steps: &'a [Stmt],
    target: (VariableId, Operand),
    value: Operand,
}

fn as_arm<'a>(module: &Module, body: &'a [Stmt]) -> Option<Arm<'a>> {
    let [steps @ .., Stmt::Store(variable, index, value)] = body else { return None };
    let is_cheap = |stmt: &Stmt| match stmt {
        Stmt::Let(_, Expr::Load(_, index)) => index.known().is_some(),
        Stmt::Let(_, Expr::Math(MathFn::MulAdd | MathFn::Abs, _)) => true,
        Stmt::Let(_, Expr::Math(..) | Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..)) => false,
        Stmt::Let(id, expr) => expr.is_harmless(module.values[id.0].ty),
        _ => false,
    };
    let is_index_logic = matches!(module.type_of(*value), Scalar::Bool | Scalar::U64);
    let suits = is_index_logic && index.known().is_some() && steps.len() <= MAX_ARM;
    (suits && steps.iter().all(is_cheap)).then_some(Arm {
        steps,
        target: (*variable, *index),
        value: *value,
    })
}

fn flatten_branch(builder: &mut Builder<'_>, stmt: &Stmt) -> Option<()> {
    let Stmt::If(condition, then, otherwise) = stmt else { return None };
    let then = as_arm(builder.module, then)?;
    let otherwise = as_arm(builder.module, otherwise)?;
    if then.target != otherwise.target {
        return None;
    }
    builder.out.extend(then.steps.iter().chain(otherwise.steps).cloned());
    let value = if otherwise.value == false.into() {
        builder.binary(BinaryOp::And, *condition, then.value)
    } else if then.value == true.into() {
        builder.binary(BinaryOp::Or, *condition, otherwise.value)
    } else {
        builder.select(*condition, then.value, otherwise.value)
    };
    let (variable, index) = then.target;
    builder.out.push(Stmt::Store(variable, index, value));
    Some(())
}
