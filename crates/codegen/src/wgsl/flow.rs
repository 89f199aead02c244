//! Statements that each thread runs by itself.
//!
//! WGSL's `break` leaves one loop, and it has no labels. So a block is a loop that runs once. A
//! thread that leaves several loops notes its goal in `exit`, which is tested after each.

use std::collections::BTreeSet;

use vicugna_ir::{BinaryOp, Collective, Expr, Label, Operand, Stmt, ValueId};

use super::Writer;
use super::counted::is_counted;
use super::expr::type_name;
use crate::source::{bare, sin_cos};

/// A value of `exit`, which is 0 while a thread runs.
pub type Exit = u32;

/// The thread has failed.
pub const FAILED: Exit = Exit::MAX;

pub fn exit_to(label: Label) -> Exit {
    label.0 as Exit + 1
}

/// A WGSL loop.
#[derive(Default)]
pub struct Scope {
    /// The blocks that end where it does.
    breaks: Vec<Exit>,
    /// The blocks that end where its body does.
    continues: Vec<Exit>,
    /// The exits that leave it for a place further out.
    passing: BTreeSet<Exit>,
}

/// The blocks that hold nothing but each other, and the body of the innermost.
fn unwrapped(mut body: &[Stmt]) -> (Vec<Exit>, &[Stmt]) {
    let mut exits = Vec::new();
    while let [Stmt::Block(label, inner)] = body {
        exits.push(exit_to(*label));
        body = inner;
    }
    (exits, body)
}

impl Writer<'_> {
    pub(super) fn body(&mut self, mut body: &[Stmt]) {
        if self.shallow_len(body) < body.len() {
            return self.flattened(body);
        }
        while let [stmt, rest @ ..] = body {
            if let Some((angle, [sin, cos])) = sin_cos(body).filter(|_| !self.module.fast_math) {
                let (ty, both) =
                    (type_name(self.module.type_of(angle)), format!("both{}", self.count()));
                self.line(format!("let {both} = sin_cos_{ty}({});", bare(&self.operand(angle))));
                self.bind(sin, &format!("{both}.x"));
                self.bind(cos, &format!("{both}.y"));
                body = &rest[1..];
            } else if let Some(wide) =
                self.alignments.wide(body).filter(|wide| self.fills_vector(wide))
            {
                self.access_vector(&wide);
                body = &body[wide.stmts.len()..];
            } else {
                self.stmt(stmt);
                body = rest;
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(id, expr) => self.definition(*id, expr),
            Stmt::Store(variable, index, value) => self.store_element(*variable, *index, *value),
            Stmt::Write(address, value) => self.write(*address, *value),
            Stmt::If(condition, then, otherwise) => {
                let condition = self.operand(*condition);
                if then.is_empty() {
                    self.source.open(format!("if !{condition}"));
                } else {
                    self.source.open(format!("if {}", bare(&condition)));
                    self.body(then);
                    if !otherwise.is_empty() {
                        self.source.otherwise();
                    }
                }
                self.body(otherwise);
                self.source.close();
            }
            Stmt::Block(..) | Stmt::Loop(_) => {
                let passing = match unwrapped(std::slice::from_ref(stmt)) {
                    (breaks, [Stmt::Loop(body)]) => self.repeated(breaks, body),
                    (breaks, body) => self.once(breaks, body),
                };
                self.pass_on(passing);
            }
            Stmt::Break(label) => self.leave(exit_to(*label)),
            Stmt::Print(site, values) => {
                self.line(format!("print({});", self.record(*site, values)))
            }
            Stmt::Fail(site, values) => {
                let (values, element) = self.module.sites[*site].split(values);
                if let Some(element) = element {
                    self.line(format!("failed_element = {};", self.operand(*element)));
                }
                self.line(format!("record = {};", self.record(*site, values)));
                // The rest of the block may need the thread at its barriers.
                if self.fails_by_exit { self.leave(FAILED) } else { self.line("return;") }
            }
            Stmt::Prefetch(_) | Stmt::Fence(_) => unreachable!("these are dropped, or cooperative"),
        }
    }

    /// Writes a loop, and returns the exits that pass its end.
    fn repeated(&mut self, breaks: Vec<Exit>, body: &[Stmt]) -> BTreeSet<Exit> {
        let (before, last) = body.split_at(body.len().saturating_sub(1));
        let (continues, last) = unwrapped(last);
        self.scoped(Scope { breaks, continues, ..Scope::default() }, |writer| {
            // A driver may assume that a loop without effects ends. After centuries, this ends them all.
            if !is_counted(writer.module, body) {
                writer.line("rounds += 1lu;");
                writer.line("if rounds == 0lu { rounds -= 1lu; break; }");
            }
            writer.body(before);
            writer.body(last);
        })
    }

    /// Writes a loop that runs once, and returns the exits that pass its end.
    pub(super) fn once(&mut self, breaks: Vec<Exit>, body: &[Stmt]) -> BTreeSet<Exit> {
        self.scoped(Scope { breaks, ..Scope::default() }, |writer| {
            writer.body(body);
            if !matches!(body.last(), Some(Stmt::Break(_) | Stmt::Fail(..))) {
                writer.line("break;");
            }
        })
    }

    fn scoped(&mut self, scope: Scope, write: impl FnOnce(&mut Self)) -> BTreeSet<Exit> {
        self.source.open("loop");
        self.scopes.push(scope);
        write(self);
        self.source.close();
        self.scopes.pop().unwrap_or_default().passing
    }

    /// The statement by which the innermost loop gets to `exit`, if that ends with it.
    fn direct(&mut self, exit: Exit) -> Option<&'static str> {
        let scope = self.scopes.last_mut().expect("an exit lies in its block");
        if scope.breaks.contains(&exit) {
            Some("break;")
        } else if scope.continues.contains(&exit) {
            Some("continue;")
        } else {
            scope.passing.insert(exit);
            None
        }
    }

    fn leave(&mut self, exit: Exit) {
        match self.direct(exit) {
            Some(jump) => self.line(jump),
            None if exit == FAILED => self.line("exit = FAILED; break;"),
            None => self.line(format!("exit = {exit}u; break;")),
        }
    }

    /// Sends on the threads that have left the loop above by one of these exits.
    pub(super) fn pass_on(&mut self, exits: BTreeSet<Exit>) {
        let mut go_further = false;
        for exit in exits {
            match self.direct(exit) {
                Some(jump) => self.line(format!("if exit == {exit}u {{ exit = 0u; {jump} }}")),
                None => go_further = true,
            }
        }
        if go_further {
            self.line("if exit != 0u { break; }");
        }
    }

    fn record(&self, site: usize, values: &[Operand]) -> String {
        let mut words = [&[(site + 1).into()], values].concat();
        words.resize(self.record_words, 0usize.into());
        format!("array({})", self.list(&words))
    }

    fn definition(&mut self, id: ValueId, expr: &Expr) {
        let ty = self.module.values[id.0].ty;
        let text = match expr {
            Expr::Atomic(op, address, operands) => match self.atomic(*op, ty, *address, operands) {
                (_, false) if self.source.uses[id.0] == 0 => return,
                (text, _) => text,
            },
            Expr::Collective(Collective::WarpBarrier, ..) if self.target.warp_size == 1 => return,
            Expr::Collective(Collective::WarpBarrier, ..) => {
                return self.line("subgroupBarrier();");
            }
            _ => self.expr(expr, ty),
        };
        if self.hoisted.contains(&id) || !self.source.inline(id, expr, &text) {
            self.bind(id, &text);
        } else if let Expr::Binary(BinaryOp::Mul, a, Operand::Constant(factor)) = expr {
            self.products.insert(Operand::Value(id), (self.operand(*a), factor.bits() as usize));
        }
    }

    /// Computes a value here.
    pub(super) fn bind(&mut self, id: ValueId, text: &str) {
        let place = if self.source.uses[id.0] == 0 {
            "_".to_owned()
        } else if self.hoisted.contains(&id) {
            self.source.values[&id].clone()
        } else {
            format!("let {}", self.source.declare(id))
        };
        self.line(format!("{place} = {};", bare(text)));
    }
}
