//! Calls, which are all inlined.

use std::rc::Rc;

use super::place::Place;
use super::syntax::{Expr, HookId, Pat, ScopeId, Source};
use super::{Body, Function, Hook, Receiver, Traced, Tracer, Value};

const MAX_CALL_DEPTH: usize = 100;

/// The state of one call.
pub(super) struct Frame {
    pub source: &'static Source,
    pub hooks: Rc<[Hook]>,
    pub locals: Vec<Place>,
    /// The tracer's handles for the scopes that are open.
    pub scopes: Vec<(ScopeId, usize)>,
}

impl Frame {
    pub fn new(source: &'static Source, hooks: &Rc<[Hook]>) -> Self {
        let locals = vec![Place::Frozen(Value::ABSENT); source.slots];
        Self { source, hooks: hooks.clone(), locals, scopes: Vec::new() }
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
            Body::Source(source, hooks) => {
                self.enter(Frame::new(source, hooks), source.params, &source.body, arguments)
            }
        }
    }

    pub(super) fn enter(
        &mut self,
        mut frame: Frame,
        params: &[Pat],
        body: &Expr,
        arguments: &[Value],
    ) -> Traced<Value> {
        if self.calls == MAX_CALL_DEPTH {
            return self.error(format!(
                "calls nest over {MAX_CALL_DEPTH} deep; device code cannot recurse, so use a loop"
            ));
        }
        self.check_budget()?;
        for (param, argument) in params.iter().zip(arguments) {
            self.bind(&mut frame, param, Place::Frozen(argument.clone()), false)?;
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
            Receiver::Shared => self.borrow(place),
            Receiver::Exclusive => self.borrow_mut(place),
        }
    }
}
