//! Atomics: the hardware's own where it has one, and otherwise a loop of compare-and-swap.

use vicugna_ir::{Address, AtomicOp, Buffer, Operand, Scalar};

use super::expr::{bits_type, from_bits, function_name, to_bits, type_name};
use super::{Dialect, Writer};

impl Writer<'_> {
    pub(super) fn atomic(
        &self,
        op: AtomicOp,
        ty: Scalar,
        address: Address,
        operands: &[Operand],
    ) -> String {
        let (name, raw) = (type_name(ty), bits_type(ty));
        let operands: Vec<_> = operands.iter().map(|operand| self.operand(*operand)).collect();
        let value = operands.concat();
        let typed = |function: &str, sign: &str| {
            format!("{function}({}, {sign}{value})", self.pointer(name, address))
        };
        let on_bits = |function: &str, sign: &str| {
            let operands: Vec<_> = operands.iter().map(|operand| to_bits(ty, operand)).collect();
            from_bits(
                ty,
                &format!(
                    "{function}({}, {sign}{})",
                    self.pointer(raw, address),
                    operands.join(", ")
                ),
            )
        };
        let in_loop = |new: String| {
            let (old, new) = (from_bits(ty, "bits"), to_bits(ty, &format!("({new})")));
            let update = format!("[=]({raw} bits) {{ const {name} old = {old}; return {new}; }}");
            from_bits(ty, &format!("atomic_update({}, {update})", self.pointer(raw, address)))
        };
        // A view may lie in host memory, where AMD's GPUs skip the atomics that PCIe lacks.
        let is_native =
            self.dialect == Dialect::Cuda || !matches!(address.buffer, Buffer::Param(_));
        match op {
            AtomicOp::Load => format!("*{}", self.pointer(&format!("volatile {name}"), address)),
            AtomicOp::Store => typed("atomic_store", ""),
            AtomicOp::Swap => on_bits("atomicExch", ""),
            AtomicOp::CompareAndSwap => on_bits("atomicCAS", ""),
            AtomicOp::Add if ty.is_float() => typed("atomicAdd", ""),
            AtomicOp::Sub if ty.is_float() => typed("atomicAdd", "-"),
            AtomicOp::Add => on_bits("atomicAdd", ""),
            AtomicOp::Sub => on_bits("atomicAdd", "-"),
            AtomicOp::Min if ty.is_float() => {
                in_loop(format!("{}(old, {value})", function_name("fmin", ty)))
            }
            AtomicOp::Max if ty.is_float() => {
                in_loop(format!("{}(old, {value})", function_name("fmax", ty)))
            }
            AtomicOp::Min if is_native => typed("atomicMin", ""),
            AtomicOp::Max if is_native => typed("atomicMax", ""),
            AtomicOp::And if is_native => on_bits("atomicAnd", ""),
            AtomicOp::Or if is_native => on_bits("atomicOr", ""),
            AtomicOp::Xor if is_native => on_bits("atomicXor", ""),
            AtomicOp::Increment if is_native && ty == Scalar::U32 => typed("atomicInc", ""),
            AtomicOp::Decrement if is_native && ty == Scalar::U32 => typed("atomicDec", ""),
            AtomicOp::Min => in_loop(format!("lesser(old, {value})")),
            AtomicOp::Max => in_loop(format!("greater(old, {value})")),
            AtomicOp::And => in_loop(format!("old & {value}")),
            AtomicOp::Or => in_loop(format!("old | {value}")),
            AtomicOp::Xor => in_loop(format!("old ^ {value}")),
            AtomicOp::Increment => in_loop(format!("old >= {value} ? 0 : bits + 1")),
            AtomicOp::Decrement => {
                in_loop(format!("old == 0 || old > {value} ? ({raw}){value} : bits - 1"))
            }
        }
    }
}
