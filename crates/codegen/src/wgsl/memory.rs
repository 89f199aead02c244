//! The array that stands for each buffer. WGSL gives an array one type of cell, of at least 4 bytes,
//! and either all accesses to it are atomic or none. For wide accesses, the cells are grouped in vectors.

use std::collections::HashMap;
use std::ops::Range;

use vicugna_ir::{
    AtomicOp, Buffer, Collective, Expr, Fence, Module, ParamId, ParamKind, Scalar, Stmt, has,
};

use super::cooperate::is_barrier;
use super::expr::type_name;
use super::{Binding, Need, Target, Writer};
use crate::wide::Alignments;
use crate::{Variant, names};

/// The cells of an array.
#[derive(Clone, Copy)]
pub struct Cells {
    pub ty: Scalar,
    pub is_atomic: bool,
    /// Whether several threads may use one number.
    pub is_contended: bool,
    /// Whether the kernel only adds floats of one type to it, and looks at none.
    pub only_sums: bool,
    /// The cells in each vector, or 1 if there are none.
    pub width: usize,
}

impl Cells {
    /// The type of the array's elements.
    pub fn name(self) -> String {
        match (type_name(self.ty), self.width) {
            (ty, _) if self.is_atomic => format!("atomic<{ty}>"),
            (ty, 1) => ty.to_owned(),
            (ty, width) => format!("vec{width}<{ty}>"),
        }
    }
}

/// One access of the kernel.
#[derive(Clone, Copy)]
struct Access {
    ty: Scalar,
    op: Option<AtomicOp>,
    is_plain_write: bool,
    /// Whether it adds or subtracts, and its result is not used.
    only_sums: bool,
    /// The numbers in the wide access that it starts, or 1.
    width: usize,
}

#[derive(Default)]
struct Usage {
    accesses: Vec<Access>,
    /// The outermost statements that hold the first and the last access.
    span: Range<usize>,
}

#[derive(Default)]
pub struct Memory {
    pub cells: HashMap<Buffer, Cells>,
    /// The barriers, by address, that a thread could use to pass on what it wrote to a buffer.
    storage_barriers: Vec<usize>,
    is_coherent: bool,
}

#[derive(Default)]
struct Survey<'a> {
    usages: HashMap<Buffer, Usage>,
    barriers: Vec<(usize, &'a Stmt)>,
    /// It counts statements, but stands still in a loop, where any can follow any other.
    time: usize,
    uses: Vec<usize>,
}

impl<'a> Survey<'a> {
    fn list(
        &mut self,
        module: &Module,
        alignments: &Alignments,
        body: &'a [Stmt],
        is_in_loop: bool,
    ) {
        for (at, stmt) in body.iter().enumerate() {
            self.time += usize::from(!is_in_loop);
            let (address, ty, op) = match stmt {
                Stmt::Let(id, Expr::Read(address)) => (address, module.values[id.0].ty, None),
                Stmt::Let(id, Expr::Atomic(op, address, _)) => {
                    (address, module.values[id.0].ty, Some(*op))
                }
                Stmt::Write(address, value) => (address, module.type_of(*value), None),
                _ => {
                    match stmt {
                        Stmt::If(_, then, otherwise) => {
                            self.list(module, alignments, then, is_in_loop);
                            self.list(module, alignments, otherwise, is_in_loop);
                        }
                        Stmt::Block(_, body) => self.list(module, alignments, body, is_in_loop),
                        Stmt::Loop(body) => self.list(module, alignments, body, true),
                        _ => self.barriers.extend(is_barrier(stmt).then_some((self.time, stmt))),
                    }
                    continue;
                }
            };
            let span = self.time..self.time;
            let usage =
                self.usages.entry(address.buffer).or_insert(Usage { span, ..Usage::default() });
            usage.span.end = self.time + 1;
            let width = alignments.wide(&body[at..]).map_or(1, |wide| wide.stmts.len());
            usage.accesses.push(Access {
                ty,
                op,
                only_sums: matches!(stmt, Stmt::Let(id, Expr::Atomic(AtomicOp::Add | AtomicOp::Sub, ..)) if self.uses[id.0] == 0),
                is_plain_write: matches!(stmt, Stmt::Write(..)),
                width,
            });
        }
    }
}

impl Memory {
    pub fn plan(
        module: &Module,
        alignments: &Alignments,
        variant: Variant,
        target: &Target,
    ) -> Self {
        let mut survey = Survey { uses: module.uses(), ..Survey::default() };
        survey.list(module, alignments, &module.body, false);
        let is_coherent = has(&module.body, &|stmt| *stmt == Stmt::Fence(Fence::Device));
        // A subgroup's barrier does not order plain accesses.
        let syncs_warps = has(&module.body, &|stmt| {
            matches!(stmt, Stmt::Let(_, Expr::Collective(Collective::WarpBarrier, ..)))
        });
        let (mut cells, mut spans) = (HashMap::new(), Vec::new());
        for (buffer, Usage { accesses, span }) in survey.usages {
            let (is_storage, is_contended) = match buffer {
                Buffer::Param(id) => (true, module.params[id.0].kind == ParamKind::Atomic),
                _ => (false, true),
            };
            let has_float_atomics = is_storage && target.has_float_atomics;
            let mut chosen = choose(&accesses, is_contended, syncs_warps, has_float_atomics);
            // The rest of the first or the last cell may belong to a buffer that is being written.
            let is_narrow = accesses.iter().any(|access| access.ty.bytes() < chosen.ty.bytes());
            chosen.is_atomic |= is_storage && variant.shares_allocation && is_narrow;
            cells.insert(buffer, Cells { width: width(chosen, &accesses, target), ..chosen });
            spans.extend((is_storage && is_contended).then_some(span));
        }
        let orders = |(time, stmt): &(usize, &Stmt)| {
            matches!(stmt, Stmt::Fence(_)) || spans.iter().any(|span| span.contains(time))
        };
        let storage_barriers = survey.barriers.into_iter().filter(orders);
        let storage_barriers =
            storage_barriers.map(|(_, stmt)| std::ptr::from_ref(stmt).addr()).collect();
        Self { cells, storage_barriers, is_coherent }
    }

    /// Whether a statement is a barrier that must order the accesses to buffers, which is slow.
    pub fn orders_storage(&self, stmt: &Stmt) -> bool {
        self.storage_barriers.contains(&std::ptr::from_ref(stmt).addr())
    }

    pub fn needs(&self) -> Vec<Need> {
        let is_wide = self.cells.values().any(|cells| cells.is_atomic && cells.ty.bytes() == 8);
        let needs = [(is_wide, Need::Atomics64), (self.is_coherent, Need::Coherence)];
        needs.into_iter().filter_map(|(is_needed, need)| is_needed.then_some(need)).collect()
    }
}

fn choose(
    accesses: &[Access],
    is_contended: bool,
    syncs_warps: bool,
    has_float_atomics: bool,
) -> Cells {
    let is_wide = |access: &Access| access.ty.bytes() == 8;
    let has_wide_cells = accesses.iter().all(is_wide)
        || accesses.iter().any(|access| is_wide(access) && access.op.is_some());
    let bits = if has_wide_cells { Scalar::U64 } else { Scalar::U32 };
    // Another thread may be writing the rest of the cell.
    let is_atomic = is_contended && syncs_warps
        || accesses.iter().any(|access| {
            access.op.is_some() || access.is_plain_write && access.ty.bytes() < bits.bytes()
        });

    let first = accesses[0].ty;
    let has_own_atomics = !first.is_float()
        || first == Scalar::F32
            && has_float_atomics
            && accesses.iter().all(|access| {
                use AtomicOp::*;
                matches!(access.op, None | Some(Load | Store | Swap | Add | Sub))
            });
    let is_uniform = first.bytes() >= 4 && accesses.iter().all(|access| access.ty == first);
    let ty = if is_uniform && (has_own_atomics || !is_atomic) { first } else { bits };
    let only_sums =
        is_uniform && first.is_float() && accesses.iter().all(|access| access.only_sums);
    Cells { ty, is_atomic, is_contended, only_sums, width: 1 }
}

/// That of the widest access, if these cells can be in vectors.
fn width(cells: Cells, accesses: &[Access], target: &Target) -> usize {
    let suits = |access: &Access| {
        access.ty == cells.ty && (target.writes_components || !access.is_plain_write)
    };
    let widest = accesses.iter().map(|access| access.width).max();
    widest.filter(|_| !cells.is_atomic && accesses.iter().all(suits)).unwrap_or(1)
}

impl Writer<'_> {
    pub(super) fn array_name(&self, buffer: Buffer) -> String {
        match buffer {
            Buffer::Param(id) => names::param(self.module, id),
            Buffer::Shared(id) => format!("shared{id}"),
            Buffer::DynamicShared => "dynamic_shared".to_owned(),
        }
    }

    /// The field of `Launch` that says where in its binding a buffer starts, if it has one.
    pub(super) fn start_field(&self, buffer: Buffer) -> Option<String> {
        match buffer {
            Buffer::Param(id) if self.variant.has_offsets => Some(format!("start{}", id.0)),
            _ => None,
        }
    }

    /// The cells in a shared array that the kernel uses.
    pub(super) fn shared_len(&self, buffer: Buffer) -> Option<usize> {
        let bytes = match buffer {
            Buffer::Param(_) => return None,
            Buffer::Shared(id) => self.module.shared[id],
            Buffer::DynamicShared => self.variant.shared_bytes,
        };
        Some(bytes.div_ceil(self.memory.cells.get(&buffer)?.ty.bytes()).max(1))
    }

    /// Declares them, and returns the most that the static ones take.
    pub(super) fn shared_arrays(&mut self) -> usize {
        let mut bytes = 0;
        for buffer in
            (0..self.module.shared.len()).map(Buffer::Shared).chain([Buffer::DynamicShared])
        {
            let Some(len) = self.shared_len(buffer) else { continue };
            let (name, cells) = (self.array_name(buffer), self.memory.cells[&buffer]);
            self.line(format!("var<workgroup> {name}: array<{}, {len}>;", cells.name()));
            if buffer != Buffer::DynamicShared {
                bytes += (len * cells.ty.bytes()).next_multiple_of(16);
            }
        }
        bytes
    }

    /// The declaration of each parameter that the kernel accesses.
    pub(super) fn storage_arrays(&self) -> Vec<(Binding, String)> {
        let declare = |id: ParamId| {
            let (name, cells) =
                (names::param(self.module, id), self.memory.cells.get(&Buffer::Param(id))?);
            let declaration = match self.module.params[id.0].kind {
                ParamKind::ReadOnly if !self.variant.shares_allocation => "var<storage, read>",
                ParamKind::Atomic if self.memory.is_coherent => {
                    "@coherent var<storage, read_write>"
                }
                _ => "var<storage, read_write>",
            };
            Some((Binding::Param(id), format!("{declaration} {name}: array<{}>", cells.name())))
        };
        (0..self.module.params.len()).map(ParamId).filter_map(declare).collect()
    }
}
