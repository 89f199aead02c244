//! Adds up within each warp what all threads add to one float, as they do at the end of a sum.
//!
//! Atomics on one place take turns, and a GPU's compiler joins only those on integers.

use super::Assumptions;
use super::builder::Builder;
use crate::{AtomicOp, BinaryOp, Collective, Expr, Module, Operand, Position, Scalar, Stmt};

/// Joins the additions to a fixed place that no branch or loop surrounds, so that every thread makes them.
pub fn join_totals(module: &mut Module, assumptions: &Assumptions) {
    let Assumptions { threads: [1, 1, threads], warp_size, .. } = *assumptions else { return };
    if warp_size == 1 || !threads.is_multiple_of(warp_size) {
        return;
    }
    let uses = module.uses();
    Builder::rewrite(module, |builder, body| {
        builder.list(|builder| {
            for stmt in body {
                match stmt {
                    Stmt::Let(
                        id,
                        Expr::Atomic(op @ (AtomicOp::Add | AtomicOp::Sub), place, ref term),
                    ) if uses[id.0] == 0
                        && place.base.known().is_some()
                        && builder.type_of(term[0]).is_float() =>
                    {
                        builder.location = place.location;
                        let thread =
                            builder.define(Scalar::U64, Expr::Position(Position::Thread(2)));
                        let thread = builder.cast(thread, Scalar::U32);
                        let lane =
                            builder.with_number(BinaryOp::And, thread, warp_size as i128 - 1);
                        let sum = sum_of_warp(builder, term[0], lane, warp_size);
                        let is_first = builder.with_number(BinaryOp::Eq, lane, 0);
                        let update = Stmt::Let(id, Expr::Atomic(op, place, vec![sum]));
                        builder.out.push(Stmt::If(is_first, vec![update], Vec::new()));
                    }
                    other => builder.out.push(other),
                }
            }
        })
    });
}

fn sum_of_warp(
    builder: &mut Builder<'_>,
    term: Operand,
    lane: Operand,
    warp_size: usize,
) -> Operand {
    let ty = builder.type_of(term);
    let mut sum = term;
    for level in 0..warp_size.ilog2() {
        let partner = builder.with_number(BinaryOp::Xor, lane, 1 << level);
        let shuffle = Expr::Collective(Collective::Shuffle, vec![sum, partner], builder.location);
        let of_partner = builder.define(ty, shuffle);
        sum = builder.binary(BinaryOp::Add, sum, of_partner);
    }
    sum
}
