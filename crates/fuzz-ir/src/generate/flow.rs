//! Statements: variables, branches, blocks and exits.

use vicugna_ir::{BinaryOp, Expr, Fence, Label, Operand, Scalar, Stmt, VariableId};

use super::builder::integer;
use super::{Exit, Generator, Index, Local, Together, Usage};

impl Generator {
    /// Up to `most` statements, and at least one.
    pub(super) fn statements(&mut self, most: usize) {
        for _ in 0..=self.random.below(most) {
            self.statement();
            if self.budget == 0 {
                break;
            }
        }
    }

    fn statement(&mut self) {
        if self.budget == 0 {
            return self.compute();
        }
        self.budget -= 1;
        if self.scope.together > Together::Nobody && self.random.one_in(2) {
            return self.collective();
        }
        match self.random.below(40) {
            0..6 => self.branch(),
            6 | 7 => self.exit(),
            8 | 9 => self.block(|this, label| {
                this.open(label);
                this.statements(2);
                this.exit();
                this.statements(2);
            }),
            10..15 => self.counted_loop(Self::round),
            15 => self.open_loop(),
            16..19 => self.declaration(),
            19..24 => self.assignment(),
            24..28 => self.write(),
            28 | 29 => self.update_bins(),
            30 if self.may_fail => self.assertion(),
            31 if self.random.one_in(4) => {
                self.out.push(Stmt::Fence(self.random.pick(&[Fence::Block, Fence::Device])));
            }
            32 => self.search(),
            33 => self.take_slot(),
            34..38 if self.is_sequential => self.use_scratch(),
            _ => self.compute(),
        }
    }

    /// Reads or computes a value, and observes it.
    pub(super) fn compute(&mut self) {
        let value = match self.random.below(6) {
            0..3 => self.read(),
            3 => self.index(2).operand,
            _ => {
                let ty = if self.random.one_in(8) { Scalar::Bool } else { self.number_type() };
                self.number(ty, 3)
            }
        };
        self.observe(value);
    }

    /// Mixes a value into the digest.
    pub(super) fn observe(&mut self, value: Operand) {
        let Some(digest) = self.scope.digest else { return };
        let ty = self.module.variables[digest.0].ty;
        let mut bits = self.bits(value);
        if self.type_of(bits).bits() > ty.bits() {
            let high = self.with_number(BinaryOp::Shr, bits, 32);
            bits = self.binary(BinaryOp::Add, bits, high);
        }
        let bits = self.cast(bits, ty);
        let before = self.load(digest);
        let after = self.scaled(before, integer(ty, 31), bits);
        self.store(digest, after);
    }

    /// Runs `write` with a new digest, which is then published with the variables that it has declared.
    pub(super) fn with_digest(&mut self, write: impl FnOnce(&mut Self)) {
        let ty = self.random.pick(&[Scalar::U32, Scalar::U64]);
        let digest = self.variable(integer(ty, 1));
        let outer_locals = self.scope.locals.len();
        self.scope.digest = Some(digest);
        write(self);
        self.observe_locals(outer_locals);
        let result = self.load(digest);
        self.publish(result);
    }

    /// Observes most of the variables from the `first` on. The others are dead, which matters to gangs.
    fn observe_locals(&mut self, first: usize) {
        for local in self.scope.locals.split_off(first) {
            if self.random.one_in(5) {
                continue;
            }
            let index = self.checked_index(local.len);
            let mut value = self.define(local.ty, Expr::Load(local.variable, index));
            if local.ty.is_float() {
                value = self.without_negative_zero(value);
            }
            self.observe(value);
        }
    }

    /// Statements at the end of a list, after which the variables that they declare are observed.
    pub(super) fn body(&mut self, most: usize) {
        let outer_locals = self.scope.locals.len();
        self.statements(most);
        self.observe_locals(outer_locals);
    }

    /// From here on threads do not meet, and so may leave only the blocks in which they never do.
    pub(super) fn part(&mut self) {
        self.scope.together = Together::Nobody;
        self.scope.exits.retain(|exit| !exit.is_uniform);
    }

    /// Lets the statements that follow leave the block `label`.
    pub(super) fn open(&mut self, label: Label) {
        if self.random.one_in(3) {
            self.part();
        }
        self.scope.exits.push(Exit { label, is_uniform: self.scope.together > Together::Nobody });
    }

    /// The value of `if condition { arm(true) } else { arm(false) }`.
    pub(super) fn choice(
        &mut self,
        condition: Operand,
        ty: Scalar,
        mut arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let result = self.declare(ty, 1);
        let [then, otherwise] = [true, false].map(|holds| {
            self.list(|this| {
                let value = arm(this, holds);
                this.store(result, value);
            })
        });
        self.out.push(Stmt::If(condition, then, otherwise));
        self.load(result)
    }

    fn branch(&mut self) {
        let is_uniform =
            self.random.one_in(if self.scope.together > Together::Nobody { 2 } else { 6 });
        let condition = if is_uniform { self.uniform_condition() } else { self.condition() };
        self.scope.values.push(condition);
        let arms = self.random.pick(&[[true, true], [true, false], [true, false], [false, true]]);
        let [then, otherwise] = arms.map(|is_present| {
            self.list(|this| {
                if !is_uniform {
                    this.part();
                }
                if is_present {
                    this.body(3);
                }
                if let Some(exit) = this.random.recent(&this.scope.exits)
                    && this.random.one_in(8)
                {
                    this.out.push(Stmt::Break(exit.label));
                }
            })
        });
        self.out.push(Stmt::If(condition, then, otherwise));
    }

    /// A `break`, `continue` or `return` under a condition.
    pub(super) fn exit(&mut self) {
        let Some(exit) = self.random.recent(&self.scope.exits) else { return self.compute() };
        let is_uniform = exit.is_uniform || self.random.one_in(6);
        let condition = if is_uniform { self.uniform_condition() } else { self.condition() };
        if self.random.one_in(3) {
            return self.leave_unless(condition, exit.label);
        }
        self.when(condition, |this| {
            if this.random.one_in(2) {
                this.assignment();
            }
            this.out.push(Stmt::Break(exit.label));
        });
    }

    pub(super) fn add_to_total(&mut self, total: VariableId, op: BinaryOp) {
        let ty = self.module.variables[total.0].ty;
        let term = self.number(ty, 2);
        match self.random.below(4) {
            0 => self.update_unless_left(total, op, term),
            1 => self.update_around_checks(total, op, term),
            _ => self.update(total, op, term),
        }
    }

    /// Updates a total in both arms of a branch, each with a check between its load and its store.
    fn update_around_checks(&mut self, total: VariableId, op: BinaryOp, term: Operand) {
        let condition = self.condition();
        let [then, otherwise] = [(); 2].map(|()| {
            self.list(|this| {
                let before = this.load(total);
                let early = this.random.one_in(2).then(|| this.binary(op, before, term));
                let index = this.index(0);
                let found = this.indirect(index);
                let after = early.unwrap_or_else(|| this.binary(op, before, term));
                this.store(total, after);
                this.observe(found.operand);
            })
        });
        self.out.push(Stmt::If(condition, then, otherwise));
    }

    /// Computes a new total, but may leave a block before it is stored.
    fn update_unless_left(&mut self, total: VariableId, op: BinaryOp, term: Operand) {
        self.block(|this, label| {
            // An exit that is nested in a branch keeps the passes from dissolving the block.
            let nested_exit = |this: &mut Self| {
                let outer = this.condition();
                this.when(outer, |this| {
                    let inner = this.condition();
                    this.leave_unless(inner, label);
                });
            };
            nested_exit(this);
            let before = this.load(total);
            let after = this.binary(op, term, before);
            nested_exit(this);
            this.store(total, after);
        });
    }

    fn assertion(&mut self) {
        let index = self.index(1);
        let rare = self.random.below(2 * index.most + 2);
        let fails = self.with_number(BinaryOp::Eq, index.operand, rare as i128);
        self.when(fails, |this| {
            // A branch that holds a read is not a plain check.
            let value =
                if this.random.one_in(3) { this.read() } else { this.existing(Scalar::I32) };
            let bits = this.bits(value);
            this.fail(&[index.operand, bits]);
        });
    }

    pub(super) fn declaration(&mut self) {
        let ty = if self.random.one_in(6) { Scalar::Bool } else { self.number_type() };
        let local = match self.random.below(4) {
            0 => {
                let most = self.random.pick(&[7, 40, 300]);
                let first = self.index(1);
                let first = self.below(first, most + 1);
                let variable = self.variable(first.operand);
                Local { variable, ty: Scalar::U64, len: 1, usage: Usage::Cursor(most) }
            }
            1 => {
                let len = self.random.pick(&[2, 3, 4, 8, 19]);
                let variable = self.declare(ty, len);
                let values = [(); 3].map(|()| self.existing(ty));
                let store = |index: usize| Stmt::Store(variable, index.into(), values[index % 3]);
                self.out.extend((0..len).map(store));
                Local { variable, ty, len, usage: Usage::Any }
            }
            _ => {
                let first = self.number(ty, 1);
                Local { variable: self.variable(first), ty, len: 1, usage: Usage::Any }
            }
        };
        self.scope.locals.push(local);
    }

    pub(super) fn assignment(&mut self) {
        let Some(local) = self.local(|local| local.usage != Usage::ReadOnly) else {
            return self.compute();
        };
        let Local { variable, ty, len, usage } = local;
        match usage {
            Usage::Cursor(most) => {
                let current = Index { operand: self.load(variable), most };
                self.scope.indices.push(current);
                let next = self.index(1);
                let next = self.below(next, most + 1);
                self.store(variable, next.operand);
            }
            Usage::Total(op) => {
                self.add_to_total(variable, op);
            }
            _ if len == 1 && ty != Scalar::Bool && self.random.one_in(2) => {
                let op =
                    self.random.pick(&[BinaryOp::Add, BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul]);
                let depth = self.random.below(2);
                let term = self.number(ty, depth);
                self.update(variable, op, term);
            }
            _ => {
                let value = self.number(ty, 2);
                let index = self.checked_index(len);
                self.out.push(Stmt::Store(variable, index, value));
            }
        }
    }
}
