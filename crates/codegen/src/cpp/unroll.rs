//! Which loops CUDA's compiler should unroll once.
//!
//! A loop that computes a new state, may leave with the old one, and then takes the new one, ends
//! each round by moving every number to its old register. Two rounds can swap registers instead.

use std::collections::HashSet;

use vicugna_ir::{Operand, Stmt, walk};

/// Fewer moves are not worth twice the code.
const MIN_MOVES: usize = 12;
/// In a longer round they are too small a share.
const MAX_STATEMENTS_PER_MOVE: usize = 40;

pub fn swaps_registers(body: &[Stmt]) -> bool {
    let (mut labels, mut values) = (HashSet::new(), Vec::new());
    let (mut statements, mut before_exit, mut moves, mut is_innermost) = (0, 0, 0, true);
    walk(body, &mut |stmt| {
        statements += 1;
        match stmt {
            Stmt::Loop(_) => is_innermost = false,
            Stmt::Block(label, _) => _ = labels.insert(*label),
            Stmt::Let(id, expr) if expr.is_pure() => values.push(Operand::Value(*id)),
            Stmt::Break(label) if !labels.contains(label) => {
                (before_exit, moves) = (values.len(), 0)
            }
            Stmt::Store(_, index, value) if index.known().is_some() => {
                moves += usize::from(values[..before_exit].contains(value));
            }
            _ => {}
        }
    });
    is_innermost && moves >= MIN_MOVES && statements <= moves * MAX_STATEMENTS_PER_MOVE
}
