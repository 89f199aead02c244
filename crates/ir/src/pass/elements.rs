//! Turns [`Expr::Element`] into arithmetic on the thread's position.

use std::collections::HashSet;

use super::builder::Builder;
use crate::{BinaryOp, Expr, Module, Operand, Position, Scalar, Stmt, ValueId, walk};

/// Rewrites each loop over elements whose index is `chosen`. Without `has_runs`, a thread takes one
/// element at a time.
pub fn lower_elements(module: &mut Module, has_runs: bool, chosen: &dyn Fn(ValueId) -> bool) {
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| match stmt {
            Stmt::Loop(body) => match body.first() {
                Some(&Stmt::Let(index, Expr::Element(_))) if chosen(index) => {
                    lower(builder, index, body, has_runs);
                }
                _ => builder.out.push(Stmt::Loop(body)),
            },
            other => builder.out.push(other),
        })
    });
}

/// Whether these are the statements of a loop over elements.
pub fn is_element_loop(body: &[Stmt]) -> bool {
    matches!(body, [Stmt::Let(_, Expr::Element(_)), ..])
}

/// Replaces each loop over elements by the rounds for the elements that `elements` gives a thread, if its
/// length is a parameter in `original`. The host does not know of a length that has become one only through
/// specialisation.
pub fn unroll(
    module: &mut Module,
    original: &Module,
    elements: impl Fn(&mut Builder<'_>) -> Vec<Operand>,
) {
    let mut params = HashSet::new();
    let mut indices = HashSet::new();
    walk(&original.body, &mut |stmt| match stmt {
        Stmt::Let(id, Expr::Param(_)) => _ = params.insert(Operand::Value(*id)),
        Stmt::Let(id, Expr::Element(len)) if params.contains(len) => _ = indices.insert(*id),
        _ => {}
    });
    Builder::rewrite(module, |builder, body| {
        builder.map(body, &mut |builder, stmt| match stmt {
            Stmt::Loop(ref body)
                if let [Stmt::Let(index, Expr::Element(len)), _, Stmt::If(_, stay, leave), ..] =
                    &body[..]
                    && let ([], [exit @ Stmt::Break(_)]) = (&stay[..], &leave[..])
                    && body[1].operands() == [Operand::Value(*index), *len]
                    && indices.contains(index) =>
            {
                let round = Round { index: *index, len: *len, body: &body[1..], exit };
                match &elements(builder)[..] {
                    [element] => round.write(builder, *element),
                    strip => {
                        round.write_whole_strip(builder, strip);
                        round.write_short_strip(builder, strip);
                    }
                }
                builder.out.push(exit.clone());
            }
            other => builder.out.push(other),
        })
    });
}

/// One round of a loop over elements.
struct Round<'a> {
    index: ValueId,
    len: Operand,
    /// It starts with the test of whether the element exists.
    body: &'a [Stmt],
    exit: &'a Stmt,
}

impl Round<'_> {
    fn write(&self, builder: &mut Builder<'_>, element: Operand) {
        let mut copy = builder.list(|builder| {
            builder.alias(self.index, element);
            builder.out.extend_from_slice(self.body);
        });
        builder.rename(&mut copy);
        builder.out.append(&mut copy);
    }

    /// Writes the rounds for a thread all of whose elements exist. Later passes drop their tests, so nothing
    /// keeps the reads of one round behind the writes of the last.
    fn write_whole_strip(&self, builder: &mut Builder<'_>, strip: &[Operand]) {
        let mut all_exist = Operand::from(true);
        for element in strip {
            let exists = builder.binary(BinaryOp::Lt, *element, self.len);
            all_exist = builder.binary(BinaryOp::And, all_exist, exists);
        }
        let mut rounds =
            builder.list(|builder| strip.iter().for_each(|element| self.write(builder, *element)));
        rounds.push(self.exit.clone());
        builder.out.push(Stmt::If(all_exist, rounds, Vec::new()));
    }

    /// Writes a loop for a thread whose last element does not exist. The elements are evenly spaced.
    fn write_short_strip(&self, builder: &mut Builder<'_>, strip: &[Operand]) {
        let step = builder.binary(BinaryOp::Sub, strip[1], strip[0]);
        let next = builder.variable("element", strip[0]);
        let body = builder.list(|builder| {
            let element = builder.load(next);
            self.write(builder, element);
            let later = builder.binary(BinaryOp::Add, element, step);
            builder.store(next, later);
        });
        builder.out.push(Stmt::Loop(body));
    }
}

fn lower(builder: &mut Builder<'_>, index: ValueId, mut body: Vec<Stmt>, has_runs: bool) {
    let (thread, threads) = place_in_grid(builder);
    let run = if has_runs { position(builder, Position::Elements) } else { 1usize.into() };
    let first = builder.binary(BinaryOp::Mul, thread, run);
    let next = builder.variable("element", first);
    let left_in_run = builder.variable("left_in_run", run);
    let others = builder.with_number(BinaryOp::Sub, threads, 1);
    let gap = builder.binary(BinaryOp::Mul, others, run);
    let to_next_run = if has_runs { builder.with_number(BinaryOp::Add, gap, 1) } else { threads };

    body[0] = Stmt::Let(index, Expr::Load(next, 0usize.into()));
    body.extend(builder.list(|builder| {
        let mut step = to_next_run;
        if has_runs {
            let left = builder.load(left_in_run);
            let left = builder.with_number(BinaryOp::Sub, left, 1);
            let has_ended = builder.with_number(BinaryOp::Eq, left, 0);
            let left = builder.select(has_ended, run, left);
            builder.store(left_in_run, left);
            step = builder.select(has_ended, to_next_run, 1usize.into());
        }
        let sum = builder.binary(BinaryOp::Add, Operand::Value(index), step);
        let wraps = builder.binary(BinaryOp::AddOverflows, Operand::Value(index), step);
        let sum = builder.select(wraps, usize::MAX.into(), sum);
        builder.store(next, sum);
    }));
    builder.out.push(Stmt::Loop(body));
}

pub(super) fn position(builder: &mut Builder<'_>, position: Position) -> Operand {
    builder.define(Scalar::U64, Expr::Position(position))
}

/// The thread's flat index in the grid, and the number of threads there.
pub(super) fn place_in_grid(builder: &mut Builder<'_>) -> (Operand, Operand) {
    let blocks = (0..3).map(|axis| (Position::Block(axis), Position::Blocks(axis)));
    let threads = (0..3).map(|axis| (Position::Thread(axis), Position::Threads(axis)));
    let mut index = Operand::from(0usize);
    let mut count = Operand::from(1usize);
    for (place, extent) in blocks.chain(threads) {
        let place = position(builder, place);
        let extent = position(builder, extent);
        index = builder.binary(BinaryOp::Mul, index, extent);
        index = builder.binary(BinaryOp::Add, index, place);
        count = builder.binary(BinaryOp::Mul, count, extent);
    }
    (index, count)
}
