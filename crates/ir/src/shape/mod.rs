//! The parameters that give a kernel its shape, such as the length of a row or the radius of a filter.
//!
//! Code that is compiled for their values has constant strides and divisors, and unrolled loops. If the
//! lengths of the views are known too, most bounds checks are settled before the kernel runs.

mod history;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::pass::is_element_loop;
use crate::{
    BinaryOp, Constant, Expr, Module, Operand, ParamId, Scalar, Stmt, ValidModule, ValueId, size,
    walk,
};
use history::History;

/// A launch with fewer elements gains too little from code of its own.
const FEWEST_ELEMENTS: usize = 1 << 16;
/// The count of a loop is worth a constant up to this value, if the loop has at most so many statements.
const MAX_UNROLLED_ROUNDS: u128 = 64;
const MAX_UNROLLED_STATEMENTS: usize = 200;

/// A bit for each of the first 64 parameters.
type Params = u64;

/// The value that a parameter has in every launch of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownParam {
    /// The parameter.
    pub param: ParamId,
    /// Its value.
    pub value: Constant,
    /// Whether the code holds the value as a constant. If not, the value only settles tests, so that
    /// launches of many sizes give the same source, which is compiled once.
    pub is_constant: bool,
}

/// A set of values that some code takes for granted. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShapeId(usize);

/// What a kernel does with its integer parameters, and which values those have had.
#[derive(Debug, Default)]
pub struct Shape {
    /// Those that multiply or divide an index.
    strides: Params,
    /// Those that count the rounds of a short loop.
    counts: Params,
    /// Those that are compared with an index, or added to one.
    bounds: Params,
    types: Vec<(ParamId, Scalar)>,
    history: Mutex<History>,
}

impl Shape {
    /// Examines a module from [`LaunchConstants::extract`](crate::LaunchConstants::extract).
    pub fn of(module: &Module) -> Self {
        let mut search = Search { module, shape: Self::default(), sources: HashMap::new() };
        walk(&module.body, &mut |stmt| search.define(stmt));
        walk(&module.body, &mut |stmt| search.find_counts(stmt));
        let mut shape = search.shape;
        let used = shape.strides | shape.counts | shape.bounds;
        shape.types.retain(|(param, _)| used >> param.0 & 1 == 1);
        shape
    }

    /// Whether some parameter would gain from being a constant.
    fn matters(&self) -> bool {
        self.strides | self.counts != 0
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The values to take for granted in a launch with these complete words and so many elements.
    pub fn choose(&self, words: &[u64], elements: usize) -> ShapeId {
        if !self.matters() || elements < FEWEST_ELEMENTS {
            return ShapeId::default();
        }
        ShapeId(self.history().choose(self.known(words), Instant::now()))
    }

    /// Notes that a launch has waited this long for its code. The longer that is, the later new values get their own.
    pub fn note_compilation(&self, time: Duration) {
        let mut history = self.history();
        history.compile_time = history.compile_time.max(time);
    }

    /// The value of a parameter, if it is among those of `id`.
    pub fn value(&self, id: ShapeId, param: ParamId) -> Option<Constant> {
        self.history().set(id.0).iter().find(|known| known.param == param).map(|known| known.value)
    }

    /// The kernel that was examined, for the launches that get `id`.
    pub fn applied<'a>(&self, id: ShapeId, module: &'a ValidModule) -> Cow<'a, ValidModule> {
        if !self.matters() {
            return Cow::Borrowed(module);
        }
        let known = self.history().set(id.0).to_vec();
        Cow::Owned(module.knowing(known))
    }

    /// What can be taken for granted of a launch with these complete words.
    pub fn known(&self, words: &[u64]) -> Vec<KnownParam> {
        let known = |&(param, ty): &(ParamId, Scalar)| {
            let value = Constant::from_bits(ty, words[param.0]);
            let is_stride = self.strides >> param.0 & 1 == 1;
            let is_count = self.counts >> param.0 & 1 == 1;
            let is_small = value.as_integer().unsigned_abs() <= MAX_UNROLLED_ROUNDS;
            KnownParam { param, value, is_constant: is_stride || is_count && is_small }
        };
        self.types.iter().map(known).collect()
    }
}

impl ValidModule {
    /// The same kernel, for the launches whose parameters have these values.
    pub fn knowing(&self, known: Vec<KnownParam>) -> Self {
        let module = Module { known: Some(known), ..Module::clone(self) };
        Self::new(module).expect("the body is unchanged")
    }
}

struct Search<'a> {
    module: &'a Module,
    shape: Shape,
    /// For each integer that depends on parameters alone, those parameters.
    sources: HashMap<ValueId, Params>,
}

impl Search<'_> {
    /// The parameters of an integer that is the same in all threads.
    fn sources_of(&self, operand: Operand) -> Option<Params> {
        match operand {
            Operand::Constant(_) => Some(0),
            Operand::Value(id) => self.sources.get(&id).copied(),
        }
    }

    fn define(&mut self, stmt: &Stmt) {
        let Stmt::Let(id, ref expr) = *stmt else { return };
        let ty = self.module.values[id.0].ty;
        match *expr {
            Expr::Param(param) if ty.is_integer() && param.0 < Params::BITS as usize => {
                self.sources.insert(id, 1 << param.0);
                if !self.shape.types.contains(&(param, ty)) {
                    self.shape.types.push((param, ty));
                }
            }
            Expr::Unary(..) | Expr::Binary(..) | Expr::Cast(_) | Expr::Select(..)
                if !ty.is_float() =>
            {
                let inputs: Vec<_> = expr.operands().iter().map(|a| self.sources_of(*a)).collect();
                let params = inputs.iter().flatten().fold(0, |all, some| all | some);
                if inputs.iter().all(Option::is_some) {
                    self.sources.insert(id, params);
                } else if let Expr::Binary(op, ..) = *expr {
                    self.note_use(op, params);
                }
            }
            _ => {}
        }
    }

    /// Notes that `params` meet an integer that differs between threads or rounds.
    fn note_use(&mut self, op: BinaryOp, params: Params) {
        match op {
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => self.shape.strides |= params,
            _ => self.shape.bounds |= params,
        }
    }

    fn find_counts(&mut self, stmt: &Stmt) {
        let Stmt::Loop(body) = stmt else { return };
        if is_element_loop(body) || size(body) > MAX_UNROLLED_STATEMENTS {
            return;
        }
        for pair in body.windows(2) {
            if let [Stmt::Let(test, Expr::Binary(_, a, b)), Stmt::If(condition, stay, leave)] = pair
                && *condition == Operand::Value(*test)
                && matches!((&stay[..], &leave[..]), ([], [Stmt::Break(_)]))
            {
                let params = [a, b].map(|operand| self.sources_of(*operand).unwrap_or(0));
                self.shape.counts |= params[0] | params[1];
            }
        }
    }
}
