//! A case as text, for whoever looks into a difference.

use std::fmt::{self, Display, Formatter};

use vicugna_ir::{Address, Constant, Expr, Module, Operand, Stmt};

use crate::{Argument, Case};

impl Display for Case {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { grid, warp_size, is_covering, is_parallel, has_large_buffer, .. } = self;
        writeln!(f, "{grid:?}, warps of {warp_size}")?;
        writeln!(f, "covering {is_covering}, parallel {is_parallel}, large {has_large_buffer}")?;
        for (index, argument) in self.arguments.iter().enumerate() {
            let kind = self.module.params[index].kind;
            match argument {
                Argument::Scalar(value) => writeln!(f, "param {index}: {}", number(*value))?,
                Argument::Buffer(ty, all) => {
                    writeln!(f, "param {index}: {kind:?} [{ty:?}; {}]", all.len())?;
                }
            }
        }
        list(f, &self.module, &self.module.body, 0)
    }
}

fn list(f: &mut Formatter<'_>, module: &Module, body: &[Stmt], depth: usize) -> fmt::Result {
    let indent = "  ".repeat(depth);
    for stmt in body {
        let operands: Vec<_> = stmt.operands().into_iter().map(operand).collect();
        writeln!(f, "{indent}{} {}", head(module, stmt), operands.join(", "))?;
        for (index, inner) in stmt.bodies().into_iter().enumerate() {
            if index > 0 && !inner.is_empty() {
                writeln!(f, "{indent}else")?;
            }
            list(f, module, inner, depth + 1)?;
        }
    }
    Ok(())
}

/// A statement without its operands.
fn head(module: &Module, stmt: &Stmt) -> String {
    match stmt {
        Stmt::Let(id, expr) => format!("v{}: {:?} = {}", id.0, module.values[id.0].ty, name(expr)),
        Stmt::Store(variable, ..) => format!("store x{}", variable.0),
        Stmt::Write(address, _) => format!("write {}", place(address)),
        Stmt::Prefetch(address) => format!("prefetch {}", place(address)),
        Stmt::If(..) => "if".to_owned(),
        Stmt::Block(label, _) => format!("block {}", label.0),
        Stmt::Loop(_) => "loop".to_owned(),
        Stmt::Break(label) => format!("break {}", label.0),
        Stmt::Fence(fence) => format!("fence {fence:?}"),
        Stmt::Print(site, _) => format!("print at {site}"),
        Stmt::Fail(site, _) => format!("fail at {site}"),
    }
}

fn name(expr: &Expr) -> String {
    match expr {
        Expr::Param(param) => format!("param {}", param.0),
        Expr::Position(position) => format!("{position:?}"),
        Expr::Element(_) => "element below".to_owned(),
        Expr::Unary(op, _) => format!("{op:?}"),
        Expr::Binary(op, ..) => format!("{op:?}"),
        Expr::Math(function, _) => format!("{function:?}"),
        Expr::Cast(_) => "cast".to_owned(),
        Expr::Select(..) => "select".to_owned(),
        Expr::Table(table, _) => format!("table {table}"),
        Expr::Load(variable, _) => format!("load x{}", variable.0),
        Expr::Read(address) => format!("read {}", place(address)),
        Expr::Atomic(op, address, _) => format!("atomic {op:?} {}", place(address)),
        Expr::Collective(op, ..) => format!("{op:?}"),
    }
}

fn place(address: &Address) -> String {
    format!("{:?} + {} +", address.buffer, address.offset)
}

fn operand(operand: Operand) -> String {
    match operand {
        Operand::Constant(constant) => number(constant),
        Operand::Value(id) => format!("v{}", id.0),
    }
}

fn number(constant: Constant) -> String {
    match constant.ty() {
        ty if ty.is_float() => format!("{:?}_{ty:?}", constant.as_float()),
        ty => format!("{}_{ty:?}", constant.as_integer()),
    }
}
