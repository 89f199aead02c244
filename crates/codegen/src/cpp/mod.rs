//! The writer for CUDA and HIP C++.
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

mod aliasing;
mod atomic;
mod expr;
mod stmt;

use std::collections::HashSet;

use vicugna_ir::pass::Unrolls;
use vicugna_ir::{Buffer, Module, ParamId, ParamKind, Stmt, ValidModule, has, walk};

use crate::source::Source;
use crate::taint::Taint;
use crate::wide::Alignments;
use crate::{LOG_RECORDS, RECORD_WORDS, Variant, entry_name, names};

const FAST_MATH: &str = "// Compile with approximate math.";
const NO_CONTRACTION: &str = "// Compile without fusing further products.";

/// The copies and fills that one launch of [`transfer_kernel`] can do.
pub const MOST_TRANSFERS: usize = 16;

/// The name and the source of a kernel for CUDA and HIP that does several copies and fills. Its one parameter
/// holds a target, a source and a number of bytes for each, and its grid has a row of blocks for each.
pub fn transfer_kernel() -> (&'static str, String) {
    let source =
        include_str!("transfer.cuh").replace("MOST_TRANSFERS", &MOST_TRANSFERS.to_string());
    ("vicugna_transfer", source)
}

/// The compiler that the source is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// NVRTC.
    Cuda,
    /// hiprtc.
    Hip {
        /// The threads in a wavefront.
        warp_size: usize,
    },
}

/// Whether `source` is to be compiled with the flags for fast math.
pub fn wants_fast_math(source: &str) -> bool {
    source.lines().any(|line| line == FAST_MATH)
}

/// Whether the compiler of `source` may not fuse a product with a sum.
pub fn forbids_contraction(source: &str) -> bool {
    source.lines().any(|line| line == NO_CONTRACTION)
}

/// Source code that needs no header.
pub fn write(module: &ValidModule, variant: Variant, dialect: Dialect) -> String {
    write_source(module, variant, dialect, false)
}

/// [`write()`], with `#line` directives that lead a profiler to the Rust source.
pub fn write_located(module: &ValidModule, variant: Variant, dialect: Dialect) -> String {
    write_source(module, variant, dialect, true)
}

fn write_source(
    module: &ValidModule,
    variant: Variant,
    dialect: Dialect,
    is_located: bool,
) -> String {
    let (warp_size, intrinsics) = match dialect {
        Dialect::Cuda => (32, include_str!("cuda.cuh")),
        Dialect::Hip { warp_size } => (warp_size, include_str!("hip.cuh")),
    };
    // The device's compiler would fuse other products in a loop that it has unrolled than in one that it has not.
    let fuses = module.known.is_some() && !module.fast_math;
    let module = &variant.specialize(module, warp_size, fuses, Unrolls::Counted);
    let mut writer = Writer {
        module,
        dialect,
        source: Source::new(module),
        taint: Taint::find(module),
        alignments: Alignments::find(module, variant),
        mixed: aliasing::mixed_buffers(module),
        can_strand: false,
    };
    let (source, [z, y, x]) = (&mut writer.source, variant.threads);
    source.text.push_str(include_str!("prelude.cuh"));
    source
        .line(format!("constexpr u64 RECORD_WORDS = {RECORD_WORDS}, LOG_RECORDS = {LOG_RECORDS};"));
    source.line(format!("constexpr u32 THREADS_Z = {z}, THREADS_Y = {y}, THREADS_X = {x};"));
    source.text.extend([intrinsics, include_str!("report.cuh")]);
    if module.fast_math {
        source.line(FAST_MATH);
    }
    if fuses {
        source.line(NO_CONTRACTION);
    }
    writer.tables();
    writer.source.is_located = is_located;
    writer.kernel(variant);
    writer.source.text
}

struct Writer<'a> {
    module: &'a Module,
    dialect: Dialect,
    source: Source<'a>,
    taint: Taint,
    alignments: Alignments<'a>,
    /// The buffers that are accessed as several types.
    mixed: HashSet<Buffer>,
    /// Whether some loop tests `block_failed`.
    can_strand: bool,
}

impl Writer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        self.source.line(line);
    }

    fn tables(&mut self) {
        for (id, table) in self.module.tables.iter().enumerate() {
            let entries: Vec<_> = table.iter().map(|entry| expr::bits(*entry)).collect();
            let ty = expr::bits_type(table[0].ty());
            self.line(format!("__device__ const {ty} table{id}[] = {{{}}};", entries.join(", ")));
        }
    }

    fn kernel(&mut self, variant: Variant) {
        let module = self.module;
        // HIP's second bound counts something else.
        let blocks = match (self.dialect, variant.resident_blocks) {
            (Dialect::Cuda, blocks @ 1..) => format!(", {blocks}"),
            _ => String::new(),
        };
        self.line(format!(
            "\nextern \"C\" __global__ void __launch_bounds__({}{blocks}) {}(",
            variant.thread_count(),
            entry_name(module)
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
        self.line("    u64 elements, u64 shared_bytes, u64 launch, u64* claim, u64* failure, u64* printed)");
        self.source.open("");
        self.block_state(variant);
        for id in self.source.variables() {
            let (variable, name) = (&module.variables[id.0], names::variable(module, id));
            let ty = expr::type_name(variable.ty);
            // The payload of a `None` is loaded, though never used.
            match variable.len {
                1 => self.line(format!("{ty} {name} = 0;")),
                len => self.line(format!("{ty} {name}[{len}];")),
            }
        }
        self.body_with_failures();
        self.source.close();
    }

    fn block_state(&mut self, variant: Variant) {
        // What the compiler knows about a thread's position removes bounds checks.
        for (axis, threads) in
            ["z", "y", "x"].into_iter().zip(variant.threads).filter(|axis| axis.1 > 1)
        {
            self.line(format!("assume(threadIdx.{axis} < {threads});"));
        }
        for (id, bytes) in self.module.shared.iter().enumerate() {
            self.line(format!("__shared__ __align__(16) u8 shared{id}[{}];", bytes.max(&1)));
            // The compiler would take a read of what nothing writes for an undefined value.
            let writes = |stmt: &Stmt| matches!(stmt, Stmt::Write(address, _) if address.buffer == Buffer::Shared(id));
            if !has(&self.module.body, &writes) {
                self.line(format!(
                    "[[maybe_unused]] const u8 keep{id} = *(volatile u8*)shared{id};"
                ));
            }
        }
    }

    fn body_with_failures(&mut self) {
        let (body, mut words) = (&self.module.body, None);
        let mut has_element = false;
        walk(body, &mut |stmt| match stmt {
            Stmt::Fail(site, values) => {
                let (values, element) = self.module.sites[*site].split(values);
                words = words.max(Some(1 + values.len()));
                has_element |= element.is_some();
            }
            Stmt::Loop(body) => self.can_strand |= self.taint.can_strand(body),
            _ => {}
        });
        let Some(words) = words else { return self.body(body) };
        self.line(format!("Record<{words}> record;"));
        // As a word of the record, or with an initial value, the element would take registers of its
        // own. It is a struct, since that may be copied without a value.
        if has_element {
            self.line("Record<1> element;");
        }
        if self.can_strand {
            self.line("__shared__ volatile bool block_failed;");
            self.line("block_failed = false; __syncthreads();");
        }
        self.block("", body);
        self.line("return;");
        let report = "report(record, launch, claim, failure)";
        if has_element {
            let last_word = "*(Record<1>*)(failure + RECORD_WORDS - 1)";
            self.line(format!("failed: if ({report}) {last_word} = element;"));
        } else {
            self.line(format!("failed: {report};"));
        }
    }
}
