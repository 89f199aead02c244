//! Finds the buffers that a kernel fills from their start, so that nothing need zero them first.

use std::collections::{HashMap, HashSet};

use crate::{
    Address, BinaryOp, Buffer, Expr, Module, Operand, ParamId, ParamKind, Stmt, ValueId,
    can_be_left, walk,
};

/// A kernel that does not fail writes the first `len` elements of a buffer whole, and reads none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overwrite {
    /// The parameter that is the buffer.
    pub buffer: ParamId,
    /// The parameter that is the number of elements.
    pub len: ParamId,
    /// The bytes of an element.
    pub stride: usize,
}

/// So many bytes at an offset in the thread's element of a buffer, whose elements have a stride.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    buffer: Buffer,
    stride: usize,
    offset: usize,
    bytes: usize,
}

impl Overwrite {
    /// Examines a module from [`LaunchConstants::extract`](crate::LaunchConstants::extract).
    pub fn all(module: &Module) -> Vec<Self> {
        let mut read = HashSet::new();
        walk(&module.body, &mut |stmt| {
            if let Stmt::Let(_, Expr::Read(address)) = stmt {
                read.insert(address.buffer);
            }
        });
        let mut all = Vec::new();
        for (index, len, round) in module.body.iter().filter_map(as_whole_loop) {
            let Some(len) = module.param_of(len) else { continue };
            let parts = Search::new(module, index, round).always_written(round);
            for first in
                parts.iter().filter(|part| part.offset == 0 && !read.contains(&part.buffer))
            {
                if let Buffer::Param(buffer) = first.buffer
                    && module.params[buffer.0].kind == ParamKind::Exclusive
                    && is_covered(*first, &parts)
                {
                    all.push(Self { buffer, len, stride: first.stride });
                }
            }
        }
        all
    }
}

/// The index, the length and the round of a loop that comes to every element, unless a thread fails.
fn as_whole_loop(stmt: &Stmt) -> Option<(ValueId, Operand, &[Stmt])> {
    let Stmt::Block(_, body) = stmt else { return None };
    let [before @ .., Stmt::Loop(body)] = &body[..] else { return None };
    let [Stmt::Let(index, Expr::Element(len)), Stmt::Let(exists, test), exit, round @ ..] =
        &body[..]
    else {
        return None;
    };
    let is_the_test = *test == Expr::Binary(BinaryOp::Lt, Operand::Value(*index), *len)
        && matches!(exit, Stmt::If(condition, stay, _) if *condition == Operand::Value(*exists) && stay.is_empty());
    (is_the_test && !can_be_left(before) && !can_be_left(round)).then_some((*index, *len, round))
}

/// Whether `first` and the parts that follow it make up a whole element.
fn is_covered(first: Part, parts: &[Part]) -> bool {
    let next = |part: &Part| {
        let follows = |other: &&Part| {
            (other.buffer, other.stride, other.offset)
                == (part.buffer, part.stride, part.offset + part.bytes)
        };
        parts.iter().find(follows).copied()
    };
    std::iter::successors(Some(first), next).any(|part| part.offset + part.bytes == part.stride)
}

struct Search<'a> {
    module: &'a Module,
    /// The multiples of the loop's index, each with its factor.
    strides: HashMap<Operand, usize>,
}

impl<'a> Search<'a> {
    fn new(module: &'a Module, index: ValueId, round: &[Stmt]) -> Self {
        let index = Operand::Value(index);
        let mut strides = HashMap::from([(index, 1)]);
        walk(round, &mut |stmt| {
            if let Stmt::Let(id, Expr::Binary(BinaryOp::Mul, factor, Operand::Constant(stride))) =
                *stmt
                && factor == index
            {
                strides.insert(Operand::Value(id), stride.bits() as usize);
            }
        });
        Self { module, strides }
    }

    /// What every thread that starts `body` writes in it, unless the thread fails.
    fn always_written(&self, body: &[Stmt]) -> Vec<Part> {
        let mut parts = Vec::new();
        for stmt in body {
            match stmt {
                Stmt::Write(Address { buffer, base, offset, .. }, value) => {
                    let bytes = self.module.type_of(*value).bytes();
                    let part = |&stride| Part { buffer: *buffer, stride, offset: *offset, bytes };
                    parts.extend(self.strides.get(base).map(part));
                }
                Stmt::Block(_, inner) => parts.extend(self.always_written(inner)),
                Stmt::If(_, then, otherwise) => {
                    let in_then = self.always_written(then);
                    let in_otherwise = self.always_written(otherwise);
                    parts.extend(in_then.into_iter().filter(|part| in_otherwise.contains(part)));
                }
                _ => {}
            }
            if can_be_left(std::slice::from_ref(stmt)) {
                break;
            }
        }
        parts
    }
}
