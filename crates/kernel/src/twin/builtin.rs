//! The bodies that builtins share.

use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_ir::{BinaryOp, Scalar, UnaryOp};

pub fn identity(_: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    Ok(arguments[0].clone())
}

pub fn unary(tracer: &mut Tracer, op: UnaryOp, arguments: &[Value]) -> Traced<Value> {
    let a = tracer.operand(&arguments[0])?;
    let ty = if matches!(op, UnaryOp::CountOnes | UnaryOp::LeadingZeros) {
        Scalar::U32
    } else {
        tracer.type_of(a)
    };
    Ok(Value::scalar(if op == UnaryOp::Neg { tracer.negate(a)? } else { tracer.unary(op, a, ty) }))
}

/// A unary operation whose result has another type.
pub fn convert(tracer: &mut Tracer, op: UnaryOp, ty: Scalar, arguments: &[Value]) -> Traced<Value> {
    let a = tracer.operand(&arguments[0])?;
    Ok(Value::scalar(tracer.unary(op, a, ty)))
}

pub fn cast(tracer: &mut Tracer, ty: Scalar, arguments: &[Value]) -> Traced<Value> {
    let a = tracer.operand(&arguments[0])?;
    Ok(Value::scalar(tracer.cast(a, ty)))
}

pub fn wrapping(tracer: &mut Tracer, op: BinaryOp, arguments: &[Value]) -> Traced<Value> {
    let (a, b) = (tracer.operand(&arguments[0])?, tracer.operand(&arguments[1])?);
    Ok(Value::scalar(tracer.unchecked(op, a, b)))
}

pub fn binary(tracer: &mut Tracer, op: BinaryOp, arguments: &[Value]) -> Traced<Value> {
    let (a, b) = (tracer.operand(&arguments[0])?, tracer.operand(&arguments[1])?);
    tracer.binary(op, a, b).map(Value::scalar)
}

/// `*a op= b`.
pub fn compound(tracer: &mut Tracer, op: BinaryOp, arguments: &[Value]) -> Traced<Value> {
    let result = binary(tracer, op, arguments)?;
    tracer.assign(&arguments[0], &result).map(|()| Value::unit())
}
