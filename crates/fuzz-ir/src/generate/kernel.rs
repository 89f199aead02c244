//! The outlines of kernels: a thread to an item, loops over elements, and blocks that work together.

use vicugna_ir::BinaryOp::*;
use vicugna_ir::{Expr, Label, Operand, Position, Scalar};

use super::buffers::Owner;
use super::{Exit, Generator, Index, Local, Together, Usage};

impl Generator {
    pub(super) fn kernel(&mut self) {
        self.scope.runs = self.thread_count() * self.block_count();
        let is_alone = self.thread_count() == 1;
        self.block(|this, end| match this.random.below(10) {
            _ if is_alone && !this.random.one_in(3) => this.with_elements(end),
            0..3 => this.ignoring_grid(),
            3 | 4 => this.with_elements(end),
            5 | 6 => this.thread_to_an_item(end),
            _ => this.cooperative(end),
        });
    }

    pub(super) fn thread_count(&self) -> usize {
        self.grid.threads.0.iter().product()
    }

    fn block_count(&self) -> usize {
        self.grid.blocks.0.iter().product()
    }

    /// The flat index of a place among its extents.
    fn flat(&mut self, place: fn(usize) -> Position, extent: fn(usize) -> Position) -> Operand {
        (0..3).fold(0usize.into(), |flat, axis| {
            let extent = self.position(extent(axis));
            let place = self.position(place(axis));
            self.scaled(flat, extent, place)
        })
    }

    pub(super) fn thread_in_block(&mut self) -> Index {
        let operand = self.flat(Position::Thread, Position::Threads);
        Index { operand, most: self.thread_count() - 1 }
    }

    /// Makes the thread's place in the grid visible, and gives its flat index there.
    fn look_at_grid(&mut self) -> Index {
        for axis in (0..3).filter(|axis| self.grid.threads.0[*axis] > 1).collect::<Vec<_>>() {
            let operand = self.position(Position::Thread(axis));
            self.scope.indices.push(Index { operand, most: self.grid.threads.0[axis] - 1 });
        }
        let operand = self.flat(Position::Block, Position::Blocks);
        let block = Index { operand, most: self.block_count() - 1 };
        let thread = self.thread_in_block();
        let operand = self.scaled(block.operand, self.thread_count().into(), thread.operand);
        let global = Index { operand, most: self.thread_count() * self.block_count() - 1 };
        self.scope.uniform.push(block);
        self.scope.indices.extend([block, thread, global]);
        self.scope.own = Some((Owner::Thread, global));
        global
    }

    /// Statements until the budget is spent, in a block that they may leave.
    fn remainder(&mut self) {
        for _ in 0..self.random.below(3) {
            self.declaration();
        }
        self.block(|this, label| {
            this.open(label);
            this.compute();
            while this.budget > 0 {
                this.body(8);
            }
        });
    }

    fn thread_to_an_item(&mut self, end: Label) {
        let mut global = self.look_at_grid();
        if !self.random.one_in(4) {
            global.most = self.random.below(global.most + 1).max(global.most.saturating_sub(40));
            let len = self.param((global.most + 1).into());
            let exists = self.binary(Lt, global.operand, len);
            self.leave_unless(exists, end);
            self.scope.indices.push(global);
            self.scope.own = Some((Owner::Thread, global));
        }
        if self.random.one_in(3) {
            self.open(end);
        }
        self.with_digest(Self::remainder);
    }

    fn cooperative(&mut self, end: Label) {
        self.look_at_grid();
        self.scope.together = Together::Block;
        if self.random.one_in(4) {
            self.scope.exits.push(Exit { label: end, is_uniform: true });
        }
        self.with_digest(|this| {
            this.declaration();
            while this.budget > 0 {
                this.statements(8);
                if this.random.one_in(6) {
                    this.element_loop();
                }
            }
            this.collective();
        });
        if self.random.one_in(3) {
            // Threads may now end at any time, and the others go on meeting.
            self.scope.exits = vec![Exit { label: end, is_uniform: false }];
            self.scope.together = Together::Remaining;
            self.budget = 6;
            self.with_digest(|this| {
                this.exit();
                this.statements(4);
                this.collective();
            });
        }
    }

    /// A kernel whose threads a CPU may merge.
    fn ignoring_grid(&mut self) {
        if self.random.one_in(3) {
            self.compute();
        }
        if self.random.one_in(4) {
            self.declaration();
        }
        for _ in 0..self.random.pick(&[1, 1, 1, 2]) {
            self.element_loop();
        }
    }

    fn with_elements(&mut self, end: Label) {
        if self.random.one_in(2) {
            self.look_at_grid();
        }
        if self.random.one_in(6) {
            self.open(end);
        }
        self.with_digest(|this| {
            for _ in 0..this.random.pick(&[0, 1, 1, 2]) {
                this.total();
            }
            if this.random.one_in(3) {
                this.declaration();
            }
            match this.random.below(9) {
                3 => this.element_loop_with_reused_variable(),
                0 => {
                    let condition = this.condition();
                    this.when(condition, Self::element_loop);
                }
                1 => (0..2).for_each(|_| this.element_loop()),
                2 => this.repeated_element_loop(),
                _ => this.element_loop(),
            }
        });
    }

    fn repeated_element_loop(&mut self) {
        let rounds = self.given(2usize.into());
        let counter = self.variable(0usize.into());
        self.repeat(2, |this, done| {
            let round = this.load(counter);
            let has_more = this.binary(Lt, round, rounds);
            this.leave_unless(has_more, done);
            this.update(counter, Add, 1usize.into());
            this.scope.indices.push(Index { operand: round, most: 1 });
            this.element_loop();
        });
    }

    /// A variable serves outside the loop and in it, and carries nothing across.
    fn element_loop_with_reused_variable(&mut self) {
        let variable = self.declare(Scalar::U64, 1);
        let use_afresh = move |this: &mut Self| {
            let [first, second] = [(); 2].map(|()| this.index(1));
            this.store(variable, first.operand);
            let condition = this.condition();
            this.when(condition, |this| this.store(variable, second.operand));
            let index = Index { operand: this.load(variable), most: first.most.max(second.most) };
            let index = this.indirect(index);
            this.observe(index.operand);
        };
        use_afresh(self);
        self.element_loop_that_starts_with(use_afresh);
        use_afresh(self);
    }

    fn total(&mut self) {
        let ty = if self.random.one_in(8) { Scalar::Bool } else { self.number_type() };
        let op = match ty {
            Scalar::Bool => self.random.pick(&[And, Or, Xor]),
            Scalar::F32 | Scalar::F64 => self.random.pick(&[Add, Sub, Min, Max]),
            _ => self.random.pick(&[Add, Add, Sub, Min, Max, And, Or, Xor]),
        };
        let first = self.existing(ty);
        let variable = self.variable(first);
        self.scope.locals.push(Local { variable, ty, len: 1, usage: Usage::Total(op) });
    }

    fn add_to_totals(&mut self) {
        for local in self.scope.locals.clone() {
            if let Usage::Total(op) = local.usage {
                self.add_to_total(local.variable, op);
            }
        }
    }

    fn element_loop(&mut self) {
        self.element_loop_that_starts_with(|_| {});
    }

    fn element_loop_that_starts_with(&mut self, start: impl FnOnce(&mut Self)) {
        let threads = self.thread_count() * self.block_count();
        let count = match self.random.below(8) {
            0 => self.random.pick(&[0, 1, 31, 32, 33, 64]),
            1 => (threads * self.grid.elements).min(600),
            _ => 1 + self.random.below(300),
        };
        // A loop over very many elements must leave early.
        let is_endless = self.random.one_in(16);
        let len = match self.random.below(6) {
            _ if is_endless => {
                let len: usize = self.random.pick(&[(1 << 30) - 1, 1 << 30, 1 << 32, usize::MAX]);
                self.given(len.into())
            }
            0 => count.into(),
            1 if count.is_multiple_of(2) => {
                let [rows, columns] = [2, count / 2].map(|extent| self.param(extent.into()));
                self.binary(Mul, rows, columns)
            }
            2 if self.random.one_in(2) => {
                // It is a parameter only to a pass that knows the shape of the block.
                let depth = self.position(Position::Threads(0));
                let total = self.param((count * self.grid.threads.0[0]).into());
                self.divide(Div, total, depth)
            }
            _ => self.param(count.into()),
        };
        self.repeat(count.div_ceil(threads), |this, done| {
            let operand = this.define(Scalar::U64, Expr::Element(len));
            let exists = this.binary(Lt, operand, len);
            this.leave_unless(exists, done);
            if is_endless {
                let count = this.given(count.into());
                let is_wanted = this.binary(Lt, operand, count);
                this.leave_unless(is_wanted, done);
            }
            this.part();
            this.scope.element = Some(operand);
            if this.random.one_in(8) {
                // The loop carries what it likes, and may end early.
                this.open(done);
            } else {
                this.scope.exits.clear();
                let is_free = |local: &&mut Local| !matches!(local.usage, Usage::Total(_));
                let free = this.scope.locals.iter_mut().filter(is_free);
                free.for_each(|local| local.usage = Usage::ReadOnly);
            }
            this.own_element(Index { operand, most: count.saturating_sub(1) }, done);
            this.with_digest(|this| {
                start(this);
                if this.is_sequential {
                    this.use_scratch();
                }
                this.remainder();
                if this.random.one_in(4) {
                    let condition = this.late_condition();
                    this.when(condition, Self::add_to_totals);
                }
                this.add_to_totals();
            });
        });
    }

    /// Lets the round of the loop in the block `done` use its element, which may lie in padded rows.
    fn own_element(&mut self, element: Index, done: Label) {
        // Now and then the loop goes on writing at the thread's index.
        if self.scope.own.is_none() || !self.random.one_in(8) {
            self.scope.own = Some((Owner::Element, element));
        }
        self.scope.indices.push(element);
        if self.random.one_in(3) {
            let length = self.row_length();
            let [row, column] = self.row_and_column(element, length);
            let padding = self.random.below(4);
            let pitch = self.given_index(length.most + padding);
            let operand = self.scaled(row.operand, pitch.operand, column.operand);
            let cell = Index { operand, most: row.most * pitch.most + column.most };
            self.scope.indices.extend([row, column, cell]);
            if self.random.one_in(2) {
                self.scope.own = Some((Owner::Cell(done.0), cell));
            }
        }
    }
}
