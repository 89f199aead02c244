//! Mutable state. A cell is one Rust variable, held in an IR variable per scalar leaf.
//!
//! The tracer sees no types, so a cell takes its shape from the values stored in it. Every store is
//! emitted, and also remembered, so that a load that follows it costs nothing.

use super::place::Place;
use super::value::{Kind, Repr, Step};
use super::{Traced, Tracer, Value};
use crate::{BinaryOp, Constant, Expr, Operand, Scalar, Stmt, Variable, VariableId};

pub(super) struct Cell {
    name: &'static str,
    shape: Shape,
    /// The number of loops around its declaration.
    loops: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Shape {
    #[default]
    Unset,
    Scalar(VariableId),
    Node(Kind, Vec<Shape>),
    /// The elements share their IR variables, each of which is longer by this factor.
    Array(usize, Box<Shape>),
    /// A reference, a buffer or a closure: each kind that has been stored, and which of them it is.
    Choice(VariableId, Vec<Shape>),
}

impl Shape {
    pub fn array_len(&self) -> Option<usize> {
        if let Self::Array(len, _) = self { Some(*len) } else { None }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Node(kind, _) if kind.is_reference())
    }

    pub fn has_choice(&self) -> bool {
        match self {
            Self::Unset | Self::Scalar(_) => false,
            Self::Node(_, children) => children.iter().any(Self::has_choice),
            Self::Array(_, element) => element.has_choice(),
            Self::Choice(..) => true,
        }
    }
}

/// The number of a choice's alternative.
fn tag(index: usize) -> Operand {
    Constant::integer(Scalar::U32, index as i128).into()
}

fn position_of(kind: &Kind, alternatives: &[Shape]) -> Option<usize> {
    alternatives.iter().position(|shape| matches!(shape, Shape::Node(own, _) if own == kind))
}

/// A cell has gained storage.
#[derive(Clone, Copy)]
pub(super) struct Growth {
    pub cell: usize,
    /// If that is for a reference into a variable, its cell.
    pub referent: Option<usize>,
}

/// The name of a cell that holds a long array for a while, and is no variable of the program.
const SNAPSHOT: &str = "copy";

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
        self.cells.push(Cell { name, shape: Shape::Unset, loops: self.known.loops });
        Local::whole(self.cells.len() - 1)
    }

    pub(super) fn shape(&self, local: &Local) -> &Shape {
        local.path.iter().fold(&self.cells[local.cell].shape, |shape, step| match (shape, step) {
            (Shape::Node(_, children) | Shape::Choice(_, children), Step::Child(child)) => {
                &children[*child]
            }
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
                (Shape::Node(_, children) | Shape::Choice(_, children), Step::Child(child)) => {
                    &mut children[*child]
                }
                (Shape::Array(len, element), Step::Index) => {
                    at = self.element(at, *len, *indices.next().expect("an index for each step"));
                    element
                }
                // A part of a variant that the enum cannot be.
                (unset @ Shape::Unset, _) => {
                    shape = unset;
                    break;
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

    /// Each alternative that the choice at `local` can be, with the test for it. The last needs none.
    fn tests(&mut self, which: VariableId, count: usize, at: Element) -> Vec<(usize, Operand)> {
        let found = if count == 1 { tag(0) } else { self.load_scalar(which, at.index) };
        let tests =
            (0..count).map(|index| (index, self.unchecked(BinaryOp::Eq, found, tag(index))));
        tests.filter(|(_, holds)| holds.known() != Some(0)).collect()
    }

    /// `local` as a choice among the places of its alternatives.
    pub(super) fn local_alternatives(&mut self, local: &Local) -> Traced<Place> {
        let tests = self.with_part(local, |tracer, shape, at| match shape {
            Shape::Choice(which, all) => Ok(tracer.tests(*which, all.len(), at)),
            _ => Ok(Vec::new()),
        })?;
        let whole = Place::Local(local.clone());
        let Some(((last, _), others)) = tests.split_last() else { return Ok(whole) };
        Ok(others.iter().rfold(whole.child(*last), |rest, (index, holds)| {
            Place::Either(*holds, Box::new([whole.child(*index), rest]))
        }))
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
            Shape::Choice(which, all) => {
                let mut chosen = Value::ABSENT;
                for (index, holds) in self.tests(*which, all.len(), at).into_iter().rev() {
                    let alternative = self.load_shape(&all[index], at, longest)?;
                    chosen = self.select(holds, &alternative, &chosen)?;
                }
                chosen
            }
            Shape::Array(len, element) if *len > longest => {
                let snapshot = self.new_cell(SNAPSHOT);
                self.for_each_index(*len, &mut |tracer, index| {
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
        let first = self.element_place(place, 0usize.into())?;
        Ok(Some((len, vec![self.load(&first)?])))
    }

    fn load_scalar(&mut self, variable: VariableId, index: Operand) -> Operand {
        if let Some(known) = index.known().and_then(|index| self.known.get(variable, index)) {
            return known;
        }
        let value = self.define(self.module.variables[variable.0].ty, Expr::Load(variable, index));
        if let Some(index) = index.known() {
            self.known.learn(variable, index, value);
        }
        value
    }

    fn store_scalar(&mut self, variable: VariableId, index: Operand, value: Operand) {
        self.known.forget((variable, index.known()));
        if let Some(index) = index.known() {
            self.known.learn(variable, index, value);
        }
        self.emit(Stmt::Store(variable, index, value));
    }

    pub(super) fn store_local(&mut self, local: &Local, value: &Value) -> Traced<()> {
        let Cell { name, loops, .. } = self.cells[local.cell];
        self.with_part(local, |tracer, shape, at| {
            let growth = Growth { cell: local.cell, referent: None };
            let first_new = tracer.module.variables.len();
            tracer.grow(shape, value, at.copies, name, growth)?;
            for variable in &mut tracer.module.variables[first_new..] {
                variable.loops = loops;
            }
            tracer.store_shape(shape, at, value)
        })
    }

    fn new_variable(&mut self, ty: Scalar, len: usize, name: &str) -> VariableId {
        self.module.variables.push(Variable { ty, len, name: name.to_owned(), loops: 0 });
        VariableId(self.module.variables.len() - 1)
    }

    /// Extends `shape` to hold `value`, and notes `growth` if it has to.
    fn grow(
        &mut self,
        shape: &mut Shape,
        value: &Value,
        copies: usize,
        name: &str,
        mut growth: Growth,
    ) -> Traced<()> {
        if let Some((_, a, b)) = value.sides() {
            self.grow(shape, a, copies, name, growth)?;
            return self.grow(shape, b, copies, name, growth);
        }
        if let Repr::Node(Kind::Local(cell, _), _) = value.0 {
            growth.referent = (self.cells[cell].name != SNAPSHOT).then_some(cell);
        }
        let array = self.sample(value)?;
        if let Shape::Unset = shape {
            *shape = match &value.0 {
                Repr::Absent => return Ok(()),
                Repr::Scalar(operand) => {
                    Shape::Scalar(self.new_variable(self.type_of(*operand), copies, name))
                }
                _ if let Some((len, _)) = array => Shape::Array(len, Box::default()),
                Repr::Node(kind, all) if kind.is_data() => {
                    Shape::Node(kind.clone(), vec![Shape::Unset; all.len()])
                }
                Repr::Node(..) => {
                    Shape::Choice(self.new_variable(Scalar::U32, copies, name), vec![])
                }
            };
            self.grown.push(growth);
        }
        let (kind, shapes, children) = match (shape, &value.0) {
            (_, Repr::Absent) | (Shape::Scalar(_), Repr::Scalar(_)) => return Ok(()),
            (Shape::Array(len, shape), _)
                if let Some((found, sample)) = &array
                    && found == len =>
            {
                let copies = copies * *len;
                return sample
                    .iter()
                    .try_for_each(|one| self.grow(shape, one, copies, name, growth));
            }
            (Shape::Node(kind, shapes), Repr::Node(other, children)) if kind == other => {
                (other, shapes, children)
            }
            (Shape::Choice(_, all), Repr::Node(kind, children)) if !kind.is_data() => {
                let index = position_of(kind, all).unwrap_or_else(|| {
                    self.grown.push(growth);
                    all.push(Shape::Node(kind.clone(), vec![Shape::Unset; children.len()]));
                    all.len() - 1
                });
                let Shape::Node(_, shapes) = &mut all[index] else { unreachable!("it has a kind") };
                (kind, shapes, children)
            }
            _ => return self.unexpected("a value of the variable's type"),
        };
        for (i, (shape, child)) in shapes.iter_mut().zip(children.iter()).enumerate() {
            match kind {
                Kind::Struct(fields) => {
                    self.grow(shape, child, copies, &format!("{name}_{}", fields[i]), growth)?;
                }
                _ => self.grow(shape, child, copies, name, growth)?,
            }
        }
        Ok(())
    }

    fn store_shape(&mut self, shape: &Shape, at: Element, value: &Value) -> Traced<()> {
        match (shape, &value.0) {
            (Shape::Scalar(variable), Repr::Scalar(operand)) => {
                self.store_scalar(*variable, at.index, *operand);
            }
            (Shape::Choice(which, all), Repr::Node(..)) => {
                self.with_chosen(value, &mut |tracer, value| {
                    let Repr::Node(kind, _) = &value.0 else { unreachable!("a side has a kind") };
                    let index = position_of(kind, all).expect("the shape has grown to hold it");
                    tracer.store_scalar(*which, at.index, tag(index));
                    tracer.store_shape(&all[index], at, value).map(|()| Value::unit())
                })?;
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
                self.for_each_index(*len, &mut |tracer, index| {
                    let element = match kind {
                        Kind::Stored(cell) => {
                            tracer.element_place(Place::Local(Local::whole(*cell)), index)?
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
}
