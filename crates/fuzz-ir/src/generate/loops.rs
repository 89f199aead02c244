//! Loops that count, and loops that end by their data.

use vicugna_ir::BinaryOp::*;
use vicugna_ir::{Constant, Label, Scalar, Stmt};

use super::builder::integer;
use super::{Generator, Index, Together};

/// No statement runs more often in one launch.
const MAX_RUNS: usize = 12_000;

/// The indices that a loop counts through.
#[derive(Clone, Copy)]
struct Span {
    start: Index,
    end: Index,
    step: Index,
    /// The most rounds, with one for an end that is included.
    rounds: usize,
}

impl Generator {
    fn most_rounds(&mut self) -> usize {
        self.random.pick(&[3, 6, 12, 40]).min(MAX_RUNS / self.scope.runs)
    }

    /// An index that keeps to its bound even in a kernel that is meant to fail, so that a loop ends.
    fn surely_bounded(&mut self, index: Index) -> Index {
        if !self.may_fail {
            return index;
        }
        let most = self.given(index.most.into());
        Index { operand: self.binary(Min, index.operand, most), ..index }
    }

    fn limit(&mut self) -> Index {
        let index = self.index(1);
        self.surely_bounded(index)
    }

    fn span(&mut self, rounds: usize, is_uniform: bool) -> Span {
        let step = self.random.pick(&[1, 1, 1, 1, 2, 3, 8]);
        let step = if step == 1 {
            Index { operand: 1usize.into(), most: 1 }
        } else {
            self.given_index(step)
        };
        let most = rounds * step.most;
        let mut end = if is_uniform { self.uniform_index(most) } else { self.index(1) };
        end = self.below(end, most + 1);
        end = self.surely_bounded(end);
        let mut start = Index { operand: 0usize.into(), most: 0 };
        match self.random.below(5) {
            0 => start = self.small_index(),
            1 if !is_uniform => start = self.limit(),
            2 => {
                let meets = self.scope.together > Together::Nobody;
                start = if meets { self.uniform_index(most) } else { self.limit() };
                let operand = self.binary(Add, start.operand, end.operand);
                end = Index { operand, most: start.most + end.most };
            }
            _ => {}
        }
        Span { start, end, step, rounds: rounds + 1 }
    }

    /// A type for a counter, and a number to add to all its values, with which they still fit.
    fn counter_type(&mut self, span: Span) -> (Scalar, i128) {
        use Scalar::*;
        let room = (span.start.most.max(span.end.most) + span.step.most) as i128;
        let ty = self.random.pick(&[U64, U64, U64, U64, U32, U32, I32, I32, I64, U16, I16, U8, I8]);
        let ty = if room > ty.range().1 { U32 } else { ty };
        let (least, most) = ty.range();
        let near = self.random.pick(&[least, most, 0, 1 << 30, 1 << 31, 1 << 32, 1 << 63]);
        let shift = if self.random.one_in(5) { near - self.random.below(8) as i128 } else { 0 };
        (ty, shift.clamp(least, most - room))
    }

    pub(super) fn counted_loop(&mut self, round: impl FnOnce(&mut Self, Label)) {
        let rounds = self.most_rounds();
        if rounds == 0 {
            return self.compute();
        }
        let is_uniform = self.random.one_in(2);
        let span = self.span(rounds, is_uniform);
        let (ty, shift) = self.counter_type(span);
        let shift = (shift != 0).then(|| self.given(Constant::integer(ty, shift)));
        let [start, end] = [span.start, span.end].map(|bound| {
            let bound = self.cast(bound.operand, ty);
            shift.map_or(bound, |shift| self.binary(Add, bound, shift))
        });
        let step = self.cast(span.step.operand, ty);
        let falls = span.step.most == 1 && self.random.one_in(4);
        let is_inclusive = !falls && self.random.one_in(8);
        let steps_last = !falls && self.random.one_in(4);
        let counter = self.variable(if falls { end } else { start });
        let second = self.random.one_in(4).then(|| {
            let first = self.index(0);
            (self.variable(first.operand), first.most, self.small_index())
        });

        self.repeat(span.rounds, |this, done| {
            if !is_uniform {
                this.part();
            }
            let mut number = this.load(counter);
            let has_more = match (falls, is_inclusive) {
                (true, _) => this.binary(Gt, number, start),
                (_, true) => this.binary(Le, number, end),
                _ => this.binary(Lt, number, end),
            };
            this.leave_unless(has_more, done);
            if !steps_last {
                let next = this.binary(if falls { Sub } else { Add }, number, step);
                this.store(counter, next);
                number = if falls { next } else { number };
            }
            let offset = shift.map_or(number, |shift| this.binary(Sub, number, shift));
            let most = span.end.most.saturating_sub(usize::from(!is_inclusive));
            let index = Index { operand: this.cast(offset, Scalar::U64), most };
            if let Some((variable, first, step)) = second {
                let operand = this.load(variable);
                let next = this.binary(Add, operand, step.operand);
                this.store(variable, next);
                this.scope.indices.push(Index { operand, most: first + span.rounds * step.most });
                if this.scope.together == Together::Nobody && this.random.one_in(2) {
                    let limit = this.given((first + 5).into());
                    let has_more = this.binary(Lt, operand, limit);
                    this.leave_unless(has_more, done);
                }
            }
            this.scope.values.push(number);
            this.scope.indices.push(index);
            if this.scope.together > Together::Nobody {
                this.scope.uniform.push(index);
            }
            round(this, done);
            if steps_last {
                this.update(counter, Add, step);
            }
        });
        if self.random.one_in(4) {
            let last = self.load(counter);
            self.observe(last);
        }
    }

    /// The user's part of a round of the loop in the block `done`.
    pub(super) fn round(&mut self, done: Label) {
        if self.random.one_in(3) {
            // A loop that only reads is the one that the passes do most with.
            for _ in 0..=self.random.below(2) {
                let depth = self.random.below(2);
                let index = self.index(depth);
                let index = if self.random.one_in(3) { self.indirect(index) } else { index };
                self.scope.indices.push(index);
                self.compute();
            }
            return;
        }
        self.open(done);
        self.block(|this, next| {
            this.open(next);
            this.body(4);
        });
    }

    /// A loop that may find something, and gives that as the tracer gives an `Option`.
    pub(super) fn search(&mut self) {
        let ty = self.number_type();
        let is_some = self.declare(Scalar::Bool, 1);
        let payload = self.declare(ty, 1);
        self.block(|this, found| {
            this.part();
            this.counted_loop(|this, _| {
                let condition = this.condition();
                this.when(condition, |this| {
                    let value = this.number(ty, 1);
                    this.store(is_some, true.into());
                    this.store(payload, value);
                    this.out.push(Stmt::Break(found));
                });
            });
            this.store(is_some, false.into());
        });
        // Moving an `Option` reads a payload that may never have been written.
        let value = self.load(payload);
        let moved = self.variable(value);
        let is_some = self.load(is_some);
        self.when(is_some, |this| {
            this.part();
            let value = this.load(moved);
            this.scope.values.push(value);
            this.observe(value);
            this.statements(2);
        });
    }

    /// A loop that runs while a condition holds, and has a limit to its rounds.
    pub(super) fn open_loop(&mut self) {
        let rounds = self.most_rounds();
        if rounds == 0 {
            return self.compute();
        }
        let limit = self.limit();
        let limit = self.below(limit, rounds);
        let limit = self.cast(limit.operand, Scalar::I32);
        let fuel = self.variable(limit);
        self.repeat(rounds, |this, done| {
            this.part();
            let tests_first = this.random.one_in(2);
            if tests_first {
                let condition = this.condition();
                this.leave_unless(condition, done);
            }
            this.round(done);
            this.update(fuel, Sub, integer(Scalar::I32, 1));
            let left = this.load(fuel);
            let has_more = this.with_number(Ge, left, 0);
            this.leave_unless(has_more, done);
        });
    }
}
