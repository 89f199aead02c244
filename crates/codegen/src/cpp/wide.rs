//! Neighbouring accesses as one of up to 16 bytes. The device's compiler does not know that
//! buffers are aligned, and so cannot join them itself.

use std::collections::HashMap;

use vicugna_ir::{Address, BinaryOp, Buffer, Expr, Module, Operand, Scalar, Stmt, ValueId, walk};

use super::Writer;
use super::expr::type_name;

/// The trailing zeros that each integer is known to have.
pub struct Alignments(HashMap<ValueId, u32>);

impl Alignments {
    pub fn find(module: &Module) -> Self {
        let mut all = Self(HashMap::new());
        walk(&module.body, &mut |stmt| {
            let Stmt::Let(id, Expr::Binary(op, a, b)) = *stmt else { return };
            let zeros = match op {
                _ if module.values[id.0].ty != Scalar::U64 => return,
                BinaryOp::Mul => all.of(a) + all.of(b),
                BinaryOp::Add | BinaryOp::Sub => all.of(a).min(all.of(b)),
                _ => return,
            };
            all.0.insert(id, zeros.min(u64::BITS));
        });
        all
    }

    fn of(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Constant(constant) => constant.bits().trailing_zeros(),
            Operand::Value(id) => self.0.get(&id).copied().unwrap_or(0),
        }
    }
}

impl Writer<'_> {
    /// The place and type of a plain access to a parameter, and whether it writes.
    fn access(&self, stmt: &Stmt) -> Option<(Address, Scalar, bool)> {
        let access = match *stmt {
            Stmt::Let(id, Expr::Read(address)) => (address, self.module.values[id.0].ty, false),
            Stmt::Write(address, value) => (address, self.module.type_of(value), true),
            _ => return None,
        };
        matches!(access.0.buffer, Buffer::Param(_)).then_some(access)
    }

    /// Writes the first statements of `body` as one access if they can be, and returns their number.
    pub(super) fn wide_access(&mut self, body: &[Stmt]) -> Option<usize> {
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
        let zeros = self.alignments.of(first.base).min(first.offset.trailing_zeros()).min(4);
        let count = (1 << run.ilog2()).min((1 << zeros) / ty.bytes());
        if count < 2 {
            return None;
        }
        let pack = format!("Pack<{}, {count}>", type_name(ty));
        if writes {
            let values: Vec<_> = body[..count].iter().map(|stmt| stmt.operands()[1]).collect();
            self.line(format!("*{} = {{{{{}}}}};", self.pointer(&pack, first), self.list(&values)));
            return Some(count);
        }
        let ids = body[..count]
            .iter()
            .filter_map(|stmt| if let Stmt::Let(id, _) = stmt { Some(*id) } else { None });
        let ids: Vec<_> = ids.collect();
        let name = self.source.declare(ids[0]);
        self.line(format!(
            "const {pack} {name} = *{};",
            self.pointer(&format!("const {pack}"), first)
        ));
        self.source.values.extend((0..).zip(ids).map(|(at, id)| (id, format!("{name}.at[{at}]"))));
        Some(count)
    }
}
