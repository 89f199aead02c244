//! Atomic operations, which the lanes do one after another.

use vicugna_ir::{Address, AtomicOp, BinaryOp, Buffer, Operand, Scalar, ValueId};

use super::Writer;
use super::elements::neutral;
use super::text::Register;
use super::values::{Cell, Value};
use crate::plan::Shape;

impl Writer<'_> {
    pub(super) fn atomic(
        &mut self,
        id: ValueId,
        op: AtomicOp,
        address: &Address,
        operands: &[Operand],
    ) -> Register {
        let scalar = self.module.values[id.0].ty;
        let origin = self.origin(address);
        let bytes = self.value(address.base);
        // The gangs of a block share one thread of the CPU.
        let is_contended =
            self.plan.variant.is_parallel && matches!(address.buffer, Buffer::Param(_));
        let update = |writer: &mut Self, bytes: &Register, operands: &[Register]| {
            let pointer = writer.text.offset(&origin, bytes);
            let old = match is_contended {
                true => writer.update_atomically(op, &pointer, scalar, operands),
                false => writer.update_plainly(op, &pointer, scalar, operands),
            };
            if op == AtomicOp::Store { operands[0].clone() } else { old }
        };
        if self.shapes.of(Operand::Value(id)) == Shape::UNIFORM {
            let operands: Vec<_> = operands.iter().map(|operand| self.scalar(*operand)).collect();
            return update(self, &bytes.register, &operands);
        }
        let unused = Register::zero(self.lanes_of(scalar));
        if let Some(combining) = combining(op)
            && bytes.shape == Shape::UNIFORM
            && scalar.is_integer()
            && self.uses[id.0] == 0
        {
            let terms = self.vector(operands[0]);
            let neutral = Register::constant(neutral(combining, scalar));
            let combined = self.combine_lanes(combining, &neutral, &terms);
            update(self, &bytes.register, &[combined]);
            return unused;
        }
        let operands: Vec<_> = operands.iter().map(|operand| self.value(*operand)).collect();
        let mut inputs = vec![self.offsets(&bytes)];
        for operand in operands.iter().filter(|operand| operand.shape != Shape::UNIFORM) {
            inputs.push(self.spread(operand));
        }
        let update_lane = |writer: &mut Self, own: Vec<Register>| {
            let mut varying = own[1..].iter();
            let operand_of_lane = |operand: &Value| match operand.shape {
                Shape::UNIFORM => operand.register.clone(),
                _ => varying.next().expect("one input for each").clone(),
            };
            let operands: Vec<_> = operands.iter().map(operand_of_lane).collect();
            update(writer, &own[0], &operands)
        };
        let mask = self.mask();
        if is_contended || self.uses[id.0] > 0 {
            return self.lane_by_lane(&mask, &inputs, &unused, update_lane);
        }
        // An update of a private histogram is so short that a loop around it would halve its speed.
        let [partly, done] = self.text.labels();
        self.unless_full(&mask, &partly);
        // Reading a lane from memory is faster than taking it out of a register, which LLVM would do instead
        // if the read were not volatile.
        let spilled: Vec<_> = inputs.iter().map(|input| self.spill(input)).collect();
        for lane in 0..self.plan.width {
            let read = |(input, pointer): (&Register, &String)| {
                let ty = input.ty.scalar.into();
                let place = self.text.offset_by(pointer, lane * input.ty.scalar.bytes());
                self.text.emit(ty, format_args!("load volatile {ty}, ptr {place}"))
            };
            let own = inputs.iter().zip(&spilled).map(read).collect();
            update_lane(self, own);
        }
        self.text.jump(&done);
        self.text.start(&partly);
        self.lane_by_lane(&mask, &inputs, &unused, update_lane);
        self.text.start(&done);
        unused
    }

    fn update_plainly(
        &mut self,
        op: AtomicOp,
        pointer: &str,
        scalar: Scalar,
        operands: &[Register],
    ) -> Register {
        let old = self.text.load(scalar.into(), pointer);
        let new = self.text.updated(op, &old, operands);
        self.text.store(&new, pointer);
        old
    }

    fn update_atomically(
        &mut self,
        op: AtomicOp,
        pointer: &str,
        scalar: Scalar,
        operands: &[Register],
    ) -> Register {
        let ordering = format!("monotonic, align {}", scalar.bytes());
        if op == AtomicOp::Add && scalar.is_integer() {
            return self.text.emit(
                scalar.into(),
                format_args!("atomicrmw add ptr {pointer}, {} {ordering}", operands[0]),
            );
        }
        let ty = scalar.unsigned().into();
        let expected = Cell::local(&mut self.text, ty);
        let first = self.text.emit(ty, format_args!("load atomic {ty}, ptr {pointer} {ordering}"));
        expected.set(&mut self.text, &first);
        let [again, done] = self.text.labels();
        self.text.start(&again);
        let old_bits = expected.get(&mut self.text);
        let old = self.text.convert("bitcast", &old_bits, scalar);
        let new = self.text.updated(op, &old, operands);
        let new_bits = self.text.convert("bitcast", &new, scalar.unsigned());
        // An update that changes nothing need not take the cache line.
        let changes = self.text.compare("ne", &old_bits, &new_bits);
        self.text.jump_unless(&changes, &done);
        let outcome = self.text.named(format_args!(
            "cmpxchg ptr {pointer}, {old_bits}, {new_bits} monotonic {ordering}"
        ));
        let found = self.text.emit(ty, format_args!("extractvalue {{{ty}, i1}} {outcome}, 0"));
        expected.set(&mut self.text, &found);
        let has_swapped = self.text.compare("eq", &found, &old_bits);
        self.text.jump_unless(&has_swapped, &again);
        self.text.start(&done);
        old
    }
}

/// The operator that makes one operand of those of several updates of an integer.
fn combining(op: AtomicOp) -> Option<BinaryOp> {
    Some(match op {
        AtomicOp::Add | AtomicOp::Sub => BinaryOp::Add,
        AtomicOp::Min => BinaryOp::Min,
        AtomicOp::Max => BinaryOp::Max,
        AtomicOp::And => BinaryOp::And,
        AtomicOp::Or => BinaryOp::Or,
        AtomicOp::Xor => BinaryOp::Xor,
        _ => return None,
    })
}
