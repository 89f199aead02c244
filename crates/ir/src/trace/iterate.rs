//! `for` loops.

use super::call::Frame;
use super::place::Place;
use super::syntax::{Expr, HookId, Pat};
use super::{Function, Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Operand};

/// A constant range of up to this length is unrolled, which keeps small matrices in registers.
const MAX_UNROLLED: i128 = 32;

type Round<'a> = &'a mut dyn FnMut(&mut Tracer, Place) -> Traced<()>;

impl Tracer {
    pub(super) fn for_loop(
        &mut self,
        frame: &mut Frame,
        hook: HookId,
        pat: &Pat,
        iterator: &Value,
        body: &Expr,
    ) -> Traced<Value> {
        let next = frame.callee(hook);
        let round: Round = &mut |tracer, item| {
            tracer.bind(frame, pat, item, false)?;
            tracer.eval(frame, body)?;
            tracer.check_budget()
        };
        match next {
            Some(next) => self.over_iterator(&next, iterator, round),
            None => self.over_range(iterator, round),
        }
    }

    fn over_range(&mut self, range: &Value, round: Round) -> Traced<Value> {
        let (first, end) = (self.field(range, "start")?, self.field(range, "end")?);
        let end = self.operand(&end)?;
        let ty = self.type_of(end);
        if let (Some(first), Some(end)) = (self.operand(&first)?.known(), end.known())
            && end - first <= MAX_UNROLLED
        {
            for i in first..end {
                round(self, Place::Frozen(Value::scalar(Constant::integer(ty, i))))?;
            }
            return Ok(Value::unit());
        }
        let counter = self.variable("counter", &first)?;
        self.while_some(round, |tracer| {
            let item = tracer.load(&counter)?;
            let i = tracer.operand(&item)?;
            let next = tracer.unchecked(BinaryOp::Add, i, Constant::integer(ty, 1).into());
            tracer.store(&counter, &Value::scalar(next))?;
            Ok((tracer.unchecked(BinaryOp::Lt, i, end), Place::Frozen(item)))
        })
    }

    fn over_iterator(&mut self, next: &Function, iterator: &Value, round: Round) -> Traced<Value> {
        let iterator = self.variable("iterator", iterator)?;
        self.while_some(round, |tracer| {
            let receiver = tracer.receiver(next, iterator.clone())?;
            let option = Place::Frozen(tracer.call(next, &[receiver])?);
            let (is_some, item) = (option.child(0).borrow(), option.child(1));
            Ok((
                if tracer.is_absent(&item) { false.into() } else { tracer.operand(&is_some)? },
                item,
            ))
        })
    }

    /// A loop whose `next` gives whether there is an item, and the item.
    fn while_some(
        &mut self,
        round: Round,
        mut next: impl FnMut(&mut Self) -> Traced<(Operand, Place)>,
    ) -> Traced<Value> {
        self.scope(|tracer, done| {
            tracer.repeat(|tracer| {
                let (more, item) = next(tracer)?;
                tracer.branch(more, |tracer, more| {
                    if more { Ok(Value::unit()) } else { tracer.exit(done, Value::unit()) }
                })?;
                round(tracer, item)
            })
        })
    }
}
