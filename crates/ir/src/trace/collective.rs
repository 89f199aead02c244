//! What threads do together.

use super::value::Repr;
use super::{Traced, Tracer, Value};
use crate::{Collective, Expr, Fence, Scalar, Stmt};

impl Tracer {
    /// A barrier, a vote or a shuffle.
    pub fn collective(&mut self, op: Collective, arguments: &[Value]) -> Traced<Value> {
        self.collectives += 1;
        let operands: Vec<_> = arguments.iter().map(|a| self.operand(a)).collect::<Traced<_>>()?;
        let ty = match op {
            Collective::Shuffle => self.type_of(operands[0]),
            Collective::Ballot => Scalar::U64,
            _ => Scalar::U32,
        };
        let result = Value::scalar(self.define(ty, Expr::Collective(op, operands, self.location)));
        Ok(if matches!(op, Collective::Barrier | Collective::WarpBarrier) {
            Value::unit()
        } else {
            result
        })
    }

    /// The `value` of another lane, scalar by scalar.
    pub fn shuffle(&mut self, value: &Value, lane: &Value) -> Traced<Value> {
        let value = self.expanded(value)?;
        let Repr::Node(kind, children) = &value.0 else {
            return self.collective(Collective::Shuffle, &[value, lane.clone()]);
        };
        let children = children.iter().map(|child| self.shuffle(child, lane));
        Ok(Value::node(kind.clone(), children.collect::<Traced<Vec<_>>>()?))
    }

    /// A memory fence.
    pub fn fence(&mut self, fence: Fence) -> Traced<Value> {
        self.collectives += 1;
        self.emit(Stmt::Fence(fence));
        Ok(Value::unit())
    }
}
