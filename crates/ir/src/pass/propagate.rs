//! Carries constants, stored values and tested conditions forward to their uses.

use std::collections::HashMap;

use super::nest::{first_exit, leaves};
use crate::{
    Expr, Module, Operand, Position, Scalar, Stmt, UnaryOp, ValueId, VariableId, fold, has, walk,
};

/// `known` gives the positions that are constants. Math functions that round are folded only if
/// `folds_math` holds.
pub fn propagate(module: &mut Module, known: &dyn Fn(Position) -> Option<usize>, folds_math: bool) {
    let body = std::mem::take(&mut module.body);
    let mut out = Vec::new();
    let mut pass = Pass {
        module,
        known,
        folds_math,
        aliases: HashMap::new(),
        negations: HashMap::new(),
        widenings: HashMap::new(),
    };
    pass.list(body, &mut Facts::default(), &mut out);
    module.body = out;
}

/// What holds at one place.
#[derive(Clone, Default)]
struct Facts {
    elements: HashMap<VariableId, HashMap<i128, Operand>>,
    conditions: HashMap<Operand, bool>,
}

impl Facts {
    fn get(&self, variable: VariableId, index: Operand) -> Option<Operand> {
        self.elements.get(&variable)?.get(&index.known()?).copied()
    }

    fn set(&mut self, variable: VariableId, index: Operand, value: Option<Operand>) {
        let elements = self.elements.entry(variable).or_default();
        match (index.known(), value) {
            (Some(index), Some(value)) => _ = elements.insert(index, value),
            (Some(index), None) => _ = elements.remove(&index),
            (None, _) => elements.clear(),
        }
    }

    /// Replaces what is known about each element that `body` stores to.
    fn revise(&mut self, body: &[Stmt], value: impl Fn(VariableId, Operand) -> Option<Operand>) {
        walk(body, &mut |stmt| {
            if let Stmt::Store(variable, index, _) = *stmt {
                self.set(variable, index, value(variable, index));
            }
        });
    }
}

struct Pass<'a> {
    module: &'a mut Module,
    known: &'a dyn Fn(Position) -> Option<usize>,
    folds_math: bool,
    aliases: HashMap<ValueId, Operand>,
    negations: HashMap<Operand, Operand>,
    /// The integers that were cast from one with no more bits, and those originals.
    widenings: HashMap<Operand, Operand>,
}

impl Pass<'_> {
    /// Appends the rewritten `body` to `out`, as far as control can get.
    fn list(&mut self, body: Vec<Stmt>, facts: &mut Facts, out: &mut Vec<Stmt>) {
        for mut stmt in body {
            if leaves(out) {
                return;
            }
            for operand in stmt.operands_mut() {
                if let Operand::Value(id) = operand {
                    *operand = self.aliases.get(id).copied().unwrap_or(*operand);
                }
            }
            match stmt {
                Stmt::Let(id, expr) => out.extend(self.definition(id, expr, facts)),
                Stmt::Store(variable, index, value) => {
                    facts.set(variable, index, Some(value));
                    out.push(stmt);
                }
                Stmt::If(condition, then, otherwise) => {
                    self.branch(condition, [otherwise, then], facts, out)
                }
                Stmt::Block(label, mut before) => {
                    let inside =
                        before.split_off(first_exit(&before, label).unwrap_or(before.len()));
                    self.list(before, facts, out);
                    if !inside.is_empty() && !leaves(out) {
                        let (inside, _) = self.nested(inside, facts);
                        facts.revise(&inside, |_, _| None);
                        out.push(Stmt::Block(label, inside));
                    }
                }
                Stmt::Loop(body) => {
                    facts.revise(&body, |_, _| None);
                    out.push(Stmt::Loop(self.nested(body, facts).0));
                }
                other => out.push(other),
            }
        }
    }

    /// The rewritten `body`, and some of what holds at its end.
    fn nested(&mut self, body: Vec<Stmt>, facts: &Facts) -> (Vec<Stmt>, Facts) {
        // Most are the failure of a check, for which a copy would take quadratic time.
        let asks = has(&body, &|stmt| matches!(stmt, Stmt::If(..) | Stmt::Let(_, Expr::Load(..))));
        let (mut out, mut facts) =
            (Vec::new(), if asks { facts.clone() } else { Facts::default() });
        self.list(body, &mut facts, &mut out);
        (out, facts)
    }

    /// `arms` are those for `false` and for `true`.
    fn branch(
        &mut self,
        condition: Operand,
        mut arms: [Vec<Stmt>; 2],
        facts: &mut Facts,
        out: &mut Vec<Stmt>,
    ) {
        if let Some(opposite) = self.negations.get(&condition) {
            arms.reverse();
            return self.branch(*opposite, arms, facts, out);
        }
        let mut take = |holds: bool| std::mem::take(&mut arms[usize::from(holds)]);
        let known = condition.known().map(|value| value != 0);
        if let Some(holds) = known.or(facts.conditions.get(&condition).copied()) {
            return self.list(take(holds), facts, out);
        }
        // Beside an arm that leaves, the other can follow the `if`.
        let follows = [false, true].into_iter().find(|holds| leaves(&arms[usize::from(!holds)]));
        let following = follows.map(|holds| (holds, std::mem::take(&mut arms[usize::from(holds)])));
        let [(otherwise, if_false), (then, if_true)] = [false, true].map(|holds| {
            facts.conditions.insert(condition, holds);
            self.nested(std::mem::take(&mut arms[usize::from(holds)]), facts)
        });
        facts.conditions.remove(&condition);
        if let Some((holds, following)) = following {
            out.push(Stmt::If(condition, then, otherwise));
            facts.conditions.insert(condition, holds);
            return self.list(following, facts, out);
        }
        let merged =
            |variable, index| match (if_true.get(variable, index)?, if_false.get(variable, index)?)
            {
                (a, b) if a == b => Some(a),
                (a, b) => (a == true.into() && b == false.into()).then_some(condition),
            };
        facts.revise(&then, merged);
        facts.revise(&otherwise, merged);
        out.push(Stmt::If(condition, then, otherwise));
    }

    /// The original, if the cast `id` of `a` brings an integer back to the type that it came from.
    /// NVRTC does not unroll a loop whose test has such a round trip.
    fn undo_widening(&mut self, id: ValueId, a: Operand) -> Option<Operand> {
        let from = self.module.type_of(a);
        let to = self.module.values[id.0].ty;
        if from.is_integer() && to.is_integer() && to.bits() >= from.bits() {
            self.widenings.insert(Operand::Value(id), a);
        }
        self.widenings.get(&a).copied().filter(|original| self.module.type_of(*original) == to)
    }

    /// The definition, unless another operand can stand for the value.
    fn definition(&mut self, id: ValueId, expr: Expr, facts: &mut Facts) -> Option<Stmt> {
        let ty = self.module.values[id.0].ty;
        let alias = match expr {
            Expr::Position(position) => (self.known)(position).map(Operand::from),
            Expr::Unary(op, Operand::Constant(a)) => Some(fold::unary(op, a, ty).into()),
            Expr::Unary(UnaryOp::Not, a) if ty == Scalar::Bool => {
                self.negations.insert(Operand::Value(id), a);
                None
            }
            Expr::Binary(op, a, b) => fold::shortcut(op, self.module.type_of(a), a, b),
            Expr::Cast(Operand::Constant(a)) => Some(fold::cast(a, ty).into()),
            Expr::Cast(a) => self.undo_widening(id, a),
            Expr::Select(condition, a, b) => condition.known().map(|c| if c != 0 { a } else { b }),
            Expr::Math(function, ref operands) if self.folds_math || function.is_exact() => {
                let constant = |operand: &Operand| match operand {
                    Operand::Constant(constant) => Some(*constant),
                    Operand::Value(_) => None,
                };
                let constants: Option<Vec<_>> = operands.iter().map(constant).collect();
                constants.map(|constants| fold::math(function, &constants).into())
            }
            Expr::Table(table, index) => index
                .known()
                .and_then(|index| Some((*self.module.tables[table].get(index as usize)?).into())),
            Expr::Load(variable, index) => facts.get(variable, index).or_else(|| {
                if index.known().is_some() {
                    facts.set(variable, index, Some(Operand::Value(id)));
                }
                None
            }),
            _ => None,
        };
        let Some(alias) = alias else { return Some(Stmt::Let(id, expr)) };
        if let Operand::Value(other) = alias
            && self.module.values[other.0].name.is_none()
        {
            self.module.values[other.0].name = self.module.values[id.0].name.take();
        }
        self.aliases.insert(id, alias);
        None
    }
}
