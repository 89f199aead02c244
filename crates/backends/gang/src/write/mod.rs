//! Writes a module as LLVM's text, for the signature in [`crate::call`].
//!
//! The active lanes are a variable, the mask. Code runs only while some lane is active, so what is the
//! same in all lanes can be done once, as a scalar, without looking at the mask.
#![forbid(unsafe_code)]

mod arithmetic;
mod atomics;
mod collectives;
mod elements;
mod expressions;
mod flow;
mod math;
mod memory;
mod text;
mod values;
mod variables;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::mem::offset_of;

use vicugna_ir::{Label, Module, ParamKind, Scalar, ValueId};
use vicugna_simd::Level;

use crate::Code;
use crate::call::{Call, ENDED};
use crate::plan::{Lanes, Liveness, Plan, Shapes};
use text::{METADATA, Register, Text, Type};
use values::{Cell, Held};

/// The name of the function, to which the compiler adds a number.
pub const ENTRY_NAME: &str = "vicugna_gang";
/// Stands for the name of the CPU for which LLVM is to tune.
pub const HOST_CPU: &str = "the-host";

struct Writer<'a> {
    plan: &'a Plan,
    module: &'a Module,
    liveness: &'a Liveness,
    shapes: Shapes,
    uses: Vec<usize>,
    text: Text,
    values: HashMap<ValueId, Held>,
    /// The values that are used after a barrier, and so are kept in the gang's memory.
    saved: HashSet<ValueId>,
    /// Where each slot of a variable is.
    slots: HashMap<usize, Cell>,
    mask: Cell,
    /// Whether the statement that is being written runs in lanes, and not just once.
    is_in_lanes: bool,
    /// The row and the column of the gang's first element.
    place_in_rows: Option<[Register; 2]>,
    /// The label after each open block, and the lanes that wait there if it can have any.
    exits: HashMap<Label, (String, Option<Cell>)>,
    /// For each open construct in which lanes may be waiting, where to go when none is active.
    when_idle: Vec<String>,
    /// The label after each barrier. There are none if the block is one gang.
    resumptions: Vec<String>,
    suspends: bool,
    frame_bytes: usize,
    /// Where each static shared array starts, and then the dynamic memory.
    shared_offsets: Vec<usize>,
}

pub fn module(plan: &Plan) -> Code {
    let module = &plan.module;
    let liveness = &Liveness::find(module);
    let has_gangs = plan.lanes.gangs(plan.variant.threads, plan.width).nth(1).is_some();
    let suspends = has_gangs && collectives::has_barrier(&module.body);
    let mut shared_offsets = vec![0];
    for bytes in &module.shared {
        shared_offsets.push(shared_offsets[shared_offsets.len() - 1] + bytes.next_multiple_of(64));
    }
    let mut text = Text::default();
    let mask = Cell::local(&mut text, Type { scalar: Scalar::Bool, lanes: Some(plan.width) });
    let mut writer = Writer {
        plan,
        module,
        liveness,
        shapes: Shapes::find(plan, liveness),
        uses: module.uses(),
        text,
        values: HashMap::new(),
        saved: if suspends { collectives::used_after_barriers(module) } else { HashSet::new() },
        slots: HashMap::new(),
        mask,
        is_in_lanes: matches!(plan.lanes, Lanes::Threads { .. }),
        place_in_rows: None,
        exits: HashMap::new(),
        when_idle: Vec::new(),
        resumptions: Vec::new(),
        suspends,
        frame_bytes: 0,
        shared_offsets,
    };
    writer.activate_threads();
    writer.list(&module.body);
    Code {
        text: writer.finish(),
        variant: plan.variant,
        lanes: plan.lanes,
        width: plan.width,
        frame_bytes: writer.frame_bytes.next_multiple_of(64),
        shared_bytes: writer.shared_offsets[module.shared.len()],
        suspends,
        sites: module.sites.clone(),
    }
}

impl Writer<'_> {
    /// A vector with a lane for each member of the gang.
    fn lanes_of(&self, scalar: Scalar) -> Type {
        Type { scalar, lanes: Some(self.plan.width) }
    }

    /// The word at an offset in the [`Call`], which is read before all else.
    fn call_word(&mut self, offset: usize) -> Register {
        self.text.in_prologue(|text| {
            let pointer = text.offset_by("%call", offset);
            text.load(Scalar::U64.into(), &pointer)
        })
    }

    fn set_call_word(&mut self, offset: usize, word: &Register) {
        let pointer = self.text.offset_by("%call", offset);
        self.text.store(word, &pointer);
    }

    /// Starts with the lanes whose threads exist.
    fn activate_threads(&mut self) {
        let Lanes::Threads { spans_rows } = self.plan.lanes else { return };
        let threads = self.plan.variant.threads;
        let length = if spans_rows { threads.iter().product() } else { threads[2] };
        let first = self.call_word(offset_of!(Call, thread) + 16);
        let width = self.plan.width;
        self.text.in_prologue(|text| {
            let mut count = Register::integer(Scalar::U64, width);
            if !length.is_multiple_of(width) {
                count = text.op("sub", &Register::integer(Scalar::U64, length), &first);
            }
            let mask = elements::first_lanes(text, &count, width);
            self.mask.set(text, &mask);
        });
    }

    /// The whole module. The buffers are arguments of an inner function, so that LLVM can be told
    /// that they do not overlap.
    fn finish(&mut self) -> String {
        let resume = self.call_word(offset_of!(Call, resume));
        let mut loads = String::new();
        let mut parameters = "ptr noalias %call, ptr noalias %frame, ptr noalias readonly %arguments, ptr noalias %shared".to_owned();
        for (index, param) in self.module.params.iter().enumerate() {
            let promise = match param.kind {
                ParamKind::Scalar(_) => continue,
                ParamKind::ReadOnly => "noalias readonly",
                ParamKind::Exclusive => "noalias",
                ParamKind::Atomic => "",
            };
            parameters += &format!(", ptr {promise} %buffer{index}");
            loads += &format!("  %word{index} = getelementptr i64, ptr %arguments, i64 {index}\n");
            loads += &format!("  %buffer{index} = load ptr, ptr %word{index}\n");
        }
        let cases: String = (1..)
            .zip(&self.resumptions)
            .map(|(number, label)| format!(" i64 {number}, label %{label}"))
            .collect();
        let Text { prologue, body, declarations, .. } = &self.text;
        let shared = offset_of!(Call, shared);
        let arguments = offset_of!(Call, arguments);
        let passed = parameters.replace(" noalias", "").replace(" readonly", "");
        let mut text = format!(
            "; Written by Vicugna: {lanes:?}, in {width} lanes.
define internal i32 @kernel({parameters}) alwaysinline #0 {{
{prologue}  switch {resume}, label %start [{cases} ]
start:
{body}  ret i32 {ENDED}
}}

define i32 @{ENTRY_NAME}(ptr %call, ptr %frame) #0 {{
  %arguments.at = getelementptr i8, ptr %call, i64 {arguments}
  %arguments = load ptr, ptr %arguments.at
  %shared.at = getelementptr i8, ptr %call, i64 {shared}
  %shared = load ptr, ptr %shared.at
{loads}  %place = call i32 @kernel({passed})
  ret i32 %place
}}

attributes #0 = {{ nounwind \"probe-stack\"=\"inline-asm\" \"tune-cpu\"=\"{HOST_CPU}\" {target} }}
{METADATA}
",
            lanes = self.plan.lanes,
            width = self.plan.width,
            target = target_attributes(self.plan.variant.level),
        );
        for declaration in declarations {
            writeln!(text, "{declaration}").expect("writing to a string");
        }
        text + &self.tables()
    }
}

/// The features are those that `vicugna-simd` checks for, and F16C, which every CPU with AVX2 has.
fn target_attributes(level: Level) -> String {
    const AVX2: &str = "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt";
    match level {
        Level::Avx512 => format!(
            r#""target-features"="{AVX2},+avx512f,+avx512dq,+avx512bw,+avx512vl" "prefer-vector-width"="512" "min-legal-vector-width"="512""#
        ),
        Level::Avx2 => format!(r#""target-features"="{AVX2}""#),
        Level::Neon | Level::Portable => r#""target-features"="+neon""#.to_owned(),
    }
}
