//! The operations on constants, which define the IR's arithmetic.

use std::cmp::Ordering;

use crate::{AtomicOp, BinaryOp, Constant, MathFn, Operand, Scalar, UnaryOp};

/// `op a`, which has the type `to`.
pub fn unary(op: UnaryOp, a: Constant, to: Scalar) -> Constant {
    let (bits, unused) = (a.bits(), 64 - a.ty().bits());
    let bits = match op {
        UnaryOp::Neg if to.is_float() => bits ^ (1 << (to.bits() - 1)),
        UnaryOp::Neg => bits.wrapping_neg(),
        UnaryOp::Not => !bits,
        UnaryOp::ReverseBits => bits.reverse_bits() >> unused,
        UnaryOp::CountOnes => bits.count_ones().into(),
        UnaryOp::LeadingZeros => (bits.leading_zeros() - unused).into(),
        UnaryOp::Bitcast => bits,
        UnaryOp::FromF16 => half::f16::from_bits(bits as u16).to_f32().to_bits().into(),
        UnaryOp::ToF16 => half::f16::from_f32(f32::from_bits(bits as u32)).to_bits().into(),
    };
    Constant::from_bits(to, bits)
}

/// `a op b`, or `None` for a division by zero or an operator that the type lacks.
pub fn binary(op: BinaryOp, a: Constant, b: Constant) -> Option<Constant> {
    let ty = a.ty();
    if ty.is_float() {
        // An f64 has over twice the digits of an f32, so rounding twice gives the same result.
        let (x, y) = (a.as_float(), b.as_float());
        let result = match op {
            BinaryOp::Add => x + y,
            BinaryOp::Sub => x - y,
            BinaryOp::Mul => x * y,
            BinaryOp::Div => x / y,
            BinaryOp::Rem => x % y,
            BinaryOp::Min => x.min(y),
            BinaryOp::Max => x.max(y),
            _ => return compare(op, x.partial_cmp(&y)),
        };
        return Some(Constant::float(ty, result));
    }
    let (x, y) = (a.as_integer(), b.as_integer());
    let shift = y as u32 & (ty.bits() - 1);
    let overflows = |exact: Option<i128>| {
        let (min, max) = ty.range();
        Some(exact.is_none_or(|exact| exact < min || exact > max).into())
    };
    let result = match op {
        BinaryOp::AddOverflows => return overflows(Some(x + y)),
        BinaryOp::SubOverflows => return overflows(Some(x - y)),
        BinaryOp::MulOverflows => return overflows(x.checked_mul(y)),
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div => x.checked_div(y)?,
        BinaryOp::Rem => x.checked_rem(y)?,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x << shift,
        BinaryOp::Shr => x >> shift,
        BinaryOp::Min => x.min(y),
        BinaryOp::Max => x.max(y),
        _ => return compare(op, Some(x.cmp(&y))),
    };
    Some(Constant::integer(ty, result))
}

/// `a op b`, if the operands that are known settle it. `ty` is the type of `a`.
pub(crate) fn shortcut(op: BinaryOp, ty: Scalar, a: Operand, b: Operand) -> Option<Operand> {
    if let (Operand::Constant(a), Operand::Constant(b)) = (a, b) {
        return binary(op, a, b).map(Operand::from);
    }
    if ty.is_float() {
        let one = Operand::from(Constant::integer(ty, 1));
        return (op == BinaryOp::Mul && (a == one || b == one)).then_some(if a == one {
            b
        } else {
            a
        });
    }
    match (op, a.known(), b.known()) {
        (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or, _, Some(0))
        | (BinaryOp::Mul | BinaryOp::Div, _, Some(1))
        | (BinaryOp::Mul | BinaryOp::And, Some(0), _) => Some(a),
        (BinaryOp::Add | BinaryOp::Or, Some(0), _)
        | (BinaryOp::Mul, Some(1), _)
        | (BinaryOp::Mul | BinaryOp::And, _, Some(0)) => Some(b),
        (BinaryOp::Rem, _, Some(1)) => Some(Constant::integer(ty, 0).into()),
        (BinaryOp::And, _, Some(1)) if ty == Scalar::Bool => Some(a),
        (BinaryOp::And, Some(1), _) if ty == Scalar::Bool => Some(b),
        (BinaryOp::Or, Some(1), _) | (BinaryOp::Or, _, Some(1)) if ty == Scalar::Bool => {
            Some(true.into())
        }
        _ => None,
    }
}

fn compare(op: BinaryOp, order: Option<Ordering>) -> Option<Constant> {
    let holds = match op {
        BinaryOp::Eq => order.is_some_and(Ordering::is_eq),
        BinaryOp::Ne => order.is_none_or(Ordering::is_ne),
        BinaryOp::Lt => order.is_some_and(Ordering::is_lt),
        BinaryOp::Le => order.is_some_and(Ordering::is_le),
        BinaryOp::Gt => order.is_some_and(Ordering::is_gt),
        BinaryOp::Ge => order.is_some_and(Ordering::is_ge),
        _ => return None,
    };
    Some(holds.into())
}

/// `a as ty`.
pub fn cast(a: Constant, ty: Scalar) -> Constant {
    if a.ty().is_float() {
        Constant::float(ty, a.as_float())
    } else {
        Constant::integer(ty, a.as_integer())
    }
}

/// A floating-point function. An `f32` one is computed as `f64`, and so is at least as accurate as std's.
pub fn math(function: MathFn, operands: &[Constant]) -> Constant {
    let (ty, operand) = (operands[0].ty(), |i: usize| operands[i].as_float());
    let x = operand(0);
    let result = match function {
        MathFn::MulAdd if ty == Scalar::F32 => {
            (x as f32).mul_add(operand(1) as f32, operand(2) as f32).into()
        }
        MathFn::MulAdd => x.mul_add(operand(1), operand(2)),
        MathFn::Copysign => x.copysign(operand(1)),
        MathFn::Hypot => x.hypot(operand(1)),
        MathFn::Powf => x.powf(operand(1)),
        MathFn::Atan2 => x.atan2(operand(1)),
        MathFn::Rsqrt => x.sqrt().recip(),
        MathFn::Abs => x.abs(),
        MathFn::Sqrt => x.sqrt(),
        MathFn::Floor => x.floor(),
        MathFn::Ceil => x.ceil(),
        MathFn::Round => x.round(),
        MathFn::RoundTiesEven => x.round_ties_even(),
        MathFn::Trunc => x.trunc(),
        MathFn::Cbrt => x.cbrt(),
        MathFn::Exp => x.exp(),
        MathFn::Exp2 => x.exp2(),
        MathFn::ExpM1 => x.exp_m1(),
        MathFn::Ln => x.ln(),
        MathFn::Log2 => x.log2(),
        MathFn::Log10 => x.log10(),
        MathFn::Ln1p => x.ln_1p(),
        MathFn::Sin => x.sin(),
        MathFn::Cos => x.cos(),
        MathFn::Tan => x.tan(),
        MathFn::Asin => x.asin(),
        MathFn::Acos => x.acos(),
        MathFn::Atan => x.atan(),
        MathFn::Sinh => x.sinh(),
        MathFn::Cosh => x.cosh(),
        MathFn::Tanh => x.tanh(),
        MathFn::Asinh => libm::asinh(x),
        MathFn::Acosh if x < 1.0 => f64::NAN,
        MathFn::Acosh => libm::acosh(x),
        MathFn::Atanh => libm::atanh(x),
        MathFn::Erf => libm::erf(x),
    };
    Constant::float(ty, result)
}

/// What an atomic access leaves in memory that held `old`.
pub fn atomic(op: AtomicOp, old: Constant, operands: &[Constant]) -> Constant {
    let with = |op| binary(op, old, operands[0]).unwrap_or(old);
    let (count, integer) = (old.as_integer(), |value| Constant::integer(old.ty(), value));
    match op {
        AtomicOp::Load => old,
        AtomicOp::Store | AtomicOp::Swap => operands[0],
        AtomicOp::Add => with(BinaryOp::Add),
        AtomicOp::Sub => with(BinaryOp::Sub),
        AtomicOp::Min => with(BinaryOp::Min),
        AtomicOp::Max => with(BinaryOp::Max),
        AtomicOp::And => with(BinaryOp::And),
        AtomicOp::Or => with(BinaryOp::Or),
        AtomicOp::Xor => with(BinaryOp::Xor),
        AtomicOp::Increment if count >= operands[0].as_integer() => integer(0),
        AtomicOp::Increment => integer(count + 1),
        AtomicOp::Decrement if count == 0 || count > operands[0].as_integer() => operands[0],
        AtomicOp::Decrement => integer(count - 1),
        AtomicOp::CompareAndSwap if old == operands[0] => operands[1],
        AtomicOp::CompareAndSwap => old,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Scalar::*;

    fn integers(op: BinaryOp, ty: Scalar, a: i128, b: i128) -> Option<i128> {
        binary(op, Constant::integer(ty, a), Constant::integer(ty, b)).map(Constant::as_integer)
    }

    #[test]
    fn integers_behave_as_in_a_release_build() {
        assert_eq!(integers(BinaryOp::Rem, I32, -1000, 768), Some(-232));
        assert_eq!(integers(BinaryOp::Shr, I32, -8, 1), Some(-4));
        assert_eq!(integers(BinaryOp::Shl, U32, 1, 33), Some(2));
        assert_eq!(integers(BinaryOp::Add, I8, 127, 1), Some(-128));
        assert_eq!(integers(BinaryOp::Mul, U64, u64::MAX.into(), u64::MAX.into()), Some(1));
        assert_eq!(integers(BinaryOp::Div, U8, 1, 0), None);
    }

    #[test]
    fn casts_saturate_and_truncate() {
        assert_eq!(cast(1e20f32.into(), I32).as_integer(), i32::MAX.into());
        assert_eq!(cast((-1.0).into(), U32).as_integer(), 0);
        assert_eq!(cast(f32::NAN.into(), I64).as_integer(), 0);
        assert_eq!(cast(Constant::integer(I32, 300), U8).as_integer(), 44);
        assert_eq!(cast(Constant::integer(I8, -1), U64).bits(), u64::MAX);
    }

    #[test]
    fn nan_is_unordered_and_zero_has_a_sign() {
        let nan = Constant::from(f32::NAN);
        assert_eq!(binary(BinaryOp::Ne, nan, nan), Some(true.into()));
        assert_eq!(binary(BinaryOp::Ge, nan, nan), Some(false.into()));
        assert_eq!(unary(UnaryOp::Neg, 0.0f32.into(), F32), (-0.0f32).into());
    }
}
