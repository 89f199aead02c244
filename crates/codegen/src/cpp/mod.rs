//! The writer for CUDA C++.
//!
//! # The kernel's parameters
//!
//! After one parameter for each of the module's come four more:
//!
//! 1. `elements`, the consecutive elements per thread;
//! 2. `launch`, a number above that of every earlier launch with the same `claim`;
//! 3. `claim`, a word in device memory that the first thread to fail raises to `launch`;
//! 4. `record`, where that thread writes [`RECORD_WORDS`] words: the index of its site plus one,
//!    and the site's details.
//!
//! A failure does not trap, since a trap destroys the context.

mod expr;
mod stmt;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use vicugna_ir::{
    Expr, Module, Operand, ParamId, ParamKind, Stmt, ValidModule, ValueId, VariableId, walk,
};

use vicugna_workdiv::Grid;

use crate::names;

/// The 64-bit words in a failure's record.
pub const RECORD_WORDS: usize = 3;

/// The name of the kernel in the compiled source.
pub fn entry_name(module: &ValidModule) -> String {
    format!("{}_kernel", names::stem(&module.name))
}

/// The grids that generated code can run. The narrower they are, the better the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grids {
    /// They have one dimension, and one element per thread.
    pub flat: bool,
    /// The most threads in a block.
    pub threads: usize,
}

impl Grids {
    /// Those of `WorkDiv::covering`. Small blocks fill a multiprocessor evenly.
    pub const COVERING: Self = Self { flat: true, threads: 128 };

    /// The class of a grid, one of eight.
    pub fn of(grid: &Grid) -> Self {
        let threads = grid.threads.count().unwrap_or(usize::MAX);
        Self {
            flat: matches!(
                (grid.blocks.0, grid.threads.0, grid.elements),
                ([1, 1, _], [1, 1, _], 1)
            ),
            threads: threads.clamp(Self::COVERING.threads, 1024).next_power_of_two(),
        }
    }
}

/// Source code that needs no header.
pub fn write(module: &ValidModule, grids: Grids) -> String {
    let mut writer = Writer {
        module,
        grids,
        text: String::new(),
        depth: 0,
        uses: HashMap::new(),
        values: HashMap::new(),
        declared: 0,
    };
    let mut variables = BTreeSet::new();
    walk(&module.body, &mut |stmt| {
        if let Stmt::Store(id, ..) | Stmt::Let(_, Expr::Load(id, _)) = stmt {
            variables.insert(id.0);
        }
        for operand in stmt.operands() {
            if let Operand::Value(id) = operand {
                *writer.uses.entry(id).or_default() += 1;
            }
        }
    });
    writer.text.push_str(include_str!("prelude.cuh"));
    writer.tables();
    writer.kernel(&entry_name(module), &variables);
    writer.text
}

struct Writer<'a> {
    module: &'a Module,
    grids: Grids,
    text: String,
    depth: usize,
    /// How often each value is used.
    uses: HashMap<ValueId, usize>,
    /// The name of each value, or its whole expression if it is written where it is used.
    values: HashMap<ValueId, String>,
    declared: usize,
}

impl Writer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.depth).expect("writing to a string");
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    fn tables(&mut self) {
        for (id, table) in self.module.tables.iter().enumerate() {
            let entries: Vec<_> = table.iter().map(|entry| expr::bits(*entry)).collect();
            let ty = expr::bits_type(table[0].ty());
            self.line(format!("__device__ const {ty} table{id}[] = {{{}}};", entries.join(", ")));
        }
    }

    fn kernel(&mut self, name: &str, variables: &BTreeSet<usize>) {
        let module = self.module;
        self.line(format!(
            "\nextern \"C\" __global__ void __launch_bounds__({}) {name}(",
            self.grids.threads
        ));
        for (id, param) in module.params.iter().enumerate() {
            let ty = match param.kind {
                ParamKind::Scalar(ty) => expr::type_name(ty),
                ParamKind::ReadOnly => "const u8* __restrict__",
                ParamKind::Exclusive => "u8* __restrict__",
                ParamKind::Atomic => "u8*",
            };
            self.line(format!("    {ty} {},", names::param(module, ParamId(id))));
        }
        self.line("    u64 elements, u64 launch, u64* claim, u64* record) {");
        self.indented(|writer| {
            for &id in variables {
                let (variable, name) =
                    (&module.variables[id], names::variable(module, VariableId(id)));
                let ty = expr::type_name(variable.ty);
                // The payload of a `None` is loaded, though never used.
                match variable.len {
                    1 => writer.line(format!("{ty} {name} = 0;")),
                    len => writer.line(format!("{ty} {name}[{len}];")),
                }
            }
            if module.sites.is_empty() {
                return writer.body(&module.body);
            }
            writer.line("Failure failure;");
            writer.block("", &module.body);
            writer.line("return;");
            writer.line("failed: report(failure, launch, claim, record);");
        });
        self.line("}");
    }
}
