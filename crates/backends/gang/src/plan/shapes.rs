//! How each value and variable differs from lane to lane, and where the lanes part.
//!
//! Lanes part at a branch whose condition varies, and meet again at its end. Those that leave a block
//! early wait at the end of that. A store must spare waiting lanes only if they will read the variable.

use std::collections::HashSet;
use std::ptr;

use bit_set::BitSet;
use vicugna_ir::{
    AtomicOp, BinaryOp, Collective, Expr, Label, Module, Operand, Position, Scalar, Stmt, ValueId,
    has,
};

use super::{Lanes, Liveness, Plan, Role};

/// A larger step from lane to lane is not tracked, so that no product with a lane's number overflows.
const MAX_STRIDE: i128 = 1 << 20;

/// How a value differs from lane to lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each lane has this much more than the one before, in wrapping arithmetic.
    Linear(i64),
    /// It comes from the lane's number by arithmetic on indices, and so is often linear after all.
    Regular,
    Scattered,
}

impl Shape {
    pub const UNIFORM: Self = Self::Linear(0);

    fn linear(stride: i128) -> Self {
        if stride.abs() < MAX_STRIDE { Self::Linear(stride as i64) } else { Self::Scattered }
    }

    /// The shape of what is either of the two.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Scattered, _) | (_, Self::Scattered) => Self::Scattered,
            _ => Self::Regular,
        }
    }

    /// The shape of any function of such a value that is not linear.
    fn bent(self) -> Self {
        self.or(Self::UNIFORM)
    }
}

/// Which arm of a branch runs first when lanes take both: 0 for `then`. Lanes that skip a barrier must
/// come to their end before the others pass it. Two arms with barriers keep their order, by which the
/// writer finds the values that must be saved.
pub fn runs_first(then: &[Stmt], otherwise: &[Stmt]) -> usize {
    let waits = |arm| has(arm, &|stmt| matches!(stmt, Stmt::Let(_, Expr::Collective(..))));
    let is_barrier =
        |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::Collective(op, ..)) if op.spans_block());
    if has(otherwise, &is_barrier) {
        return 0;
    }
    usize::from(waits(then) || !waits(otherwise) && (otherwise.is_empty() || leaves(otherwise)))
}

fn leaves(body: &[Stmt]) -> bool {
    matches!(body.last(), Some(Stmt::Break(_) | Stmt::Fail(..)))
}

pub struct Shapes {
    values: Vec<Shape>,
    /// A slot that nothing stores to has none.
    slots: Vec<Option<Shape>>,
    /// The blocks that some lanes can leave without the others.
    pub divergent: HashSet<Label>,
    /// The addresses of the stores that must spare the inactive lanes.
    masked: HashSet<usize>,
}

impl Shapes {
    pub fn find(plan: &Plan, liveness: &Liveness) -> Self {
        let shapes = Self {
            values: vec![Shape::UNIFORM; plan.module.values.len()],
            slots: vec![None; liveness.slots.variables.len()],
            divergent: HashSet::new(),
            masked: HashSet::new(),
        };
        let is_in_lanes = matches!(plan.lanes, Lanes::Threads { .. });
        let mut search =
            Search { plan, liveness, shapes, open: Vec::new(), is_in_lanes, has_changed: true };
        while std::mem::take(&mut search.has_changed) {
            search.list(&plan.module.body);
        }
        search.shapes
    }

    pub fn of(&self, operand: Operand) -> Shape {
        match operand {
            Operand::Constant(_) => Shape::UNIFORM,
            Operand::Value(id) => self.values[id.0],
        }
    }

    pub fn of_slot(&self, slot: usize) -> Shape {
        self.slots[slot].unwrap_or(Shape::UNIFORM)
    }

    pub fn is_masked(&self, store: &Stmt) -> bool {
        self.masked.contains(&ptr::from_ref(store).addr())
    }
}

/// A block or an arm around the statement that is being visited.
struct Open<'a> {
    label: Option<Label>,
    /// Whether it runs without some of the lanes that entered it.
    is_divergent: bool,
    /// What those lanes will read when they go on.
    live: Option<&'a BitSet>,
}

struct Search<'a> {
    plan: &'a Plan,
    liveness: &'a Liveness,
    shapes: Shapes,
    open: Vec<Open<'a>>,
    is_in_lanes: bool,
    has_changed: bool,
}

impl<'a> Search<'a> {
    fn list(&mut self, body: &'a [Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Let(id, expr) => self.shapes.values[id.0] = self.of_definition(*id, expr),
                Stmt::Store(..) => self.store(stmt),
                Stmt::If(condition, then, otherwise)
                    if self.shapes.of(*condition) == Shape::UNIFORM
                        || stmt.as_check().is_some() =>
                {
                    self.list(then);
                    self.list(otherwise);
                }
                Stmt::If(_, then, otherwise) => {
                    let places = self.liveness.around(stmt);
                    let first = runs_first(then, otherwise);
                    let arms = [then, otherwise];
                    let after = (!leaves(arms[first])).then_some(&places.after);
                    self.inside(
                        Open {
                            label: None,
                            is_divergent: true,
                            live: Some(&places.starts[1 - first]),
                        },
                        arms[first],
                    );
                    self.inside(
                        Open { label: None, is_divergent: true, live: after },
                        arms[1 - first],
                    );
                }
                Stmt::Block(label, inner) => {
                    let is_divergent = self.shapes.divergent.contains(label);
                    let live = is_divergent.then_some(&self.liveness.around(stmt).after);
                    self.inside(Open { label: Some(*label), is_divergent, live }, inner);
                }
                Stmt::Loop(inner) => {
                    let was_in_lanes = self.is_in_lanes;
                    self.is_in_lanes |=
                        matches!(inner.first(), Some(Stmt::Let(_, Expr::Element(_))));
                    self.list(inner);
                    self.is_in_lanes = was_in_lanes;
                }
                Stmt::Break(label) => {
                    let mut passed =
                        self.open.iter().rev().take_while(|open| open.label != Some(*label));
                    if passed.any(|open| open.is_divergent) {
                        self.has_changed |= self.shapes.divergent.insert(*label);
                    }
                }
                _ => {}
            }
        }
    }

    fn inside(&mut self, open: Open<'a>, body: &'a [Stmt]) {
        self.open.push(open);
        self.list(body);
        self.open.pop();
    }

    fn store(&mut self, stmt: &Stmt) {
        let Stmt::Store(variable, index, value) = *stmt else { return };
        let slot = self.liveness.slots.of(variable, index);
        let mut shape = self.shapes.of(value);
        let is_total = matches!(value, Operand::Value(id) if matches!(self.plan.loops.roles.get(&id), Some(Role::Total(_))));
        let is_awaited =
            self.open.iter().filter_map(|open| open.live).any(|live| live.contains(slot));
        if is_awaited && !is_total {
            self.shapes.masked.insert(ptr::from_ref(stmt).addr());
            shape = shape.or(Shape::Regular);
        }
        if self.liveness.slots.is_array(variable)
            && [shape, self.shapes.of(index)] != [Shape::UNIFORM; 2]
        {
            shape = Shape::Scattered;
        }
        let joined = Some(self.shapes.slots[slot].map_or(shape, |before| before.or(shape)));
        self.has_changed |= std::mem::replace(&mut self.shapes.slots[slot], joined) != joined;
    }

    fn of_definition(&self, id: ValueId, expr: &Expr) -> Shape {
        let module = &self.plan.module;
        let of = |operand| self.shapes.of(operand);
        let unless_uniform =
            |operand| if of(operand) == Shape::UNIFORM { Shape::UNIFORM } else { Shape::Scattered };
        match (self.plan.loops.roles.get(&id), expr) {
            (Some(Role::Column), _) | (None, Expr::Element(_)) => Shape::Linear(1),
            (Some(_), _) => Shape::UNIFORM,
            (None, &Expr::Position(Position::Thread(axis))) => match self.plan.lanes {
                Lanes::Threads { spans_rows: true } => Shape::Regular,
                _ => Shape::Linear((axis == 2).into()),
            },
            (None, &Expr::Load(variable, index)) if of(index) == Shape::UNIFORM => {
                self.shapes.of_slot(self.liveness.slots.of(variable, index))
            }
            (None, Expr::Load(_, index) | Expr::Table(_, index)) => unless_uniform(*index),
            (None, Expr::Read(address) | Expr::Atomic(AtomicOp::Load, address, _)) => {
                unless_uniform(address.base)
            }
            (None, Expr::Atomic(..) | Expr::Collective(Collective::Shuffle, ..))
                if self.is_in_lanes =>
            {
                Shape::Scattered
            }
            (None, Expr::Collective(..)) => Shape::UNIFORM,
            (None, &Expr::Select(condition, a, b)) if of(condition) == Shape::UNIFORM => {
                of(a).or(of(b))
            }
            (None, _) => self.of_arithmetic(module, module.values[id.0].ty, expr),
        }
    }

    fn of_arithmetic(&self, module: &Module, ty: Scalar, expr: &Expr) -> Shape {
        let stride = |operand| match self.shapes.of(operand) {
            Shape::Linear(stride) => Some(i128::from(stride)),
            _ => None,
        };
        let any = expr
            .operands()
            .into_iter()
            .fold(Shape::UNIFORM, |all, operand| all.or(self.shapes.of(operand).bent()));
        if any == Shape::UNIFORM || any == Shape::Scattered {
            return any;
        }
        // Narrower integers wrap within a gang too often to be worth tracking.
        let is_tracked = ty.is_integer() && ty.bytes() >= 4;
        let linear = match *expr {
            _ if !is_tracked => None,
            Expr::Cast(a) if module.type_of(a).bits() >= ty.bits() => stride(a),
            Expr::Binary(BinaryOp::Add, a, b) => stride(a).zip(stride(b)).map(|(a, b)| a + b),
            Expr::Binary(BinaryOp::Sub, a, b) => stride(a).zip(stride(b)).map(|(a, b)| a - b),
            Expr::Binary(BinaryOp::Mul, a, b) => {
                let scaled = |a, factor: Operand| Some(stride(a)? * factor.known()?);
                // A step of unknown size is rarely one element.
                let is_stepped =
                    [a, b].iter().any(|operand| stride(*operand).is_some_and(|stride| stride != 0));
                scaled(a, b).or(scaled(b, a)).or(is_stepped.then_some(MAX_STRIDE))
            }
            Expr::Binary(BinaryOp::Shl, a, b) => {
                stride(a).zip(b.known()).map(|(a, b)| a << (b as u32 & (ty.bits() - 1)))
            }
            _ => None,
        };
        match linear {
            Some(stride) => Shape::linear(stride),
            None if ty.is_float() || matches!(expr, Expr::Binary(BinaryOp::Xor, ..)) => {
                Shape::Scattered
            }
            None => Shape::Regular,
        }
    }
}
