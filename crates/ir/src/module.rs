//! The structure of a traced kernel.

use std::collections::HashSet;

use crate::{
    AtomicOp, BinaryOp, Collective, Constant, Fence, KnownParam, Location, MathFn, Scalar, Site,
    UnaryOp,
};

/// An index into [`Module::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(pub usize);

/// An index into [`Module::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub usize);

/// An index into [`Module::params`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParamId(pub usize);

/// The name of a [`Stmt::Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

/// One kernel.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The name of the Rust function.
    pub name: String,
    /// Whether the compiler may trade accuracy and special values for speed.
    pub fast_math: bool,
    /// Whether a result may differ from that of the function as rustc compiled it, in a way that
    /// std or another crate leaves open.
    pub may_differ_from_native: bool,
    /// The size in bytes of each static block-shared array.
    pub shared: Vec<usize>,
    /// What a launch passes, one 64-bit word each.
    pub params: Vec<Param>,
    /// Parameters by which it divides, each with the one that holds its reciprocal.
    pub reciprocals: Vec<(ParamId, ParamId)>,
    /// If the kernel is compiled for the values of some parameters, those that this copy may take for
    /// granted. Which copy runs must not show in the results, so all must round alike.
    pub known: Option<Vec<KnownParam>>,
    /// The immutable values.
    pub values: Vec<ValueInfo>,
    /// The mutable variables of a thread.
    pub variables: Vec<Variable>,
    /// Constant arrays that are read with a run-time index.
    pub tables: Vec<Vec<Constant>>,
    /// The places where the kernel can fail or print.
    pub sites: Vec<Site>,
    /// What each thread runs.
    pub body: Vec<Stmt>,
}

impl Module {
    /// The type of an operand.
    pub fn type_of(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Constant(constant) => constant.ty(),
            Operand::Value(id) => self.values[id.0].ty,
        }
    }

    /// The parameter that an operand is, if the body itself defines it as one.
    pub fn param_of(&self, operand: Operand) -> Option<ParamId> {
        self.body.iter().find_map(|stmt| match *stmt {
            Stmt::Let(id, Expr::Param(param)) if Operand::Value(id) == operand => Some(param),
            _ => None,
        })
    }

    /// What is known of a parameter's value.
    pub fn known_param(&self, param: ParamId) -> Option<KnownParam> {
        self.known.iter().flatten().find(|known| known.param == param).copied()
    }

    /// How often each of [`Self::values`] is an operand.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.values.len()];
        walk_uses(&self.body, &mut |id| uses[id.0] += 1);
        uses
    }
}

/// A parameter of the kernel.
#[derive(Clone, Debug)]
pub struct Param {
    /// The user's name for it.
    pub name: String,
    /// What it holds.
    pub kind: ParamKind,
}

/// What a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A number.
    Scalar(Scalar),
    /// Memory that nothing writes during the launch.
    ReadOnly,
    /// Memory in which each location is used by one thread alone.
    Exclusive,
    /// Memory that any thread may read and write.
    Atomic,
}

/// What is known about a value.
#[derive(Clone, Debug)]
pub struct ValueInfo {
    /// Its type.
    pub ty: Scalar,
    /// The first name that the user bound it to.
    pub name: Option<String>,
    /// Where it is computed.
    pub location: Location,
}

/// An array of mutable scalars; a single one has length 1.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The type of an element.
    pub ty: Scalar,
    /// The number of elements.
    pub len: usize,
    /// The user's name for it.
    pub name: String,
    /// The number of loops around its declaration. It keeps nothing from one round of those to the next.
    pub loops: usize,
}

/// An input of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Known while tracing.
    Constant(Constant),
    /// Computed by the thread.
    Value(ValueId),
}

impl Operand {
    /// The value of an integer or a `bool` that is known while tracing.
    pub fn known(self) -> Option<i128> {
        match self {
            Self::Constant(constant) => Some(constant.as_integer()),
            Self::Value(_) => None,
        }
    }
}

impl<T: Into<Constant>> From<T> for Operand {
    fn from(value: T) -> Self {
        Self::Constant(value.into())
    }
}

/// Memory that a kernel addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    /// A parameter.
    Param(ParamId),
    /// One of [`Module::shared`].
    Shared(usize),
    /// The block-shared memory whose size the launch gives.
    DynamicShared,
}

/// A location in a buffer: `base + offset` bytes from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// The buffer.
    pub buffer: Buffer,
    /// The part that may be computed.
    pub base: Operand,
    /// The fixed part.
    pub offset: usize,
    /// The access in the user's source.
    pub location: Location,
}

/// A number that describes the launch or the thread's place in it. Axes count as in `[z, y, x]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Blocks per grid along an axis.
    Blocks(usize),
    /// The block's index along an axis.
    Block(usize),
    /// Threads per block along an axis.
    Threads(usize),
    /// The thread's index in its block along an axis.
    Thread(usize),
    /// Consecutive elements per thread.
    Elements,
    /// Threads per warp.
    WarpSize,
    /// The size of [`Buffer::DynamicShared`].
    DynamicSharedBytes,
}

/// The definition of a value, whose type is in [`Module::values`].
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A scalar parameter.
    Param(ParamId),
    /// Part of the thread's position, as a `u64`.
    Position(Position),
    /// In round n of the loop whose first statement it is, the thread's nth element below this length.
    /// If there is none, it is at least the length. [`pass::lower_elements`](crate::pass::lower_elements) removes it.
    Element(Operand),
    /// `op a`.
    Unary(UnaryOp, Operand),
    /// `a op b`. An integer division neither divides by zero nor overflows.
    Binary(BinaryOp, Operand, Operand),
    /// A floating-point function.
    Math(MathFn, Vec<Operand>),
    /// `a as T`.
    Cast(Operand),
    /// `if condition { a } else { b }`.
    Select(Operand, Operand, Operand),
    /// An element of one of [`Module::tables`].
    Table(usize, Operand),
    /// An element of a variable.
    Load(VariableId, Operand),
    /// A scalar in a buffer. If it races with a write, it gives the old or the new value.
    Read(Address),
    /// An atomic access.
    Atomic(AtomicOp, Address, Vec<Operand>),
    /// An operation of the block or the warp. A barrier gives a `u32`, which means nothing unless it counts.
    Collective(Collective, Vec<Operand>, Location),
}

impl Expr {
    /// The inputs.
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Self::Param(_) | Self::Position(_) => vec![],
            Self::Unary(_, a) | Self::Cast(a) | Self::Element(a) => vec![*a],
            Self::Table(_, index) | Self::Load(_, index) => vec![*index],
            Self::Binary(_, a, b) => vec![*a, *b],
            Self::Math(_, operands) | Self::Collective(_, operands, _) => operands.clone(),
            Self::Select(condition, a, b) => vec![*condition, *a, *b],
            Self::Read(address) => vec![address.base],
            Self::Atomic(_, address, operands) => [&[address.base], &operands[..]].concat(),
        }
    }

    /// Whether the result depends on the operands alone, and not on when it is computed.
    pub fn is_pure(&self) -> bool {
        !matches!(self, Self::Load(..) | Self::Read(_)) && !self.has_effect()
    }

    /// Whether it must run even if its result is unused.
    pub fn has_effect(&self) -> bool {
        matches!(self, Self::Atomic(..) | Self::Collective(..) | Self::Element(_))
    }

    /// Whether it is pure and safe for any operands, so that it may run where it is not needed.
    /// Its result has the type `ty`.
    pub fn is_harmless(&self, ty: Scalar) -> bool {
        match self {
            Self::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) if ty.is_integer() => {
                divisor.known().is_some_and(|divisor| divisor > 0)
            }
            Self::Table(..) => false,
            _ => self.is_pure(),
        }
    }
}

/// One step of a thread.
#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// Defines a value.
    Let(ValueId, Expr),
    /// `variable[index] = value`.
    Store(VariableId, Operand, Operand),
    /// Writes a scalar to a buffer.
    Write(Address, Operand),
    /// Hints that a location, which need not exist, will soon be read.
    Prefetch(Address),
    /// Runs one of two lists.
    If(Operand, Vec<Stmt>, Vec<Stmt>),
    /// A list that [`Stmt::Break`] can leave.
    Block(Label, Vec<Stmt>),
    /// Repeats a list.
    Loop(Vec<Stmt>),
    /// Continues after the enclosing block of this name.
    Break(Label),
    /// Orders this thread's accesses to memory.
    Fence(Fence),
    /// Prints one of [`Module::sites`], with these values.
    Print(usize, Vec<Operand>),
    /// Reports one of [`Module::sites`], with these values, and ends the thread.
    Fail(usize, Vec<Operand>),
}

impl Stmt {
    /// The inputs of this statement, without those of the statements inside it.
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Self::Let(_, expr) => expr.operands(),
            Self::Store(_, index, value) => vec![*index, *value],
            Self::Write(address, value) => vec![address.base, *value],
            Self::Prefetch(address) => vec![address.base],
            Self::If(condition, ..) => vec![*condition],
            Self::Print(_, values) | Self::Fail(_, values) => values.clone(),
            Self::Block(..) | Self::Loop(_) | Self::Break(_) | Self::Fence(_) => vec![],
        }
    }

    /// [`Self::operands`], to be changed.
    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Self::Let(_, expr) => match expr {
                Expr::Param(_) | Expr::Position(_) => vec![],
                Expr::Unary(_, a) | Expr::Cast(a) | Expr::Element(a) => vec![a],
                Expr::Table(_, index) | Expr::Load(_, index) => vec![index],
                Expr::Binary(_, a, b) => vec![a, b],
                Expr::Math(_, all) | Expr::Collective(_, all, _) => all.iter_mut().collect(),
                Expr::Select(condition, a, b) => vec![condition, a, b],
                Expr::Read(address) => vec![&mut address.base],
                Expr::Atomic(_, address, all) => {
                    [&mut address.base].into_iter().chain(all).collect()
                }
            },
            Self::Store(_, a, b) | Self::Write(Address { base: a, .. }, b) => vec![a, b],
            Self::Prefetch(Address { base: a, .. }) | Self::If(a, ..) => vec![a],
            Self::Print(_, all) | Self::Fail(_, all) => all.iter_mut().collect(),
            Self::Block(..) | Self::Loop(_) | Self::Break(_) | Self::Fence(_) => vec![],
        }
    }

    /// This statement as a branch that either fails or does nothing, if it is one.
    pub fn as_check(&self) -> Option<Check<'_>> {
        let Self::If(condition, then, otherwise) = self else { return None };
        let (fails_if, failure) = match (&then[..], &otherwise[..]) {
            (failure, []) => (true, failure),
            ([], failure) => (false, failure),
            _ => return None,
        };
        let only_reports = |stmt: &Self| match stmt {
            Self::Let(_, expr) => expr.is_pure(),
            Self::Fail(..) => true,
            other => other.as_check().is_some(),
        };
        let fails =
            matches!(failure.last(), Some(Self::Fail(..))) && failure.iter().all(only_reports);
        fails.then_some(Check { condition: *condition, fails_if, failure })
    }

    /// The lists of statements directly inside it.
    pub fn bodies(&self) -> Vec<&[Stmt]> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop(body) => vec![body],
            _ => vec![],
        }
    }

    /// [`Self::bodies`], to be changed.
    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop(body) => vec![body],
            _ => vec![],
        }
    }

    /// Whether `test` holds for it, or for a statement inside it.
    pub fn has(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        test(self)
            || match self {
                Self::If(_, then, otherwise) => has(then, test) || has(otherwise, test),
                Self::Block(_, body) | Self::Loop(body) => has(body, test),
                _ => false,
            }
    }
}

/// A branch that either fails or does nothing, such as a bounds check.
#[derive(Clone, Copy, Debug)]
pub struct Check<'a> {
    /// A `bool`.
    pub condition: Operand,
    /// The value of the condition for which the thread fails.
    pub fails_if: bool,
    /// What the thread then runs. It touches no memory and no variable.
    pub failure: &'a [Stmt],
}

/// Calls `visit` on every statement of `body` at any depth, in source order.
pub fn walk<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        match stmt {
            Stmt::If(_, then, otherwise) => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Stmt::Block(_, body) | Stmt::Loop(body) => walk(body, visit),
            _ => {}
        }
    }
}

/// Whether `test` holds for some statement of `body`, at any depth.
pub fn has(body: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    body.iter().any(|stmt| stmt.has(test))
}

/// Whether a thread that does not fail can leave `body` other than at its end.
pub fn can_be_left(body: &[Stmt]) -> bool {
    let mut labels = HashSet::new();
    let mut can = false;
    walk(body, &mut |stmt| match stmt {
        Stmt::Block(label, _) => _ = labels.insert(*label),
        Stmt::Break(label) => can |= !labels.contains(label),
        _ => {}
    });
    can
}

/// The number of statements in `body`, at any depth.
pub fn size(body: &[Stmt]) -> usize {
    let mut count = 0;
    walk(body, &mut |_| count += 1);
    count
}

/// Calls `visit` on each use of a value in `body`.
pub fn walk_uses(body: &[Stmt], visit: &mut impl FnMut(ValueId)) {
    walk(body, &mut |stmt| {
        for operand in stmt.operands() {
            if let Operand::Value(id) = operand {
                visit(id);
            }
        }
    });
}
