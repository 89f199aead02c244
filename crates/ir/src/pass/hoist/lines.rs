//! The integers of a loop that change by the same amount in each round, and what can be said of them
//! before it starts.

use std::collections::{HashMap, HashSet};

use super::super::builder::Builder;
use crate::{BinaryOp, Constant, Expr, Operand, Scalar, Stmt, UnaryOp, ValueId, VariableId, walk};

/// In round r, a value is `start + r * slope` in its own wrapping arithmetic.
#[derive(Clone, Copy)]
pub struct Line {
    pub start: Operand,
    pub slope: Operand,
    /// A `bool` that must hold for this to be so.
    pub proviso: Operand,
}

/// The analysis of one loop. What it computes, it appends to a builder that stands before the loop.
pub struct Lines<'a> {
    definitions: HashMap<ValueId, &'a Expr>,
    /// The variables that the loop stores to.
    pub stored: HashSet<VariableId>,
    /// The loads of counters, in order.
    pub counters: Vec<(ValueId, Line)>,
    /// The index of the last round, once it is known.
    pub last: Option<Operand>,
    invariants: HashMap<ValueId, Option<Operand>>,
    lines: HashMap<ValueId, Option<Line>>,
}

impl<'a> Lines<'a> {
    pub fn find(builder: &mut Builder<'_>, body: &'a [Stmt]) -> Self {
        let mut lines = Self {
            definitions: HashMap::new(),
            stored: HashSet::new(),
            counters: Vec::new(),
            last: None,
            invariants: HashMap::new(),
            lines: HashMap::new(),
        };
        let mut stores = Vec::new();
        walk(body, &mut |stmt| match stmt {
            Stmt::Let(id, expr) => _ = lines.definitions.insert(*id, expr),
            Stmt::Store(variable, index, _) => stores.push((*variable, index.known())),
            _ => {}
        });
        lines.stored = stores.iter().map(|store| store.0).collect();
        // A store that is not nested runs in every round that comes to its end.
        for stmt in body {
            let Stmt::Store(variable, index, value) = *stmt else { continue };
            let may_overlap = |store: &&(VariableId, Option<i128>)| {
                store.0 == variable && store.1.is_none_or(|other| Some(other) == index.known())
            };
            if index.known().is_some() && stores.iter().filter(may_overlap).count() == 1 {
                lines.add_counter(builder, variable, index, value);
            }
        }
        lines
    }

    /// Notes a counter, if the only store to an element adds the same to it in each round.
    fn add_counter(
        &mut self,
        builder: &mut Builder<'_>,
        variable: VariableId,
        index: Operand,
        value: Operand,
    ) -> Option<()> {
        let &Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), Operand::Value(load), step) =
            self.definition(value)?
        else {
            return None;
        };
        let ty = builder.type_of(value);
        if !ty.is_integer() || **self.definitions.get(&load)? != Expr::Load(variable, index) {
            return None;
        }
        let step = self.invariant(builder, step)?;
        let slope = builder.binary(op, Constant::integer(ty, 0).into(), step);
        let start = builder.load_element(variable, index);
        self.counters.push((load, Line { start, slope, proviso: true.into() }));
        Some(())
    }

    fn definition(&self, operand: Operand) -> Option<&'a Expr> {
        let Operand::Value(id) = operand else { return None };
        self.definitions.get(&id).copied()
    }

    /// The value before the loop, if it is the same in each round and can be computed there.
    fn invariant(&mut self, builder: &mut Builder<'_>, operand: Operand) -> Option<Operand> {
        let (Operand::Value(id), Some(expr)) = (operand, self.definition(operand)) else {
            return Some(operand);
        };
        if let Some(known) = self.invariants.get(&id) {
            return *known;
        }
        let ty = builder.type_of(operand);
        let can_move = match expr {
            Expr::Load(variable, index) => {
                index.known().is_some() && !self.stored.contains(variable)
            }
            _ => expr.is_harmless(ty),
        };
        let mut copy = Stmt::Let(id, expr.clone());
        let mut replace =
            |input: &mut Operand| self.invariant(builder, *input).map(|moved| *input = moved);
        let is_invariant =
            can_move && copy.operands_mut().into_iter().all(|input| replace(input).is_some());
        let Stmt::Let(_, expr) = copy else { unreachable!("made above") };
        let moved = is_invariant.then(|| builder.define(ty, expr));
        self.invariants.insert(id, moved);
        moved
    }

    fn line(&mut self, builder: &mut Builder<'_>, operand: Operand) -> Option<Line> {
        let ty = builder.type_of(operand);
        if !ty.is_integer() {
            return None;
        }
        if let Some(start) = self.invariant(builder, operand) {
            return Some(Line {
                start,
                slope: Constant::integer(ty, 0).into(),
                proviso: true.into(),
            });
        }
        let Operand::Value(id) = operand else { return None };
        if let Some(known) = self.lines.get(&id) {
            return *known;
        }
        let line = self.new_line(builder, id, ty);
        self.lines.insert(id, line);
        line
    }

    fn new_line(&mut self, builder: &mut Builder<'_>, id: ValueId, ty: Scalar) -> Option<Line> {
        match *self.definitions[&id] {
            Expr::Load(..) => {
                self.counters.iter().find(|counter| counter.0 == id).map(|counter| counter.1)
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), a, b) => {
                let a = self.line(builder, a)?;
                let b = self.line(builder, b)?;
                let slope = match (op, a.slope.known(), b.slope.known()) {
                    (BinaryOp::Mul, Some(0), _) => builder.binary(op, a.start, b.slope),
                    (BinaryOp::Mul, _, Some(0)) => builder.binary(op, a.slope, b.start),
                    (BinaryOp::Mul, ..) => return None,
                    _ => builder.binary(op, a.slope, b.slope),
                };
                let start = builder.binary(op, a.start, b.start);
                Some(Line {
                    start,
                    slope,
                    proviso: builder.binary(BinaryOp::And, a.proviso, b.proviso),
                })
            }
            Expr::Cast(a) => {
                let mut line = self.line(builder, a)?;
                if ty.bits() > builder.type_of(a).bits() {
                    line.proviso = self.never_wraps(builder, line)?;
                    line.slope = signed_slope(builder, line);
                }
                Some(Line {
                    start: builder.cast(line.start, ty),
                    slope: builder.cast(line.slope, ty),
                    ..line
                })
            }
            _ => None,
        }
    }

    /// Sets the number of rounds, which is at most 2³⁰.
    pub fn set_rounds(&mut self, builder: &mut Builder<'_>, rounds: Operand) {
        self.last = Some(builder.with_number(BinaryOp::Sub, rounds, 1));
        self.lines.clear();
    }

    /// The values that a copy of the loop is to compute from its round: the counters, and the indices
    /// that checks have widened. A compiler cannot tell that the narrow ones do not wrap.
    pub fn replaced(&self, builder: &Builder<'_>) -> Vec<(ValueId, Line)> {
        let widens = |id: ValueId| matches!(*self.definitions[&id], Expr::Cast(a) if builder.type_of(a).bits() < builder.type_of(Operand::Value(id)).bits());
        let mut widened: Vec<_> =
            self.lines.iter().filter_map(|(id, line)| Some((*id, (*line)?))).collect();
        widened.retain(|(id, _)| widens(*id));
        widened.sort_by_key(|(id, _)| id.0);
        [&self.counters[..], &widened].concat()
    }

    /// The value in the last round, as a `u64` with the sign extended.
    fn end(&self, builder: &mut Builder<'_>, line: Line) -> Option<Operand> {
        let slope = signed_slope(builder, line);
        let rise = builder.binary(BinaryOp::Mul, slope, self.last?);
        let start = builder.cast(line.start, Scalar::U64);
        Some(builder.binary(BinaryOp::Add, start, rise))
    }

    /// A `bool` that holds only if the line is straight among the integers, from the first round to the last.
    fn never_wraps(&self, builder: &mut Builder<'_>, line: Line) -> Option<Operand> {
        if line.slope.known() == Some(0) {
            return Some(line.proviso);
        }
        let ty = builder.type_of(line.start);
        let end = self.end(builder, line)?;
        let conditions = if ty.bits() < 64 {
            let narrow = builder.cast(end, ty);
            let again = builder.cast(narrow, Scalar::U64);
            vec![builder.binary(BinaryOp::Eq, again, end)]
        } else {
            // The line then rises or falls by less than 2⁶¹, so an end below 2⁶³ has not wrapped.
            let start = builder.cast(line.start, Scalar::U64);
            let slope = builder.cast(line.slope, Scalar::U64);
            let shifted_slope = builder.with_number(BinaryOp::Add, slope, 1 << 31);
            let limits = [(shifted_slope, 1 << 32), (start, 1 << 62), (end, 1 << 63)];
            limits.map(|(value, limit)| builder.with_number(BinaryOp::Lt, value, limit)).to_vec()
        };
        Some(
            conditions
                .into_iter()
                .fold(line.proviso, |all, one| builder.binary(BinaryOp::And, all, one)),
        )
    }

    /// A `bool` that holds only if `condition` has the value `wanted` in every round.
    pub fn always(
        &mut self,
        builder: &mut Builder<'_>,
        condition: Operand,
        wanted: bool,
    ) -> Option<Operand> {
        use BinaryOp::*;
        if let Some(same) = self.invariant(builder, condition) {
            return Some(builder.is(same, wanted));
        }
        let parts = match (self.definition(condition)?, wanted) {
            (&Expr::Unary(UnaryOp::Not, a), _) => return self.always(builder, a, !wanted),
            (&Expr::Binary(And, a, b), true) | (&Expr::Binary(Or, a, b), false) => {
                vec![self.always(builder, a, wanted)?, self.always(builder, b, wanted)?]
            }
            // Two straight lines that are in order at both ends are so in between.
            (&Expr::Binary(op @ (Lt | Le | Gt | Ge), a, b), _) => {
                let ty = builder.type_of(a);
                let a = self.line(builder, a)?;
                let b = self.line(builder, b)?;
                let ends =
                    [self.end(builder, a)?, self.end(builder, b)?].map(|end| builder.cast(end, ty));
                let at_first = builder.binary(op, a.start, b.start);
                let at_last = builder.binary(op, ends[0], ends[1]);
                vec![
                    builder.is(at_first, wanted),
                    builder.is(at_last, wanted),
                    self.never_wraps(builder, a)?,
                    self.never_wraps(builder, b)?,
                ]
            }
            _ => return None,
        };
        parts.into_iter().reduce(|all, one| builder.binary(And, all, one))
    }

    /// Whether `condition` compares a counter itself, and nothing computed from one.
    pub fn tests_a_counter(&self, condition: Operand) -> bool {
        let Some(&Expr::Binary(_, mut index, _)) = self.definition(condition) else { return false };
        if let Some(&Expr::Cast(narrow)) = self.definition(index) {
            index = narrow;
        }
        self.counters.iter().any(|counter| Operand::Value(counter.0) == index)
    }

    /// A number of rounds in which `condition` has the value `wanted`, if it bounds a rising line.
    pub fn rounds_while(
        &mut self,
        builder: &mut Builder<'_>,
        condition: Operand,
        wanted: bool,
    ) -> Option<Operand> {
        use BinaryOp::*;
        let &Expr::Binary(op, a, b) = self.definition(condition)? else { return None };
        // A loop up to and including its bound is counted one round short.
        let (rising, bound) = match (op, wanted) {
            (Lt | Le, true) | (Ge | Gt, false) => (a, b),
            (Gt | Ge, true) | (Le | Lt, false) => (b, a),
            _ => return None,
        };
        let Line { start, slope, .. } = self.line(builder, rising)?;
        let bound = self.invariant(builder, bound)?;
        if slope.known().is_some_and(|slope| !(1..1 << 31).contains(&slope)) {
            return None;
        }
        let unsigned = builder.type_of(start).unsigned();
        let distance = builder.binary(Sub, bound, start);
        let [distance, step] = [distance, slope].map(|number| {
            let number = builder.cast(number, unsigned);
            builder.cast(number, Scalar::U64)
        });
        let rounds = if step.known() == Some(1) {
            distance
        } else {
            let step = builder.with_number(Max, step, 1);
            let to_last = builder.with_number(Sub, distance, 1);
            let last = builder.binary(Div, to_last, step);
            builder.with_number(Add, last, 1)
        };
        let has_any = builder.binary(Lt, start, bound);
        Some(builder.select(has_any, rounds, 0usize.into()))
    }
}

/// The slope as a `u64`, with its top bit taken for a sign.
fn signed_slope(builder: &mut Builder<'_>, line: Line) -> Operand {
    let signed = match builder.type_of(line.slope).bytes() {
        1 => Scalar::I8,
        2 => Scalar::I16,
        4 => Scalar::I32,
        _ => Scalar::U64,
    };
    let slope = builder.cast(line.slope, signed);
    builder.cast(slope, Scalar::U64)
}
