//! How a value is held: as a scalar and a stride, or as a vector.

use vicugna_ir::{Operand, Scalar, ValueId};

use super::Writer;
use super::text::{Register, Text, Type};
use crate::plan::Shape;

/// A value of the IR.
#[derive(Clone)]
pub struct Value {
    /// That of lane 0 if the shape is linear, and else all lanes.
    pub register: Register,
    pub shape: Shape,
    /// The low halves of a vector of 64-bit integers, if they can be computed without the high ones.
    pub low_halves: Option<Register>,
    /// For a vector of `bool`s: a scalar that holds only if all lanes are false, and one for true.
    pub is_surely: [Option<Register>; 2],
}

impl Value {
    pub fn new(register: Register, shape: Shape) -> Self {
        Self { register, shape, low_halves: None, is_surely: [None, None] }
    }

    pub fn stride(&self) -> Option<i64> {
        if let Shape::Linear(stride) = self.shape { Some(stride) } else { None }
    }
}

pub enum Held {
    InRegisters(Value),
    Saved(Cell),
}

/// A place for a register, on the stack or in the gang's own memory.
#[derive(Clone)]
pub struct Cell {
    pub pointer: String,
    ty: Type,
    /// In memory a `bool` is a byte.
    is_widened: bool,
}

impl Cell {
    pub fn local(text: &mut Text, ty: Type) -> Self {
        Self { pointer: text.local(ty), ty, is_widened: false }
    }

    /// The place at a pointer into the gang's memory.
    pub fn in_memory(pointer: String, ty: Type) -> Self {
        Self { pointer, ty, is_widened: ty.scalar == Scalar::Bool }
    }

    pub fn get(&self, text: &mut Text) -> Register {
        if !self.is_widened {
            return text.load(self.ty, &self.pointer);
        }
        let bytes = text.load(self.ty.of(Scalar::U8), &self.pointer);
        text.convert("trunc", &bytes, Scalar::Bool)
    }

    pub fn set(&self, text: &mut Text, value: &Register) {
        let value = if self.is_widened { &text.cast(value, Scalar::U8) } else { value };
        text.store(value, &self.pointer);
    }

    /// Adds the lanes of a mask to those that it holds.
    pub fn add_lanes(&self, text: &mut Text, mask: &Register) {
        let before = self.get(text);
        let after = text.op("or", &before, mask);
        self.set(text, &after);
    }
}

impl Writer<'_> {
    /// A pointer to so many new bytes of the gang's own memory.
    pub(super) fn frame_space(&mut self, bytes: usize) -> String {
        let start = self.frame_bytes.next_multiple_of(bytes.next_power_of_two().min(64));
        self.frame_bytes = start + bytes;
        self.text.in_prologue(|text| text.offset_by("%frame", start))
    }

    /// A new place. If it `passes_barrier`, it lasts while other gangs run.
    pub(super) fn cell(&mut self, ty: Type, passes_barrier: bool) -> Cell {
        if passes_barrier && self.suspends {
            Cell::in_memory(self.frame_space(ty.bytes()), ty)
        } else {
            Cell::local(&mut self.text, ty)
        }
    }

    pub(super) fn hold(&mut self, id: ValueId, value: Value) {
        let held = if self.saved.contains(&id) {
            let cell = self.cell(value.register.ty, true);
            cell.set(&mut self.text, &value.register);
            Held::Saved(cell)
        } else {
            Held::InRegisters(value)
        };
        self.values.insert(id, held);
    }

    pub(super) fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(constant) => Value::new(Register::constant(constant), Shape::UNIFORM),
            Operand::Value(id) => match &self.values[&id] {
                Held::InRegisters(value) => value.clone(),
                Held::Saved(cell) => Value::new(cell.get(&mut self.text), self.shapes.of(operand)),
            },
        }
    }

    /// Lane 0 of a linear value.
    pub(super) fn scalar(&mut self, operand: Operand) -> Register {
        self.value(operand).register
    }

    /// All lanes of a value.
    pub(super) fn vector(&mut self, operand: Operand) -> Register {
        let value = self.value(operand);
        self.spread(&value)
    }

    pub(super) fn spread(&mut self, value: &Value) -> Register {
        let Some(stride) = value.stride() else { return value.register.clone() };
        let scalar = value.register.ty.scalar;
        let first = self.text.splat(&value.register, self.lanes_of(scalar));
        if stride == 0 {
            return first;
        }
        let steps = self.steps(scalar, stride);
        self.text.op("add", &first, &steps)
    }

    /// Each lane's number times `stride`.
    pub(super) fn steps(&self, scalar: Scalar, stride: i64) -> Register {
        Register::vector(scalar, (0..self.plan.width).map(|lane| lane as i128 * i128::from(stride)))
    }

    /// An integer of 64 bits as a vector of `u32`, which takes half the registers.
    pub(super) fn low_halves(&mut self, value: &Value) -> Register {
        value.low_halves.clone().unwrap_or_else(|| {
            let narrow = self.text.cast(&value.register, Scalar::U32);
            self.spread(&Value::new(narrow, value.shape))
        })
    }

    /// The value of one lane, whose number is a `u64`.
    pub(super) fn lane(&mut self, value: &Value, lane: &Register) -> Register {
        match value.stride() {
            Some(0) => value.register.clone(),
            Some(stride) => {
                let lane = self.text.cast(lane, value.register.ty.scalar);
                let rise = self.text.op_number("mul", &lane, stride.into());
                self.text.op("add", &value.register, &rise)
            }
            None => self.text.extract(&value.register, lane),
        }
    }

    pub(super) fn mask(&mut self) -> Register {
        self.mask.get(&mut self.text)
    }

    /// Those of `lanes` that are active.
    pub(super) fn active(&mut self, lanes: &Register) -> Register {
        let mask = self.mask();
        self.text.op("and", &mask, lanes)
    }

    /// The number of the first lane of a mask that has some, given as its bits.
    pub(super) fn first_lane(&mut self, bits: &Register) -> Register {
        self.text.intrinsic("cttz", &[bits, &Register::constant(true.into())])
    }

    /// A pointer to a copy of a vector on the stack.
    pub(super) fn spill(&mut self, vector: &Register) -> String {
        let pointer = self.text.local(vector.ty);
        self.text.store(vector, &pointer);
        pointer
    }

    /// Calls `compute` once for each lane of a mask that has some, in order, with that lane of each input.
    /// The other lanes of the result are those of `result`.
    pub(super) fn lane_by_lane(
        &mut self,
        mask: &Register,
        inputs: &[Register],
        result: &Register,
        compute: impl FnOnce(&mut Self, Vec<Register>) -> Register,
    ) -> Register {
        let spilled: Vec<_> = inputs.iter().map(|input| self.spill(input)).collect();
        let results = self.spill(result);
        let left = Cell::local(&mut self.text, Scalar::U64.into());
        let bits = self.text.bits(mask);
        left.set(&mut self.text, &bits);

        let [again] = self.text.labels();
        self.text.start(&again);
        let bits = left.get(&mut self.text);
        let lane = self.first_lane(&bits);
        let mut element = |pointer: &str, ty: Type| {
            let offset = self.text.op_number("mul", &lane, ty.scalar.bytes() as i128);
            self.text.offset(pointer, &offset)
        };
        let places: Vec<_> = inputs
            .iter()
            .zip(&spilled)
            .map(|(input, pointer)| element(pointer, input.ty))
            .collect();
        let target = element(&results, result.ty);
        let own = inputs
            .iter()
            .zip(places)
            .map(|(input, place)| self.text.load(input.ty.scalar.into(), &place))
            .collect();
        let computed = compute(self, own);
        self.text.store(&computed, &target);
        let without_lowest = self.text.op_number("sub", &bits, 1);
        let rest = self.text.op("and", &bits, &without_lowest);
        left.set(&mut self.text, &rest);
        let is_done = self.text.compare("eq", &rest, &Register::zero(rest.ty));
        self.text.jump_unless(&is_done, &again);
        self.text.load(result.ty, &results)
    }
}
