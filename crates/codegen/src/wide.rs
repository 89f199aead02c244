//! Neighbouring accesses as one of up to 16 bytes. The device's compiler does not know that
//! buffers are aligned, and so cannot join them itself.

use std::collections::HashMap;

use vicugna_ir::{Address, BinaryOp, Buffer, Expr, Module, Operand, Scalar, Stmt, ValueId, walk};

use crate::Variant;

/// Statements that access two or more neighbours of one type, which are aligned as a whole.
pub struct Wide<'a> {
    /// The place of the first.
    pub address: Address,
    pub ty: Scalar,
    /// All read, or all write. Their number is a power of two.
    pub stmts: &'a [Stmt],
}

impl Wide<'_> {
    /// The values that it writes, if any.
    pub fn written(&self) -> Vec<Operand> {
        let value =
            |stmt: &Stmt| if let Stmt::Write(_, value) = stmt { Some(*value) } else { None };
        self.stmts.iter().filter_map(value).collect()
    }

    /// The values that it reads, if any.
    pub fn read(&self) -> Vec<ValueId> {
        let id = |stmt: &Stmt| if let Stmt::Let(id, _) = stmt { Some(*id) } else { None };
        self.stmts.iter().filter_map(id).collect()
    }
}

/// The trailing zeros that each integer is known to have.
pub struct Alignments<'a> {
    module: &'a Module,
    zeros: HashMap<ValueId, u32>,
    /// Those of the address of every buffer, up to the 4 that the widest access needs.
    buffer_zeros: u32,
}

impl<'a> Alignments<'a> {
    pub fn find(module: &'a Module, variant: Variant) -> Self {
        let buffer_zeros = if variant.is_misaligned { 0 } else { 4 };
        let mut all = Self { module, zeros: HashMap::new(), buffer_zeros };
        walk(&module.body, &mut |stmt| {
            let Stmt::Let(id, Expr::Binary(op, a, b)) = *stmt else { return };
            let zeros = match op {
                _ if module.values[id.0].ty != Scalar::U64 => return,
                BinaryOp::Mul => all.of(a) + all.of(b),
                BinaryOp::Add | BinaryOp::Sub => all.of(a).min(all.of(b)),
                _ => return,
            };
            all.zeros.insert(id, zeros.min(u64::BITS));
        });
        all
    }

    fn of(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Constant(constant) => constant.bits().trailing_zeros(),
            Operand::Value(id) => self.zeros.get(&id).copied().unwrap_or(0),
        }
    }

    /// The place and type of a plain access to a parameter, and whether it writes.
    fn access(&self, stmt: &Stmt) -> Option<(Address, Scalar, bool)> {
        let access = match *stmt {
            Stmt::Let(id, Expr::Read(address)) => (address, self.module.values[id.0].ty, false),
            Stmt::Write(address, value) => (address, self.module.type_of(value), true),
            _ => return None,
        };
        matches!(access.0.buffer, Buffer::Param(_)).then_some(access)
    }

    /// The first statements of `body` as one access, if they can be.
    pub fn wide<'b>(&self, body: &'b [Stmt]) -> Option<Wide<'b>> {
        let (first, ty, writes) = self.access(body.first()?)?;
        let follows = |(at, stmt): &(usize, &Stmt)| {
            self.access(stmt).is_some_and(|(next, its_type, it_writes)| {
                let expected = Address {
                    offset: first.offset + at * ty.bytes(),
                    location: next.location,
                    ..first
                };
                (next, its_type, it_writes) == (expected, ty, writes)
            })
        };
        let run = body.iter().take(16 / ty.bytes()).enumerate().take_while(follows).count();
        let zeros = self.of(first.base).min(first.offset.trailing_zeros()).min(self.buffer_zeros);
        let count = (1 << run.ilog2()).min((1 << zeros) / ty.bytes());
        (count > 1).then(|| Wide { address: first, ty, stmts: &body[..count] })
    }
}
