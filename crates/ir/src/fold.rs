//! The operations on constants, which define the IR's arithmetic.

use std::cmp::Ordering;

use crate::{BinaryOp, Constant, Scalar, UnaryOp};

/// `op a`.
pub fn unary(op: UnaryOp, a: Constant) -> Constant {
    let ty = a.ty();
    let bits = match op {
        UnaryOp::Neg if ty.is_float() => a.bits() ^ (1 << (ty.bits() - 1)),
        UnaryOp::Neg => a.bits().wrapping_neg(),
        UnaryOp::Not => !a.bits(),
    };
    Constant::from_bits(ty, bits)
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
    let result = match op {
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
        assert_eq!(unary(UnaryOp::Neg, 0.0f32.into()), (-0.0f32).into());
    }
}
