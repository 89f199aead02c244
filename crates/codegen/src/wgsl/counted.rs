//! Finds the loops that are sure to end. They need no bound of their own, so a driver can unroll them.

use std::collections::HashMap;

use vicugna_ir::{BinaryOp, Expr, Module, Operand, Stmt, VariableId, walk};

const MAX_CONDITION_DEPTH: usize = 3;

/// Whether each round of a loop adds one to a variable, and the loop goes on only while that is below
/// something. The variable then comes to its greatest value, at the latest.
pub fn is_counted(module: &Module, body: &[Stmt]) -> bool {
    let mut definitions = HashMap::new();
    for stmt in body {
        if let Stmt::Let(id, expr) = stmt {
            definitions.insert(Operand::Value(*id), expr);
        }
    }
    let round = Round { module, body, definitions };
    body.iter().any(|stmt| round.tested_counter(stmt).is_some())
}

struct Round<'a> {
    module: &'a Module,
    body: &'a [Stmt],
    /// The values that every round computes.
    definitions: HashMap<Operand, &'a Expr>,
}

impl Round<'_> {
    /// The counter that `stmt` tests, if it leaves the loop unless a counter is below something.
    fn tested_counter(&self, stmt: &Stmt) -> Option<VariableId> {
        let Stmt::If(condition, stay, leave) = stmt else { return None };
        let ([], [Stmt::Break(_)]) = (&stay[..], &leave[..]) else { return None };
        self.counter_below(*condition, 0)
    }

    /// The counter that is below something whenever `condition` holds.
    fn counter_below(&self, condition: Operand, depth: usize) -> Option<VariableId> {
        let count = match **self.definitions.get(&condition)? {
            Expr::Binary(BinaryOp::Lt, count, _) => count,
            Expr::Binary(BinaryOp::And, a, b) if depth < MAX_CONDITION_DEPTH => {
                return [a, b].into_iter().find_map(|part| self.counter_below(part, depth + 1));
            }
            _ => return None,
        };
        let bits = self.module.type_of(count).bits();
        // A driver finds the number of rounds as a difference that saturates, which NVIDIA's gets wrong in 64 bits.
        if bits > 32 {
            return None;
        }
        let Expr::Load(counter, index) = *self.low_bits(count, bits)? else { return None };

        let mut stores = 0;
        walk(self.body, &mut |stmt| {
            stores +=
                usize::from(matches!(stmt, Stmt::Store(variable, ..) if *variable == counter));
        });
        let stored = self.body.iter().find_map(|stmt| match *stmt {
            Stmt::Store(variable, at, value) if (variable, at) == (counter, index) => Some(value),
            _ => None,
        })?;
        let Expr::Binary(BinaryOp::Add, before, step) = *self.low_bits(stored, bits)? else {
            return None;
        };
        let adds_one =
            step.known() == Some(1) && *self.low_bits(before, bits)? == Expr::Load(counter, index);
        (adds_one && stores == 1 && index.known().is_some()).then_some(counter)
    }

    /// The definition of an integer, past the casts that keep its lowest `bits`.
    fn low_bits(&self, operand: Operand, bits: u32) -> Option<&Expr> {
        let ty = self.module.type_of(operand);
        match *self.definitions.get(&operand)? {
            _ if !ty.is_integer() || ty.bits() < bits => None,
            Expr::Cast(source) => self.low_bits(*source, bits),
            other => Some(other),
        }
    }
}
