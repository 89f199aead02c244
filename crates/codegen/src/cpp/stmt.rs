//! Statements.

use vicugna_ir::{Expr, Fence, Operand, Stmt, ValueId};

use super::Writer;
use super::expr::{function_name, type_name};
use crate::source::{bare, sin_cos};
use crate::wide::Wide;

impl Writer<'_> {
    pub(super) fn block(&mut self, head: &str, body: &[Stmt]) {
        self.source.open(head);
        self.body(body);
        self.source.close();
    }

    pub(super) fn body(&mut self, mut body: &[Stmt]) {
        while let [stmt, rest @ ..] = body {
            self.source.locate(stmt);
            if let Some((angle, results)) = sin_cos(body) {
                let ty = self.module.type_of(angle);
                let (angle, [sin, cos]) =
                    (self.operand(angle), results.map(|id| self.source.declare(id)));
                let (ty, function) = (type_name(ty), function_name("sincos", ty));
                self.line(format!("{ty} {sin}, {cos}; {function}({angle}, &{sin}, &{cos});"));
                body = &rest[1..];
            } else if let Some(wide) = self.alignments.wide(body) {
                self.wide_access(&wide);
                body = &body[wide.stmts.len()..];
            } else {
                self.stmt(stmt);
                body = rest;
            }
        }
    }

    fn wide_access(&mut self, wide: &Wide) {
        let (pack, ids) =
            (format!("Pack<{}, {}>", type_name(wide.ty), wide.stmts.len()), wide.read());
        let Some(first) = ids.first() else {
            let values = format!("{{{{{}}}}}", self.list(&wide.written()));
            return self.line(format!("{} = {values};", self.place(&pack, wide.address)));
        };
        let (name, from) =
            (self.source.declare(*first), self.place(&format!("const {pack}"), wide.address));
        self.line(format!("const {pack} {name} = {from};"));
        self.source.values.extend((0..).zip(ids).map(|(at, id)| (id, format!("{name}.at[{at}]"))));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(id, expr) => self.definition(*id, expr),
            Stmt::Store(variable, index, value) => {
                self.line(format!(
                    "{} = {};",
                    self.element(*variable, *index),
                    bare(&self.operand(*value))
                ));
            }
            Stmt::Write(address, value) => {
                let place = self.place(type_name(self.module.type_of(*value)), *address);
                self.line(format!("{place} = {};", bare(&self.operand(*value))));
            }
            Stmt::Prefetch(address) => {
                self.line(format!("prefetch({});", self.pointer("const u8", *address)))
            }
            Stmt::If(condition, then, otherwise) if then.is_empty() => {
                self.block(&format!("if (!{})", self.operand(*condition)), otherwise);
            }
            Stmt::If(condition, then, otherwise) => {
                self.source.open(format!("if ({})", bare(&self.operand(*condition))));
                self.body(then);
                if !otherwise.is_empty() {
                    self.source.otherwise();
                    self.body(otherwise);
                }
                self.source.close();
            }
            Stmt::Block(label, body) => {
                self.block("", body);
                self.line(format!("end{}:;", label.0));
            }
            Stmt::Loop(body) if self.taint.can_strand(body) => {
                self.block("while (!block_failed)", body);
                self.line("return;");
            }
            Stmt::Loop(body) => self.block("for (;;)", body),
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
                let (values, element) = self.module.sites[*site].split(values);
                if let Some(element) = element {
                    self.line(format!("element = {{{}}};", self.operand(*element)));
                }
                // Lanes that run in step take a path out of a loop only when all of them have left.
                // The test keeps the store inside the loop, where the others see it.
                let leave = if self.can_strand {
                    "block_failed = true; if (!LANES_IN_STEP || block_failed) goto failed;"
                } else {
                    "goto failed;"
                };
                self.line(format!("record = {}; {leave}", self.record(*site, values)))
            }
        }
    }

    fn record(&self, site: usize, values: &[Operand]) -> String {
        format!("{{{}}}", self.list(&[&[(site + 1).into()], values].concat()))
    }

    fn definition(&mut self, id: ValueId, expr: &Expr) {
        let ty = self.module.values[id.0].ty;
        let text = self.expr(expr, ty);
        if self.source.uses[id.0] == 0 {
            self.line(format!("{text};"));
        } else if !self.source.inline(id, expr, &text) {
            let name = self.source.declare(id);
            self.line(format!("const {} {name} = {};", type_name(ty), bare(&text)));
        }
    }
}
