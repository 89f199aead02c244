//! Places, and references to them. A reference is an alias that exists only while tracing.

use std::rc::Rc;

use super::memory::shifted;
use super::storage::{Local, Shape};
use super::value::{Kind, Repr, Step};
use super::{Layout, Traced, Tracer, Value};
use crate::{Address, BinaryOp, Operand};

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
}

impl Place {
    /// A field of a struct, a part of an `Option` or a capture, by its position.
    pub fn child(&self, child: usize) -> Self {
        match self {
            Self::Frozen(value) => Self::Frozen(value.children()[child].clone()),
            Self::Local(local) => {
                let path = [&local.path[..], &[Step::Child(child)]].concat();
                Self::Local(Local { path, ..local.clone() })
            }
            Self::OneOf(all, index) => {
                Self::OneOf(all.iter().map(|one| one.children()[child].clone()).collect(), *index)
            }
            Self::Fields(_, fields) => fields[child].clone(),
            Self::Memory(..) => {
                unreachable!("memory has no kind, so nothing asks for its children")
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
        })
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

    /// The length of the array that `value` is, or refers to.
    pub fn array_len(&mut self, value: &Value) -> Traced<usize> {
        let place = self.peel(Place::Frozen(value.clone()))?;
        self.len(&place).map_or_else(|| self.unexpected("an array"), Ok)
    }

    /// The entries of an array.
    pub fn entries(&mut self, array: &Value) -> Traced<Vec<Value>> {
        Ok(self.expanded(array)?.children().to_vec())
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
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether nothing has been stored here on any path traced so far.
    pub(super) fn is_absent(&self, place: &Place) -> bool {
        match place {
            Place::Frozen(value) => value.0 == Repr::Absent,
            Place::Local(local) => matches!(self.shape(local), Shape::Unset),
            Place::Memory(..) | Place::OneOf(..) | Place::Fields(..) => false,
        }
    }

    /// What the reference at `place` refers to, if it holds one.
    pub(super) fn follow(&mut self, place: &Place) -> Traced<Option<Place>> {
        let Some(kind) = self.kind(place).filter(Kind::is_reference) else { return Ok(None) };
        let reference = self.load(place)?;
        let children = reference.children();
        Ok(Some(match kind {
            Kind::Local(cell, path) => {
                let indices = children.iter().map(|c| self.operand(c)).collect::<Traced<_>>()?;
                Place::Local(Local { cell, path, indices })
            }
            Kind::Memory(buffer, offset, layout) => Place::Memory(
                Address {
                    buffer,
                    base: self.operand(&children[0])?,
                    offset,
                    location: self.location,
                },
                layout,
            ),
            _ => Place::Frozen(children[0].clone()),
        }))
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
        let found = match (&base, self.kind(&base)) {
            (Place::Memory(address, Layout::Struct(fields)), _) => fields
                .iter()
                .find(|field| field.0 == name)
                .map(|(_, at, layout)| Place::Memory(shifted(*address, *at), layout.clone())),
            (_, Some(Kind::Struct(names))) => {
                let child = |name| names.iter().position(|field| *field == name);
                // A view that dereferences to its columns keeps them in this field.
                if let (None, Some(target)) = (child(name), child("__target")) {
                    return self.field_place(base.child(target), name);
                }
                child(name).map(|child| base.child(child))
            }
            _ => None,
        };
        found.map_or_else(|| self.unexpected(&format!("a struct with the field `{name}`")), Ok)
    }

    pub(super) fn len(&self, array: &Place) -> Option<usize> {
        match array {
            Place::Frozen(Value(Repr::Node(Kind::Array, elements))) => Some(elements.len()),
            Place::OneOf(all, _) => Some(all[0].children().len()),
            Place::Memory(_, Layout::Array { len, .. }) => Some(*len),
            Place::Local(local) => match self.shape(local) {
                Shape::Array(len, _) => Some(*len),
                _ => None,
            },
            _ => None,
        }
    }

    /// `base[index]` of an array, with its bounds check.
    pub(super) fn index_place(&mut self, base: Place, index: Operand) -> Traced<Place> {
        let base = self.peel(base)?;
        let Some(len) = self.len(&base) else { return self.unexpected("an array") };
        self.check_index(index, len.into())?;
        self.element_place(base, len, index)
    }

    /// `base[index]` of an array of `len` elements, among which the index is known to be.
    pub(super) fn element_place(
        &mut self,
        base: Place,
        len: usize,
        index: Operand,
    ) -> Traced<Place> {
        match base {
            Place::Frozen(array) => match index.known() {
                Some(index) => Ok(Place::Frozen(array.children()[index as usize].clone())),
                None => self.one_of(array.children().to_vec(), index),
            },
            Place::OneOf(rows, row) => {
                let first = self.unchecked(BinaryOp::Mul, row, len.into());
                let index = self.unchecked(BinaryOp::Add, first, index);
                self.one_of(rows.iter().flat_map(Value::children).cloned().collect(), index)
            }
            Place::Local(mut local) => {
                local.path.push(Step::Index);
                local.indices.push(index);
                Ok(Place::Local(local))
            }
            Place::Memory(address, Layout::Array { stride, element, .. }) => {
                let bytes = self.unchecked(BinaryOp::Mul, index, stride.into());
                let base = self.unchecked(BinaryOp::Add, address.base, bytes);
                Ok(Place::Memory(Address { base, ..address }, (*element).clone()))
            }
            Place::Memory(..) | Place::Fields(..) => self.unexpected("an array"),
        }
    }
}
