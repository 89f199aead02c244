//! The interface between a kernel and the backends that run it.

mod arguments;
pub(crate) mod block;
pub(crate) mod composite;
mod native;
pub(crate) mod progress;
mod scheduler;
mod stack;

use std::any::TypeId;

use vicugna_ir::ValidModule;
use vicugna_ir::trace::{Entry, Function, Overflow, Survey, TraceError, Tracer, Value};

pub use arguments::{Arguments, ByValue, Copied, Param, RawArguments};
pub use composite::{Both, Each};
pub use native::{Blocks, NativeKernel};
pub use progress::Progress;
pub use stack::{local_array, trim_stacks};

use crate::Acc;

/// One instantiation of a `#[kernel]` function.
///
/// # Safety
/// [`Self::entry`] declares the parameters that [`Self::run`] takes, and gives a twin that does
/// what it does. Backends trust the twin's bounds checks.
pub unsafe trait Kernel: 'static {
    /// The function's name.
    const NAME: &'static str;

    /// Runs one thread.
    fn run<A: Acc>(acc: &A, arguments: Arguments<'_>);

    /// Declares the parameters, and returns the twin with its arguments.
    #[doc(hidden)]
    fn entry(tracer: &mut Tracer) -> (Function, Vec<Value>);
}

/// A kernel as the means to obtain its IR.
#[derive(Clone, Copy, Debug)]
pub struct TracedKernel {
    id: TypeId,
    name: &'static str,
    entry: Entry,
}

impl TracedKernel {
    /// The traced form of `K`.
    pub fn of<K: Kernel>() -> Self {
        Self { id: TypeId::of::<K>(), name: K::NAME, entry: K::entry }
    }

    /// A key under which to cache the compiled kernel.
    pub fn id(&self) -> TypeId {
        self.id
    }

    /// What its source has, which is quicker to find than its IR.
    pub fn survey(&self) -> Survey {
        Survey::of((self.entry)(&mut Tracer::default()).0)
    }

    /// Records the IR. Its parameters are the words of [`RawArguments`], in order.
    pub fn trace(&self, overflow: Overflow) -> Result<ValidModule, TraceError> {
        vicugna_ir::trace::trace(self.name, self.entry, overflow)
    }
}
