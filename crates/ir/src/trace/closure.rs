//! Closures, and what they capture.
//!
//! Rust captures each place of a variable by reference or by value, as the closure's body needs.
//! The difference shows when the place is assigned while the closure lives, which Rust allows only
//! if the closure has moved it, or holds what it refers to. Those places are captured by value here,
//! and all others by reference.

use super::call::Frame;
use super::eval::callee;
use super::place::Place;
use super::syntax::{Closure, Mode, Use};
use super::value::{Code, Kind};
use super::{Receiver, Traced, Tracer, Value};

type Fields = &'static [&'static str];

/// What a use does to the variable's own storage.
struct Effect {
    /// The place's fields, up to the first that holds a reference.
    fields: Fields,
    is_reference: bool,
    writes: bool,
    moves: bool,
    /// If it may move parts, whether the place is assigned after the closure.
    may_move: Option<bool>,
}

impl Tracer {
    pub(super) fn closure(&mut self, frame: &Frame, closure: &'static Closure) -> Traced<Value> {
        let mut captures = Vec::new();
        for &slot in closure.captures {
            let place = frame.locals[slot].clone();
            let uses = closure.uses.iter().filter(|used| used.slot == slot);
            let by_value = match closure.by_value {
                true => vec![&[][..]],
                false => self.places_by_value(frame, &place, uses)?,
            };
            captures.push(self.capture(place, &by_value)?);
        }
        let Frame { source, instance, .. } = *frame;
        let code = Code { closure, source, hooks: frame.hooks.clone(), instance };
        Ok(Value::node(Kind::Closure(code), captures))
    }

    fn effect(&mut self, frame: &Frame, variable: &Place, used: &Use) -> Traced<Effect> {
        let mut place = variable.clone();
        let mut depth = 0;
        let is_reference = loop {
            let is_reference = self.is_reference(&place);
            if is_reference || depth == used.fields.len() || self.is_absent(&place) {
                break is_reference;
            }
            place = self.field_place(place, used.fields[depth])?;
            depth += 1;
        };
        let is_whole = depth == used.fields.len();
        let can_move = !is_reference && frame.count(used.is_copy) == 0;
        let takes = |hook, receiver| callee(frame, hook).receiver == receiver;
        let writes = match used.mode {
            Mode::Assign => is_whole,
            Mode::Change => !is_reference,
            Mode::Receiver(hook) => {
                let is_on_reference = is_whole && callee(frame, hook).self_depth > 0;
                takes(hook, Receiver::Exclusive) && (!is_reference || is_on_reference)
            }
            Mode::HoldsReceiver(hook) => takes(hook, Receiver::Exclusive) && !is_reference,
            Mode::Borrow | Mode::Move | Mode::Match(_) => false,
        };
        let moves = match used.mode {
            Mode::Move => can_move,
            Mode::Receiver(hook) => can_move && takes(hook, Receiver::Value),
            _ => false,
        };
        let may_move = match used.mode {
            Mode::Match(is_assigned_later) if can_move => Some(frame.count(is_assigned_later) == 1),
            _ => None,
        };
        Ok(Effect { fields: &used.fields[..depth], is_reference, writes, moves, may_move })
    }

    /// The places of `variable` that a closure with these uses captures by value.
    fn places_by_value<'a>(
        &mut self,
        frame: &Frame,
        variable: &Place,
        uses: impl Iterator<Item = &'a Use>,
    ) -> Traced<Vec<Fields>> {
        let effects: Vec<_> =
            uses.map(|used| self.effect(frame, variable, used)).collect::<Traced<_>>()?;
        let mut by_value = Vec::new();
        for outer in &effects {
            // A place is captured in one way with all that lies inside it.
            let holds = |a: &Effect, b: &Effect| b.fields.starts_with(a.fields);
            if effects.iter().any(|other| holds(other, outer) && other.fields != outer.fields) {
                continue;
            }
            let inside = || effects.iter().filter(|inner| holds(outer, inner));
            let writes = inside().any(|inner| inner.writes);
            let needs_old_value =
                outer.is_reference || inside().any(|inner| inner.may_move == Some(true));
            if inside().any(|inner| inner.moves) || (needs_old_value && !writes) {
                by_value.push(outer.fields);
            } else if needs_old_value && !outer.is_reference {
                return self.error(
                    "this closure changes a variable and may move a part of it, and the variable \
                     is assigned later; match on a reference to it, or derive `Copy`",
                );
            }
        }
        Ok(by_value)
    }

    /// What a closure holds of `place`: a copy of each of `by_value`, and references to the rest.
    fn capture(&mut self, place: Place, by_value: &[Fields]) -> Traced<Value> {
        if by_value.iter().any(|fields| fields.is_empty()) {
            return Ok(Value::node(Kind::Owned, [self.load(&place)?]));
        }
        let is_split = !by_value.is_empty() || matches!(place, Place::Fields(..));
        let (true, Some(Kind::Struct(names))) = (is_split, self.kind(&place)) else {
            return self.borrow(place);
        };
        let mut fields = Vec::new();
        for (child, name) in names.iter().enumerate() {
            let inside = by_value.iter().filter_map(|fields| fields.strip_prefix(&[*name]));
            fields.push(self.capture(place.child(child), &inside.collect::<Vec<_>>())?);
        }
        Ok(Value::node(Kind::Struct(names), fields))
    }

    /// The place that a closure's body sees, given where it keeps the result of [`Self::capture`].
    fn captured(&mut self, capture: Place) -> Traced<Place> {
        match self.kind(&capture) {
            // An `FnOnce` may change what it owns although its own variable is not `mut`.
            Some(Kind::Owned) => self.thaw(capture.child(0)),
            Some(Kind::Struct(names)) => {
                let fields = (0..names.len()).map(|child| self.captured(capture.child(child)));
                let fields = fields.collect::<Traced<_>>()?;
                Ok(Place::Fields(names, fields))
            }
            _ => Ok(self.follow(&capture)?.unwrap_or(capture)),
        }
    }

    /// Calls a closure once for each of `arguments`, and returns the results as an array.
    pub fn map(&mut self, closure: &Value, arguments: &[Value]) -> Traced<Value> {
        let closure = self.variable("closure", closure)?;
        let results = arguments.chunks(1).map(|argument| self.invoke(closure.clone(), argument));
        results.collect::<Traced<Vec<_>>>().map(Value::array)
    }

    /// Calls a closure, or a function that is held as a value.
    pub(super) fn invoke(&mut self, callee: Place, arguments: &[Value]) -> Traced<Value> {
        let callee = self.peel(callee)?;
        self.with_chosen_place(&callee, &mut |tracer, callee| {
            let callee = tracer.alternatives(callee)?;
            tracer.with_chosen_place(&callee, &mut |tracer, one| tracer.invoke_one(one, arguments))
        })
    }

    fn invoke_one(&mut self, callee: &Place, arguments: &[Value]) -> Traced<Value> {
        match self.kind(callee) {
            Some(Kind::Closure(Code { closure, source, hooks, instance })) => {
                let mut frame = Frame::new(source, &hooks, instance);
                for (i, slot) in closure.captures.iter().enumerate() {
                    frame.locals[*slot] = self.captured(callee.child(i))?;
                }
                self.enter(frame, closure.params, &closure.body, arguments)
            }
            Some(Kind::Function(function)) => self.call(&function.0, arguments),
            Some(Kind::LoopBody(handle)) => self.run_loop_body(handle, &arguments[0]),
            _ => self.unexpected("a closure"),
        }
    }
}
