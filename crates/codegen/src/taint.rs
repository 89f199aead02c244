//! Which loops a failed thread could leave the rest of its block stranded in.
//!
//! A thread that fails just ends, and barriers stop waiting for it. The others then read what it
//! should have written. That is harmless, as every access is checked, unless it decides whether
//! their loop goes on. Only such loops pay for a test of the block's failure.

use std::collections::HashSet;

use vicugna_ir::{Buffer, Expr, Module, Operand, ParamKind, Stmt, ValueId, VariableId, has, walk};

/// What depends on other threads.
#[derive(Default)]
pub struct Taint {
    values: HashSet<ValueId>,
    variables: HashSet<VariableId>,
}

impl Taint {
    pub fn find(module: &Module) -> Self {
        let mut taint = Self::default();
        if !has(&module.body, &|stmt| matches!(stmt, Stmt::Fail(..))) {
            return taint;
        }
        loop {
            let before = taint.values.len() + taint.variables.len();
            walk(&module.body, &mut |stmt| taint.spread(module, stmt));
            if taint.values.len() + taint.variables.len() == before {
                return taint;
            }
        }
    }

    fn spread(&mut self, module: &Module, stmt: &Stmt) {
        let inherits = stmt.operands().into_iter().any(|operand| self.has(operand));
        match stmt {
            Stmt::Let(id, expr) if inherits || self.is_source(module, expr) => {
                self.values.insert(*id)
            }
            Stmt::Store(variable, ..) if inherits => self.variables.insert(*variable),
            _ => false,
        };
    }

    fn is_source(&self, module: &Module, expr: &Expr) -> bool {
        match expr {
            Expr::Load(variable, _) => self.variables.contains(variable),
            Expr::Read(address) => {
                !matches!(address.buffer, Buffer::Param(id) if module.params[id.0].kind != ParamKind::Atomic)
            }
            expr => expr.has_effect(),
        }
    }

    fn has(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Value(id) if self.values.contains(&id))
    }

    /// Whether the threads cooperate in this loop, and what another did can steer it.
    pub fn can_strand(&self, body: &[Stmt]) -> bool {
        let (mut cooperates, mut is_steered) = (false, false);
        walk(body, &mut |stmt| match stmt {
            Stmt::Let(_, Expr::Collective(..)) => cooperates = true,
            Stmt::If(condition, ..) if stmt.as_check().is_none() => {
                is_steered |= self.has(*condition)
            }
            _ => {}
        });
        cooperates && is_steered
    }
}
