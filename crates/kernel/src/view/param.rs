//! Views as kernel parameters.

use vicugna_ir::trace::{Tracer, Value};
use vicugna_ir::{ParamKind, Scalar};

use super::access::Granted;
use super::layout::{Layout, Plain};
use super::memory::{self, Memory};
use super::{View, traced};
use crate::Element;
use crate::launch::Param;

/// A layout in which the host can pass elements or rows of the type `T`.
///
/// The host passes an address, a length, and then any words that the layout needs.
///
/// # Safety
/// Both methods take those words, and give the state that describes the host's data.
#[diagnostic::on_unimplemented(
    message = "the host cannot pass `{T}` in the layout `{Self}`",
    note = "pass the whole collection, and take its columns in the kernel"
)]
pub unsafe trait Passed<T>: Layout<T> {
    /// Takes the layout's own words.
    ///
    /// # Safety
    /// The memory, the length and the words are those that the host passed for this layout.
    #[doc(hidden)]
    unsafe fn state<A: Granted>(
        memory: Memory,
        len: usize,
        next: impl FnMut() -> u64,
    ) -> Self::State<A>;

    /// Declares an IR parameter for each of those words, and gives the state as the tracer holds it.
    #[doc(hidden)]
    fn declare<A: Granted>(_: &mut Tracer, _name: &str, _memory: &Value, _len: &Value) -> Value {
        Value::unit()
    }
}

// SAFETY: both methods take no words, and give the same state.
unsafe impl<T: Element> Passed<T> for Plain {
    #[inline(always)]
    unsafe fn state<A: Granted>(_: Memory, _: usize, _: impl FnMut() -> u64) -> Self {
        Self
    }

    fn declare<A: Granted>(tracer: &mut Tracer, _: &str, memory: &Value, len: &Value) -> Value {
        super::slice::traced::<T>(tracer, memory, len).expect("a parameter is a buffer")
    }
}

// SAFETY: both methods take an address, a length and the layout's words, and the host grants `A`.
unsafe impl<T: 'static, L: Passed<T>, A: Granted> Param for View<'_, T, L, A> {
    type For<'a> = View<'a, T, L, A>;
    type Static = View<'static, T, L, A>;

    #[inline(always)]
    unsafe fn from_words<'a>(mut next: impl FnMut() -> u64) -> Self::For<'a> {
        let memory = Memory::at_address(next());
        let len = next() as usize;
        // SAFETY: the caller gives the words that the host passed for this view.
        unsafe { View::new(memory, len, L::state::<A>(memory, len, next)) }
    }

    fn declare(tracer: &mut Tracer, name: &str) -> Value {
        let memory = memory::traced(tracer.param(name, A::KIND));
        let len = tracer.param(&format!("{name}_len"), ParamKind::Scalar(Scalar::U64));
        let state = L::declare::<A>(tracer, name, &memory, &len);
        traced(memory, len, state)
    }
}
