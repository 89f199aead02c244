//! Places, and references to them. A reference is an alias that exists only while tracing.

use super::memory::shifted;
use super::storage::{Local, Shape};
use super::value::{Kind, Repr, Step};
use super::{Layout, Traced, Tracer, Value};
use crate::{Address, BinaryOp, Constant, Expr, Operand};

/// What a place expression denotes.
#[derive(Clone, Debug)]
pub(super) enum Place {
    /// An immutable variable or a temporary.
    Frozen(Value),
    Local(Local),
    Memory(Address, Layout),
}

impl Place {
    pub fn borrow(self) -> Value {
        match self {
            Self::Frozen(value) => value.reference(),
            Self::Local(Local { cell, path, indices }) => {
                Value::node(Kind::Local(cell, path), indices.into_iter().map(Value::scalar))
            }
            Self::Memory(Address { buffer, base, offset }, layout) => {
                Value::node(Kind::Memory(buffer, offset, layout), [Value::scalar(base)])
            }
        }
    }

    /// A field of a struct, a part of an `Option` or a capture, by its position.
    pub fn child(&self, child: usize) -> Self {
        match self {
            Self::Frozen(value) => Self::Frozen(value.children()[child].clone()),
            Self::Local(local) => {
                let path = [&local.path[..], &[Step::Child(child)]].concat();
                Self::Local(Local { path, ..local.clone() })
            }
            Self::Memory(..) => {
                unreachable!("memory has no kind, so nothing asks for its children")
            }
        }
    }
}

impl Tracer {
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

    pub(super) fn load(&mut self, place: &Place) -> Traced<Value> {
        match place {
            Place::Frozen(value) => Ok(value.clone()),
            Place::Local(local) => self.load_local(local),
            Place::Memory(address, layout) => {
                Ok(self.read(layout, 0, &|at, _| shifted(*address, at)))
            }
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: &Value) -> Traced<()> {
        match place {
            Place::Frozen(_) => self.error("cannot assign to a temporary; give it a name"),
            Place::Local(local) => self.store_local(local, value),
            Place::Memory(address, layout) => {
                self.write(layout, 0, &|at, _| shifted(*address, at), value)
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
            Place::Frozen(value) => self.variable("temporary", &value),
            place => Ok(place),
        }
    }

    pub(super) fn kind(&self, place: &Place) -> Option<Kind> {
        match place {
            Place::Frozen(Value(Repr::Node(kind, _))) => Some(kind.clone()),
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
            Place::Memory(..) => false,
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
            Kind::Memory(buffer, offset, layout) => {
                Place::Memory(Address { buffer, base: self.operand(&children[0])?, offset }, layout)
            }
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
        Ok(chain.swap_remove(chain.len().saturating_sub(depth + 1)))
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
                names.iter().position(|field| *field == name).map(|child| base.child(child))
            }
            _ => None,
        };
        found.map_or_else(|| self.unexpected(&format!("a struct with the field `{name}`")), Ok)
    }

    pub(super) fn len(&self, array: &Place) -> Option<usize> {
        match array {
            Place::Frozen(Value(Repr::Node(Kind::Array, elements))) => Some(elements.len()),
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
        match base {
            Place::Frozen(array) => Ok(Place::Frozen(match index.known() {
                Some(index) => array.children()[index as usize].clone(),
                None => self.gather(array.children(), index)?,
            })),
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
            Place::Memory(..) => self.unexpected("an array"),
        }
    }

    /// `elements[index]`, where the index is not known.
    fn gather(&mut self, elements: &[Value], index: Operand) -> Traced<Value> {
        let constant = |element: &Value| match element.0 {
            Repr::Scalar(Operand::Constant(constant)) => Some(constant),
            _ => None,
        };
        if let Some(table) = elements.iter().map(constant).collect::<Option<Vec<Constant>>>() {
            let ty = table[0].ty();
            let tables = &mut self.module.tables;
            let id = tables.iter().position(|known| *known == table).unwrap_or_else(|| {
                tables.push(table);
                tables.len() - 1
            });
            return Ok(Value::scalar(self.define(ty, Expr::Table(id, index))));
        }
        // Selects keep the array in registers, where an indexed variable would go to memory.
        let mut chosen = elements[0].clone();
        for (i, element) in elements.iter().enumerate().skip(1) {
            let is_this = self.unchecked(BinaryOp::Eq, index, i.into());
            chosen = self.select(is_this, element, &chosen)?;
        }
        Ok(chosen)
    }
}
