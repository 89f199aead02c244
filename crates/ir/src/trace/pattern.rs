//! Patterns.

use std::rc::Rc;

use super::call::Frame;
use super::place::Place;
use super::slice::Slice;
use super::syntax::{Arm, Binding, BindingMode, Expr, Name, Pat};
use super::value::{Kind, Repr};
use super::{Hook, Layout, Stop, Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Operand, Scalar};

/// The outcome of testing a pattern.
struct Match {
    holds: Operand,
    /// The values of its variables, which mean something only where it holds.
    variables: Vec<(&'static Binding, Value)>,
}

impl Match {
    fn new(holds: impl Into<Operand>) -> Self {
        Self { holds: holds.into(), variables: Vec::new() }
    }
}

/// What a pattern is matched with.
#[derive(Clone)]
struct Subject {
    place: Place,
    /// Whether the match has passed through a reference, so that variables borrow.
    by_reference: bool,
    /// The alternatives that are to be tested in place of all those beside them.
    way: Rc<[&'static Pat]>,
}

impl Subject {
    fn new(place: Place) -> Self {
        Self { place, by_reference: false, way: Rc::default() }
    }

    fn chosen(&self, cases: &'static [Pat]) -> Option<&'static Pat> {
        cases.iter().find(|case| self.way.iter().any(|taken| std::ptr::eq(*taken, *case)))
    }

    fn part(&self, place: Place) -> Self {
        Self { place, by_reference: self.by_reference, way: self.way.clone() }
    }
}

impl Tracer {
    /// Whether `place` matches. If that is possible, the pattern's variables are bound.
    pub(super) fn matches(
        &mut self,
        frame: &mut Frame,
        pat: &'static Pat,
        place: Place,
    ) -> Traced<Operand> {
        let found = self.test(frame, pat, Subject::new(place))?;
        self.declare(frame, found)
    }

    /// Binds the variables of a pattern that always matches.
    pub(super) fn bind(
        &mut self,
        frame: &mut Frame,
        pat: &'static Pat,
        place: Place,
    ) -> Traced<()> {
        match self.matches(frame, pat, place)?.known() {
            Some(0) => Err(Stop::Diverged),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, frame: &mut Frame, found: Match) -> Traced<Operand> {
        for (binding, value) in found.variables {
            frame.locals[binding.slot] = if let BindingMode::Mutable = binding.mode {
                self.variable(binding.name, &value)?
            } else {
                self.name(&value, binding.name);
                Place::Frozen(value)
            };
        }
        Ok(found.holds)
    }

    pub(super) fn arms(
        &mut self,
        frame: &mut Frame,
        arms: &'static [Arm],
        place: &Place,
    ) -> Traced<Value> {
        let Some((Arm(pat, guard, body), rest)) = arms.split_first() else {
            return Err(Stop::Diverged);
        };
        let mut taken = match guard {
            Some(guard) => {
                let found = self.guarded(frame, pat, guard, place)?;
                self.declare(frame, found)?
            }
            None => self.matches(frame, pat, place.clone())?,
        };
        // Rust has checked that the arms are exhaustive.
        if guard.is_none() && rest.is_empty() && taken.known().is_none() {
            taken = true.into();
        }
        self.branch(taken, |tracer, taken| {
            if taken { tracer.eval(frame, body) } else { tracer.arms(frame, rest, place) }
        })
    }

    /// Tests a pattern and its guard. The guard runs for each alternative that matches.
    fn guarded(
        &mut self,
        frame: &mut Frame,
        pat: &'static Pat,
        guard: &'static [Expr],
        place: &Place,
    ) -> Traced<Match> {
        let cases = if let Pat::Or(cases) = pat { cases } else { std::slice::from_ref(pat) };
        let ways =
            cases.iter().flat_map(|case| case.ways().into_iter().map(move |way| (case, way)));
        self.first_of(&ways.collect::<Vec<_>>(), &mut |tracer, (case, way)| {
            let subject = Subject { way: way[..].into(), ..Subject::new(place.clone()) };
            let mut found = tracer.test(frame, case, subject)?;
            for condition in guard {
                let variables = found.variables.clone();
                found = tracer.and_then(found, |tracer| {
                    tracer.declare(frame, Match { holds: true.into(), variables })?;
                    if let Expr::Matches(pat, value) = condition {
                        let place = tracer.place(frame, value)?;
                        return tracer.test(frame, pat, Subject::new(place));
                    }
                    let holds = tracer.eval(frame, condition)?;
                    tracer.operand(&holds).map(Match::new)
                })?;
            }
            Ok(found)
        })
    }

    /// `first` and a second test, which runs only where the first holds.
    fn and_then(
        &mut self,
        mut first: Match,
        second: impl FnOnce(&mut Self) -> Traced<Match>,
    ) -> Traced<Match> {
        let mut second = Some(second);
        let found =
            self.branch_match(first.holds, |tracer, holds| match second.take_if(|_| holds) {
                Some(second) => second(tracer),
                None => Ok(Match::new(false)),
            })?;
        first.variables.extend(found.variables);
        Ok(Match { holds: found.holds, variables: first.variables })
    }

    /// The first of `cases` that holds.
    fn first_of<'a, Case>(
        &mut self,
        cases: &'a [Case],
        test: &mut dyn FnMut(&mut Self, &'a Case) -> Traced<Match>,
    ) -> Traced<Match> {
        let (case, rest) = cases.split_first().expect("there is an alternative");
        let found = test(self, case)?;
        if rest.is_empty() {
            return Ok(found);
        }
        self.branch_match(found.holds, |tracer, holds| match holds {
            true => Ok(Match { holds: true.into(), variables: found.variables.clone() }),
            false => tracer.first_of(rest, test),
        })
    }

    /// A branch whose sides give matches. Those that can hold have the same variables.
    fn branch_match(
        &mut self,
        condition: Operand,
        mut side: impl FnMut(&mut Self, bool) -> Traced<Match>,
    ) -> Traced<Match> {
        if let Some(known) = condition.known() {
            return side(self, known != 0);
        }
        let mut bindings = Vec::new();
        let mut outcomes = Vec::new();
        let joined = self.branch(condition, |tracer, holds| {
            let mut found = side(tracer, holds)?;
            outcomes.push(found.holds.known());
            let mut values = Value::ABSENT;
            if found.holds.known() != Some(0) {
                found.variables.sort_by_key(|(binding, _)| binding.slot);
                bindings = found.variables.iter().map(|(binding, _)| *binding).collect();
                values = Value::node(Kind::Group, found.variables.into_iter().map(|pair| pair.1));
            }
            Ok(Value::node(Kind::Group, [Value::scalar(found.holds), values]))
        })?;
        let holds = match outcomes[..] {
            [Some(1), Some(0)] => condition,
            [Some(a), Some(b)] if a == b => (a != 0).into(),
            _ => self.operand(&joined.children()[0])?,
        };
        let values = joined.children()[1].children().iter().cloned();
        Ok(Match { holds, variables: bindings.into_iter().zip(values).collect() })
    }

    /// `first` and a second test that is harmless even where the first fails.
    fn and(&mut self, mut first: Match, second: Match) -> Match {
        first.holds = self.unchecked(BinaryOp::And, first.holds, second.holds);
        first.variables.extend(second.variables);
        first
    }

    fn test(&mut self, frame: &Frame, pat: &'static Pat, subject: Subject) -> Traced<Match> {
        match pat {
            Pat::Any => Ok(Match::new(true)),
            Pat::Bind(binding) => {
                let value = self.bound_value(frame, binding, subject)?;
                Ok(Match { holds: true.into(), variables: vec![(binding, value)] })
            }
            Pat::Both(a, b) => {
                let first = self.test(frame, a, subject.clone())?;
                let second = self.test(frame, b, subject)?;
                Ok(self.and(first, second))
            }
            Pat::Or(cases) if let Some(case) = subject.chosen(cases) => {
                self.test(frame, case, subject)
            }
            Pat::Or(cases) if pat.has_variables() => {
                self.first_of(cases, &mut |tracer, case| tracer.test(frame, case, subject.clone()))
            }
            Pat::Or(cases) => {
                let mut any = false.into();
                for case in *cases {
                    let found = self.test(frame, case, subject.clone())?;
                    any = self.unchecked(BinaryOp::Or, any, found.holds);
                }
                Ok(Match::new(any))
            }
            _ => {
                let by_reference = subject.by_reference || self.is_reference(&subject.place);
                let place = self.peel(subject.place)?;
                self.test_referent(frame, pat, Subject { place, by_reference, way: subject.way })
            }
        }
    }

    fn bound_value(&mut self, frame: &Frame, binding: &Binding, subject: Subject) -> Traced<Value> {
        let Subject { place, by_reference, .. } = subject;
        match (binding.mode, binding.depth) {
            (BindingMode::Shared, _) => self.borrow_shared(place),
            (BindingMode::Exclusive, _) => self.borrow_mut(place),
            (_, Some(hook)) => {
                let reference = self.borrow(place)?;
                let place = self.peel_to(Place::Frozen(reference), frame.count(hook))?;
                self.load(&place)
            }
            _ if by_reference => self.borrow(place),
            _ => self.load(&place),
        }
    }

    /// Tests a pattern that looks through references, which have been followed.
    fn test_referent(
        &mut self,
        frame: &Frame,
        pat: &'static Pat,
        subject: Subject,
    ) -> Traced<Match> {
        match pat {
            Pat::Compare(comparisons) => {
                let value = self.load_operand(&subject.place)?;
                let mut all_hold = true.into();
                for &(op, bound) in *comparisons {
                    let bound = self.bound(&frame.hooks[bound], self.type_of(value))?;
                    let holds = self.unchecked(op, value, bound);
                    all_hold = self.unchecked(BinaryOp::And, all_hold, holds);
                }
                Ok(Match::new(all_hold))
            }
            Pat::Constant(hook) => match &frame.hooks[*hook] {
                Hook::Constant(constant) => self.equals(subject.place, constant),
                _ => self.error("this pattern is neither a constant nor a variant"),
            },
            Pat::Fields(name, fields, last) => {
                let test = |tracer: &mut Self, subject| tracer.fields(frame, fields, last, subject);
                match self.kind(&subject.place) {
                    Some(Kind::Enum(variants)) => {
                        let name = match *name {
                            Name::Written(name) => name,
                            Name::Imported(hook) => match frame.hooks[hook] {
                                Hook::Variant(_, name) => name,
                                _ => return self.unexpected("a variant"),
                            },
                        };
                        let index = self.variant_index(variants, name)?;
                        self.variant(pat, index, &subject, test)
                    }
                    _ => test(self, subject),
                }
            }
            Pat::Success(value) => {
                let Some(Kind::Enum(variants)) = self.kind(&subject.place) else {
                    return self.unexpected("an enum");
                };
                let index = usize::from(variants == Value::OPTION);
                self.variant(pat, index, &subject, |tracer, payload| {
                    tracer.test(frame, value, payload.part(payload.place.child(0)))
                })
            }
            Pat::Slice(first, rest, last) => self.slice_pattern(frame, first, *rest, last, subject),
            _ => unreachable!("the other patterns follow no reference"),
        }
    }

    /// Tests for a variant, and then its fields.
    fn variant(
        &mut self,
        pat: &Pat,
        index: usize,
        subject: &Subject,
        test: impl FnOnce(&mut Self, Subject) -> Traced<Match>,
    ) -> Traced<Match> {
        let found = Match::new(self.is_variant(&subject.place, index)?);
        let payload = subject.part(subject.place.payload(index));
        // In another variant the fields hold anything, so a reference among them cannot be followed.
        if found.holds.known() == Some(0)
            || self.has_reference(&payload.place) && !pat.only_names_its_fields()
        {
            return self.and_then(found, |tracer| test(tracer, payload));
        }
        let fields = test(self, payload)?;
        Ok(self.and(found, fields))
    }

    /// `last` are the patterns after the `..` of a tuple.
    fn fields(
        &mut self,
        frame: &Frame,
        fields: &'static [(&'static str, Pat)],
        last: &'static [Pat],
        subject: Subject,
    ) -> Traced<Match> {
        let count = self.field_count(&subject.place)?;
        let names: Vec<_> =
            (count.saturating_sub(last.len())..count).map(|i| i.to_string()).collect();
        let named = fields.iter().map(|(name, pat)| (*name, pat));
        let mut all = Match::new(true);
        for (name, pat) in named.chain(names.iter().map(String::as_str).zip(last)) {
            let field = self.field_place(subject.place.clone(), name)?;
            let found = self.test(frame, pat, subject.part(field))?;
            all = self.and(all, found);
        }
        Ok(all)
    }

    fn field_count(&self, place: &Place) -> Traced<usize> {
        match (place, self.kind(place)) {
            (Place::Memory(_, Layout::Struct(fields)), _) => Ok(fields.len()),
            (_, Some(Kind::Struct(names))) => Ok(names.len()),
            (Place::Either(_, sides), _) => self.field_count(&sides[0]),
            _ => self.error("write a variant of an enum without fields with no brackets"),
        }
    }

    fn slice_pattern(
        &mut self,
        frame: &Frame,
        first: &'static [Pat],
        rest: Option<&'static Pat>,
        last: &'static [Pat],
        subject: Subject,
    ) -> Traced<Match> {
        let slice = self.slice(subject.place.clone())?;
        let named = first.len() + last.len();
        let op = if rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq };
        let fits = Match::new(self.unchecked(op, slice.len, named.into()));
        self.and_then(fits, |tracer| {
            let rest_len = tracer.unchecked(BinaryOp::Sub, slice.len, named.into());
            let mut all = Match::new(true);
            for (position, pat) in first.iter().chain(last).enumerate() {
                let skipped = if position < first.len() { 0usize.into() } else { rest_len };
                let index = tracer.unchecked(BinaryOp::Add, skipped, position.into());
                let element = tracer.slice_element(&slice, index)?;
                let found = tracer.test(frame, pat, subject.part(element))?;
                all = tracer.and(all, found);
            }
            let Some(rest) = rest else { return Ok(all) };
            let array_len = slice.array_len.map(|len| len - named);
            let part = Slice { array_len, ..tracer.part_of(&slice, first.len().into(), rest_len) };
            let found = tracer.test(frame, rest, subject.part(Place::Slice(part)))?;
            Ok(tracer.and(all, found))
        })
    }

    /// Whether `place` equals a constant, part by part.
    fn equals(&mut self, place: Place, constant: &Value) -> Traced<Match> {
        let place = self.peel(place)?;
        let constant = self.referent(constant)?;
        let parts = constant.children();
        match &constant.0 {
            Repr::Scalar(number) => {
                let value = self.load_operand(&place)?;
                Ok(Match::new(self.unchecked(BinaryOp::Eq, value, *number)))
            }
            Repr::Node(Kind::Enum(_), _) => {
                let index = self.operand(&parts[0])?.known().expect("a constant") as usize;
                let found = Match::new(self.is_variant(&place, index)?);
                if parts[1 + index].children().is_empty() {
                    return Ok(found);
                }
                self.and_then(found, |tracer| {
                    tracer.equals(place.payload(index), &parts[1 + index])
                })
            }
            Repr::Node(Kind::Struct(names), _) => {
                names.iter().zip(parts).try_fold(Match::new(true), |all, (name, part)| {
                    let field = self.field_place(place.clone(), name)?;
                    let found = self.equals(field, part)?;
                    Ok(self.and(all, found))
                })
            }
            _ => {
                let slice = self.slice(place)?;
                let fits = Match::new(self.unchecked(BinaryOp::Eq, slice.len, parts.len().into()));
                self.and_then(fits, |tracer| {
                    parts.iter().enumerate().try_fold(Match::new(true), |all, (index, part)| {
                        let element = tracer.slice_element(&slice, index.into())?;
                        let found = tracer.equals(element, part)?;
                        Ok(tracer.and(all, found))
                    })
                })
            }
        }
    }

    /// A literal or a constant in a pattern that matches values of the type `ty`.
    fn bound(&mut self, hook: &Hook, ty: Scalar) -> Traced<Operand> {
        match *hook {
            Hook::Constant(ref value) => self.operand(value),
            Hook::Integer(value) => Ok(Constant::integer(ty, value).into()),
            Hook::Float(single, _) if ty == Scalar::F32 => Ok(Constant::from(single).into()),
            Hook::Float(_, double) => Ok(Constant::from(double).into()),
            _ => unreachable!("the hook of a pattern"),
        }
    }
}
