//! Statements, and the masks that stand for branches on which lanes disagree.

use std::mem::offset_of;

use vicugna_ir::{BinaryOp, Check, Expr, Fence, Label, Operand, Scalar, Stmt, can_be_left};

use super::Writer;
use super::collectives::has_barrier;
use super::text::Register;
use super::values::Cell;
use crate::call::{Call, FAILED};
use crate::plan::{Shape, runs_first};

/// The most statements of an arm that runs without a test for active lanes.
const MAX_UNTESTED_ARM: usize = 8;

impl Writer<'_> {
    pub(super) fn list(&mut self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        if let Some(check) = stmt.as_check() {
            return self.check(check);
        }
        match stmt {
            Stmt::Let(id, expr) => self.define(*id, expr),
            Stmt::Store(variable, index, value) => {
                self.store(*variable, *index, *value, self.shapes.is_masked(stmt))
            }
            Stmt::Write(address, value) => self.write(address, *value),
            Stmt::If(condition, then, otherwise)
                if self.shapes.of(*condition) == Shape::UNIFORM =>
            {
                let [second, end] = self.text.labels();
                let condition = self.scalar(*condition);
                self.text.jump_unless(&condition, &second);
                self.list(then);
                self.text.jump(&end);
                self.text.start(&second);
                self.list(otherwise);
                self.text.start(&end);
            }
            Stmt::If(condition, then, otherwise) => {
                self.divergent_branch(stmt, *condition, [then, otherwise])
            }
            Stmt::Block(label, body) => self.block(stmt, *label, body),
            Stmt::Loop(body) => match &body[..] {
                [Stmt::Let(index, Expr::Element(len)), rest @ ..] => {
                    self.element_loop(*index, *len, rest)
                }
                _ => {
                    let [again] = self.text.labels();
                    self.text.start(&again);
                    self.list(body);
                    self.text.jump(&again);
                }
            },
            Stmt::Break(label) => self.leave(*label),
            Stmt::Fence(Fence::Device) => self.text.line("fence seq_cst"),
            // The gangs of a block share one thread of the CPU.
            Stmt::Fence(Fence::Block) => {}
            Stmt::Prefetch(address) => self.prefetch(address),
            Stmt::Fail(site, words) => self.fail(*site, words),
            Stmt::Print(..) => unreachable!("a kernel that prints has no gangs"),
        }
    }

    pub(super) fn leave(&mut self, label: Label) {
        let (end, waiting) = self.exits[&label].clone();
        let Some(waiting) = waiting else { return self.text.jump(&end) };
        let mask = self.mask();
        waiting.add_lanes(&mut self.text, &mask);
        self.go_idle();
    }

    /// Jumps to the nearest place where other lanes may be waiting.
    fn go_idle(&mut self) {
        let target = self.when_idle.last().expect("lanes that have left wait somewhere").clone();
        self.text.jump(&target);
    }

    /// Prepares to gather the lanes that come to the end of `stmt`.
    fn start_meeting(&mut self, stmt: &Stmt) -> Meeting {
        let ty = self.lanes_of(Scalar::Bool);
        let passes_barrier = self.suspends && has_barrier(std::slice::from_ref(stmt));
        let arrived = self.cell(ty, passes_barrier);
        arrived.set(&mut self.text, &Register::zero(ty));
        let entered = (!can_be_left(std::slice::from_ref(stmt))).then(|| {
            let cell = self.cell(ty, passes_barrier);
            let mask = self.mask();
            cell.set(&mut self.text, &mask);
            cell
        });
        Meeting { arrived, entered, passes_barrier }
    }

    /// Goes on with the lanes that have come to the end.
    fn end_meeting(&mut self, meeting: &Meeting) {
        let mask = meeting.entered.as_ref().unwrap_or(&meeting.arrived).get(&mut self.text);
        self.mask.set(&mut self.text, &mask);
        if meeting.entered.is_none()
            && let Some(idle) = self.when_idle.last().cloned()
        {
            let any = self.text.any(&mask);
            self.text.jump_unless(&any, &idle);
        }
    }

    /// Writes `body`, whose lanes then wait at the label `end`.
    fn until_meeting(&mut self, body: &[Stmt], meeting: &Meeting, end: &str) {
        self.when_idle.push(end.to_owned());
        self.list(body);
        self.when_idle.pop();
        let mask = self.mask();
        meeting.arrived.add_lanes(&mut self.text, &mask);
        self.text.start(end);
    }

    fn block(&mut self, stmt: &Stmt, label: Label, body: &[Stmt]) {
        let [end] = self.text.labels();
        if !self.shapes.divergent.contains(&label) {
            self.exits.insert(label, (end.clone(), None));
            self.list(body);
            return self.text.start(&end);
        }
        let meeting = self.start_meeting(stmt);
        self.exits.insert(label, (end.clone(), Some(meeting.arrived.clone())));
        self.until_meeting(body, &meeting, &end);
        self.end_meeting(&meeting);
    }

    /// Runs each arm that any lane takes, one after the other.
    fn divergent_branch(&mut self, stmt: &Stmt, condition: Operand, arms: [&[Stmt]; 2]) {
        let meeting = self.start_meeting(stmt);
        let holds = self.vector(condition);
        let fails = self.text.not(&holds);
        let takers = [holds, fails].map(|lanes| {
            let lanes = self.active(&lanes);
            let cell = self.cell(lanes.ty, meeting.passes_barrier);
            cell.set(&mut self.text, &lanes);
            cell
        });
        let first = runs_first(arms[0], arms[1]);
        for arm in [first, 1 - first] {
            let lanes = takers[arm].get(&mut self.text);
            match arms[arm] {
                [] => meeting.arrived.add_lanes(&mut self.text, &lanes),
                [Stmt::Break(label)] => {
                    let waiting =
                        self.exits[label].1.as_ref().expect("lanes leave this block apart");
                    waiting.add_lanes(&mut self.text, &lanes);
                }
                body => {
                    let [end] = self.text.labels();
                    if !self.needs_no_lanes(body) {
                        let any = self.text.any(&lanes);
                        self.text.jump_unless(&any, &end);
                    }
                    self.mask.set(&mut self.text, &lanes);
                    self.until_meeting(body, &meeting, &end);
                }
            }
        }
        self.end_meeting(&meeting);
    }

    /// Whether an arm is cheaper than a test of its mask, and does no harm if no lane is active.
    fn needs_no_lanes(&self, arm: &[Stmt]) -> bool {
        let is_cheap = |stmt: &Stmt| match stmt {
            Stmt::Let(_, Expr::Load(_, index)) | Stmt::Store(_, index, _) => {
                index.known().is_some()
            }
            Stmt::Let(_, Expr::Math(..) | Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..)) => false,
            Stmt::Let(id, expr) => expr.is_harmless(self.module.values[id.0].ty),
            other => matches!(other, Stmt::Break(_)),
        };
        arm.len() <= MAX_UNTESTED_ARM && arm.iter().all(is_cheap)
    }

    /// A failure ends the launch, so the lanes that pass a check keep their mask.
    fn check(&mut self, Check { condition, fails_if, failure }: Check<'_>) {
        let [passed] = self.text.labels();
        let condition = self.value(condition);
        if let Some(surely_passes) = self.is_surely(&condition, !fails_if) {
            self.text.jump_usually(&surely_passes, &passed);
        }
        if condition.shape != Shape::UNIFORM {
            let fails =
                if fails_if { condition.register } else { self.text.not(&condition.register) };
            let fails = self.active(&fails);
            let none_fails = self.text.none(&fails);
            self.text.jump_usually(&none_fails, &passed);
            // Only the first lane goes on, as it would have been the first to fail by itself.
            let bits = self.text.bits(&fails);
            let first = self.first_lane(&bits);
            let first = self.text.cast(&first, Scalar::U8);
            let first = self.text.splat(&first, fails.ty);
            let only_first = self.text.compare("eq", &first, &self.steps(Scalar::U8, 1));
            self.mask.set(&mut self.text, &only_first);
        }
        self.list(failure);
        self.text.start(&passed);
    }

    /// Reports the first active lane, and returns.
    fn fail(&mut self, site: usize, words: &[Operand]) {
        let mut lane = Register::integer(Scalar::U64, 0);
        if self.is_in_lanes {
            let mask = self.mask();
            let bits = self.text.bits(&mask);
            lane = self.first_lane(&bits);
        }
        for (index, word) in words.iter().enumerate() {
            let word = self.value(*word);
            let word = self.lane(&word, &lane);
            self.set_call_word(offset_of!(Call, words) + 8 * index, &word);
        }
        self.set_call_word(offset_of!(Call, site), &Register::integer(Scalar::U64, site));
        self.set_call_word(
            offset_of!(Call, word_count),
            &Register::integer(Scalar::U64, words.len()),
        );
        self.text.end_with(format_args!("ret i32 {FAILED}"));
    }
}

/// The end of a construct in which lanes part.
struct Meeting {
    /// The lanes that have come to it.
    arrived: Cell,
    /// Those that entered the construct, if all of them come to its end. LLVM may know more about these.
    entered: Option<Cell>,
    passes_barrier: bool,
}
