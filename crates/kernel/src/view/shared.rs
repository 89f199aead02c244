//! Memory that the threads of a block share.

use std::any::TypeId;

use vicugna_ir::Position;
use vicugna_ir::trace::{Function, Hook, Value};
use vicugna_macros::device;

use super::memory::{self, Memory};
use super::{Shared, traced};
use crate::__private::type_of;
use crate::acc::Thread;
use crate::{Acc, Element, Number};

/// Declares an array that the threads of a block share, as a [`Shared`]: `shared!(acc, [f32; 256])`.
///
/// Each place in the source is one array for each instantiation, however often it is reached. Its contents are unspecified
/// until the block writes them. Nested arrays have dimensions: `shared!(acc, [[f32; 33]; 32])` takes the index `[y, x]`.
#[macro_export]
macro_rules! shared {
    ($acc:expr, $array:ty) => {
        $crate::__private::declare_shared::<$array>($acc, || ())
    };
}

#[device]
impl<'a, T: Number> Shared<'a, T> {
    /// The same memory as numbers of another type, from the first place that is aligned for them.
    pub fn cast<U: Number>(self) -> Shared<'a, U> {
        let size = const { size_of::<U>() };
        let mut memory = self.memory();
        let end = memory.start + self.len() * const { size_of::<T>() };
        memory.start = memory.start.next_multiple_of(size);
        // SAFETY: the numbers are aligned and lie within this array, and any bits are a number.
        unsafe { Shared::plain(memory, end.saturating_sub(memory.start) / size) }
    }
}

#[device]
pub(crate) fn dynamic<T: Number>(thread: &Thread) -> Shared<'_, T> {
    let (memory, bytes) = dynamic_memory(thread);
    // SAFETY: the block has so many bytes, and reaches them only through such views.
    unsafe { Shared::plain(memory, bytes / const { size_of::<T>() }) }
}

#[device]
#[builtin(unsafe { |tracer, _| {
    let memory = memory::traced(tracer.dynamic_shared());
    Ok(Value::structure([("0", memory), ("1", tracer.position(Position::DynamicSharedBytes))]))
} })]
fn dynamic_memory(thread: &Thread) -> (Memory, usize) {
    let (address, bytes) = thread.member.dynamic_shared();
    (Memory::at_address(address), bytes)
}

#[diagnostic::on_unimplemented(
    message = "`shared!` takes an array of elements, such as `[f32; 256]`, not `{Self}`"
)]
pub trait SharedArray: Element + sealed::IsArray {
    type Item: Element;
    const LEN: usize;
}

mod sealed {
    pub trait IsArray {}

    impl<T, const N: usize> IsArray for [T; N] {}
}

impl<T: Element, const N: usize> SharedArray for [T; N] {
    type Item = T;
    const LEN: usize = N;
}

/// What [`shared!`] calls. The closure's type is unique to that use of the macro, and to the
/// instantiation of the function around it.
#[inline(always)]
pub fn declare_shared<S: SharedArray>(acc: &impl Acc, place: impl Fn()) -> Shared<'_, S::Item> {
    let () = S::ALIGNED;
    let address = acc.thread().member.shared((type_of(&place), TypeId::of::<S>()), size_of::<S>());
    // SAFETY: the block has the array, and reaches it only through such views.
    unsafe { Shared::plain(Memory::at_address(address), S::LEN) }
}

/// The memory of that array, for the tracer.
pub fn shared_memory<S: SharedArray>(place: impl Fn()) -> Hook {
    Hook::Shared(type_of(&place), size_of::<S>())
}

/// The twin of [`declare_shared`], whose second argument is the memory.
pub fn shared_view<S: SharedArray>() -> Hook {
    Hook::Call(|| {
        Function::builtin(|tracer, arguments| {
            let memory = memory::traced(arguments[1].clone());
            let len = Value::scalar(S::LEN);
            let elements = super::slice::traced::<S::Item>(tracer, &memory, &len)?;
            Ok(traced(memory, len, elements))
        })
    })
}
