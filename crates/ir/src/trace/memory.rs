//! Values in buffers.

use std::any::TypeId;
use std::rc::Rc;

use super::place::Place;
use super::value::{Kind, Repr};
use super::{Tag, Traced, Tracer, Value};
use crate::{Address, AtomicOp, BinaryOp, Buffer, Expr, Scalar, Stmt};

/// Where the scalars of a type lie in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// One scalar.
    Scalar(Scalar),
    /// A `bool` or an enum without fields, which is converted and checked as it is read.
    Tag(Rc<Tag>),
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

/// Gives the address of the scalar that lies at an offset in a [`Layout`].
pub(super) trait Locate: Fn(usize, Scalar) -> Address {}

impl<F: Fn(usize, Scalar) -> Address> Locate for F {}

pub(super) fn shifted(address: Address, bytes: usize) -> Address {
    Address { offset: address.offset + bytes, ..address }
}

impl Tracer {
    pub(super) fn shared(&mut self, declaration: TypeId, bytes: usize) -> Value {
        let id =
            self.declarations.iter().position(|known| *known == declaration).unwrap_or_else(|| {
                self.declarations.push(declaration);
                self.module.shared.push(bytes);
                self.declarations.len() - 1
            });
        Value::node(Kind::Buffer(Buffer::Shared(id)), [])
    }

    /// The block-shared memory whose size the launch gives.
    pub fn dynamic_shared(&mut self) -> Value {
        Value::node(Kind::Buffer(Buffer::DynamicShared), [])
    }

    /// Runs `access` on the address of an offset in a buffer, which may be chosen at run time.
    fn at_address(
        &mut self,
        buffer: &Value,
        bytes: &Value,
        mut access: impl FnMut(&mut Self, Address) -> Traced<Value>,
    ) -> Traced<Value> {
        let base = self.operand(bytes)?;
        let buffer = self.referent(buffer)?;
        self.with_chosen(&buffer, &mut |tracer, buffer| match buffer.0 {
            Repr::Node(Kind::Buffer(buffer), _) => {
                access(tracer, Address { buffer, base, offset: 0, location: tracer.location })
            }
            // A view in a variant that its enum cannot be.
            Repr::Absent => Ok(Value::ABSENT),
            _ => tracer.unexpected("a buffer"),
        })
    }

    /// A reference to what lies `bytes` into `buffer`. Nothing is checked.
    pub fn element_at(&mut self, buffer: &Value, bytes: &Value, layout: Layout) -> Traced<Value> {
        self.at_address(buffer, bytes, |tracer, address| {
            tracer.borrow(Place::Memory(address, layout.clone()))
        })
    }

    /// A reference to the slice of `len` elements that lies `bytes` into `buffer`.
    pub fn slice_at(
        &mut self,
        [buffer, bytes, len]: [&Value; 3],
        element: Layout,
        stride: usize,
    ) -> Traced<Value> {
        let endless = Layout::Array { len: usize::MAX, stride, element: element.into() };
        let base = self.element_at(buffer, bytes, endless)?;
        Ok(Value::looked_up(self.operand(len)?, base))
    }

    /// A hint that what lies at an offset in a buffer, the two arguments, will soon be read.
    pub fn prefetch(&mut self, arguments: &[Value]) -> Traced<Value> {
        self.at_address(&arguments[0], &arguments[1], |tracer, address| {
            tracer.emit(Stmt::Prefetch(address));
            Ok(Value::unit())
        })
    }

    /// An atomic access. The arguments are a buffer, an offset in bytes and the operands.
    pub fn atomic(&mut self, op: AtomicOp, ty: Scalar, arguments: &[Value]) -> Traced<Value> {
        let operands: Vec<_> =
            arguments[2..].iter().map(|a| self.operand(a)).collect::<Traced<_>>()?;
        self.at_address(&arguments[0], &arguments[1], |tracer, address| {
            Ok(Value::scalar(tracer.define(ty, Expr::Atomic(op, address, operands.clone()))))
        })
    }

    /// One row of a batch that is stored column by column. The arguments are a buffer, the batch's
    /// offset in bytes and the row. `layout` is that of a packed row, and `rows` the batch's width.
    pub fn read_row(&mut self, arguments: &[Value], layout: &Layout, rows: usize) -> Traced<Value> {
        self.at_address(&arguments[0], &arguments[1], |tracer, batch| {
            let locate = tracer.columns(batch, &arguments[2], rows)?;
            tracer.read(layout, 0, &locate)
        })
    }

    /// The counterpart of [`Self::read_row`]. The last argument is the value.
    pub fn write_row(
        &mut self,
        arguments: &[Value],
        layout: &Layout,
        rows: usize,
    ) -> Traced<Value> {
        self.at_address(&arguments[0], &arguments[1], |tracer, batch| {
            let locate = tracer.columns(batch, &arguments[2], rows)?;
            tracer.write(layout, 0, &locate, &arguments[arguments.len() - 1])?;
            Ok(Value::unit())
        })
    }

    fn columns(&mut self, batch: Address, row: &Value, rows: usize) -> Traced<impl Locate + use<>> {
        let row = self.operand(row)?;
        let bases = [1usize, 2, 4, 8].map(|size| {
            let within = self.unchecked(BinaryOp::Mul, row, size.into());
            self.unchecked(BinaryOp::Add, batch.base, within)
        });
        Ok(move |at: usize, ty: Scalar| Address {
            base: bases[ty.bytes().ilog2() as usize],
            offset: at * rows,
            ..batch
        })
    }

    pub(super) fn read(
        &mut self,
        layout: &Layout,
        at: usize,
        locate: &impl Locate,
    ) -> Traced<Value> {
        match layout {
            Layout::Scalar(ty) => Ok(Value::scalar(self.define(*ty, Expr::Read(locate(at, *ty))))),
            Layout::Tag(tag) => {
                let Some(ty) = tag.stored else { return Ok(Value::scalar(tag.values[0])) };
                let stored = self.define(ty, Expr::Read(locate(at, ty)));
                self.checked_tag(tag, stored)
            }
            Layout::Struct(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, offset, part)| Ok((*name, self.read(part, at + offset, locate)?)));
                fields.collect::<Traced<Vec<_>>>().map(Value::structure)
            }
            Layout::Array { len, stride, element } => {
                let items = (0..*len).map(|i| self.read(element, at + i * stride, locate));
                items.collect::<Traced<Vec<_>>>().map(Value::array)
            }
        }
    }

    pub(super) fn write(
        &mut self,
        layout: &Layout,
        at: usize,
        locate: &impl Locate,
        value: &Value,
    ) -> Traced<()> {
        match layout {
            Layout::Scalar(ty) => {
                let operand = self.operand(value)?;
                self.emit(Stmt::Write(locate(at, *ty), operand));
            }
            Layout::Tag(tag) => {
                if let Some(ty) = tag.stored {
                    let operand = self.operand(value)?;
                    let stored = self.cast(operand, ty);
                    self.emit(Stmt::Write(locate(at, ty), stored));
                }
            }
            Layout::Struct(fields) => {
                for (name, offset, part) in fields.iter() {
                    let field = self.field(value, name)?;
                    self.write(part, at + offset, locate, &field)?;
                }
            }
            Layout::Array { stride, element, .. } => {
                for (i, child) in self.expanded(value)?.children().iter().enumerate() {
                    self.write(element, at + i * stride, locate, child)?;
                }
            }
        }
        Ok(())
    }
}
