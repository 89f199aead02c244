//! The state of a trace, and the way into one.

use std::any::TypeId;

use super::flow::Region;
use super::iterate::LoopBody;
use super::known::Known;
use super::progress::Progress;
use super::storage::{Cell, Growth};
use super::unroll::Unrolling;
use super::value::{Kind, Repr};
use super::{Function, Value};
use crate::{
    Buffer, Expr, Location, Module, Operand, Param, ParamId, ParamKind, Position, Scalar, Stmt,
    ValidModule, ValueId, ValueInfo, pass::prune,
};

/// Inlining and unrolling may emit this many statements.
const MAX_STATEMENTS: usize = 2_000_000;
/// Enough for the deepest calls allowed, in a debug build.
const STACK_BYTES: usize = 256 << 20;

/// Why a kernel cannot be turned into device code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct TraceError {
    /// The source file.
    pub file: &'static str,
    /// The line in it.
    pub line: u32,
    /// What is wrong, and what to change.
    pub message: String,
}

/// Why an evaluation gives no value.
#[derive(Debug)]
pub enum Stop {
    /// Control does not get here: it has left by an exit or a failure.
    Diverged,
    /// The trace is abandoned.
    Error(Box<TraceError>),
}

/// The result of a step of tracing.
pub type Traced<T> = Result<T, Stop>;

/// Builds a [`Module`].
#[derive(Default)]
pub struct Tracer {
    /// Its `body` is the innermost list of statements that is open.
    pub(super) module: Module,
    pub(super) cells: Vec<Cell>,
    pub(super) known: Known,
    pub(super) regions: Vec<Region>,
    /// The cells that have gained storage, in order.
    pub(super) grown: Vec<Growth>,
    pub(super) loop_bodies: Vec<LoopBody>,
    /// The number of barriers, fences and warp operations so far.
    pub(super) collectives: usize,
    pub(super) labels: usize,
    pub(super) calls: usize,
    pub(super) location: Location,
    pub(super) progress: Progress,
    /// The declaration of each of the module's shared arrays.
    pub(super) declarations: Vec<TypeId>,
    pub(super) checks_overflow: bool,
    pub(super) unrolling: Unrolling,
    statements: usize,
}

/// Declares a kernel's parameters, and returns it with its arguments.
pub type Entry = fn(&mut Tracer) -> (Function, Vec<Value>);

/// What integer overflow in an operator does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// As in a release build.
    Wraps,
    /// As in a debug build.
    Fails,
}

/// Traces a kernel.
pub fn trace(name: &str, entry: Entry, overflow: Overflow) -> Result<ValidModule, TraceError> {
    let internal = |message| TraceError { file: file!(), line: line!(), message };
    let run = || {
        let checks_overflow = overflow == Overflow::Fails;
        let mut tracer = Tracer { checks_overflow, ..Tracer::default() };
        tracer.module.name = name.to_owned();
        let (function, arguments) = entry(&mut tracer);
        let outcome = tracer.call(&function, &arguments);
        if let Err(Stop::Error(error)) = outcome {
            return Err(*error);
        }
        prune(&mut tracer.module);
        ValidModule::new(tracer.module).map_err(|error| internal(format!("{error}; {REPORT}")))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        let thread = thread.map_err(|error| internal(format!("cannot start a thread: {error}")))?;
        thread.join().map_err(|_| internal(format!("the tracer panicked; {REPORT}")))?
    })
}

const REPORT: &str = "this is a fault in Vicugna, please report it";

impl Tracer {
    /// Declares the next parameter.
    pub fn param(&mut self, name: &str, kind: ParamKind) -> Value {
        let id = ParamId(self.module.params.len());
        self.module.params.push(Param { name: name.to_owned(), kind });
        match kind {
            ParamKind::Scalar(ty) => Value::scalar(self.define(ty, Expr::Param(id))),
            _ => Value::node(Kind::Buffer(Buffer::Param(id)), []),
        }
    }

    /// Part of the thread's position.
    pub fn position(&mut self, position: Position) -> Value {
        Value::scalar(self.define(Scalar::U64, Expr::Position(position)))
    }

    /// Abandons the trace with a message about the current line.
    pub fn error<T>(&self, message: impl Into<String>) -> Traced<T> {
        let Location { file, line } = self.location;
        Err(Stop::Error(Box::new(TraceError { file, line, message: message.into() })))
    }

    /// Abandons the trace because a value has not the shape that its Rust type promises.
    pub(super) fn unexpected<T>(&self, wanted: &str) -> Traced<T> {
        self.error(format!("expected {wanted}; {REPORT}"))
    }

    /// Lets the device's compiler trade accuracy for speed.
    pub fn allow_fast_math(&mut self) {
        self.module.fast_math = true;
    }

    /// Notes that what is being traced need not give the bits that it gives as rustc compiled it.
    pub fn may_differ_from_native(&mut self) {
        self.module.may_differ_from_native = true;
    }

    pub(super) fn emit(&mut self, stmt: Stmt) {
        self.statements += 1;
        self.unrolling.count(&stmt);
        self.module.body.push(stmt);
    }

    pub(super) fn define(&mut self, ty: Scalar, expr: Expr) -> Operand {
        let id = ValueId(self.module.values.len());
        self.module.values.push(ValueInfo { ty, name: None, location: self.location });
        self.emit(Stmt::Let(id, expr));
        Operand::Value(id)
    }

    pub(super) fn check_budget(&self) -> Traced<()> {
        if self.statements <= MAX_STATEMENTS {
            return Ok(());
        }
        self.error(format!(
            "inlining and unrolling give over {MAX_STATEMENTS} operations; \
             write an outer `for` as a `while`, which is never unrolled"
        ))
    }

    /// Names the values inside `value` that have no name yet, for readers of generated code.
    pub(super) fn name(&mut self, value: &Value, name: &str) {
        match &value.0 {
            Repr::Scalar(Operand::Value(id)) => {
                self.module.values[id.0].name.get_or_insert_with(|| name.to_owned());
            }
            Repr::Node(Kind::Struct(fields), children) => {
                for (field, child) in fields.iter().zip(children.iter()) {
                    self.name(child, &format!("{name}_{field}"));
                }
            }
            Repr::Node(Kind::Array, children) => children.iter().for_each(|c| self.name(c, name)),
            _ => {}
        }
    }
}
