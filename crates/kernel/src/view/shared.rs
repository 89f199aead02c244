//! Memory that the threads of a block share.

use std::any::TypeId;
use std::marker::PhantomData;

use vicugna_ir::trace::{Function, Hook, Value};
use vicugna_ir::{AtomicOp, Position};
use vicugna_macros::device;

use super::memory::{Memory, check_index};
use super::plain::offset;
use crate::__private::type_of;
use crate::acc::Thread;
use crate::{Acc, Atomic, AtomicInteger, Element, Number};

/// Declares an array that the threads of a block share, as a [`Shared`]: `shared!(acc, [f32; 256])`.
///
/// Each place in the source is one array for each instantiation, however often it is reached. Its contents are unspecified
/// until the block writes them.
#[macro_export]
macro_rules! shared {
    ($acc:expr, $array:ty) => {
        $crate::__private::declare_shared::<$array>($acc, || ())
    };
}

/// An array in block-shared memory.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Shared<'a, T> {
    memory: Memory,
    /// The offset of the first element in bytes.
    start: usize,
    len: usize,
    element: PhantomData<&'a T>,
}

#[device]
impl<'a, T: Element> Shared<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The first `len` elements, and the rest.
    #[track_caller]
    pub fn split_at(self, len: usize) -> (Self, Self) {
        check_index(len, self.len + 1);
        let start = self.start + len * const { size_of::<T>() };
        (Self { len, ..self }, Self { start, len: self.len - len, ..self })
    }

    #[track_caller]
    fn offset(&self, index: usize) -> usize {
        self.start + offset::<T>(index, self.len)
    }
}

#[device]
impl<'a, T: Number> Shared<'a, T> {
    /// The same memory as numbers of another type, from the first place that is aligned for them.
    pub fn cast<U: Number>(self) -> Shared<'a, U> {
        let (size, end) =
            (const { size_of::<U>() }, self.start + self.len * const { size_of::<T>() });
        let start = self.start.next_multiple_of(size);
        Shared {
            memory: self.memory,
            start,
            len: end.saturating_sub(start) / size,
            element: PhantomData,
        }
    }
}

super::atomic::accesses!(Shared, true);

#[device]
pub(crate) fn dynamic<T: Number>(thread: &Thread) -> Shared<'_, T> {
    let (memory, bytes) = dynamic_memory(thread);
    Shared { memory, start: 0, len: bytes / const { size_of::<T>() }, element: PhantomData }
}

#[device]
#[builtin(unsafe { |t, _| Ok(Value::structure([("0", t.dynamic_shared()), ("1", t.position(Position::DynamicSharedBytes))])) })]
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
    Shared { memory: Memory::at_address(address), start: 0, len: S::LEN, element: PhantomData }
}

/// The memory of that array, for the tracer.
pub fn shared_memory<S: SharedArray>(place: impl Fn()) -> Hook {
    Hook::Shared(type_of(&place), size_of::<S>())
}

/// The twin of [`declare_shared`], whose second argument is the memory.
pub fn shared_view<S: SharedArray>() -> Hook {
    Hook::Call(|| {
        Function::builtin(|_, arguments| {
            let (start, len) = (Value::scalar(0usize), Value::scalar(S::LEN));
            Ok(Value::structure([
                ("memory", arguments[1].clone()),
                ("start", start),
                ("len", len),
                ("element", Value::unit()),
            ]))
        })
    })
}
