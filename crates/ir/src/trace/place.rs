//! Places, and references to them. A reference is an alias that exists only while tracing.

use std::rc::Rc;

use super::memory::shifted;
use super::slice::Slice;
use super::storage::{Local, Shape};
use super::value::{Kind, Repr, Step};
use super::{Layout, Traced, Tracer, Value};
use crate::{Address, Operand};

/// The field of a view that holds what it dereferences to.
const DEREF_TARGET: &str = "__target";

/// What a place expression denotes.
#[derive(Clone, Debug)]
pub(super) enum Place {
    /// An immutable variable or a temporary.
    Frozen(Value),
    Local(Local),
    Memory(Address, Layout),
    /// One of some immutable values, by an index that is not known while tracing.
    OneOf(Vec<Value>, Operand),
    /// A struct of which a closure owns some fields, and borrows the others.
    Fields(Rc<[&'static str]>, Vec<Place>),
    Slice(Slice),
    /// The first of two places where a condition holds, and elsewhere the second.
    Either(Operand, Box<[Place; 2]>),
}

impl Place {
    /// A field of a struct, a part of an enum or a capture, by its position.
    pub fn child(&self, child: usize) -> Self {
        match self {
            Self::Frozen(value) => {
                Self::Frozen(value.children().get(child).cloned().unwrap_or(Value::ABSENT))
            }
            Self::Local(local) => {
                let path = [&local.path[..], &[Step::Child(child)]].concat();
                Self::Local(Local { path, ..local.clone() })
            }
            Self::OneOf(all, index) => {
                Self::OneOf(all.iter().map(|one| one.children()[child].clone()).collect(), *index)
            }
            Self::Fields(_, fields) => fields[child].clone(),
            Self::Either(condition, sides) => {
                Self::Either(*condition, Box::new(sides.each_ref().map(|side| side.child(child))))
            }
            Self::Memory(..) | Self::Slice(_) => {
                unreachable!("these have no kind, so nothing asks for their children")
            }
        }
    }
}

impl Tracer {
    pub(super) fn borrow(&mut self, place: Place) -> Traced<Value> {
        Ok(match place {
            // A closure that borrows a whole struct captures it in one piece.
            Place::Frozen(_) | Place::OneOf(..) | Place::Fields(..) => {
                self.load(&place)?.reference()
            }
            Place::Local(Local { cell, path, indices }) => {
                Value::node(Kind::Local(cell, path), indices.into_iter().map(Value::scalar))
            }
            Place::Memory(Address { buffer, base, offset, .. }, layout) => {
                Value::node(Kind::Memory(buffer, offset, layout), [Value::scalar(base)])
            }
            Place::Slice(slice) => slice.reference(),
            Place::Either(condition, sides) => {
                let [a, b] = *sides;
                let a = self.borrow(a)?;
                let b = self.borrow(b)?;
                self.select(condition, &a, &b)?
            }
        })
    }

    /// `&place`. Rust may coerce a reference to a reference to the inner one, which then outlives
    /// the place's contents. So that one is copied.
    pub(super) fn borrow_shared(&mut self, place: Place) -> Traced<Value> {
        if self.is_reference(&place) {
            Ok(self.load(&place)?.reference())
        } else {
            self.borrow(place)
        }
    }

    pub(super) fn borrow_mut(&mut self, place: Place) -> Traced<Value> {
        let place = self.thaw(place)?;
        self.borrow(place)
    }

    pub(super) fn load_operand(&mut self, place: &Place) -> Traced<Operand> {
        let value = self.load(place)?;
        self.operand(&value)
    }

    /// What `value` refers to through any number of references, or else itself.
    pub fn referent(&mut self, value: &Value) -> Traced<Value> {
        let place = self.peel(Place::Frozen(value.clone()))?;
        self.load(&place)
    }

    /// A field of the struct that `value` is, or refers to.
    pub fn field(&mut self, value: &Value, name: &str) -> Traced<Value> {
        let place = self.field_place(Place::Frozen(value.clone()), name)?;
        self.load(&place)
    }

    /// `*reference = value`.
    pub fn assign(&mut self, reference: &Value, value: &Value) -> Traced<()> {
        let place = self.peel(Place::Frozen(reference.clone()))?;
        self.store(&place, value)
    }

    pub(super) fn load(&mut self, place: &Place) -> Traced<Value> {
        match place {
            Place::Frozen(value) => Ok(value.clone()),
            Place::Local(local) => self.load_local(local),
            Place::OneOf(all, index) => self.gather(all, *index),
            Place::Fields(names, fields) => {
                let values: Vec<_> =
                    fields.iter().map(|field| self.load(field)).collect::<Traced<_>>()?;
                Ok(Value::node(Kind::Struct(names.clone()), values))
            }
            Place::Memory(address, layout) => {
                let address = Address { location: self.location, ..*address };
                self.read(layout, 0, &|at, _| shifted(address, at))
            }
            Place::Slice(slice) => self.load_slice(slice),
            Place::Either(..) => self.with_chosen_place(place, &mut Self::load),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: &Value) -> Traced<()> {
        match place {
            Place::Frozen(_) | Place::OneOf(..) | Place::Fields(..) => {
                self.error("cannot assign to a temporary; give it a name")
            }
            Place::Local(local) => self.store_local(local, value),
            Place::Memory(address, layout) => {
                let address = Address { location: self.location, ..*address };
                self.write(layout, 0, &|at, _| shifted(address, at), value)
            }
            Place::Slice(slice) => self.store_slice(slice, value),
            Place::Either(..) => {
                let mut store = |tracer: &mut Self, side: &Place| {
                    tracer.store(side, value).map(|()| Value::unit())
                };
                self.with_chosen_place(place, &mut store).map(drop)
            }
        }
    }

    /// A new mutable variable that holds `value`.
    pub(super) fn variable(&mut self, name: &'static str, value: &Value) -> Traced<Place> {
        let local = self.new_cell(name);
        self.store_local(&local, value)?;
        Ok(Place::Local(local))
    }

    /// `place`, made writable. Rust has checked that a frozen one is a temporary.
    pub(super) fn thaw(&mut self, place: Place) -> Traced<Place> {
        match place {
            Place::Frozen(_) | Place::OneOf(..) => {
                let value = self.load(&place)?;
                self.variable("temporary", &value)
            }
            place => Ok(place),
        }
    }

    pub(super) fn kind(&self, place: &Place) -> Option<Kind> {
        match place {
            Place::Frozen(Value(Repr::Node(kind, _))) => Some(kind.clone()),
            Place::OneOf(all, _) => self.kind(&Place::Frozen(all[0].clone())),
            Place::Fields(names, _) => Some(Kind::Struct(names.clone())),
            Place::Local(local) => match self.shape(local) {
                Shape::Node(kind, _) => Some(kind.clone()),
                Shape::Choice(_, all) => Some(Kind::Either(all.iter().any(Shape::is_reference))),
                _ => None,
            },
            Place::Either(_, sides) => self.kind(&sides[0]).or_else(|| self.kind(&sides[1])),
            _ => None,
        }
    }

    /// Whether nothing has been stored here on any path traced so far.
    pub(super) fn is_absent(&self, place: &Place) -> bool {
        match place {
            Place::Frozen(value) => value.0 == Repr::Absent,
            Place::Local(local) => matches!(self.shape(local), Shape::Unset),
            Place::Either(_, sides) => sides.iter().all(|side| self.is_absent(side)),
            Place::Memory(..) | Place::OneOf(..) | Place::Fields(..) | Place::Slice(_) => false,
        }
    }

    pub(super) fn is_reference(&self, place: &Place) -> bool {
        match place {
            Place::Either(_, sides) => sides.iter().any(|side| self.is_reference(side)),
            place => self.kind(place).is_some_and(|kind| kind.is_reference()),
        }
    }

    /// Whether a reference or a view lies anywhere inside `place`.
    pub(super) fn has_reference(&self, place: &Place) -> bool {
        fn inside(value: &Value) -> bool {
            matches!(&value.0, Repr::Node(kind, all) if !kind.is_data() || all.iter().any(inside))
        }
        match place {
            Place::Frozen(value) => inside(value),
            Place::Local(local) => self.shape(local).has_choice(),
            _ => true,
        }
    }

    /// `place` as a choice among places of one kind each, if it can hold several.
    pub(super) fn alternatives(&mut self, place: &Place) -> Traced<Place> {
        match place {
            Place::Local(local) => self.local_alternatives(local),
            Place::Frozen(value) if let Some((condition, a, b)) = value.sides() => {
                let a = self.alternatives(&Place::Frozen(a.clone()))?;
                let b = self.alternatives(&Place::Frozen(b.clone()))?;
                Ok(Place::Either(condition, Box::new([a, b])))
            }
            place => Ok(place.clone()),
        }
    }

    /// What the reference at `place` refers to, if it holds one.
    pub(super) fn follow(&mut self, place: &Place) -> Traced<Option<Place>> {
        if !self.is_reference(place) {
            return Ok(None);
        }
        // After a coercion, one side of a choice can have fewer references than the other.
        let reference = self.with_chosen_place(place, &mut |tracer, side| {
            if tracer.is_reference(side) { tracer.load(side) } else { tracer.borrow(side.clone()) }
        })?;
        self.referred_to(reference).map(Some)
    }

    /// What `reference` refers to.
    pub(super) fn referred_to(&mut self, reference: Value) -> Traced<Place> {
        let Repr::Node(kind, children) = &reference.0 else { return Ok(Place::Frozen(reference)) };
        Ok(match kind.clone() {
            Kind::Frozen(_) => Place::Frozen(children[0].clone()),
            Kind::Constant(value) => Place::Frozen(Value::clone(&value)),
            Kind::Local(cell, path) => {
                let indices = children.iter().map(|c| self.operand(c)).collect::<Traced<_>>()?;
                Place::Local(Local { cell, path, indices })
            }
            Kind::Memory(buffer, offset, layout) => {
                let base = self.operand(&children[0])?;
                Place::Memory(Address { buffer, base, offset, location: self.location }, layout)
            }
            Kind::Slice(array_len) => Place::Slice(Slice {
                base: children[0].clone(),
                start: self.operand(&children[1])?,
                len: self.operand(&children[2])?,
                array_len,
            }),
            Kind::Either(true) => {
                let a = self.referred_to(children[1].clone())?;
                let b = self.referred_to(children[2].clone())?;
                Place::Either(self.operand(&children[0])?, Box::new([a, b]))
            }
            _ => Place::Frozen(reference),
        })
    }

    /// Follows references until the place holds a value with `depth` of them left.
    ///
    /// The tracer does not see deref coercions, so a value may be deeper than its type says.
    pub(super) fn peel_to(&mut self, place: Place, depth: usize) -> Traced<Place> {
        let mut chain = vec![place];
        while let Some(next) = self.follow(&chain[chain.len() - 1])? {
            chain.push(next);
        }
        Ok(match chain.swap_remove(chain.len().saturating_sub(depth + 1)) {
            Place::Frozen(Value(Repr::Node(Kind::Stored(cell), _))) => {
                Place::Local(Local::whole(cell))
            }
            place => place,
        })
    }

    pub(super) fn peel(&mut self, place: Place) -> Traced<Place> {
        self.peel_to(place, 0)
    }

    pub(super) fn field_place(&mut self, base: Place, name: &str) -> Traced<Place> {
        let base = self.peel(base)?;
        if let Place::Either(condition, sides) = base {
            let [a, b] = *sides;
            let sides = [self.field_place(a, name)?, self.field_place(b, name)?];
            return Ok(Place::Either(condition, Box::new(sides)));
        }
        match (self.own_field(&base, name), self.deref_target(&base)) {
            (Some(field), _) => Ok(field),
            (None, Some(target)) => self.field_place(target, name),
            (None, None) if self.is_absent(&base) => Ok(Place::Frozen(Value::ABSENT)),
            (None, None) => self.unexpected(&format!("a struct with the field `{name}`")),
        }
    }

    fn own_field(&self, base: &Place, name: &str) -> Option<Place> {
        match (base, self.kind(base)) {
            (Place::Memory(address, Layout::Struct(fields)), _) => fields
                .iter()
                .find(|field| field.0 == name)
                .map(|(_, at, layout)| Place::Memory(shifted(*address, *at), layout.clone())),
            (_, Some(Kind::Struct(names))) => {
                names.iter().position(|field| *field == name).map(|child| base.child(child))
            }
            _ => None,
        }
    }

    /// What the view at `place` dereferences to.
    pub(super) fn deref_target(&self, place: &Place) -> Option<Place> {
        self.own_field(place, DEREF_TARGET)
    }
}
