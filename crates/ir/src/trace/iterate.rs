//! `for` loops.
//!
//! Ranges, arrays and their adaptors are *sequences*: their length is known when the loop starts,
//! and item `k` can be computed directly. Any other iterator is asked for its `next`.

use super::call::Frame;
use super::place::Place;
use super::syntax::{Expr, HookId, Pat};
use super::value::{Kind, Repr};
use super::{Function, Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Operand, Scalar};

/// An iterator over another, named after std's method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named after std's methods")]
pub enum Adaptor {
    Copied,
    Enumerate,
    /// Holds the reference to an array, which a method call would otherwise follow.
    Iter,
    /// Not over an iterator: a length, and a function without effects that gives each item.
    Lookup,
    /// Only as the outermost, so that its closure sees every item, in order.
    Map,
    Rev,
    Skip,
    StepBy,
    Take,
    Zip,
}

/// Whether a sequence has items, and the index of its last. Its length could overflow.
#[derive(Clone, Copy)]
struct Span {
    any: Operand,
    last: Operand,
}

enum Sequence {
    /// `start..end`, or `start..=end` if the flag is set.
    Range(Operand, Operand, bool),
    /// An array, its length, and whether the items are references.
    Array(Place, usize, bool),
    /// A length, and the closure that gives an item.
    Lookup(Operand, Place),
    /// What it adapts, with the span of that, and its argument if it is a number.
    Adapted(Adaptor, Vec<(Sequence, Span)>, Operand),
}

type Round<'a> = &'a mut dyn FnMut(&mut Tracer, Place) -> Traced<()>;

impl Tracer {
    /// `arguments[0].adaptor(arguments[1..])`.
    pub fn adapt(&mut self, adaptor: Adaptor, arguments: &[Value]) -> Traced<Value> {
        if adaptor == Adaptor::StepBy {
            let step = self.operand(&arguments[1])?;
            let is_zero = self.unchecked(BinaryOp::Eq, step, 0usize.into());
            self.panic_if(is_zero, "assertion failed: step != 0")?;
        }
        Ok(Value::node(Kind::Adaptor(adaptor), arguments.iter().cloned()))
    }

    /// The elements of an array.
    pub fn elements(&mut self, array: &Value) -> Traced<Vec<Value>> {
        Ok(self.expanded(array)?.children().to_vec())
    }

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
            Some(next) => self.over_iterator(&next, iterator, round)?,
            None => self.over_sequence(iterator, round)?,
        }
        Ok(Value::unit())
    }

    /// A loop over `0..len` that is never unrolled.
    pub(super) fn for_each_index(
        &mut self,
        len: usize,
        mut body: impl FnMut(&mut Self, Operand) -> Traced<()>,
    ) -> Traced<()> {
        self.over_range(0usize.into(), len.into(), None, &mut |tracer, index| {
            let index = tracer.load_operand(&index)?;
            body(tracer, index)
        })
    }

    fn sequence(&mut self, value: &Value) -> Traced<(Sequence, Span)> {
        let sequence = match &value.0 {
            Repr::Node(Kind::Struct(fields), bounds) => {
                // The fields are sorted: `end` or `last`, and then `start`.
                Sequence::Range(
                    self.operand(&bounds[1])?,
                    self.operand(&bounds[0])?,
                    fields[0] == "last",
                )
            }
            Repr::Node(Kind::Adaptor(Adaptor::Lookup), children) => {
                Sequence::Lookup(self.operand(&children[0])?, Place::Frozen(children[1].clone()))
            }
            Repr::Node(Kind::Adaptor(adaptor), children) => {
                let (inner, argument) =
                    children.split_at(if *adaptor == Adaptor::Zip { 2 } else { 1 });
                let inner =
                    inner.iter().map(|inner| self.sequence(inner)).collect::<Traced<_>>()?;
                let argument = argument
                    .first()
                    .map_or(Ok(0usize.into()), |argument| self.operand(argument))?;
                Sequence::Adapted(*adaptor, inner, argument)
            }
            Repr::Node(kind, _) => {
                let array = self.peel(Place::Frozen(value.clone()))?;
                let Some(len) = self.len(&array) else { return self.unexpected("an array") };
                Sequence::Array(array, len, kind.is_reference())
            }
            _ => return self.unexpected("a range or an array"),
        };
        let span = self.span(&sequence);
        Ok((sequence, span))
    }

    fn span(&mut self, sequence: &Sequence) -> Span {
        use BinaryOp::{And, Div, Ge, Gt, Le, Lt, Min, Sub};
        let (any, last) = match *sequence {
            Sequence::Range(start, end, inclusive) => {
                let (from, to) = (self.cast(start, Scalar::U64), self.cast(end, Scalar::U64));
                let distance = self.unchecked(Sub, to, from);
                (
                    self.unchecked(if inclusive { Le } else { Lt }, start, end),
                    self.unchecked(Sub, distance, usize::from(!inclusive).into()),
                )
            }
            Sequence::Array(_, len, _) => ((len > 0).into(), len.wrapping_sub(1).into()),
            Sequence::Lookup(len, _) => {
                return self.span(&Sequence::Range(0usize.into(), len, false));
            }
            Sequence::Adapted(adaptor, ref inner, n) => {
                let Span { any, last } = inner[0].1;
                let (more, last) = match adaptor {
                    Adaptor::Copied
                    | Adaptor::Enumerate
                    | Adaptor::Iter
                    | Adaptor::Lookup
                    | Adaptor::Map
                    | Adaptor::Rev => (true.into(), last),
                    Adaptor::StepBy => (true.into(), self.unchecked(Div, last, n)),
                    Adaptor::Skip => (self.unchecked(Ge, last, n), self.unchecked(Sub, last, n)),
                    Adaptor::Take => {
                        let own_last = self.unchecked(Sub, n, 1usize.into());
                        (self.unchecked(Gt, n, 0usize.into()), self.unchecked(Min, last, own_last))
                    }
                    Adaptor::Zip => (inner[1].1.any, self.unchecked(Min, last, inner[1].1.last)),
                };
                (self.unchecked(And, any, more), last)
            }
        };
        Span { any, last }
    }

    fn item(&mut self, sequence: &Sequence, k: Operand) -> Traced<Value> {
        match *sequence {
            Sequence::Range(start, ..) => {
                let k = self.cast(k, self.type_of(start));
                Ok(Value::scalar(self.unchecked(BinaryOp::Add, start, k)))
            }
            Sequence::Array(ref array, len, by_reference) => {
                let element = self.element_place(array.clone(), len, k)?;
                if by_reference { self.borrow(element) } else { self.load(&element) }
            }
            Sequence::Lookup(_, ref item) => self.invoke(item.clone(), &[Value::scalar(k)]),
            Sequence::Adapted(adaptor, ref inner, n) => {
                let index = match adaptor {
                    Adaptor::Rev => self.unchecked(BinaryOp::Sub, inner[0].1.last, k),
                    Adaptor::Skip => self.unchecked(BinaryOp::Add, k, n),
                    Adaptor::StepBy => self.unchecked(BinaryOp::Mul, k, n),
                    _ => k,
                };
                let item = self.item(&inner[0].0, index)?;
                match adaptor {
                    Adaptor::Copied => self.referent(&item),
                    Adaptor::Enumerate => {
                        Ok(Value::structure([("0", Value::scalar(k)), ("1", item)]))
                    }
                    Adaptor::Zip => {
                        Ok(Value::structure([("0", item), ("1", self.item(&inner[1].0, k)?)]))
                    }
                    _ => Ok(item),
                }
            }
        }
    }

    fn over_sequence(&mut self, value: &Value, round: Round) -> Traced<()> {
        if let Repr::Node(Kind::Adaptor(Adaptor::Map), children) = &value.0 {
            let closure = self.variable("closure", &children[1])?;
            return self.over_sequence(&children[0], &mut |tracer, item| {
                let item = tracer.load(&item)?;
                let mapped = tracer.invoke(closure.clone(), &[item])?;
                round(tracer, Place::Frozen(mapped))
            });
        }
        let (sequence, Span { any, last }) = self.sequence(value)?;
        let mut round_at = |tracer: &mut Self, k| {
            let item = tracer.item(&sequence, k)?;
            round(tracer, Place::Frozen(item))
        };
        match (any.known(), last.known(), &sequence) {
            (Some(0), ..) => Ok(()),
            (Some(_), Some(last), _)
                if self.unroll(last, |tracer, k| round_at(tracer, k.into()))? =>
            {
                Ok(())
            }
            // These two are the common loops, and need neither a division nor a wider counter.
            (.., &Sequence::Range(start, end, false)) => self.over_range(start, end, None, round),
            (.., Sequence::Adapted(Adaptor::StepBy, inner, step))
                if let Sequence::Range(start, end, false) = inner[0].0 =>
            {
                self.over_range(start, end, Some(*step), round)
            }
            _ => {
                let (counter, more) = (
                    self.variable("counter", &Value::scalar(0usize))?,
                    self.variable("more", &Value::scalar(any))?,
                );
                self.repeat_while(
                    |tracer| tracer.load_operand(&more),
                    |tracer| {
                        let k = tracer.load_operand(&counter)?;
                        let (next, again) = (
                            tracer.unchecked(BinaryOp::Add, k, 1usize.into()),
                            tracer.unchecked(BinaryOp::Ne, k, last),
                        );
                        tracer.store(&counter, &Value::scalar(next))?;
                        tracer.store(&more, &Value::scalar(again))?;
                        round_at(tracer, k)
                    },
                )
            }
        }
    }

    fn over_range(
        &mut self,
        start: Operand,
        end: Operand,
        step: Option<Operand>,
        round: Round,
    ) -> Traced<()> {
        let (ty, counter) = (self.type_of(end), self.variable("counter", &Value::scalar(start))?);
        let more = |tracer: &mut Self| {
            let i = tracer.load_operand(&counter)?;
            Ok(tracer.unchecked(BinaryOp::Lt, i, end))
        };
        self.repeat_while(more, |tracer| {
            let i = tracer.load_operand(&counter)?;
            let stride = step.map_or(Constant::integer(ty, 1).into(), |step| {
                // The last step stops at the end, so that the counter cannot overflow.
                let left = tracer.unchecked(BinaryOp::Sub, end, i);
                let left = tracer.cast(left, ty.unsigned());
                let left = tracer.cast(left, Scalar::U64);
                let stride = tracer.unchecked(BinaryOp::Min, left, step);
                tracer.cast(stride, ty)
            });
            let next = tracer.unchecked(BinaryOp::Add, i, stride);
            tracer.store(&counter, &Value::scalar(next))?;
            round(tracer, Place::Frozen(Value::scalar(i)))
        })
    }

    fn over_iterator(&mut self, next: &Function, iterator: &Value, round: Round) -> Traced<()> {
        let iterator = self.variable("iterator", iterator)?;
        let item = std::cell::Cell::new(None);
        let more = |tracer: &mut Self| {
            let receiver = tracer.receiver(next, iterator.clone())?;
            let option = Place::Frozen(tracer.call(next, &[receiver])?);
            item.set(Some(option.child(1)));
            if tracer.is_absent(&option.child(1)) {
                Ok(false.into())
            } else {
                tracer.load_operand(&option.child(0))
            }
        };
        self.repeat_while(more, |tracer| round(tracer, item.take().expect("the test comes first")))
    }

    fn repeat_while(
        &mut self,
        mut more: impl FnMut(&mut Self) -> Traced<Operand>,
        mut body: impl FnMut(&mut Self) -> Traced<()>,
    ) -> Traced<()> {
        let result = self.scope(|tracer, done| {
            tracer.repeat(|tracer| {
                let more = more(tracer)?;
                tracer.branch(more, |tracer, more| {
                    if more { Ok(Value::unit()) } else { tracer.exit(done, Value::unit()) }
                })?;
                body(tracer)
            })
        });
        result.map(drop)
    }
}
