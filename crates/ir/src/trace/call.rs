//! Calls, which are all inlined.

use std::any::TypeId;
use std::rc::Rc;

use super::place::Place;
use super::syntax::{Expr, HookId, Pat, ScopeId, Source};
use super::{Body, Function, Hook, Receiver, Traced, Tracer, Value};

const MAX_CALL_DEPTH: usize = 400;

/// The state of one call.
#[derive(Clone)]
pub(super) struct Frame {
    pub source: &'static Source,
    pub hooks: Rc<[Hook]>,
    pub instance: TypeId,
    pub locals: Vec<Place>,
    /// The tracer's handles for the scopes that are open.
    pub scopes: Vec<(ScopeId, usize)>,
}

impl Frame {
    pub fn new(source: &'static Source, hooks: &Rc<[Hook]>, instance: TypeId) -> Self {
        let locals = vec![Place::Frozen(Value::ABSENT); source.slots];
        Self { source, hooks: hooks.clone(), instance, locals, scopes: Vec::new() }
    }

    /// The number at a hook.
    pub fn count(&self, hook: HookId) -> usize {
        match self.hooks[hook] {
            Hook::Count(count) => count,
            _ => unreachable!("the hook of a length or a depth"),
        }
    }

    /// The callee at a hook, unless the tracer handles the operation itself.
    pub fn callee(&self, hook: HookId) -> Option<Function> {
        match self.hooks[hook] {
            Hook::Call(function) => Some(function()),
            _ => None,
        }
    }
}

impl Tracer {
    /// Inlines a call.
    pub fn call(&mut self, function: &Function, arguments: &[Value]) -> Traced<Value> {
        match &function.body {
            Body::Builtin(builtin) => builtin(self, arguments),
            Body::Source(source, hooks, instance) => {
                let frame = Frame::new(source, hooks, *instance);
                self.enter(frame, source.params, &source.body, arguments)
            }
            Body::Constructor(variant) => {
                let fields = Value::tuple(arguments.iter().cloned());
                Ok(match *variant {
                    Some((variants, index)) => Value::variant(variants, index, fields),
                    None => fields,
                })
            }
            Body::Refused(reason) => self.error(*reason),
        }
    }

    pub(super) fn enter(
        &mut self,
        mut frame: Frame,
        params: &'static [Pat],
        body: &'static Expr,
        arguments: &[Value],
    ) -> Traced<Value> {
        if self.calls == MAX_CALL_DEPTH {
            return self.error(format!(
                "calls nest over {MAX_CALL_DEPTH} deep; device code cannot recurse, so use a loop"
            ));
        }
        self.check_budget()?;
        for (param, argument) in params.iter().zip(arguments) {
            self.bind(&mut frame, param, Place::Frozen(argument.clone()))?;
        }
        self.calls += 1;
        let result = self.eval(&mut frame, body);
        self.calls -= 1;
        result
    }

    /// The `self` argument of `function`, by auto-deref and auto-ref of `place`.
    pub(super) fn receiver(&mut self, function: &Function, place: Place) -> Traced<Value> {
        let place = self.peel_to(place, function.self_depth)?;
        match function.receiver {
            Receiver::Value => self.load(&place),
            Receiver::Shared => self.borrow_shared(place),
            Receiver::Exclusive => self.borrow_mut(place),
        }
    }
}
