//! The writer for CUDA C++.
//!
//! # The kernel's parameters
//!
//! After one parameter for each of the module's come six more:
//!
//! 1. `elements`, the consecutive elements per thread;
//! 2. `shared_bytes`, the size of the dynamic shared memory;
//! 3. `launch`, a number above that of every earlier launch with the same `claim`;
//! 4. `claim`, two words in device memory. The first thread to fail raises the first to `launch`,
//!    and the second counts printed messages from zero;
//! 5. `failure`, where that thread writes a record;
//! 6. `printed`, room for [`LOG_RECORDS`] printed records.
//!
//! A record is [`RECORD_WORDS`] words: the index of its site plus one, and the message's values.
//! A failure does not trap, since a trap destroys the context.

mod atomic;
mod expr;
mod stmt;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use vicugna_ir::{
    Expr, MAX_MESSAGE_VALUES, Module, Operand, ParamId, ParamKind, Stmt, ValidModule, ValueId,
    VariableId, walk,
};

use vicugna_workdiv::Grid;

use crate::names;
use crate::ranges::Ranges;
use crate::taint::Taint;

/// The 64-bit words in a record.
pub const RECORD_WORDS: usize = 1 + MAX_MESSAGE_VALUES;
/// The messages that one launch can print.
pub const LOG_RECORDS: usize = 16_384;

/// The line in the source of a kernel that is to be compiled with fast math.
pub const FAST_MATH: &str = "// Compile with --use_fast_math.";

/// The name of the kernel in the compiled source.
pub fn entry_name(module: &ValidModule) -> String {
    format!("{}_kernel", names::stem(&module.name))
}

/// The grids that generated code can run. The narrower they are, the better the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grids {
    /// They have blocks along one axis, and one element per thread.
    pub flat: bool,
    /// The threads in a block.
    pub threads: [usize; 3],
}

impl Grids {
    /// Those of `WorkDiv::covering`. Small blocks fill a multiprocessor evenly.
    pub const COVERING: Self = Self { flat: true, threads: [1, 1, 128] };

    /// The class of a grid.
    pub fn of(grid: &Grid) -> Self {
        Self {
            flat: matches!((grid.blocks.0, grid.elements), ([1, 1, _], 1)),
            threads: grid.threads.0,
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
        taint: Taint::find(module),
        ranges: Ranges::find(module, grids.threads),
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
    writer
        .line(format!("constexpr u64 RECORD_WORDS = {RECORD_WORDS}, LOG_RECORDS = {LOG_RECORDS};"));
    writer.text.push_str(include_str!("report.cuh"));
    if module.fast_math {
        writer.line(FAST_MATH);
    }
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
    taint: Taint,
    ranges: Ranges,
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
            self.grids.threads.iter().product::<usize>()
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
        self.line(
            "    u64 elements, u64 shared_bytes, u64 launch, u64* claim, u64* failure, u64* printed) {",
        );
        self.indented(|writer| {
            writer.block_state();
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
            writer.body_with_failures();
        });
        self.line("}");
    }

    fn block_state(&mut self) {
        // What the compiler knows about a thread's position removes bounds checks.
        for (axis, threads) in
            ["z", "y", "x"].into_iter().zip(self.grids.threads).filter(|axis| axis.1 > 1)
        {
            self.line(format!("__builtin_assume(threadIdx.{axis} < {threads});"));
        }
        for (id, bytes) in self.module.shared.iter().enumerate() {
            self.line(format!("__shared__ __align__(16) u8 shared{id}[{}];", bytes.max(&1)));
        }
    }

    fn body_with_failures(&mut self) {
        let (body, mut words, mut can_strand) = (&self.module.body, None, false);
        walk(body, &mut |stmt| match stmt {
            Stmt::Fail(_, values) => words = words.max(Some(1 + values.len())),
            Stmt::Loop(body) => can_strand |= self.taint.can_strand(body),
            _ => {}
        });
        let Some(words) = words else {
            self.taint = Taint::default();
            return self.body(body);
        };
        self.line(format!("Record<{words}> record;"));
        if can_strand {
            self.line("__shared__ volatile bool block_failed;");
            self.line("block_failed = false; __syncthreads();");
        }
        self.block("", body);
        self.line("return;");
        self.line("failed: report(record, launch, claim, failure);");
        if can_strand {
            self.line("block_failed = true;");
        }
    }
}
