//! A device function as `#[device]` describes it: Rust's syntax, with names resolved and sugar gone.

use crate::BinaryOp;

/// The index of a [`Hook`](super::Hook) in the function's table.
pub type HookId = usize;
/// The number of a local variable.
pub type Slot = usize;
/// The number of an [`Expr::Scope`] in its function.
pub type ScopeId = usize;
/// A line of the source file.
pub type Line = u32;

/// The source of one function.
#[derive(Debug)]
pub struct Source {
    /// The file that holds it.
    pub file: &'static str,
    /// Whether its failures are reported at the call, as with `#[track_caller]`.
    pub track_caller: bool,
    /// Whether it names the number of lanes, which is 1 in a twin and more on a CPU.
    pub counts_lanes: bool,
    /// The number of local variables, those of its closures included.
    pub slots: usize,
    /// The parameters.
    pub params: &'static [Pat],
    /// The body.
    pub body: Expr,
}

/// A closure.
#[derive(Debug)]
pub struct Closure {
    /// Whether it is a `move` closure.
    pub by_value: bool,
    /// The outer variables that it uses.
    pub captures: &'static [Slot],
    /// What it does with those that are mutable, unless it is a `move` closure.
    pub uses: &'static [Use],
    /// The parameters.
    pub params: &'static [Pat],
    /// The body.
    pub body: Expr,
}

/// A closure's use of an outer variable, or of a field of it at any depth.
#[derive(Debug)]
pub struct Use {
    /// The variable.
    pub slot: Slot,
    /// The fields that lead from it to the place.
    pub fields: &'static [&'static str],
    /// What is done with the place.
    pub mode: Mode,
    /// Tells whether the place's type is `Copy`.
    pub is_copy: HookId,
}

/// What a closure does with a place.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    /// Borrows it, or reads something inside it.
    Borrow,
    /// Assigns to it, or borrows it exclusively.
    Assign,
    /// Writes to an element of it, or to what it refers to.
    Change,
    /// Moves or copies it.
    Move,
    /// May move parts of it. The hook tells whether the place is assigned after the closure.
    Match(HookId),
    /// Calls this method on it.
    Receiver(HookId),
    /// Calls this method on an element of it, or on what it refers to.
    HoldsReceiver(HookId),
}

/// An arm of a `match`: its pattern, the conditions of its guard, and its body.
#[derive(Debug)]
pub struct Arm(pub Pat, pub Option<List>, pub Expr);

type Sub = &'static Expr;
type List = &'static [Expr];

/// An expression or a statement.
#[derive(Debug)]
pub enum Expr {
    /// Marks the line on which the inner expression fails, if it does.
    At(Line, Sub),
    /// A literal or a path to a constant.
    Constant(HookId),
    /// A local variable.
    Local(Slot),
    /// `base.name`.
    Field(Sub, &'static str),
    /// `base[index]`.
    Index(HookId, Sub, Sub),
    /// `*reference`.
    Deref(HookId, Sub),
    /// `&place`.
    Borrow(Sub),
    /// `&mut place`.
    BorrowMut(Sub),
    /// `place = value`.
    Assign(Sub, Sub),
    /// `place += value` and the like. The second hook tells whether the right side goes first.
    Compound(HookId, HookId, Sub, Sub),
    /// `value as T`.
    Cast(HookId, Sub),
    /// A struct or a tuple, and the base of a functional update.
    Struct(&'static [(&'static str, Expr)], Option<Sub>),
    /// The variant with the fields of this struct, or the struct itself if the hook names none.
    Variant(HookId, Sub),
    /// `[a, b, c]`.
    Array(List),
    /// `[value; len]`.
    Repeat(Sub, HookId),
    /// `Some(value)` or `None`.
    Option(Option<Sub>),
    /// A call of a function or an operator.
    Call(HookId, List),
    /// A comparison, which takes its operands by reference.
    Compare(HookId, Sub, Sub),
    /// `receiver.method(arguments)`.
    Method(HookId, Sub, List),
    /// A closure, as a value.
    Closure(&'static Closure),
    /// A call of a closure.
    Invoke(Sub, List),
    /// Statements, of which the last gives the value.
    Sequence(List),
    /// `let pattern;`
    Declare(Slot, &'static str),
    /// `let pattern = value;`
    Let(&'static Pat, Sub),
    /// `let pattern = value` as a condition.
    Matches(&'static Pat, Sub),
    /// `if condition { then } else { otherwise }`.
    If(Sub, Sub, Sub),
    /// `match value { arms }`.
    Match(Sub, &'static [Arm]),
    /// An expression that [`Expr::Exit`] can leave.
    Scope(ScopeId, Sub),
    /// `return`, `break` or `continue`, with the value of the scope that it leaves.
    Exit(ScopeId, Sub),
    /// `loop { body }`.
    Loop(Sub),
    /// `for pattern in items { body }`. The hook takes the items and the body.
    For(HookId, &'static Pat, Sub, Sub),
    /// `panic!(message, values)`.
    Panic(HookId, List),
    /// `print!(message, values)`.
    Print(HookId, List),
    /// The memory of a `shared!` array.
    Shared(HookId),
    /// A note in a kernel's own body, which holds until the end of its [`Expr::Sequence`].
    Progress(Note),
}

/// How far a kernel has got, for the report of a failure.
#[derive(Debug)]
pub enum Note {
    /// The kernel's first and last line.
    Kernel(Line, Line),
    /// The line on which the next statement starts.
    Line(Line),
    /// The variable of a loop, which may be a token.
    Element(Sub),
}

/// A variable of a pattern.
#[derive(Debug)]
pub struct Binding {
    /// Its number.
    pub slot: Slot,
    /// Its name.
    pub name: &'static str,
    /// How it is declared.
    pub mode: BindingMode,
    /// Inside a `&` pattern, gives the number of `&` at the start of its type.
    pub depth: Option<HookId>,
}

/// How a variable of a pattern is declared.
#[derive(Clone, Copy, Debug)]
pub enum BindingMode {
    /// `name`.
    Plain,
    /// `mut name`.
    Mutable,
    /// `ref name`.
    Shared,
    /// `ref mut name`.
    Exclusive,
}

/// A pattern. One that looks inside a value follows any references to it, so `&` is left out.
#[derive(Debug)]
pub enum Pat {
    /// `_`.
    Any,
    /// A variable.
    Bind(Binding),
    /// `name @ pattern`: both match.
    Both(&'static Pat, &'static Pat),
    /// A struct, a tuple or a variant: its name, some fields, and those after the `..` of a tuple.
    Fields(Name, &'static [(&'static str, Pat)], &'static [Pat]),
    /// The variant whose value `?` gives.
    Success(&'static Pat),
    /// `[first, rest @ .., last]`.
    Slice(&'static [Pat], Option<&'static Pat>, &'static [Pat]),
    /// A number for which each comparison with a constant holds.
    Compare(&'static [(BinaryOp, HookId)]),
    /// A constant of any type, or a variant without fields.
    Constant(HookId),
    /// `a | b`.
    Or(&'static [Pat]),
}

/// The name of a struct or a variant in a pattern.
#[derive(Clone, Copy, Debug)]
pub enum Name {
    /// As it is written.
    Written(&'static str),
    /// An import may have changed it, so a hook tells the one in its definition.
    Imported(HookId),
}

impl Pat {
    fn parts(&self) -> Vec<&Self> {
        match *self {
            Self::Any | Self::Bind(_) | Self::Compare(_) | Self::Constant(_) => Vec::new(),
            Self::Both(a, b) => vec![a, b],
            Self::Fields(_, fields, last) => {
                fields.iter().map(|field| &field.1).chain(last).collect()
            }
            Self::Success(value) => vec![value],
            Self::Slice(first, rest, last) => first.iter().chain(rest).chain(last).collect(),
            Self::Or(cases) => cases.iter().collect(),
        }
    }

    pub(super) fn has_variables(&self) -> bool {
        matches!(self, Self::Bind(_)) || self.parts().into_iter().any(Self::has_variables)
    }

    /// Each way to choose among the alternatives in it that bind variables, in the order in which
    /// Rust tries them. A way lists the alternatives that it takes.
    pub(super) fn ways(&'static self) -> Vec<Vec<&'static Self>> {
        let joined = |first: &[&'static Self], part: &'static Self| -> Vec<_> {
            part.ways().into_iter().map(|way| [first, &way].concat()).collect()
        };
        match self {
            Self::Or(cases) if self.has_variables() => {
                cases.iter().flat_map(|case| joined(&[case], case)).collect()
            }
            _ => self.parts().into_iter().fold(vec![Vec::new()], |ways, part| {
                ways.iter().flat_map(|way| joined(way, part)).collect()
            }),
        }
    }

    /// Whether it does not look inside its parts.
    pub(super) fn only_names_its_fields(&self) -> bool {
        let is_name = |part| matches!(part, &Self::Any | &Self::Bind(Binding { depth: None, .. }));
        self.parts().into_iter().all(is_name)
    }
}
