//! Arrays and slices, and their elements.

use super::place::Place;
use super::value::{Kind, Repr, Step};
use super::{Layout, Stop, Traced, Tracer, Value};
use crate::{Address, BinaryOp, Operand};

/// Consecutive elements of an array or a buffer.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    /// A reference to an array, or a closure that gives a reference for an index and checks nothing.
    pub base: Value,
    pub start: Operand,
    pub len: Operand,
    /// The length, if the elements have the type of an array.
    pub array_len: Option<usize>,
}

impl Slice {
    pub fn reference(self) -> Value {
        let children = [self.base, Value::scalar(self.start), Value::scalar(self.len)];
        Value::node(Kind::Slice(self.array_len), children)
    }
}

impl Value {
    /// A reference to the first `len` elements of `base`: an array, or a closure that finds them.
    pub fn looked_up(len: Operand, base: Value) -> Self {
        Slice { base, start: 0usize.into(), len, array_len: None }.reference()
    }
}

impl Tracer {
    /// The length of the array or slice that `value` is, or refers to.
    pub fn slice_len(&mut self, value: &Value) -> Traced<Operand> {
        let place = self.peel(Place::Frozen(value.clone()))?;
        match self.len(&place) {
            Some(len) => Ok(len.into()),
            None => Ok(self.slice(place)?.len),
        }
    }

    /// A reference to `len` elements of a slice from `start`, which are not checked to exist.
    pub fn subslice(&mut self, value: &Value, start: Operand, len: Operand) -> Traced<Value> {
        let whole = self.slice(Place::Frozen(value.clone()))?;
        Ok(self.part_of(&whole, start, len).reference())
    }

    /// The same for elements that have the type of an array.
    pub fn subarray(&mut self, value: &Value, start: Operand, len: usize) -> Traced<Value> {
        let whole = self.slice(Place::Frozen(value.clone()))?;
        Ok(Slice { array_len: Some(len), ..self.part_of(&whole, start, len.into()) }.reference())
    }

    /// A reference to an element of a slice, which is not checked to exist.
    pub fn element_reference(&mut self, value: &Value, index: Operand) -> Traced<Value> {
        let base = self.peel(Place::Frozen(value.clone()))?;
        let element = self.element_place(base, index)?;
        self.borrow(element)
    }

    /// The elements of an array.
    pub fn elements(&mut self, array: &Value) -> Traced<Vec<Value>> {
        Ok(self.expanded(array)?.children().to_vec())
    }

    pub(super) fn part_of(&mut self, whole: &Slice, start: Operand, len: Operand) -> Slice {
        let start = self.unchecked(BinaryOp::Add, whole.start, start);
        Slice { base: whole.base.clone(), start, len, array_len: None }
    }

    /// The elements of an array, a slice or a view. The tracer does not see one coerced to another.
    pub(super) fn slice(&mut self, place: Place) -> Traced<Slice> {
        let place = self.peel(place)?;
        match place {
            Place::Slice(slice) => Ok(slice),
            Place::Either(condition, sides) => {
                let [a, b] = *sides;
                let a = Slice { array_len: None, ..self.slice(a)? };
                let b = Slice { array_len: None, ..self.slice(b)? };
                let chosen = self.select(condition, &a.reference(), &b.reference())?;
                self.slice(Place::Frozen(chosen))
            }
            _ if let Some(len) = self.len(&place) => {
                let base = self.borrow(place)?;
                Ok(Slice { base, start: 0usize.into(), len: len.into(), array_len: Some(len) })
            }
            _ if let Some(target) = self.deref_target(&place) => self.slice(target),
            _ => self.unexpected("an array or a slice"),
        }
    }

    /// The length, if this is a whole array.
    pub(super) fn len(&self, array: &Place) -> Option<usize> {
        match array {
            Place::Frozen(Value(Repr::Node(Kind::Array, elements))) => Some(elements.len()),
            Place::OneOf(all, _) => self.len(&Place::Frozen(all[0].clone())),
            Place::Memory(_, Layout::Array { len, .. }) => Some(*len),
            Place::Local(local) => self.shape(local).array_len(),
            _ => None,
        }
    }

    /// `base[index]`, with its bounds check.
    pub(super) fn index_place(&mut self, base: Place, index: Operand) -> Traced<Place> {
        let base = self.peel(base)?;
        if let Some(len) = self.len(&base) {
            self.check_index(index, len.into())?;
            return self.element_place(base, index);
        }
        let slice = self.slice(base)?;
        self.check_index(index, slice.len)?;
        self.slice_element(&slice, index)
    }

    pub(super) fn slice_element(&mut self, slice: &Slice, index: Operand) -> Traced<Place> {
        let index = self.unchecked(BinaryOp::Add, slice.start, index);
        let base = self.peel(Place::Frozen(slice.base.clone()))?;
        if self.len(&base).is_some() {
            return self.element_place(base, index);
        }
        let reference = self.with_chosen(&slice.base, &mut |tracer, base| {
            let base = tracer.peel(Place::Frozen(base.clone()))?;
            if tracer.len(&base).is_none() {
                return tracer.invoke(base, &[Value::scalar(index)]);
            }
            let element = tracer.element_place(base, index)?;
            tracer.borrow(element)
        })?;
        self.referred_to(reference)
    }

    /// `base[index]`, for an index that is known to be in bounds.
    pub(super) fn element_place(&mut self, base: Place, index: Operand) -> Traced<Place> {
        let Some(len) = self.len(&base) else {
            let slice = self.slice(base)?;
            return self.slice_element(&slice, index);
        };
        // A slice lies within its array, so for such an index its own check has already failed.
        if len == 0 || index.known().is_some_and(|index| index >= len as i128) {
            return Err(Stop::Diverged);
        }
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
            _ => unreachable!("only an array has a length"),
        }
    }

    /// The array that the slice is. A true slice has no value apart from the reference to it.
    pub(super) fn load_slice(&mut self, slice: &Slice) -> Traced<Value> {
        let Some(len) = slice.array_len else { return Ok(slice.clone().reference()) };
        let elements = (0..len).map(|index| {
            let element = self.slice_element(slice, index.into())?;
            self.load(&element)
        });
        elements.collect::<Traced<Vec<_>>>().map(Value::array)
    }

    pub(super) fn store_slice(&mut self, slice: &Slice, array: &Value) -> Traced<()> {
        for (index, value) in self.elements(array)?.iter().enumerate() {
            let element = self.slice_element(slice, index.into())?;
            self.store(&element, value)?;
        }
        Ok(())
    }
}
