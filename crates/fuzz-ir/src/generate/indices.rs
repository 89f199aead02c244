//! Indices, in the forms that the passes and the gangs look for, and in forms that only resemble those.

use vicugna_ir::BinaryOp::*;
use vicugna_ir::{Constant, Operand, Scalar, Stmt};

use super::builder::integer;
use super::numbers::COMPARISONS;
use super::{Generator, Index, Together, Usage};

/// A larger index is brought back below this, so that buffers stay small.
const MAX_INDEX: usize = 5000;

impl Generator {
    /// An index that exists, or else a constant or a parameter.
    fn existing_index(&mut self) -> Index {
        match self.random.recent(&self.scope.indices) {
            Some(index) if !self.random.one_in(10) => index,
            _ => self.small_index(),
        }
    }

    pub(super) fn small_index(&mut self) -> Index {
        let value = self.random.pick(&[0, 1, 1, 1, 2, 2, 3, 4, 5, 8, 13]);
        self.given_index(value)
    }

    /// An index whose expression has at most `depth` levels.
    pub(super) fn index(&mut self, depth: usize) -> Index {
        if depth == 0 {
            return self.existing_index();
        }
        let inner_depth = self.random.below(depth);
        let inner = self.index(inner_depth);
        let index = match self.random.below(18) {
            0..2 => inner,
            2..7 => self.affine(inner),
            7 => self.reversed(inner),
            8 => self.neighbour(inner),
            9 | 10 => self.row_or_column(inner),
            11 | 12 => self.in_other_type(inner),
            13 => self.either(inner),
            14 => self.indirect(inner),
            15 if let Some(local) = self.local(|local| matches!(local.usage, Usage::Cursor(_)))
                && let Usage::Cursor(most) = local.usage =>
            {
                Index { operand: self.load(local.variable), most }
            }
            16 => {
                let len = 1 + self.random.below(inner.most + 2);
                self.confined(inner.operand, len)
            }
            _ => {
                let len = self.random.pick(&[2, 4, 7, 16, 33, 256]);
                let any = self.number(Scalar::U64, 1);
                self.confined(any, len)
            }
        };
        let index = self.below(index, MAX_INDEX);
        self.scope.indices.push(index);
        index
    }

    /// `index`, confined if it could reach `len`.
    pub(super) fn below(&mut self, index: Index, len: usize) -> Index {
        if index.most < len { index } else { self.confined(index.operand, len) }
    }

    /// Any `u64`, brought below `len`.
    fn confined(&mut self, any: Operand, len: usize) -> Index {
        let operand = match self.random.below(5) {
            0 | 1 => {
                let len = self.given(len.into());
                self.divide(Rem, any, len)
            }
            2 => self.with_number(And, any, (1 << len.ilog2()) - 1),
            3 => {
                let last = self.given((len - 1).into());
                self.binary(Min, any, last)
            }
            _ => {
                let len = self.given(len.into());
                let is_inside = self.binary(Lt, any, len);
                self.select(is_inside, any, 0usize.into())
            }
        };
        Index { operand, most: len - 1 }
    }

    /// An index into an array whose length is a constant, and its check.
    pub(super) fn checked_index(&mut self, len: usize) -> Operand {
        if len == 1 || self.random.one_in(3) {
            return self.random.below(len).into();
        }
        let index = self.index(1);
        let excess = usize::from(self.takes_risk());
        let index = self.below(index, len + excess).operand;
        if let Some(known) = index.known() {
            return (known as usize % len).into();
        }
        self.check_index(index, len.into());
        index
    }

    fn affine(&mut self, index: Index) -> Index {
        let offset = if self.random.one_in(2) { self.small_index() } else { self.existing_index() };
        let factor = self.small_index();
        let most = index.most * factor.most + offset.most;
        if self.random.one_in(8) {
            let overflows = self.binary(AddOverflows, index.operand, offset.operand);
            self.when(overflows, |this| this.fail(&[]));
        }
        match self.random.below(5) {
            0 | 1 => Index {
                operand: self.binary(Add, index.operand, offset.operand),
                most: index.most + offset.most,
            },
            2 => Index { operand: self.with_number(Shl, index.operand, 1), most: index.most * 2 },
            _ => {
                Index { operand: self.scaled(index.operand, factor.operand, offset.operand), most }
            }
        }
    }

    fn reversed(&mut self, index: Index) -> Index {
        let shortfall = usize::from(self.takes_risk());
        let last = self.given_index(index.most.saturating_sub(shortfall));
        Index { operand: self.binary(Sub, last.operand, index.operand), ..last }
    }

    /// A lower or higher index, as a stencil has at its edges.
    fn neighbour(&mut self, Index { operand, most }: Index) -> Index {
        let distance = 1 + self.random.below(2) as i128;
        let operand = match self.random.below(5) {
            _ if self.takes_risk() => self.with_number(Sub, operand, distance),
            0 => {
                let raised = self.with_number(Max, operand, distance);
                self.with_number(Sub, raised, distance)
            }
            1 => {
                let signed = self.cast(operand, Scalar::I32);
                let lower = self.with_number(Sub, signed, distance);
                let clamped = self.with_number(Max, lower, 0);
                self.cast(clamped, Scalar::U64)
            }
            2 => {
                let len = self.given((most + 1).into());
                let next = self.with_number(Add, operand, 1);
                let is_end = self.binary(Eq, next, len);
                self.select(is_end, 0usize.into(), next)
            }
            _ => {
                let is_first = self.with_number(Eq, operand, 0);
                self.choice(is_first, Scalar::U64, |this, is_first| {
                    if is_first {
                        this.given(most.into())
                    } else {
                        this.with_number(Sub, operand, 1)
                    }
                })
            }
        };
        Index { operand, most }
    }

    pub(super) fn row_length(&mut self) -> Index {
        if self.takes_risk() && self.random.one_in(3) {
            return Index { operand: self.param(0usize.into()), most: 1 };
        }
        let length = self.random.pick(&[1, 2, 3, 7, 11, 12, 13, 16, 31, 32, 33, 50, 100]);
        self.given_index(length)
    }

    pub(super) fn row_and_column(&mut self, index: Index, length: Index) -> [Index; 2] {
        let row = self.divide(Div, index.operand, length.operand);
        let column = self.divide(Rem, index.operand, length.operand);
        [
            Index { operand: row, most: index.most / length.most },
            Index { operand: column, most: index.most.min(length.most - 1) },
        ]
    }

    fn row_or_column(&mut self, index: Index) -> Index {
        let length = self.row_length();
        let both = self.row_and_column(index, length);
        self.scope.indices.extend(both);
        self.random.pick(&both)
    }

    /// An index that passes through another type, in which it may wrap on the way.
    fn in_other_type(&mut self, index: Index) -> Index {
        let ty = self.integer_type();
        let number = self.cast(index.operand, ty);
        let shift = self.random.constant(ty);
        let shift = self.given(shift);
        let (number, most) = match self.random.below(3) {
            _ if ty.bytes() == 1 || ty.bytes() == 2 && self.random.one_in(2) => {
                let sum = self.binary(Add, number, shift);
                (self.cast(sum, Scalar::U8), 255)
            }
            0 => {
                // The sum wraps in the narrow type, and is extended before it is undone.
                let sum = self.binary(Add, number, shift);
                let [sum, shift] = [sum, shift].map(|part| self.cast(part, Scalar::U64));
                let difference = self.binary(Sub, sum, shift);
                (self.cast(difference, ty), index.most)
            }
            1 => {
                let offset = self.given(Constant::integer(ty, 3));
                (self.scaled(number, integer(ty, 2), offset), index.most * 2 + 3)
            }
            _ => (number, index.most),
        };
        Index { operand: self.cast(number, Scalar::U64), most }
    }

    fn either(&mut self, first: Index) -> Index {
        let second = self.existing_index();
        let condition = self.test_of(first);
        let operand = match self.random.below(4) {
            0 => self.binary(Min, first.operand, second.operand),
            1 => self.binary(Max, first.operand, second.operand),
            2 => self.select(condition, first.operand, second.operand),
            _ => self.choice(condition, Scalar::U64, |_, holds| {
                if holds { first.operand } else { second.operand }
            }),
        };
        Index { operand, most: first.most.max(second.most) }
    }

    /// A comparison that holds for some values of `index`.
    pub(super) fn test_of(&mut self, index: Index) -> Operand {
        let other = match self.random.below(6) {
            0 => self.existing_index(),
            1 => self.given_index(index.most),
            2 => self.small_index(),
            _ => {
                let value = self.random.below(index.most + 2);
                self.given_index(value)
            }
        };
        let op = self.random.pick(&COMPARISONS);
        let ty = if self.random.one_in(4) { self.integer_type() } else { Scalar::U64 };
        let mut sides = [index, other].map(|side| self.cast(side.operand, ty));
        if self.random.one_in(5) {
            let shift = self.random.constant(ty);
            let shift = self.given(shift);
            sides = sides.map(|side| self.binary(Add, side, shift));
        }
        if self.random.one_in(4) {
            sides.reverse();
        }
        self.binary(op, sides[0], sides[1])
    }

    /// An index up to `most` that is the same in all threads of a block.
    pub(super) fn uniform_index(&mut self, most: usize) -> Index {
        let index = match self.random.recent(&self.scope.uniform) {
            Some(index) if self.random.one_in(2) => self.below(index, most + 1),
            _ => {
                let value = self.random.below(most + 1);
                self.given_index(value)
            }
        };
        if self.scope.together == Together::Nobody || !self.random.one_in(4) {
            return index;
        }
        // No analysis can see that this is uniform.
        let thread = self.thread_in_block();
        let zero = self.param(0usize.into());
        Index { operand: self.scaled(thread.operand, zero, index.operand), ..index }
    }

    /// A condition that the passes settle only after they have settled others.
    pub(super) fn late_condition(&mut self) -> Operand {
        let any = self.index(0).operand;
        let mut condition = Operand::from(true);
        for _ in 0..=self.random.below(3) {
            let small = self.with_number(And, any, 3);
            let variable = self.variable(small);
            self.out.push(Stmt::If(
                condition,
                Vec::new(),
                vec![Stmt::Store(variable, 0usize.into(), any)],
            ));
            let value = self.load(variable);
            condition = self.with_number(Lt, value, 4);
        }
        condition
    }

    pub(super) fn uniform_condition(&mut self) -> Operand {
        let op = self.random.pick(&COMPARISONS);
        let [a, b] = [(); 2].map(|()| self.uniform_index(3).operand);
        self.binary(op, a, b)
    }
}
