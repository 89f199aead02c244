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

/// An arm of a `match`: pattern, guard and body.
#[derive(Debug)]
pub struct Arm(pub Pat, pub Option<Expr>, pub Expr);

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
    /// `[a, b, c]`.
    Array(List),
    /// `[value; len]`.
    Repeat(Sub, HookId),
    /// `Some(value)` or `None`.
    Option(Option<Sub>),
    /// A call of a function or an operator.
    Call(HookId, List),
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
    /// `for pattern in iterator { body }`.
    For(HookId, &'static Pat, Sub, Sub),
    /// `panic!(message, values)`.
    Panic(HookId, List),
    /// `print!(message, values)`.
    Print(HookId, List),
    /// The memory of a `shared!` array.
    Shared(HookId),
}

/// A pattern.
#[derive(Debug)]
pub enum Pat {
    /// `_`.
    Any,
    /// `name`.
    Bind(Slot, &'static str),
    /// `mut name`.
    BindMut(Slot, &'static str),
    /// `name @ pattern`: both match.
    Both(&'static Pat, &'static Pat),
    /// A struct or a tuple; fields left out match anything.
    Fields(&'static [(&'static str, Pat)]),
    /// `[a, b, c]`.
    Array(&'static [Pat]),
    /// `Some(pattern)` or `None`.
    Option(Option<&'static Pat>),
    /// `&pattern`.
    Deref(&'static Pat),
    /// A number, a `bool` or a variant for which each comparison with a constant holds.
    Compare(&'static [(BinaryOp, HookId)]),
    /// `a | b`, without bindings.
    Or(&'static [Pat]),
}
