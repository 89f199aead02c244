//! Values in buffers.

use std::rc::Rc;

use super::place::Place;
use super::value::{Kind, Repr};
use super::{Traced, Tracer, Value};
use crate::{Address, AtomicOp, Expr, Scalar, Stmt};

/// Where the scalars of a type lie in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// One scalar.
    Scalar(Scalar),
    /// Named fields, each at an offset in bytes.
    Struct(Rc<[(&'static str, usize, Layout)]>),
    /// Equal elements.
    Array {
        /// The number of elements.
        len: usize,
        /// The bytes from one to the next.
        stride: usize,
        /// The layout of each.
        element: Rc<Layout>,
    },
}

pub(super) fn shifted(address: Address, bytes: usize) -> Address {
    Address { offset: address.offset + bytes, ..address }
}

impl Tracer {
    fn address(&mut self, buffer: &Value, bytes: &Value) -> Traced<Address> {
        match self.referent(buffer)?.0 {
            Repr::Node(Kind::Buffer(buffer), _) => {
                Ok(Address { buffer, base: self.operand(bytes)?, offset: 0 })
            }
            _ => self.unexpected("a buffer"),
        }
    }

    /// A reference to what lies `bytes` into `buffer`. Nothing is checked.
    pub fn element_at(&mut self, buffer: &Value, bytes: &Value, layout: Layout) -> Traced<Value> {
        Ok(Place::Memory(self.address(buffer, bytes)?, layout).borrow())
    }

    /// An atomic access. The arguments are a buffer, an offset in bytes and the operands.
    pub fn atomic(&mut self, op: AtomicOp, ty: Scalar, arguments: &[Value]) -> Traced<Value> {
        let address = self.address(&arguments[0], &arguments[1])?;
        let operands = arguments[2..].iter().map(|a| self.operand(a)).collect::<Traced<_>>()?;
        Ok(Value::scalar(self.define(ty, Expr::Atomic(op, address, operands))))
    }

    pub(super) fn read(&mut self, address: Address, layout: &Layout) -> Value {
        match layout {
            Layout::Scalar(ty) => Value::scalar(self.define(*ty, Expr::Read(address))),
            Layout::Struct(fields) => Value::structure(
                fields.iter().map(|(name, at, part)| (*name, self.read(shifted(address, *at), part))),
            ),
            Layout::Array { len, stride, element } => {
                Value::array((0..*len).map(|i| self.read(shifted(address, i * stride), element)))
            }
        }
    }

    pub(super) fn write(&mut self, address: Address, layout: &Layout, value: &Value) -> Traced<()> {
        match layout {
            Layout::Scalar(_) => {
                let operand = self.operand(value)?;
                self.emit(Stmt::Write(address, operand));
            }
            Layout::Struct(fields) => {
                for (name, at, part) in fields.iter() {
                    let field = self.field(value, name)?;
                    self.write(shifted(address, *at), part, &field)?;
                }
            }
            Layout::Array { stride, element, .. } => {
                for (i, child) in value.children().iter().enumerate() {
                    self.write(shifted(address, i * stride), element, child)?;
                }
            }
        }
        Ok(())
    }
}
