//! Barriers and warp operations.
//!
//! A kernel with warp operations has a gang for each warp. At a barrier a gang returns to its caller,
//! which later calls it again with the barrier's number. What it needs then is in its own memory.

use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

use vicugna_ir::{Collective, Expr, Module, Operand, Scalar, Stmt, ValueId, has};

use super::Writer;
use super::text::Register;
use super::values::Value;
use crate::call::Call;
use crate::plan::Shape;

fn is_barrier(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Let(_, Expr::Collective(op, ..)) if op.spans_block())
}

pub fn has_barrier(body: &[Stmt]) -> bool {
    has(body, &is_barrier)
}

/// The values for which a barrier can lie between the definition and a use.
pub fn used_after_barriers(module: &Module) -> HashSet<ValueId> {
    #[derive(Default)]
    struct Search {
        /// It changes at each barrier, and at the start of each loop that has one.
        phase: usize,
        phases: HashMap<ValueId, usize>,
        found: HashSet<ValueId>,
    }
    fn visit(search: &mut Search, body: &[Stmt]) {
        for stmt in body {
            for operand in stmt.operands() {
                if let Operand::Value(id) = operand
                    && search.phases[&id] != search.phase
                {
                    search.found.insert(id);
                }
            }
            search.phase += usize::from(
                is_barrier(stmt) || matches!(stmt, Stmt::Loop(inner) if has_barrier(inner)),
            );
            if let Stmt::Let(id, _) = stmt {
                search.phases.insert(*id, search.phase);
            }
            stmt.bodies().into_iter().for_each(|inner| visit(search, inner));
        }
    }
    let mut search = Search::default();
    visit(&mut search, &module.body);
    search.found
}

impl Writer<'_> {
    pub(super) fn collective(
        &mut self,
        op: Collective,
        operands: &[Operand],
        ty: Scalar,
    ) -> Register {
        match op {
            Collective::WarpBarrier => Register::integer(ty, 0),
            Collective::Ballot => self.ballot(operands[0]),
            Collective::Shuffle if !self.is_in_lanes => self.scalar(operands[0]),
            Collective::Shuffle => self.shuffle(operands[0], operands[1], ty),
            Collective::Barrier => {
                self.wait_for_block();
                Register::integer(ty, 0)
            }
            Collective::BarrierCount => {
                let ballot = self.ballot(operands[0]);
                let mut votes = self.text.intrinsic("ctpop", &[&ballot]);
                if self.suspends {
                    let earlier = self.call_word(offset_of!(Call, votes));
                    let so_far = self.text.op("add", &earlier, &votes);
                    self.set_call_word(offset_of!(Call, votes), &so_far);
                    self.wait_for_block();
                    votes = self.call_word(offset_of!(Call, last_votes));
                }
                self.text.cast(&votes, ty)
            }
        }
    }

    /// A `u64` with a bit for each active lane whose vote holds.
    fn ballot(&mut self, vote: Operand) -> Register {
        if !self.is_in_lanes {
            let vote = self.scalar(vote);
            return self.text.cast(&vote, Scalar::U64);
        }
        let votes = self.vector(vote);
        let votes = self.active(&votes);
        self.text.bits(&votes)
    }

    fn shuffle(&mut self, value: Operand, source: Operand, ty: Scalar) -> Register {
        let lanes = self.vector(value);
        let lanes = if ty == Scalar::Bool { self.text.cast(&lanes, Scalar::U8) } else { lanes };
        let copy = self.text.local(lanes.ty);
        self.text.store(&lanes, &copy);
        let source = self.vector(source);
        let source = self.text.op_number("and", &source, self.plan.width as i128 - 1);
        let narrow = self.text.op_number("mul", &source, ty.bytes() as i128);
        let wide = self.text.cast(&narrow, Scalar::U64);
        self.read_at(
            &copy,
            &Value { low_halves: Some(narrow), ..Value::new(wide, Shape::Scattered) },
            ty,
        )
    }

    fn wait_for_block(&mut self) {
        if !self.suspends {
            return;
        }
        // Outside every divergent construct, the mask is the one that the gang starts with.
        let saved_mask = (!self.when_idle.is_empty()).then(|| {
            let mask = self.mask();
            let cell = self.cell(mask.ty, true);
            cell.set(&mut self.text, &mask);
            cell
        });
        let [resumed] = self.text.labels();
        self.resumptions.push(resumed.clone());
        self.text.end_with(format_args!("ret i32 {}", self.resumptions.len()));
        self.text.start(&resumed);
        if let Some(cell) = saved_mask {
            let mask = cell.get(&mut self.text);
            self.mask.set(&mut self.text, &mask);
        }
    }
}
