//! The bodies that builtins share.

use vicugna_ir::trace::{Traced, Tracer, Value};
use vicugna_ir::{BinaryOp, UnaryOp};

pub fn identity(_: &mut Tracer, arguments: &[Value]) -> Traced<Value> {
    Ok(arguments[0].clone())
}

pub fn unary(tracer: &mut Tracer, op: UnaryOp, arguments: &[Value]) -> Traced<Value> {
    let a = tracer.operand(&arguments[0])?;
    Ok(Value::scalar(tracer.unary(op, a)))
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
