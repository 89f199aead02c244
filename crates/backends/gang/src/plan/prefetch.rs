//! Fetches ahead in loops over elements whose rounds lie far apart, as those of a grid made for a GPU do.
//! A CPU's own prefetcher follows no such stride.

use std::collections::HashMap;

use vicugna_ir::pass::Builder;
use vicugna_ir::{
    Address, BinaryOp, Buffer, Expr, Module, Operand, Position, Scalar, Stmt, ValueId, walk,
};

/// The rounds between a prefetch and its read.
const DISTANCE: i128 = 12;

/// Has each round fetch what a later one reads at its own index.
pub fn prefetch_later_rounds(module: &mut Module) {
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, mut stmt| {
            if let Stmt::Loop(body) = &mut stmt
                && let [Stmt::Let(index, Expr::Element(_)), _, _, ..] = body[..]
            {
                let ahead = elements_ahead(builder);
                let streams = streams(index, body);
                let prefetches = builder.list(|builder| {
                    let later = builder.binary(BinaryOp::Add, Operand::Value(index), ahead);
                    for (address, stride) in streams {
                        let base = builder.with_number(BinaryOp::Mul, later, stride);
                        builder.out.push(Stmt::Prefetch(Address { base, ..address }));
                    }
                });
                // The first three statements leave the loop if the element does not exist.
                body.splice(3..3, prefetches);
            }
            builder.out.push(stmt);
        })
    });
}

fn elements_ahead(builder: &mut Builder<'_>) -> Operand {
    let axes = (0..3).flat_map(|axis| [Position::Blocks(axis), Position::Threads(axis)]);
    let mut ahead = builder.define(Scalar::U64, Expr::Position(Position::Elements));
    for position in axes {
        let factor = builder.define(Scalar::U64, Expr::Position(position));
        ahead = builder.binary(BinaryOp::Mul, ahead, factor);
    }
    builder.with_number(BinaryOp::Mul, ahead, DISTANCE)
}

/// For each buffer that `body` reads at `index`, one such address and the size of an element.
fn streams(index: ValueId, body: &[Stmt]) -> Vec<(Address, i128)> {
    let mut strides = HashMap::from([(Operand::Value(index), 1)]);
    let mut streams: Vec<(Address, i128)> = Vec::new();
    walk(body, &mut |stmt| match *stmt {
        Stmt::Let(id, Expr::Binary(BinaryOp::Mul, factor, Operand::Constant(stride)))
            if factor == Operand::Value(index) =>
        {
            strides.insert(Operand::Value(id), stride.as_integer());
        }
        Stmt::Let(_, Expr::Read(address @ Address { buffer: Buffer::Param(_), .. }))
            if streams.iter().all(|(other, _)| other.buffer != address.buffer) =>
        {
            streams.extend(strides.get(&address.base).map(|stride| (address, *stride)));
        }
        _ => {}
    });
    streams
}
