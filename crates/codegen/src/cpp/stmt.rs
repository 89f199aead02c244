//! Statements.

use vicugna_ir::{Expr, Fence, MathFn, Operand, Stmt, ValueId};

use super::Writer;
use super::expr::{function_name, type_name};
use crate::names;

/// An expression up to this long is written where it is used, if that is one place.
const MAX_INLINE: usize = 60;

impl Writer<'_> {
    pub(super) fn block(&mut self, head: &str, body: &[Stmt]) {
        self.line(format!("{head}{{"));
        self.indented(|writer| writer.body(body));
        self.line("}");
    }

    pub(super) fn body(&mut self, mut body: &[Stmt]) {
        while let [stmt, rest @ ..] = body {
            body = rest;
            // One call shares the range reduction.
            if let Stmt::Let(sin, Expr::Math(MathFn::Sin, angle)) = stmt
                && let [Stmt::Let(cos, Expr::Math(MathFn::Cos, same)), rest @ ..] = rest
                && angle == same
            {
                let ty = self.module.values[sin.0].ty;
                let (angle, sin, cos) =
                    (self.operand(angle[0]), self.declare(*sin), self.declare(*cos));
                let (ty, function) = (type_name(ty), function_name("sincos", ty));
                self.line(format!("{ty} {sin}, {cos}; {function}({angle}, &{sin}, &{cos});"));
                body = rest;
            } else {
                self.stmt(stmt);
            }
        }
    }

    fn declare(&mut self, id: ValueId) -> String {
        self.declared += 1;
        let name = names::value(self.module, id, self.declared);
        self.values.insert(id, name.clone());
        name
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(id, expr) => self.definition(*id, expr),
            Stmt::Store(variable, index, value) => {
                self.line(format!(
                    "{} = {};",
                    self.element(*variable, *index),
                    self.operand(*value)
                ));
            }
            Stmt::Write(address, value) => {
                let pointer = self.pointer(type_name(self.module.type_of(*value)), *address);
                self.line(format!("*{pointer} = {};", self.operand(*value)));
            }
            Stmt::Prefetch(address) => {
                self.line(format!("prefetch({});", self.pointer("const u8", *address)))
            }
            Stmt::If(condition, then, otherwise) => {
                match self.ranges.decide(*condition) {
                    Some(true) if then.is_empty() => return,
                    Some(false) if otherwise.is_empty() => return,
                    _ => {}
                }
                let condition = self.operand(*condition);
                if then.is_empty() {
                    return self.block(&format!("if (!{condition}) "), otherwise);
                }
                self.block(&format!("if ({condition}) "), then);
                if !otherwise.is_empty() {
                    self.block("else ", otherwise);
                }
            }
            Stmt::Block(label, body) => {
                self.block("", body);
                self.line(format!("end{}:;", label.0));
            }
            Stmt::Loop(body) if self.taint.can_strand(body) => {
                self.block("while (!block_failed) ", body);
                self.line("return;");
            }
            Stmt::Loop(body) => self.block("for (;;) ", body),
            Stmt::Fence(Fence::Block) => self.line("__threadfence_block();"),
            Stmt::Fence(Fence::Device) => self.line("__threadfence();"),
            Stmt::Print(site, values) => {
                self.line(format!(
                    "print(Record<{}>{}, claim + 1, printed);",
                    1 + values.len(),
                    self.record(*site, values)
                ));
            }
            Stmt::Break(label) => self.line(format!("goto end{};", label.0)),
            Stmt::Fail(site, values) => {
                self.line(format!("record = {}; goto failed;", self.record(*site, values)))
            }
        }
    }

    fn record(&self, site: usize, values: &[Operand]) -> String {
        format!("{{{}}}", self.list(&[&[(site + 1).into()], values].concat()))
    }

    fn definition(&mut self, id: ValueId, expr: &Expr) {
        let info = &self.module.values[id.0];
        let text = self.expr(expr, info.ty);
        let is_trivial = matches!(expr, Expr::Param(_) | Expr::Position(_));
        match self.uses.get(&id) {
            None => self.line(format!("{text};")),
            Some(uses)
                if is_trivial
                    || *uses == 1
                        && info.name.is_none()
                        && expr.is_pure()
                        && text.len() <= MAX_INLINE =>
            {
                self.values.insert(id, text);
            }
            Some(_) => {
                let name = self.declare(id);
                self.line(format!("const {} {name} = {text};", type_name(info.ty)));
            }
        }
    }
}
