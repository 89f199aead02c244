//! Checks a module against the IR's rules, so that writers need not.

use std::collections::HashSet;
use std::ops::Deref;

use crate::{
    Address, BinaryOp, Buffer, Collective, Expr, Label, MAX_SENT_WORDS, Module, Operand, ParamKind,
    Position, Scalar, Stmt, UnaryOp, ValueId, VariableId,
};

/// A module in which types agree, and every value, label and index is in scope.
#[derive(Clone, Debug)]
pub struct ValidModule(Module);

/// The first statement that breaks a rule of the IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid IR at `{0}`")]
pub struct InvalidModule(String);

impl ValidModule {
    /// Validates `module`.
    pub fn new(module: Module) -> Result<Self, InvalidModule> {
        Validator { module: &module, visible: HashSet::new(), labels: Vec::new() }
            .body(&module.body)?;
        Ok(Self(module))
    }
}

impl Deref for ValidModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

struct Validator<'a> {
    module: &'a Module,
    visible: HashSet<ValueId>,
    labels: Vec<Label>,
}

impl Validator<'_> {
    fn body(&mut self, body: &[Stmt]) -> Result<(), InvalidModule> {
        for stmt in body {
            let in_scope = stmt.operands().iter().all(|operand| match operand {
                Operand::Value(id) => self.visible.contains(id),
                Operand::Constant(_) => true,
            });
            if !in_scope || self.stmt(stmt) != Some(true) {
                return Err(InvalidModule(format!("{stmt:?}").chars().take(200).collect()));
            }
            match stmt {
                Stmt::If(_, then, otherwise) => {
                    self.body(then)?;
                    self.body(otherwise)?;
                }
                Stmt::Block(label, body) => {
                    self.labels.push(*label);
                    self.body(body)?;
                    self.labels.pop();
                }
                Stmt::Loop(body) => self.body(body)?,
                _ => {}
            }
        }
        for stmt in body {
            if let Stmt::Let(id, _) = stmt {
                self.visible.remove(id);
            }
        }
        Ok(())
    }

    /// `None` means an index that points at nothing.
    fn stmt(&mut self, stmt: &Stmt) -> Option<bool> {
        Some(match stmt {
            Stmt::Let(id, expr) => {
                self.expr(expr, self.module.values.get(id.0)?.ty)? && self.visible.insert(*id)
            }
            Stmt::Store(variable, index, value) => {
                self.is(*value, self.element(*variable, *index)?)
            }
            Stmt::Write(address, _) => {
                matches!(self.memory(address)?, ParamKind::Exclusive | ParamKind::Atomic)
            }
            Stmt::Prefetch(address) => self.memory(address)? == ParamKind::ReadOnly,
            Stmt::If(condition, ..) => self.is(*condition, Scalar::Bool),
            Stmt::Block(label, _) => !self.labels.contains(label),
            Stmt::Loop(_) | Stmt::Fence(_) => true,
            Stmt::Break(label) => self.labels.contains(label),
            Stmt::Print(site, values) | Stmt::Fail(site, values) => {
                *site < self.module.sites.len()
                    && values.len() <= MAX_SENT_WORDS
                    && self.all(values, Scalar::U64)
            }
        })
    }

    fn expr(&self, expr: &Expr, ty: Scalar) -> Option<bool> {
        Some(match expr {
            Expr::Param(id) => self.module.params.get(id.0)?.kind == ParamKind::Scalar(ty),
            Expr::Position(
                Position::Elements | Position::WarpSize | Position::DynamicSharedBytes,
            ) => ty == Scalar::U64,
            Expr::Position(
                Position::Blocks(axis)
                | Position::Block(axis)
                | Position::Threads(axis)
                | Position::Thread(axis),
            ) => ty == Scalar::U64 && *axis < 3,
            Expr::Element(len) => ty == Scalar::U64 && self.is(*len, Scalar::U64),
            Expr::Unary(op, a) => is_unary(*op, self.module.type_of(*a), ty),
            Expr::Binary(op, a, b) => self.binary(*op, *a, *b, ty),
            Expr::Math(function, operands) => {
                ty.is_float() && operands.len() == function.arity() && self.all(operands, ty)
            }
            Expr::Cast(_) => ty != Scalar::Bool,
            Expr::Select(condition, a, b) => {
                self.is(*condition, Scalar::Bool) && self.all(&[*a, *b], ty)
            }
            Expr::Table(table, index) => {
                let table = self.module.tables.get(*table)?;
                self.is_index(*index, table.len()) && table.iter().all(|entry| entry.ty() == ty)
            }
            Expr::Load(variable, index) => self.element(*variable, *index)? == ty,
            Expr::Read(address) => !matches!(self.memory(address)?, ParamKind::Scalar(_)),
            Expr::Collective(op, operands, _) => match (op, &operands[..]) {
                (Collective::Barrier | Collective::WarpBarrier, []) => ty == Scalar::U32,
                (Collective::BarrierCount, [vote]) => {
                    ty == Scalar::U32 && self.is(*vote, Scalar::Bool)
                }
                (Collective::Ballot, [vote]) => ty == Scalar::U64 && self.is(*vote, Scalar::Bool),
                (Collective::Shuffle, [value, lane]) => {
                    self.is(*value, ty) && self.is(*lane, Scalar::U32)
                }
                _ => false,
            },
            Expr::Atomic(op, address, operands) => {
                self.memory(address)? == ParamKind::Atomic
                    && ty.bytes() >= 4
                    && operands.len() == op.arity()
                    && self.all(operands, ty)
            }
        })
    }

    fn binary(&self, op: BinaryOp, a: Operand, b: Operand, ty: Scalar) -> bool {
        match op {
            _ if op.is_comparison() => ty == Scalar::Bool && self.is(a, self.module.type_of(b)),
            BinaryOp::Shl | BinaryOp::Shr => {
                ty.is_integer() && self.is(a, ty) && self.module.type_of(b).is_integer()
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => !ty.is_float() && self.all(&[a, b], ty),
            _ => ty != Scalar::Bool && self.all(&[a, b], ty),
        }
    }

    fn element(&self, variable: VariableId, index: Operand) -> Option<Scalar> {
        let variable = self.module.variables.get(variable.0)?;
        self.is_index(index, variable.len).then_some(variable.ty)
    }

    fn memory(&self, address: &Address) -> Option<ParamKind> {
        let kind = match address.buffer {
            Buffer::Param(id) => self.module.params.get(id.0)?.kind,
            Buffer::Shared(id) => self.module.shared.get(id).map(|_| ParamKind::Atomic)?,
            Buffer::DynamicShared => ParamKind::Atomic,
        };
        self.is(address.base, Scalar::U64).then_some(kind)
    }

    fn is_index(&self, index: Operand, len: usize) -> bool {
        self.is(index, Scalar::U64) && index.known().unwrap_or(0) < len as i128
    }

    fn is(&self, operand: Operand, ty: Scalar) -> bool {
        self.module.type_of(operand) == ty
    }

    fn all(&self, operands: &[Operand], ty: Scalar) -> bool {
        operands.iter().all(|operand| self.is(*operand, ty))
    }
}

fn is_unary(op: UnaryOp, from: Scalar, to: Scalar) -> bool {
    match op {
        UnaryOp::Neg => from == to && to != Scalar::Bool,
        UnaryOp::Not => from == to && !to.is_float(),
        UnaryOp::ReverseBits => from == to && to.is_integer(),
        UnaryOp::CountOnes | UnaryOp::LeadingZeros => from.is_integer() && to == Scalar::U32,
        UnaryOp::Bitcast => from.bits() == to.bits(),
        UnaryOp::FromF16 => (from, to) == (Scalar::U16, Scalar::F32),
        UnaryOp::ToF16 => (from, to) == (Scalar::F32, Scalar::U16),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ValueInfo;

    fn is_valid(body: Vec<Stmt>) -> bool {
        let values =
            vec![ValueInfo { ty: Scalar::F32, name: None, location: Default::default() }; 2];
        ValidModule::new(Module { values, body, ..Module::default() }).is_ok()
    }

    fn negate(id: usize, operand: Operand) -> Stmt {
        Stmt::Let(ValueId(id), Expr::Unary(UnaryOp::Neg, operand))
    }

    #[test]
    fn values_and_labels_are_scoped() {
        let (first, second) = (negate(0, 1f32.into()), negate(1, Operand::Value(ValueId(0))));
        assert!(is_valid(vec![first.clone(), second.clone()]));
        assert!(!is_valid(vec![Stmt::Block(Label(0), vec![first]), second]));
        assert!(is_valid(vec![Stmt::Block(Label(0), vec![Stmt::Break(Label(0))])]));
        assert!(!is_valid(vec![Stmt::Break(Label(0))]));
    }

    #[test]
    fn types_and_indices_must_agree() {
        assert!(!is_valid(vec![negate(0, 1f64.into())]));
        assert!(!is_valid(vec![negate(7, 1f32.into())]));
        assert!(!is_valid(vec![Stmt::Store(VariableId(0), 0usize.into(), 1f32.into())]));
    }
}
