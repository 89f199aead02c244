//! Appends statements, in the shapes that the tracer gives them.

use vicugna_ir::{
    BinaryOp, Constant, ElementWord, Expr, Label, Location, Message, Operand, Param, ParamId,
    ParamKind, Position, Scalar, Site, Stmt, ValueId, ValueInfo, Variable, VariableId, fold,
};

use super::{Generator, Index};
use crate::Argument;

pub fn integer(ty: Scalar, value: i128) -> Operand {
    Constant::integer(ty, value).into()
}

impl Generator {
    pub(super) fn type_of(&self, operand: Operand) -> Scalar {
        self.module.type_of(operand)
    }

    fn new_value(&mut self, ty: Scalar) -> ValueId {
        self.module.values.push(ValueInfo { ty, name: None, location: Location::default() });
        ValueId(self.module.values.len() - 1)
    }

    pub(super) fn define(&mut self, ty: Scalar, expr: Expr) -> Operand {
        let id = self.new_value(ty);
        self.out.push(Stmt::Let(id, expr));
        Operand::Value(id)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let ty = if op.is_comparison() { Scalar::Bool } else { self.type_of(a) };
        self.define(ty, Expr::Binary(op, a, b))
    }

    pub(super) fn with_number(&mut self, op: BinaryOp, a: Operand, number: i128) -> Operand {
        self.binary(op, a, integer(self.type_of(a), number))
    }

    /// `a * b + c`.
    pub(super) fn scaled(&mut self, a: Operand, b: Operand, c: Operand) -> Operand {
        let product = self.binary(BinaryOp::Mul, a, b);
        self.binary(BinaryOp::Add, product, c)
    }

    pub(super) fn cast(&mut self, a: Operand, ty: Scalar) -> Operand {
        match a {
            _ if self.type_of(a) == ty => a,
            Operand::Constant(constant) => fold::cast(constant, ty).into(),
            _ => self.define(ty, Expr::Cast(a)),
        }
    }

    pub(super) fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Operand {
        self.define(self.type_of(a), Expr::Select(condition, a, b))
    }

    pub(super) fn position(&mut self, position: Position) -> Operand {
        self.define(Scalar::U64, Expr::Position(position))
    }

    pub(super) fn add_param(&mut self, kind: ParamKind, argument: Argument) -> ParamId {
        let index = self.arguments.len();
        self.module.params.push(Param { name: format!("param_{index}"), kind });
        self.arguments.push(argument);
        ParamId(index)
    }

    /// A new parameter, which is visible everywhere.
    pub(super) fn param(&mut self, value: Constant) -> Operand {
        let param = self.add_param(ParamKind::Scalar(value.ty()), Argument::Scalar(value));
        let id = self.new_value(value.ty());
        self.params.push(Stmt::Let(id, Expr::Param(param)));
        Operand::Value(id)
    }

    /// A constant or a parameter with this value.
    pub(super) fn given(&mut self, value: Constant) -> Operand {
        if self.random.one_in(2) { value.into() } else { self.param(value) }
    }

    pub(super) fn given_index(&mut self, value: usize) -> Index {
        Index { operand: self.given(value.into()), most: value }
    }

    /// A variable to which nothing has been stored.
    pub(super) fn declare(&mut self, ty: Scalar, len: usize) -> VariableId {
        let index = self.module.variables.len();
        let name = format!("x{index}");
        self.module.variables.push(Variable { ty, len, name, loops: self.scope.loops });
        VariableId(index)
    }

    pub(super) fn variable(&mut self, first: Operand) -> VariableId {
        let variable = self.declare(self.type_of(first), 1);
        self.store(variable, first);
        variable
    }

    pub(super) fn load(&mut self, variable: VariableId) -> Operand {
        self.define(self.module.variables[variable.0].ty, Expr::Load(variable, 0usize.into()))
    }

    pub(super) fn store(&mut self, variable: VariableId, value: Operand) {
        self.out.push(Stmt::Store(variable, 0usize.into(), value));
    }

    /// `variable = variable op term`.
    pub(super) fn update(&mut self, variable: VariableId, op: BinaryOp, term: Operand) {
        let before = self.load(variable);
        let after = self.binary(op, before, term);
        self.store(variable, after);
    }

    /// The statements that `write` appends, in a scope of their own.
    pub(super) fn list(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let scope = self.scope.clone();
        let outer = std::mem::take(&mut self.out);
        write(self);
        self.scope = scope;
        std::mem::replace(&mut self.out, outer)
    }

    pub(super) fn when(&mut self, condition: Operand, write: impl FnOnce(&mut Self)) {
        let then = self.list(write);
        self.out.push(Stmt::If(condition, then, Vec::new()));
    }

    pub(super) fn block(&mut self, write: impl FnOnce(&mut Self, Label)) {
        let label = Label(self.labels);
        self.labels += 1;
        let body = self.list(|this| write(this, label));
        self.out.push(Stmt::Block(label, body));
    }

    /// A loop of at most `rounds` rounds, in a block whose label `write` gets.
    pub(super) fn repeat(&mut self, rounds: usize, write: impl FnOnce(&mut Self, Label)) {
        self.block(|this, done| {
            this.scope.loops += 1;
            this.scope.runs *= rounds.max(1);
            let body = this.list(|this| write(this, done));
            this.out.push(Stmt::Loop(body));
        });
    }

    pub(super) fn leave_unless(&mut self, condition: Operand, label: Label) {
        self.out.push(Stmt::If(condition, Vec::new(), vec![Stmt::Break(label)]));
    }

    /// Fails at a new site, whose line is its index.
    pub(super) fn fail(&mut self, values: &[Operand]) {
        let site = self.module.sites.len();
        self.module.sites.push(Site {
            location: Location { file: "generated", line: site as u32 },
            message: Message::Fixed("a generated check failed"),
            called_from: None,
            element: self.scope.element.map(|_| ElementWord::Last),
        });
        let mut words: Vec<_> = values.iter().map(|value| self.cast(*value, Scalar::U64)).collect();
        words.extend(self.scope.element);
        self.out.push(Stmt::Fail(site, words));
    }

    pub(super) fn check_index(&mut self, index: Operand, len: Operand) {
        let is_outside = self.binary(BinaryOp::Ge, index, len);
        self.when(is_outside, |this| this.fail(&[index, len]));
    }

    /// The quotient or the remainder of integers, after the checks that it needs.
    pub(super) fn divide(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let ty = self.type_of(a);
        if b.known().is_none_or(|divisor| divisor <= 0) {
            let is_zero = self.with_number(BinaryOp::Eq, b, 0);
            self.when(is_zero, |this| this.fail(&[]));
            if ty.is_signed() {
                let is_least = self.with_number(BinaryOp::Eq, a, ty.range().0);
                let is_minus_one = self.with_number(BinaryOp::Eq, b, -1);
                let overflows = self.binary(BinaryOp::And, is_least, is_minus_one);
                self.when(overflows, |this| this.fail(&[]));
            }
        }
        self.binary(op, a, b)
    }

    /// Whether to write something here that is likely to fail.
    pub(super) fn takes_risk(&mut self) -> bool {
        self.may_fail && self.random.one_in(12)
    }
}
