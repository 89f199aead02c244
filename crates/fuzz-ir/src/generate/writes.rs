//! Writes and atomic operations whose results do not depend on the order of the threads.

use vicugna_ir::BinaryOp::{And, Le};
use vicugna_ir::{Address, AtomicOp, Constant, Expr, Operand, ParamKind, Scalar, Stmt};

use super::buffers::{Array, Purpose};
use super::builder::integer;
use super::{Generator, Index};

impl Generator {
    /// Writes to a record of the thread's own, or else updates bins.
    pub(super) fn write(&mut self) {
        let Some((owner, index)) = self.scope.own else { return self.update_bins() };
        let ty = self.number_type();
        let array = self.array(Purpose::Output(owner), ty);
        self.change(array, index);
    }

    /// Changes some or all of a record that no other thread uses.
    fn change(&mut self, array: usize, index: Index) {
        let Array { param, ty, fields, .. } = self.arrays[array];
        let is_atomic = self.module.params[param.0].kind == ParamKind::Atomic && ty.bytes() >= 4;
        let value = self.number(ty, 2);
        if is_atomic && self.random.one_in(2) {
            let address = self.field(array, index);
            return self.own_atomic(address, value);
        }
        if self.random.one_in(2) {
            let address = self.field(array, index);
            return self.out.push(Stmt::Write(address, value));
        }
        let others: Vec<_> = (1..fields).map(|_| self.existing(ty)).collect();
        let record = self.record(array, index);
        for (field, value) in [value].into_iter().chain(others).enumerate() {
            self.out.push(Stmt::Write(Address { offset: field * ty.bytes(), ..record }, value));
        }
    }

    /// Any atomic operation, on a number that no other thread uses.
    fn own_atomic(&mut self, address: Address, value: Operand) {
        use AtomicOp::*;
        let ty = self.type_of(value);
        let op = match ty {
            Scalar::F32 | Scalar::F64 => self.random.pick(&[Load, Store, Swap, Add, Sub]),
            Scalar::U32 | Scalar::U64 => self.random.pick(&AtomicOp::ALL),
            _ => self.random.pick(&[Load, Swap, Add, Sub, Min, Max, And, Or, Xor, CompareAndSwap]),
        };
        let operands = [value, self.existing(ty)][..op.arity()].to_vec();
        let old = self.define(ty, Expr::Atomic(op, address, operands));
        self.scope.values.push(old);
        self.observe(old);
    }

    /// Makes an integer part of the results.
    pub(super) fn publish(&mut self, value: Operand) {
        let ty = self.type_of(value);
        let Some((owner, index)) = self.scope.own else {
            let array = self.new_array(Purpose::Bins(AtomicOp::Add), ty);
            let address = self.record(array, Index { operand: 0usize.into(), most: 0 });
            self.define(ty, Expr::Atomic(AtomicOp::Add, address, vec![value]));
            return;
        };
        let array = self.new_array(Purpose::Output(owner), ty);
        let address = self.record(array, index);
        self.out.push(Stmt::Write(address, value));
    }

    /// An operation whose order does not matter, and a type for it.
    pub(super) fn commuting_update(&mut self) -> (AtomicOp, Scalar) {
        use AtomicOp::*;
        let op = self.random.pick(&[Add, Add, Add, Sub, Min, Max, And, Or, Xor]);
        let ty = match op {
            Add if self.random.one_in(3) => self.float_type(),
            _ => {
                self.random.pick(&[Scalar::U32, Scalar::U32, Scalar::I32, Scalar::U64, Scalar::I64])
            }
        };
        (op, ty)
    }

    /// The operand of such an operation. A float is a small integer, so that sums are exact.
    pub(super) fn term(&mut self, ty: Scalar) -> Operand {
        if self.random.one_in(4) {
            return self.given(Constant::integer(ty, 1));
        }
        if !ty.is_float() {
            return self.number(ty, 1);
        }
        let any = self.number(Scalar::U32, 1);
        let small = self.with_number(And, any, 7);
        self.cast(small, ty)
    }

    pub(super) fn update_bins(&mut self) {
        let (op, ty) = self.commuting_update();
        let array = self.array(Purpose::Bins(op), ty);
        let ty = self.arrays[array].ty;
        let term = self.term(ty);
        let index = if self.random.one_in(3) { self.small_index() } else { self.index(2) };
        let address = self.field(array, index);
        self.define(ty, Expr::Atomic(op, address, vec![term]));
    }

    /// Takes the next slot from a counter, and flags it. The order of the threads does not show.
    pub(super) fn take_slot(&mut self) {
        let most = self.random.pick(&[3, 100, 2000]);
        let counter = self.new_array(Purpose::Counter, Scalar::U32);
        let address = self.record(counter, Index { operand: 0usize.into(), most: 0 });
        let (op, operand) = self.random.pick(&[(AtomicOp::Add, 1), (AtomicOp::Increment, 1000)]);
        let operand = integer(Scalar::U32, operand);
        let slot = self.define(Scalar::U32, Expr::Atomic(op, address, vec![operand]));
        let slot = self.cast(slot, Scalar::U64);
        let flags = self.new_array(Purpose::Flags, Scalar::U8);
        let has_room = self.with_number(Le, slot, most as i128);
        self.when(has_room, |this| {
            // Which thread would fail at a slot depends on their order.
            let may_fail = std::mem::take(&mut this.may_fail);
            let address = this.record(flags, Index { operand: slot, most });
            this.may_fail = may_fail;
            this.out.push(Stmt::Write(address, integer(Scalar::U8, 1)));
        });
    }

    /// Any access at any index, in a launch of one thread.
    pub(super) fn use_scratch(&mut self) {
        let ty = self.number_type();
        let array = self.array(Purpose::Scratch, ty);
        let index = self.index(2);
        if !self.random.one_in(3) {
            return self.change(array, index);
        }
        let address = self.field(array, index);
        let value = self.define(self.arrays[array].ty, Expr::Read(address));
        self.scope.values.push(value);
        self.observe(value);
    }
}
