//! The writer for WGSL, with wgpu's 64-bit numbers.
//!
//! A launch passes the struct `Launch`, a 64-bit word for each field: the module's scalar
//! parameters in order, and then the words of [`Dispatch`]. If the variant has offsets, a `u32`
//! follows for each [`Binding::Param`]: the bytes from the start of the binding to that of the buffer.
//! [`Shader::bindings`] lists the rest.

mod access;
mod cooperate;
mod counted;
mod depth;
mod dispatch;
mod expr;
mod flow;
mod library;
mod memory;
mod variable;

use std::collections::{HashMap, HashSet};

use vicugna_ir::{
    Buffer, Module, Operand, ParamId, ParamKind, Scalar, Stmt, ValidModule, ValueId, has, pass,
    walk,
};

pub use dispatch::Dispatch;

use crate::source::Source;
use crate::taint::Taint;
use crate::wide::Alignments;
use crate::{Variant, entry_name, names};
use flow::Scope;
use memory::Memory;

/// What the floats of one type do without help.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arithmetic {
    /// `fma` rounds once.
    pub fuses: bool,
    /// `/` rounds correctly.
    pub divides: bool,
    /// `sqrt` rounds correctly.
    pub roots: bool,
    /// Subnormal numbers count as zeros, for which there is no help.
    pub flushes: bool,
}

/// The device and compiler that the source is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The threads in a warp: 1, or a power of two that divides the size of every subgroup.
    pub warp_size: usize,
    /// The compiler is told to do each operation on floats as it is written. If it cannot be, the
    /// source hides each result from it.
    pub is_strict: bool,
    /// For `f32` and for `f64`.
    pub arithmetic: [Arithmetic; 2],
    /// Buffers can hold `atomic<f32>`.
    pub has_float_atomics: bool,
    /// Writing one component of a vector leaves the others alone, which WGSL does not promise.
    pub writes_components: bool,
    /// The device is a CPU, and so may have the faults of lavapipe.
    pub is_software: bool,
    /// The largest `Launch` that can be an immediate. A larger one is a uniform buffer.
    pub immediate_bytes: usize,
}

impl Target {
    /// A usual GPU under Vulkan.
    pub const USUAL: Self = Self {
        warp_size: 32,
        is_strict: true,
        arithmetic: [Arithmetic { fuses: true, divides: false, roots: false, flushes: false }; 2],
        has_float_atomics: false,
        writes_components: true,
        is_software: false,
        immediate_bytes: 128,
    };

    /// Whether `floor` and its kin are right for all numbers of a type.
    fn rounds(&self, ty: Scalar) -> bool {
        ty == Scalar::F32 || !self.is_software
    }

    fn arithmetic(&self, ty: Scalar) -> Arithmetic {
        self.arithmetic[usize::from(ty == Scalar::F64)]
    }
}

/// What a shader can need that not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The type `f64`.
    Float64,
    /// `atomic<u64>`.
    Atomics64,
    /// Buffers whose writes other blocks see after a fence.
    Coherence,
}

/// What is bound at one index of group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// `Launch`, if it is no immediate.
    Launch,
    /// The buffer of a parameter.
    Param(ParamId),
    /// A zeroed record, for the first thread that fails.
    Failure,
    /// Two 64-bit words, of which the second counts printed messages from zero.
    Claim,
    /// Room for [`LOG_RECORDS`](crate::LOG_RECORDS) printed records.
    Printed,
}

/// Source code, and what it asks of a launch.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The WGSL.
    pub source: String,
    /// By index.
    pub bindings: Vec<Binding>,
    /// The size of `Launch`.
    pub launch_bytes: usize,
    /// The shared memory that it declares, apart from the dynamic.
    pub shared_bytes: usize,
    /// The memory that the arrays of one thread take.
    pub local_bytes: usize,
    /// What the device must have.
    pub needs: Vec<Need>,
}

/// The shader of a kernel.
pub fn write(module: &ValidModule, variant: Variant, target: &Target) -> Shader {
    let fuses = target.is_strict && target.arithmetic[0].fuses;
    let mut module = variant.specialize(module, target.warp_size, fuses, pass::Unrolls::Short);
    drop_prefetches(&mut module.body);
    pass::prune(&mut module);
    let module = &module;
    let alignments = Alignments::find(module, variant);
    let mut writer = Writer {
        module,
        variant,
        target,
        source: Source::new(module),
        memory: Memory::plan(module, &alignments, variant, target),
        alignments,
        taint: Taint::find(module),
        scopes: Vec::new(),
        hoisted: Default::default(),
        products: Default::default(),
        record_words: 0,
        counted: 0,
        fails_by_exit: false,
    };
    writer.fails_by_exit = target.is_software || writer.cooperates(&module.body);
    walk(&module.body, &mut |stmt| {
        if let Stmt::Fail(site, values) | Stmt::Print(site, values) = stmt {
            let (values, _) = module.sites[*site].split(values);
            writer.record_words = writer.record_words.max(1 + values.len());
        }
    });
    writer.thread_function();
    writer.entry_point();
    writer.finish()
}

/// WGSL has none, and a read in their place is no faster.
fn drop_prefetches(body: &mut Vec<Stmt>) {
    body.retain(|stmt| !matches!(stmt, Stmt::Prefetch(_)));
    body.iter_mut().flat_map(Stmt::bodies_mut).for_each(drop_prefetches);
}

struct Writer<'a> {
    module: &'a Module,
    variant: Variant,
    target: &'a Target,
    source: Source<'a>,
    memory: Memory,
    alignments: Alignments<'a>,
    taint: Taint,
    /// The WGSL loops around the place that is being written.
    scopes: Vec<Scope>,
    /// The values that are variables, as they outlive the braces in which they are computed.
    hoisted: HashSet<ValueId>,
    /// The two factors of each product with a constant that is written where it is used.
    products: HashMap<Operand, (String, usize)>,
    /// The words in the longest record.
    record_words: usize,
    /// The last number that has made a name or an exit unique.
    counted: usize,
    /// Whether a thread that fails passes through the kernel to its end, rather than return.
    fails_by_exit: bool,
}

impl Writer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        self.source.line(line);
    }

    fn count(&mut self) -> usize {
        self.counted += 1;
        self.counted
    }

    fn thread_function(&mut self) {
        let module = self.module;
        self.source.open(format!("fn {}_thread(block: vec3<u32>)", names::stem(&module.name)));
        self.declare_variables();
        if has(&module.body, &|stmt| matches!(stmt, Stmt::Loop(_))) {
            self.line("var rounds = launch.zero;");
        }
        if self.fails_by_exit {
            self.cooperative(&module.body);
        } else {
            self.body(&module.body);
        }
        self.source.close();
    }

    fn entry_point(&mut self) {
        let votes =
            ["block_count(", "block_goes_on("].iter().any(|call| self.source.text.contains(call));
        let has_warps =
            self.source.text.contains("warp_ballot(") || self.source.text.contains("warp_shuffle_");
        self.line(format!("\n@compute @workgroup_size({})", self.variant.thread_count()));
        self.line(format!("fn {}(", entry_name(self.module)));
        self.line("    @builtin(workgroup_id) group: vec3<u32>,");
        self.line("    @builtin(local_invocation_index) index: u32,");
        if has_warps {
            self.line("    @builtin(subgroup_invocation_id) lane: u32,");
        }
        self.source.open(")");
        self.line(format!("let block = {};", Dispatch::block(self.variant)));
        self.line("if block.x >= launch.blocks_x { return; }");
        self.line("thread = index;");
        if has_warps {
            self.line(format!("first_lane = lane & ~{}u;", self.target.warp_size - 1));
        }
        if votes {
            self.line("start_votes();");
        }
        self.line(format!("{}_thread(block);", names::stem(&self.module.name)));
        if has(&self.module.body, &|stmt| matches!(stmt, Stmt::Fail(..))) {
            self.line("report();");
        }
        self.source.close();
    }

    /// Puts before the code all that it uses.
    fn finish(mut self) -> Shader {
        let code = std::mem::take(&mut self.source.text);
        let library = library::needed_by(&code, self.target, self.record_words);
        let launch_bytes = self.launch_struct();
        let bindings = self.bindings(&library, launch_bytes);
        let mut shared_bytes = self.shared_arrays();
        if library.contains("var<workgroup>") {
            shared_bytes += library::VOTE_BYTES;
        }
        self.tables();
        let rest = format!("{}\n{library}{code}", self.source.text);

        let mut needs = self.memory.needs();
        let mut source = String::from("// Written by Vicugna.\n");
        if self.target.is_strict {
            source.push_str(
                "// Compile it so that floats are not rearranged, and keep their special values.\n",
            );
        }
        if library::words(&rest)
            .any(|word| word == "f64" || word.ends_with("lf") && word.starts_with(char::is_numeric))
        {
            needs.push(Need::Float64);
            source.push_str("enable wgpu_f64;\n");
        }
        Shader {
            source: format!("{source}\n{rest}"),
            bindings,
            launch_bytes,
            shared_bytes,
            local_bytes: self.local_bytes(),
            needs,
        }
    }

    /// Returns its size.
    fn launch_struct(&mut self) -> usize {
        let module = self.module;
        let scalars = module.params.iter().enumerate().filter_map(|(id, param)| match param.kind {
            ParamKind::Scalar(ty) => {
                Some((names::param(module, ParamId(id)), expr::field_type(ty)))
            }
            _ => None,
        });
        let scalars: Vec<_> = scalars.collect();
        self.source.open("struct Launch");
        for (name, ty) in &scalars {
            self.line(format!("@size(8) {name}: {ty},"));
        }
        Dispatch::FIELDS.iter().for_each(|fields| self.line(fields));
        let buffers = (0..module.params.len()).map(|id| Buffer::Param(ParamId(id)));
        let bound = buffers.filter(|buffer| self.memory.cells.contains_key(buffer));
        let starts: Vec<_> = bound.filter_map(|buffer| self.start_field(buffer)).collect();
        starts.iter().for_each(|start| self.line(format!("{start}: u32,")));
        self.source.close();
        self.line("");
        8 * (scalars.len() + Dispatch::FIELDS.len() + starts.len().div_ceil(2))
    }

    fn bindings(&mut self, library: &str, launch_bytes: usize) -> Vec<Binding> {
        let mut all = Vec::new();
        if launch_bytes <= self.target.immediate_bytes {
            self.line("var<immediate> launch: Launch;");
        } else {
            all.push((Binding::Launch, "var<uniform> launch: Launch".to_owned()));
        }
        all.extend(self.storage_arrays());
        for (binding, name) in [
            (Binding::Failure, "failure"),
            (Binding::Claim, "claim"),
            (Binding::Printed, "printed"),
        ] {
            if library.contains(&format!("&{name}[")) {
                all.push((binding, format!("var<storage, read_write> {name}: array<atomic<u32>>")));
            }
        }
        for (index, (_, declaration)) in all.iter().enumerate() {
            self.line(format!("@group(0) @binding({index}) {declaration};"));
        }
        all.into_iter().map(|(binding, _)| binding).collect()
    }

    fn tables(&mut self) {
        for (id, table) in self.module.tables.iter().enumerate() {
            let entries: Vec<_> = table.iter().map(|entry| expr::bits(*entry)).collect();
            self.line(format!("var<private> table{id} = array({});", entries.join(", ")));
        }
    }
}
