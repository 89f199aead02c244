//! Mutable state. A cell is one Rust variable, held in an IR variable per scalar leaf.
//!
//! The tracer sees no types, so a cell takes its shape from the values stored in it. Every store is
//! emitted, and also remembered, so that a load that follows it costs nothing.

use super::place::Place;
use super::value::{Kind, Repr, Step};
use super::{Traced, Tracer, Value};
use crate::{BinaryOp, Expr, Operand, Stmt, Variable, VariableId};

pub(super) struct Cell {
    name: &'static str,
    shape: Shape,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Shape {
    #[default]
    Unset,
    Scalar(VariableId),
    Node(Kind, Vec<Shape>),
    /// The elements share their IR variables, each of which is longer by this factor.
    Array(usize, Box<Shape>),
}

/// A part of a cell.
#[derive(Clone, Debug)]
pub(super) struct Local {
    pub cell: usize,
    pub path: Vec<Step>,
    /// One for each [`Step::Index`].
    pub indices: Vec<Operand>,
}

impl Local {
    pub fn whole(cell: usize) -> Self {
        Self { cell, path: Vec::new(), indices: Vec::new() }
    }
}

/// A longer array is filled and copied by a loop.
const MAX_UNROLLED_ARRAY: usize = 64;

/// Where a part of a cell lies in its IR variables.
#[derive(Clone, Copy)]
struct Element {
    index: Operand,
    /// The product of the lengths of the arrays around it.
    copies: usize,
}

impl Tracer {
    pub(super) fn new_cell(&mut self, name: &'static str) -> Local {
        self.cells.push(Cell { name, shape: Shape::Unset });
        Local::whole(self.cells.len() - 1)
    }

    pub(super) fn shape(&self, local: &Local) -> &Shape {
        local.path.iter().fold(&self.cells[local.cell].shape, |shape, step| match (shape, step) {
            (Shape::Node(_, children), Step::Child(child)) => &children[*child],
            (Shape::Array(_, element), Step::Index) => element,
            _ => &Shape::Unset,
        })
    }

    /// Runs `access` on the shape and the place in the IR variables of a part of a cell.
    fn with_part<T>(
        &mut self,
        local: &Local,
        access: impl FnOnce(&mut Self, &mut Shape, Element) -> Traced<T>,
    ) -> Traced<T> {
        let mut whole = std::mem::take(&mut self.cells[local.cell].shape);
        let mut shape = &mut whole;
        let mut at = Element { index: 0usize.into(), copies: 1 };
        let mut indices = local.indices.iter();
        for step in &local.path {
            shape = match (shape, step) {
                (Shape::Node(_, children), Step::Child(child)) => &mut children[*child],
                (Shape::Array(len, element), Step::Index) => {
                    at = self.element(at, *len, *indices.next().expect("an index for each step"));
                    element
                }
                _ => unreachable!("a path is made from the shape, which only grows"),
            };
        }
        let result = access(self, shape, at);
        self.cells[local.cell].shape = whole;
        result
    }

    fn element(&mut self, array: Element, len: usize, index: Operand) -> Element {
        let start = self.unchecked(BinaryOp::Mul, array.index, len.into());
        Element { index: self.unchecked(BinaryOp::Add, start, index), copies: array.copies * len }
    }

    pub(super) fn load_local(&mut self, local: &Local) -> Traced<Value> {
        self.with_part(local, |tracer, shape, at| tracer.load_shape(shape, at, MAX_UNROLLED_ARRAY))
    }

    /// An array that is longer than `longest` becomes a snapshot.
    fn load_shape(&mut self, shape: &Shape, at: Element, longest: usize) -> Traced<Value> {
        Ok(match shape {
            Shape::Unset => Value::ABSENT,
            Shape::Scalar(variable) => Value::scalar(self.load_scalar(*variable, at.index)),
            Shape::Node(kind, children) => {
                let children = children.iter().map(|child| self.load_shape(child, at, longest));
                Value::node(kind.clone(), children.collect::<Traced<Vec<_>>>()?)
            }
            Shape::Array(len, element) if *len > longest => {
                let snapshot = self.new_cell("copy");
                self.for_each_index(*len, |tracer, index| {
                    let at = tracer.element(at, *len, index);
                    let value = tracer.load_shape(element, at, longest)?;
                    tracer.store_element(&snapshot, *len, index, &value)
                })?;
                Value::node(Kind::Stored(snapshot.cell), [])
            }
            Shape::Array(len, element) => {
                let elements = (0..*len).map(|index| {
                    let at = self.element(at, *len, index.into());
                    self.load_shape(element, at, longest)
                });
                Value::array(elements.collect::<Traced<Vec<_>>>()?)
            }
        })
    }

    fn store_element(
        &mut self,
        array: &Local,
        len: usize,
        index: Operand,
        value: &Value,
    ) -> Traced<()> {
        if let shape @ Shape::Unset = &mut self.cells[array.cell].shape {
            *shape = Shape::Array(len, Box::default());
        }
        self.store_local(
            &Local { cell: array.cell, path: vec![Step::Index], indices: vec![index] },
            value,
        )
    }

    /// `value`, with a child for each element if it is a snapshot.
    pub(super) fn expanded(&mut self, value: &Value) -> Traced<Value> {
        match value.0 {
            Repr::Node(Kind::Stored(cell), _) => self
                .with_part(&Local::whole(cell), |tracer, shape, at| {
                    tracer.load_shape(shape, at, usize::MAX)
                }),
            _ => Ok(value.clone()),
        }
    }

    /// The length of an array and a sample of its elements, from which their shape can be told.
    fn sample(&mut self, array: &Value) -> Traced<Option<(usize, Vec<Value>)>> {
        let place = match &array.0 {
            Repr::Node(Kind::Array, all) => return Ok(Some((all.len(), all.to_vec()))),
            Repr::Node(Kind::Stored(cell), _) => Place::Local(Local::whole(*cell)),
            _ => return Ok(None),
        };
        let len = self.len(&place).unwrap_or(0);
        let first = self.element_place(place, len, 0usize.into())?;
        Ok(Some((len, vec![self.load(&first)?])))
    }

    fn load_scalar(&mut self, variable: VariableId, index: Operand) -> Operand {
        let key = index.known().map(|index| (variable, index));
        if let Some(known) = key.and_then(|key| self.known.get(&key)) {
            return *known;
        }
        let value = self.define(self.module.variables[variable.0].ty, Expr::Load(variable, index));
        self.known.extend(key.map(|key| (key, value)));
        value
    }

    pub(super) fn store_local(&mut self, local: &Local, value: &Value) -> Traced<()> {
        let name = self.cells[local.cell].name;
        self.with_part(local, |tracer, shape, at| {
            if tracer.grow(shape, value, at.copies, name)? {
                tracer.grown.push(local.cell);
            }
            tracer.store_shape(shape, at, value)
        })
    }

    /// Extends `shape` to hold `value`, and returns whether it had to.
    fn grow(
        &mut self,
        shape: &mut Shape,
        value: &Value,
        copies: usize,
        name: &str,
    ) -> Traced<bool> {
        let (mut grew, array) = (false, self.sample(value)?);
        if let Shape::Unset = shape {
            grew = true;
            *shape = match &value.0 {
                Repr::Absent => return Ok(false),
                Repr::Scalar(operand) => {
                    let ty = self.type_of(*operand);
                    self.module.variables.push(Variable { ty, len: copies, name: name.to_owned() });
                    Shape::Scalar(VariableId(self.module.variables.len() - 1))
                }
                _ if let Some((len, _)) = array => Shape::Array(len, Box::default()),
                Repr::Node(kind, all) => Shape::Node(kind.clone(), vec![Shape::Unset; all.len()]),
            };
        }
        match (shape, &value.0) {
            (_, Repr::Absent) | (Shape::Scalar(_), Repr::Scalar(_)) => {}
            (Shape::Array(len, shape), _)
                if let Some((found, sample)) = &array
                    && found == len =>
            {
                for element in sample {
                    grew |= self.grow(shape, element, copies * *len, name)?;
                }
            }
            (Shape::Node(kind, shapes), Repr::Node(other, children)) if kind == other => {
                for (i, (shape, child)) in shapes.iter_mut().zip(children.iter()).enumerate() {
                    grew |= match kind {
                        Kind::Struct(fields) => {
                            self.grow(shape, child, copies, &format!("{name}_{}", fields[i]))?
                        }
                        _ => self.grow(shape, child, copies, name)?,
                    };
                }
            }
            _ => return self.chosen_at_run_time(),
        }
        Ok(grew)
    }

    fn store_shape(&mut self, shape: &Shape, at: Element, value: &Value) -> Traced<()> {
        match (shape, &value.0) {
            (Shape::Scalar(variable), Repr::Scalar(operand)) => {
                match at.index.known() {
                    Some(index) => drop(self.known.insert((*variable, index), *operand)),
                    None => self.known.retain(|key, _| key.0 != *variable),
                }
                self.emit(Stmt::Store(*variable, at.index, *operand));
            }
            (Shape::Node(_, shapes), Repr::Node(_, children)) => {
                for (shape, child) in shapes.iter().zip(children.iter()) {
                    self.store_shape(shape, at, child)?;
                }
            }
            (Shape::Array(len, shape), Repr::Node(kind, elements))
                if *len > MAX_UNROLLED_ARRAY
                    && elements.iter().all(|element| *element == elements[0]) =>
            {
                self.for_each_index(*len, |tracer, index| {
                    let element = match kind {
                        Kind::Stored(cell) => {
                            tracer.element_place(Place::Local(Local::whole(*cell)), *len, index)?
                        }
                        _ => Place::Frozen(elements[0].clone()),
                    };
                    let (element, at) = (tracer.load(&element)?, tracer.element(at, *len, index));
                    tracer.store_shape(shape, at, &element)
                })?;
            }
            (Shape::Array(len, shape), Repr::Node(_, elements)) => {
                for (index, element) in elements.iter().enumerate() {
                    let at = self.element(at, *len, index.into());
                    self.store_shape(shape, at, element)?;
                }
            }
            _ => {}
        }
        self.check_budget()
    }

    pub(super) fn chosen_at_run_time<T>(&self) -> Traced<T> {
        self.error(
            "a reference, view or closure cannot switch between two variables in device code; \
             choose between the values, or put the use inside each branch",
        )
    }
}
