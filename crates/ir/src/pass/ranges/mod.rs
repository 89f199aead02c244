//! The values that each integer can have, given the sizes of the launch and the tests before it.

mod interval;

use std::collections::{HashMap, HashSet};

pub use interval::Interval;

use super::nest::leaves;
use super::{Assumptions, SMALL};
use crate::{BinaryOp, Expr, Module, Operand, Scalar, Stmt, UnaryOp, ValueId, VariableId};

/// A variable that still grows after this many passes over the module is given up.
const MAX_PASSES: usize = 12;
/// A condition is followed through this many `&`, `|` and `!`.
const MAX_CONDITION_DEPTH: usize = 14;
/// What a test shows about a value is passed on to this many that it was computed from.
const MAX_SOURCE_DEPTH: usize = 6;

/// What is known where a value is defined.
#[derive(Clone, Copy)]
pub struct Facts {
    pub result: Interval,
    /// Those of its first two operands.
    pub operands: [Interval; 2],
}

/// What is known about a module's integers and `bool`s. The intervals of floats mean nothing.
pub struct Ranges {
    pub values: HashMap<ValueId, Facts>,
    /// All that each variable ever holds.
    pub variables: Vec<Interval>,
}

impl Ranges {
    pub fn find(module: &Module, assumptions: &Assumptions) -> Self {
        let mut search = Search {
            module,
            assumptions,
            ranges: Self {
                values: HashMap::new(),
                variables: vec![Interval::point(0); module.variables.len()],
            },
            current: vec![Interval::point(0); module.values.len()],
            definitions: HashMap::new(),
            ordered: HashSet::new(),
            learnt: Vec::new(),
            has_grown: true,
            passes: 0,
        };
        while std::mem::take(&mut search.has_grown) {
            if search.passes == MAX_PASSES {
                let whole = module.variables.iter().map(|variable| Interval::whole(variable.ty));
                search.ranges.variables = whole.collect();
            }
            search.list(&module.body);
            search.passes += 1;
        }
        search.ranges
    }
}

/// What a test has shown, until the end of a list of statements.
enum Lesson {
    /// A value has a shorter interval than this one.
    Bounded(ValueId, Interval),
    Ordered(Operand, Operand),
}

struct Search<'a> {
    module: &'a Module,
    assumptions: &'a Assumptions,
    ranges: Ranges,
    /// The interval of each value at the statement that is being visited.
    current: Vec<Interval>,
    definitions: HashMap<ValueId, &'a Expr>,
    /// The pairs of which the first is known to be less.
    ordered: HashSet<(Operand, Operand)>,
    learnt: Vec<Lesson>,
    has_grown: bool,
    passes: usize,
}

impl<'a> Search<'a> {
    fn of(&self, operand: Operand) -> Interval {
        match operand {
            Operand::Constant(constant) => Interval::point(constant.as_integer()),
            Operand::Value(id) => self.current[id.0],
        }
    }

    fn list(&mut self, body: &'a [Stmt]) {
        let start = self.learnt.len();
        for stmt in body {
            match stmt {
                Stmt::Let(id, expr) => self.define(*id, expr),
                Stmt::Store(variable, _, value) => self.store(*variable, *value),
                Stmt::If(condition, then, otherwise) => {
                    for (arm, holds) in [(then, true), (otherwise, false)] {
                        let before = self.learnt.len();
                        self.assume(*condition, holds, 0);
                        self.list(arm);
                        self.forget_from(before);
                    }
                    if leaves(then) != leaves(otherwise) {
                        self.assume(*condition, leaves(otherwise), 0);
                    }
                }
                Stmt::Block(_, inner) | Stmt::Loop(inner) => self.list(inner),
                _ => {}
            }
        }
        self.forget_from(start);
    }

    fn forget_from(&mut self, start: usize) {
        for lesson in self.learnt.drain(start..).rev() {
            match lesson {
                Lesson::Bounded(id, before) => self.current[id.0] = before,
                Lesson::Ordered(a, b) => _ = self.ordered.remove(&(a, b)),
            }
        }
    }

    fn define(&mut self, id: ValueId, expr: &'a Expr) {
        let ty = self.module.values[id.0].ty;
        let operands = expr.operands();
        let has_floats =
            ty.is_float() || operands.iter().any(|a| self.module.type_of(*a).is_float());
        let found = if has_floats { None } else { self.of_expr(expr, ty) };
        let result = found.map_or(Interval::whole(ty), |interval| interval.limited(ty));
        let operands = [0, 1].map(|index| operands.get(index).map_or(result, |a| self.of(*a)));
        self.current[id.0] = result;
        self.definitions.insert(id, expr);
        self.ranges.values.insert(id, Facts { result, operands });
    }

    fn of_expr(&self, expr: &Expr, ty: Scalar) -> Option<Interval> {
        match *expr {
            Expr::Param(id) if let Some(known) = self.module.known_param(id) => {
                Some(Interval::point(known.value.as_integer()))
            }
            Expr::Param(id) => {
                let is_small = id.0 < 64 && self.assumptions.sizes.large_params >> id.0 & 1 == 0;
                let is_reciprocal = self.module.reciprocals.iter().any(|pair| pair.1 == id);
                let is_size = ty == Scalar::U64 && is_small && !is_reciprocal;
                is_size.then_some(Interval::new(0, i128::from(SMALL) - 1))
            }
            Expr::Position(position) => {
                Some(Interval::new(0, self.assumptions.most(position).into()))
            }
            Expr::Cast(a) => {
                let from = self.module.type_of(a);
                Some(if ty.bits() > from.bits() { self.of(a).unwrapped(from) } else { self.of(a) })
            }
            Expr::Unary(UnaryOp::Not, a) if ty == Scalar::Bool => {
                Some(Interval::new(1 - self.of(a).most, 1 - self.of(a).least))
            }
            Expr::Binary(op, a, b) => match self.known_order(op, a, b) {
                Some(holds) => Some(Interval::point(holds.into())),
                None => Interval::binary(op, self.module.type_of(a), self.of(a), self.of(b)),
            },
            Expr::Select(condition, a, b) => Some(match self.of(condition) {
                Interval { least: 1, .. } => self.of(a),
                Interval { most: 0, .. } => self.of(b),
                _ => self.of(a).union(self.of(b)),
            }),
            Expr::Load(variable, _) => Some(self.ranges.variables[variable.0]),
            _ => None,
        }
    }

    /// The result of a comparison that an earlier one settles.
    fn known_order(&self, op: BinaryOp, a: Operand, b: Operand) -> Option<bool> {
        let (pair, holds) = match op {
            BinaryOp::Lt => ((a, b), true),
            BinaryOp::Ge => ((a, b), false),
            BinaryOp::Gt => ((b, a), true),
            BinaryOp::Le => ((b, a), false),
            _ => return None,
        };
        self.ordered.contains(&pair).then_some(holds)
    }

    fn store(&mut self, variable: VariableId, value: Operand) {
        let ty = self.module.variables[variable.0].ty;
        let before = self.ranges.variables[variable.0];
        if ty.is_float() || before == Interval::whole(ty) || self.of(value).is_within(before) {
            return;
        }
        let mut after = before.union(self.of(value));
        // A counter grows in each pass, so it jumps to the next bound that matters.
        if self.passes >= 2 {
            let small = i128::from(SMALL);
            let mut floors = [0, -1, -small, i32::MIN.into()].into_iter();
            let mut ceilings = [small, i32::MAX.into(), u32::MAX.into()].into_iter();
            let has_fallen = after.least < before.least;
            let has_risen = after.most > before.most;
            let floor = floors.find(|floor| *floor <= after.least);
            let ceiling = ceilings.find(|ceiling| *ceiling >= after.most);
            let least = if has_fallen { floor } else { Some(after.least) };
            let most = if has_risen { ceiling } else { Some(after.most) };
            after = least
                .zip(most)
                .map_or(Interval::whole(ty), |(least, most)| Interval::new(least, most));
        }
        self.ranges.variables[variable.0] = after.limited(ty);
        self.has_grown = true;
    }

    /// Learns from the value of a condition.
    fn assume(&mut self, condition: Operand, holds: bool, depth: usize) {
        let Operand::Value(id) = condition else { return };
        if depth == MAX_CONDITION_DEPTH {
            return;
        }
        match (self.definitions[&id], holds) {
            (&Expr::Unary(UnaryOp::Not, a), _) => self.assume(a, !holds, depth + 1),
            (&Expr::Binary(BinaryOp::And, a, b), true)
            | (&Expr::Binary(BinaryOp::Or, a, b), false) => {
                self.assume(a, holds, depth + 1);
                self.assume(b, holds, depth + 1);
            }
            (&Expr::Binary(op, a, b), _) if self.module.type_of(a).is_integer() => {
                match (op, holds) {
                    (BinaryOp::Lt, true) | (BinaryOp::Ge, false) => self.assume_below(a, b, 1),
                    (BinaryOp::Le, true) | (BinaryOp::Gt, false) => self.assume_below(a, b, 0),
                    (BinaryOp::Gt, true) | (BinaryOp::Le, false) => self.assume_below(b, a, 1),
                    (BinaryOp::Ge, true) | (BinaryOp::Lt, false) => self.assume_below(b, a, 0),
                    (BinaryOp::Ne, true) | (BinaryOp::Eq, false) => self.assume_unequal(a, b),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Learns that `low + gap <= high`.
    fn assume_below(&mut self, low: Operand, high: Operand, gap: i128) {
        let ty = self.module.type_of(low);
        let [a, b] = [low, high].map(|operand| self.of(operand).unwrapped(ty));
        self.bound(low, Interval::new(a.least, a.most.min(b.most - gap)));
        self.bound(high, Interval::new(b.least.max(a.least + gap), b.most));
        if gap > 0 && self.ordered.insert((low, high)) {
            self.learnt.push(Lesson::Ordered(low, high));
        }
    }

    /// Learns that `a` differs from `b`, which helps if `b` is one of its ends.
    fn assume_unequal(&mut self, a: Operand, b: Operand) {
        let ty = self.module.type_of(a);
        let Interval { least, most } = self.of(a).unwrapped(ty);
        if self.of(b) == Interval::point(least) {
            self.bound(a, Interval::new(least + 1, most));
        } else if self.of(b) == Interval::point(most) {
            self.bound(a, Interval::new(least, most - 1));
        }
    }

    /// Learns that a value lies in an interval, and what follows for the value that it was computed from.
    /// So a test of a row or a column bounds the flat index too.
    fn bound(&mut self, mut operand: Operand, mut interval: Interval) {
        for _ in 0..MAX_SOURCE_DEPTH {
            let Operand::Value(id) = operand else { return };
            if !(0..self.current[id.0].width()).contains(&interval.width()) {
                return;
            }
            let before = std::mem::replace(&mut self.current[id.0], interval);
            self.learnt.push(Lesson::Bounded(id, before));

            let Expr::Binary(op, source, other) = *self.definitions[&id] else { return };
            let ty = self.module.type_of(source);
            let Some(narrower) = interval.source(op, ty, self.of(source), self.of(other)) else {
                return;
            };
            operand = source;
            interval = narrower;
        }
    }
}
