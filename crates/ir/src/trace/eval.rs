//! The walk over expressions, in Rust's order of evaluation.

use super::call::Frame;
use super::place::Place;
use super::syntax::{Expr, HookId};
use super::value::Kind;
use super::{Function, Hook, Traced, Tracer, Value};
use crate::Location;

impl Tracer {
    /// Evaluates `expr` as a value: a copy that later assignments leave alone.
    pub(super) fn eval(&mut self, frame: &mut Frame, expr: &'static Expr) -> Traced<Value> {
        match expr {
            Expr::Local(_) | Expr::Field(..) | Expr::Index(..) | Expr::Deref(..) => {
                let place = self.place(frame, expr)?;
                self.load(&place)
            }
            Expr::At(line, inner) => self.at(frame, *line, inner, Self::eval),
            Expr::Constant(hook) => match &frame.hooks[*hook] {
                Hook::Constant(value) => Ok(value.clone()),
                Hook::Call(refusal) => self.call(&refusal(), &[]),
                _ => unreachable!("the hook of a constant"),
            },
            Expr::Borrow(place) => {
                self.place(frame, place).and_then(|place| self.borrow_shared(place))
            }
            Expr::BorrowMut(place) => {
                self.place(frame, place).and_then(|place| self.borrow_mut(place))
            }
            Expr::Assign(place, value) => {
                let value = self.eval(frame, value)?;
                let place = self.place(frame, place)?;
                self.store(&place, &value).map(|()| Value::unit())
            }
            Expr::Compound(op, order, place, value) => {
                self.compound(frame, &callee(frame, *op), frame.count(*order) == 1, place, value)
            }
            Expr::Cast(hook, value) => {
                let Hook::Type(ty) = frame.hooks[*hook] else { unreachable!("the hook of a cast") };
                let value = self.eval(frame, value)?;
                let operand = self.operand(&value)?;
                Ok(Value::scalar(self.cast(operand, ty)))
            }
            Expr::Struct(fields, base) => self.structure(frame, fields, *base),
            Expr::Variant(hook, fields) => {
                let fields = self.eval(frame, fields)?;
                let Hook::Variant(variants, name) = frame.hooks[*hook] else { return Ok(fields) };
                Ok(Value::variant(variants, self.variant_index(variants, name)?, fields))
            }
            Expr::Array(elements) => self.eval_all(frame, elements).map(Value::array),
            Expr::Repeat(value, len) => {
                Ok(Value::array(std::iter::repeat_n(self.eval(frame, value)?, frame.count(*len))))
            }
            Expr::Option(payload) => {
                payload.map(|payload| self.eval(frame, payload)).transpose().map(Value::option)
            }
            Expr::Call(hook, arguments) => {
                let arguments = self.eval_all(frame, arguments)?;
                self.call(&callee(frame, *hook), &arguments)
            }
            Expr::Compare(hook, left, right) => {
                let left = self.eval(frame, left)?.reference();
                let right = self.eval(frame, right)?.reference();
                self.call(&callee(frame, *hook), &[left, right])
            }
            Expr::Method(hook, receiver, arguments) => {
                let receiver = self.place(frame, receiver)?;
                self.method(frame, &callee(frame, *hook), receiver, arguments)
            }
            Expr::Closure(closure) => self.closure(frame, closure),
            Expr::Invoke(closure, arguments) => {
                let closure = self.place(frame, closure)?;
                let arguments = self.eval_all(frame, arguments)?;
                self.invoke(closure, &arguments)
            }
            Expr::Sequence(stmts) => {
                let outer = self.progress;
                let last = stmts.iter().try_fold(Value::unit(), |_, stmt| self.eval(frame, stmt));
                self.progress = outer;
                last
            }
            Expr::Progress(note) => self.note(frame, note),
            Expr::Declare(slot, name) => {
                frame.locals[*slot] = Place::Local(self.new_cell(name));
                Ok(Value::unit())
            }
            Expr::Let(pat, value) => {
                let place = self.place(frame, value)?;
                self.bind(frame, pat, place).map(|()| Value::unit())
            }
            Expr::Matches(pat, value) => {
                let place = self.place(frame, value)?;
                self.matches(frame, pat, place).map(Value::scalar)
            }
            Expr::If(condition, then, otherwise) => {
                let condition = self.eval(frame, condition)?;
                let condition = self.operand(&condition)?;
                self.branch(condition, |t, taken| {
                    t.eval(frame, if taken { then } else { otherwise })
                })
            }
            Expr::Match(value, arms) => {
                let place = self.place(frame, value)?;
                self.arms(frame, arms, &place)
            }
            Expr::Scope(id, body) => self.scope(|tracer, handle| {
                frame.scopes.push((*id, handle));
                let result = tracer.eval(frame, body);
                frame.scopes.pop();
                result
            }),
            Expr::Exit(id, value) => {
                let value = self.eval(frame, value)?;
                let open = frame.scopes.iter().rfind(|scope| scope.0 == *id);
                self.exit(open.expect("an exit stands inside its scope").1, value)
            }
            Expr::Loop(body) => self.repeat(|tracer| tracer.eval(frame, body).map(drop)),
            Expr::For(hook, pat, items, body) => {
                let items = self.eval(frame, items)?;
                self.for_loop(frame, &callee(frame, *hook), pat, items, body)
            }
            Expr::Panic(hook, values) => {
                let values = self.eval_all(frame, values)?;
                let (message, values) = self.message(&frame.hooks[*hook], &values)?;
                self.fail(message, &values)
            }
            Expr::Print(hook, values) => {
                let values = self.eval_all(frame, values)?;
                let (message, values) = self.message(&frame.hooks[*hook], &values)?;
                Ok(self.print(message, &values))
            }
            Expr::Shared(hook) => {
                let Hook::Shared(declaration, bytes) = frame.hooks[*hook] else {
                    unreachable!("the hook of a shared array")
                };
                Ok(self.shared(declaration, bytes))
            }
        }
    }

    /// Evaluates `expr` as a place; any other expression gives a temporary.
    pub(super) fn place(&mut self, frame: &mut Frame, expr: &'static Expr) -> Traced<Place> {
        match expr {
            Expr::At(line, inner) => self.at(frame, *line, inner, Self::place),
            Expr::Local(slot) => Ok(frame.locals[*slot].clone()),
            Expr::Field(base, name) => {
                let base = self.place(frame, base)?;
                self.field_place(base, name)
            }
            Expr::Deref(depth, reference) => {
                let reference = self.place(frame, reference)?;
                self.peel_to(reference, frame.count(*depth))
            }
            Expr::Index(hook, base, index) => {
                let base = self.place(frame, base)?;
                if let Some(function) = frame.callee(*hook) {
                    let index = std::slice::from_ref(*index);
                    let reference = self.method(frame, &function, base, index)?;
                    return self.referred_to(reference);
                }
                let index = self.eval(frame, index)?;
                let index = self.operand(&index)?;
                self.index_place(base, index)
            }
            _ => self.eval(frame, expr).map(Place::Frozen),
        }
    }

    fn at<T>(
        &mut self,
        frame: &mut Frame,
        line: u32,
        expr: &'static Expr,
        evaluate: fn(&mut Self, &mut Frame, &'static Expr) -> Traced<T>,
    ) -> Traced<T> {
        let outer = self.location;
        if !frame.source.track_caller {
            self.location = Location { file: frame.source.file, line };
        }
        let outer_path = self.unrolling.enter(expr);
        let result = evaluate(self, frame, expr);
        self.unrolling.leave(outer_path);
        self.location = outer;
        result
    }

    fn eval_all(&mut self, frame: &mut Frame, exprs: &'static [Expr]) -> Traced<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(frame, expr)).collect()
    }

    fn method(
        &mut self,
        frame: &mut Frame,
        function: &Function,
        receiver: Place,
        arguments: &'static [Expr],
    ) -> Traced<Value> {
        let mut all = vec![self.receiver(function, receiver)?];
        all.extend(self.eval_all(frame, arguments)?);
        self.call(function, &all)
    }

    /// Where both sides are known to be numbers, Rust evaluates the right one first.
    fn compound(
        &mut self,
        frame: &mut Frame,
        op: &Function,
        right_first: bool,
        place: &'static Expr,
        value: &'static Expr,
    ) -> Traced<Value> {
        let early = right_first.then(|| self.eval(frame, value)).transpose()?;
        let place = self.place(frame, place)?;
        let value = early.map_or_else(|| self.eval(frame, value), Ok)?;
        let target = self.borrow(place)?;
        self.call(op, &[target, value])
    }

    fn structure(
        &mut self,
        frame: &mut Frame,
        fields: &'static [(&'static str, Expr)],
        base: Option<&'static Expr>,
    ) -> Traced<Value> {
        let given = fields.iter().map(|(name, value)| Ok((*name, self.eval(frame, value)?)));
        let mut all = given.collect::<Traced<Vec<_>>>()?;
        if let Some(base) = base {
            let base = self.eval(frame, base)?;
            let Some(Kind::Struct(names)) = self.kind(&Place::Frozen(base.clone())) else {
                return self.unexpected("a struct");
            };
            let inherited = names.iter().copied().zip(base.children().iter().cloned());
            all.extend(inherited.filter(|(name, _)| fields.iter().all(|field| field.0 != *name)));
        }
        Ok(Value::structure(all))
    }
}

pub(super) fn callee(frame: &Frame, hook: HookId) -> Function {
    frame.callee(hook).expect("the hook of a call")
}
