//! The buffers of a kernel, and reads of them.

use vicugna_ir::BinaryOp::{And, Ge, Gt, Le, Lt, Mul, Rem, Sub};
use vicugna_ir::{
    Address, AtomicOp, Buffer, Constant, Expr, Location, Operand, ParamId, ParamKind, Scalar, Stmt,
};

use super::{Generator, Index};
use crate::Argument;

/// A buffer of records, each of which has several numbers of one type. The parameter after the
/// buffer's is its length.
#[derive(Clone, Copy)]
pub struct Array {
    pub param: ParamId,
    pub ty: Scalar,
    pub fields: usize,
    purpose: Purpose,
    /// The number of records, which grows until the kernel is complete.
    len: usize,
    len_operand: Operand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Input,
    /// An input whose numbers are indices up to this.
    Indices(usize),
    /// Each record belongs to one thread.
    Output(Owner),
    /// All threads update it with this operation, and none looks at it.
    Bins(AtomicOp),
    /// It starts at zero, and hands out slots.
    Counter,
    /// Each thread that writes a number gives it the same value, and none looks at it.
    Flags,
    /// The launch's only thread does with it what it likes.
    Scratch,
}

/// What decides the thread to which a record belongs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Thread,
    Element,
    /// The element's place in the padded rows of the loop with this label.
    Cell(usize),
}

/// The address of a number in a buffer of plain numbers.
pub fn address(buffer: Buffer, base: Operand) -> Address {
    Address { buffer, base, offset: 0, location: Location::default() }
}

impl Generator {
    /// The place in `arrays` of one with this purpose, which may be new and then has the type `ty`.
    pub(super) fn array(&mut self, purpose: Purpose, ty: Scalar) -> usize {
        let alike: Vec<_> =
            (0..self.arrays.len()).filter(|array| self.arrays[*array].purpose == purpose).collect();
        if !self.random.one_in(alike.len() + 1) {
            return self.random.pick(&alike);
        }
        self.new_array(purpose, ty)
    }

    pub(super) fn new_array(&mut self, purpose: Purpose, ty: Scalar) -> usize {
        let kind = match purpose {
            Purpose::Input | Purpose::Indices(_) => ParamKind::ReadOnly,
            Purpose::Output(_) if !self.random.one_in(6) => ParamKind::Exclusive,
            _ => ParamKind::Atomic,
        };
        let param = self.add_param(kind, Argument::Buffer(ty, Vec::new()));
        let len_operand = self.param(0usize.into());
        let fields = self.random.pick(&[1, 1, 1, 1, 1, 2, 3, 4, 7]);
        self.arrays.push(Array { param, ty, fields, purpose, len: 0, len_operand });
        self.arrays.len() - 1
    }

    /// Gives each buffer its length and its numbers.
    pub(super) fn fill_arrays(&mut self) {
        for Array { param, ty, fields, purpose, len, .. } in std::mem::take(&mut self.arrays) {
            let mut number = || match purpose {
                Purpose::Indices(most) => {
                    Constant::integer(ty, self.random.below(most + 1) as i128)
                }
                Purpose::Bins(_) if ty.is_float() => Constant::integer(ty, 1),
                Purpose::Counter => Constant::integer(ty, 0),
                _ => self.random.constant(ty),
            };
            let numbers = (0..len * fields).map(|_| number()).collect();
            self.arguments[param.0] = Argument::Buffer(ty, numbers);
            self.arguments[param.0 + 1] = Argument::Scalar(len.into());
        }
    }

    /// Checks `index`, and gives the address of its record's first field.
    pub(super) fn record(&mut self, array: usize, index: Index) -> Address {
        let len = match self.takes_risk() {
            true => index.most - self.random.below(index.most / 2 + 1),
            false => index.most + 1,
        };
        self.arrays[array].len = self.arrays[array].len.max(len);
        let Array { param, ty, fields, len_operand, .. } = self.arrays[array];
        self.check_index(index.operand, len_operand);
        let base = self.binary(Mul, index.operand, (fields * ty.bytes()).into());
        address(Buffer::Param(param), base)
    }

    /// Checks `index`, and gives the address of some field of its record.
    pub(super) fn field(&mut self, array: usize, index: Index) -> Address {
        let Array { ty, fields, .. } = self.arrays[array];
        let record = self.record(array, index);
        if fields > 1 && self.random.one_in(4) {
            let field = self.checked_index(fields);
            return Address { base: self.scaled(field, ty.bytes().into(), record.base), ..record };
        }
        Address { offset: self.random.below(fields) * ty.bytes(), ..record }
    }

    /// A number from any memory that the thread may read.
    pub(super) fn read(&mut self) -> Operand {
        let ty = self.number_type();
        let value = match self.random.below(12) {
            0 => self.table_entry(),
            1..7 if let Some(tile) = self.random.recent(&self.scope.tiles) => self.read_tile(tile),
            7 if let Some((owner, index)) = self.scope.own => {
                let array = self.array(Purpose::Output(owner), ty);
                let address = self.field(array, index);
                self.define(self.arrays[array].ty, Expr::Read(address))
            }
            8 | 9 => self.guarded_read(ty),
            _ => {
                let array = self.array(Purpose::Input, ty);
                let depth = self.random.below(3);
                let index = self.index(depth);
                self.read_record(array, index)
            }
        };
        self.scope.values.push(value);
        value
    }

    /// Reads one field, or all, and gives the last.
    fn read_record(&mut self, array: usize, index: Index) -> Operand {
        let Array { ty, fields, .. } = self.arrays[array];
        if self.random.one_in(2) {
            let address = self.field(array, index);
            if self.random.one_in(20) {
                self.out.push(Stmt::Prefetch(address));
            }
            return self.define(ty, Expr::Read(address));
        }
        let record = self.record(array, index);
        for field in 0..fields {
            let address = Address { offset: field * ty.bytes(), ..record };
            let value = self.define(ty, Expr::Read(address));
            self.scope.values.push(value);
            if field > 0 {
                self.observe(value);
            }
        }
        self.scope.values[self.scope.values.len() - fields]
    }

    /// A read at an index that is often outside the buffer, behind a test that should settle its check.
    fn guarded_read(&mut self, ty: Scalar) -> Operand {
        let array = self.array(Purpose::Input, ty);
        let Array { ty, len_operand: len, .. } = self.arrays[array];
        let near = self.index(1);
        let operand = match self.random.below(4) {
            0 => self.number(Scalar::U64, 1),
            1 => near.operand,
            _ => self.with_number(Sub, near.operand, 2),
        };
        let index = Index { operand, most: self.random.below(near.most + 1) };
        self.arrays[array].len = self.arrays[array].len.max(1);
        let (condition, reads_if) = match self.random.below(6) {
            _ if self.takes_risk() => (self.binary(Le, operand, len), true),
            0 => (self.binary(Ge, operand, len), false),
            1 => (self.binary(Gt, len, operand), true),
            2 => {
                let [signed, end] = [operand, len].map(|number| self.cast(number, Scalar::I64));
                let is_above = self.with_number(Ge, signed, 0);
                let is_below = self.binary(Lt, signed, end);
                (self.binary(And, is_above, is_below), true)
            }
            3 => {
                let operand = self.divide(Rem, operand, len);
                return self.read_record(array, Index { operand, ..index });
            }
            _ => (self.binary(Lt, operand, len), true),
        };
        self.choice(condition, ty, |this, holds| {
            if holds == reads_if { this.read_record(array, index) } else { this.existing(ty) }
        })
    }

    /// An index that is read from a buffer, at `index`.
    pub(super) fn indirect(&mut self, index: Index) -> Index {
        let most = self.random.pick(&[5, 40, 200]);
        let ty =
            self.random.pick(&[Scalar::U32, Scalar::U32, Scalar::U64, Scalar::I32, Scalar::U8]);
        let array = self.array(Purpose::Indices(most), ty);
        let address = self.field(array, index);
        let number = self.define(self.arrays[array].ty, Expr::Read(address));
        Index { operand: self.cast(number, Scalar::U64), most }
    }
}
