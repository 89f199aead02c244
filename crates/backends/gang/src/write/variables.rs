//! Variables and tables. An array whose lanes differ has the lanes of each element side by side.

use vicugna_ir::{Operand, Scalar, VariableId};

use super::Writer;
use super::text::{Register, Type};
use super::values::{Cell, Value};
use crate::plan::Shape;

impl Writer<'_> {
    /// The type of one element of a slot.
    fn type_of_slot(&self, slot: usize) -> Type {
        let scalar = self.module.variables[self.liveness.slots.variables[slot].0].ty;
        if let Shape::Linear(_) = self.shapes.of_slot(slot) {
            scalar.into()
        } else {
            self.lanes_of(scalar)
        }
    }

    /// Where a slot is. For an array that is its first element.
    fn place_of_slot(&mut self, slot: usize) -> Cell {
        if !self.slots.contains_key(&slot) {
            let variable = self.liveness.slots.variables[slot];
            let ty = self.type_of_slot(slot);
            let cell = match self.liveness.slots.is_array(variable) {
                true => Cell::in_memory(
                    self.frame_space(ty.bytes() * self.module.variables[variable.0].len),
                    ty,
                ),
                false => self.cell(ty, self.liveness.at_barriers.contains(slot)),
            };
            self.slots.insert(slot, cell);
        }
        self.slots[&slot].clone()
    }

    /// The place of an element, if all lanes use the same.
    fn element(&mut self, variable: VariableId, index: Operand) -> Option<Cell> {
        let slot = self.liveness.slots.of(variable, index);
        let first = self.place_of_slot(slot);
        if !self.liveness.slots.is_array(variable) {
            return Some(first);
        }
        let ty = self.type_of_slot(slot);
        let bytes = self.offset_of_element(index, ty.bytes(), 0);
        (bytes.shape == Shape::UNIFORM)
            .then(|| Cell::in_memory(self.text.offset(&first.pointer, &bytes.register), ty))
    }

    /// `index * size + lane * lane_size`.
    fn offset_of_element(&mut self, index: Operand, size: usize, lane_size: usize) -> Value {
        let index = self.value(index);
        if let (Some(stride), 0) = (index.stride(), lane_size) {
            let first = self.text.op_number("mul", &index.register, size as i128);
            return Value::new(first, Shape::Linear(stride * size as i64));
        }
        // No array is so large that an active lane needs more than 32 bits.
        let index = self.low_halves(&index);
        let element = self.text.op_number("mul", &index, size as i128);
        let narrow = self.text.op("add", &element, &self.steps(Scalar::U32, lane_size as i64));
        let wide = self.text.cast(&narrow, Scalar::U64);
        Value { low_halves: Some(narrow), ..Value::new(wide, Shape::Scattered) }
    }

    /// The start of an array, and the offset of each lane's element.
    fn elements(&mut self, variable: VariableId, index: Operand) -> (String, Value) {
        let slot = self.liveness.slots.of(variable, index);
        let ty = self.type_of_slot(slot);
        let lane_size = if ty.lanes.is_some() { ty.scalar.bytes() } else { 0 };
        (self.place_of_slot(slot).pointer, self.offset_of_element(index, ty.bytes(), lane_size))
    }

    pub(super) fn load(&mut self, variable: VariableId, index: Operand) -> Register {
        if let Some(cell) = self.element(variable, index) {
            return cell.get(&mut self.text);
        }
        let (start, bytes) = self.elements(variable, index);
        self.read_at(&start, &bytes, self.module.variables[variable.0].ty)
    }

    /// Unless the store `is_masked`, it may overwrite the inactive lanes too.
    pub(super) fn store(
        &mut self,
        variable: VariableId,
        index: Operand,
        value: Operand,
        is_masked: bool,
    ) {
        let value = self.value(value);
        let Some(cell) = self.element(variable, index) else {
            let (start, bytes) = self.elements(variable, index);
            return self.write_at(&start, &bytes, &value);
        };
        if self.type_of_slot(self.liveness.slots.of(variable, index)).lanes.is_none() {
            return cell.set(&mut self.text, &value.register);
        }
        let mut lanes = self.spread(&value);
        if is_masked {
            let mask = self.mask();
            let before = cell.get(&mut self.text);
            lanes = self.text.select(&mask, &lanes, &before);
        }
        cell.set(&mut self.text, &lanes);
    }

    pub(super) fn table_entry(&mut self, table: usize, index: Operand, scalar: Scalar) -> Register {
        let bytes = self.offset_of_element(index, scalar.bytes(), 0);
        self.read_at(&format!("@table{table}"), &bytes, scalar)
    }
}
