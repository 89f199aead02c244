//! Loops over iterators.
//!
//! A `for` loop hands its body to the iterator's twin, which calls it for each item. So a chain of
//! adaptors becomes the loop that it stands for. Those twins are device code over the loops here.

use std::cell::RefCell;
use std::rc::Rc;

use super::call::Frame;
use super::flow::survived;
use super::place::Place;
use super::syntax::{Expr, Pat};
use super::unroll::MAX_ROUNDS;
use super::value::Kind;
use super::{Function, Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Operand, Scalar};

/// The body of a `for` loop that is being traced.
#[derive(Clone)]
pub(super) struct LoopBody {
    frame: Rc<RefCell<Frame>>,
    pat: &'static Pat,
    body: &'static Expr,
}

/// The integers from `start` to `end`, at distances of `step`.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// The first.
    pub start: Operand,
    /// The limit, which has the same type.
    pub end: Operand,
    /// Whether the limit may be among them.
    pub is_inclusive: bool,
    /// A `u64` above zero.
    pub step: Operand,
}

type Round<'a> = &'a mut dyn FnMut(&mut Tracer, Operand) -> Traced<()>;

impl Tracer {
    /// Calls `drive` with `items` and the loop's body.
    pub(super) fn for_loop(
        &mut self,
        frame: &Frame,
        drive: &Function,
        pat: &'static Pat,
        items: Value,
        body: &'static Expr,
    ) -> Traced<Value> {
        let handle = Value::node(Kind::LoopBody(self.loop_bodies.len()), []);
        self.loop_bodies.push(LoopBody { frame: Rc::new(RefCell::new(frame.clone())), pat, body });
        let result = self.call(drive, &[items, handle.reference()]);
        self.loop_bodies.pop();
        result
    }

    pub(super) fn run_loop_body(&mut self, handle: usize, item: &Value) -> Traced<Value> {
        let LoopBody { frame, pat, body } = self.loop_bodies[handle].clone();
        let frame = &mut *frame.borrow_mut();
        self.bind(frame, pat, Place::Frozen(item.clone()))?;
        self.eval(frame, body)?;
        self.check_budget().map(|()| Value::unit())
    }

    /// Calls the closure `body` with each of `steps`.
    pub fn for_each_step(&mut self, steps: Steps, body: &Value) -> Traced<Value> {
        let Steps { start, end, is_inclusive, step } = steps;
        let round: Round = &mut |tracer, number| {
            tracer.invoke(Place::Frozen(body.clone()), &[Value::scalar(number)]).map(drop)
        };
        let ty = self.type_of(start);
        let any =
            self.unchecked(if is_inclusive { BinaryOp::Le } else { BinaryOp::Lt }, start, end);
        let from = self.cast(start, Scalar::U64);
        let to = self.cast(end, Scalar::U64);
        let distance = self.unchecked(BinaryOp::Sub, to, from);
        let distance = self.unchecked(BinaryOp::Sub, distance, usize::from(!is_inclusive).into());
        // The number of rounds could overflow, unlike the index of the last.
        let last = self.unchecked(BinaryOp::Div, distance, step);
        let mut round_at = |tracer: &mut Self, index| {
            let offset = tracer.unchecked(BinaryOp::Mul, index, step);
            let offset = tracer.cast(offset, ty);
            let number = tracer.unchecked(BinaryOp::Add, start, offset);
            round(tracer, number)
        };
        match (any.known(), last.known()) {
            (Some(0), _) => {}
            (Some(_), Some(last))
                if self.unroll(last, |tracer, index| round_at(tracer, index.into()))? => {}
            _ if !is_inclusive && step.known() == Some(1) => self.over_range(start, end, round)?,
            _ => {
                // No loop comes to the round that this leaves out, which is the 2⁶⁴th.
                let last = self.unchecked(BinaryOp::Min, last, (usize::MAX - 1).into());
                let rounds = self.unchecked(BinaryOp::Add, last, 1usize.into());
                let rounds = self.select(any, &Value::scalar(rounds), &Value::scalar(0usize))?;
                let rounds = self.operand(&rounds)?;
                self.over_range(0usize.into(), rounds, &mut round_at)?;
            }
        }
        Ok(Value::unit())
    }

    /// Calls the closure `body` with the index of each of the thread's elements below `len`.
    pub fn for_each_element(&mut self, len: Operand, body: &Value) -> Traced<Value> {
        self.repeat_until_left(|tracer, done| {
            let index = tracer.define(Scalar::U64, crate::Expr::Element(len));
            let exists = tracer.unchecked(BinaryOp::Lt, index, len);
            tracer.leave_unless(exists, done)?;
            tracer.invoke(Place::Frozen(body.clone()), &[Value::scalar(index)]).map(drop)
        })?;
        Ok(Value::unit())
    }

    /// Calls the closure `body` with what the closure `next` gives, until that is `None`. The loop
    /// is unrolled if its few rounds are known while tracing.
    pub fn for_each_some(&mut self, next: &Value, body: &Value) -> Traced<Value> {
        let rounds = self.count_some(next)?;
        self.scope(|tracer, done| {
            let round = |tracer: &mut Self| {
                let option = Place::Frozen(tracer.invoke(Place::Frozen(next.clone()), &[])?);
                let is_some = tracer.is_variant(&option, Value::SOME)?;
                tracer.leave_unless(is_some, done)?;
                let item = tracer.load(&option.payload(Value::SOME).child(0))?;
                tracer.invoke(Place::Frozen(body.clone()), &[item]).map(drop)
            };
            if let Some(rounds @ 1..) = rounds {
                tracer.unroll(rounds as i128 - 1, |tracer, _| round(tracer))?;
            }
            // After all the rounds, one more finds the end.
            if let Some(0) = tracer.count_some(next)? {
                round(tracer)?;
            }
            tracer.repeat(round)
        })
    }

    /// How often `next` would give `Some`, if that is known and few. It leaves no trace.
    fn count_some(&mut self, next: &Value) -> Traced<Option<usize>> {
        let start = self.checkpoint();
        let mut rounds = None;
        for count in 0..=MAX_ROUNDS {
            let option = survived(self.invoke(Place::Frozen(next.clone()), &[]))?;
            let Some(option) = option else { break };
            match self.is_variant(&Place::Frozen(option), Value::SOME)?.known() {
                Some(0) => rounds = Some(count),
                Some(_) => continue,
                None => {}
            }
            break;
        }
        self.roll_back(start);
        Ok(rounds)
    }

    /// Calls the closure `usual`, unless threads meet in it, and then `together` instead.
    ///
    /// Threads meet in a loop's body at their n-th items. If an adaptor calls that body in a
    /// branch, or in two places, they would not.
    pub fn unless_threads_meet(&mut self, usual: &Value, together: &Value) -> Traced<Value> {
        let start = self.checkpoint();
        let collectives = self.collectives;
        let result = self.invoke(Place::Frozen(usual.clone()), &[]);
        if self.collectives == collectives {
            return result;
        }
        survived(result)?;
        self.roll_back(start);
        self.invoke(Place::Frozen(together.clone()), &[])
    }

    /// A loop over `0..len` that is never unrolled.
    pub(super) fn for_each_index(&mut self, len: usize, body: Round) -> Traced<()> {
        self.over_range(0usize.into(), len.into(), body)
    }

    /// A loop over `start..end`.
    fn over_range(&mut self, start: Operand, end: Operand, round: Round) -> Traced<()> {
        let one = Constant::integer(self.type_of(end), 1);
        let counter = self.variable("counter", &Value::scalar(start))?;
        self.repeat_until_left(|tracer, done| {
            let number = tracer.load_operand(&counter)?;
            let has_more = tracer.unchecked(BinaryOp::Lt, number, end);
            tracer.leave_unless(has_more, done)?;
            let next = tracer.unchecked(BinaryOp::Add, number, one.into());
            tracer.store(&counter, &Value::scalar(next))?;
            round(tracer, number)
        })
    }

    /// A loop whose `round` gets the handle of the scope around it.
    fn repeat_until_left(
        &mut self,
        mut round: impl FnMut(&mut Self, usize) -> Traced<()>,
    ) -> Traced<()> {
        self.scope(|tracer, done| tracer.repeat(|tracer| round(tracer, done))).map(drop)
    }

    fn leave_unless(&mut self, condition: Operand, scope: usize) -> Traced<()> {
        let side = |tracer: &mut Self, holds| {
            if holds { Ok(Value::unit()) } else { tracer.exit(scope, Value::unit()) }
        };
        self.branch(condition, side).map(drop)
    }
}
